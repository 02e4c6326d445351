"""Criteria and models as Python functions over whole batches."""

import functools
import inspect
import threading
from collections.abc import Callable
from typing import Any, Literal

import numpy

from matevo import _core, _loading
from matevo._arrays import Array, ArrayLike, reals, shaped
from matevo._errors import BadInput
from matevo._options import option_of

Code = Callable[..., Any]

KINDS = {"model": 1, "criterion": 3}  # of mv_kind, and likewise below
DIRECTIONS = {"higher": 1, "lower": -1}
TARGETS = {"classes": 0, "any": 1, "none": 2, None: 3}
ARRAYS = {"model": ["volts"], "criterion": ["outputs", "targets", "controls"]}
MOST_ELECTRODES = MOST_READOUTS = 1024


class Signature:
    """Which of a function's parameters take the arrays, and which are left for options."""

    def __init__(self, code: Code, kind: str) -> None:
        self.code = code
        self.name = getattr(code, "__name__", type(code).__name__)
        try:
            signature = inspect.signature(code, eval_str=True)
        except NameError:  # an annotation names what only a type checker imports
            signature = inspect.signature(code)
        parameters = list(signature.parameters.values())
        self.arrays = 0
        for each, usual in zip(parameters, ARRAYS[kind]):
            if each.kind > each.POSITIONAL_OR_KEYWORD or (each.default is not each.empty and each.name != usual):
                break
            self.arrays += 1
        if self.arrays == 0:
            raise BadInput(f"{self.name} must take the arrays ({', '.join(ARRAYS[kind])})")
        self.takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters)
        self.keywords = {
            each.name: each
            for each in parameters[self.arrays :]
            if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
        }

    def bind(self, options: dict[str, Any]) -> Code:
        taken = {name: options[name] for name in options if self.takes_any or name in self.keywords}
        return functools.partial(self.code, **taken)


class Function:
    """A decorated function. A config may hold it, and it can still be called."""

    def __init__(
        self,
        kind: str,
        code: Code,
        gradient: Code | None,
        name: str | None,
        facts: tuple[Any, ...],
    ) -> None:
        functools.update_wrapper(self, code, updated=())
        self.kind, self.facts = kind, facts
        self.value = Signature(code, kind)
        self.gradient = Signature(gradient, kind) if gradient else None
        self.name = name or self.value.name
        found = (option_of(each, self.name) for each in self.value.keywords.values())
        self.options = {option.name: option for option in found if option}
        self.turn = threading.RLock()  # a simulator need not be safe on several threads
        summary = (inspect.getdoc(code) or f"A {kind} in Python").splitlines()[0].rstrip(".")
        table = tuple(option.declaration() for option in self.options.values())
        self.descriptor = _core.describe_function(
            self, (KINDS[kind], self.name, summary, gradient is not None, table, facts)
        )
        _loading.remember(self)

    def __call__(self, *arrays: Any, **options: Any) -> Any:
        return self.value.code(*arrays, **options)

    def __repr__(self) -> str:
        return f"<matevo {self.kind} {self.name}>"

    def bind(self, given: list[tuple[str, Any]]) -> "Bound":
        options = {
            name: self.options[name].argument(value)
            for name, value in given
            if name in self.options and value is not None
        }
        return (BoundModel if self.kind == "model" else BoundCriterion)(self, options)


class Bound:
    """A function with its options. The C side calls `value` and `gradient` with copies as bytes."""

    def __init__(self, function: Function, options: dict[str, Any]) -> None:
        self.function = function
        self.slopes = function.gradient or function.value
        self.call, self.call_gradient = function.value.bind(options), self.slopes.bind(options)
        self.result = f"what the {function.kind} '{function.name}' returns"
        self.gradient_result = f"what the gradient of '{function.name}' returns"


class BoundCriterion(Bound):
    @staticmethod
    def arrays(genomes: int, outputs: bytes, targets: bytes | None, controls: bytes | None) -> Any:
        return (
            numpy.frombuffer(outputs).reshape(genomes, -1),
            None if targets is None else numpy.frombuffer(targets),
            numpy.frombuffer(controls or b"").reshape(genomes, -1),
        )

    def value(self, genomes: int, *data: Any) -> Array:
        scores = self.call(*self.arrays(genomes, *data)[: self.function.value.arrays])
        return shaped(scores, (genomes,), self.result, "a score for each genome")

    def gradient(self, genomes: int, *data: Any) -> Array:
        outputs, _, controls = arrays = self.arrays(genomes, *data)
        found = self.call_gradient(*arrays[: self.slopes.arrays])
        first, second = found if isinstance(found, tuple) else (found, numpy.zeros_like(controls))
        by_outputs = shaped(first, outputs.shape, self.gradient_result, "genomes x points")
        by_controls = shaped(second, controls.shape, self.gradient_result, "genomes x controls")
        return numpy.concatenate([by_outputs.ravel(), by_controls.ravel()])


class BoundModel(Bound):
    def value(self, rows: int, volts: bytes, *_: None) -> Array:
        with self.function.turn:
            currents = self.call(numpy.frombuffer(volts).reshape(rows, -1))
        return shaped(currents, (rows, self.function.facts[1]), self.result, "rows x read-outs")

    def gradient(self, rows: int, volts: bytes, *_: None) -> Array:
        table = numpy.frombuffer(volts).reshape(rows, -1)
        with self.function.turn:
            slopes = self.call_gradient(table)
        shape = rows, self.function.facts[1], table.shape[1]
        return shaped(slopes, shape, self.gradient_result, "rows x read-outs x electrodes")


def _choose(name: str, value: Any, choices: dict[Any, int]) -> int:
    if value not in list(choices):
        raise BadInput(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return choices[value]


def criterion(
    *,
    direction: Literal["higher", "lower"],
    targets: Literal["classes", "any", "none"] | None = None,
    gradient: Code | None = None,
    name: str | None = None,
) -> Callable[[Code], Function]:
    """Makes a criterion of `f(outputs, targets, controls, *, options)`, which gives a score a genome.

    The arrays are genomes x points in nA, one target a point, and genomes x controls in volts.
    `direction` says which scores are better. With targets="classes", other tasks are refused.
    `gradient` takes the same, and gives the derivatives by the outputs, or a tuple of those and the
    derivatives by the controls."""
    facts = _choose("direction", direction, DIRECTIONS), _choose("targets", targets, TARGETS)
    return lambda code: Function("criterion", code, gradient, name, facts)


def model(
    *,
    ranges: ArrayLike,
    readouts: int = 1,
    noisy: bool = False,
    gradient: Code | None = None,
    name: str | None = None,
) -> Callable[[Code], Function]:
    """Makes a model of `f(volts, *, options)`, from rows x electrodes to currents in nA.

    `ranges` holds a (low, high) in volts for each electrode. The currents are one a row, or rows x
    readouts. A `noisy` model may answer differently each time. `gradient` takes the same, and gives
    nA/V as rows x electrodes, or rows x readouts x electrodes."""
    limits = reals(ranges, "ranges")
    if limits.shape[1:] != (2,) or not 1 <= len(limits) <= MOST_ELECTRODES:
        raise BadInput(
            f"ranges must hold a (low, high) for each of 1 to {MOST_ELECTRODES} electrodes, such as [(-1, 1)] * 7"
        )
    if readouts not in range(1, MOST_READOUTS + 1):
        raise BadInput(f"readouts must be from 1 to {MOST_READOUTS}, not {readouts!r}")
    facts = limits.tobytes(), int(readouts), noisy
    return lambda code: Function("model", code, gradient, name, facts)
