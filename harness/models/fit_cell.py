"""The cell that trains on everyone, and packs the method that it has fitted."""

import json
import sys

import numpy as np

from neurogauge.core.errors import InputError
from neurogauge.core.inputs import Inputs
from neurogauge.core.model_card import Training
from neurogauge.core.privacy import without_folders
from neurogauge.harness.models import archive
from neurogauge.harness.models.familiarity import usual_range
from neurogauge.harness.models.personal_data import kept_rows, small_groups
from neurogauge.harness.models.putting_together import Untrusted, put_together
from neurogauge.harness.models.taking_apart import take_apart
from neurogauge.harness.plugins.user_code import user_place
from neurogauge.harness.tasks.task import CellContext, CellOutput
from neurogauge.methods import contract

_TRIAL_ROWS = 20


def run(cell: CellContext) -> CellOutput:
    method, rows = cell.method, cell.fold.train
    rows = rows[contract.usable(method, cell.inputs[rows])]
    people, inputs = cell.dataset.participants.take(rows), cell.inputs[rows]
    if len(np.unique(people.labels)) < max(2, len(people.classes)):
        raise InputError("the method can use too few of the participants.")
    pool = cell.inputs[cell.dataset.pool] if len(cell.dataset.pool) else None
    with cell.timed("fit"):
        contract.fit(method, inputs, people.labels, pool)
    pieces, objects = take_apart(method, {name for name in list(sys.modules) if user_place(name)})
    members = archive.pack_pieces(pieces)
    _check_copy(method, members, inputs[:_TRIAL_ROWS], len(people.classes))
    own = {name: inputs.modality(name) for name in cell.options["modalities"]}
    usual = {name: usual_range(one[one.present]) for name, one in own.items()}
    fitted = [rows, *(rows[one.present] for one in own.values())]
    by_site, covariates = cell.options["by_site"], cell.options["covariates"]
    private = [
        *kept_rows(objects, len(rows)),
        *small_groups(cell.dataset.participants, fitted, by_site, covariates),
    ]
    training = Training(
        participants=people.distinct_people or len(rows),
        scans=len(rows) if people.distinct_people else None,
        sites=0 if people.site is None else len(np.unique(people.site)),
        tuned=without_folders(json.loads(str(contract.artefacts(method).get("tuned", "{}")))),
        private=list(dict.fromkeys(private)),
        needs_trust=_needs_trust(members),
    )
    content = archive.zipped({**members, archive.USUAL: archive.pack_usual(usual)})
    artefacts = {
        "training": np.array(training.model_dump_json()),
        "members": np.frombuffer(content, np.uint8),
    }
    return CellOutput({"row": rows}, artefacts)


def _check_copy(method: object, members: archive.Members, inputs: Inputs, classes: int) -> None:
    """An attribute that did not survive must stop the fit, and not a prediction years later."""
    copy = put_together(archive.unpack_pieces(members, trust=True), trust=True)
    known = np.arange(classes) if classes else None
    before, after = (contract.predict(one, inputs, known).output for one in (method, copy))
    if not np.allclose(before, after, rtol=1e-4, atol=1e-4 * np.abs(before).max(), equal_nan=True):
        raise InputError("a stored copy of it predicts otherwise, so it cannot be kept in a file.")


def _needs_trust(members: archive.Members) -> bool:
    try:
        put_together(archive.unpack_pieces(members, trust=False), trust=False)
    except Untrusted:
        return True
    return False
