"""A whole run: plan, cells, summary, run folder."""

from pathlib import Path

from neurogauge.harness.execution.workbench import Workbench
from neurogauge.harness.run_folder.reading import (
    RunFolder,
)
from neurogauge.harness.run_folder.writing import check_destination, locked, write_run
from neurogauge.harness.spec.benchmark import read_benchmarks
from neurogauge.harness.spec.request import Request
from neurogauge.harness.summary.exhibit_cells import with_exhibit_cells
from neurogauge.harness.summary.provenance import describe_run, portable, shared_settings
from neurogauge.harness.summary.storing import FinishedRun


def execute(request: Request, bench: Workbench, out: Path, fresh: bool) -> RunFolder:
    benchmarks = read_benchmarks(request.benchmarks)
    names = [file.spec.name for file in benchmarks]
    check_destination(out, names)
    plans = bench.plan(request, benchmarks)
    request = portable(request, plans)
    with locked(out, names) as earlier:
        finished = bench.run_benchmarks(plans, fresh)
        run = FinishedRun(request, describe_run(request, bench), plans, finished)
        if earlier and run.is_stored_in(earlier):
            bench.progress.say(f"Every cell is cached, and {out} is up to date")
            return earlier
        boards = with_exhibit_cells(run.boards, plans, bench)
        bench.executor.close()
        manifest, files = run.summarised(boards, shared_settings(benchmarks, plans), bench)
        if kept := write_run(out, manifest, files, earlier):
            bench.progress.say(f"The results that {out} held are now in {kept}")
    return RunFolder(out)
