"""A board's Methods paragraph, for a paper."""

from collections.abc import Callable, Iterable, Sequence

from neurogauge.core.scores import in_sentence
from neurogauge.core.summary import Board, Environment, MethodCard
from neurogauge.reports import caveats
from neurogauge.reports.numbers import count
from neurogauge.reports.prose import cohort_facts, listed
from neurogauge.reports.ranking import Ranking

_COMPARED = (
    "Methods were compared on the same participants. Ties with the best were decided by Hsu's "
    "multiple comparisons with the best, and the p-values of all pairs have Holm's adjustment."
)
_COMPARED_IN_PAIRS = (
    "Methods were compared on the same participants, by paired tests with Holm's adjustment."
)
_MOST_LISTED = 6
_SPELT_OUT = {
    "mae": "the mean absolute error (MAE)",
    "rmse": "the root mean squared error (RMSE)",
}


def methods_paragraph(
    rankings: Sequence[Ranking], environments: Iterable[Environment]
) -> tuple[str, list[str]]:
    """The paragraph, and the references that its numbers point to."""
    board = rankings[0].board
    cards = [entry.method for entry in board.entries]
    citations = [board.cohort.card.citation, *(card.citation for card in cards)]
    references = list(dict.fromkeys(line for text in citations for line in text.splitlines()))

    def cited(*citations: str) -> str:
        numbers = {references.index(line) + 1 for text in citations for line in text.splitlines()}
        return f" [{', '.join(map(str, sorted(numbers)))}]" if numbers else ""

    software = dict.fromkeys(f"neurogauge {e.neurogauge} (Python {e.python})" for e in environments)
    compared = _COMPARED if rankings[0].ties_by_hsu else _COMPARED_IN_PAIRS
    sentences = [
        *_data_sentences(board, cited(board.cohort.card.citation)),
        f"Using {board.split}, we evaluated {_series(list(_evaluated(cards, cited)))}.",
        *_training_sentences(board, cards),
        *_curve_sentences(board),
        _metric_sentence(board),
        *(
            f"On {test_set}: {text}" if len(board.test_sets) > 1 else text
            for test_set, text in board.statistics.left_out.items()
        ),
        *(
            f"The 95% intervals are for {scope}."
            for scope in [listed(dict.fromkeys(board.statistics.scopes.values()))]
            if scope
        ),
        *([compared] if board.statistics.comparisons else []),
        *(sentence for ranking in rankings for sentence in caveats.ties(ranking)),
        *caveats.about_site(rankings[0]),
        f"The analysis ran in {listed(software)}.",
    ]
    return " ".join(sentences), references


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
    for card in (card for card in cards if not card.grid):
        title = f"a stack of {listed(card.members)}" if card.members else in_sentence(card.title)
        if card.modalities:
            title = f"{title or card.use} on {listed(card.modalities)}"
        name = f"{title} ({card.name})" if title and title != card.name else card.name
        yield name + cited(card.citation)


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
    size = " at ".join(cohort_facts(cohort))
    if cohort.classes:
        classes = listed(cohort.classes) if len(cohort.classes) < 7 else f"{len(cohort.classes)}"
        yield f"{opening}: {size} (classes: {classes})."
    else:
        yield f"{opening}: {size}. We predicted {board.task.target or 'a numeric target'}."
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
        yield f"Confound adjustment: {board.confounds}."
    if tuned := {card.name: card.candidates for card in cards if card.candidates > 1}:
        tried = listed(f"{number} for {name}" for name, number in tuned.items())
        if len(tuned) > _MOST_LISTED:
            ends = dict.fromkeys((min(tuned.values()), max(tuned.values())))
            tried = f"{' to '.join(map(str, ends))} for each method"
        yield f"Settings were tuned by nested cross-validation (candidates: {tried})."
    if any(card.members for card in cards):
        yield "Stacks learned their weights from out-of-fold predictions of the training rows."
    if (seeds := max((len(card.seeds) for card in cards), default=0)) > 1:
        yield f"Methods with randomness ran with {seeds} seeds."
    if adapted := [card.name for card in cards if card.transductive]:
        yield f"Results of {listed(adapted)} are transductive: they used unlabelled test data."
    if imported := [card.name for card in cards if card.unverified]:
        yield f"Predictions of {listed(imported)} were imported, and their training is unverified."
    if board.task.ranked and not adapted and not imported:
        yield "Every step that learns was fitted on training data only."
    if failed := [entry.method.name for entry in board.entries if entry.failures]:
        yield f"No scores are given for {listed(failed)}, which failed to finish."
