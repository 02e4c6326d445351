"""The jobs. A config is a path or a dict; `set` changes dotted keys as --set does; `out` is a new
folder, by default under ./runs; and `quiet` leaves out the progress and the summary."""

import contextlib
import csv
import io
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy

from matevo import _core
from matevo._arrays import reals
from matevo._errors import BadInput
from matevo._functions import Function
from matevo._results import Record, Result, read_table
from matevo._session import Config, File, Overrides, Session


def _encoded(out: File | None) -> bytes | None:
    return None if out is None else os.fsencode(out)


def _perform(session: Session, job: Callable[..., None], *arguments: object) -> Result:
    session.call(job, *arguments)
    if session.functions and not session.quiet:
        print(f"Only Python can resume or extend it: {session.resuming()}")
    assert session.folder
    return Result(session.folder)


def _start(job: str, config: Config, out: File | None, set: Overrides, quiet: bool) -> Result:
    with Session(quiet) as session:
        session.configure(config, set)
        return _perform(session, _core.start, job, _encoded(out))


def run(config: Config, out: File | None = None, *, set: Overrides = None, quiet: bool = False) -> Result:
    """Searches for the voltages that compute the config's task, or trains its network."""
    return _start("run", config, out, set, quiet)


def sweep(config: Config, out: File | None = None, *, set: Overrides = None, quiet: bool = False) -> Result:
    """Scores every genome of a grid."""
    return _start("sweep", config, out, set, quiet)


def sample(config: Config, out: File | None = None, *, set: Overrides = None, quiet: bool = False) -> Result:
    """Measures the device across its ranges, for `train`."""
    return _start("sample", config, out, set, quiet)


def train(config: Config, out: File | None = None, *, set: Overrides = None, quiet: bool = False) -> Result:
    """Fits a surrogate to samples."""
    return _start("train", config, out, set, quiet)


def check(config: Config, *, set: Overrides = None) -> None:
    """Refuses what a job would, touching no instrument, and prints the whole config and estimates."""
    with Session(quiet=False) as session:
        session.configure(config, set)
        session.call(_core.check)


def resume(folder: File, *, set: Overrides = None, functions: Iterable[Function] = (), quiet: bool = False) -> Result:
    """Continues a job that was stopped, or extends a finished one.

    A function that it used is taken from `functions`, or else is the latest of that name."""
    with Session(quiet, functions) as session:
        return _perform(session, _core.resume, os.fsencode(folder), session.overrides(set))


def validate(
    folder: File,
    on: Config,
    out: File | None = None,
    *,
    set: Overrides = None,
    functions: Iterable[Function] = (),
    quiet: bool = False,
) -> Result:
    """Measures a run's result with the model, backend and device of `on`, which `set` changes."""
    with Session(quiet, functions) as session:
        session.configure(on, set)
        return _perform(session, _core.validate, os.fsencode(folder), _encoded(out))


@contextlib.contextmanager
def _as_file(data: Any) -> Iterator[File]:
    if isinstance(data, (str, os.PathLike)):
        yield data
        return
    with tempfile.TemporaryDirectory() as folder:
        if hasattr(data, "keys"):
            columns = [numpy.asarray(data[name]).tolist() for name in data]
            if len({numpy.shape(column) for column in columns}) != 1 or numpy.ndim(columns[0]) != 1:
                raise BadInput("data must have columns of one length")
            with open(path := f"{folder}/data.csv", "w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([data.keys(), *zip(*columns)])
        else:
            numpy.save(path := f"{folder}/data.npy", numpy.atleast_2d(reals(data, "data")))
        yield path


def predict(
    folder: File,
    data: Any,
    on: Config | None = None,
    *,
    set: Overrides = None,
    functions: Iterable[Function] = (),
    quiet: bool = False,
) -> Record:
    """Applies a run's solution to new rows, and returns a table with the column `predicted`.

    `data` is a file, an array of rows x inputs, or a DataFrame or dict with the task's columns.
    With `on`, which `set` changes, it uses that config's device."""
    if set and on is None:
        raise BadInput("set changes the config `on`, which is not given")
    with Session(quiet, functions) as session, _as_file(data) as path:
        if on is not None:
            session.configure(on, set)
        text = session.call(_core.predict, os.fsencode(folder), os.fsencode(path))
    return read_table(io.StringIO(text, newline=""))
