import base64
import csv
import gzip
import io
import re
from pathlib import Path
from xml.etree import ElementTree

import nibabel
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neurogauge.core import figures
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.drawing.svg import linear_axis
from neurogauge.reports.panels import panel
from neurogauge.reports.report import render_report
from tests.reports import samples

SVG = "{http://www.w3.org/2000/svg}"


def render(*boards, artefacts=Path("absent")):
    return render_report(samples.summary(*boards), artefacts)


def text_of(*boards):
    return samples.Parsed(render(*boards)).text


def test_the_answer_comes_first_and_says_what_cannot_be_told():
    board = samples.board({"weak": 0.3, "close": 1.7, "strong": 2.0})
    auc = next(s for s in board.statistics.scores if (s.method, s.metric) == ("strong", "auc"))
    text = text_of(board)
    answer = (
        f"strong has the best AUC, {auc.value:.3f} (95% interval {auc.low:.3f} to {auc.high:.3f}). "
        "Is its lead real? Can't tell It cannot be told from close, and is ahead of weak. "
        "It is better than chance (0.500). Its lead over close is "
    )
    assert text.index(answer) < text.index("Rank Method")


def test_a_report_has_all_that_a_paper_needs():
    text = text_of(
        samples.board(
            failed=["broken"],
            warnings=[{"kind": "duplicates", "text": "Two people are one."}],
        )
    )
    for expected in (
        "Warning. Two people are one.",
        "broken failed in 1 of 6 cells",
        "It raised ValueError.",
        "AUC at each site",
        "Peak memory (MB)",
        "“A cohort” [1]. Training and test data together held 180 participants at 6 sites",
        "We left out 3 others (no file: 3).",
        "Owners, 2020",
        "neurogauge run study",
        "k" * 32,
        "d" * 32,
    ):
        assert expected in text


def test_a_run_in_which_nothing_finished():
    assert "No method finished" in text_of(samples.board({}, failed=["broken"]))


def test_a_site_with_an_undefined_score_is_shown_and_counted():
    text = text_of(samples.board(per_site=1, sites=list("ABCD")))
    assert "AUC is undefined on 4 folds" in text
    assert "No method can be ranked" in text


def test_every_download_with_a_score_carries_its_marks():
    cards = {"close": {"transductive": True}, "weak": {"unverified": True}}
    sections = [samples.classifier_figures(samples.SKILLS)]
    files = samples.downloads(render(samples.board(cards=cards, synthetic=True, sections=sections)))
    scoreless = ("mean-cost", "3-methods")
    assert {Path(name).suffix for name, _ in files} == {".svg", ".csv", ".tex"}
    for name, content in files:
        assert "synthetic" in content or name.startswith(scoreless), name
        assert "transductive" in content or "close" not in content, name
        assert "unverified" in content or "weak" not in content, name
    assert "synthetic" not in text_of(samples.board())


def test_a_name_that_says_transductive_is_not_marked_twice():
    name = "a (transductive)"
    text = text_of(samples.board({"a": 1.0, name: 2.0}, cards={name: {"transductive": True}}))
    assert name in text
    assert not re.search(r"transductive\W+transductive", text)


def test_cached_times_are_marked():
    board = samples.board()
    cost = board.entries[0].cost.model_copy(update={"fresh_cells": 0})
    entries = [board.entries[0].model_copy(update={"cost": cost}), *board.entries[1:]]
    assert "500 ms cached" in text_of(board.model_copy(update={"entries": entries}))
    assert "cached" not in text_of(board)


def test_a_demonstration_is_never_ranked():
    alone = render(samples.board(ranked=False))
    assert "sortable leaderboard" not in alone
    assert "has the best" not in alone
    text = text_of(samples.board(ranked=False, benchmark="show"), samples.board())
    assert "Leaderboards study Not ranked show" in text


def test_every_link_in_a_suite_has_one_target():
    names = [("a", "x"), ("a", "X"), ("A", "default"), ("日本", "default"), ("中国", "default")]
    page = samples.Parsed(render(*(samples.board(benchmark=b, variant=v) for b, v in names)))
    anchors = [attributes["id"] for _, attributes in page.elements if "id" in attributes]
    links = {attributes.get("href", "") for _, attributes in page.elements}
    assert len(anchors) == len(set(anchors))
    assert {link[1:] for link in links if link.startswith("#")} <= set(anchors)


def test_names_stay_text():
    page = render_report(samples.hostile_summary(), Path("absent"))
    parsed = samples.Parsed(page)
    assert [tag for tag, _ in parsed.elements if tag in ("script", "img")] == ["script"]
    assert all(name in parsed.text for name in samples.HOSTILE)
    for name, content in samples.downloads(page):
        assert re.fullmatch(r"[\w-]+\.\w+", name)
        if name.endswith(".svg"):
            tags = {element.tag for element in ElementTree.fromstring(content).iter()}
            assert tags <= {SVG + tag for tag in ("svg", "g", "path", "text")}
        elif name.endswith(".csv"):
            assert not any(
                c.startswith("=") for row in csv.reader(io.StringIO(content)) for c in row
            )


def test_twenty_methods_at_twenty_sites_are_small_and_the_same_each_time():
    summary = samples.large_summary()
    page = render_report(summary, Path("absent"))
    assert len(page.encode()) < 5_000_000
    assert page == render_report(summary.model_copy(deep=True), Path("absent"))


numbers = st.none() | st.floats(-1e9, 1e9)


@given(
    st.lists(st.tuples(st.floats(-1e9, 1e9), numbers, numbers), max_size=6),
    st.booleans(),
    st.text(),
)
def test_any_numbers_make_a_valid_figure(points, log_x, name):
    x, y, low = ([point[i] for point in points] for i in range(3))
    lines = [
        figures.Line(name=name, x=x, y=y, low=low, high=y, style=style)
        for style in ("solid", "points")
    ]
    names = [name] * len(points)
    for figure in (
        figures.LinePlot(title=name, x_label="", y_label="", lines=lines, log_x=log_x, marks=x),
        figures.Heatmap(title=name, rows=["a", "b"], columns=names, values=[y, low]),
    ):
        paths = ElementTree.fromstring(panel(figure, Key()).svg).iter(SVG + "path")
        assert not any(re.search("nan|inf", path.get("d")) for path in paths)


def test_points_lie_where_the_axes_say():
    line = figures.Line(name="a", x=[1, 10, 1000], y=[0, 0.4, 1], style="points")
    plot = figures.LinePlot(title="", x_label="", y_label="", lines=[line], log_x=True)
    root = ElementTree.fromstring(panel(plot, Key()).svg)
    labels = {label.text: label for label in root.iter(SVG + "text")}
    x, y = re.findall(r"M([\d.]+) ([\d.]+)", root.find(f"{SVG}g/{SVG}path").get("d"))[1]
    assert float(x) == pytest.approx(float(labels["10"].get("x")), abs=1)
    assert float(y) == pytest.approx(float(labels["0.4"].get("y")) - 4, abs=1)
    assert linear_axis([0.47, 0.78]).labels == ["0.4", "0.5", "0.6", "0.7", "0.8"]


def test_a_map_lands_on_its_mni_coordinates(tmp_path):
    _, blob, node = (
        panel(f, Key(artefacts=tmp_path)) for f in samples.image_figures(tmp_path).figures
    )
    images = list(ElementTree.fromstring(blob.svg).iter(SVG + "image"))
    circles = list(ElementTree.fromstring(node.svg).iter(SVG + "circle"))
    assert len(images) == 3
    for image, circle in zip(images, circles, strict=True):
        png = base64.b64decode(image.get("href").split(",")[1])
        blue = np.asarray(Image.open(io.BytesIO(png)))[..., 2]
        row, column = (np.argwhere(blue < 128).mean(axis=0) + 0.5) / blue.shape
        x, y, width, height = (float(image.get(name)) for name in ("x", "y", "width", "height"))
        centre = float(circle.get("cx")), float(circle.get("cy"))
        assert (x + column * width, y + row * height) == pytest.approx(centre, abs=1)
    sides = [label for label in ElementTree.fromstring(node.svg) if label.text in ("L", "R")]
    assert min(sides, key=lambda s: abs(float(s.get("x")) - centre[0])).text == "L"


def test_unreadable_artefacts_cost_only_their_figure(tmp_path):
    folder = tmp_path / "artefacts"
    samples.image_figures(folder)
    np.save(tmp_path / "outside.npy", np.zeros((2, 2)))
    (folder / "link.npy").symlink_to(tmp_path / "outside.npy")
    np.save(folder / "pickle.npy", np.array([[{}]], dtype=object))
    (folder / "empty.npy").touch()
    (folder / "cut.nii.gz").write_bytes((folder / "map.nii.gz").read_bytes()[:-200])
    header = nibabel.Nifti1Header()
    header.set_data_shape((30_000, 30_000, 30_000))
    (folder / "huge.nii.gz").write_bytes(gzip.compress(header.binaryblock + bytes(4)))
    pictures = ["../outside.npy", str(tmp_path / "outside.npy"), "link.npy", "pickle.npy"]
    bad = [figures.Picture(title="", file=name) for name in (*pictures, "empty.npy", "gone.npy")]
    bad += [figures.BrainMap(title="", file=f) for f in ("cut.nii.gz", "huge.nii.gz", "ramp.npy")]
    section = figures.Section(title="", figures=[*bad, figures.Picture(title="", file="ramp.npy")])
    page = render(samples.board(sections=[section]), artefacts=folder)
    assert page.count("missing from the artefacts, or damaged") == len(bad)
    assert page.count("<image ") == 1
