"""Everything that can be known before training: data, folds, methods, cells and their keys."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from neurogauge.core.digests import digest, in_order
from neurogauge.core.errors import InputError, some, suggest
from neurogauge.core.inputs import SMALLEST_ADAPTED_SITE
from neurogauge.core.summary import Environment, Profile
from neurogauge.datasets.assembly.request import DatasetRequest
from neurogauge.datasets.cohort.leaks import refuse_covariates_that_tell
from neurogauge.harness.cache.keys import Ingredients, libraries_of, preparation_scope
from neurogauge.harness.cache.loading import load_dataset
from neurogauge.harness.cache.sources import Reference, Sources
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.planning.cells import BoardPlan, MethodPlan
from neurogauge.harness.planning.imported import import_predictions
from neurogauge.harness.planning.methods import ResolvedMethod, check_modalities, resolve_method
from neurogauge.harness.planning.orders import MethodOrder
from neurogauge.harness.planning.splits import check_copies, make_folds
from neurogauge.harness.planning.train_sizes import smaller_boards
from neurogauge.harness.progress import Progress
from neurogauge.harness.spec.benchmark import (
    BenchmarkFile,
    BenchmarkSpec,
    ExpandedSpec,
)
from neurogauge.harness.spec.grids import ExpandedMethod, names_meant
from neurogauge.harness.spec.request import Request
from neurogauge.harness.tasks.registry import check_name, find_task
from neurogauge.harness.tasks.targets.number import NUMBER

MOST_CELLS = 1_000_000


@dataclass
class Plan:
    boards: list[BoardPlan] = field(default_factory=list)
    """One for each variant of each benchmark."""
    inspections: dict[str, tuple[str, MethodOrder]] = field(default_factory=dict)
    """By key, the methods that a worker should build before the run, and where each is named."""
    problems: list[str] = field(default_factory=list)


@dataclass
class Planner:
    profile: Profile
    environment: Environment
    cache: Cache
    progress: Progress = field(default_factory=Progress)
    _sources: Sources = field(default_factory=Sources)
    _plan: Plan = field(default_factory=Plan)

    def plan(self, files: Sequence[BenchmarkFile], request: Request) -> Plan:
        """Gathers problems in place of raising the first, so that one attempt shows them all."""
        boards = self._plan.boards
        variants = [(file, *variant) for file in files for variant in file.spec.expand()]
        grids = {method.label: method.grid for *_, spec in variants for method in spec.methods}
        try:
            wanted = names_meant(request.methods, grids) if request.methods else list(grids)
        except InputError as error:
            raise InputError(f"--methods: {error}") from None
        for file, variant, whole in variants:
            if (spec := _narrowed(whole, wanted, request.seeds)).methods:
                with self._collecting(file.path.name):
                    boards.append(self._board(file, variant, spec, request))
                    boards += smaller_boards(boards[-1], file.path.parent)
        if (cells := sum(board.size for board in boards)) > MOST_CELLS:
            raise InputError(f"This run has {cells:,} cells; the limit is {MOST_CELLS:,}.")
        return self._plan

    @contextmanager
    def _collecting(self, where: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._plan.problems += (f"{where}: {problem}" for problem in error.problems)

    def _board(
        self, file: BenchmarkFile, variant: str, spec: ExpandedSpec, request: Request
    ) -> BoardPlan:
        task, base = find_task(spec.task, spec.metric, spec.prevalence), file.path.parent
        task.options.parse(spec.task_options, "task_options")
        for name in spec.exhibits:
            check_name("exhibit", name)
        resolved: dict[str, list[ResolvedMethod]] = {}
        for method in spec.methods:
            with self._collecting(f"{file.path.name}: method '{method.label}'"):
                if not method.predictions:
                    resolved[method.label] = self._resolve(method, spec, file)
        wanted = DatasetRequest(
            spec.dataset or {},
            base,
            Path(request.data_dir) if request.data_dir else None,
            spec.test_cohorts,
            "number" if task.target is NUMBER else "classes",
        )
        loading = f"{spec.name}: loading the data"
        stored = load_dataset(wanted, self.cache, self._sources, lambda: self.progress.say(loading))
        board = BoardPlan(
            spec, variant, task, stored, make_folds(stored.dataset, spec.split), self.cache
        )
        board.file = file.path
        if task.target is NUMBER:  # adjusting for the target would write it into the test rows
            refuse_covariates_that_tell(stored.dataset.participants, spec.confounds.regress)
        problems = _confound_problems(board)
        if spec.prevalence and len(stored.dataset.participants.classes) != 2:
            problems.append("'prevalence' needs a label with two classes.")
        if task.target:
            # A dataset's own split is not the user's to mend; the audit counts its copies.
            copies = stored.description.copies if spec.split.kind != "fixed" else []
            problems += task.target.problems(stored.dataset.participants, board.folds)
            problems += check_copies(stored.dataset.participants, board.folds, copies)
        if problems:
            raise InputError(*problems)
        for method in spec.methods:
            with self._collecting(f"{file.path.name}: method '{method.label}'"):
                check_modalities(method, stored.dataset)
            board.methods += (self._method(board, one) for one in resolved.get(method.label, ()))
            if method.predictions:
                with self._collecting(file.path.name):
                    board.methods.append(
                        import_predictions(board, method, base / method.predictions)
                    )
        return board

    def _resolve(
        self, method: ExpandedMethod, spec: BenchmarkSpec, file: BenchmarkFile
    ) -> list[ResolvedMethod]:
        """The method and, with site adaptation on, its transductive twin."""
        found, base = [], file.path.parent
        for adapt in sorted({False, spec.confounds.adapt}):
            confounds = spec.confounds.model_copy(update={"adapt": adapt})
            one = resolve_method(method, spec, confounds, base, self.profile.device, self._sources)
            if one.needs_inspection:
                where = f"{file.path.name}: method '{method.label}'"
                self._plan.inspections.setdefault(self._inspection(one), (where, one.order))
            if adapt:
                update = {"name": f"{method.label} (transductive)", "transductive": True}
                one = replace(one, card=one.card.model_copy(update=update))
            found.append(one)
        return found

    def _inspection(self, method: ResolvedMethod) -> str:
        return digest(method.parameters, method.code, libraries_of(self.environment))

    def _method(self, board: BoardPlan, method: ResolvedMethod) -> MethodPlan:
        spec = board.spec
        ingredients = Ingredients(
            data=board.stored.description.digest,
            parameters=digest(method.parameters, spec.task, in_order(spec.task_options)),
            profile=digest(self.profile.model_dump(exclude={"name"})),
            code=method.code | self._sources.digests(Reference(board.task.runner)),
            libraries=libraries_of(self.environment),
        )
        scope = preparation_scope(ingredients.data, ingredients.libraries, self.profile.cores)
        return MethodPlan(
            card=method.card.model_copy(update={"seeds": spec.seeds if method.seeded else []}),
            seeds=spec.seeds if method.seeded else [0],
            ingredients=ingredients,
            order=method.order,
            scope=digest(scope, method.named_content) if method.named_content else scope,
            exhibits=method.exhibits,
            seeded=method.seeded,
            inspection=self._inspection(method),
        )


def _narrowed(spec: ExpandedSpec, methods: list[str], seeds: int | None) -> ExpandedSpec:
    return spec.model_copy(
        update={
            "methods": [method for method in spec.methods if method.label in methods],
            "seeds": list(range(seeds)) if seeds else spec.seeds,
        }
    )


def _confound_problems(board: BoardPlan) -> list[str]:
    confounds, people = board.spec.confounds, board.stored.dataset.participants
    problems = [
        f"'confounds.regress' names '{name}', which is not in 'dataset.covariates'. "
        + suggest(name, people.covariates)
        for name in confounds.regress
        if name not in people.covariates
    ]
    if people.site is None:
        needs_site = confounds.site != "none" or confounds.adapt
        return problems + (["[confounds] needs 'dataset.site' for this."] if needs_site else [])
    if confounds.adapt:
        unseen: dict[str, int] = {}
        for fold in board.folds:
            tested = people.site[np.concatenate(list(fold.tests.values()))]
            tested = tested[~np.isin(tested, people.site[fold.train])]
            unseen |= dict(zip(*np.unique(tested, return_counts=True), strict=True))
        if not unseen or confounds.site == "none":
            problems.append("'confounds.adapt' needs a held-out site, and 'confounds.site' set.")
        if tiny := [site for site, size in unseen.items() if size < SMALLEST_ADAPTED_SITE]:
            problems.append(
                f"'confounds.adapt' needs {SMALLEST_ADAPTED_SITE} people at each held-out site; "
                f"there are fewer at {some(tiny)}."
            )
    return problems
