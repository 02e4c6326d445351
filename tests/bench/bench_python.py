"""What the Python package adds to NumPy's import, to a device's call and to a criterion's own time."""

import ctypes
import importlib
import json
import os
import subprocess
import sys
import time
import timeit

import numpy
from harness import interleave, median_row, ratio_row
from runner import BUILD, SOURCE

PACKAGE = str(BUILD / "lib/python")
MODEL = dict(plugin="mlp", file=str(SOURCE / "configs/hopping.safetensors"))
IMPORT = """
import numpy, time
began = time.thread_time()
from matevo import *
print(time.thread_time() - began)
"""
IDLE = """
#include <matevo/criterion.h>
static mv_status score(void *self, const mv_score_batch *batch, double *scores, mv_error *error) {
    return MV_OK;
}
static const mv_criterion_ops ops = {sizeof ops, MV_HIGHER_IS_BETTER, MV_ANY_TARGETS, score};
MV_PLUGIN(.kind = MV_CRITERION, .name = "idle", .ops = &ops);
"""


def seconds(function, times=1):
    """Of this thread's CPU time, for one call."""
    return timeit.timeit(function, timer=time.thread_time, number=times) / times


def import_rows():
    environment = {**os.environ, "PYTHONPATH": PACKAGE, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", IMPORT]
    times = [1000 * float(subprocess.check_output(command, env=environment)) for _ in range(11)]
    yield median_row("importing every name, after NumPy", times, "ms", at_most=50)


def device_rows(matevo):
    config = dict(model=MODEL, backend=dict(plugin="cpu", threads=1))
    volts, currents = numpy.random.default_rng(1).uniform(-1, 1, (26000, 7)), numpy.empty(26000)
    library, pointer = ctypes.CDLL(BUILD / "lib/libmatevo.so.1"), ctypes.c_void_p
    library.mv_runtime_new.restype = pointer
    runtime, parsed, raw = pointer(library.mv_runtime_new(None)), pointer(), pointer()
    error, text = ctypes.create_string_buffer(2048), json.dumps(config).encode()
    assert not library.mv_config_parse(runtime, text, None, ctypes.byref(parsed), error)
    assert not library.mv_device_open(runtime, parsed, ctypes.byref(raw), error)
    arguments = (
        raw,
        ctypes.c_size_t(26000),
        pointer(volts.ctypes.data),
        pointer(currents.ctypes.data),
    )
    with matevo.Device(config) as device:
        times = interleave(
            {
                "python": lambda: seconds(lambda: device(volts)),
                "c": lambda: seconds(lambda: library.mv_device_measure(*arguments, error)),
            },
            rounds=101,
        )
        assert (device(volts) == currents).all()
    yield ratio_row("Device on 26,000 points / mv_device_measure", *times.values(), at_most=1.1)


def criterion_row(matevo, task):
    """Scores a batch with a function that does nothing, beside a plugin in C that does as little."""

    @matevo.criterion(direction="higher")
    def idle(outputs, targets, controls):
        return scores

    def clock(search):
        return seconds(lambda: search.score(controls, outputs), 200)

    with (
        matevo.Search(dict(task=task, criterion=idle)) as python,
        matevo.Search(dict(task=task, criterion="./idle.so")) as c,
    ):
        scores, controls = numpy.zeros(26), numpy.zeros((26, 5))
        outputs = numpy.random.default_rng(1).normal(size=(26, len(c.targets)))
        times = interleave({"python": lambda: clock(python), "c": lambda: clock(c)}, rounds=31)
    added = [1e6 * (ours - theirs) for ours, theirs in zip(*times.values())]
    name = f"a Python criterion's call on 26 x {outputs.shape[1]} outputs"
    return median_row(name, added, "us", at_most=20)


def rows():
    sys.path.insert(0, PACKAGE)
    matevo = importlib.import_module("matevo")
    yield from import_rows()
    yield from device_rows(matevo)
    compiler = ["cc", "-shared", "-fPIC", f"-I{SOURCE}/include", "-xc", "-", "-o", "idle.so"]
    subprocess.run(compiler, input=IDLE, text=True, check=True)
    yield criterion_row(matevo, dict(kind="boolean", gate="xor"))
    yield criterion_row(matevo, dict(kind="ring", samples=1000, split=[1, 0, 0]))
