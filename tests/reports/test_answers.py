"""What a page opens with, and what goes with its results into a paper."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import neurogauge
from neurogauge.core.audit import PermutationTest, SiteChecks, scores_digest
from neurogauge.core.errors import InputError
from neurogauge.core.figures import Section, Table
from neurogauge.harness.publishing.address import web_address
from neurogauge.reports.conclusions import lead_answer
from neurogauge.reports.formats import format_table
from neurogauge.reports.ranking import rankings
from neurogauge.reports.report import render_report
from neurogauge.reports.scanner import scanner_answer
from neurogauge.reports.tables import leaderboard_text, summary_table
from tests.reports import samples

RESULTS = Path(__file__).parents[2] / "benchmarks/results"


def render(board):
    return render_report(samples.summary(board), Path("absent"))


def shuffles(p, permutations=99):
    names = {"benchmark": "study", "method": "mine", "test_set": "held-out", "metric": "auc"}
    scores = dict.fromkeys(("observed", "null_mean", "null_low", "null_high"), 0.7)
    return PermutationTest(**names, **scores, p=p, p_adjusted=p, permutations=permutations)


@pytest.mark.parametrize(
    ("skill", "warnings", "tests", "answer"),
    [
        (2.0, samples.CONFOUNDED, [], "no"),
        (0.0, samples.CONFOUNDED, [], "yes"),
        (0.0, [], [], "can't tell"),
        (0.0, samples.CONFOUNDED, [shuffles(0.01)], "no"),
        (2.0, samples.CONFOUNDED, [shuffles(0.3)], "can't tell"),
        (2.0, samples.CONFOUNDED, [shuffles(0.1, permutations=9)], "no"),
    ],
)
def test_could_it_be_the_scanner(skill, warnings, tests, answer):
    (ranking,) = rankings(samples.mixed_board(skill, warnings), tests)
    assert scanner_answer(ranking).word == answer


def lucky_board():
    board = samples.board({f"noise-{i}": 0.0 for i in range(20)})
    lucky = {"value": 0.6, "low": 0.505, "high": 0.69}
    scores = [s.model_copy(update=lucky) for s in board.statistics.scores]
    lead = {"lead": 0.1, "low": 0.005, "high": 0.19}
    tests = [test.model_copy(update=lead) for test in board.statistics.against_chance]
    statistics = board.statistics.model_copy(update={"scores": scores, "against_chance": tests})
    return board.model_copy(update={"statistics": statistics})


@pytest.mark.parametrize("question", [scanner_answer, lead_answer])
def test_the_best_of_many_must_clear_chance_by_more(question):
    found = question(rankings(lucky_board())[0])
    assert found.word == "can't tell" and "the best of 20 methods" in found.reason


@pytest.mark.parametrize(
    ("audited", "p", "word"), [(1, 0.05, "can't tell"), (1, 0.002, "no"), (20, 0.05, "no")]
)
def test_an_audit_of_the_winner_alone_allows_for_its_rivals(audited, p, word):
    board = lucky_board()
    names = [row.name for row in rankings(board)[0].rows][:audited]
    tests = [shuffles(p, 999).model_copy(update={"method": name}) for name in names]
    assert scanner_answer(rankings(board, tests)[0]).word == word


@pytest.mark.parametrize(
    ("skills", "word"),
    [({"a": 2.0, "b": 0.3}, "yes"), ({"a": 2.0, "b": 1.9}, "can't tell"), ({"a": 0}, "can't tell")],
)
def test_is_its_lead_real(skills, word):
    assert lead_answer(rankings(samples.board(skills))[0]).word == word


def test_a_section_that_answers_a_question_does_so_above_the_leaderboard():
    section = Section(title="Curve", question="More data?", paragraphs=["It helps.", "Details."])
    text = samples.Parsed(render(samples.board(sections=[section]))).text
    assert text.index("More data? It helps.") < text.index("Rank Method") < text.index("Details.")


def test_the_methods_text_gives_each_method_its_own_seeds():
    cards = {"strong": {"seeds": [0, 1, 2, 3, 4]}, "weak": {"seeds": [0]}}
    assert "with 5 seeds for strong; 1 seed for weak." in render(samples.board(cards=cards))


def test_a_confounded_page_leads_with_the_score_within_sites_and_gives_one_advice():
    board = samples.mixed_board(0.0, samples.CONFOUNDED)
    text = samples.Parsed(render(board)).text
    order = ["mine has a within-site AUC of", "Could it be the scanner? Yes", "Who is missing?"]
    order += ["Method Within-site AUC Pooled AUC", "neurogauge reproduce", "AUC at each site"]
    assert sorted(order, key=text.index) == order
    for shown in (text, leaderboard_text(samples.summary(board))):
        assert "Site alone would score AUC 0.80." in shown and "Compare with that" not in shown


def test_a_papers_exhibits_are_folded_and_the_checklist_is_last():
    sections = [
        Section(title=kind, kind=kind, paragraphs=["."]) for kind in ("checklist", "paper", "grid")
    ]
    found = re.findall(
        r'<details class="part"[^>]*?( open)?><summary><h3>(.*?)<',
        render(samples.board(sections=sections)),
    )
    assert (
        found[0] == (" open", "grid") and found[-1] == ("", "checklist") and ("", "paper") in found
    )


def test_ties_failures_and_confounding_go_into_a_paper():
    skills = {"strong": 2.0, "close": 1.9, "weak": 0.3}
    warnings = [*samples.CONFOUNDED, {"kind": "optimism", "text": "The top score is optimistic."}]
    page = render(samples.board(skills, failed=["broken"], warnings=warnings))
    (_, svg), _, (_, latex) = samples.downloads(page)[:3]
    methods = samples.Parsed(page).text.partition("Methods, for a paper")[2]
    figure = " ".join(ElementTree.fromstring(svg).itertext())
    for text in (figure, re.sub("(?m)^%.*", "", latex), methods):
        assert "broken, which failed to finish" in text and "confounded with site" in text
        assert "The top score is optimistic." in text
    assert r"close $\approx$" in latex and "≈ A paired test" in figure
    assert "could not be told from close" in methods


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX on PATH")
def test_tables_compile_and_fit_a_default_page(tmp_path):
    greek = "".join(map(chr, [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3CA)]))
    rows = [[greek, "R² ≥ 0.5 ± 0.1, −2 × 3 ≈ “é” – µ…"], ["x" * 200, " ".join(samples.HOSTILE)]]
    tables = [Table(title="", caption=greek[:9], columns=["α", "Δ"], rows=rows)]
    tables += [Table(title="", columns=[], rows=[]), summary_table(samples.large_summary())]
    sources = [format_table(table, "latex") for table in tables]
    for run in [*RESULTS.glob("c[no]*"), *RESULTS.glob("abide-connectome")]:
        files = samples.downloads(neurogauge.Run(run).render())
        sources += [content for name, content in files if name.endswith(".tex")]
    assert len(sources) > 20
    body = "\\clearpage\n".join(sources)
    document = f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\\end{{document}}\n"
    (tmp_path / "paper.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.decode("latin-1")
    assert re.findall(r"(?m)^(?:!|Overfull).*", log) == []


def test_a_doi_is_a_link_and_nothing_else_is():
    citation = (
        'One (2020). https://doi.org/10.1000/a.b(1)-2.\nhttps://doi.org/10.1000/"><b> javascript:x'
    )
    page = samples.Parsed(render(samples.board(cards={"weak": {"citation": citation}})))
    links = [a["href"] for _, a in page.elements if a.get("href", "#")[0] not in "#d"]
    assert links == ["https://doi.org/10.1000/a.b(1)-2"]


def test_an_audit_is_not_read_with_another_runs_summary(tmp_path):
    audited, other = (samples.summary(samples.mixed_board(skill, [])) for skill in (2.0, 0.0))
    checks = SiteChecks(scores=scores_digest(audited), permutation_tests=[shuffles(0.01)])
    (tmp_path / "site-checks.json").write_text(checks.model_dump_json())
    assert "beats labels shuffled" in neurogauge.Run(samples.save(audited, tmp_path)).render()
    assert "beats labels shuffled" not in neurogauge.Run(samples.save(other, tmp_path)).render()


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://me:s3cret@example.org/lab/code.git\n", "https://example.org/lab/code"),
        ("git@example.org:lab/code.git", "https://example.org/lab/code"),
        ("ssh://git@example.org:22/lab/code", "https://example.org/lab/code"),
        ("https://example.org/code?token=s3cret", ""),
        ("/home/me/code", ""),
        ("javascript:alert(1)", ""),
    ],
)
def test_only_a_web_address_without_secrets_is_published(remote, address):
    assert web_address(remote) == address


def test_a_site_says_where_the_code_is_and_links_its_parts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    boards = [samples.board(benchmark="cnp-bipolar"), samples.board(benchmark="a", synthetic=True)]
    run = samples.save(samples.summary(*boards), tmp_path / "run")
    subprocess.run(
        "git init -q . && git remote add origin git@example.org:a/b", shell=True, check=True
    )
    index = neurogauge.publish(run)
    assert 'href="https://example.org/a/b"' in index.read_text("utf-8")
    neurogauge.publish(code="https://example.org/c/d")
    assert 'href="https://example.org/c/d"' in neurogauge.publish().read_text("utf-8")
    with pytest.raises(InputError, match="--code needs"):
        neurogauge.publish(code="my code")
    assert 'See <a href="benchmark-cnp-bipolar.html">' in Path("site/scorecard.html").read_text(
        "utf-8"
    )
    report = next(Path("site").glob("runs/*/report.html")).read_text("utf-8")
    assert 'href="../../index.html"' in report and 'href="../../benchmark-a.html"' in report
