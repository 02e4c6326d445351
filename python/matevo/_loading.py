"""Finds the function that a config names, and words its exceptions. The C side calls `load` and
`explain`, with the session whose call it is in, or with None from the command."""

import os
import sys
import traceback
import types
from typing import TYPE_CHECKING

from matevo._errors import BadInput, Error

if TYPE_CHECKING:
    from matevo._functions import Function
    from matevo._session import Session

PREFIX = "python:"
LONGEST_MESSAGE = 1200  # which leaves room for the runner's own words

# The latest function of each name. None if one `def` has made several, as in a loop or a factory.
_defined: dict[str, "Function | None"] = {}
_codes: dict[str, object] = {}
# Descriptors point into these, so a file's earlier versions stay too.
_files: dict[tuple[str, bytes], "Function"] = {}
_FILE_MODULE = "matevo_plugin_"


def remember(function: "Function") -> None:
    if not str(function.__module__).startswith(_FILE_MODULE):
        code = getattr(function.value.code, "__code__", object())
        _defined[function.name] = None if _codes.get(function.name) is code else function
        _codes[function.name] = code


def _by_name(name: str, session: "Session") -> "Function":
    function = session.functions.get(name) or _defined.get(name)
    if function is None:
        raise BadInput(
            f"several functions are named {name}; give the right one as functions=[...]"
            if name in _defined
            else f"no function of this name is defined; run the code that defines {name} again"
        )
    return session.functions.setdefault(name, function)


def _execute(path: str, source: bytes) -> "Function":
    try:
        from matevo._functions import Function
    except ImportError as cause:
        raise BadInput(
            f"{sys.executable} cannot run plugins: {cause}; install NumPy there, or name another "
            "Python in MATEVO_PYTHON"
        ) from None
    module = types.ModuleType(f"{_FILE_MODULE}{len(_files)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    if os.path.dirname(path) not in sys.path:
        sys.path.append(os.path.dirname(path))
    exec(compile(source, path, "exec"), vars(module))  # noqa: S102
    found = {value for value in vars(module).values() if isinstance(value, Function)}
    found = {each for each in found if each.__module__ == module.__name__} or found
    if len(found) != 1:
        names = ", ".join(sorted(each.name for each in found)) or "none"
        raise BadInput(f"it must have one function with @matevo.criterion(...) or @matevo.model(...), but has {names}")
    return found.pop()


def load(name: bytes, session: "Session | None") -> object:
    path = os.fsdecode(name)
    if session and path.startswith(PREFIX):
        return _by_name(path.removeprefix(PREFIX), session).descriptor
    if not session:
        sys.stdout = sys.stderr  # the command's standard output belongs to the results
    try:
        with open(path, "rb") as file:
            key = path, file.read()
    except OSError as cause:
        raise BadInput(cause.strerror) from None
    function = _files.get(key) or _files.setdefault(key, _execute(*key))
    return function.descriptor


def explain(cause: BaseException, session: "Session | None") -> bytes:
    if isinstance(cause, KeyboardInterrupt):
        return b"stopped on request"
    frames = traceback.extract_tb(cause.__traceback__)
    theirs = [each for each in frames if not each.filename.startswith(os.path.dirname(__file__))]
    if isinstance(cause, Error) and not theirs:
        text = str(cause)
    elif session:
        session.raised = session.raised or cause
        text = traceback.format_exception_only(type(cause), cause)[-1]
    else:
        lines = [
            *traceback.format_list(theirs),
            *traceback.format_exception_only(type(cause), cause),
        ]
        text = "Python raised an exception:\n" + "".join(lines)[-LONGEST_MESSAGE:]
    return text.rstrip().encode(errors="replace")
