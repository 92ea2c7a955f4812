"""Importance maps, regions and outliers of the sparse DNN and ICA + SVM."""

from collections.abc import Mapping, Sequence

import numpy as np

from neurogauge.core.figures import AnyFigure, BrainMap, Section, Table
from neurogauge.core.privacy import is_small
from neurogauge.harness.papers.sparse_dnn.importance import Importance, Region
from neurogauge.harness.statistics.study import CellResult
from neurogauge.harness.summary.evidence import Evidence
from neurogauge.harness.summary.weights import has_small_class, uses_a_small_class

_MOST_REGIONS = 25


def sections(evidence: Evidence) -> list[Section]:
    cells = {
        name: own
        for name, own in _distinct_methods(evidence).items()
        if not uses_a_small_class(evidence.study, name)
    }
    if not cells or not evidence.computed or has_small_class(evidence.study):
        return []
    affine, truth = evidence.computed["grid"]["affine"], evidence.computed["truth"]
    methods = {name: Importance(own, affine, truth) for name, own in cells.items()}
    reference = evidence.study.participants.classes[0]
    figures: list[AnyFigure] = [
        BrainMap(
            title=f"Importance: {name}",
            caption="The mean over folds and seeds, scaled to a peak of 1.",
            methods=[name],
            file=evidence.share_map(method.map.round(3), affine),
        )
        for name, method in methods.items()
    ]
    figures.append(_stability(methods))
    if any(method.recovery for method in methods.values()):
        figures.append(_recovery(methods, len(truth["planted_centres"])))
    figures += [_regions(name, method) for name, method in methods.items() if any(method.regions)]
    meaning = (
        f"Importance is positive where more grey matter moves a model towards '{reference}', and t "
        f"is positive where '{reference}' is higher in the adjusted training maps. A weight can "
        "oppose t when it cancels noise. Coordinates are in the space of the input maps."
    )
    return [
        Section(title="Where the models look", paragraphs=[meaning], figures=figures),
        Section(title="Outlying maps", figures=[_outliers(next(iter(cells.values())))]),
    ]


def _distinct_methods(evidence: Evidence) -> dict[str, Sequence[CellResult]]:
    """The methods with maps, less those that only add site adaptation or the polygenic score."""
    cards = [entry.method for entry in evidence.entries if not entry.method.transductive]
    chosen, settings = {}, []
    for card in sorted(cards, key=lambda card: bool(card.params.get("polygenic"))):
        cells = evidence.study.cells.get(card.name)
        setting = card.use, {**card.params, "polygenic": None}, card.tune
        if cells and setting not in settings and _has_maps(cells[0]):
            chosen[card.name] = cells
            settings.append(setting)
    return chosen


def _has_maps(cell: CellResult) -> bool:
    return {"mask", "importance", "t", "training_outliers"} <= set(cell.load_artefacts())


def _stability(methods: Mapping[str, Importance]) -> Table:
    rows: list[list[str | int | float | None]] = []
    for name, method in methods.items():
        regions = [region for model in method.regions for region in model]
        several_folds = len(method.seeds) > len(set(method.seeds))
        rows.append(
            [
                name,
                _mean([len(model) for model in method.regions if model], 1),
                round(method.common_to_all_folds(), 1) if regions and several_folds else None,
                _mean([region.agrees for region in regions]),
                _mean(method.agreement),
            ]
        )
    return Table(
        title="Stability, and agreement with a t-test",
        caption="Means over models. The last two columns are shares: of the regions, and of the "
        "absolute importance, whose sign is that of the two-sample t.",
        columns=["Method", "Regions", "Common to all folds", "Regions agree", "Importance agrees"],
        rows=rows,
    )


def _recovery(methods: Mapping[str, Importance], planted: int) -> Table:
    return Table(
        title=f"Recovery of the {planted} planted regions",
        caption="Means over models. A planted region, taken out to half its peak, is found when an "
        "open region overlaps it; chance is for as many regions drawn at random. The last two "
        "columns are the planted regions' shares of the absolute importance and of the mask.",
        columns=["Method", "Found", "By chance", "Share of importance", "Share of voxels"],
        rows=[
            [
                name,
                _mean([model.found for model in method.recovery]),
                _mean([model.found_by_chance for model in method.recovery]),
                _mean([model.importance_share for model in method.recovery], 3),
                _mean([model.voxel_share for model in method.recovery], 3),
            ]
            for name, method in methods.items()
        ],
    )


def _regions(name: str, method: Importance) -> Table:
    regions = method.by_region()

    def row(kept: list[Region]) -> list[str | int | float | None]:
        importance = sum(region.importance for region in kept)
        t = np.mean([region.t for region in kept])
        return [
            str(kept[0].number),
            *(round(float(at)) for at in np.mean([region.centre for region in kept], axis=0)),
            round(float(np.mean([region.voxels for region in kept]))),
            f"{len(kept)} of {len(method.seeds)}",
            _mean([region.gate for region in kept]),
            "positive" if importance > 0 else "negative",
            round(float(t), 2),
            "yes" if importance * t > 0 else "no",
        ]

    return Table(
        title=f"Regions: {name}",
        methods=[name],
        caption=f"The {min(len(regions), _MOST_REGIONS)} most often kept of the {len(regions)} "
        "that any model kept, with their centres in millimetres.",
        columns=[
            "Region",
            "x",
            "y",
            "z",
            "Voxels",
            "Models",
            "Gate",
            "Importance",
            "Mean t",
            "Agree",
        ],
        rows=[row(kept) for kept in regions[:_MOST_REGIONS]],
    )


def _outliers(cells: Sequence[CellResult]) -> Table:
    rows: list[list[str | int | float | None]] = []
    for cell in {cell.fold.name: cell for cell in cells}.values():
        model = cell.load_artefacts()
        tested, flagged = len(cell.records["row"]), int(cell.records["outlier"].sum())
        dropped = int(model["training_outliers"].item())
        if not is_small(tested):
            rows.append([cell.fold.name, int(model["mask"].sum()), dropped, tested, flagged])
    return Table(
        title="Maps unlike the training mean",
        caption="An outlier's correlation with the mean training map is 3 SD below the training "
        "maps' average. It is dropped from training; in testing it is flagged and still scored.",
        columns=["Fold", "Voxels in the mask", "Dropped from training", "Tested", "Flagged"],
        rows=rows,
    )


def _mean(values: Sequence[float], digits: int = 2) -> float | None:
    return round(float(np.mean(values)), digits) if values and np.isfinite(values).all() else None
