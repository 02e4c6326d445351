"""matevo train: its arithmetic, its splits, its schedules, and stopping."""

import io
import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from checkpoints import forward, read_safetensors
from runner import BUILD, SOURCE, config, matevo, result, run, start, table, wait_until


def chip(volts):
    return np.stack([40 + 30 * np.sin(2 * volts[:, 0]) * volts[:, 1], 20 * volts[:, 1] ** 2], axis=1)


def points(count, seed=0):
    return np.random.default_rng(seed).uniform([-1, 0.5], [1, 1.5], (count, 2))


def save(volts, readouts=1):
    np.save("data.npy", np.hstack([volts, chip(volts)[:, :readouts]]))


def train(out="out", device={}, **options):
    defaults = {"data": "data.npy", "hidden": [16, 16], "epochs": 3, "threads": 1}
    return run(out, "train", device=device, train={**defaults, **options})


def predict(folder, volts):
    layers, metadata = read_safetensors(Path(folder, "surrogate.safetensors"))
    return forward(layers, volts, metadata["activation"]) * json.loads(metadata["amplification"])


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("activation", ["relu", "elu", "tanh", "sigmoid", "hard_tanh"])
def test_it_learns_and_reports_the_error_that_new_points_have(activation):
    save(points(3000), readouts=2)
    ranges = [[-1, 1], [0.5, 1.5]]
    options = dict(activation=activation, epochs=40, batch_size=70, learning_rate=0.03)
    outcome = train(device={"ranges": ranges}, **options)
    fresh = points(2000, seed=1)
    error = rms(predict("out", fresh) - chip(fresh))
    assert error < 0.06 * outcome["current_std"]
    assert outcome["rmse"]["test"] == pytest.approx(error, rel=0.25)
    pairs = np.loadtxt("out/predictions.csv", delimiter=",", skiprows=1)
    assert rms(pairs[:, ::2] - pairs[:, 1::2]) == pytest.approx(outcome["rmse"]["test"], rel=1e-4)


def test_a_step_of_adam_goes_down_the_true_gradient():
    """Adam's first step moves every parameter by the rate, against the sign of its gradient."""
    volts = points(300)
    volts = (volts - volts.mean(axis=0)) / volts.std(axis=0)
    save(volts)
    options = dict(activation="tanh", epochs=1, split=[1], batch_size=300, schedule="constant")
    train("before", learning_rate=1e-30, **options)
    train("after", learning_rate=1e-3, **options)
    before, metadata = read_safetensors(Path("before/surrogate.safetensors"))
    after, _ = read_safetensors(Path("after/surrogate.safetensors"))
    layers = [tuple(array.astype("f8") for array in layer) for layer in before]
    targets = chip(volts)[:, :1] / json.loads(metadata["amplification"])

    def loss_at(array, index, shift):
        array[index] += shift
        loss = np.mean((forward(layers, volts, "tanh") - targets) ** 2)
        array[index] -= shift
        return loss

    for array, moved in zip(sum(layers, ()), sum(after, ())):
        for index in np.ndindex(array.shape):
            slope = (loss_at(array, index, 1e-5) - loss_at(array, index, -1e-5)) / 2e-5
            if abs(slope) > 1e-5:
                assert moved[index] - array[index] == pytest.approx(-1e-3 * np.sign(slope), rel=0.01)


def test_threads_do_not_change_the_file():
    save(points(3000))
    for threads in (1, 3):
        train(f"on{threads}", batch_size=700, threads=threads)
    files = [Path(f"on{threads}/surrogate.safetensors").read_bytes() for threads in (1, 3)]
    assert files[0] == files[1]


def test_waves_are_split_in_blocks_and_random_points_are_not():
    save(points(5000))
    outcome = train("random", epochs=1)
    assert outcome["block"] == 1
    assert [outcome["readings"][share] for share in ("train", "validation", "test")] == [4000, 500, 500]

    volts = np.sin(np.outer(np.arange(5000), np.sqrt([2, 3])) / 50)
    np.save("data.npy", np.column_stack([volts, np.arange(5000)]))
    assert train("waves", epochs=1)["block"] == 100
    rows = [round(float(row["measured_0"])) for row in table("waves/predictions.csv")]
    assert len(rows) == 500 and len({row // 100 for row in rows}) == 5


def test_cosine_ends_at_a_hundredth_and_an_extension_keeps_the_schedule():
    save(points(1000))
    train(epochs=4, learning_rate=0.01)
    assert "has ended" in matevo("resume", "out").stdout
    matevo("resume", "out", "--set", "train.epochs=6")
    rates = [float(row["learning_rate"]) for row in table("out/history.csv")]
    assert rates == pytest.approx([0.00855, 0.00505, 0.00155, 1e-4, 1e-4, 1e-4], rel=1e-3)


def test_a_stalled_training_halves_its_rate_stops_and_keeps_its_best():
    np.save("data.npy", np.random.default_rng(0).normal(size=(200, 6)))
    outcome = train(epochs=500, patience=12, schedule="plateau", batch_size=16, learning_rate=0.02)
    assert outcome["stop_reason"] == "patience" and outcome["epochs"] == outcome["best_epoch"] + 12
    history = table("out/history.csv")
    rates = [float(row["learning_rate"]) for row in history]
    assert rates[-1] == rates[-12] / 4
    assert outcome["rmse"]["validation"] == min(float(row["validation_rmse"]) for row in history)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_training_resumes_to_the_same_bytes(stop):
    save(points(3000))
    options = dict(data="data.npy", hidden=[8], batch_size=500, schedule_epochs=20, patience=0)
    path = config(train={**options, "epochs": 10**9}, checkpoint={"seconds": 0})
    process = start("train", path, "--out", "cut", "--quiet")
    try:
        wait_until(Path("cut/surrogate.safetensors").exists)
    finally:
        process.send_signal(stop)
        process.communicate()
    epochs = len(table("cut/history.csv")) + 3
    matevo("resume", "cut", "--set", f"train.epochs={epochs}", "--set", "checkpoint.seconds=5")
    train("whole", **options, epochs=epochs)
    for name in ("surrogate.safetensors", "history.csv"):
        assert Path("cut", name).read_bytes() == Path("whole", name).read_bytes()


@pytest.mark.parametrize("readings", [np.ones((50, 3)).cumsum(0), np.ones((500, 5)).cumsum(0)])
def test_resuming_on_other_readings_is_refused(readings):
    save(points(500))
    train()
    np.save("data.npy", readings)
    assert "(train.data) has changed" in matevo("resume", "out", "--set", "train.epochs=9", status=2).stderr
    assert result("out")["epochs"] == 3


def test_divergence_is_a_failure_that_says_what_to_do():
    save(points(500))
    options = dict(data="data.npy", hidden=[30] * 20, learning_rate=10, schedule="constant")
    done = matevo("train", config(train=options), "--out", "out", status=1)
    assert "lower train.learning_rate" in done.stderr and result("out")["stop_reason"] == "failed"


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"split": [0.8, 0.1]}, "add up to 1"),
        ({"split": [0, 0.5, 0.5]}, "the first cannot be 0"),
        ({"block": 400}, "only 2 blocks"),
        ({"hidden": [16000, 16000]}, "the limit is 10000000"),
        ({"model": "hopping"}, "cannot be trained"),
    ],
)
def test_impossible_options_are_refused_before_anything_is_made(options, cause):
    save(points(500))
    done = matevo("train", config(train={"data": "data.npy", **options}), "--out", "out", status=2)
    assert cause in done.stderr and not Path("out").exists()


def test_the_shipped_surrogate_matches_the_default_chip():
    run("chip", "sample", seed=7, sample={"points": 300})
    path = SOURCE / "configs" / "xor-mlp.yaml"
    samples = np.load("chip/samples.npy")
    np.savetxt("points.csv", samples[:, :7], delimiter=",")
    text = matevo("eval", path, "--points", "points.csv").stdout
    assert rms(np.loadtxt(io.StringIO(text), skiprows=1) - samples[:, 7]) < 0.1
    assert "# sample: 200000" in matevo("check", path.with_name("hopping-surrogate.yaml")).stdout


def test_mlp_does_not_link_openblas():
    command = ["readelf", "--dynamic", BUILD / "lib/matevo/model/mlp.so"]
    needed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "libc.so" in needed and "blas" not in needed
