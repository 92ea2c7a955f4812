"""Run folders: what `--out` protects, and what `verify` catches."""

import errno
import json
import shutil
from pathlib import Path

import pytest

import neurogauge
from neurogauge import InputError
from neurogauge.core.digests import digest_file
from neurogauge.harness.run_folder.reading import seal_of
from neurogauge.harness.run_folder.writing import locked
from tests.study import method, predictions


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_out_refuses_unrelated_files_and_other_runs_and_leaves_them_alone(study):
    study.write("notes/thesis.txt", "three years of work")
    study.run("taken")
    study.define(method("means.py:Means"), top='name = "another"')
    for out, message in (
        ("notes", "other files"),
        ("taken", "a run of study"),
        ("means.py", "is a file"),
    ):
        before = snapshot(study.folder)
        with pytest.raises(InputError, match=message):
            study.run(out)
        assert snapshot(study.folder) == before


def test_running_again_keeps_the_results_that_it_displaces(study):
    first = predictions(study.run())
    study.write("run/notes.txt", "mine")
    study.define(method("means.py:Means", "params.power = 1"))
    second = study.run()
    (earlier,) = (second.path / "earlier").iterdir()
    assert predictions(earlier) == first != predictions(second)
    assert neurogauge.verify(earlier).status == neurogauge.verify(second).status == 0
    assert (second.path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("fails_at", ["summary.json", ".npy"])
def test_a_full_disk_costs_nothing_earlier(study, monkeypatch, fails_at):
    first = predictions(study.run())
    study.define(method("means.py:Means", "params.power = 1"))
    write = Path.write_bytes

    def fill_up(path, content):
        if path.name.endswith(fails_at):
            write(path, content[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        with pytest.raises(OSError, match="No space"):
            study.run()
    assert neurogauge.verify(study.folder / "run").status == 0
    assert predictions(study.folder / "run") == first
    assert predictions(study.run()) != first


def test_two_runs_can_share_a_cache_but_not_a_folder(study):
    study.define(study.misbehaving("slow", "time.sleep(0.1)"))
    both = [study.start("run", "study.toml", "--out", out) for out in "ab"]
    assert [process.wait() for process in both] == [0, 0]
    assert predictions(study.folder / "a") == predictions(study.folder / "b")
    with locked(study.folder / "a", ["study"]):
        assert "Another run" in study.cli("run", "study.toml", "--out", "a").stderr


def test_verify_fails_on_any_edited_truncated_or_missing_file(study):
    run = study.run()
    assert neurogauge.verify(run).status == 0
    stored = snapshot(run.path)
    assert len(stored) >= 9
    for path, content in stored.items():
        edited = content.replace(b"1", b"2", 1) if b"1" in content else content + b"1"
        for damaged in (edited, content[:-9], *([] if path == run.report else [None])):
            path.unlink() if damaged is None else path.write_bytes(damaged)
            if damaged is edited and path.name == "manifest.json":
                path.write_bytes(content.replace(b'"seed": 0', b'"seed": 1', 1))
            result = neurogauge.verify(run)
            assert result.status == 1
            assert path.name in str(result)
        path.write_bytes(content)


def test_verify_recomputes_a_score_whose_digests_were_forged_too(study):
    folder = study.run().path
    summary = json.loads((folder / "summary.json").read_text())
    summary["boards"][0]["statistics"]["scores"][0]["value"] = 0.99
    (folder / "summary.json").write_text(json.dumps(summary))
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["files"]["summary.json"] = digest_file(folder / "summary.json")
    (folder / "manifest.json").write_text(json.dumps({**manifest, "seal": seal_of(manifest)}))
    done = study.cli("verify", "run")
    assert done.returncode == 1
    assert "value of means.py:Means auc (0.99" in done.stdout


def test_replay_is_bit_identical_or_says_what_differs(study):
    run = study.run()
    assert "2 are bit-identical" in str(neurogauge.verify(run, replay=2))
    source = (study.folder / "means.py").read_text()
    study.write("means.py", source.replace("return -(", "return -1.000001 * ("))
    assert "2 within tolerance" in str(neurogauge.verify(run, replay=2))
    study.write("means.py", source.replace("return -(", "return ("))
    result = neurogauge.verify(run, replay=1)
    assert (result.status, "What differs: code (means)" in str(result)) == (1, True)
    study.features[0, 0] += 1
    study.save_features()
    assert "What differs: data" in str(neurogauge.verify(run, replay=1))


def test_replay_and_check_catch_a_method_that_is_not_deterministic(study):
    study.define(study.misbehaving("clock", "self.params['noise'] = time.time() % 1"))
    assert "not deterministic" in str(neurogauge.verify(study.run(), replay=1))
    done = study.cli("check", "study.toml")
    assert (done.returncode, "not deterministic" in done.stderr) == (2, True)


def test_a_moved_run_opens_without_its_data_and_never_runs_its_code(study, tmp_path):
    expected = predictions(study.run())
    shutil.move(study.folder / "run", tmp_path / "moved")
    shutil.rmtree(tmp_path / "cache")
    (study.folder / "features.csv").unlink()
    study.write("means.py", f"open('{tmp_path}/ran', 'w')")
    moved = tmp_path / "moved"
    assert predictions(moved) == expected
    assert neurogauge.verify(moved).status == neurogauge.compare(moved, moved).status == 0
    assert neurogauge.report(moved).is_file()
    neurogauge.publish(moved, out=tmp_path / "site")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"task": "classification"', '"task": "os"', "no task 'os'"),
        ('"measurements.json"', '"../people.csv"', "edited"),
        ('"format": 2', '"format": 99', "Upgrade neurogauge"),
    ],
)
def test_a_manifest_cannot_name_code_outside_files_or_a_later_format(study, old, new, message):
    manifest = study.run().path / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        predictions(manifest.parent)
