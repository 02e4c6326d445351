"""Runs searches for the benchmarks that count evaluations."""

import itertools
import math
from pathlib import Path

from runner import reference, run, table
from solutions import CAPACITY_POINTS, solved_gaps

SEEDS = range(1, 6)
_folders = (f"run{number}" for number in itertools.count())


def chip(name, **options):
    """`hopping`, or the surrogate of a measured chip; without the reference data, that skips."""
    if name == "hopping":
        return dict(plugin="hopping", **options)
    return dict(plugin="mlp", file=reference(f"surrogates/{name}.safetensors"), **options)


def search(model, inputs=(1, 2), iterations=10**9, **keys):
    """The result of a run, with its `folder`."""
    folder = next(_folders)
    found = run(
        folder,
        model=model,
        backend=dict(plugin="cpu", threads=1),
        device=dict(inputs=inputs),
        loop=dict(plugin="while", max_iterations=iterations),
        **keys,
    )
    return dict(found, folder=Path(folder))


class Capacity:
    """A capacity run, whose solutions are evaluated again without noise."""

    def __init__(self, model, points, gap=1.0, budget=None, optimizer="atlas", **keys):
        if budget:
            keys["stop"] = dict(evaluations=budget)
        task = dict(kind="capacity", points=points, gap=gap)
        found = search(model, task=task, optimizer=optimizer, **keys)
        self.evaluations, self.seconds = found["evaluations"], found["seconds"]
        self.solved = found["capacity"][0]["solved"]
        self._history = found["folder"] / "history.csv"
        gaps = solved_gaps(found["folder"], dict(model, noise_std=0), CAPACITY_POINTS[:points])
        self.failing = self.solved - sum(value >= gap for value in gaps.values())

    def evaluations_to(self, count):
        rows = (row for row in table(self._history) if int(row["solved"]) >= count)
        return next((int(row["evaluations"]) for row in rows), math.inf)
