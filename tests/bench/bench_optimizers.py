"""The evaluations that each optimizer needs: on gates, on the ring, and cmaes beside pycma."""

import math
import statistics
import subprocess
from pathlib import Path

import peers
from harness import Row, figure, median_row, program
from runner import reference
from searches import SEEDS, chip, search

OPTIMIZERS = {
    "random": "random",
    "genetic": dict(plugin="genetic", generations=100),
    "cmaes": "cmaes",
    "adam": "adam",
    "adam by perturbation": dict(plugin="adam", gradient="perturbation"),
    "atlas": "atlas",
    "bayes": "bayes",
}
GATE_BUDGET, MANY_SEEDS, RING_BUDGET, CMAES_SEEDS = 10_000, range(1, 16), 1_000, 11


def cmaes_rows():
    python = peers.python("cma")
    for function in ("rosenbrock", "ellipsoid"):
        ours = list(map(int, program("cmaes", function, CMAES_SEEDS).split()))
        yield median_row(f"cmaes: evaluations on 10-dimensional {function}", ours)
        if python:
            script = Path(__file__).with_name("pycma_evaluations.py")
            printed = subprocess.check_output([python, "-Wignore", script, function, str(CMAES_SEEDS)])
            theirs = statistics.median(map(int, printed.split()))
            ratio = statistics.median(ours) / theirs
            yield Row("  over pycma's", ratio, "x", at_most=1.2, note=f"pycma: {figure(theirs)}")


def success_row(title, needed, **targets):
    successes = sum(map(math.isfinite, needed))
    note = f"{successes} of {len(needed)} seeds succeed"
    return Row(title, statistics.median(needed), note=note, **targets)


def gate_rows(name, gate):
    stop = dict(correlation=0.95, gap=1, evaluations=GATE_BUDGET)
    keys = dict(task=dict(kind="boolean", gate=gate), stop=stop)
    for label, optimizer in OPTIMIZERS.items():
        runs = [search(chip(name), optimizer=optimizer, seed=seed, **keys) for seed in MANY_SEEDS]
        needed = [r["evaluations"] if r["stop_reason"] == "goal" else math.inf for r in runs]
        yield success_row(f"{gate} on {name}: {label}", needed)


def evaluations_to_separate(optimizer, criterion, seed):
    goal = dict(fitness=1) if criterion == "accuracy_fit" else dict(gap=1e-6)
    found = search(
        chip("dnpu-2022"),
        inputs=(0, 6),
        task=dict(kind="table", file=reference("ring1000.csv")),
        optimizer=optimizer,
        criterion=criterion,
        stop=dict(goal, evaluations=RING_BUDGET),
        seed=seed,
    )
    return found["evaluations"] if found["best"]["accuracy"] == 1 else math.inf


def ring_rows():
    for label, optimizer in OPTIMIZERS.items():
        criterion = "gap" if label.startswith(("adam", "bayes")) else "accuracy_fit"
        needed = [evaluations_to_separate(optimizer, criterion, seed) for seed in MANY_SEEDS]
        yield success_row(f"100% on ring1000: {label}, {criterion}", needed)
        if label == "adam":
            yield success_row("  the first five seeds", needed[: len(SEEDS)], at_most=RING_BUDGET)


def rows():
    yield from cmaes_rows()
    yield from gate_rows("hopping", "xor")
    yield from gate_rows("dnpu-2020", "xor")
    yield from gate_rows("dnpu-2022", "xor")
    yield from gate_rows("dnpu-2022", "xnor")
    yield from ring_rows()
