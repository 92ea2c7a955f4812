"""A `[[methods]]` table, as the user wrote it."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from neurogauge.core.errors import some
from neurogauge.core.models import Model
from neurogauge.core.weights import Grouping
from neurogauge.harness.plugins.recipe import InputForm

Name = Annotated[str, Field(min_length=1)]
Search = dict[str, Annotated[list[Any], Field(min_length=1)]]

STACK = "stack"
NO_STEP = "none"
"""Among a place's alternatives, leaves that place empty."""
_MOST_STEPS = 20
_KEYS_OF_FITTING = ("params", "tune", "modalities", "calibrate", "importance")


class _Settings(Model):
    params: dict[str, Any] = {}
    tune: Search | None = None

    @model_validator(mode="after")
    def _fixed_or_tuned(self) -> Self:
        if both := set(self.params) & set(self.tune or ()):
            raise ValueError(f"{some(sorted(both))} is in both 'params' and 'tune'.")
        return self

    def with_params(self, params: dict[str, Any]) -> Self:
        """A parameter that is fixed here is no longer tuned."""
        tune = self.tune and {key: tried for key, tried in self.tune.items() if key not in params}
        return self.model_copy(update={"params": {**self.params, **params}, "tune": tune})


class StepSpec(_Settings):
    use: Name
    name: Name | None = None
    input: InputForm | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, step: Any) -> Any:
        if not isinstance(step, str | dict | cls):
            raise ValueError('a step is a name, or a table such as { use = "pca" }.')
        return {"use": step} if isinstance(step, str) else step

    @property
    def label(self) -> str:
        return self.name or Path(self.use).name


Place = Annotated[list[StepSpec], Field(min_length=1)]
"""The alternatives for one place in a chain of steps."""


class MethodSpec(_Settings):
    use: Name | None = None
    name: Name | None = None
    description: str = ""
    citation: str = ""
    steps: list[Place] = Field([], max_length=_MOST_STEPS)
    choose: bool = False
    modalities: list[Name] = []
    members: list[Name] = []
    calibrate: bool = False
    importance: Grouping | None = None
    input: InputForm | None = None
    seeded: bool | None = None
    predictions: str | None = None

    @field_validator("steps", "modalities", "members", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @field_validator("steps", mode="before")
    @classmethod
    def _a_list_a_place(cls, steps: Any) -> Any:
        if not isinstance(steps, list):
            return [steps]
        return [place if isinstance(place, list) else [place] for place in steps]

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if sum(map(bool, (self.use, self.steps, self.predictions))) != 1:
            raise ValueError("give one of 'use', 'steps' and 'predictions'.")
        if self.steps and (loose := self.model_fields_set & {"params", "tune", "input"}):
            key = min(loose)
            raise ValueError(f"put '{key}' in its step, as in {{ use = \"pca\", {key} = ... }}.")
        if self.choose and all(len(place) == 1 for place in self.steps):
            raise ValueError("'choose' needs 'steps' with a list of alternatives in some place.")
        if self.use == STACK and len(set(self.members)) < 2:
            raise ValueError("a stack needs 'members': the names of two methods or more.")
        if self.use == STACK and (self.params or self.tune):
            raise ValueError("a stack has no 'params' or 'tune'; set them on its members.")
        if self.predictions and (idle := [key for key in _KEYS_OF_FITTING if getattr(self, key)]):
            raise ValueError(f"'{idle[0]}' has no meaning for imported predictions.")
        if self.members and self.use != STACK:
            raise ValueError("'members' goes with use = \"stack\".")
        if self.modalities and self.use == STACK:
            raise ValueError("'modalities' has no meaning for a stack; set it on its members.")
        if len(set(self.modalities)) < len(self.modalities):
            raise ValueError("'modalities' names one twice.")
        for place in self.steps:
            if len({step.label for step in place}) < len(place):
                raise ValueError("a list in 'steps' has one step twice. Give each its own 'name'.")
        if self.steps and any(step.use == NO_STEP for step in self.steps[-1]):
            raise ValueError(f"the last step predicts, so it cannot be '{NO_STEP}'.")
        return self

    @property
    def label(self) -> str:
        """The name on the leaderboard. A file's folders stay private."""
        if self.name or not self.steps:
            return self.name or Path(self.use or self.predictions or "").name
        return " + ".join("/".join(step.label for step in place) for place in self.steps)
