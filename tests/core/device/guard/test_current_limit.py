"""Too much current, in each of its forms, parks and ends the job, and is never sent again."""

import math

import numpy as np
import pytest
from rehearsal import (
    LIMITS,
    MODEL,
    OVERCURRENTS,
    POINTS,
    WATCHFUL,
    XOR,
    assert_no_overcurrent_is_repeated,
    journal,
    measure,
    scpi_backend,
    search,
)
from relay import Relay, forward_to
from runner import config, matevo, result, run, table


def test_a_short_circuit_is_read_once_by_default(serve):
    instrument = serve(faults=dict(kind="surge", every=1))
    file = search(instrument.backend(), max_current=None)
    assert "max_current: 1000 nA, by default" in matevo("check", file).stdout
    said = matevo("run", file, "--out", "run", status=1).stderr
    assert "of 1000 nA" in said and "--set device.max_current=" in said and "are parked" in said
    assert len(instrument.events("surge")) == 1
    matevo("resume", "run", "--set", "device.max_current=2e6")
    instrument.assert_unharmed()


@pytest.mark.parametrize("kind", OVERCURRENTS)
def test_the_point_is_never_sent_again_and_its_genome_is_unusable(serve, kind):
    instrument = serve(faults=dict(kind=kind, at=7))
    file = search(instrument.backend(**WATCHFUL), 3, check=False)
    said = matevo("run", file, "--out", "run", status=1).stderr
    assert "trying again" not in said and "are parked" in said
    assert result("run")["measurements"] == len(journal("run")) == 6
    (point,) = table("run/overcurrents.csv")
    matevo("resume", "run")
    controls = [float(point[f"volts_{i}"]) for i in (0, 3, 4, 5, 6)]
    assert result("run")["best"]["controls"] != controls
    assert result("run")["measurements"] == len(instrument.events("read"))
    assert_no_overcurrent_is_repeated(instrument.log)
    instrument.assert_unharmed()


def test_the_best_genome_is_given_up_once_it_trips(serve):
    matevo("run", search(serve().backend(), 1, check=False), "--out", "first")
    best, readings = result("first")["best"]["controls"], result("first")["measurements"]
    matevo("resume", "first", "--set", "loop.max_iterations=2")
    again = next(row["id"] for row in journal("first")[readings:] if row["volts_0"] == best[0])
    instrument = serve(faults=dict(kind="surge", at=again))
    matevo("run", search(instrument.backend(), check=False), "--out", "run", status=1)
    matevo("resume", "run")
    assert result("run")["best"]["controls"] != best


@pytest.mark.parametrize("at", [1, 9])
def test_the_bench_check_does_without_a_point_that_tripped(serve, at):
    instrument = serve(faults=dict(kind="surge", at=at), noise_std=0.01)
    matevo("run", search(instrument.backend(), 1), "--out", "run", status=1)
    matevo("resume", "run")
    assert result("run")["check"]["responds"] and 0 < result("run")["check"]["noise"] < 0.1
    assert_no_overcurrent_is_repeated(instrument.log)


@pytest.mark.parametrize("at, missing", [(2, 0), (8, 1)])
def test_a_sampling_leaves_the_point_out(serve, at, missing):
    instrument = serve(faults=dict(kind="overload", at=at), noise_std=0.1)
    keys = dict(device=dict(LIMITS, check=False), sample=dict(points=20, reference=dict(points=3, every=10)))
    matevo("sample", config(backend=instrument.backend(), **keys), "--out", "out", status=1)
    matevo("resume", "out")
    assert np.isnan(np.load("out/samples.npy")).sum() == missing and 0 < result("out")["drift"]["last"] < 1
    fit = run("fit", "train", train=dict(data="out", hidden=[2], epochs=1))
    assert fit["readings"]["not_finite"] == missing
    assert_no_overcurrent_is_repeated(instrument.log)


def test_a_solution_whose_point_tripped_does_not_hold(serve):
    run("found", model=MODEL, task=XOR, stop=dict(correlation=0.95, gap=0.1))
    instrument = serve(faults=dict(kind="surge", at=3), noise_std=0.01)
    bench = config(backend=instrument.backend(), device=dict(LIMITS, check=False))
    matevo("validate", "found", "--on", bench, "--out", "checked", status=1)
    matevo("resume", "checked")
    assert result("checked")["holds"] is False
    assert_no_overcurrent_is_repeated(instrument.log)


def test_too_much_current_outranks_a_fault_of_the_same_sample(serve):
    instrument = serve(faults=[dict(kind="surge", at=1), dict(kind="garbage", at=2)])
    backend = instrument.backend()
    backend["meter"] = [backend["meter"]] * 2
    said = measure(backend, status=1).stderr
    assert "past device.max_current" in said and "trying again" not in said


def test_a_reading_at_the_compliance_ends_the_run_with_no_query_for_that(serve):
    largest = max(map(abs, measure("cpu").first))
    limited = dict(setup="SENS:CURR:PROT {compliance}", compliance=largest / 2 * 1e-9)
    instrument = serve()
    assert "is unreachable: compliance" in measure(instrument.backend(**limited), status=2).stderr
    assert not instrument.events("connect")
    said = measure(instrument.backend(**limited), status=1, max_current=None, clipping=[-99, 99]).stderr
    assert "which is in compliance" in said
    instrument.assert_unharmed()


@pytest.mark.parametrize("amplification, status", [(1, 1), (2, 0)])
def test_an_overload_is_a_clipped_reading_only_behind_an_amplifier(serve, amplification, status):
    backend = serve(faults=dict(kind="overload", at=2)).backend()
    done = measure(backend, status=status, amplification=amplification, inverted=True, clipping=[-90, 80])
    assert done.first[1:2] == [-90][status:]


@pytest.mark.parametrize("nanoamperes_a_volt, status", [(300, 0), (1e6, 1)])
def test_a_saturated_amplifier_is_clipped_unless_it_stays_so(serve, nanoamperes_a_volt, status):
    instrument, readings = serve(), []
    forward = forward_to(instrument.address)

    def answer(line):
        if line != "READ8?":
            return forward(line)
        readings.append(math.tanh(nanoamperes_a_volt * float(forward("SOUR1:VOLT?")) / 100) * 110e-9)
        return repr(readings[-1])

    with Relay(answer) as line:
        done = measure(scpi_backend(line.address), POINTS[:2] * 20, status, clipping=[-100, 100])
    assert ("stays saturated" in done.stderr) == bool(status) and len(readings) == (17 if status else 41)
    assert set(done.first) == {-100, 100}
    instrument.assert_unharmed()
