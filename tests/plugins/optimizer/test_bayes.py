"""bayes in whole experiments. What holds for every optimizer is tested with the others."""

import statistics

import pytest
from rehearsal import MODEL
from runner import history, matevo, reference, run, unruly
from solutions import GATE_POINTS, currents, gap

XOR, GOAL = dict(kind="boolean", gate="xor"), dict(correlation=0.95, gap=1)


def search(out, model=MODEL, optimizer="bayes", task=XOR, **keys):
    return run(out, model=model, backend=dict(plugin="cpu", threads=1), task=task, optimizer=optimizer, **keys)


def assert_all_hold(found, model):
    genomes = [repeat["best"]["controls"] for repeat in found["repeats"]]
    assert found["success_rate"] == 1
    for outputs in currents(model, found["device"], genomes, GATE_POINTS):
        assert gap(outputs, "0110") >= 0.999 and statistics.correlation(outputs, [0, 1, 1, 0]) >= 0.9499


@pytest.mark.parametrize("noise, most", [(0, 30), (0.1, 50)])
def test_a_gate_takes_few_evaluations_and_holds(noise, most):
    found = search("out", dict(MODEL, noise_std=noise), stop=dict(GOAL, evaluations=300), repeats=9)
    assert_all_hold(found, MODEL)
    assert statistics.median(repeat["evaluations"] for repeat in found["repeats"]) <= most


def test_the_size_of_the_currents_does_not_matter():
    large, small = (search(f"x{k}", dict(MODEL, amplification=k), stop=dict(correlation=0.99)) for k in (64, 1 / 64))
    assert (large["stop_reason"], large["best"]["controls"]) == ("goal", small["best"]["controls"])


def test_a_measured_chip_that_clips_gives_a_gate_within_its_limits():
    model = dict(plugin="mlp", file=reference("surrogates/dnpu-2020.safetensors"))
    found = search("out", dict(model, clipping=[-8, 8]), stop=dict(GOAL, evaluations=300), repeats=4)
    assert_all_hold(found, model)
    assert all(abs(output) < 8 for repeat in found["repeats"] for output in repeat["best"]["outputs"])


@pytest.mark.parametrize("goal", [dict(fitness=0.95), dict(accuracy=1), dict(fitness=0.95, gap=1)])
def test_other_goals_are_claimed_and_confirmed_under_noise(goal):
    found = search("out", unruly("model", noise_std=0.2), stop=dict(goal, evaluations=200), repeats=3)
    assert found["success_rate"] == 1 and found["confirmed"]


def test_a_goal_out_of_reach_is_never_confirmed_by_luck():
    # This model's gap for XOR stays below 6 nA.
    found = search("out", unruly("model", noise_std=1), stop=dict(gap=6, evaluations=150), repeats=3)
    assert found["success_rate"] == 0 and found["evaluations"] == 450


def test_climbers_take_over_and_resume_exactly():
    keys = dict(optimizer=dict(plugin="bayes", patience=4), stop=dict(correlation=0.999, gap=5))
    whole = search("whole", **keys)
    assert whole["stop_reason"] == "goal" and whole["evaluations"] > 100 * (whole["iterations"] - 4) > 800
    search("parts", loop=dict(max_iterations=8), **keys)
    matevo("resume", "parts", "--set", "loop.max_iterations=1000")
    assert history("parts") == history("whole")
