"""A board's Methods text, for a paper."""

from collections.abc import Callable, Iterable, Sequence

from neurogauge.core.numbers import count
from neurogauge.core.phrases import listed
from neurogauge.core.scores import in_sentence
from neurogauge.core.summary import Board, Environment, MethodCard
from neurogauge.reports import caveats
from neurogauge.reports.ranking import Ranking
from neurogauge.reports.scanner import row_noun

_BY_HSU = (
    ". Ties with the best were decided by Hsu's multiple comparisons with the best, and the "
    "p-values of all pairs have Holm's adjustment."
)
_BY_HOLM = ", by paired tests with Holm's adjustment."
_UNTITLED = {"auto": "an automatic ensemble of tuned pipelines", "chance": "a chance baseline"}
_MOST_LISTED = 6
_SPELT_OUT = {
    "mae": "the mean absolute error (MAE)",
    "rmse": "the root mean squared error (RMSE)",
}


def methods_paragraphs(
    rankings: Sequence[Ranking], environments: Iterable[Environment]
) -> tuple[list[str], list[str]]:
    """On the data, the methods and the statistics; and the references that they point to."""
    board = rankings[0].board
    cards = [entry.method for entry in board.entries]
    citations = [board.cohort.card.citation, *(card.citation for card in cards)]
    references = list(dict.fromkeys(line for text in citations for line in text.splitlines()))

    def cited(*citations: str) -> str:
        numbers = {references.index(line) + 1 for text in citations for line in text.splitlines()}
        return f" [{', '.join(map(str, sorted(numbers)))}]" if numbers else ""

    software = dict.fromkeys(f"neurogauge {e.neurogauge} (Python {e.python})" for e in environments)
    fitting = [
        f"We evaluated {_series(list(_evaluated(cards, cited)))}.",
        f"The design was {board.split}.",
        *_training_sentences(board, cards),
        *_curve_sentences(board),
        f"The analysis ran in {listed(software)}.",
    ]
    data = _data_sentences(board, cited(board.cohort.card.citation))
    return [" ".join(one) for one in (data, fitting, _statistics_sentences(rankings))], references


def _statistics_sentences(rankings: Sequence[Ranking]) -> Iterable[str]:
    board = rankings[0].board
    yield _metric_sentence(board)
    for test_set, text in board.statistics.left_out.items():
        yield f"On {test_set}: {text}" if len(board.test_sets) > 1 else text
    if scope := listed(dict.fromkeys(board.statistics.scopes.values())):
        yield f"The 95% intervals are for {scope}."
    if board.statistics.comparisons:
        how = _BY_HSU if rankings[0].ties_by_hsu else _BY_HOLM
        yield f"Methods were compared on the same {row_noun(board)}{how}"
    for ranking in rankings:
        yield from caveats.ties(ranking)
    yield from caveats.about_site(rankings[0])
    yield from caveats.inflation(board)


def _series(items: list[str]) -> str:
    if len(items) > 1 and any(", " in item or " and " in item for item in items):
        return f"{'; '.join(items[:-1])}; and {items[-1]}"
    return listed(items)


def _evaluated(cards: Sequence[MethodCard], cited: Callable[..., str]) -> Iterable[str]:
    """A grid goes by its choices, and any other method by its title and its name."""
    grids: dict[str, list[MethodCard]] = {}
    for card in cards:
        if card.grid and not card.transductive:
            grids.setdefault(card.grid, []).append(card)
    for members in grids.values():
        options = {p: dict.fromkeys(c.choices[p] for c in members) for p in members[0].choices}
        places = (f"{place}: {', '.join(names)}" for place, names in options.items())
        shared = [step for step in members[0].steps if all(step in c.steps for c in members)]
        within = "; ".join([*places, *([f"always {listed(shared)}"] if shared else [])])
        yield f"{count(len(members), 'pipeline')} ({within}){cited(*(c.citation for c in members))}"
    alike: dict[str, list[MethodCard]] = {}
    for card in cards:
        if not card.grid and not _is_twin(card, cards):
            alike.setdefault(_title(card), []).append(card)
    for title, members in alike.items():
        names = ", ".join(card.name for card in members)
        same = title.lower().replace(" ", "-") == names.lower()
        yield (title if same else f"{title} ({names})") + cited(*(c.citation for c in members))


def _is_twin(card: MethodCard, cards: Sequence[MethodCard]) -> bool:
    """The transductive form of a method that is listed already."""
    return any(card.name == f"{other.name} (transductive)" for other in cards)


def _title(card: MethodCard) -> str:
    title = _UNTITLED.get(card.use) or in_sentence(card.title)
    if card.members:
        title = f"a stack of {listed(card.members)}"
    if card.modalities:
        return f"{title or card.use} on {listed(card.modalities)}"
    return title or card.name


def _metric_sentence(board: Board) -> str:
    metric = board.task.metrics[0]
    name = _SPELT_OUT.get(metric.name, in_sentence(metric.title))
    unit = f", in {metric.target_unit}" if metric.target_unit else ""
    direction = "; lower is better" if metric.higher_is_better is False else ""
    return f"The main metric was {name}{unit}{direction}."


def _curve_sentences(board: Board) -> Iterable[str]:
    if board.curve and board.curve.last_steps:
        largest = board.curve.last_steps[0].other_size
        sizes = sorted({p.train_size for p in board.curve.points if p.train_size <= largest})
        yield (
            "For a learning curve, each method was also fitted on nested, stratified subsets of "
            f"{listed(f'{size:,}' for size in sizes)} rows of each training set."
        )


def _data_sentences(board: Board, citation: str) -> Iterable[str]:
    cohort = board.cohort
    source = f"“{cohort.card.title or board.benchmark}”{citation}"
    opening = f"The data were {'synthetic, from' if cohort.card.synthetic else 'from'} {source}"
    if board.task.unit != "participant":
        yield f"{opening}."
        return
    size = f"{cohort.size:,} {row_noun(board)}"
    if cohort.people:
        size += f" of {count(cohort.people, 'participant')}"
    if cohort.sites:
        size += f" at {count(len(cohort.sites), 'site')}"
    yield f"{opening}. Training and test data together held {size}."
    if len(cohort.classes) > _MOST_LISTED:
        yield f"There were {len(cohort.classes)} classes."
    elif cohort.classes:
        yield f"The classes were {listed(cohort.classes)}."
    else:
        yield f"We predicted {board.task.target or 'a numeric target'}."
    if cohort.people:
        yield "Each scan was scored, and no model was tested on a person that it was trained on."
        if cohort.groups and cohort.groups != cohort.people:
            yield f"The participants form {cohort.groups:,} groups, which were never split either."
    elif cohort.groups:
        yield (
            f"Each row of data counts as a participant, and the rows form {cohort.groups:,} "
            "groups, such as one person's scans or a family. No model was tested on a group that "
            "it was trained on."
        )
    if cohort.exclusions:
        reasons = "; ".join(f"{reason}: {n:,}" for reason, n in cohort.exclusions.items())
        others = "other participants or single scans" if cohort.people else "others"
        yield f"We left out {sum(cohort.exclusions.values()):,} {others} ({reasons})."


def _training_sentences(board: Board, cards: Sequence[MethodCard]) -> Iterable[str]:
    if board.confounds:
        yield f"Confounds were adjusted by {board.confounds}."
    if tuned := {card.name: card.candidates for card in cards if card.candidates > 1}:
        tried = listed(f"{number} for {name}" for name, number in tuned.items())
        if len(tuned) > _MOST_LISTED or (len(tuned) > 1 and len(set(tuned.values())) == 1):
            ends = dict.fromkeys((min(tuned.values()), max(tuned.values())))
            tried = f"{' to '.join(map(str, ends))} for each tuned method"
        yield f"Settings were tuned by nested cross-validation (candidates: {tried})."
    if any(card.members for card in cards):
        yield "Stacks learned their weights from out-of-fold predictions of the training rows."
    yield from _seed_sentences(cards)
    adapted = [card for card in cards if card.transductive]
    if any(_is_twin(card, cards) for card in adapted):
        yield "Methods marked as transductive were run a second time, using unlabelled test data."
    if others := [card.name for card in adapted if not _is_twin(card, cards)]:
        yield f"Results of {listed(others)} are transductive: they used unlabelled test data."
    if imported := [card.name for card in cards if card.unverified]:
        yield f"Predictions of {listed(imported)} were imported, and their training is unverified."
    if board.task.ranked and not adapted and not imported:
        yield "Every step that learns was fitted on training data only."
    yield from caveats.failures([board])


def _seed_sentences(cards: Sequence[MethodCard]) -> Iterable[str]:
    """A site's leaderboard can hold methods from runs with different numbers of seeds."""
    methods: dict[int, list[str]] = {}
    for card in cards:
        if card.seeds:
            methods.setdefault(len(card.seeds), []).append(card.name)
    if len(methods) > 1:
        each = (f"{count(seeds, 'seed')} for {listed(names)}" for seeds, names in methods.items())
        yield f"Methods with randomness ran with {'; '.join(each)}."
    elif methods and max(methods) > 1:
        yield f"Methods with randomness ran with {max(methods)} seeds."
