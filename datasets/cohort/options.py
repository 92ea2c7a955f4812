"""The `[dataset]` keys that every kind with a participants table has."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from neurogauge.core.dataset import DatasetCard
from neurogauge.core.errors import some
from neurogauge.core.modality import Block
from neurogauge.core.models import Model
from neurogauge.datasets.cohort.selection import Condition, Range
from neurogauge.datasets.formats.spelling import Value, category_key, column_key

_PARAMETERS_OF_INPUTS = "site group covariates geometry constants preparations modalities"
_LEFT_BLANK_BY_INIT = ("files", "atlas", "stack_ids", "variable")
_RESERVED = {*Block, *_PARAMETERS_OF_INPUTS.split()} - {Block.POLYGENIC_SCORE}


class PeopleOptions(Model):
    """Who is in. All the modalities of a dataset share these keys."""

    participants: list[str] = []
    """Tables, joined end to end. Without any, the paths that match `files` say who is in."""
    id: str = "participant_id"
    label: str | None = ""
    """None where nothing is to be scored, as for `predict`."""
    classes: list[Value] | dict[str, Value | list[Value]] | None = []
    """Reference first. As a table, each class's name and its label values. None for a number."""
    unlabelled: list[Value] = []
    """Label values whose people form the unlabelled pool."""
    site: str | None = None
    merge_sites: dict[str, list[Value]] = {}
    """Each institution, and the site values that it takes. Other sites stay as they are."""
    session: str | None = None
    """The column that tells a person's visits apart."""
    person: str | Literal[False] | None = None
    """The column that says whose each row is. False if only sessions and runs can tell."""
    group: str | None = None
    keep: dict[str, Condition] = {}
    exclude: list[Value] = []
    exclude_files: list[str] = []
    """Files of further IDs to exclude. `exclude = "FILE"` is short for one."""
    covariates: list[str] = []
    categorical: list[str] = []
    """Covariates whose numbers stand for categories."""
    missing: list[Value] | None = None
    inherited: list[str] = []
    """The keys that a test cohort took from `[dataset]`, and that may match nobody in it."""
    sites_are_elsewhere: bool = False
    """Whether another modality's paths name the sites."""
    title: str = ""
    description: str = ""
    citation: str = ""
    terms: str = ""

    @field_validator("participants", mode="before")
    @classmethod
    def _one_or_several(cls, tables: Any) -> Any:
        return [tables] if isinstance(tables, str) else tables

    @field_validator("keep", mode="before")
    @classmethod
    def _values_or_a_range(cls, keep: Any) -> Any:
        """Settled here, since pydantic would report a failure for each member of the union."""
        if not isinstance(keep, dict):
            return keep
        conditions: dict[str, Any] = {}
        for column, wanted in keep.items():
            if isinstance(wanted, dict):
                conditions[column] = Range.parse(wanted, column)
            else:
                conditions[column] = wanted if isinstance(wanted, list | Range) else [wanted]
        return conditions

    @property
    def card(self) -> DatasetCard:
        shown = self.model_dump(include={"title", "description", "citation", "terms"})
        return DatasetCard(**shown, label=self.label or "")

    @property
    def class_values(self) -> list[tuple[str, list[Value]]]:
        """Each class's name and label values."""
        if not isinstance(self.classes, dict):
            return [(str(value), [value]) for value in self.classes or ()]
        return [
            (name, values if isinstance(values, list) else [values])
            for name, values in self.classes.items()
        ]


class CohortOptions(PeopleOptions):
    files: str
    extra: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], str] = {}
    """Further blocks, and the numeric column that holds each."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        for key in (key for key in _LEFT_BLANK_BY_INIT if raw.get(key) == ""):
            raise ValueError(f"Fill in `{key}`.")
        if isinstance(file := raw.get("exclude"), str):
            raw = {**raw, "exclude": [], "exclude_files": [file]}
        if tables := raw.get("participants"):
            return {"site": "site", **raw} if "{site}" in str(tables) else raw
        files = str(raw.get("files"))
        in_paths = (key for key in ("label", "site", "session") if f"{{{key}}}" in files)
        return {key: key for key in in_paths} | raw

    @property
    def described(self) -> list[str]:
        """The columns that describe a row, and on which repeats of it must agree."""
        named = [self.label, self.site, self.group, self.person]
        return [name for name in (*named, *self.covariates, *self.extra.values()) if name]

    @property
    def columns(self) -> list[str]:
        """Every column of the participants table that is read."""
        return [name for name in (self.id, *self.described, self.session, *self.keep) if name]

    @property
    def data_may_hold_sessions(self) -> bool:
        return "{session}" in self.files

    @property
    def files_name_sites(self) -> bool:
        """Whether each person's file can stand in for a column of sites that the table lacks."""
        in_paths = "{site}" in self.files and "{id}" in self.files
        return bool(self.site) and (in_paths or self.sites_are_elsewhere) and not self.merge_sites

    @property
    def data_is_in_participants(self) -> bool:
        return False

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        labels = [value for _, values in self.class_values for value in values] + self.unlabelled
        sites = [value for values in self.merge_sites.values() for value in values]
        for key, values in (("classes", labels), ("merge_sites", sites)):
            keys = [category_key(value) for value in values]
            if repeated := {value for value in keys if keys.count(value) > 1}:
                raise ValueError(f"{some(sorted(repeated))} appears twice in '{key}'.")
        roles = [column_key(name) for name in (self.id, *self.described)]
        if self.label and roles.count(column_key(self.label)) > 1:
            raise ValueError(f"the label column '{self.label}' cannot serve as anything else.")
        if self.merge_sites and not self.site and "merge_sites" not in self.inherited:
            raise ValueError("'merge_sites' needs 'site'.")
        if stray := set(self.categorical) - set(self.covariates):
            raise ValueError(f"{some(sorted(stray))} is in 'categorical' but not in 'covariates'.")
        if taken := set(self.extra) & _RESERVED:
            raise ValueError(f"{some(sorted(taken))} cannot name a block in 'extra'.")
        return self
