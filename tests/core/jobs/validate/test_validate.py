"""`matevo validate`, between simulation and the virtual instrument."""

import json
import math
from pathlib import Path

import pytest
from rehearsal import LIMITS, MODEL, XOR, journal, search
from runner import config, matevo, result, run, start, table

GOAL = dict(correlation=0.99, gap=1.0)


def validate(backend, source="run", status=0, **device):
    on = config("on.yaml", model=MODEL, backend=backend, device={**LIMITS, **device})
    return matevo("validate", source, "--on", on, "--out", "check", status=status)


@pytest.fixture
def found():
    return run("run", model=MODEL, task=XOR, stop=GOAL)["best"]


def test_a_simulated_gate_holds_on_the_instrument(serve, found):
    instrument = serve(noise_std=0.1)
    assert "The gate holds." in validate(instrument.backend()).stdout
    checked = result("check")
    assert checked["holds"] and checked["expected"]["outputs"] == found["outputs"]
    means = checked["measured"]["outputs"]
    assert means == pytest.approx(found["outputs"], abs=0.4) and checked["verdict"]["drift"] == 0
    assert len(journal("check")) == checked["measurements"] == len(instrument.events("read"))
    assert checked["rmse"] == pytest.approx(math.dist(means, found["outputs"]) / 2)
    assert [float(row["measured"]) for row in table("check/validation.csv")] == pytest.approx(means)
    assert Path("check/report.html").exists()
    instrument.assert_unharmed()


def test_a_gate_that_does_not_hold_is_reported(serve, found):
    text = validate(serve().backend(), inverted=True).stdout
    assert "does NOT hold: its output is inverted" in text and result("check")["holds"] is False


def test_a_stopped_validation_resumes(serve):
    run("run", model=MODEL, task=dict(kind="boolean", gate="all"), optimizer="atlas")
    instrument = serve(noise_std=0.05, faults=dict(kind="vanish", at=10**9))
    on = config("on.yaml", model=MODEL, backend=instrument.backend(), device=LIMITS)
    process = start("validate", "run", "--on", on, "--out", "check")
    instrument.wait_for("read", 100)
    process.terminate()
    assert "matevo resume check" in process.communicate()[1]
    matevo("resume", "check")
    assert result("check")["held"] == 14 and len(journal("check")) == result("check")["measurements"]
    assert "is complete" in matevo("resume", "check").stdout


def test_a_hardware_result_is_checked_in_simulation_at_its_own_input_voltages(serve):
    narrow = search(serve().backend(), ranges=[[-0.5, 0.7]] * 7, inputs=[0, 4])
    matevo("run", narrow, "--out", "run")
    validate("cpu")
    checked = result("check")
    assert checked["rmse"] < 1e-9 and checked["times"] == 1
    assert (checked["source"]["backend"], checked["backend"]) == ("scpi", "cpu")


def test_every_solved_labelling_is_checked(serve):
    task = dict(kind="capacity", points=[2, 3], gap=0.5)
    run("run", model=MODEL, task=task, optimizer="atlas", stop=dict(evaluations=2000))
    solved = [row for row in table("run/atlas.csv") if row["solved"] == "1"]
    validate(serve().backend(), remeasure=1)
    checked = result("check")
    assert checked["held"] == len(solved) > 2 and checked["holds"]
    for row, entry in zip(solved, checked["labellings"]):
        assert entry["labelling"] == row["labelling"]
        assert entry["measured_gap"] == pytest.approx(float(row["gap"]))


def test_the_best_of_a_sweep_is_checked_without_its_backend_and_may_be_no_gate():
    swept = run("run", "sweep", model=MODEL, task=XOR, sweep=dict(steps=[2, 1, 1, 1, 1]))["best"]
    stored = Path("run/config.yaml")
    stored.write_text(stored.read_text().replace("plugin: cpu", "plugin: elsewhere"))
    assert "The classes overlap" in validate("cpu").stdout
    checked = result("check")
    assert checked["measured"]["outputs"] == swept["outputs"] and checked["holds"] is None
    assert checked["source"]["backend"] == "elsewhere"


def test_a_table_that_has_changed_since_the_run_is_refused():
    Path("rows.csv").write_text("a,b,y\n0,0,0\n1,1,1\n")
    task = dict(kind="table", file="rows.csv", inputs=["a", "b"], target="y")
    run("run", model=MODEL, task=task, loop=dict(max_iterations=1))
    Path("rows.csv").write_text("a,b,y\n0,1,0\n1,1,1\n")
    assert "rows.csv (task.file) has changed" in validate("cpu", status=2).stderr


def test_voltages_that_the_bench_may_not_take_are_refused_first(serve, found):
    instrument = serve()
    refusal = validate(instrument.backend(), status=2, ranges=[[-0.5, 0.5]] * 7).stderr
    assert "needs -1 V on electrode 1" in refusal
    assert not instrument.events("connect") and not Path("check").exists()


def test_a_fault_parks_and_leaves_a_failed_result(serve, found):
    instrument = serve(faults=dict(kind="surge", at=6))
    assert "are parked" in validate(instrument.backend(), status=1).stderr
    assert result("check")["stop_reason"] == "failed" and len(journal("check")) == 5
    instrument.assert_unharmed()


@pytest.mark.parametrize(
    "best, said", [(None, "nothing to validate"), (dict(controls=[0]), "its result has no controls")]
)
def test_a_result_without_a_sound_best_is_refused(found, best, said):
    Path("run/result.json").write_text(json.dumps({**result("run"), "best": best}))
    assert said in validate("cpu", status=2).stderr
