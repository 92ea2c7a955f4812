"""Reading a run folder. Nothing here runs code that the folder names."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from neurogauge.core.audit import Audit, SiteChecks, scores_digest
from neurogauge.core.digests import digest, digest_bytes
from neurogauge.core.errors import InputError
from neurogauge.core.models import Model
from neurogauge.core.summary import FORMAT, Board, Summary
from neurogauge.harness.run_folder.contents import make_study
from neurogauge.harness.run_folder.manifest import (
    Manifest,
    Measurement,
    Measurements,
    StoredBoard,
)
from neurogauge.harness.run_folder.migration import migrate_summary
from neurogauge.harness.statistics.study import Study

MANIFEST, SUMMARY, MEASUREMENTS = "manifest.json", "summary.json", "measurements.json"
REPORT, ARTEFACTS = "report.html", "artefacts"
WITHHELD = "withheld.json"
"""For each board, the fields of the summary in which its owner may see more than others."""
AUDIT, SITE_CHECKS = "audit.json", "site-checks.json"

M = TypeVar("M", bound=Model)


class DamagedRun(InputError):
    """A stored file is missing, or is not what the run wrote."""


def seal_of(manifest: dict[str, Any]) -> str:
    return digest({name: value for name, value in manifest.items() if name != "seal"})


class RunFolder:
    """A run, or just its shareable part, in which case only the summary can be read.

    `path` is a folder, or a summary file under any name.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() == ".toml" and path.is_file():
            raise InputError(
                f"{path} is a benchmark file. Name its run folder, which `neurogauge run` writes "
                "under runs/."
            )
        self.summary_file = path if path.is_file() else path / SUMMARY
        self.path = self.summary_file.parent
        self.artefacts = self.path / ARTEFACTS
        if not self.has_records and not self.summary_file.is_file():
            raise InputError(f"{path} is not a run folder: it has no {SUMMARY}.")

    @property
    def has_records(self) -> bool:
        return self.summary_file.name == SUMMARY and (self.path / MANIFEST).is_file()

    @cached_property
    def summary(self) -> Summary:
        """What may be shared."""
        return self._parse(Summary, self.summary_file.name)

    @property
    def audit(self) -> Audit | None:
        """What `neurogauge audit` found, if it has been run. Private."""
        return (
            self._parse(Audit, AUDIT)
            if self.has_records and (self.path / AUDIT).is_file()
            else None
        )

    @property
    def site_checks(self) -> SiteChecks:
        """What may be shared of the audit. Empty if there was none."""
        if audit := self.audit:
            return audit.shareable(self.summary)
        file = self.path / SITE_CHECKS
        if file.is_symlink() or not file.is_file():
            return SiteChecks()
        checks = self._parse(SiteChecks, SITE_CHECKS)
        return checks if checks.scores == scores_digest(self.summary) else SiteChecks()

    @cached_property
    def owner_summary(self) -> Summary:
        """The summary with its small groups, if the run's private files are here."""
        if not self.has_records or WITHHELD not in self.manifest.files:
            return self.summary
        boards = []
        for board, more in zip(self.summary.boards, json.loads(self.read(WITHHELD)), strict=True):
            statistics = {**dict(board.statistics), **more.get("statistics", {})}
            boards.append(Board.model_validate({**dict(board), **more, "statistics": statistics}))
        return self.summary.model_copy(update={"boards": boards})

    @cached_property
    def manifest(self) -> Manifest:
        if not self.has_records:
            raise DamagedRun(
                f"{self.path} has no {MANIFEST}: it holds only a run's shareable part."
            )
        return self._parse(Manifest, MANIFEST)

    @cached_property
    def measurements(self) -> dict[str, Measurement]:
        """By cell key."""
        self.read(MEASUREMENTS)
        return self._parse(Measurements, MEASUREMENTS).cells

    def study(self, board: StoredBoard) -> Study:
        return make_study(board, self.read)

    def read(self, name: str) -> bytes:
        """A stored file, checked against its digest."""
        content = self._bytes(name)
        if digest_bytes(content) != self.manifest.files.get(name):
            raise DamagedRun(f"{self.path / name} was edited or truncated.")
        return content

    def damage(self, spared: tuple[str, ...] = ()) -> list[str]:
        """Every stored file that is missing or changed, outside the `spared` folders."""
        try:
            names, seal = self.manifest.files, self.manifest.seal
        except DamagedRun as error:
            return list(error.problems)
        problems = []
        if seal != seal_of(json.loads(self._bytes(MANIFEST))):
            problems.append(f"{self.path / MANIFEST} was edited.")
        for name in (name for name in names if Path(name).parent.name not in spared):
            try:
                self.read(name)
            except DamagedRun as error:
                problems += error.problems
        return problems

    def _bytes(self, name: str) -> bytes:
        if not (self.path / name).is_file():
            raise DamagedRun(f"{self.path / name} is missing.")
        return (self.path / name).read_bytes()

    def _parse(self, model: type[M], name: str) -> M:
        try:
            raw = json.loads(self._bytes(name))
            stored_format = raw.get("format", FORMAT)
            if stored_format == 1 and model is Summary:
                migrate_summary(raw)
            if stored_format <= FORMAT:
                return model.model_validate(raw)
        except DamagedRun:
            raise
        except (ValueError, AttributeError, TypeError, KeyError):
            raise DamagedRun(f"{self.path / name} was edited or truncated.") from None
        raise InputError(
            f"{self.path} has format {stored_format}, and this neurogauge reads up to {FORMAT}. "
            "Upgrade neurogauge."
        )
