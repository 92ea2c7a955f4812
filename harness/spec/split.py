"""The `[split]` table."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from neurogauge.core.errors import some
from neurogauge.core.models import Model

SplitKind = Literal["leave-site-out", "k-fold", "holdout", "external", "fixed"]
"""`fixed` is a dataset's own test sets."""

MOST_TRAIN_SIZES = 50
_KEYS_OF_EVERY_KIND = {"kind", "seed", "inner_folds", "train_sizes", "half_fits"}
_SPLIT_KEYS: dict[str, set[str]] = {
    "fixed": set(),
    "leave-site-out": set(),
    "k-fold": {"folds", "repeats"},
    "holdout": {"test_size", "repeats"},
    "external": {"test_sites", "folds"},
}


class SplitSpec(Model):
    kind: SplitKind = "fixed"
    folds: int | None = Field(None, ge=2)
    repeats: int = Field(1, ge=1, le=1000)
    test_size: float = Field(0.25, gt=0, lt=1)
    test_sites: list[str | int | float] = []
    inner_folds: int = Field(3, ge=2)
    seed: int = Field(0, ge=0)
    half_fits: bool = True
    """Refit a few folds on halves of their training rows, which narrows the intervals."""
    train_sizes: list[Annotated[int, Field(ge=2)]] = Field([], max_length=MOST_TRAIN_SIZES)

    @field_validator("kind", mode="before")
    @classmethod
    def _any_case(cls, kind: Any) -> Any:
        return kind.casefold() if isinstance(kind, str) else kind

    @model_validator(mode="after")
    def _keys_fit_the_kind(self) -> Self:
        if idle := self.model_fields_set - _KEYS_OF_EVERY_KIND - _SPLIT_KEYS[self.kind]:
            if "kind" not in self.model_fields_set:
                raise ValueError(f"{some(sorted(idle))} needs a 'kind', such as \"k-fold\".")
            raise ValueError(f"{some(sorted(idle))} has no meaning for kind '{self.kind}'.")
        if self.kind == "external" and not self.test_sites:
            raise ValueError("kind 'external' needs test_sites.")
        return self


class Everyone(SplitSpec):
    """The split of `fit`, which holds nobody out but the dataset's own test sets."""
