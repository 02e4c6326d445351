"""Sampling the virtual instrument through the guard, and training on what hardware measured."""

import signal

import numpy as np
import pytest
from rehearsal import LIMITS, Instrument, journal, search
from runner import config, matevo, result, run, start, table

WAVES = {"pattern": "triangle", "points": 300, "reference": {"points": 3, "every": 150}}


@pytest.fixture
def instrument(tmp_path, monkeypatch):
    monkeypatch.setenv("MATEVO_LOCK_DIR", str(tmp_path))
    drifting = Instrument("instrument", drift=20)
    yield drifting
    drifting.stop()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sampling_keeps_the_limits_and_measures_no_point_twice(instrument, stop):
    path = config(backend=instrument.backend(), device=LIMITS, sample={**WAVES, "points": 10**6})
    process = start("sample", path, "--out", "out", "--quiet")
    try:
        instrument.wait_for("read", 40)
    finally:
        process.send_signal(stop)
        process.communicate()
    points = len(journal("out")) + 50
    done = matevo("resume", "out", "--set", f"sample.points={points}")

    instrument.assert_unharmed()
    samples, rows = np.load("out/samples.npy"), journal("out")
    assert len(samples) == points and len(rows) == result("out")["measurements"]
    assert set(samples[:, 7]) <= {row["current_0"] for row in rows}
    assert "drift" in done.stdout and float(table("out/drift.csv")[-1]["mean_change"]) > 0


def test_a_search_s_journal_trains_a_surrogate(instrument):
    matevo("run", search(instrument.backend()), "--out", "found")
    fit = run("fit", "train", train={"data": "found", "hidden": [4], "epochs": 1})
    currents = [row["current_0"] for row in journal("found")]
    assert fit["readings"]["read"] == len(currents) > 0
    assert fit["current_std"] == pytest.approx(np.std(currents), rel=1e-5)
