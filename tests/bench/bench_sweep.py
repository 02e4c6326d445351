"""A whole sweep in one process, against the backend's raw rate, and as its grid grows."""

import math
import shutil
from functools import partial

from bench_cluster import ONE_THREAD, RIPPLES, TEN_MILLION, XOR
from harness import interleave, median_row, program, ratio_row, seconds
from runner import SOURCE, config, matevo

SURROGATE = {"plugin": "mlp", "file": SOURCE / "configs/hopping.safetensors"}
MILLION = [32, 32, 32, 31]


def command_seconds(path):
    shutil.rmtree("out", ignore_errors=True)
    return seconds(partial(matevo, "sweep", path, "--out", "out", "--quiet"))


def raw_seconds(path):
    return float(program("raw_sweep", path))


def rate_rows():
    for name, model, backend, steps in (
        ("hopping, all cores", "hopping", "cpu", 9),
        ("mlp, one thread", SURROGATE, ONE_THREAD, 16),
        ("mlp, all cores", SURROGATE, "cpu", 16),
    ):
        path = config(model=model, task=XOR, backend=backend, sweep={"steps": steps})
        raw = partial(raw_seconds, path)
        times = interleave({"raw": raw, "sweep": partial(command_seconds, path)}, rounds=3)
        yield median_row(f"sweep: {name}", [steps**5 / t for t in times["sweep"]], "cells/s")
        yield ratio_row(f"sweep against the backend's raw rate: {name}", times["raw"], times["sweep"], at_least=0.9)


def cell_nanoseconds(steps):
    path = config(model=RIPPLES, task=XOR, backend=ONE_THREAD, sweep={"steps": steps})
    return command_seconds(path) / math.prod(steps) * 1e9


def size_rows():
    costs = interleave(
        {"small": partial(cell_nanoseconds, MILLION), "large": partial(cell_nanoseconds, TEN_MILLION)}, rounds=2
    )
    yield median_row("a cell of 10^7, with a trivial model", costs["large"], "ns")
    yield ratio_row("the cost of a cell, 10^7 against 10^6", costs["large"], costs["small"], at_most=1.15)


def rows():
    yield from rate_rows()
    yield from size_rows()
