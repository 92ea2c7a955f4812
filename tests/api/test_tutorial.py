import os
import re
import subprocess
import sys
from pathlib import Path

import neurogauge

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def test_every_block_of_the_tutorial_runs(tmp_path):
    path = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text(), re.DOTALL):
        if block.startswith("# "):
            (tmp_path / block.split()[1]).write_text(block)
        elif language == "toml":
            with (tmp_path / "cohort.toml").open("a") as file:
                file.write(f"\n{block}")
        else:
            done = subprocess.run(["sh", "-ec", block], cwd=tmp_path, env=path, capture_output=True)
            assert done.returncode == 0, (done.stdout + done.stderr).decode()
    run = neurogauge.Run(tmp_path / "runs/with-mine")
    entries = run.summary.boards[0].entries
    assert [entry.method.name for entry in entries if entry.cost.fresh_cells] == ["few-edges"]
    assert run.results().query("method == 'few-edges' and metric == 'auc'").low.item() > 0.5
    assert (tmp_path / "site/index.html").is_file()
    cohort = run.summary.boards[0].cohort
    assert (cohort.size, cohort.people, cohort.sites) == (108, 90, ["east", "north", "south"])
    assert neurogauge.Run(tmp_path / "runs/grid").path.joinpath("site-checks.json").is_file()
    assert len((tmp_path / "predictions.csv").read_text().splitlines()) == 5
