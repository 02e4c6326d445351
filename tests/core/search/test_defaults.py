"""The optimizer, the criterion and the bound of a config that leaves them out."""

from pathlib import Path

import pytest
import yaml
from runner import config, history, matevo, result, run, unruly

MODEL, NOISY = unruly("model"), unruly("model", noise_std=0.1)
XOR, RING = dict(kind="boolean", gate="xor"), dict(kind="ring", samples=100)
CAPACITY = dict(kind="capacity", points=[3, 4])


def recorded(folder):
    return yaml.safe_load(Path(folder, "config.yaml").read_text())


@pytest.mark.parametrize(
    "keys, optimizer, criterion, bound",
    [
        (dict(task=XOR, stop=dict(gap=1)), "bayes", "corrsig_fit", 1000),
        (dict(task=XOR, robust=dict(volts=0.01)), "bayes", "corrsig_fit", 1000),
        (dict(task=XOR), "adam", "corrsig_fit", 200),
        (dict(task=XOR, stop=dict(evaluations=50)), "bayes", "corrsig_fit", None),
        (dict(task=RING), "adam", "fisher_fit", 200),
        (dict(task=RING, model=NOISY), "bayes", "fisher_fit", 1000),
        (dict(task=RING, stop=dict(fitness=0.5, seconds=9)), "adam", "corrsig_fit", None),
        (dict(task=dict(kind="table", file="real.csv")), "adam", "mse", 200),
        (dict(task=dict(XOR, gate="all"), model=NOISY), "atlas", "corrsig_fit", 200),
        (dict(task=XOR, optimizer=dict(partition=[1, 3]), criterion="gap"), "genetic", "gap", 100),
        (dict(task=XOR, loop=dict(max_iterations=7), stop=dict(seconds=9)), "adam", "corrsig_fit", 7),
        # One search would take a budget that others must share.
        (dict(task=CAPACITY, stop=dict(seconds=9)), "atlas", "corrsig_fit", 200),
        (dict(task=CAPACITY, optimizer="genetic", stop=dict(evaluations=99)), "genetic", "corrsig_fit", 100),
        (dict(task=XOR, repeats=2, stop=dict(seconds=9)), "adam", "corrsig_fit", 200),
    ],
)
def test_check_shows_the_choices(keys, optimizer, criterion, bound):
    Path("real.csv").write_text("x0,x1,target\n0,0,0.5\n1,1,2.1\n1,0,-0.3\n")
    text = matevo("check", config(**{"model": MODEL, **keys})).stdout
    shown = yaml.safe_load(text)
    assert (shown["optimizer"]["plugin"], shown["criterion"]["plugin"]) == (optimizer, criterion)
    assert shown["loop"].get("max_iterations") == bound
    assert (f"# The optimizer is {optimizer}, the default" in text) == ("optimizer" not in keys)


def test_a_budget_lifts_the_bound_and_a_larger_one_goes_on():
    keys = dict(model=MODEL, task=XOR, optimizer=dict(partition=[1, 1]))
    whole = run("whole", **keys, stop=dict(evaluations=600))
    assert (whole["stop_reason"], whole["iterations"]) == ("evaluations", 300)
    assert recorded("whole")["optimizer"]["generations"] == 100
    run("parts", **keys, stop=dict(evaluations=100))
    matevo("resume", "parts", "--set", "stop=null")
    assert result("parts")["iterations"] == 100
    matevo("resume", "parts", "--set", "stop.evaluations=600", "--set", "loop.max_iterations=null")
    assert history("parts") == history("whole")


def test_a_resumed_run_keeps_the_optimizer_that_was_chosen():
    path = config(model=MODEL, task=XOR, stop=dict(evaluations=20))
    assert "optimizer: bayes, the default for a small budget" in matevo("run", path, "--out", "out").stdout
    matevo("resume", "out", "--set", "stop={evaluations: 9000, gap: 1}")
    assert (result("out")["optimizer"], result("out")["stop_reason"]) == ("bayes", "goal")


def test_a_sweep_records_its_criterion():
    found = run("out", "sweep", model=MODEL, task=RING, sweep=dict(steps=3))
    assert found["criterion"]["name"] == recorded("out")["criterion"]["plugin"] == "fisher_fit"
