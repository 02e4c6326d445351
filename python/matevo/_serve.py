"""The other end of the `command` backend, whose protocol docs/hardware.md describes."""

import math
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

from matevo._errors import BadInput
from matevo._progress import in_notebook

PROTOCOL = 1
PER_VOLT = {"": 1, "V": 1, "mV": 1e3, "uV": 1e6, "µV": 1e6, "μV": 1e6}
NANOAMPS = {"A": 1e9, "mA": 1e6, "uA": 1e3, "µA": 1e3, "μA": 1e3, "nA": 1, "pA": 1e-3, "fA": 1e-6}


def _unit(parameter: Any) -> str:
    return str(getattr(parameter, "unit", None) or "")


class Source:
    def __init__(self, given: Any, electrode: int) -> None:
        self.getter: Callable[[], Any] | None = None
        self.setter: Callable[[float], Any] = given
        if isinstance(given, (tuple, list)) and len(given) == 2:
            self.getter, self.setter = given
        elif hasattr(given, "set"):
            self.setter = given.set
            self.getter = getattr(given, "get", None) if getattr(given, "gettable", True) else None
        if not callable(self.setter) or not getattr(given, "settable", True):
            raise BadInput(f"source {electrode} cannot be set: give a parameter, a (getter, setter) or a setter")
        if _unit(given) not in PER_VOLT:
            raise BadInput(f"source {electrode} is in {_unit(given)}, but must be in V, mV or uV")
        self.per_volt = PER_VOLT[_unit(given)]
        self.applied = math.nan

    def get(self) -> float:
        value = self.getter() if self.getter else None
        return math.nan if value is None else float(value) / self.per_volt

    def set(self, volts: float) -> None:
        if volts != self.applied:
            self.applied = math.nan
            self.setter(volts * self.per_volt)
            self.applied = volts


def _meter(given: Any, readout: int) -> Callable[[], float]:
    getter = getattr(given, "get", given)
    if not callable(getter):
        raise BadInput(f"meter {readout} cannot be read: give a parameter or a getter")
    scale = NANOAMPS.get(_unit(given), 1)
    return lambda: float(getter()) * scale


def _answer(verb: str, words: list[str], sources: list[Source], meters: list[Callable[[], float]]) -> list[float]:
    if verb == "get":
        return [source.get() for source in sources]
    if verb == "read":
        return [meter() for meter in meters]
    if verb == "set":
        for source, volts in list(zip(sources, map(float, words), strict=True)):
            source.set(volts)
        return []
    if verb != "hello" or words[0] != str(PROTOCOL):
        raise BadInput(f"this program speaks protocol {PROTOCOL}; upgrade its matevo")
    if list(map(int, words[1:3])) != [len(sources), len(meters)]:
        raise BadInput(
            f"the config has {words[1]} electrodes and {words[2]} read-outs, but the program "
            f"serves {len(sources)} sources and {len(meters)} meters"
        )
    for source in sources:  # after a fault, nothing is known of the outputs
        source.applied = math.nan
    return []


def serve(sources: Iterable[Any], meters: Any) -> None:
    """Makes this script the program of a `command` backend, until the guard is done with it.

    `sources` has one for each electrode: a QCoDeS parameter, a (getter, setter), or a setter alone.
    `meters` is a parameter or a getter, or a list with one for each read-out. Values are volts and
    nA, unless a parameter's `unit` says otherwise, such as mV or A. Only the guard moves outputs."""
    if in_notebook():
        raise BadInput("serve belongs in a script of its own, which the `command` backend starts")
    outputs = [Source(each, number) for number, each in enumerate(sources)]
    listed = [meters] if callable(meters) or not isinstance(meters, Iterable) else meters
    inputs = [_meter(each, number) for number, each in enumerate(listed)]
    with open(os.dup(1), "w", buffering=1, encoding="utf-8", errors="replace") as replies:
        os.dup2(2, 1)  # what a driver prints is no reply
        for line in sys.stdin:
            number, verb, *words = line.split()
            try:
                print(number, "ok", *_answer(verb, words, outputs, inputs), file=replies)
            except Exception as cause:  # noqa: BLE001 - the guard decides what follows
                print(number, "error", *f"{type(cause).__name__}: {cause}".split(), file=replies)
