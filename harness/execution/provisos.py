"""Running a method while recording what its result depends on."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from neurogauge.core.errors import InputError, some, valid_text
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.cache.touches.record import NO_TOUCHES
from neurogauge.harness.cache.touches.recorder import RECORDER
from neurogauge.harness.execution.values import Provisos
from neurogauge.harness.planning.orders import MethodOrder
from neurogauge.harness.plugins.user_code import changed_files, user_modules


@contextmanager
def running(method: MethodOrder) -> Iterator[None]:
    """Record what the method touches, and refuse to run other files than the key's."""

    def check() -> None:
        if changed := changed_files(method.files):
            raise InputError(f"{some(changed)} changed during the run. Run again.")

    check()
    watched = bool(method.owner or method.files)
    with RECORDER.cell(watched), user_modules(method.folder, method.files):
        yield
    check()


def provisos(method: MethodOrder, cache: Cache, libraries: Iterable[str] = ()) -> Provisos:
    """Call it inside `running`. `libraries` are those behind the shared work that was used."""
    own, keyed = RECORDER.own(), set(map(os.path.normpath, method.files))
    with RECORDER.looking_away():
        files = {
            path: one for path, one in own.files.items() if os.path.normpath(path) not in keyed
        }
        own = own.model_copy(update={"files": files})
        touches = [] if own == NO_TOUCHES else [cache.put(own.as_json())]
        return Provisos(
            touches=[*touches, *sorted({*RECORDER.libraries(cache), *libraries})],
            folder=method.folder if files or own.listings or own.exists else None,
            loaded={
                valid_text(os.path.relpath(path, method.folder or "/")): content
                for path, (content, _) in files.items()
            },
        )
