"""From `[[methods]]` tables to single methods: every combination of steps, and stacks' members."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, Self

from neurogauge.core.errors import InputError, some, suggest
from neurogauge.core.modality import COVARIATES
from neurogauge.harness.spec.method import NO_STEP, STACK, MethodSpec, Place, StepSpec
from neurogauge.methods.catalogue import catalogue

MOST_METHODS = 1000


class ExpandedMethod(MethodSpec):
    """One row of a leaderboard. Only under `choose` has a place more than one step."""

    grid: str = ""
    choices: dict[str, str] = {}
    stacked: list["ExpandedMethod"] = []
    """What `members` names."""

    @property
    def places(self) -> list[Place]:
        """Its steps, a method that goes by `use` being a single one."""
        if self.steps or self.use in (None, STACK):
            return self.steps
        return [[StepSpec(**self.model_dump(include={"use", "params", "tune", "input"}))]]

    def with_params(self, params: dict[str, Any]) -> Self:
        """A chain's parameters come under the names of its steps."""
        if self.use == STACK or self.predictions:
            raise InputError(f"'{self.label}' has no 'params' of its own.")
        if not self.steps:
            return super().with_params(params)
        known = [step.label for place in self.steps for step in place]
        for name, own in params.items():
            if name not in known or not isinstance(own, dict):
                raise InputError(
                    f"the 'params' of '{self.label}' go under a step's name, as in "
                    f"{{ {known[-1]} = {{ ... }} }}, and not under '{name}'."
                )
        steps = [[s.with_params(params.get(s.label, {})) for s in place] for place in self.steps]
        return self.model_copy(update={"steps": steps})


def single_methods(tables: Sequence[MethodSpec]) -> list[ExpandedMethod]:
    total = sum(1 if table.choose else math.prod(map(len, table.steps)) for table in tables)
    if total > MOST_METHODS:
        raise InputError(f"[[methods]] comes to {total:,} methods; the limit is {MOST_METHODS:,}.")
    methods = [method for table in tables for method in _combinations(table)]
    if repeated := [name for name, n in Counter(one.label for one in methods).items() if n > 1]:
        raise InputError(f"{some(repeated)} appears twice. Give each table its own 'name'.")
    return methods


def _combinations(table: MethodSpec) -> Iterator[ExpandedMethod]:
    whole = ExpandedMethod.model_construct(**dict(table))
    if table.choose or not table.steps:
        yield whole
        return
    places = _place_names(table.steps)
    listed = [at for at, place in enumerate(table.steps) if len(place) > 1]
    for steps in product(*table.steps):
        kept = [step for step in steps if step.use != NO_STEP]
        update: dict[str, Any] = {"steps": [[step] for step in kept]}
        if listed:
            chain = " + ".join(step.label for step in kept)
            update["name"] = f"{table.name}: {chain}" if table.name else chain
            update["grid"] = table.label
            update["choices"] = {places[at]: steps[at].label for at in listed}
        yield whole.model_copy(update=update)


def _place_names(places: Sequence[Place]) -> list[str]:
    """Each place by the role of its built-in steps, or by its number where that is unclear."""
    known = catalogue()
    roles = [{known[step.use].role for step in place if step.use in known} for place in places]
    names = [str(found.pop()) if len(found) == 1 else "" for found in roles[:-1]] + ["predictor"]
    return [
        name if name and names.count(name) == 1 else f"step {number}"
        for number, name in enumerate(names, start=1)
    ]


def with_members(methods: Sequence[ExpandedMethod]) -> list[ExpandedMethod]:
    """Each stack with its members' own tables, so that it can run when they do not."""
    known = {COVARIATES: ExpandedMethod(name=COVARIATES, use="ridge", modalities=[COVARIATES])}
    known |= {method.label: method for method in methods}

    def filled(stack: ExpandedMethod) -> ExpandedMethod:
        try:
            members = named(stack.members, list(known.values()))
        except InputError as error:
            raise InputError(f"the 'members' of '{stack.label}': {error}") from None
        if unfit := [one.label for one in members if one.predictions or one.use == STACK]:
            raise InputError(
                f"{some(unfit)} cannot be a member of '{stack.label}'. A stack fits its members "
                "in inner folds, so they cannot be imported predictions or other stacks."
            )
        return stack.model_copy(update={"stacked": members})

    return [filled(method) if method.members else method for method in methods]


def named(names: Iterable[str], methods: Sequence[ExpandedMethod]) -> list[ExpandedMethod]:
    by_label = {method.label: method for method in methods}
    grids = {label: method.grid for label, method in by_label.items()}
    return [by_label[label] for label in names_meant(names, grids)]


def names_meant(names: Iterable[str], grids: Mapping[str, str]) -> list[str]:
    """`grids` has each method's grid, whose name stands for all of its methods."""
    found = []
    for name in names:
        alike = [
            method
            for method, grid in grids.items()
            if _spelling(name) in map(_spelling, filter(None, (method, grid)))
        ]
        if not alike:
            raise InputError(f"no method is named '{name}'. {suggest(name, grids)}")
        found += [name] if name in grids else alike
    return list(dict.fromkeys(found))


def _spelling(name: str) -> str:
    """So that `correlation+ridge` needs no quotes in a shell."""
    return "".join(name.casefold().split())
