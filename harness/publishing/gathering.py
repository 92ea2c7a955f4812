"""Gathering runs for a site, which keeps each one's shareable part and so its own history."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from neurogauge.core.digests import digest
from neurogauge.core.errors import InputError
from neurogauge.core.figures import BrainMap, Picture
from neurogauge.core.publication import RUNS, Leaderboard, Publication, artefact_path, run_home
from neurogauge.core.summary import Summary
from neurogauge.harness.claims.scorecard import scorecard
from neurogauge.harness.publishing.changes import changes
from neurogauge.harness.publishing.contests import contests
from neurogauge.harness.publishing.merging import leaderboard
from neurogauge.harness.publishing.pairs import PairedTests
from neurogauge.harness.run_folder.reading import ARTEFACTS, SITE_CHECKS, SUMMARY, RunFolder

_ID_DIGITS = 12
_TESTS = f"{RUNS}/paired-tests.json"
_ORDER = f"{RUNS}/order.json"


def gather(paths: Sequence[Path], site: Path) -> tuple[Publication, dict[str, bytes]]:
    """The site's earlier runs and these as one, and the files that the site must keep for later.

    Only data is read: nothing that a run names is imported or run.
    """
    folders = _published(site)
    earlier = list(folders)
    checks = {run: folder.site_checks for run, folder in folders.items()}
    files: dict[str, bytes] = {}
    for path in paths:
        folder = RunFolder(path)
        artefacts = list(_artefacts(folder))
        content = folder.read(SUMMARY) if folder.has_records else folder.summary_file.read_bytes()
        run = digest(json.loads(content))[:_ID_DIGITS]
        # A run may come twice, or be in the site already: the fullest copy counts.
        if run not in folders or folder.has_records or (artefacts and not folders[run].has_records):
            folders[run] = folder
        files |= {f"{run_home(run)}/{ARTEFACTS}/{a.name}": a.read_bytes() for a in artefacts}
        files[f"{run_home(run)}/{SUMMARY}"] = content
        if (audited := folder.site_checks).scores:
            files[f"{run_home(run)}/{SITE_CHECKS}"] = audited.model_dump_json(indent=1).encode()
        checks[run] = audited if audited.scores else checks.get(run, audited)
    if not folders:
        raise InputError("Name at least one run folder to publish.")
    runs = {run: folder.summary for run, folder in folders.items()}
    tests = PairedTests(folders, site / _TESTS)
    before, after = contests({run: runs[run] for run in earlier}), contests(runs)
    merged = [leaderboard(contest, tests) for contest in after.values()]
    files |= {_TESTS: tests.dump(), _ORDER: json.dumps(list(runs)).encode()}
    publication = Publication(
        dict(sorted(runs.items(), key=lambda item: item[1].provenance.created)),
        merged,
        scorecard([runs[run].boards for run in _judging_runs(merged, runs)]),
        {run: folder.artefacts for run, folder in folders.items()},
        checks,
        list(changes(before, after, set(runs) - set(earlier))),
    )
    return publication, files


def _published(site: Path) -> dict[str, RunFolder]:
    """In the order of publication. Runs that the site has not listed follow, oldest first."""
    homes = sorted(site.glob(run_home("[0-9a-f]" * _ID_DIGITS)))
    folders = {home.name: RunFolder(home) for home in homes if (home / SUMMARY).is_file()}
    file = site / _ORDER
    try:
        listed = TypeAdapter(list[str]).validate_json(file.read_bytes() if file.exists() else "[]")
    except ValueError:
        raise InputError(f"{file} is damaged or not a site's. Move it away.") from None
    by_age = sorted(folders, key=lambda run: folders[run].summary.provenance.created)
    return {run: folders[run] for run in (*listed, *by_age) if run in folders}


def _judging_runs(merged: Sequence[Leaderboard], runs: Mapping[str, Summary]) -> list[str]:
    """A claim is judged where its leaderboard's figures come from, or else in any run that can."""
    return list(dict.fromkeys([*(one.figures for one in merged), *runs]))


def _artefacts(folder: RunFolder) -> Iterator[Path]:
    """Only the files that a figure names: anything else in the folder stays private."""
    for name in _artefact_names(folder.summary):
        if path := artefact_path(folder.artefacts, name):
            yield path


def _artefact_names(summary: Summary) -> set[str]:
    groups = [*summary.overviews.values(), *(board.sections for board in summary.boards)]
    figures = (figure for sections in groups for section in sections for figure in section.figures)
    return {figure.file for figure in figures if isinstance(figure, Picture | BrainMap)}
