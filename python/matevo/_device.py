"""A device and a search, for people who own their loop."""

import json
import weakref
from collections.abc import Callable
from typing import Any, Self

import numpy

from matevo import _core
from matevo._arrays import Array, ArrayLike, rows_of, shaped
from matevo._errors import BadInput
from matevo._results import Record, from_json
from matevo._session import Config, Overrides, Session


class Opened:
    """It is closed by `with`, by `close`, or else when it is dropped or Python exits."""

    def _open(self, config: Config, changes: Overrides, opener: Callable[..., Any]) -> Any:
        self._session = Session(quiet=False)
        self._finalizer = weakref.finalize(self, self._session.close)
        self._session.configure(config, changes)
        return self._session.call(opener)

    def close(self) -> None:
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _readout_axis(readouts: int) -> tuple[int, ...]:
    return (readouts,) if readouts > 1 else ()


class Device(Opened):
    """A config's model and backend, or its instruments behind the guard.

    Hardware is connected by the first call, and stays at the last voltages until it is parked."""

    def __init__(self, config: Config, *, set: Overrides = None) -> None:
        ranges, readouts, hardware = self._open(config, set, _core.open_device)
        self.ranges: Array = numpy.frombuffer(bytes(ranges)).reshape(-1, 2)
        self.electrodes = len(self.ranges)
        self.readouts: int = readouts
        self.hardware: bool = hardware
        self._shape = self.electrodes, _readout_axis(readouts)

    def _measure(self, volts: ArrayLike, with_slopes: bool) -> list[Any]:
        electrodes, readouts = self._shape
        rows = rows_of(volts, electrodes, "the voltages", "electrode")
        results: list[Any] = [numpy.empty(rows.shape[:-1] + readouts)]
        if with_slopes:
            results.append(numpy.empty((*results[0].shape, electrodes), numpy.float32))
        try:
            self._session.call(_core.measure, rows, *results)
        except KeyboardInterrupt:
            self.park()
            raise
        return results

    def __call__(self, volts: ArrayLike) -> Array:
        """Currents in nA, with noise and clipping, for volts whose last axis is the electrodes.

        That axis is dropped, or with several read-outs replaced by them."""
        currents: Array = self._measure(volts, False)[0][()]
        return currents

    def gradient(self, volts: ArrayLike) -> Array:
        """Each current's derivative by each voltage, in nA/V; the last axis is the electrodes."""
        return numpy.asarray(self._measure(volts, True)[1], numpy.float64)

    def park(self) -> None:
        """Parks and disconnects hardware, until the next call."""
        self._session.call(_core.park)

    def close(self) -> None:
        """Parks hardware, and raises an error if that fails."""
        try:
            if self._finalizer.alive:
                self.park()
        finally:
            super().close()


class Search(Opened):
    """A config's optimizer, task and criterion. You measure, and decide when to stop:

        controls = search.ask()
        search.tell(device(search.volts(controls)))

    It writes no files, and confirms nothing by measuring again."""

    def __init__(self, config: Config, *, set: Overrides = None) -> None:
        shape = self._open(config, set, _core.open_search)
        self._controls, self._points, self._electrodes, readouts = shape
        self._outputs = (self._points, *_readout_axis(readouts))
        self._asked = 0
        facts = self._describe()
        self.targets: Array = facts.targets
        self.criterion: Record = facts.criterion
        self.device: Record = facts.device
        self.ranges: Array = self.device.ranges[self.device.controls]

    def _describe(self) -> Record:
        return Record(from_json(json.loads(self._session.call(_core.describe))))

    @property
    def best(self) -> Any:
        """The fittest genome that was told, as in a result; None until one is usable."""
        return self._describe().best

    @property
    def iterations(self) -> int:
        return int(self._describe().iterations)

    @property
    def evaluations(self) -> int:
        return int(self._describe().evaluations)

    def ask(self) -> Array:
        """Genomes x controls, in volts: the same until they are told, and none if no more come."""
        self._asked = 0
        controls = numpy.frombuffer(self._session.call(_core.ask)).reshape(-1, self._controls)
        self._asked = len(controls)
        return controls

    def tell(self, outputs: ArrayLike | None = None, *, fitness: ArrayLike | None = None) -> None:
        """Answers `ask` with genomes x points in nA, for the criterion to score, or with your own
        fitness for each, in the criterion's direction. NaN marks a genome as unusable."""
        if not self._asked:
            raise BadInput("tell needs genomes to answer: ask first")
        if outputs is not None:
            outputs = shaped(outputs, (self._asked, *self._outputs), "outputs", "genomes x points")
        if fitness is not None:
            fitness = shaped(fitness, (self._asked,), "fitness", "one for each genome")
        self._session.call(_core.tell, outputs, fitness)
        self._asked = 0

    def volts(self, controls: ArrayLike) -> Array:
        """Every electrode's voltage at each point: genomes x points x electrodes."""
        genomes = rows_of(controls, self._controls, "the controls", "control")
        volts = numpy.empty((*genomes.shape[:-1], self._points, self._electrodes))
        self._session.call(_core.volts, genomes, volts)
        return volts

    def score(self, controls: ArrayLike, outputs: ArrayLike) -> Array:
        """The criterion's fitness of any genomes; NaN where a run would not use one."""
        genomes = rows_of(controls, self._controls, "the controls", "control")
        fitness = numpy.empty(genomes.shape[:-1])
        outputs = shaped(outputs, fitness.shape + self._outputs, "outputs", "genomes x points")
        self._session.call(_core.score, genomes, outputs, fitness)
        return fitness[()]
