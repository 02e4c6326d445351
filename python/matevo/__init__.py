"""Finds the control voltages that make a physical device compute a function.

    result = matevo.run({"task": {"kind": "boolean", "gate": "xor"}})

See docs/python.md."""

import importlib
import typing

if typing.TYPE_CHECKING:
    from matevo._device import Device, Search
    from matevo._errors import BadInput, Error, MatevoWarning
    from matevo._functions import Function, criterion, model
    from matevo._jobs import check, predict, resume, run, sample, sweep, train, validate
    from matevo._results import Record, Result, load
    from matevo._serve import serve
    from matevo._session import CONFIGS, __version__
else:
    # Names are imported at their first use, so that the command does not wait for NumPy.
    def __getattr__(name):
        for part in ("_serve", "_errors", "_session", "_results", "_functions", "_jobs", "_device"):
            if name in __all__ and hasattr(module := importlib.import_module(f"matevo.{part}"), name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'matevo' has no attribute '{name}'")

    def __dir__():
        return __all__


__all__ = [
    "CONFIGS",
    "BadInput",
    "Device",
    "Error",
    "Function",
    "MatevoWarning",
    "Record",
    "Result",
    "Search",
    "__version__",
    "check",
    "criterion",
    "load",
    "model",
    "predict",
    "resume",
    "run",
    "sample",
    "serve",
    "sweep",
    "train",
    "validate",
]
