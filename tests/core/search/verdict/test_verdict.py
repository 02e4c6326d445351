"""Nothing false is confirmed, what is true is, and the figures are those of one reading."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from impostors import OPTIMIZERS, cases, false_successes
from rehearsal import LIMITS, MODEL, XOR, journal
from runner import config, matevo, result, run, table, unruly

GOAL = dict(correlation=0.95, gap=1)
NOISY = dict(MODEL, noise_std=0.3)
RING = dict(kind="ring", samples=200)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_no_impostor_meets_a_goal(optimizer):
    claims = 0
    for name, fault, task, goal in cases():
        met, claimed = false_successes(name, fault, task, goal, optimizer, 3, 80)
        assert met == 0, name
        claims += claimed
    assert claims > 0


@pytest.mark.parametrize("optimizer", ["atlas", "genetic"])
@pytest.mark.parametrize("fault", ["linear_drift", "echo"])
def test_an_impostor_solves_no_labelling(optimizer, fault):
    keys = dict(model=unruly("model"), backend=unruly("backend", fault=fault), optimizer=optimizer)
    found = run("out", **keys, task=dict(kind="boolean", gate="all", gap=0.1), stop=dict(evaluations=1500))
    assert found["capacity"][0]["solved"] == 0 and found["evaluations"] <= 1500
    assert {row["solved"] for row in table("out/atlas.csv")} == {"0"}


@pytest.mark.parametrize("fault", ["noise", "random_walk", "linear_drift", "memory"])
def test_no_gate_holds_on_an_impostor_and_only_drift_is_blamed_for_drift(fault):
    run("run", model=unruly("model"), task=XOR, stop=GOAL)
    on = config("on.yaml", model=unruly("model"), backend=unruly("backend", fault=fault))
    said = matevo("validate", "run", "--on", on, "--out", "check").stdout
    assert result("check")["holds"] is not True and "The gate holds" not in said
    assert ("drifted" in said) == (fault in ("random_walk", "linear_drift"))
    assert ("stop.measurements=" in said) == (result("check")["holds"] is None)


def test_a_confirmed_gate_meets_its_goal_without_noise():
    found = run("out", model=NOISY, task=XOR, stop=GOAL)
    assert found["stop_reason"] == "goal" and found["confirmed"] and found["best"]["verdict"]["holds"]
    matevo("validate", "out", "--on", config(model=MODEL), "--out", "exact")
    exact = result("exact")["measured"]
    assert exact["correlation"] >= 0.95 and exact["gap"] >= 1


def test_confirmed_labellings_hold_without_noise():
    found = run("out", model=NOISY, task=dict(kind="boolean", gate="all"), optimizer="atlas")
    matevo("validate", "out", "--on", config(model=MODEL), "--out", "exact")
    gaps = [entry["measured_gap"] for entry in result("exact")["labellings"]]
    assert len(gaps) == found["capacity"][0]["solved"] == 14 and min(gaps) >= 1


def test_a_claim_that_the_budget_cuts_short_is_unconfirmed_until_resumed():
    keys = dict(model=NOISY, task=XOR, optimizer="genetic", loop=dict(max_iterations=100))
    whole = run("whole", **keys, stop=GOAL)
    budget = whole["measurements"] - whole["best"]["verdict"]["readings"] + 4
    said = matevo("run", config(**keys, stop=dict(GOAL, measurements=budget)), "--out", "out").stdout
    cut = result("out")
    assert (cut["stop_reason"], cut["confirmed"]) == ("measurements", None) and "unconfirmed" in said
    assert cut["measurements"] <= budget
    matevo("resume", "out", "--set", "stop.measurements=100000")
    assert result("out")["confirmed"]


def test_accuracy_is_that_of_one_reading_on_each_share():
    best = run("out", model=dict(MODEL, noise_std=3), task=RING, optimizer="genetic", loop=dict(max_iterations=5))[
        "best"
    ]
    rows = table("out/predictions.csv")
    assert [int(row["row"]) for row in rows] == list(range(200))
    assert list(rows[0]) == ["row", "share", "x0", "x1", "target", "output", "predicted"]
    for share, prefix in [("training", ""), ("validation", "validation_"), ("test", "test_")]:
        right = [row["predicted"] == row["target"] for row in rows if row["share"] == share]
        low, high = best[prefix + "accuracy_interval"]
        assert low < best[prefix + "accuracy"] == pytest.approx(np.mean(right)) and np.mean(right) <= high


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_goal_of_accuracy_is_of_the_validation_points(noise):
    found = run(
        "out",
        model=dict(MODEL, noise_std=noise),
        task=RING,
        criterion="fisher_fit",
        optimizer="cmaes",
        stop=dict(accuracy=0.8),
    )
    assert found["stop_reason"] == "goal" and found["best"]["validation_accuracy"] >= 0.8


def test_currents_to_fit_get_an_rmse_for_each_share_and_names_stay_text():
    rows = "".join(f"{x / 10},{x % 3 / 3},{x * x / 7}\n" for x in range(-10, 10))
    Path("data.csv").write_text("=1+1,b,target\n" + rows)
    task = dict(kind="table", file="data.csv", inputs=["=1+1", "b"], split=[0.6, 0.2, 0.2])
    best = run("out", model=MODEL, task=task, criterion="mse", loop=dict(max_iterations=2))["best"]
    rows = table("out/predictions.csv")
    misses = [float(row["output"]) - float(row["target"]) for row in rows if row["share"] == "test"]
    assert best["test_rmse"] == pytest.approx(np.sqrt(np.mean(np.square(misses))))
    assert best["rmse"] ** 2 == pytest.approx(best["fitness"]) and "'=1+1" in rows[0]


def test_hardware_takes_each_genome_s_points_in_another_order(serve):
    keys = dict(backend=serve().backend(), device=dict(LIMITS, check=False), task=XOR, optimizer="genetic")
    run("out", **keys, loop=dict(max_iterations=1))
    points = [(row["volts_1"], row["volts_2"]) for row in journal("out")][:104]
    orders = Counter(tuple(points[i : i + 4]) for i in range(0, 104, 4))
    assert len(orders) > 10 and all(len(set(order)) == 4 for order in orders)


def test_the_tolerated_error_gives_a_yield_of_about_95_percent():
    found = run("out", model=MODEL, task=XOR, stop=GOAL)
    best, draws = found["best"], 2000
    first, *rest = best["controls"]
    volts = np.array([[first, x, y, *rest] for x in (-1, 1) for y in (-1, 1)])
    errors = np.random.default_rng(0).normal(0, found["tolerance"]["volts"], (draws, 1, 7))
    np.savetxt("points.txt", (volts + errors).reshape(-1, 7))
    currents = np.array(matevo("eval", "out.yaml", "--points", "points.txt").stdout.split()[1:], float)
    right = (currents.reshape(draws, 4) > best["threshold"]) == [False, True, True, False]
    assert 0.91 < right.all(axis=1).mean() < 0.98
