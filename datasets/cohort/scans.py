"""What BIDS and similar names say about whose scan it is, and which of theirs."""

import re
from collections.abc import Mapping

from neurogauge.datasets.formats.spelling import category_key, id_key

ENTITIES = {"session": "ses", "run": "run"}
"""The fields that tell one person's scans apart, and what BIDS calls them."""

_WORD_START = r"(?<![^\W_])"
_ENTITY = re.compile(rf"{_WORD_START}(ses|run)-([^\W_]+)", re.IGNORECASE)
_OTHER_THAN_SUBJECT = re.compile(
    rf"{_WORD_START}(?:ses|run|task|acq|rec|dir|echo|space|res|den|desc)-[^\W_]+", re.IGNORECASE
)
_SCAN_WORD = re.compile(
    r"(?<=.)[-_./ ](?:(?:ses|run|task|acq|rec|dir|echo)-[^\W_]+"
    r"|(?:(?:ses|session|visit|run|timepoint|wave)[-_]?\d{1,2}|(?:tp|mr)\d)(?![^\W_]))",
    re.IGNORECASE,
)
_LAST_SESSION = re.compile(r"(?<=.)_ses-[^_]+(?=_run-|$)")
"""As `scan_name` writes it, which may be several words or a date."""
_PERHAPS_A_VISIT = re.compile(
    r"(?<=\d)[-_. ](?:[vt]\d|(?:re)?(?:scan|test)\d?|m\d\d"
    r"|bl|baseline|follow.?up\d?|fu\d?|pre|post)$",
    re.IGNORECASE,
)
_SUBJECT_IN_PATH = re.compile(rf"{_WORD_START}sub-[^\W_]+(?=/|_[a-z]+-)")


def scan_fields(name: str) -> dict[str, str]:
    """`{"session": "2"}` for `sub-01_ses-2_T1w`."""
    found = {entity.lower(): value for entity, value in _ENTITY.findall(name)}
    return {field: found[entity] for field, entity in ENTITIES.items() if entity in found}


def scan_name(name: str, fields: Mapping[str, str]) -> str:
    """`sub-01_ses-2` for `sub-01` and `{"session": "2"}`."""
    for field, entity in ENTITIES.items():
        if value := fields.get(field):
            name += f"_{entity}-{value.removeprefix(f'{entity}-').replace('_', '-')}"
    return name


def field_key(value: str) -> str:
    """Equal for `ses-01` and `1`, and for `Month 6` and BIDS's `month6`."""
    key = category_key(re.sub(r"^ses-(?=.)", "", value, flags=re.IGNORECASE))
    return re.sub(r"[ _-]", "", key) if re.search("[a-z]", key) else key


def scan_key(name: str) -> tuple[str, ...]:
    """The ID and then each entity, so that a person's key is the start of their scans' keys."""
    person, *entities = re.split(r"_(?=(?:ses|run)-)", name)
    return id_key(person), *(entity[:4] + field_key(entity[4:]) for entity in entities)


def person_in_id(name: str) -> str:
    """Equal for `sub-01_ses-1` and `sub-01_ses-2`, and for `P7_visit1` and `P7_visit2`."""
    start, *rest = _SCAN_WORD.split(_LAST_SESSION.sub("", name))
    # In BIDS the subject comes first. Elsewhere it may follow, as in `study_wave1_007`.
    return id_key(start if "sub-" in start.lower() else "".join([start, *rest]))


def likely_person_in_id(name: str) -> str:
    """Equal for `P7_T1` and `P7_T2` too, which may be two times or two twins."""
    return person_in_id(_PERHAPS_A_VISIT.sub("", name))


def person_in_path(path: str) -> str:
    """The path up to BIDS's `sub-01`, since two sites' folders may each have one. Blank if none."""
    if not (subjects := _SUBJECT_IN_PATH.findall(path)):
        return ""
    start = path[: path.index(subjects[-1])].rpartition("/")[0]
    return f"{_OTHER_THAN_SUBJECT.sub('', start)}/{id_key(subjects[-1])}"


def without_entities(name: str) -> str:
    """Blank out `ses-1` and its kin, whose numbers are nobody's ID."""
    return _OTHER_THAN_SUBJECT.sub(lambda entity: "/" * len(entity[0]), name)
