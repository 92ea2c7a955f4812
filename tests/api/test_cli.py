import csv
import io
import json

import pytest

import neurogauge
from neurogauge.cli import app
from neurogauge.core.errors import Exit
from tests.study import method


def test_each_command_is_a_python_function():
    names = {command.name for command in app.registered_commands}
    contract = "run list check init fetch prs results report audit verify compare publish"
    contract += " fit predict reproduce cache graph"
    assert names == set(contract.split())
    assert all(callable(getattr(neurogauge, name)) for name in names)


def test_help_imports_no_numeric_library(study, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = study.cli("--help")
    assert "verify" in done.stdout
    assert "typer" in done.stderr
    assert "numpy" not in done.stderr


def test_results_go_to_stdout_with_the_documented_columns(study):
    study.define(method("means.py:Means", 'name = "=cmd()"'))
    study.run()

    def rows(*options):
        return list(
            csv.DictReader(
                io.StringIO(study.cli("results", "run", "--format", "csv", *options).stdout)
            )
        )

    summary, predictions = rows(), rows("--level", "predictions")
    shared = {"benchmark", "variant", "test_set", "method"}
    assert set(summary[0]) >= shared | {"metric", "value", "low", "high", "fit_seconds", "status"}
    assert set(predictions[0]) >= shared | {
        "seed",
        "fold",
        "id",
        "site",
        "label",
        "predicted",
        "score",
    }
    assert sorted(row["id"] for row in predictions) == list(study.ids)
    assert {row["method"] for row in summary + predictions} == {"'=cmd()"}
    assert len(json.loads(study.cli("results", "run", "--format", "json").stdout)) == len(summary)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "abide-conectome"], "Did you mean 'abide-connectome'"),
        (["run", "abide-connectome"], "--data-dir"),
        (["run", "study.toml", "--profile", "cpu2"], "Did you mean 'cpu-2'"),
        (["run", "study.toml", "--jobs", "0"], "--jobs"),
        (["run", "study.toml", "--seeds", "0"], "seeds"),
        (["run", "study.toml", "--image", "x"], "--container"),
        (["run", "study.toml", "--out", "people.csv/run"], "people.csv"),
        (["results", "."], "not a run folder"),
        (["verify", "nowhere"], "not a run folder"),
    ],
)
def test_bad_usage_exits_with_2_and_no_traceback(study, words, message):
    done = study.cli(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_the_gravest_status_wins():
    assert [Exit.worst(map(Exit, some)) for some in ([], [0, 1], [1, 3], [3, 4], [4, 2])] == [
        0,
        1,
        3,
        4,
        2,
    ]


def test_a_summary_is_not_rendered_over_another_page(study):
    study.write("mail/results.json", (study.run().path / "summary.json").read_text())
    page = neurogauge.report(study.folder / "mail/results.json")
    assert neurogauge.report(study.folder / "mail/results.json") == page
    page.write_text("Someone's own report")
    refused = study.cli("report", "mail/results.json")
    assert refused.returncode == 2 and "is not neurogauge's" in refused.stderr
    assert page.read_text() == "Someone's own report"


def test_a_run_shows_its_report_in_a_notebook(study):
    shown = study.run()._repr_html_()
    assert shown.startswith("<iframe")
    assert "means.py:Means" in shown
