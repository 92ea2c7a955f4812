"""The templates, with escaping always on. Every page extends `page.html.j2`."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from neurogauge.core import numbers
from neurogauge.core.phrases import verdict_of
from neurogauge.core.scores import in_sentence
from neurogauge.reports import caveats, conclusions, prose, reproducing
from neurogauge.reports.drawing.palette import ON_DARK
from neurogauge.reports.panels import slug
from neurogauge.reports.ranking import MARKS, SITE_WARNINGS
from neurogauge.reports.scanner import scanner_answer

_TEMPLATES = Path(__file__).parent / "templates"
_DOI = re.compile(r"(?:https://doi\.org/|doi: ?)(10\.\d{4,9}/[\w./:;()-]*[\w)])", re.ASCII | re.I)


def render_page(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def is_our_page(path: Path) -> bool:
    """Whether neurogauge wrote this file, and so may write it again."""
    return path.is_file() and b'<meta name="generator" content="neurogauge">' in path.read_bytes()


def _style() -> str:
    """Drawings carry their colours with them, so the dark theme replaces those one by one."""
    sheets = [(_TEMPLATES / f"{name}.css").read_text("utf-8") for name in ("page", "media")]
    swaps = [
        f'.themed [{paint}="{light}"] {{ {paint}: {dark}; }}'
        for light, dark in ON_DARK.items()
        for paint in ("fill", "stroke")
    ]
    return "\n".join([*sheets, "@media screen and (prefers-color-scheme: dark) {", *swaps, "}"])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        bytecode_cache=FileSystemBytecodeCache(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
        auto_reload=False,
    )
    script = (_TEMPLATES / "page.js").read_text("utf-8")
    environment.globals.update(
        numbers=numbers,
        prose=prose,
        slug=slug,
        verdict_of=verdict_of,
        MARKS=MARKS,
        SITE_WARNINGS=SITE_WARNINGS,
        caveats=caveats,
        conclusions=conclusions,
        in_sentence=in_sentence,
        reproducing=reproducing,
        scanner_answer=scanner_answer,
        split_at_dois=_DOI.split,
        style=_style(),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return environment
