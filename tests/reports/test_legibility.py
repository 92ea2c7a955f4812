"""Nothing is clipped or overlaps on any page of the real site, on a desktop, a phone or paper."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import neurogauge
from neurogauge.core import figures
from neurogauge.core.verdict import GateCheck, Rules, Verdict
from neurogauge.reports.gate import verdict_html
from neurogauge.reports.report import render_report
from tests.reports import samples

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on PATH"),
]
RESULTS = Path(__file__).parents[2] / "benchmarks/results"
MEASURE = Path(__file__).with_name("measure.js").read_text("utf-8")
WIDE_FONT = """<style>*:not(code) { font-family: "DejaVu Sans" !important }</style></head>"""
VIEWS = (("screen", 1280), ("screen", 390), ("print", 688))  # A4 within its margins


@pytest.fixture
def faults(browser):
    """What is illegible on a page with all its parts unfolded."""
    context, measured = browser.new_context(offline=True), set()

    def lettering(drawing):
        """Only text can be clipped."""
        return "".join(
            [drawing[1], *re.findall("<text.*?</text>|</?g[^>]*>", drawing[2]), "</svg>"]
        )

    def first_time(figure):
        """A figure or table that several pages share is measured on the first."""
        new = figure[0] not in measured
        measured.add(figure[0])
        return figure[0] if new else ""

    def find(html):
        html = re.sub(r'href="data:[^"]*"', 'href=""', html).replace("</head>", WIDE_FONT)
        html = re.sub(r"(<svg xmlns[^>]*>)(.*?)</svg>", lettering, html)
        html = re.sub(r'(?s)<div class="scroll(?: drawing[^"]*)?" .*?</div>', first_time, html)
        page, found = context.new_page(), []
        for number, (media, width) in enumerate(VIEWS):
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(media=media)
            if number == 0:
                page.set_content(html.replace("<details", "<details open"))
            found += [f"{width} px: {fault}" for fault in page.evaluate(MEASURE, number == 0)]
        page.close()
        return found

    yield find
    context.close()


def report(*boards):
    return render_report(samples.summary(*boards), Path("absent"))


def test_every_page_of_the_real_site(faults, tmp_path):
    runs = sorted(summary.parent for summary in RESULTS.glob("*/summary.json"))
    pages = sorted(neurogauge.publish(*runs, out=tmp_path, quiet=True).parent.rglob("*.html"))
    assert len(pages) > 5 + len(runs) > 5
    found = {str(page.relative_to(tmp_path)): faults(page.read_text("utf-8")) for page in pages}
    listed = "\n".join(f"{page}, {fault}" for page, own in found.items() for fault in own[:5])
    assert not listed, listed


def test_long_names_and_many_sites(faults):
    label = "A rather long description of what lies along this axis, with its units (mm³ a year)"
    names = [f"WMWM partial-correlation + subspace-discriminant {i}" for i in range(18)]
    lines = [figures.Line(name=name, x=[1e4, 2e6], y=[-1e-4, 3e-4]) for name in names[:3]]
    drawn = [
        figures.LinePlot(title="Lines", x_label=label, y_label=label, lines=lines),
        figures.Bars(title="Bars", names=["a", "b"], values=[-1e5, 2e5], label=label),
        figures.Forest(title="Forest", spans=[(n, 1e-4, -2e-4, 3e-4) for n in names], label=label),
        figures.Heatmap(
            title="Cells",
            rows=["a"],
            columns=names[:2],
            values=[[1, 2]],
            row_label=label,
            column_label=label,
        ),
    ]
    board = samples.board(
        dict.fromkeys(names, 1.0),
        [f"Institution {i}" for i in range(34)],
        per_site=10,
        failed=["broken"],
        sections=[figures.Section(title="Drawn", figures=drawn)],
        warnings=samples.CONFOUNDED,
    )
    found = faults(report(board))
    assert not found, "\n".join(found)


def test_a_failed_gate_looks_like_one(faults, visit, tmp_path):
    numbers = {"base": 0.75, "new": 0.6, "change": -0.15, "low": -0.2, "high": -0.1, "margin": 0.01}
    check = GateCheck(
        benchmark="study",
        method="tangent",
        kind="quality",
        measure="AUC",
        finding="worse",
        **numbers,
    )
    html = verdict_html(Verdict(base="a", new="b", rules=Rules(), checks=[check]))
    assert faults(html) == []
    (tmp_path / "gate.html").write_text(html, "utf-8")
    headline = visit(tmp_path / "gate.html").locator("h1")
    assert "tangent on study. AUC fell from 0.750 to 0.600" in headline.inner_text()
    name = headline.page.locator("tbody .method")
    assert name.evaluate("cell => cell.clientWidth") > 150
    red, green, blue = rgb(headline.evaluate("one => getComputedStyle(one).color"))
    assert red > 2 * max(green, blue)


def test_the_measurements_find_planted_faults(faults):
    texts = '<text x="-9" y="20">first</text><text x="0" y="24">second</text>'
    svg = f'<svg xmlns="" width="99" viewBox="0 0 99 99" aria-label="it">{texts}</svg>'
    tag = '<div class="scroll"><b class="tag" style="margin-left:380px">not replicated</b></div>'
    found = faults(report().replace("</main>", f'<div class="drawing">{svg}</div>{tag}</main>'))
    assert found[:2] == [
        '1280 px: "first" is clipped in it',
        '1280 px: "second" overlaps "first" in it',
    ]
    assert found[2].startswith('390 px: "not replicated" is cut off') and len(found) == 3


def test_a_phone_shows_the_score_within_sites(visit, tmp_path):
    (tmp_path / "page.html").write_text(report(samples.mixed_board(2.0, [])), "utf-8")
    page = visit(tmp_path / "page.html", viewport={"width": 390, "height": 800})
    assert page.locator(".leaderboard").get_by_role("button", name="Within-site AUC").is_visible()


def rgb(colour):
    return [int(part) for part in re.findall(r"\d+", colour)[:3]]


def contrast(*colours):
    """As the Web Content Accessibility Guidelines define it."""

    def luminance(colour):
        linear = [
            v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4
            for v in (c / 255 for c in rgb(colour))
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_text_stands_out_in_both_themes(theme, visit, tmp_path):
    (tmp_path / "page.html").write_text(
        report(samples.board(failed=["x"], synthetic=True)), "utf-8"
    )
    page = visit(tmp_path / "page.html", color_scheme=theme)
    pairs = page.eval_on_selector_all(
        "p, a, td, small, .tag, dd, .drawing > svg > text",
        """all => all.map((one) => {
          const ground = (node) => getComputedStyle(node).backgroundColor;
          let under = one;
          while (ground(under) === "rgba(0, 0, 0, 0)") under = under.parentNode;
          const style = getComputedStyle(one);
          return [one.matches("text") ? style.fill : style.color, ground(under)];
        })""",
    )
    assert (sum(rgb(pairs[0][1])) < 200) == (theme == "dark")
    assert min(contrast(*pair) for pair in pairs) >= 4.5


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler on PATH")
def test_a_printed_table_has_its_headings_on_every_sheet(visit, tmp_path):
    rows = [[f"row-{number}", number] for number in range(120)]
    table = figures.Table(title="Long", columns=["Firstheading", "Secondheading"], rows=rows)
    board = samples.board(sections=[figures.Section(title="Long", figures=[table])])
    (tmp_path / "page.html").write_text(report(board), "utf-8")
    page = visit(tmp_path / "page.html")

    def sheets_with_rows():
        text = subprocess.run(["pdftotext", "-", "-"], input=page.pdf(), capture_output=True).stdout
        return [sheet for sheet in text.decode().split("\f") if "row-" in sheet]

    assert sheets_with_rows() == []
    page.locator(".look-up").evaluate("table => table.open = true")
    sheets = sheets_with_rows()
    assert len(sheets) > 1
    assert all("Firstheading" in sheet and "Secondheading" in sheet for sheet in sheets)
