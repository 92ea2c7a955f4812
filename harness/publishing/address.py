"""Where a site says that the code is."""

import json
import re
import subprocess
from pathlib import Path

from pydantic import TypeAdapter

from neurogauge.core.errors import InputError
from neurogauge.core.publication import RUNS

_FILE = f"{RUNS}/code.json"
_HOST, _PATH = r"[A-Za-z0-9][A-Za-z0-9.-]*", r"[\w.~%+/-]+?"
# A remote may hold a user name or a token, which must never be published.
_FORMS = (
    re.compile(rf"https://(?:[^/]*@)?({_HOST}(?::\d+)?)/({_PATH})(?:\.git)?/?", re.ASCII),
    re.compile(rf"ssh://(?:[^/]*@)?({_HOST})(?::\d+)?/({_PATH})(?:\.git)?/?", re.ASCII),
    re.compile(rf"[\w-]+@({_HOST}):({_PATH})(?:\.git)?/?", re.ASCII),
)


def code_address(given: str | None, site: Path) -> tuple[str, dict[str, bytes]]:
    """The address, and the file that keeps a given one for the next time. It may be empty."""
    if given is None and (site / _FILE).exists():
        try:
            given = TypeAdapter(str).validate_json((site / _FILE).read_bytes())
        except ValueError:
            raise InputError(f"{site / _FILE} is damaged or not a site's. Move it away.") from None
    if given is None:
        return web_address(_remote()), {}
    if given and not web_address(given):
        raise InputError("--code needs a repository's address, as in https://example.org/lab/code.")
    return web_address(given), {_FILE: json.dumps(web_address(given)).encode()}


def web_address(remote: str) -> str:
    """Empty for a local path or anything else that a browser cannot open."""
    found = next(filter(None, (form.fullmatch(remote.strip()) for form in _FORMS)), None)
    return f"https://{found[1]}/{found[2]}" if found else ""


def _remote() -> str:
    command = ["git", "config", "--get", "remote.origin.url"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout
    except FileNotFoundError:
        return ""
