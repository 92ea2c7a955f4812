"""A loaded cohort."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.errors import InputError
from neurogauge.core.inputs import Inputs
from neurogauge.core.modality import Geometry, Modality, only
from neurogauge.core.models import Model
from neurogauge.core.preparations import Preparations
from neurogauge.core.target import Target


class DatasetCard(Model):
    """What may be said of a dataset in public.

    Parameters
    ----------
    title, description : str
        How reports introduce the dataset.
    citation : str
        The work to cite.
    terms : str
        The conditions of use.
    label : str
        What is predicted, such as the name of the label column.
    synthetic : bool
        Whether the data is generated, which reports then say.

    Examples
    --------
    >>> DatasetCard(title="Wave 2").synthetic
    False
    """

    title: str = ""
    description: str = ""
    citation: str = ""
    terms: str = ""
    label: str = ""
    synthetic: bool = False


class Exclusion(Model):
    """Someone who was left out. The reason is published and counted; the ID stays private."""

    id: str
    reason: str


@dataclass(frozen=True, eq=False)
class Participants:
    """Who is in a dataset, one row each.

    Parameters
    ----------
    ids : array of str
        A distinct name for each row.
    labels : array
        Indices into `classes`, with -1 for someone unlabelled. Without classes, the numbers to
        predict, with NaN for someone unlabelled.
    classes : tuple of str, optional
        The names of the classes, the reference first. Leave it out for regression.
    site : array of str, optional
        Where each person was measured.
    group : array of str, optional
        Rows of one group, such as a family or one person's scans, stay on one side of every split.
    covariates : mapping of str to array, optional
        Floats with NaN where missing, or text categories with '' where missing.
    person : array of str, optional
        Whose each row is, where some people have several scans. Their rows are put in one group.

    Examples
    --------
    >>> import numpy as np
    >>> people = Participants(np.array(["a", "b"]), np.array([31.5, np.nan]))
    >>> people.target.known.tolist()
    [True, False]
    """

    ids: Array
    labels: Array
    classes: tuple[str, ...] = ()
    site: Array | None = None
    group: Array | None = None
    covariates: Columns = field(default_factory=dict)
    person: Array | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def target(self) -> Target:
        return Target.of(self.labels, tuple(self.classes))

    @property
    def distinct_people(self) -> int | None:
        """How many people the labelled rows belong to. None if each has one row."""
        if self.person is None:
            return None
        persons = self.person[self.target.known]
        distinct = len(set(persons.tolist()))
        return distinct if distinct < len(persons) else None

    @property
    def row_noun(self) -> str:
        """What a count of rows is a count of."""
        return "scan" if self.distinct_people else "participant"

    def take(self, rows: Array) -> Self:
        """These rows, given by position or as a mask."""
        return replace(
            self,
            ids=self.ids[rows],
            labels=self.labels[rows],
            site=None if self.site is None else self.site[rows],
            group=None if self.group is None else self.group[rows],
            covariates={name: values[rows] for name, values in self.covariates.items()},
            person=None if self.person is None else self.person[rows],
        )


@dataclass(eq=False, init=False)
class Dataset:
    """Participants and their data. A dataset plug-in returns one.

    Parameters
    ----------
    participants : Participants
        Who is in it.
    blocks : mapping of str to array, optional
        The data, where there is one modality: arrays with a row for each participant, the main
        array first. `Inputs` lists the usual names.
    geometry : Geometry, optional
        The names and places of the values in `blocks`.
    constants : mapping of str to array, optional
        Arrays that go with `blocks` and describe no participant, such as a brain mask.
    truth : mapping of str to array, optional
        What a generator planted. Methods never see it.
    test_sets : mapping of str to array, optional
        Rows by name, where the dataset fixes its own test sets.
    exclusions : tuple of Exclusion, optional
        Who was left out, and why.
    notes : mapping of str to int, optional
        How oddities were handled, and for how many participants. They are published, so they
        must hold no IDs.
    card : DatasetCard, optional
        What reports say of the dataset.
    modalities : mapping of str to Modality, optional
        The data by name, in place of `blocks`, where there are several kinds.

    Examples
    --------
    >>> people = neurogauge.Participants(["a", "b"], [0, 1], ("control", "patient"))
    >>> list(Dataset(people, {"table": [[2.4], [2.1]]}).modalities)
    ['table']
    """

    participants: Participants
    modalities: Mapping[str, Modality]
    truth: Columns
    test_sets: Columns
    exclusions: tuple[Exclusion, ...]
    notes: Mapping[str, int]
    card: DatasetCard

    def __init__(
        self,
        participants: Participants,
        blocks: Columns | None = None,
        geometry: Geometry | None = None,
        constants: Columns | None = None,
        truth: Columns | None = None,
        test_sets: Columns | None = None,
        exclusions: tuple[Exclusion, ...] = (),
        notes: Mapping[str, int] | None = None,
        card: DatasetCard | None = None,
        modalities: Mapping[str, Modality] | None = None,
    ) -> None:
        if blocks and not modalities:
            modality = Modality(blocks, geometry or Geometry(), constants or {})
            modalities = {modality.main: modality}
        elif blocks or geometry or constants or not modalities:
            raise InputError("A dataset needs either blocks or modalities.")
        self.participants, self.modalities = participants, modalities
        self.truth, self.test_sets = truth or {}, test_sets or {}
        self.exclusions, self.notes, self.card = exclusions, notes or {}, card or DatasetCard()

    @property
    def blocks(self) -> Columns:
        """The blocks of the only modality. So too `geometry` and `constants`."""
        return only(self.modalities).blocks

    @property
    def geometry(self) -> Geometry:
        return only(self.modalities).geometry

    @property
    def constants(self) -> Columns:
        return only(self.modalities).constants

    @property
    def pool(self) -> Array:
        """The rows without a label."""
        return np.flatnonzero(~self.participants.target.known)

    def inputs(self, preparations: Preparations | None = None) -> Inputs:
        """What methods are given: everything but the labels."""
        return Inputs.of(
            site=self.participants.site,
            group=self.participants.group,
            covariates=self.participants.covariates,
            preparations=preparations,
            modalities=self.modalities,
        )
