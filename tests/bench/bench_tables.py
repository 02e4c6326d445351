"""Loading a table of a million rows, beside NumPy and beside a tenth of it."""

from pathlib import Path

import numpy
from harness import BUILD, Row, interleave, median_row, peak_mib, program, ratio_row, seconds

ROWS = 1_000_000
NAMES = ("x0", "x1", "target")


def write_tables():
    inputs = numpy.random.default_rng(1).uniform(-1, 1, (ROWS // 10, 2))
    body = "".join(f"{a!r},{b!r},{int(a > b)}\n" for a, b in inputs.tolist())
    sheet = body.replace(",0\n", ",no\r\n").replace(",1\n", ",yes\r\n")
    sheet = sheet.replace(",", ";").replace(".", ",")
    header = ",".join(NAMES) + "\n"
    Path("tiny.csv").write_text(header + "0,0,0\n")
    Path("tenth.csv").write_text(header + body)
    Path("plain.csv").write_text(header + body * 10)
    Path("sheet.csv").write_text(header.replace(",", ";") + sheet * 10)


def load(name, count=ROWS):
    def once():
        assert int(program("tables", name)) == count

    return lambda: seconds(once)


def rows():
    write_tables()
    times = interleave(
        {
            "plain": load("plain.csv"),
            "sheet": load("sheet.csv"),
            "tenth": load("tenth.csv", ROWS // 10),
            "numpy": lambda: seconds(lambda: numpy.loadtxt("plain.csv", delimiter=",", skiprows=1)),
        }
    )
    yield median_row("a million rows of two 17-digit inputs and a class", times["plain"], "s")
    yield median_row("the same with semicolons, decimal commas and words", times["sheet"], "s")
    yield ratio_row("time / numpy.loadtxt's", times["plain"], times["numpy"], at_most=2)
    yield ratio_row("time / that of a tenth of the rows", times["plain"], times["tenth"], at_most=12)
    reader = BUILD / "test" / "bench_tables"
    grown = peak_mib([reader, "plain.csv"]) - peak_mib([reader, "tiny.csv"])
    yield Row("memory for the million rows", grown, "MiB")
    yield Row("memory / 8 bytes a number", grown / (ROWS * len(NAMES) * 8 / 2**20), "x", at_most=1.5)
