"""The scores site by site, and on every metric."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from neurogauge.core.figures import Heatmap, Table
from neurogauge.core.numbers import with_interval
from neurogauge.reports import caveats
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.formats import TableValue
from neurogauge.reports.leaderboard import score_table
from neurogauge.reports.panels import Panel, panel
from neurogauge.reports.ranking import Ranking
from neurogauge.reports.topics.topic import OwnKind, Topic

_FEW_SITES = 3


def sites_topic(rankings: Sequence[Ranking], key: Key) -> Topic:
    return Topic(
        "Site by site",
        [found for r in rankings for found in _site_panels(r, key)],
        kind=OwnKind.SITES,
    )


def _site_panels(ranking: Ranking, key: Key) -> Iterator[Panel]:
    scores = {
        (score.method, score.site): score
        for score in ranking.board.statistics.sites
        if (score.test_set, score.metric) == (ranking.test_set, ranking.metric.name)
    }
    sizes: dict[str, int] = {}
    for score in sorted(scores.values(), key=lambda score: (-score.n, score.site)):
        sizes.setdefault(score.site, score.n)
    if len(sizes) < 2:
        return
    methods = [row.name for row in ranking.rows if row.main]
    grid = [[scores.get((method, site)) for site in sizes] for method in methods]
    title = ranking.titled(f"{ranking.metric.heading} at each site")
    sites = [f"{site} ({n:,})" for site, n in sizes.items()]
    if many := len(sites) > _FEW_SITES:
        values = [[score.value if score else None for score in row] for row in grid]
        noun = ranking.board.cohort.row_noun
        caption = f"Largest site first, with its number of {noun}s. Small sites are noisy."
        if ranking.metric.higher_is_better is False:
            caption += " Lower is better."
        if any(None in row for row in values):
            example = ", as at a site with one class" if ranking.board.cohort.classes else ""
            caption += f" A dash marks a score that is withheld or undefined{example}."
        yield panel(
            Heatmap(title=title, caption=caption, rows=methods, columns=sites, values=values), key
        )
    rows: list[list[TableValue]] = [
        [method, *map(with_interval, row)] for method, row in zip(methods, grid, strict=True)
    ]
    columns = ["Method", *(f"{site} (n = {n:,})" for site, n in sizes.items())]
    table = Table(title=f"{title}, with 95% intervals", columns=columns, rows=rows)
    yield panel(table, key, folded=many)


def metrics_topic(rankings: Sequence[Ranking], key: Key) -> Topic:
    panels = []
    for ranking in rankings:
        notes = [*caveats.ties(ranking), *key.caveats]
        table = score_table(ranking, ranking.metrics)
        panels.append(panel(table, replace(key, caveats=notes), ranking is not rankings[0]))
    return Topic("Every metric", panels, kind=OwnKind.METRICS)
