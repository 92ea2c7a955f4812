"""From a sheet's rows to one entry for each person or visit, after `exclude` and `keep`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from neurogauge.core.dataset import Exclusion
from neurogauge.core.errors import InputError, some
from neurogauge.datasets.cohort.ids import refuse_rounded_ids, spelling_clash
from neurogauge.datasets.cohort.options import CohortOptions
from neurogauge.datasets.cohort.scans import field_key, scan_name
from neurogauge.datasets.cohort.selection import judge
from neurogauge.datasets.cohort.sheet import Sheet
from neurogauge.datasets.formats.spelling import PERHAPS_NO_VALUE, id_key, unify, value_key
from neurogauge.datasets.problems import Problems


@dataclass(frozen=True)
class RosterEntry:
    name: str
    """What the dataset calls it: the ID, with the session and whatever else tells it apart."""
    subject: str
    """The ID as the table spells it."""
    fields: dict[str, str]
    """The session, and any site or label that the paths of its files must hold too."""
    rows: list[int]


@dataclass(frozen=True, eq=False)
class Entries:
    sheet: Sheet
    items: Sequence[RosterEntry]
    exclusions: tuple[Exclusion, ...] = field(default=())

    @classmethod
    def of(cls, sheet: Sheet, options: CohortOptions) -> Self:
        """Sorted by ID, so that the order of the rows is moot."""
        ids = sheet.present(options.id)
        if not any(ids):
            raise InputError(f"{sheet.name}: the column of IDs, '{options.id}', is empty.")
        refuse_rounded_ids(ids, f"{sheet.name}, column '{options.id}'")
        columns = {"session": options.session, "site": options.site, "label": options.label}
        cells = {
            key: unify(sheet.present(column or key))
            for key, column in columns.items()
            if (column if key == "session" else f"{{{key}}}" in options.files)
            and sheet.has(column or key)
        }
        rows = defaultdict(list)
        for row, name in enumerate(ids):
            if name:
                rows[id_key(name), *(field_key(held[row]) for held in cells.values())].append(row)
        items = []
        for _, found in sorted(rows.items()):
            fields = {key: held[found[0]] for key, held in cells.items()}
            items.append(
                RosterEntry(scan_name(ids[found[0]], fields), ids[found[0]], fields, found)
            )
        if len({(id_key(item.subject), item.fields.get("session")) for item in items}) < len(items):
            items = [replace(item, name=_with_folders(item)) for item in items]
        nameless = (sheet.place(row) for row, name in enumerate(ids) if not name)
        return cls(sheet, items, tuple(Exclusion(id=place, reason="no ID") for place in nameless))

    def __len__(self) -> int:
        return len(self.items)

    def without(self, reasons: Iterable[str]) -> Self:
        """Leave out each entry whose reason is not blank."""
        judged = list(zip(self.items, reasons, strict=True))
        left_out = (Exclusion(id=item.name, reason=reason) for item, reason in judged if reason)
        items = [item for item, reason in judged if not reason]
        return replace(self, items=items, exclusions=(*self.exclusions, *left_out))

    def kept(self, options: CohortOptions) -> Self:
        """Drop the rows that fail `keep`, and then the entries in which no row meets it."""
        entries = self
        for column, condition in options.keep.items():
            rows = [row for item in entries.items for row in item.rows]
            meets, blank = judge(self.sheet.take(rows), column, condition)
            met = {row for row, flag in zip(rows, meets, strict=True) if flag}
            silent = {row for row, flag in zip(rows, blank, strict=True) if flag}
            reasons, items = [], []
            for item in entries.items:
                left = [row for row in item.rows if row in met or row in silent]
                items.append(replace(item, rows=left))
                if met.intersection(left):
                    reasons.append("")
                elif left == item.rows:
                    reasons.append(f"no {column}, which the inclusion criteria need")
                else:
                    reasons.append(f"{column} is outside the inclusion criteria")
            entries = replace(entries, items=items).without(reasons)
        return entries

    def column(self, name: str) -> Sheet:
        """For each entry, the first of its rows that has a value in this column."""
        if all(len(item.rows) == 1 for item in self.items):
            return self.sheet.take(item.rows[0] for item in self.items)
        cells = self.sheet.present(name)
        rank = [(not cell, value_key(cell) in PERHAPS_NO_VALUE) for cell in cells]
        return self.sheet.take(min(item.rows, key=rank.__getitem__) for item in self.items)

    def refuse_contradictions(self, options: CohortOptions) -> None:
        repeated = [item for item in self.items if len(item.rows) > 1]
        if not repeated:
            return
        problems, ids = Problems(), self.sheet.text(options.id)
        cells = {column: self.sheet.present(column) for column in options.described}
        advice = "name their column in `session`" if not options.session else "number them apart"
        for item in repeated:
            if clash := spelling_clash([ids[row] for row in item.rows], self.sheet.name):
                problems.append(clash)
            differing = [
                f"'{column}'"
                for column, held in cells.items()
                if len({value_key(held[row]) for row in item.rows} - {"", *PERHAPS_NO_VALUE}) > 1
            ]
            if differing and not clash:
                problems.append(
                    f"{self.sheet.name}: the ID '{item.name}' appears {len(item.rows)} times "
                    f"({some(map(self.sheet.place, item.rows), 3)}), and its rows disagree on "
                    f"{some(differing)}. If they are visits, {advice}. Otherwise list the ID in "
                    "`exclude`, or in `missing` if it stands for no ID."
                )
        problems.refuse()


def _with_folders(item: RosterEntry) -> str:
    folders = (item.fields[key] for key in ("site", "label") if key in item.fields)
    return "/".join([*folders, item.name])
