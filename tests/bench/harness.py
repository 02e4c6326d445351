"""What the benchmarks share. Each bench_NAME.py has a function `rows` that yields Row objects;
one that sets SLOW = True runs only when named."""

import statistics
import subprocess
import time
from dataclasses import dataclass

from runner import BUILD


@dataclass
class Row:
    """One figure. A speed or memory target is a ratio of two things measured in the same run."""

    name: str
    value: float
    unit: str = ""
    at_least: float = None
    at_most: float = None
    note: str = ""

    @property
    def met(self):
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )


def interleave(measures, rounds=5):
    """Calls each of the named functions in turn, `rounds` times; returns their lists of values."""
    values = {name: [] for name in measures}
    for _ in range(rounds):
        for name, measure in measures.items():
            values[name].append(measure())
    return values


def figure(value):
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def median_row(name, values, unit="", **targets):
    spread = f"{figure(min(values))} to {figure(max(values))}"
    return Row(name, statistics.median(values), unit, note=spread, **targets)


def ratio_row(name, above, below, **targets):
    """The median of the ratios of two interleaved lists."""
    return median_row(name, [a / b for a, b in zip(above, below)], "x", **targets)


def program(name, *arguments, **options):
    """The output of a benchmark program, built from bench_NAME.c."""
    command = [BUILD / "test" / f"bench_{name}", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def seconds(function):
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def peak_mib(command):
    """The peak resident memory of a command. GNU time is the parent so that Python's is not counted."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], check=True, capture_output=True, text=True)
    return int(done.stderr.split()[-1]) / 1024
