"""One use of the library: its config, what it says meanwhile, and its failures as exceptions."""

import json
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from matevo import _core
from matevo._errors import BadInput, Error, MatevoWarning
from matevo._functions import Function
from matevo._loading import PREFIX
from matevo._options import plain
from matevo._progress import Progress

__version__ = _core.version
CONFIGS = Path(os.path.normpath(Path(__file__).parent / _core.prefix), "share/matevo/configs")

File = str | os.PathLike[str]
Config = File | Mapping[str, Any]
Overrides = Mapping[str, Any] | None
T = TypeVar("T")

BAD_INPUT, STOPPED, SERVED = 2, 3, 4  # of mv_status


class Session:
    def __init__(self, quiet: bool, functions: Iterable[Function] = ()) -> None:
        self.quiet = quiet
        self.functions = {function.name: function for function in functions}
        self.raised: BaseException | None = None
        self.folder: Path | None = None
        self.progress = Progress()
        self.turn = threading.Lock()
        self.handle = _core.open(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self.turn:
            _core.close(self.handle)
        self.progress.close()

    def as_json(self, value: Any) -> str:
        def convert(part: Any) -> Any:
            if not isinstance(part, Function):
                return dict(part) if isinstance(part, Mapping) else plain(part)
            if self.functions.setdefault(part.name, part) is not part:
                raise BadInput(f"two functions are named {part.name}; give one a name=")
            return PREFIX + part.name

        return json.dumps(value, default=convert, ensure_ascii=False)

    def overrides(self, changes: Overrides) -> bytes:
        lines = (f"{key}={self.as_json(value)}" for key, value in (changes or {}).items())
        return os.fsencode("\n".join(lines))

    def configure(self, config: Config, changes: Overrides) -> None:
        source = self.as_json(config) if isinstance(config, Mapping) else config
        is_path = not isinstance(config, Mapping)
        self.call(_core.configure, os.fsencode(source), is_path, self.overrides(changes))

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        with self.turn:
            self.raised = None
            try:
                result = function(self.handle, *arguments)
            except _core.Failure as failure:
                status, message = failure.args
            else:
                if self.raised:
                    raise self.raised
                return result
            finally:
                self.progress.clear()
        raise self.exception(status, os.fsdecode(message))

    def exception(self, status: int, message: str) -> BaseException:
        message = re.sub(r"^config(:\d+:\d+)?: ", "", message)  # a dict has no lines
        message = re.sub(r"To continue: .*", lambda _: f"To continue: {self.resuming()}", message)
        if self.raised:
            self.raised.add_note(f"matevo: {message}")
            return self.raised
        if status == SERVED:
            return SystemExit(0)
        return {BAD_INPUT: BadInput, STOPPED: KeyboardInterrupt}.get(status, Error)(message)

    def resuming(self) -> str:
        needs = f", in a Python that has defined {' and '.join(self.functions)}"
        return f"matevo.resume({str(self.folder)!r}){needs if self.functions else ''}"

    def notify(self, event: str, values: tuple[Any, ...]) -> bool:
        """The runtime's observer. False stops the job."""
        try:
            self.handle_event(event, *(os.fsdecode(v) if type(v) is bytes else v for v in values))
        except BaseException as cause:  # noqa: BLE001 - `call` raises it
            self.raised = self.raised or cause
            return False
        return True

    def handle_event(self, event: str, *values: Any) -> None:
        if event == "folder":
            self.folder = Path(values[0]).absolute()
        elif event == "warning":
            self.progress.clear()
            warnings.warn(values[0], MatevoWarning, skip_frames())
        elif event == "progress" and not self.quiet:
            self.progress.show(*values)
        elif not self.quiet:
            self.progress.clear()
            print(values[0], end="" if event == "summary" else "\n", flush=True)


def skip_frames() -> int:
    """The stack level of the user's call."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == "matevo":
        level, frame = level + 1, frame.f_back
    return level
