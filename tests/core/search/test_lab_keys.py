"""robust, device.inputs: best, device.resolution, pinned controls and start, for every optimizer."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from networks import classifier
from rehearsal import LIMITS, MODEL, journal
from runner import SOURCE, config, history, matevo, result, run, table, unruly
from solutions import GATE_POINTS, OPTIMIZERS, controls, currents, gap, solved_gaps

XOR, GOAL = dict(kind="boolean", gate="xor"), dict(correlation=0.95, gap=1)
USUAL = dict(model=MODEL, backend=dict(plugin="cpu", threads=1), task=XOR)
PINNED = [[-0.93, 0.97], [-1, 1], [-1, 1], [0.3, 0.3], [-1, 1], [-1, 1], [-1, 1]]
NETWORK = dict(task=dict(kind="table", file=SOURCE / "configs/iris.csv"), network=classifier(2, 3))


def search(out, **keys):
    return run(out, **{**USUAL, **keys})


def outputs_of(found):
    return currents(MODEL, found["device"], [found["best"]["controls"]], GATE_POINTS)[0]


def are_steps(volts, step):
    return all(abs(each / step - round(each / step)) < 1e-9 for each in volts)


def share_right(found, volts):
    """Of draws with an error on every electrode."""
    draw, best = random.Random(1).gauss, found["best"]
    first, *rest = best["controls"]
    rows = []
    for _ in range(500):
        errors = [draw(0, volts) for _ in range(7)]
        rows += [[v + e for v, e in zip([first, *point, *rest], errors)] for point in GATE_POINTS]
    Path("astray.csv").write_text("".join(",".join(map(repr, row)) + "\n" for row in rows))
    lines = matevo("eval", config(model=MODEL), "--points", "astray.csv").stdout.split()[1:]
    classes = [(float(line) > best["threshold"]) != best["inverted"] for line in lines]
    return sum(classes[i : i + 4] == [0, 1, 1, 0] for i in range(0, len(classes), 4)) / 500


@pytest.mark.parametrize("optimizer", sorted(set(OPTIMIZERS) - {"random"}))
def test_a_frail_gate_is_made_robust(optimizer):
    frail = search("frail", optimizer="random", seed=2, stop=GOAL)
    keys = dict(optimizer=optimizer, start="frail", stop=dict(GOAL, evaluations=60_000))
    sturdy = search("sturdy", robust=dict(volts=0.025), **keys)
    assert (sturdy["stop_reason"], sturdy["confirmed"]) == ("goal", True)
    assert share_right(sturdy, 0.025) >= 0.95 > share_right(frail, 0.025)


def test_robustness_that_is_out_of_reach_is_not_claimed_and_keeps_to_the_budget():
    found = search("out", robust=dict(volts=0.5), stop=dict(GOAL, evaluations=150))
    assert (found["stop_reason"], found["evaluations"], found["confirmed"]) == ("evaluations", 150, False)
    assert found["best"]["gap"] >= 1


def test_robustness_is_confirmed_under_noise():
    found = search("out", model=dict(MODEL, noise_std=0.2), robust=dict(volts=0.02), stop=GOAL)
    assert found["stop_reason"] == "goal" and share_right(found, 0.02) >= 0.95


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_controls_are_steps_of_the_source_and_a_pinned_one_stays(optimizer):
    device = dict(ranges=PINNED, resolution=0.05)
    found = search("out", optimizer=optimizer, device=device, loop=dict(max_iterations=15))
    rows = table("out/history.csv") + (table("out/atlas.csv") if optimizer == "atlas" else [])
    for volts in map(controls, rows):
        assert are_steps(volts, 0.05) and -0.9 <= volts[0] <= 0.95 and volts[1] == 0.3
    assert outputs_of(found) == pytest.approx(found["best"]["outputs"], abs=1e-3)


def test_labellings_hold_at_the_steps_that_are_reported():
    found = search("out", task=dict(XOR, gate="all"), device=dict(resolution=0.25), stop=dict(evaluations=200))
    gaps = solved_gaps("out", MODEL, GATE_POINTS)
    assert len(gaps) == found["capacity"][0]["solved"] >= 10 and min(gaps.values()) >= 0.999
    assert all(are_steps(controls(row), 0.25) for row in table("out/atlas.csv") if row["gap"])


def test_a_sweep_keeps_to_the_steps_and_the_pins():
    found = run("out", "sweep", **USUAL, device=dict(ranges=PINNED, resolution=0.3), sweep=dict(steps=3))
    assert found["evaluations"] == 3**4
    assert all(are_steps(controls(row), 0.3) for row in table("out/peaks.csv"))


def test_on_hardware_the_chip_gets_the_steps_that_are_reported(serve):
    instrument, park = serve(noise_std=0.1), [0, 0, 0, 0.3, 0, 0, 0]
    device = dict(LIMITS, ranges=PINNED, resolution=0.05, park=park, check=False)
    found = search("out", backend=instrument.backend(), device=device, stop=dict(GOAL, evaluations=200))
    assert (found["optimizer"], found["stop_reason"]) == ("bayes", "goal")
    assert are_steps([row[f"volts_{electrode}"] for row in journal("out") for electrode in (0, 3, 6)], 0.05)
    assert gap(outputs_of(found), "0110") >= 1


def test_every_job_keeps_the_controls_on_the_steps_of_a_bench(serve):
    instrument = serve()
    bench = dict(
        backend=instrument.backend(), device=dict(LIMITS, max_step=2, max_slew=1e5, resolution=0.25, check=False)
    )
    search("gate", stop=GOAL)
    search("net", **NETWORK, stop=dict(epochs=1), descent=dict(starts=1))
    run("sampled", "sample", **bench, sample=dict(points=20))
    search("twinned", **bench, twin=MODEL["file"], stop=dict(measurements=450), loop=dict(max_iterations=1))
    for folder in ("gate", "net"):
        done = matevo(
            "validate", folder, "--on", config(**bench), "--set", "stop.measurements=1500", "--out", f"{folder}-again"
        )
        assert done.stderr.count("rounded to device.resolution") == 1
        matevo("resume", f"{folder}-again")
    for folder in ("sampled", "twinned", "gate-again", "net-again"):
        assert are_steps([row[f"volts_{electrode}"] for row in journal(folder) for electrode in (0, 5, 6)], 0.25)
    assert (
        "cannot apply such errors"
        in matevo("check", config(**bench, task=XOR, robust=dict(volts=0.01)), status=2).stderr
    )


def test_a_network_is_trained_for_the_steps_and_holds_without_them():
    found = search("out", **NETWORK, device=dict(resolution=0.5), descent=dict(starts=1, epochs=100))
    assert are_steps(np.ravel(found["network"]["layers"][2]["volts"]), 0.5) and found["best"]["accuracy"] > 0.8
    matevo("validate", "out", "--on", config(model=MODEL), "--out", "again")
    assert Path("again/predictions.csv").read_text() == Path("out/predictions.csv").read_text()


def test_a_step_in_millivolts_is_noticed():
    assert "nothing to search" in matevo("check", config(**USUAL, device=dict(resolution=5))).stderr


def test_a_gate_that_fails_is_not_said_to_tolerate_anything():
    found = search("out", optimizer="random", criterion="mse", stop=dict(evaluations=1))
    assert found["best"]["accuracy"] < 1 and "tolerance" not in found


def test_a_twin_tries_its_start_first():
    earlier = search("earlier", stop=dict(correlation=0.99, gap=3))["best"]
    same = search("same", twin="new", start="earlier", stop=GOAL)
    assert (same["measurements"], same["best"]["controls"]) == (4, pytest.approx(earlier["controls"]))
    wider = search("wider", twin=MODEL["file"], start="earlier", stop=dict(gap=99, measurements=500))
    assert wider["twin"]["rounds"] > 0 and wider["best"]["fitness"] >= earlier["fitness"]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_search_begins_at_its_start_and_mends_a_gate_near_it(optimizer):
    earlier = search("earlier", stop=dict(correlation=0.99, gap=3))["best"]
    same = search("same", optimizer=optimizer, start="earlier", stop=GOAL)
    assert (same["evaluations"], same["best"]["controls"]) == (1, pytest.approx(earlier["controls"]))
    drifted = dict(result("earlier"), best=dict(controls=[volts - 0.04 for volts in earlier["controls"]]))
    Path("earlier/result.json").write_text(json.dumps(drifted))
    keys = dict(optimizer=optimizer, stop=dict(correlation=0.99, gap=2, evaluations=500), repeats=3)
    mended, fresh = search("mended", start="earlier", **keys), search("fresh", **keys)
    assert mended["success_rate"] == 1 and 3 < mended["evaluations"] < fresh["evaluations"]


def test_the_best_inputs_are_found_ranked_and_validated():
    found = search("out", device=dict(inputs="best"), criterion="gap", stop=dict(evaluations=500))
    ranking = found["ranking"]
    assert (found["evaluations"], found["stop_reason"]) == (500, "evaluations")
    assert len({tuple(entry["inputs"]) for entry in ranking}) == len(ranking) == 21
    assert [entry["gap"] for entry in ranking] == sorted((entry["gap"] for entry in ranking), reverse=True)
    assert ranking[0]["evaluations"] > 5 * ranking[-1]["evaluations"]
    assert found["device"]["inputs"] == ranking[0]["inputs"]
    assert outputs_of(found) == pytest.approx(found["best"]["outputs"], abs=1e-3)
    assert "the best input electrodes are {}, {}".format(*ranking[0]["inputs"]) in Path("out/report.html").read_text()
    matevo("validate", "out", "--on", "out.yaml", "--out", "again")
    again = search("again2", device=dict(inputs="best"), start="out", stop=dict(gap=ranking[0]["gap"] - 0.01))
    assert (again["device"]["inputs"], again["ranking"][0]["evaluations"]) == (ranking[0]["inputs"], 1)


def test_the_choice_of_inputs_resumes_exactly():
    keys = dict(model=unruly("model"), device=dict(inputs="best"), optimizer="bayes")
    whole = search("whole", **keys, stop=dict(evaluations=150))
    search("parts", **keys, stop=dict(evaluations=75))
    matevo("resume", "parts", "--set", "stop.evaluations=150")
    assert len(whole["ranking"]) == 6
    assert history("parts") == history("whole") and result("parts")["best"] == whole["best"]


def test_a_table_gets_as_many_inputs_as_it_has_columns():
    Path("three.csv").write_text("a,b,c,target\n-1,-1,1,0\n1,-1,-1,1\n-1,1,0,1\n1,1,1,0\n")
    device = dict(inputs="best", ranges=PINNED)
    found = search("out", task=dict(kind="table", file="three.csv"), device=device, stop=dict(gap=0.5))
    assert found["stop_reason"] == "goal" and len(found["ranking"]) == 20
    assert all(len(entry["inputs"]) == 3 and 3 not in entry["inputs"] for entry in found["ranking"])


@pytest.mark.parametrize(
    "keys, cause",
    [
        (dict(device=dict(inputs="bets")), "did you mean 'best'"),
        (dict(device=dict(inputs=[1, "best"])), "only on its own"),
        (dict(device=dict(inputs="best"), task=dict(XOR, gate="all")), "one set of targets"),
        (dict(device=dict(inputs="best", ranges=[[0, 0]] * 5 + [[-1, 1]] * 2)), "cannot choose 2 of 2"),
        (dict(device=dict(inputs=[1, 3], ranges=PINNED)), "electrode 3, which device.ranges pins"),
        (dict(device=dict(ranges=PINNED, resolution=0.25)), "range of electrode 3"),
        (dict(start="nowhere"), "start must name the folder of a run"),
        (dict(start="other"), "the inputs [0, 1]"),
        (dict(optimizer=dict(memory=50)), "options of 'genetic'"),
        (dict(NETWORK, optimizer="bayes"), "a network has descent"),
        (dict(NETWORK, device=dict(inputs="best")), "'best' only for one device"),
        (dict(NETWORK, device=dict(ranges=PINNED)), "electrode 3, which device.ranges pins"),
    ],
)
def test_bad_keys_are_refused(keys, cause):
    search("other", device=dict(inputs=[0, 1]), loop=dict(max_iterations=1))
    done = matevo("run", config(**{**USUAL, **keys}), "--out", "out", status=2)
    assert cause in done.stderr and "config.yaml" in done.stderr and not Path("out").exists()
