"""Forward passes of the mlp model: cpu beside blas, PyTorch, ONNX Runtime and the core's peak."""

from functools import partial

import numpy as np
import peers
from forward_timing import SECONDS, forward_seconds
from harness import Row, interleave, median_row, program, ratio_row
from workload import GENOMES, TASKS, Network, surrogates

ROUNDS = 15
NAMES = {"cpu": "cpu", "blas": "blas", "torch": "PyTorch", "onnxruntime": "ONNX Runtime"}
TARGETS = {
    "xor": {"blas": 1.8, "torch": 4, "onnxruntime": 1, "two threads": 0.95},
    "ring": {"blas": 1.4, "torch": 2.5, "onnxruntime": 1.3, "two threads": 1.85},
}


def peak_gflops():
    return float(program("peak"))


def share_of_peak(name, network, times, peaks):
    flops = network.flops * GENOMES * len(TASKS["ring"])
    shares = [100 * flops / time / (peak * 1e9) for time, peak in zip(times, peaks)]
    return median_row(name, shares, "% of peak", at_least=85)


def measures(network, task, ask):
    ours = partial(forward_seconds, network, task)
    found = {"cpu": ours, "two threads": partial(ours, threads=2), "blas": partial(ours, "blas")}
    for engine, modules in (("torch", []), ("onnxruntime", ["onnxruntime", "onnx"])):
        if peers.python("torch", *modules):
            settings = dict(file=network.path, task=task, threads=1, seconds=SECONDS)
            found[engine] = partial(ask, "forward", engine=engine, currents=f"{engine}.f64", **settings)
    return found


def batch_rows(network, task, ask, targets):
    points = GENOMES * len(TASKS[task])
    label = f"{network.path.stem}, {points:,} points"
    times = interleave(measures(network, task, ask), ROUNDS)
    engines = [engine for engine in NAMES if engine in times]
    for engine in engines:
        rates = [points / time for time in times[engine]]
        yield median_row(f"{label}: {NAMES[engine]}", rates, "points/s")
    for engine in engines[1:]:
        name = f"{label}: cpu / {NAMES[engine]}"
        yield ratio_row(name, times[engine], times["cpu"], at_least=targets.get(engine))
    name = f"{label}: two threads / one"
    yield ratio_row(name, times["cpu"], times["two threads"], at_least=targets.get("two threads"))
    currents = np.array([np.fromfile(f"{engine}.f64") for engine in engines])
    difference = abs(currents - currents[0]).max()
    yield Row(f"{label}: largest difference from cpu", difference, "nA", at_most=0.001)


def peak_rows(network):
    """ReLU's zeros are skipped, so the same weights also run with an activation that gives none."""
    dense = network.with_activation("hard_tanh", "dense.safetensors")
    times = interleave(
        {
            "relu": partial(forward_seconds, network, "ring"),
            "peak": peak_gflops,
            "dense": partial(forward_seconds, dense, "ring"),
        },
        ROUNDS,
    )
    yield median_row("one core's peak", times["peak"], "GFLOP/s")
    name = network.path.stem
    yield share_of_peak(f"{name}, skipped work counted", network, times["relu"], times["peak"])
    yield share_of_peak(f"{name} with hard_tanh, none skipped", dense, times["dense"], times["peak"])


def rows():
    networks = [Network(path) for path in surrogates()]
    with peers.server() as ask:
        for network in networks:
            for task in TASKS:
                yield from batch_rows(network, task, ask, TARGETS[task])
    yield from peak_rows(networks[0])
