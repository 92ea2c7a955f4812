"""Every linear method's weights as a table, and those of edges as a graph."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from neurogauge.core.errors import InputError, suggest
from neurogauge.core.figures import Table, as_numbers
from neurogauge.core.summary import board_name
from neurogauge.harness.run_folder.contents import read_geometry
from neurogauge.harness.run_folder.reading import RunFolder
from neurogauge.harness.spec.grids import names_meant
from neurogauge.harness.statistics.study import Study
from neurogauge.harness.summary.veil import guarded_against
from neurogauge.harness.summary.weights import (
    PooledWeights,
    has_small_class,
    pooled_weights,
    shareable_features,
    uses_a_small_class,
)

if TYPE_CHECKING:
    import networkx as nx

_COLUMNS = ("method", "modality", "feature", "weight", "pattern", "sign_agreement")


def weights_table(run: RunFolder, shareable: bool) -> Table:
    """Beyond two classes, each feature has a row for each class."""
    rows: list[Any] = []
    variants: dict[str, list[Study]] = defaultdict(list)
    for board in (board for board in run.manifest.boards if not board.subset):
        study = guarded_against(run.study(board), variants[board.benchmark])
        variants[board.benchmark].append(study)
        if shareable and has_small_class(study):
            continue
        for method, cells in study.cells.items():
            if shareable and uses_a_small_class(study, method):
                continue
            for found in pooled_weights(cells):
                names = found.features.labels(found.mask)
                shown = shareable_features(study, found) | (not shareable)
                start = (board.benchmark, board.variant, method, found.features.modality)
                for row in range(len(found.weight)):
                    label = study.participants.classes[row] if len(found.weight) > 1 else None
                    own = zip(names, _numbers(found, row), shown, strict=True)
                    rows += [(*start, name, *values, label) for name, values, keep in own if keep]
    columns = ["benchmark", "variant", *_COLUMNS, *(["class"] if any(r[-1] for r in rows) else [])]
    return Table.model_construct(
        title="Weights", columns=columns, rows=[r[: len(columns)] for r in rows]
    )


def weights_graph(
    run: RunFolder, method: str, board: str | None, modality: str | None, label: str | None
) -> "nx.Graph[str]":
    import networkx as nx

    boards = {
        board_name(one.benchmark, one.variant): one for one in run.manifest.boards if not one.subset
    }
    stored = boards[_choose("benchmark", board, list(boards))]
    study = run.study(stored)
    method = names_meant([method], dict.fromkeys(study.cells, ""))[0]
    cells = study.cells[method]
    sets = {
        one.features.modality: one
        for one in pooled_weights(cells)
        if one.features.arrangement in ("edges", "triangle")
    }
    if not sets or stored.design is None:
        raise InputError(
            f"'{method}' has no weights on edges: it is not linear, or reads no connectome."
        )
    found, classes = (
        sets[_choose("modality", modality, list(sets))],
        list(study.participants.classes),
    )
    row = classes.index(_choose("label", label, classes)) if len(found.weight) > 1 else 0
    first, second = found.features.pairs
    names = found.features.names or [f"region {index + 1}" for index in range(second.max() + 1)]
    if len(set(names)) < len(names):
        names = [f"{name} ({index + 1})" for index, name in enumerate(names)]
    graph: nx.Graph[str] = nx.Graph(method=method)
    graph.add_nodes_from(names)
    geometry = read_geometry(stored.design, run.read).get(found.features.modality)
    if geometry and not found.features.learned:
        for name, position in zip(names, geometry.coordinates, strict=False):
            graph.add_node(name, **dict(zip("xyz", position, strict=True)))
        for name, network in zip(names, geometry.networks, strict=False):
            graph.add_node(name, network=network)
    for one, other, values in zip(first, second, _numbers(found, row), strict=True):
        if one != other:
            known = {k: v for k, v in zip(_COLUMNS[3:], values, strict=True) if v is not None}
            graph.add_edge(names[one], names[other], **known)
    return graph


def _numbers(found: PooledWeights, row: int) -> Iterator[tuple[float, float, float | None]]:
    agreement = as_numbers(found.sign_agreement[row])
    return zip(found.weight[row].tolist(), found.pattern[row].tolist(), agreement, strict=True)


def _choose(option: str, name: str | None, known: list[str]) -> str:
    if name is None and len(known) == 1:
        return known[0]
    if name is None:
        raise InputError(f"Say which with --{option}. Choose from: {', '.join(known)}.")
    if name not in known:
        raise InputError(
            f"--{option}: this run has no results for '{name}'. {suggest(name, known)}"
        )
    return name
