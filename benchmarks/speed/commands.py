"""Every command on a small and a large study: `python -m benchmarks.speed.commands`.

Each is timed as a command, and as a call in a Python that has loaded its libraries.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np

import neurogauge

STUDIES = {
    "Small": {"people": 100, "regions": 40, "sites": 4},
    "Large": {"people": 1000, "regions": 100, "sites": 5},
}
METHODS = """
[[methods]]
name = "ridge"
steps = ["correlation", "ridge"]

[[methods]]
name = "tangent"
steps = ["tangent-space", "logistic"]

[[methods]]
use = "chance"
"""
RUN = "runs/study"


def empty_cache():
    for folder in ("cache", "runs"):
        shutil.rmtree(folder, ignore_errors=True)


def forget(name):
    return lambda: Path(name).unlink(missing_ok=True)


def add_methods():
    drafted = Path("cohort.toml").read_text().partition("[[methods]]")[0]
    Path("study.toml").write_text(drafted + METHODS)
    empty_cache()


def forget_cells():
    for shelf in ("cells", "steps"):
        shutil.rmtree(f"cache/{shelf}", ignore_errors=True)


def forget_fit():
    Path("study.model").unlink(missing_ok=True)
    forget_cells()


def nothing():
    pass


# What is done before each timing, the command, and the same as a call.
JOBS = {
    "`list`": (nothing, "list", lambda: neurogauge.list()),
    "`init`": (forget("cohort.toml"), "init cohort", lambda: neurogauge.init("cohort")),
    "`check`, reading the files": (
        add_methods,
        "check study.toml",
        lambda: neurogauge.check("study.toml", quiet=True),
    ),
    "`run`, with an empty cache": (
        empty_cache,
        "run study.toml",
        lambda: neurogauge.run("study.toml", quiet=True),
    ),
    "`run`, cached": (nothing, "run study.toml", lambda: neurogauge.run("study.toml", quiet=True)),
    "`results`": (nothing, f"results {RUN}", lambda: neurogauge.results(RUN)),
    "`results --level predictions`": (
        nothing,
        f"results {RUN} --level predictions --format csv",
        lambda: neurogauge.results(RUN, "predictions", "csv"),
    ),
    "`report`": (nothing, f"report {RUN}", lambda: neurogauge.report(RUN)),
    "`verify`": (nothing, f"verify {RUN}", lambda: neurogauge.verify(RUN, quiet=True)),
    "`graph`": (nothing, f"graph {RUN} --method ridge", lambda: neurogauge.graph(RUN, "ridge")),
    "`compare`": (nothing, f"compare {RUN} {RUN}", lambda: neurogauge.compare(RUN, RUN)),
    "`publish`": (
        lambda: shutil.rmtree("site", ignore_errors=True),
        f"publish {RUN} --out site",
        lambda: neurogauge.publish(RUN, out="site", quiet=True),
    ),
    "`audit`, 99 permutations": (
        forget_cells,
        f"audit {RUN}",
        lambda: neurogauge.audit(RUN, quiet=True),
    ),
    "`reproduce`": (
        lambda: shutil.rmtree("runs/reproduced", ignore_errors=True),
        f"reproduce {RUN} --benchmark study.toml",
        lambda: neurogauge.reproduce(RUN, "study.toml", quiet=True),
    ),
    "`fit`": (
        forget_fit,
        "fit study.toml --method tangent --out study.model",
        lambda: neurogauge.fit("study.toml", "tangent", "study.model", quiet=True),
    ),
    "`predict`, everyone": (
        nothing,
        "predict study.model study.toml",
        lambda: neurogauge.predict("study.model", "study.toml", quiet=True),
    ),
    "`cache`": (nothing, "cache", lambda: neurogauge.cache()),
}


def write_cohort(people, regions, sites):
    rng, rows = np.random.default_rng(7), ["participant_id,diagnosis,site,age"]
    Path("cohort/series").mkdir(parents=True)
    loadings = rng.normal(size=(8, regions))
    for person in range(people):
        patient, site = person % 2, person // 2 % sites
        series = rng.normal(size=(150, 8)) @ loadings + 2 * rng.normal(size=(150, regions))
        series[:, 1] += 0.2 * patient * series[:, 0]
        np.savetxt(f"cohort/series/sub-{person:04}.tsv", series, "%.4f", "\t")
        rows.append(f"{person},{['control', 'patient'][patient]},site{site},{rng.integers(20, 60)}")
    Path("cohort/participants.csv").write_text("\n".join(rows))


def seconds(prepare, work):
    prepare()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_job(prepare, words, call, warm_up):
    line = [sys.executable, "-m", "neurogauge", *words.split()]
    if warm_up:
        seconds(prepare, call)
    called = seconds(prepare, call)
    return seconds(prepare, lambda: subprocess.run(line, check=True, capture_output=True)), called


def main():
    times = {job: [] for job in JOBS}
    for size, shape in STUDIES.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["NEUROGAUGE_CACHE"] = f"{folder}/cache"
            write_cohort(**shape)
            for job, steps in JOBS.items():
                times[job] += time_job(*steps, warm_up=size == "Small")
                print(size, job, *(f"{one:.2f}" for one in times[job][-2:]), file=sys.stderr)
    columns = [f"{size}, {way}" for size in STUDIES for way in ("command", "Python")]
    print("| Seconds |", " | ".join(columns), "|\n|---|---|---|---|---|")
    for job, taken in times.items():
        print(f"| {job} |", " | ".join(f"{one:.2f}" for one in taken), "|")


if __name__ == "__main__":
    main()
