"""What a report costs: for a short run, and for a history of a million generations."""

from pathlib import Path

import numpy
from harness import Row, interleave, median_row, peak_mib, seconds
from runner import MATEVO, SOURCE, matevo


def write_history(folder, generations):
    """Rows as wide as a real run's, whose values never settle: the worst case for the page."""
    path = Path(folder, "history.csv")
    header = path.read_text().splitlines()[0]
    values = numpy.random.default_rng(1).uniform(size=(10007, header.count(",") - 1))
    tails = [",".join(map(repr, row)) for row in values.tolist()]
    with path.open("w") as file:
        file.write(header + "\n")
        file.writelines(f"{i},{26 * i},{tails[i % len(tails)]}\n" for i in range(1, generations + 1))


def rows():
    matevo("run", SOURCE / "configs" / "xor-mlp.yaml", "--out", "xor", "--quiet")
    fresh = (f"page-{i}" for i in range(1000))
    times = interleave(
        {
            "report": lambda: seconds(lambda: matevo("report", "xor", "--out", next(fresh))),
            "start": lambda: seconds(lambda: matevo("--version")),
        },
        rounds=31,
    )
    extra = [1000 * (report - start) for report, start in zip(times["report"], times["start"])]
    yield median_row("report of XOR on mlp, less the program's start", extra, "ms")

    command = [MATEVO, "report", "xor"]
    write_history("xor", 10_000)
    short = peak_mib(command)
    write_history("xor", 1_000_000)
    yield Row("report of a million generations", seconds(lambda: matevo("report", "xor")), "s")
    yield Row("its page", Path("xor/report.html").stat().st_size / 1e6, "MB", at_most=2)
    yield Row("its memory / that for 10,000 generations", peak_mib(command) / short, "x", at_most=1.1)
