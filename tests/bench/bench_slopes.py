"""The forward pass with every slope, at random voltages, and how it grows with rows and electrodes."""

import statistics

from forward_timing import slopes_command, slopes_seconds
from harness import Row, interleave, median_row, peak_mib, ratio_row
from workload import surrogates

ROWS = 8192  # a training step of 64 nodes
ONE_THREAD, TWO_THREADS = "{plugin: cpu, threads: 1}", "{plugin: cpu, threads: 2}"
HIDDEN_WEIGHTS = 4 * 90 * 90 + 90


def with_slopes(*arguments):
    return lambda: statistics.median(slopes_seconds(*arguments, rounds=3)[1])


def chip_rows(path):
    alone, both = slopes_seconds(path, ONE_THREAD, ROWS, rounds=101)
    yield median_row(f"{path.stem}: with slopes", [ROWS / time for time in both], "points/s")
    yield ratio_row(f"{path.stem}: with slopes / forward alone", both, alone, at_most=2.1)
    times = interleave({each: with_slopes(path, each, ROWS) for each in (ONE_THREAD, TWO_THREADS)}, 15)
    yield ratio_row(f"{path.stem}: with slopes, two threads / one", *times.values(), at_least=1.85)


def growth_rows():
    """Each is divided by the growth of the work, or of the voltages and slopes, so 1 is in step."""
    sizes = {"base": (7, 5 * ROWS), "rows": (7, 50 * ROWS), "electrodes": (70, 5 * ROWS)}
    work = {name: rows * (90 * electrodes + HIDDEN_WEIGHTS) for name, (electrodes, rows) in sizes.items()}
    times = interleave({name: with_slopes(size[0], ONE_THREAD, size[1]) for name, size in sizes.items()}, 3)
    empty = peak_mib(slopes_command(7, ONE_THREAD, 1, rounds=0))
    memory = {
        name: peak_mib(slopes_command(size[0], ONE_THREAD, size[1], rounds=0)) - empty for name, size in sizes.items()
    }
    for name in ("rows", "electrodes"):
        expected = [time * work[name] / work["base"] for time in times["base"]]
        yield ratio_row(f"ten times the {name}: time / work", times[name], expected, at_most=1.15)
        yield Row(f"ten times the {name}: memory / data", memory[name] / memory["base"] / 10, "x", at_most=1.15)


def rows():
    for path in surrogates():
        yield from chip_rows(path)
    yield from growth_rows()
