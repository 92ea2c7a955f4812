"""What publishing did to a site's leaderboards, in sentences."""

from collections.abc import Iterator, Mapping

from neurogauge.core.errors import some
from neurogauge.harness.publishing.contests import Contest


def changes(
    before: Mapping[str, Contest], after: Mapping[str, Contest], new_runs: set[str]
) -> Iterator[str]:
    for name, contest in after.items():
        if name not in before:
            kind = "leaderboard" if contest.heading.task.ranked else "demonstration"
            yield f"{name}: a new {kind} with {some(contest.methods)}."
            continue
        for method, lineage in contest.methods.items():
            run, earlier = lineage.standing.run, before[name].methods.get(method)
            if earlier is None:
                yield f"{name}: added {method}."
            elif (replaced := earlier.standing.run) != run:
                yield f"{name}: {method} is now from run {run}, in place of run {replaced}."
            elif new_runs.intersection(lineage.reproductions):
                yield f"{name}: {method} was reproduced."
            elif any(result.run in new_runs for result in lineage.results):
                yield f"{name}: {method} keeps its result from run {run}."
