"""matevo sample: its patterns, its files, drift, and stopping."""

import json
import signal
from pathlib import Path

import numpy as np
import pytest
from checkpoints import forward, random_layers, safetensors_bytes
from runner import config, matevo, result, run, start, table, wait_until

LAYERS = random_layers([3, 8, 2])
RANGES = np.array([[-1.2, 0.6], [0.25, 0.75], [-1, 1]])
MODEL = {"plugin": "mlp", "file": "chip.safetensors"}


@pytest.fixture(autouse=True)
def chip(in_scratch_folder):
    Path(MODEL["file"]).write_bytes(safetensors_bytes(LAYERS, voltage_ranges=str(RANGES.tolist())))


def shares(out="out", seed=1, **sample):
    """Samples, and returns where each voltage lies in its range, from 0 to 1."""
    run(out, "sample", model=MODEL, seed=seed, sample=sample)
    return (np.load(f"{out}/samples.npy")[:, :3] - RANGES[:, 0]) / np.ptp(RANGES, axis=1)


def test_the_files_open_in_numpy_and_pandas_and_hold_the_device_s_currents():
    import pandas

    volts = shares(points=3000)
    assert 0 <= volts.min() < 0.01 and 0.99 < volts.max() <= 1
    assert np.allclose(np.cov(volts.T), np.eye(3) / 12, atol=0.006)
    samples = np.load("out/samples.npy")
    assert np.allclose(samples[:, 3:], forward(LAYERS, samples[:, :3]), atol=1e-5)
    frame = pandas.read_csv("out/samples.csv", float_precision="round_trip")
    assert list(frame) == ["voltage_0", "voltage_1", "voltage_2", "current_0", "current_1"]
    assert np.array_equal(frame.values, samples)
    assert result("out")["currents"][1]["std"] == pytest.approx(samples[:, 4].std())
    assert result("out")["measurements"] == 3000 + 2 * 32


def test_sobol_points_fill_every_cell_once_and_depend_on_the_seed():
    volts = shares(pattern="sobol", points=256)
    assert all(len(set((column * 256).astype(int))) == 256 for column in volts.T)
    assert len({tuple(cell) for cell in (volts[:, :2] * 16).astype(int)}) == 256
    assert not np.allclose(volts, shares("other", seed=2, pattern="sobol", points=256))


@pytest.mark.parametrize("pattern, wave", [("sine", np.sin), ("triangle", lambda x: np.arcsin(np.sin(x)) * 2 / np.pi)])
def test_waves_follow_square_roots_of_primes_until_their_phases_shift(pattern, wave):
    phases = [0.2, -0.3, 4]
    volts = shares(pattern=pattern, points=900, wave={"phases": phases, "shift_every": 600})
    angles = 2 * np.pi * np.outer(np.arange(900), np.sqrt([2, 3, 5])) / 200 + phases
    expected = (1 + wave(angles)) / 2
    assert np.allclose(volts[:600], expected[:600], atol=2e-6)
    assert not np.allclose(volts[600:], expected[600:], atol=0.05)
    assert np.abs(np.diff(volts[600:], axis=0)).max() < 0.04


def test_iv_curves_move_one_electrode_at_a_time():
    shares(pattern="iv", iv={"electrodes": [2, 0], "steps": 3})
    up_and_down = lambda *steps: [*steps, *reversed(steps)]
    expected = [[0, 0.25, volts] for volts in up_and_down(-1, 0, 1)]
    expected += [[volts, 0.25, 0] for volts in up_and_down(-1.2, -0.3, 0.6)]
    assert np.load("out/samples.npy")[:, :3].tolist() == expected
    assert result("out")["iv"] == {"electrodes": [2, 0], "points_per_curve": 6}


def test_the_reference_batch_shows_noise_and_warns_once():
    sample = {"points": 250, "reference": {"points": 400, "every": 100, "tolerance": 0.1}}
    done = matevo("sample", config(model={**MODEL, "noise_std": 1}, sample=sample), "--out", "out")
    checks = table("out/drift.csv")
    assert [row["points"] for row in checks] == ["0", "100", "200", "250"]
    changes = [float(row["rms_change"]) for row in checks]
    assert changes == pytest.approx([0] + [2**0.5] * 3, rel=0.1)
    assert done.stderr.count("drift or noise") == 1 and result("out")["drift"]["exceeded"]


def test_clipped_points_are_counted():
    low = forward(LAYERS, RANGES.mean(axis=1)).min()
    outcome = run("out", "sample", model=MODEL, device={"clipping": [low, 9]}, sample={"points": 500})
    clipped = (np.load("out/samples.npy")[:, 3:] == low).any(axis=1).sum()
    assert 0 < outcome["clipped"] == clipped < 500


def test_training_knows_a_sampling_s_read_outs_even_with_one_range_for_all():
    run("out", "sample", model=MODEL, device={"ranges": [0.25, 0.5]}, sample={"points": 50})
    done = matevo("train", config(train={"data": "out", "hidden": [2], "epochs": 1}), "--out", "fit")
    assert result("fit")["network"]["readouts"] == 2 and "warning" not in done.stderr


def saved_points(folder):
    progress = Path(folder, "progress.json")
    return json.loads(progress.read_text())["points"] if progress.exists() else 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sampling_resumes_to_the_same_bytes(stop):
    keys = dict(model={**MODEL, "noise_std": 0.5}, checkpoint={"seconds": 0})
    sample = {"pattern": "sine", "points": 10**9, "reference": {"every": 500}}
    process = start("sample", config(**keys, sample=sample), "--out", "cut", "--quiet")
    try:
        wait_until(lambda: saved_points("cut") > 0)
    finally:
        process.send_signal(stop)
        process.communicate()
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    points = len(np.load("cut/samples.npy")) + 700
    matevo("resume", "cut", "--set", f"sample.points={points}")
    run("whole", "sample", **keys, sample={**sample, "points": points})
    for name in ("samples.npy", "samples.csv"):
        assert Path("cut", name).read_bytes() == Path("whole", name).read_bytes()
    assert "complete" in matevo("resume", "cut").stdout


@pytest.mark.parametrize(
    "sample, cause",
    [
        ({"pattern": "sine", "wave": {"primes": [2, 3]}}, "2 values, but the device has 3"),
        ({"pattern": "sine", "wave": {"primes": [2, 3, 2]}}, "0 and 2 would move together"),
        ({"pattern": "iv", "iv": {"electrodes": [3]}}, "the electrodes are 0 to 2"),
        ({"pattern": "iv", "iv": {"hold": 0}}, "outside electrode 1's range"),
    ],
)
def test_an_impossible_pattern_is_refused_before_anything_is_made(sample, cause):
    message = matevo("sample", config(model=MODEL, sample=sample), "--out", "out", status=2).stderr
    assert cause in message and "config.yaml:" in message and not Path("out").exists()
