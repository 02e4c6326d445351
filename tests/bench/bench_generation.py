"""Whole runs of the genetic algorithm on the mlp model, beside brains-py and pycma."""

import itertools
import subprocess
from functools import partial

import numpy as np
import peers
from forward_timing import forward_seconds
from harness import Row, interleave, median_row, peak_mib, ratio_row, seconds
from runner import MATEVO, config, matevo, result
from workload import CRITERIA, GENOMES, INPUTS, PARTITION, TASKS, Network, surrogates

ROUNDS = 15
GENERATIONS = {"xor": 3000, "ring": 20}
PEER_GENERATIONS = {"xor": 5, "ring": 3}
GENETIC = dict(plugin="genetic", partition=PARTITION)
CMAES = dict(plugin="cmaes", population=GENOMES)
RATIOS = {
    "xor": [
        ("matevo", "forward passes", dict(at_most=1.25)),
        ("matevo, no cache", "forward passes", {}),
        ("matevo", "matevo, two threads", dict(at_least=0.95)),
        ("brains-py", "matevo", dict(at_least=600)),
        ("pycma on PyTorch", "cmaes", {}),
    ],
    "ring": [
        ("matevo, no cache", "forward passes", {}),
        ("matevo", "matevo, two threads", {}),
        ("brains-py", "matevo", dict(at_least=6)),
        ("brains-py", "matevo, two threads", dict(at_least=15)),
        ("brains-py, two threads", "matevo, two threads", {}),
    ],
}

folders = (f"run{number}" for number in itertools.count())


def experiment(network, task, generations, /, **keys):
    """Writes a config with the points that the peers are given."""
    np.savetxt("points.csv", TASKS[task], "%.9g", ",", header="x0,x1,target", comments="")
    usual = dict(
        model=dict(plugin="mlp", file=network.path),
        device=dict(inputs=INPUTS),
        task=dict(kind="table", file="points.csv"),
        criterion=CRITERIA[task],
        optimizer=GENETIC,
        loop=dict(plugin="while", max_iterations=generations),
    )
    return config(**{**usual, **keys})


def timed_run(path):
    """The seconds from the start of the process to its end, and its result."""
    out = next(folders)
    return seconds(lambda: matevo("run", path, "--out", out, "--quiet")), result(out)


def generation_seconds(network, task, threads=1, **keys):
    """A run's time for each GENOMES evaluations, less what a run of one generation takes."""
    keys["backend"] = dict(plugin="cpu", threads=threads)
    keys["stop"] = dict(evaluations=GENOMES * GENERATIONS[task])
    short, _ = timed_run(experiment(network, task, 1, **keys))
    long, done = timed_run(experiment(network, task, GENERATIONS[task], **keys))
    return (long - short) / (done["evaluations"] / GENOMES - 1)


def generation_rows(network, task, ask):
    ours = partial(generation_seconds, network, task)
    theirs = partial(ask, file=network.path, task=task, generations=PEER_GENERATIONS[task])
    measures = {
        "matevo": ours,
        "matevo, two threads": partial(ours, threads=2),
        "matevo, no cache": partial(ours, cache=dict(entries=0)),
        "forward passes": partial(forward_seconds, network, task),
    }
    if peers.python("torch", "brainspy"):
        measures["brains-py"] = partial(theirs, "brainspy", threads=1)
    if task == "ring" and peers.python("torch", "brainspy"):
        measures["brains-py, two threads"] = partial(theirs, "brainspy", threads=2)
    if task == "xor" and peers.python("torch", "cma"):
        measures["cmaes"] = partial(ours, optimizer=CMAES, criterion="corr_fit")
        measures["pycma on PyTorch"] = partial(theirs, "pycma", threads=1, generations=30)
    times = interleave(measures, ROUNDS)
    for name, values in times.items():
        yield median_row(f"{task} generation: {name}", [1e3 * time for time in values], "ms")
    for above, below, target in RATIOS[task]:
        if above in times:
            yield ratio_row(f"{task}: {above} / {below}", times[above], times[below], **target)


def process_rows(network):
    path = experiment(network, "xor", 100, task=dict(kind="boolean", gate="xor"))
    times = [1e3 * timed_run(path)[0] for _ in range(ROUNDS)]
    yield median_row("whole process, 100 XOR generations", times, "ms", at_most=30)
    if python := peers.python("torch"):
        importing = partial(subprocess.run, [python, "-c", "import torch"], check=True)
        yield median_row("importing PyTorch, as brains-py must", [1e3 * seconds(importing) for _ in range(3)], "ms")
    for task in TASKS:
        command = [MATEVO, "run", experiment(network, task, 100), "--out", next(folders)]
        yield Row(f"peak memory, 100 {task} generations", peak_mib(command), "MiB", at_most=30)


def rows():
    network = Network(surrogates()[0])
    with peers.server() as ask:
        for task in TASKS:
            yield from generation_rows(network, task, ask)
    yield from process_rows(network)
