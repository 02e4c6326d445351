"""atlas beside one search a labelling: other chips, electrodes and gaps, clipping and noise."""

from harness import Row, median_row
from searches import SEEDS, Capacity, chip

SLOW = True

# Chip, its options, inputs, points and gap in nA.
CASES = [
    ("hopping", {}, (1, 2), 6, 1.0),
    ("hopping", dict(seed=11), (2, 5), 6, 0.2),
    ("dnpu-2020", {}, (1, 2), 8, 1.0),
    ("dnpu-2020", {}, (2, 6), 7, 5.0),
    ("dnpu-2022", {}, (1, 2), 8, 1.0),
    ("dnpu-2022", {}, (0, 3), 7, 0.5),
    ("dnpu-2020", dict(clipping=[-3, 3]), (1, 2), 6, 1.0),
    ("dnpu-2020", dict(noise_std=1), (1, 2), 6, 1.0),
]


def rows():
    failing = 0
    for name, options, inputs, points, gap in CASES:
        case = dict(model=chip(name, **options), inputs=inputs, points=points, gap=gap)
        original = Capacity(**case, optimizer="genetic", iterations=100, seed=1)
        runs = [Capacity(**case, budget=3_000, seed=seed) for seed in SEEDS]
        failing += sum(run.failing for run in runs)
        label = "".join(f" {key} {value}" for key, value in options.items())
        title = f"{name}{label}, {list(inputs)}, {points} points, {gap:g} nA"
        note = f"in {original.evaluations:,} evaluations; {original.failing} fail again"
        yield Row(f"{title}: genetic", original.solved, "solved", note=note)
        needed = [run.evaluations_to(original.solved - original.failing) for run in runs]
        yield median_row("  atlas: evaluations to solve as many as hold", needed)
        yield median_row("  atlas: in 3,000 evaluations", [run.solved for run in runs], "solved")
    blind = dict(plugin="atlas", scouts=0)
    runs = [Capacity(chip("dnpu-2020"), 8, budget=50_000, optimizer=blind, seed=s) for s in SEEDS]
    needed = [run.evaluations_to(174) for run in runs]
    yield median_row("dnpu-2020, 8 points: evaluations to solve 174 with no scouts", needed)
    long = Capacity(chip("dnpu-2022"), 8, budget=20_000, seed=1)
    yield Row("dnpu-2022, 8 points: atlas in 20,000", long.solved, "solved", at_least=170)
    yield Row("solutions of atlas that fail when evaluated again", failing + long.failing, at_most=0)
