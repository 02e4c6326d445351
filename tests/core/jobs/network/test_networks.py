"""Networks from a config to their predictions."""

import signal
from pathlib import Path

import numpy as np
import pytest
from checkpoints import read_tensors
from networks import TWO_TWO_ONE, bars, classifier, conv, dnpu, linear, predicted
from rehearsal import LIMITS, MODEL, journal
from runner import SOURCE, config, history, matevo, result, run, start, table, wait_until

IRIS_FILE = SOURCE / "configs/iris.csv"
IRIS = dict(kind="table", file=IRIS_FILE, target="species", split=[0.6, 0.2, 0.2])
RING = dict(kind="ring", samples=100)
BRIEF = dict(descent=dict(starts=2), stop=dict(epochs=120))


def iris(out="out", **keys):
    return run(out, **{"model": MODEL, "task": IRIS, "network": classifier(4, 3), **BRIEF, **keys})


def parameters(folder):
    return (Path(folder) / "parameters.safetensors").read_bytes()


def test_iris_is_learnt_and_its_parameters_give_its_outputs():
    found = iris()
    assert found["best"]["test_accuracy"] >= 0.9 and found["classes"] == ["setosa", "versicolor", "virginica"]
    assert found["network"]["parameters"] == dict(chip=16, digital=107)
    assert np.sum(found["confusion"]["counts"]) == 30
    tensors, _ = read_tensors(Path("out/parameters.safetensors"))

    def normalised(signals, k):
        return (signals - tensors[f"{k}.mean"]) / np.sqrt(tensors[f"{k}.variance"] + 1e-5) * tensors[
            f"{k}.weight"
        ] + tensors[f"{k}.bias"]

    low, high = np.transpose(found["task"]["spans"])
    inputs = np.clip(
        2 * (np.loadtxt(IRIS_FILE, delimiter=",", skiprows=1, usecols=range(4)) - low) / (high - low) - 1, -1, 1
    )
    volts = np.empty((150, 4, 7))
    volts[..., [2, 3, 4]] = np.clip(normalised(inputs @ tensors["0.weight"].T + tensors["0.bias"], 1), -1, 1).reshape(
        150, 4, 3
    )
    volts[..., [0, 1, 5, 6]] = tensors["2.controls"]
    np.savetxt("points.txt", volts.reshape(-1, 7))
    currents = np.array(matevo("eval", "out.yaml", "--points", "points.txt").stdout.split()[1:], float)
    outputs = normalised(currents.reshape(150, 4), 3) @ tensors["4.weight"].T + tensors["4.bias"]
    rows = predicted("out", IRIS_FILE)
    np.testing.assert_allclose([[float(row[f"output_{i}"]) for i in range(3)] for row in rows], outputs, atol=2e-3)
    assert [row["predicted"] for row in rows] == [row["predicted"] for row in table("out/predictions.csv")]
    assert {"network", "confusion", "accuracy", "voltages-2"} <= {path.stem for path in Path("out/figures").iterdir()}


def test_digital_layers_that_threads_share_give_the_same_bytes():
    network = [linear(130), "batch_norm", linear(300), "batch_norm", dnpu(100, inputs=[2, 3, 4]), linear(1)]
    keys = dict(model=MODEL, task=dict(RING, samples=150), network=network, descent=dict(starts=1, epochs=2))
    for threads in (1, 3):
        run(f"on{threads}", **keys, backend=dict(plugin="cpu", threads=threads))
    assert parameters("on1") == parameters("on3")


@pytest.mark.parametrize("noise", [0, 0.1])
def test_threads_and_interruptions_change_nothing(noise):
    keys = dict(
        model=dict(MODEL, noise_std=noise),
        task=RING,
        network=TWO_TWO_ONE,
        descent=dict(starts=3, batch_size=25, epochs=60),
    )
    whole = run("whole", **keys, backend=dict(plugin="cpu", threads=1))
    process = start(
        "run", config(**keys, backend=dict(plugin="cpu", threads=3), checkpoint=dict(seconds=0)), "--out", "out"
    )
    wait_until(lambda: Path("out/history.csv").exists() and len(table("out/history.csv")) > 1)
    process.send_signal(signal.SIGKILL if noise else signal.SIGINT)
    process.communicate()
    matevo("resume", "out", "--set", "checkpoint.seconds=5")
    assert (parameters("out"), history("out"), result("out")["best"]) == (
        parameters("whole"),
        history("whole"),
        whole["best"],
    )
    assert "already finished" in matevo("resume", "out").stdout
    matevo("resume", "out", "--set", "stop.epochs=70")
    assert result("out")["epochs"] == 70


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_goal_of_accuracy_ends_the_training(noise):
    found = iris(model=dict(MODEL, noise_std=noise), stop=dict(accuracy=0.9, epochs=200))
    assert found["stop_reason"] == "goal" and found["epochs"] < 200 and found.get("confirmed", True)


def test_values_are_fitted_in_their_own_units():
    x = np.random.default_rng(0).uniform(-1, 1, (80, 2))
    columns = np.column_stack([x, 5000 + 300 * x[:, 0], 1e-9 * (2 + x[:, 1])])
    np.savetxt("data.csv", columns, delimiter=",", header="a,b,large,small", comments="")
    task = dict(kind="table", file="data.csv", inputs=["a", "b"], split=[0.8, 0.2])
    file = config(
        model=MODEL, task=dict(task, target="large"), network=[dnpu(1), "scale"], descent=dict(starts=4, epochs=300)
    )
    assert "values to fit" in matevo("run", file, "--out", "one").stdout
    assert result("one")["best"]["validation_rmse"] < 0.7 * np.std(columns[:, 2])
    run(
        "two",
        model=MODEL,
        task=dict(task, target=["large", "small"]),
        network=[dnpu(6), "batch_norm", linear(2)],
        **BRIEF,
    )
    fitted = [[float(row[f"predicted_{i}"]) for i in range(2)] for row in predicted("two", "data.csv")]
    assert np.all(np.std(fitted - columns[:, 2:], axis=0) < 0.4 * np.std(columns[:, 2:], axis=0))


def test_another_criterion_with_a_gradient_trains_a_network():
    best = run("out", model=MODEL, task=RING, network=TWO_TWO_ONE, criterion="fisher", **BRIEF)["best"]
    assert best["fitness"] < -3 and best["accuracy"] > 0.9


def test_images_gzipped_or_not():
    layers = [conv(2, 2, [2, 3], padding=1), "batch_norm", "relu", "pool", linear(3)]
    for name, ending in [("plain", ""), ("packed", ".gz")]:
        found = run(
            f"{name}-out",
            model=MODEL,
            task=bars(name, ending=ending),
            network=layers,
            descent=dict(batch_size=20),
            stop=dict(epochs=4),
        )
        assert found["best"]["test_accuracy"] > 0.9 and np.sum(found["confusion"]["counts"]) == 40
    assert parameters("plain-out") == parameters("packed-out")
    assert [row["predicted"] for row in predicted("plain-out", "packed/t10k-images-idx3-ubyte.gz")][:3] == [
        "3",
        "5",
        "7",
    ]
    cut = Path("plain/train-images-idx3-ubyte")
    cut.write_bytes(cut.read_bytes()[:-1])
    assert "train-images-idx3-ubyte: truncated" in matevo("check", "plain-out.yaml", status=2).stderr


def test_the_lenet_of_brains_py_can_be_written():
    five = [0, 1, 2, 3, 4]
    layers = [
        conv(6, 5, five),
        "batch_norm",
        "relu",
        "pool",
        conv(16, 5, five),
        "batch_norm",
        "relu",
        "pool",
        linear(120),
        "relu",
        linear(84),
        "relu",
        linear(3),
    ]
    task = dict(bars("digits", side=28, counts=(3, 3)), validation=0)
    said = matevo("check", config(model=MODEL, task=task, network=layers)).stdout
    assert "layer 4, conv: 6 x 12 x 12 to 16 x 8 x 8" in said and "48000 device evaluations a row" in said


@pytest.mark.parametrize(
    "keys, said",
    [
        (dict(network=[dnpu(3), linear(3)]), "layer 0 (dnpu): it gets 4 signals, but 3 nodes of 2 inputs take 6"),
        (dict(network=[dnpu(2)]), "gives 2 signals, but the task's 3 classes need 3"),
        (dict(network=["pool"]), "layer 0 (pool): it takes an image, but gets a row of 4 signals"),
        (dict(network=["batchnorm"]), "did you mean 'batch_norm'"),
        (dict(network=[dnpu(2, inputs=[1, 7]), linear(3)]), "from 0 to 6"),
        (dict(model="hopping"), "matevo sample"),
        (dict(criterion="accuracy_fit"), "has no gradient"),
        (dict(stop=dict(gap=1)), "needs two classes"),
    ],
)
def test_what_cannot_be_trained_is_refused(keys, said):
    file = config(**{"model": MODEL, "task": IRIS, "network": classifier(4, 3), **keys})
    assert said in matevo("run", file, "--out", "out", status=2).stderr and not Path("out").exists()


def test_one_chip_plays_every_node_through_the_guard(serve):
    iris()
    instrument = serve(noise_std=0.01)
    device = dict(LIMITS, max_step=1)
    bench = config("bench.yaml", backend=instrument.backend(), device=device)
    on_chip = predicted("out", IRIS_FILE, "--on", bench)
    same = [a["predicted"] == b["predicted"] for a, b in zip(on_chip, predicted("out", IRIS_FILE))]
    assert len(same) == 150 and np.mean(same) > 0.97
    said = matevo("validate", "out", "--on", bench, "--out", "check").stdout
    assert "holds" in said and result("check")["holds"] and result("check")["measured"]["test_accuracy"] >= 0.9
    assert len(journal("check")) == result("check")["measurements"]
    instrument.assert_unharmed(max_step=1)
    inverted = config("inverted.yaml", backend=instrument.backend(), device=dict(device, inverted=True))
    matevo("validate", "out", "--on", inverted, "--out", "broken", "--set", "stop.measurements=800")
    assert result("broken")["holds"] is False and result("broken")["measurements"] <= 800
    assert (
        "takes 600 readings"
        in matevo(
            "check", config(task=IRIS, network=classifier(4, 3), backend=instrument.backend(), device=device)
        ).stdout
    )


def test_predict_applies_one_device_s_solution_without_its_data():
    Path("rows.csv").write_text("length,width,grade\n41,7.5,low\n44,9,high\n58,7.1,high\n61,9.4,low\n")
    found = run("out", model=MODEL, task=dict(kind="table", file="rows.csv"), stop=dict(gap=1))
    Path("rows.csv").unlink()
    Path("new.csv").write_text("width;length\n9;44\n7,5;41\n")
    rows = predicted("out", "new.csv")
    assert [row["predicted"] for row in rows] == ["high", "low"]
    assert float(rows[0]["output"]) == pytest.approx(found["best"]["outputs"][1])
    Path("new.csv").write_text("width;length\n9;44\n75;410\n")
    assert "first in row 1, where 'length' is 410" in matevo("predict", "out", "--data", "new.csv").stderr


@pytest.mark.parametrize("epochs, batch", [(None, 128), (1, 32), (20, 60), (100, 128)])
def test_a_short_budget_gets_smaller_batches(epochs, batch):
    keys = dict(model=MODEL, task=dict(kind="ring", samples=5000), network=TWO_TWO_ONE, stop=dict(epochs=epochs))
    assert f"batch_size: {batch}\n" in matevo("check", config(**keys)).stdout
