"""Evaluates the voltages that a run reports again, with `matevo eval`."""

import csv
import io
import itertools
from pathlib import Path

from runner import SOURCE, config, matevo, result, table

OPTIMIZERS = sorted(folder.name for folder in (SOURCE / "plugins" / "optimizer").iterdir())
GATE_POINTS = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
CAPACITY_POINTS = list(
    zip(
        [-0.5, -0.5, 1, 1, -0.0625, 0.6875, 0.375, 0.375, -1, 0.8125],
        [-0.5, 1, -0.5, 1, 0.375, 0.375, -0.0625, 0.6875, 0.8125, -1],
    )
)


def currents(model, device, genomes, points):
    """Each genome's outputs at points in [-1, 1]. `device` is that of a run's result."""
    lines = [",".join(f"v{electrode}" for electrode in range(len(device["ranges"])))]
    for genome, point in itertools.product(genomes, points):
        volts = dict(zip(device["controls"], genome))
        for electrode, value in zip(device["inputs"], point):
            low, high = device["ranges"][electrode]
            volts[electrode] = min(low + (value + 1) / 2 * (high - low), high)
        lines.append(",".join(repr(volts[electrode]) for electrode in sorted(volts)))
    Path("again.csv").write_text("\n".join(lines) + "\n")
    printed = matevo("eval", config("again.yaml", model=model), "--points", "again.csv").stdout
    values = [float(row[-1]) for row in list(csv.reader(io.StringIO(printed)))[1:]]
    return [values[first : first + len(points)] for first in range(0, len(values), len(points))]


def gap(outputs, labels):
    by_class = [[y for y, label in zip(outputs, labels) if int(label) == side] for side in (0, 1)]
    return min(by_class[1]) - max(by_class[0])


def controls(row):
    return [float(value) for column, value in row.items() if column.startswith("control_")]


def solved_gaps(folder, model, points):
    """The gap, evaluated again, of each labelling of `points` that atlas.csv calls solved."""
    rows = table(Path(folder) / "atlas.csv")
    rows = [row for row in rows if row["solved"] == "1" and len(row["labelling"]) == len(points)]
    outputs = currents(model, result(folder)["device"], map(controls, rows), points)
    return {row["labelling"]: gap(ys, row["labelling"]) for row, ys in zip(rows, outputs)}
