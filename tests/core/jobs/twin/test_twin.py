"""A twin from a bench to a result, and refitting a surrogate."""

import signal
from pathlib import Path

import numpy as np
import pytest
from ageing import aged
from checkpoints import random_layers, safetensors_bytes
from networks import classifier, fresh_ring_accuracy
from rehearsal import LIMITS, MODEL, XOR, journal
from runner import SOURCE, config, history, matevo, result, run, start, table, wait_until
from solutions import CAPACITY_POINTS, solved_gaps

OLD = MODEL["file"]
QUICK = dict(LIMITS, max_step=2, max_slew=1e5)
IRIS = dict(kind="table", file=SOURCE / "configs/iris.csv", target="species", split=[0.6, 0.2, 0.2])
NETWORK = dict(task=IRIS, network=classifier(2, 3), descent=dict(starts=1, epochs=90))


def currents(file, points):
    np.savetxt("points.txt", points)
    model = config("model.yaml", model=dict(plugin="mlp", file=file))
    return np.array(matevo("eval", model, "--points", "points.txt").stdout.split()[1:], float)


def error(file, other, points):
    return np.sqrt(np.mean((currents(file, points) - currents(other, points)) ** 2))


def test_a_refit_learns_where_there_are_readings_and_remembers_elsewhere():
    chip = aged(OLD, 1)["file"]
    points = np.random.default_rng(0).uniform(-1, 1, (2400, 7))
    near, far = points[points[:, 0] > 0.4], points[points[:, 0] < 0]
    np.save("readings.npy", np.column_stack([near[:500], currents(chip, near[:500]) + 1]))
    found = run("out", "train", train=dict(data="readings.npy", start=OLD, hidden=[3], epochs=40, learning_rate=1e-3))
    refitted = "out/surrogate.safetensors"
    assert np.mean(currents(refitted, near[500:]) - currents(chip, near[500:])) == pytest.approx(1, abs=0.1)
    assert error(refitted, OLD, far) < 0.2
    assert found["network"]["hidden"] != [3]


def test_a_surrogate_of_another_device_is_refused():
    Path("small.safetensors").write_bytes(safetensors_bytes(random_layers([3, 4, 1])))
    np.save("readings.npy", np.random.default_rng(0).uniform(-1, 1, (50, 8)))
    file = config(task=XOR, twin="small.safetensors", train=dict(data="readings.npy", start="small.safetensors"))
    for job in ("run", "train"):
        assert "has 3 electrodes" in matevo(job, file, "--out", "out", status=2).stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "keys, said",
    [
        (dict(task=XOR, twin="absent.safetensors"), "absent.safetensors"),
        (dict(task=XOR, twin="New", optimizer="atlas"), "leave the optimizer out"),
        (dict(task=XOR, twin="new", stop=dict(measurements=50)), "must be at least"),
        (dict(task=XOR, twin="."), "is a folder"),
        (
            dict(task=dict(kind="ring"), device=dict(inputs="best"), twin="new", stop=dict(measurements=5000)),
            "teach the twin",
        ),
        (dict(NETWORK, twin="new", stop=dict(measurements=50)), "at least 1000"),
    ],
)
def test_what_a_twin_cannot_do_is_refused(keys, said):
    assert said in matevo("check", config(**keys), status=2).stderr


def test_a_ring_is_confirmed_on_a_chip_that_has_aged():
    chip = aged(OLD, 2, noise=0.01)
    stop = dict(accuracy=0.85, measurements=5000)
    found = run("out", model=chip, twin=OLD, task=dict(kind="ring", gap=0.5, samples=200), stop=stop)
    assert found["confirmed"] and found["measurements"] <= 5000
    assert fresh_ring_accuracy("out", 0.5, "--on", config("chip.yaml", model=chip)) > 0.8
    assert found["twin"]["predicted"]["fitness"] != found["best"]["fitness"]
    points = np.random.default_rng(0).uniform(-1, 1, (500, 7))
    assert error("out/surrogate.safetensors", chip["file"], points) < error(OLD, chip["file"], points) / 2
    assert "Predicted by the twin" in Path("out/report.html").read_text()


def test_labellings_are_solved_on_the_chip():
    chip = aged(OLD, 3, noise=0.01)
    found = run("out", model=chip, twin=OLD, task=dict(kind="capacity", points=2, gap=0.3))
    gaps = solved_gaps(Path("out"), dict(chip, noise_std=0), CAPACITY_POINTS[:2])
    assert found["capacity"][0]["solved"] == len(gaps) == 2 and min(gaps.values()) >= 0.3


@pytest.mark.parametrize("twin", ["new", OLD])
def test_a_pinned_electrode_stays_pinned(twin):
    device = dict(ranges=[[0.2, 0.2]] + [[-1, 1]] * 6)
    found = run(
        "out",
        model=MODEL,
        device=device,
        twin=twin,
        task=dict(kind="boolean", gate="and"),
        stop=dict(gap=0.3, measurements=1000),
    )
    assert found["stop_reason"] == "goal" and found["best"]["controls"][0] == 0.2


def test_a_network_is_not_replaced_by_one_that_the_chip_finds_worse():
    run("out", model=dict(MODEL, noise_std=0.02), twin="new", **NETWORK, stop=dict(measurements=2500))
    whole = [row for row in table("out/history.csv") if row["rows"] == "90" and row["kept"] == "1"]
    assert float(whole[-1]["accuracy"]) >= max(float(row["accuracy"]) for row in whole) - 2.1 / 90


def test_a_network_learns_on_a_model_without_gradients():
    found = run("out", model="hopping", twin=OLD, **NETWORK, stop=dict(measurements=1500))
    assert found["best"]["accuracy"] > 0.8 and found["measurements"] <= 1500


@pytest.mark.parametrize(
    "keys",
    [dict(task=XOR, stop=dict(gap=50, measurements=700)), dict(NETWORK, stop=dict(measurements=1200))],
    ids=["node", "network"],
)
def test_no_reading_is_lost_or_taken_twice(serve, keys):
    whole, broken = serve(), serve()
    keys = dict(keys, twin=OLD, device=QUICK)
    run("whole", backend=whole.backend(), **keys)
    process = start("run", config(backend=broken.backend(), checkpoint=dict(seconds=0), **keys), "--out", "out")
    wait_until(lambda: Path("out/twin.csv").exists() and len(table("out/twin.csv")) > 0)
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert result("out")["stop_reason"] == "interrupted"
    matevo("resume", "out")
    assert history("out") == history("whole") and table("out/twin.csv") == table("whole/twin.csv")
    assert Path("out/surrogate.safetensors").read_bytes() == Path("whole/surrogate.safetensors").read_bytes()
    assert len(journal("out")) == result("out")["measurements"] <= keys["stop"]["measurements"]
    assert len(broken.events("read")) == len(whole.events("read"))
    broken.assert_unharmed(**QUICK)


def test_the_chip_is_parked_while_the_twin_thinks(serve):
    instrument = serve()
    found = run("out", backend=instrument.backend(), device=QUICK, twin=OLD, task=XOR, stop=dict(measurements=600))
    volts, rests = {}, 0
    for row in instrument.events("set"):
        biased = any(volts.values())
        volts[row["channel"]] = float(row["value"])
        rests += biased and not any(volts.values())
    assert rests > found["twin"]["rounds"] > 1
