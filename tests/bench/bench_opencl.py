"""The opencl backend on its default device, beside the cpu backend on all cores."""

from functools import partial

import numpy as np
import pytest
from bench_network_step import step_seconds, write_images
from forward_timing import forward_seconds, slopes_seconds
from harness import Row, interleave, median_row, ratio_row
from runner import BUILD
from workload import GENOMES, TASKS, Network, surrogates


def rows():
    if not (BUILD / "lib" / "matevo" / "backend" / "opencl.so").exists():
        pytest.skip("the opencl backend is not built")
    network = Network(surrogates()[0])
    for task in TASKS:
        points = GENOMES * len(TASKS[task])
        label = f"{network.path.stem}, {points:,} points"
        timer = partial(forward_seconds, network, task, threads=None)
        times = interleave({name: partial(timer, name) for name in ("cpu", "opencl")})
        yield median_row(f"{label}: opencl", [points / time for time in times["opencl"]], "points/s")
        yield ratio_row(f"{label}: opencl / cpu", times["cpu"], times["opencl"])
        difference = abs(np.fromfile("opencl.f64") - np.fromfile("cpu.f64")).max()
        yield Row(f"{label}: largest difference from cpu", difference, "nA", at_most=0.001)
    (_, on_cpu), (alone, both) = (slopes_seconds(network.path, name, 8192, 15) for name in ("cpu", "opencl"))
    yield ratio_row(f"{network.path.stem}, with slopes: opencl / cpu", on_cpu, both)
    yield ratio_row(f"{network.path.stem}, opencl: with slopes / forward alone", both, alone)
    write_images()
    times = interleave({name: partial(step_seconds, 64, name) for name in ("cpu", "opencl")})
    yield ratio_row("a training step of 64 nodes: opencl / cpu", times["cpu"], times["opencl"])
