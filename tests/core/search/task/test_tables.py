"""Tables as people save them, through `matevo eval` and a table task."""

import resource
from pathlib import Path

import numpy
import pandas
import pytest
from gallery import MLP, brief
from runner import SANITIZED, config, matevo, run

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


def test_eval_converts_units_and_takes_the_columns_that_it_is_told():
    numpy.savetxt("bare.txt", VOLTS)
    clean = evaluate("bare.txt").stdout
    for header in (" ".join(["mV"] * 7), ",".join(f"{name} (mV)" for name in NAMES)):
        numpy.savetxt("points.txt", VOLTS * 1000, "%.1f", header=header)
        assert evaluate("points.txt").stdout == clean
    numpy.save("wide.npy", numpy.hstack([VOLTS[:, :1], VOLTS]))
    assert "choose with --columns" in evaluate("wide.npy", status=2).stderr
    assert matevo("eval", config(model=MLP), "--points", "wide.npy", "--columns", "2,3,4,5,6,7,8").stdout == clean


def test_a_task_takes_arrays_and_tables_without_a_header():
    inputs, classes = (VOLTS[:, :2] * 100).astype("i2"), (VOLTS[:, 0] > 0) + 1
    numpy.savetxt("data.txt", numpy.column_stack([inputs, classes]))
    numpy.save("data.npy", numpy.asfortranarray(numpy.column_stack([inputs, classes])))
    numpy.savez_compressed("data.npz", inputs=inputs, outputs=classes.astype("u1"))
    results = [
        run(form, model=MLP, task=dict(kind="table", file=f"data.{form}"), loop=brief(2))
        for form in ("txt", "npy", "npz")
    ]
    for result in results:
        assert result["best"] == results[0]["best"]
        assert result["targets"] == list(classes - 1)
        assert result["task"]["spans"] == numpy.column_stack([inputs.min(0), inputs.max(0)]).tolist()


def test_every_spelling_of_the_classes_gives_the_same_run():
    results = []
    for number, labels in enumerate([("0", "1"), ("-1", "+1"), ("No", "YES")]):
        rows = "".join(f"{a},{b},{labels[int(a > 0)]}\r\n" for a, b in VOLTS[:, :2])
        Path("data.csv").write_text("Chip 7\r\n\r\nX0,X1,Target\r\n" + rows)
        task = dict(kind="table", file="data.csv")
        results.append(run(f"out{number}", seed=1, model=MLP, task=task, loop=brief(2))["best"])
    assert results[0] and results.count(results[0]) == 3


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs more address space")
@pytest.mark.parametrize("keys, size", [({}, "7.0 GB"), ({"network": ["dnpu"]}, "3.0 GB")])
def test_a_task_too_large_for_memory_is_refused_with_its_size(keys, size):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    ring = config(model=MLP, task=dict(kind="ring", samples=10**7), **keys)
    assert f"needs about {size}" in matevo("run", ring, "--out", "out", status=2, preexec_fn=cap).stderr
    assert not Path("out").exists()
