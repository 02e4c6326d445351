"""A training step of a classifier of images, beside the peers, on threads and ranks, and as it grows.

The first run spends a minute or two in torch.compile, which keeps what it builds."""

import os
from functools import partial
from pathlib import Path

import numpy as np
import peers
from bench_cluster import MPI, ONE_THREAD, mpirun
from harness import Row, interleave, median_row, peak_mib, program, ratio_row
from launcher import HAVE_MPI
from networks import classifier, write_idx
from runner import BUILD, config
from workload import CLASSES, STEP_ROWS, surrogates

PROGRAM = BUILD / "test" / "bench_network_step"
CHIP = surrogates()[-1]
AS_INSTALLED = "brains-py, malloc as installed"
# Each one's engine in peer_server.py, and the module that it needs.
PEERS = {
    "brains-py": ("brainspy", "brainspy"),
    AS_INSTALLED: ("brainspy", "brainspy"),
    "torch.compile": ("compile", "torch"),
    "JAX": ("jax", "jax"),
}
TARGETS = {(64, "brains-py"): 5, (64, AS_INSTALLED): 5, (64, "torch.compile"): 1, (64, "JAX"): 1, (4, "brains-py"): 4}


def write_images():
    Path("images").mkdir()
    random = np.random.default_rng(1)
    for share, count in (("train", 20 * STEP_ROWS), ("t10k", CLASSES)):
        write_idx(f"images/{share}-images-idx3-ubyte", random.integers(256, size=(count, 28, 28)))
        write_idx(f"images/{share}-labels-idx1-ubyte", np.arange(count) % CLASSES)


def arguments(nodes, backend=ONE_THREAD):
    path = config(
        model=dict(plugin="mlp", file=CHIP),
        task=dict(kind="images", folder="images", validation=0),
        network=classifier(nodes, CLASSES),
        descent=dict(batch_size=STEP_ROWS),
        backend=backend,
    )
    return path, max(960 // nodes, 3)


def step_seconds(nodes, backend=ONE_THREAD):
    return float(program("network_step", *arguments(nodes, backend)))


def peer_rows(tuned, plain, nodes):
    measures = {"matevo": partial(step_seconds, nodes)}
    for name, (engine, module) in PEERS.items():
        if (nodes, name) in TARGETS and peers.python("torch", module):
            ask = plain if name == AS_INSTALLED else tuned
            measures[name] = partial(ask, "step", file=CHIP, threads=1, engine=engine, nodes=nodes, seconds=0.15)
    times = interleave(measures, 7)
    for name, values in times.items():
        yield median_row(f"{nodes} nodes: {name}", [1e3 * value for value in values], "ms")
    for name in list(times)[1:]:
        yield ratio_row(f"{nodes} nodes: {name} / matevo", times[name], times["matevo"], at_least=TARGETS[nodes, name])


def scaling_rows():
    measures = {
        "one": partial(step_seconds, 64),
        "threads": partial(step_seconds, 64, dict(ONE_THREAD, threads=2)),
        "large": partial(step_seconds, 640),
    }
    if HAVE_MPI:
        measures["ranks"] = lambda: float(mpirun(2, PROGRAM, *arguments(64, MPI)).stdout)
    times = interleave(measures, 7)
    yield ratio_row("64 nodes: two threads against one", times["one"], times["threads"], at_least=1.85)
    if HAVE_MPI:
        yield ratio_row("64 nodes: two ranks against one", times["one"], times["ranks"], at_least=1.7)
    yield ratio_row(
        "ten times the nodes: time / work", times["large"], [10 * time for time in times["one"]], at_most=1.15
    )
    small, large = (peak_mib([PROGRAM, *arguments(nodes)]) for nodes in (64, 640))
    yield Row(
        "ten times the nodes: peak memory", large / small, "x", at_most=10, note=f"{small:.0f} and {large:.0f} MiB"
    )


def rows():
    write_images()
    core = {max(os.sched_getaffinity(0))}
    with peers.server(core) as tuned, peers.server(core, keep_memory=False) as plain:
        for nodes in (64, 4):
            yield from peer_rows(tuned, plain, nodes)
    yield from scaling_rows()
