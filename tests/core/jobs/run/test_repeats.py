"""Runs of many searches: several seeds, a search for each labelling, and a list of ring gaps."""

import pytest
from runner import history, run, table, unruly

MODEL = unruly("model")


@pytest.mark.parametrize("noise", [0, 0.2])
def test_each_repeat_gives_what_its_seed_gives_alone(noise):
    keys = dict(
        model=unruly("model", noise_std=noise),
        task=dict(kind="boolean", gate="xor"),
        optimizer=dict(partition=[1, 4]),
        stop=dict(gap=5),
    )
    last = 2**64 - 1
    together = run("scan", **keys, seed=last, repeats=3, loop=dict(plugin="scan", max_iterations=9))
    in_turn = run("while", **keys, seed=last, repeats=3, loop=dict(max_iterations=9))
    assert history("scan") == history("while") and together["repeats"] == in_turn["repeats"]
    alone = [run(f"s{seed}", **keys, seed=seed, loop=dict(max_iterations=9)) for seed in (last, 0, 1)]
    for index, (repeat, single) in enumerate(zip(together["repeats"], alone)):
        assert (repeat["seed"], repeat["best"]) == (single["seed"], single["best"])
        assert history(f"scan/repeats/{index}") == history(f"s{single['seed']}")
    fitness = sorted(single["best"]["fitness"] for single in alone)
    assert together["success_rate"] == sum(s["stop_reason"] == "goal" for s in alone) / 3
    assert (together["spread"]["median"], together["best"]["fitness"]) == tuple(fitness[1:])
    assert len(table("scan/history.csv")) == together["iterations"]


def test_a_repeat_that_met_the_goal_outranks_a_fitter_one_that_did_not():
    keys = dict(task=dict(kind="boolean", gate="xor"), criterion="corr_fit", stop=dict(gap=4))
    found = run("out", model=MODEL, optimizer="genetic", **keys, repeats=12, loop=dict(max_iterations=1))
    assert found["stop_reason"] == "goal" and found["best"]["fitness"] < found["spread"]["max"]


def test_each_labelling_gets_its_attempts_until_it_is_solved():
    task = dict(kind="capacity", points=[2, 4], gap=1, attempts=2)
    keys = dict(model=MODEL, optimizer="genetic", loop=dict(max_iterations=3))
    found = run("out", task=task, **keys)
    rows = table("out/atlas.csv")
    assert [row["labelling"] for row in rows[:4]] == ["01", "10", "0001", "0010"]
    assert all((float(row["gap"]) >= 1) == (row["solved"] == "1") for row in rows)
    small, large = found["capacity"]
    assert (small["solved"], large["labellings"]) == (2, 14)
    assert large["solved"] == sum(row["solved"] == "1" for row in rows[2:])
    assert large["milestones"][-1][1] == large["solved"]

    hopeless = run("none", task=dict(task, gap=99), **keys)
    assert (hopeless["stop_reason"], hopeless["iterations"]) == ("iterations", 16 * 2 * 3)


@pytest.mark.parametrize("optimizer", ["genetic", "bayes", "atlas"])
def test_under_noise_a_labelling_is_not_solved_by_luck(optimizer):
    # On two points that differ in electrode 2 alone, this model's gap never passes 6.3 nA.
    task = dict(kind="capacity", points=2, gap=6.3, attempts=1)
    keys = dict(model=unruly("model", noise_std=1), optimizer=optimizer, loop=dict(max_iterations=100))
    assert run("hard", task=task, **keys)["capacity"][0]["solved"] == 0
    assert run("easy", task=dict(task, gap=2), **keys)["capacity"][0]["solved"] == 2


def test_ring_gaps_are_tried_from_wide_to_narrow_until_one_fails():
    task = dict(kind="ring", gap=[0, 0.95, 0.01], samples=100, attempts=2, accuracy=0.95)
    keys = dict(model=dict(plugin="hopping", acceptors=8), loop=dict(max_iterations=2))
    found = run("out", task=dict(task, accuracy=0.5), **keys)
    assert [entry["gap"] for entry in found["gaps"]] == [0.95, 0.01, 0]
    tried = [entry for entry in found["gaps"] if entry["attempts"]]
    assert all(entry["separated"] == (entry["validation_accuracy"] >= 0.5) for entry in tried)
    assert found["narrowest_gap"] == min(entry["gap"] for entry in tried if entry["separated"])
    assert task["gap"][found["stage"]] == found["narrowest_gap"]

    failed = run("odd", task=dict(task, gap=[0.02, 0], accuracy=1), model=MODEL, loop=keys["loop"])
    assert [entry["attempts"] for entry in failed["gaps"]] == [2, 0]
    assert failed["narrowest_gap"] is None
