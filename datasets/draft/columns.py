"""Guessing the roles of a participants table's columns from their names and values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from neurogauge.core.errors import InputError, some
from neurogauge.datasets.draft.lines import DraftLine, toml
from neurogauge.datasets.draft.missing import codes_in
from neurogauge.datasets.draft.repeats import session_column
from neurogauge.datasets.draft.survey import is_named_as_id
from neurogauge.datasets.formats.spelling import (
    NO_VALUE,
    PERHAPS_NO_VALUE,
    Value,
    category_key,
    column_key,
    is_control,
    is_unnamed,
    unify,
)
from neurogauge.datasets.formats.tables import TextTable

_LABEL = r".*diagnos.*|dx.*|.*group|label|class|status|subject_type|condition|is_?control"
_SITE = r"(.*_)?(site|cent(er|re)|institution|hospital|clinic|campus)(_?(id|name|code))?"
_SCANNER = r"scanner(_?(id|name|serial.*))?|((scan|study)_)?location"
_FAMILY = r"fam(ily)?(_?id)?"
_AGE = r"age(_at_scan|_years)?"
_COVARIATES = (_AGE, r"sex|gender")
_NUMBER_TO_PREDICT = r"label|target|outcome"
_ORDER = "The reference class first. Other labels are left out and counted."
_MOST_CLASSES = 8
_MOST_SPELLINGS = 5 * _MOST_CLASSES
_MOST_COLUMNS = 200
_FEWEST_FEATURES = 20
FEWEST_SITES_TO_HOLD_OUT = 3


class Roles:
    """The guesses for `table`, which holds only the people who have data."""

    def __init__(self, table: TextTable, id_column: str) -> None:
        self.table = table
        counts = Counter(map(column_key, table.header))
        distinct = (name for name in table.header if counts[column_key(name)] == 1)
        self._columns = [name for name in distinct if name != id_column and not is_unnamed(name)]
        visit = session_column(table, table.text(id_column))
        self._columns = [name for name in self._columns if name != visit]
        sites = (*self._named(_SITE), *self._named(_SCANNER))
        self.site = next((name for name in sites if len(self._values(name)) > 1), None)
        self.group = next(iter(self._named(_FAMILY)), None)
        self.covariates = [name for kind in _COVARIATES for name in self._named(kind)[:1]]
        self.covariates = [name for name in self.covariates if self._values(name)]
        labels = [name for name in self._named(_LABEL) if self._may_be_label(name)]
        self.label = max(labels, key=lambda name: bool(self._controls(name)), default="")
        self.is_regression = False
        if not self.label:
            self._choose_number()

    def _choose_number(self) -> None:
        """A column named as the target, or the only number where no column could hold classes."""
        numbers = [name for name in self._named(_NUMBER_TO_PREDICT) if self._may_be_number(name)]
        if not numbers and not self._class_candidates():
            numbers = self._number_candidates()
        self.is_regression = bool(numbers)
        if len(numbers) == 1:
            self.label = numbers[0]
            self.covariates = [name for name in self.covariates if name != self.label]

    def _class_candidates(self) -> list[str]:
        """Among many features, a number with few values is no class."""
        names = filter(self._may_be_label, self._columns[:_MOST_COLUMNS])
        return [name for name in names if not (self._has_features and self.table.is_numeric(name))]

    def _number_candidates(self) -> list[str]:
        names = self._named(_AGE)[:1] if self._has_features else self._columns
        return [name for name in names if self._may_be_number(name)]

    def _may_be_number(self, column: str) -> bool:
        is_free = column not in (self.site, self.group) and not is_named_as_id(column)
        return (
            is_free and len(self._values(column)) > _MOST_CLASSES and self.table.is_numeric(column)
        )

    @cached_property
    def _has_features(self) -> bool:
        sample = self.table.take(range(min(len(self.table), 10)))
        return sum(map(sample.is_numeric, self._columns[:_MOST_COLUMNS])) >= _FEWEST_FEATURES

    @property
    def described(self) -> list[str]:
        return [name for name in (self.label, self.site, self.group, *self.covariates) if name]

    @property
    def split(self) -> str:
        merged = sum(len(names) - 1 for names in self._samples().values())
        sites = len(self._values(self.site)) - merged if self.site else 0
        return "leave-site-out" if sites >= FEWEST_SITES_TO_HOLD_OUT else "k-fold"

    def lines(self, missing: Iterable[Value], site: DraftLine | None = None) -> list[DraftLine]:
        """`missing` and `site` are the codes and the sites that were seen outside these columns."""
        lines = [*self._label_lines(), *([site] if site else self._site_lines())]
        if self.group:
            lines.append(
                DraftLine("group", self.group, "A group stays on one side of every split.")
            )
        covariates = [name for name in self.covariates if self._is_readable(name)]
        if covariates:
            lines.append(DraftLine("covariates", covariates, "Described, and open to [confounds]."))
        numbers = [self.label] if self.is_regression and self.label else []
        codes = list(dict.fromkeys([*missing, *codes_in(self.table, [*covariates, *numbers])]))
        sites = self._values(self.site) if self.site else Counter()
        if doubtful := [name for name in sites if category_key(name) in PERHAPS_NO_VALUE]:
            comment = f"CHECK: add {toml(doubtful[0])} if it is a missing site and not a name."
            lines.append(DraftLine("missing", codes, comment, active=bool(codes)))
        elif codes:
            lines.append(DraftLine("missing", codes, "These stand for a missing value."))
        return lines

    def _label_lines(self) -> list[DraftLine]:
        if self.is_regression:
            if self.label:
                return [DraftLine("label", self.label, "CHECK: the number to predict.")]
            candidates = some(self._number_candidates(), 12)
            return [
                DraftLine("label", "", f"FILL IN the number to predict. Candidates: {candidates}.")
            ]
        others = (
            some((name for name in self._class_candidates() if name != self.label), 12) or "none"
        )
        if not self.label:
            label = DraftLine("label", "", f"FILL IN the column to predict. Candidates: {others}.")
            return [label, DraftLine("classes", [], f"FILL IN. {_ORDER}")]
        label = DraftLine("label", self.label, f"What to predict. Other candidates: {others}.")
        return [label, classes_line(self._values(self.label))]

    def _site_lines(self) -> list[DraftLine]:
        if self.site is None:
            return [DraftLine("site", "site", "No column of sites was recognised.", active=False)]
        lines = [DraftLine("site", self.site, f"{len(self._values(self.site))} sites.")]
        if samples := self._samples():
            comment = "CHECK: these look like samples of one institution, so are held out together."
            lines.append(DraftLine("merge_sites", samples, comment))
        return lines

    def _samples(self) -> dict[str, list[str]]:
        """Sites such as `UM_1` and `UM_2` by their stem, but not `site_1` and `site_2`."""
        sites = sorted(self._values(self.site)) if self.site else []
        stems = defaultdict(list)
        for name in sites:
            stems[re.sub(r"(?<=.)[_ -]\w$", "", name)].append(name)
        return {
            stem: names
            for stem, names in stems.items()
            if 1 < len(names) < len(sites) / 2
            and not re.fullmatch(f"{_SITE}|{_SCANNER}", column_key(stem))
        }

    def _may_be_label(self, column: str) -> bool:
        taken = (self.site, self.group, *self.covariates)
        place = self.table.position(column)
        if column in taken or len({row[place] for row in self.table.rows}) > _MOST_SPELLINGS:
            return False
        return 2 <= len(self._values(column)) <= _MOST_CLASSES

    def _named(self, pattern: str) -> list[str]:
        return [name for name in self._columns if re.fullmatch(pattern, column_key(name))]

    def _values(self, column: str) -> Counter[str]:
        absent = NO_VALUE | {"-9999"}
        cells = unify(self.table.text(column))
        return Counter(cell for cell in cells if category_key(cell) not in absent)

    def _controls(self, column: str) -> list[str]:
        return [name for name in self._values(column) if is_control(name)]

    def _is_readable(self, column: str) -> bool:
        try:
            if self.table.is_numeric(column):
                self.table.numbers(column, codes_in(self.table, [column]))
        except InputError:
            return False
        return True


def classes_line(counts: Counter[str]) -> DraftLine:
    held = f"There are {some((f'{toml(name)} ({n})' for name, n in counts.items()), 12)}."
    if sum(map(is_control, counts)) != 1:
        return DraftLine("classes", [], f"FILL IN. {_ORDER}\n{held}")
    classes = sorted(counts, key=lambda name: (not is_control(name), name))
    return DraftLine("classes", classes, f"{_ORDER}\n{held}")
