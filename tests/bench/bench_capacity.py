"""The evaluations in which atlas matches what one search for each labelling solves."""

from harness import Row, interleave, median_row, program, ratio_row
from searches import SEEDS, Capacity, chip, search

# Chip, points, and for each count of labellings the most evaluations that it may take.
TARGETS = [
    ("dnpu-2020", 6, {56: 1_500}),
    ("dnpu-2020", 8, {174: 500}),
    ("dnpu-2022", 6, {47: 2_200}),
    ("dnpu-2022", 8, {130: 3_000, 170: 100_000}),
]
BUDGET = {6: 500, 8: 2_000}  # a seed that needs more counts as infinite


def work_rows():
    grid = [[x / 1.5 - 1, y / 1.5 - 1] for x in range(4) for y in range(4)]
    costs = {}
    for points in (8, 16):
        task = dict(kind="capacity", points=points, coordinates=grid[:: 16 // points])
        keys = dict(task=task, optimizer="atlas", stop=dict(evaluations=2_000))
        runs = [search(chip("dnpu-2020"), seed=seed, **keys) for seed in SEEDS[:3]]
        costs[points] = [1e6 * found["seconds"] / found["evaluations"] for found in runs]
        yield median_row(f"time for an evaluation of {points} points", costs[points], "us")
    yield ratio_row("  16 points over 8 (256 times the labellings)", costs[16], costs[8], at_most=4)


def control_rows():
    costs = interleave({count: lambda n=count: float(program("planning", "atlas", n)) for count in (5, 50)}, 3)
    yield median_row("planning an evaluation with 5 controls", costs[5], "ms")
    yield ratio_row("  50 controls over 5", costs[50], costs[5], at_most=15)


def rows():
    yield from control_rows()
    failing = 0
    for name, points, targets in TARGETS:
        runs = [Capacity(chip(name), points, budget=BUDGET[points], seed=seed) for seed in SEEDS]
        failing += sum(run.failing for run in runs)
        for count, most in targets.items():
            needed = [run.evaluations_to(count) for run in runs]
            title = f"{name}, {points} points: evaluations to solve {count}"
            yield median_row(title, needed, at_most=most)
    yield Row("solutions that fail when evaluated again", failing, at_most=0)
    yield from work_rows()
