"""The check before a job on hardware."""

import pytest
from rehearsal import LIMITS, MODEL, XOR, journal
from runner import config, matevo, result, run, unruly

BRIEF = dict(task=XOR, optimizer=dict(plugin="genetic", partition=[1, 2]), loop=dict(max_iterations=1))


def checked(instrument, **device):
    file = config(backend=instrument.backend(), device={**LIMITS, "remeasure": 1, **device}, **BRIEF)
    done = matevo("run", file, "--out", "out")
    return result("out")["check"], done


def test_a_quiet_bench_needs_no_wait_and_its_readings_are_counted(serve):
    check, done = checked(serve(noise_std=0.2))
    assert check["settling"] == 0 and check["drift"] == 0 and 0.08 < check["noise"] < 0.4
    assert check["responds"] and "Bench check" in done.stdout and "warning" not in done.stderr
    assert len(journal("out")) == result("out")["measurements"] == check["readings"] + 4 * 4 + 32


def test_a_lag_is_waited_out(serve):
    check, _ = checked(serve(lag=0.004))
    assert 0.01 < check["settling"] < 0.1
    matevo("validate", "out", "--on", config("exact.yaml", model=MODEL), "--out", "exact")
    assert result("exact")["rmse"] < 0.1


def test_a_settling_that_is_too_short_is_kept_with_a_warning(serve):
    check, done = checked(serve(lag=0.02), settling=0.001)
    assert check["settling"] == 0.001 < check["settling_needed"] and "too short" in done.stderr


def test_neither_drift_nor_memory_is_taken_for_a_lag(serve):
    check, _ = checked(serve(drift=20, memory=0.3))
    assert check["settling"] == 0 and check["drift"] == pytest.approx(20, rel=0.4)


def test_a_dead_device_is_warned_of(serve):
    dead = serve(model=unruly("model", fault="constant", above=-2), noise_std=2)
    backend = dict(dead.backend(channels=[1, 2, 3, 4]), meter=dict(address=dead.address, read="READ5?", scale=1e9))
    file = config(backend=backend, device=dict(LIMITS, ranges=[[-1, 1]] * 4), **BRIEF)
    assert "does not respond" in matevo("run", file, "--out", "out").stderr


def test_the_budget_includes_the_check(serve):
    found = run("out", backend=serve().backend(), device=LIMITS, task=XOR, stop=dict(measurements=120))
    assert found["check"]["readings"] < found["measurements"] == len(journal("out")) <= 120
