"""Published scores beside reproduced ones."""

from collections.abc import Iterator

from neurogauge.core.errors import some
from neurogauge.core.reproduction import Agreement, ReproducedScore
from neurogauge.core.summary import Board, Summary
from neurogauge.harness.tasks.registry import find_task

_ROUNDING = 1e-9


def compare_scores(
    published: Board, rerun: Board | None, methods: list[str], tolerance: float
) -> Iterator[ReproducedScore]:
    """The ranking metric of each of these methods, on each test set."""
    metric = published.task.metrics[0].name
    entries = {entry.method.name: entry for entry in rerun.entries} if rerun else {}
    before, after = _values(published, metric), _values(rerun, metric) if rerun else {}
    for entry in (entry for entry in published.entries if entry.method.name in methods):
        name = entry.method.name
        for test_set in [test_set for test_set, method in before if method == name] or [""]:
            old, new = before.get((test_set, name)), after.get((test_set, name))
            agreement: Agreement
            if entry.method.unverified or old is None:
                agreement = "not rerun"
            elif name in entries and entries[name].failures:
                agreement = "failed"
            elif rerun is None or new is None or rerun.comparison_key != published.comparison_key:
                agreement = "not comparable"
            else:
                has_units = find_task(rerun.task.name, metric).metrics[0].has_units
                agreement = _agreement(abs(new - old), tolerance * (abs(old) if has_units else 1))
            yield ReproducedScore(
                benchmark=published.name,
                test_set=test_set,
                method=name,
                metric=metric,
                published=old,
                reproduced=new,
                agreement=agreement,
            )


def differences(published: Summary, rerun: Summary) -> Iterator[str]:
    """What was not the same in the two runs, as sentences."""
    boards = {board.name: board for board in published.boards}
    for board in rerun.boards:
        if (old := boards.get(board.name)) and old.comparison_key != board.comparison_key:
            what = "folds differ" if old.cohort.digest == board.cohort.digest else "data differs"
            rows = "scans" if board.cohort.people else "people"
            yield (
                f"{board.name}: the {what} from the published run's "
                f"({board.cohort.size:,} {rows} here, {old.cohort.size:,} there)."
            )
    for name, settings in rerun.settings.items():
        stored = published.settings.get(name, settings)
        if keys := [key for key in {**stored, **settings} if stored.get(key) != settings.get(key)]:
            yield f"{name}: the benchmark's settings differ in {some(keys)}."
    there, here = published.provenance.environment, rerun.provenance.environment
    changes = [
        f"{name} {version} there and {here.libraries[name]} here"
        for name, version in there.libraries.items()
        if here.libraries.get(name, version) != version
    ]
    if there.hardware.processor != here.hardware.processor:
        changes.insert(0, "the processor")
    if there.source != here.source:
        changes.insert(0, "neurogauge's own code")
    if changes:
        yield f"What differs between the two machines: {some(changes, 6)}."


def _values(board: Board, metric: str) -> dict[tuple[str, str], float | None]:
    scores = (score for score in board.statistics.scores if score.metric == metric)
    return {(score.test_set, score.method): score.value for score in scores}


def _agreement(gap: float, allowed: float) -> Agreement:
    if gap <= _ROUNDING:
        return "identical"
    return "reproduced" if gap <= allowed else "differs"
