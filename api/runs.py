"""Running benchmarks, and reading what a run left behind."""

import html
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, overload

from neurogauge.core.errors import Exit, InputError, suggest
from neurogauge.core.figures import Table
from neurogauge.core.files import write_atomic
from neurogauge.core.summary import Summary
from neurogauge.harness.run import execute
from neurogauge.harness.run_folder import exports
from neurogauge.harness.run_folder.reading import REPORT, RunFolder
from neurogauge.harness.spec.profiles import DEFAULT_PROFILE, read_profile
from neurogauge.reports import tables
from neurogauge.reports.formats import format_table
from neurogauge.session import PathLike, make_request, open_workbench

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_IMAGE = "neurogauge"


class Run:
    """A stored run. It can stand wherever a path can, and shows its report in a notebook.

    Parameters
    ----------
    path : path
        The run folder.

    Attributes
    ----------
    status : int
        0 if every cell finished, and 3 if one failed.
    report : Path
        The run's `report.html`.
    summary : Summary
        Everything about the run that may be shared, as it stands in `summary.json`.

    Examples
    --------
    >>> run = neurogauge.run("demo-connectome", methods="logistic,chance", quiet=True)
    >>> stored = neurogauge.Run("runs/demo-connectome")
    >>> int(stored.status), stored.report.name
    (0, 'report.html')
    >>> sorted(set(stored.results("sites")["method"]))
    ['chance', 'logistic']
    """

    def __init__(self, path: PathLike) -> None:
        self._folder = RunFolder(Path(path).expanduser())
        self.path = self._folder.path

    @property
    def summary(self) -> Summary:
        return self._folder.summary

    @property
    def report(self) -> Path:
        return self.path / REPORT

    @property
    def status(self) -> Exit:
        failed = any(board.failed for board in self.summary.boards)
        return Exit.FAILED_CELL if failed else Exit.FINE

    def results(self, level: str = "summary", shareable: bool = False) -> "pd.DataFrame":
        """The results as a data frame.

        Parameters
        ----------
        level : str
            What one row stands for, as in `neurogauge.results`.
        shareable : bool
            Leave out what describes fewer than five people, as the report does.
        """
        import pandas as pd

        table = self.table(level, shareable)
        return pd.DataFrame(table.rows, columns=table.columns)

    def table(self, level: str, shareable: bool = False) -> Table:
        if level in exports.LEVELS:
            if shareable:
                raise InputError(f"The level '{level}' names participants, so it cannot be shared.")
            return exports.private_table(self._folder, level)
        if level == "weights":
            from neurogauge.harness.summary.weight_exports import weights_table

            return weights_table(self._folder, shareable)
        if level not in tables.LEVELS:
            levels = (*tables.LEVELS, "weights", *exports.LEVELS)
            raise InputError(f"There is no level '{level}'. {suggest(level, levels)}")
        if level == "subgroups" and not shareable:
            from neurogauge.harness.summary.levels import with_every_subgroup

            return tables.summary_table(with_every_subgroup(self._folder), level)
        summary = self.summary if shareable else self._folder.owner_summary
        return tables.summary_table(summary, level)

    def render(self) -> str:
        """The report's HTML, from the summary, the shared artefacts and any audit's findings."""
        from neurogauge.reports.report import render_report

        return render_report(self.summary, self._folder.artefacts, self._folder.site_checks)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def __str__(self) -> str:
        return tables.leaderboard_text(self._folder.owner_summary)

    def _repr_html_(self) -> str:
        page = html.escape(self.render())
        frame = 'sandbox="allow-scripts allow-downloads" style="width:100%;height:48rem;border:0"'
        return f'<iframe {frame} srcdoc="{page}"></iframe>'


def run(
    *benchmarks: PathLike,
    out: PathLike | None = None,
    data_dir: PathLike | None = None,
    methods: str | Sequence[str] | None = None,
    seeds: int | None = None,
    profile: PathLike = DEFAULT_PROFILE,
    jobs: int | None = None,
    fresh: bool = False,
    container: bool = False,
    image: str | None = None,
    scheduler: str | None = None,
    quiet: bool = False,
) -> Run:
    """Run benchmarks, and write a run folder with its report.

    Cells that are in the cache are not run again. A failed cell raises no error, so look at the
    result's `status`.

    Parameters
    ----------
    *benchmarks : str or path
        Names of built-in benchmarks, or benchmark files. With none, the offline demo runs.
    out : path, optional
        The run folder. The default is `runs/NAME`.
    data_dir : path, optional
        The folder that holds one folder for each real dataset. The default is the environment
        variable `NEUROGAUGE_DATA`.
    methods : str or list of str, optional
        Run only these methods, by their names in the benchmark. In one string, commas separate
        the names.
    seeds : int, optional
        Use the seeds from 0 to `seeds - 1`, in place of the benchmark's.
    profile : str or path
        The cores, memory and time that one cell may use: a built-in profile's name, or a file.
    jobs : int, optional
        The most cells to run at once. By default, as many as the cores and the memory allow.
    fresh : bool
        If true, cached cells run again too, so that their time and memory are measured now.
    container : bool
        If true, the cells run in a container.
    image : str, optional
        The container's image: a Docker image, by default `neurogauge`, or an Apptainer
        `.sif` file.
    scheduler : str, optional
        The address of a Dask scheduler on which to run the cells.
    quiet : bool
        If true, progress is not printed.

    Returns
    -------
    Run
        The finished run.

    Examples
    --------
    >>> run = neurogauge.run("demo-connectome", methods="logistic,chance", quiet=True)
    >>> scores = run.results()
    >>> scores[scores.metric == "auc"].method.tolist()
    ['logistic', 'chance']
    """
    request = make_request(benchmarks, data_dir, methods, seeds)
    folder = Path(out).expanduser() if out else default_folder(request.benchmarks)
    if image and not container:
        raise InputError("--image goes with --container.")
    where = {"image": (image or DEFAULT_IMAGE) if container else None, "scheduler": scheduler}
    limits, expect_cells = read_profile(Path(profile)), fresh or not folder.exists()
    with open_workbench(limits, jobs, quiet, None, **where, expect_cells=expect_cells) as bench:
        execute(request, bench, folder, fresh)
    finished = Run(folder)
    if not finished.report.is_file():
        report(finished)
    return finished


@overload
def results(
    run: PathLike, level: str = ..., format: None = ..., shareable: bool = ...
) -> "pd.DataFrame": ...
@overload
def results(run: PathLike, level: str = ..., *, format: str, shareable: bool = ...) -> str: ...
def results(
    run: PathLike, level: str = "summary", format: str | None = None, shareable: bool = False
) -> "pd.DataFrame | str":
    """Read a run's results, as a data frame or as text.

    Parameters
    ----------
    run : path or Run
        A run folder.
    level : str
        What one row stands for. With `summary` it is a method's score, with `sites` its score at
        one site, and with `comparisons` the difference between two methods. The page on reports
        lists every level. `splits` and `predictions` name participants, so they are private.
    format : str, optional
        One of `table`, `csv`, `json`, `markdown`, `latex` and `html`.
    shareable : bool
        Leave out what describes fewer than five people, as the report does. By default, whoever
        has the whole run folder sees everything.

    Returns
    -------
    DataFrame or str
        Text if a `format` is given, and otherwise a data frame.

    Examples
    --------
    >>> run = neurogauge.run("demo-connectome", methods="logistic,chance", quiet=True)
    >>> neurogauge.results(run, "predictions")["id"].nunique()
    160
    >>> neurogauge.results(run, format="csv")[:33]
    'benchmark,variant,test_set,method'
    """
    opened = Run(run)
    if format is None:
        return opened.results(level, shareable)
    return format_table(opened.table(level, shareable), format)


def report(run: PathLike) -> Path:
    """Render a run's `report.html` again, from its summary.

    Parameters
    ----------
    run : path or Run
        A run folder.

    Returns
    -------
    Path
        The report.

    Examples
    --------
    >>> run = neurogauge.run("demo-connectome", methods="logistic,chance", quiet=True)
    >>> neurogauge.report(run).as_posix()
    'runs/demo-connectome/report.html'
    """
    from neurogauge.reports.pages import is_our_page

    opened = Run(run)
    if opened.report.exists() and not (opened._folder.has_records or is_our_page(opened.report)):
        raise InputError(f"{opened.report} is not neurogauge's. Move it, or move the summary.")
    write_atomic(opened.report, opened.render())
    return opened.report


def default_folder(benchmarks: list[str]) -> Path:
    name = "+".join(re.sub(r"[^\w-]+", "-", Path(reference).stem) for reference in benchmarks)
    return Path("runs", name[:120])
