"""Tables as people save them, through `matevo eval` and a table task."""

from pathlib import Path

import numpy
import pandas
from gallery import MLP, brief
from runner import config, matevo, run

VOLTS = numpy.random.default_rng(1).uniform(-1, 1, (5, 7)).round(4)
NAMES = [f"v{i}" for i in range(7)]


def evaluate(path, status=0):
    return matevo("eval", config(model=MLP), "--points", path, status=status)


def test_eval_reads_what_numpy_and_pandas_write():
    frame = pandas.DataFrame(VOLTS, columns=NAMES)
    numpy.savetxt("bare.txt", VOLTS)
    numpy.savetxt("headed.txt", VOLTS, header=", ".join(NAMES))
    frame.to_csv("indexed.csv")
    frame.to_csv("feuille d'été.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig")
    frame[NAMES[::-1]].assign(note="checked").to_csv("reversed.tsv", sep="\t", index=False)
    clean = evaluate("bare.txt").stdout
    assert len(clean.splitlines()) == 1 + len(VOLTS)
    for path in ("headed.txt", "indexed.csv", "feuille d'été.csv", "reversed.tsv"):
        assert evaluate(path).stdout == clean, path


def test_eval_refuses_millivolts():
    for header in (" ".join(["mV"] * 7), ",".join(f"{name} (mV)" for name in NAMES)):
        numpy.savetxt("points.txt", VOLTS, header=header)
        assert "is in millivolts" in evaluate("points.txt", status=2).stderr


def test_every_spelling_of_the_classes_gives_the_same_run():
    results = []
    for number, labels in enumerate([("0", "1"), ("-1", "+1"), ("No", "YES")]):
        rows = "".join(f"{a},{b},{labels[int(a > 0)]}\r\n" for a, b in VOLTS[:, :2])
        Path("data.csv").write_text("Chip 7\r\n\r\nX0,X1,Target\r\n" + rows)
        task = dict(kind="table", file="data.csv")
        results.append(run(f"out{number}", seed=1, model=MLP, task=task, loop=brief(2))["best"])
    assert results[0] and results.count(results[0]) == 3
