"""matevo sweep in one process, against the same figures worked out with NumPy."""

import itertools
import os
import resource
import sqlite3
import sys
from pathlib import Path

import numpy as np
import pytest
from runner import BUILD, SANITIZED, SOURCE, config, matevo, result, run, start, table, wait_until

RIPPLES = {"plugin": BUILD / "test/plugins/ripples.so"}
RANGES = [(-1.2, 0.6), (-0.7, 0.3), (-1, 1), (0, 1)]
XOR = {"kind": "boolean", "gate": "xor"}
FILES = ["fitness.npy", "robustness.npy", "peaks.csv"]


def sweep(out, grid, **keys):
    return run(out, "sweep", **{"model": RIPPLES, "task": XOR, "sweep": grid, **keys})


def contents(folder):
    return [(Path(folder) / name).read_bytes() for name in FILES]


def squared_error(axes):
    """The ripples' mean squared error on XOR, over a grid."""
    a, b, c, d = (grid[..., None] for grid in np.meshgrid(*axes, indexing="ij"))
    x, y = np.array([-1, -1, 1, 1]), np.array([-1, 1, -1, 1])
    currents = np.sin(5 * a + 2 * x * y) + np.cos(7 * b + x + 3 * d) * np.sin(4 * c - y)
    return np.mean((currents - [0, 1, 1, 0]) ** 2, axis=-1)


def neighbours(values, edge):
    """Each offset to an adjacent cell, with the values there."""
    padded = np.pad(values, 1, constant_values=edge)
    for offset in itertools.product((-1, 0, 1), repeat=values.ndim):
        yield offset, padded[tuple(slice(1 + o, 1 + o + n) for o, n in zip(offset, values.shape))]


def peaks_of(merit):
    unbeaten = ~np.isnan(merit)
    for offset, other in neighbours(merit, np.nan):
        unbeaten &= ~(other >= merit if offset < (0,) * merit.ndim else other > merit)
    return sorted(zip(*np.nonzero(unbeaten)), key=lambda index: -merit[index])


def test_fitness_is_the_criterion_at_each_cell():
    found = sweep("out", {"steps": [5, 4, 3, 6]}, criterion="mse")
    axes = [np.linspace(*ends, steps) for ends, steps in zip(RANGES, [5, 4, 3, 6])]
    fitness = np.load("out/fitness.npy")
    assert fitness.dtype == np.float32 and fitness.flags.c_contiguous
    np.testing.assert_allclose(fitness, squared_error(axes), rtol=1e-6)
    index = np.unravel_index(fitness.argmin(), fitness.shape)
    assert found["best"]["index"] == list(index)
    assert found["best"]["controls"] == [axis[i] for axis, i in zip(axes, index)]
    assert np.mean((np.array(found["best"]["outputs"]) - [0, 1, 1, 0]) ** 2) == pytest.approx(fitness.min())
    assert (found["stop_reason"], found["evaluations"], found["measurements"]) == ("complete", 360, 1440)


@pytest.mark.parametrize("seed", range(8))
def test_robustness_and_peaks_on_random_grids(seed):
    random = np.random.default_rng(seed)
    sign, criterion = [(1, "corr_fit"), (-1, "mse")][seed % 2]
    most = int(random.choice([2, 1000]))
    found = sweep(
        "out",
        {"steps": random.choice([1, 2, 3, 7, 12], 4).tolist(), "peaks": most},
        criterion=criterion,
        model={**RIPPLES, "terrace": 0.5 * (seed % 4 > 1)},
        device={"clipping": [-9, 1.9 if seed > 3 else 9]},
    )
    arrays = {name: np.load(f"out/{name}.npy") for name in ("fitness", "robustness")}
    worst = np.min([other for _, other in neighbours(sign * arrays["fitness"], np.inf)], axis=0)
    np.testing.assert_array_equal(arrays["robustness"], sign * worst)
    assert found["sweep"]["unusable"] == np.isnan(arrays["fitness"]).sum()
    for measure, values in arrays.items():
        rows = [row for row in table("out/peaks.csv") if row["measure"] == measure]
        indices = [tuple(int(row[f"index_{axis}"]) for axis in range(4)) for row in rows]
        assert indices == peaks_of(sign * values)[:most]
        for row, index in zip(rows, indices):
            np.testing.assert_equal([float(row[name] or "nan") for name in arrays], [a[index] for a in arrays.values()])


@pytest.mark.parametrize("steps", [[5, 9, 3, 1], [5, 3, 1]])
def test_pins_and_ranges_sweep_a_slice(steps):
    sweep("out", {"steps": steps, "pins": [{"control": 1, "volts": 0.25}], "ranges": [0.1, 0.5]}, criterion="mse")
    axes = [np.linspace(0.1, 0.5, 5), [0.25], np.linspace(0.1, 0.5, 3), [0.3]]
    np.testing.assert_allclose(np.load("out/fitness.npy"), squared_error(axes), rtol=1e-6)


@pytest.mark.parametrize(
    "keys, cause",
    [
        (dict(sweep=None), "steps"),
        (dict(sweep={"steps": [3, 3]}), "2 entries, but there are 4 controls"),
        (dict(sweep={"steps": 0}), "steps"),
        (dict(sweep={"steps": 3, "ranges": [-5, 0.1]}), "-5 V is outside the range of control 0"),
        (dict(sweep={"steps": 3, "pins": [{"control": 4, "volts": 0}]}), "there are 4"),
        (dict(sweep={"steps": 3, "pins": [{"control": 1, "volts": 0.4}]}), "outside the range"),
        (dict(sweep={"steps": 3, "pins": [{"control": 1, "volts": 0}] * 2}), "twice"),
        (dict(sweep={"steps": 3000}), "81000000000000 cells will not fit: it needs 648.0 TB"),
        (dict(sweep={"steps": 10**9}), "1e+36 cells will not fit"),
        (dict(task={"kind": "capacity", "points": 4, "gap": 1}), "one set of targets"),
    ],
)
def test_bad_grids_are_refused_before_any_folder_is_made(keys, cause):
    path = config(**{"model": RIPPLES, "task": XOR, "sweep": {"steps": 3}, **keys})
    assert cause in matevo("sweep", path, "--out", "out", status=2).stderr
    assert not Path("out").exists()


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs all of the address space")
def test_a_limit_on_memory_counts():
    path = config(model=RIPPLES, task=XOR, sweep={"steps": 100})
    limit = lambda: resource.setrlimit(resource.RLIMIT_AS, (500_000_000,) * 2)
    assert "needs 800.0 MB" in matevo("sweep", path, status=2, preexec_fn=limit).stderr


def test_a_grid_with_no_usable_cell_warns():
    path = config(model=RIPPLES, task=XOR, sweep={"steps": 2}, device={"clipping": [5, 6]})
    assert "no cell is usable" in matevo("sweep", path, "--out", "out").stderr
    assert result("out")["best"] is None and table("out/peaks.csv") == []


@pytest.mark.parametrize("damage", [None, "fitness.part", "checkpoint"])
def test_a_stopped_sweep_resumes_to_the_same_bytes(damage):
    model = {**RIPPLES, "noise_std": 0.1}
    sweep("whole", {"steps": 8}, model=model)
    path = config(model={**model, "fault": "terminate", "after": 1000}, task=XOR, sweep={"steps": 8})
    assert "matevo resume out" in matevo("sweep", path, "--out", "out", status=143).stderr
    stopped = result("out")
    assert stopped["stop_reason"] == "interrupted" and 0 < stopped["evaluations"] < 8**4
    assert not Path("out/fitness.npy").exists()
    if damage:
        os.truncate(f"out/{damage}", 130)
    # Unless it starts afresh, the rest is done before the fault comes round again.
    rows = 4 * (8**4 - (0 if damage else stopped["evaluations"]))
    done = matevo("resume", "out", "--set", "model.fault=fail", "--set", f"model.after={rows + 2000}")
    assert ("damaged" in done.stderr) == bool(damage)
    assert contents("out") == contents("whole") and result("out")["best"] == result("whole")["best"]


def test_the_most_robust_peak_computes_the_function():
    model = dict(plugin="mlp", file=SOURCE / "configs/hopping.safetensors")
    found = run("out", "sweep", model=model, task=XOR, sweep=dict(steps=5))
    controls = found["most_robust"]["controls"]
    rows = [[controls[0], x, y, *controls[1:]] for x in (-1, 1) for y in (-1, 1)]
    np.savetxt("points.txt", rows)
    currents = [float(line) for line in matevo("eval", "out.yaml", "--points", "points.txt").stdout.split()[1:]]
    assert min(currents[1:3]) > max(currents[0], currents[3])
    flattest = next(row for row in table("out/peaks.csv") if row["measure"] == "robustness")
    assert float(flattest["robustness"]) >= found["most_robust"]["robustness"]


def test_a_finished_sweep_lists_more_peaks_without_sweeping_again():
    sweep("out", {"steps": 8, "peaks": 1})
    matevo("resume", "out", "--set", "sweep.peaks=3", "--set", "model.fault=fail", "--set", "model.after=2000")
    assert [row["rank"] for row in table("out/peaks.csv")] == ["1", "2", "3"] * 2


def test_a_full_disk_loses_nothing():
    sweep("whole", {"steps": 14})
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000,) * 2)
    done = matevo("sweep", "whole.yaml", "--out", "out", status=1, preexec_fn=limit)
    assert "fitness.part: File too large" in done.stderr and result("out")["evaluations"] > 0
    matevo("resume", "out")
    assert contents("out") == contents("whole")


def test_the_shipped_config():
    assert "59049 cells" in matevo("check", SOURCE / "configs/sweep.yaml").stdout
    done = matevo("sweep", SOURCE / "configs/sweep.yaml", "--set", "sweep.steps=3", "--out", "out")
    assert "most robust" in done.stdout and np.load("out/robustness.npy").shape == (3,) * 5


def test_hardware_is_measured_once_a_point_across_a_stop(tmp_path, monkeypatch):
    monkeypatch.setenv("MATEVO_LOCK_DIR", str(tmp_path))
    program = [sys.executable, "-B", Path(__file__).with_name("pausing_instrument.py")]
    path = config(
        backend={"plugin": "command", "command": program, "timeout": 60},
        device={"ranges": [[-1, 1]] * 4, "max_step": 2, "max_slew": 1e5, "max_current": 100, "check": False},
        task=XOR,
        criterion="mse",
        sweep={"steps": [3, 2]},
    )
    process = start("sweep", path, "--out", "out")
    wait_until(Path("waiting").exists)
    process.terminate()
    Path("carry-on").touch()
    process.communicate(timeout=60)
    assert process.returncode == 143 and result("out")["evaluations"] < 6
    matevo("resume", "out")
    sums = np.add.outer(np.linspace(-1, 1, 3), [-1, 1])[..., None] + [-2, 0, 0, 2]
    expected = np.mean((5 * np.sin(sums) - [0, 1, 1, 0]) ** 2, axis=-1)
    np.testing.assert_allclose(np.load("out/fitness.npy"), expected, rtol=1e-6)
    query = "SELECT count(*), count(DISTINCT position) FROM measurements"
    assert sqlite3.connect("out/measurements.sqlite").execute(query).fetchone() == (result("out")["measurements"],) * 2
    finished = result("out")
    assert "is complete" in matevo("resume", "out").stdout and result("out") == finished
    refusal = matevo("sweep", path, "--set", "sweep.steps=2000", status=2).stderr
    assert "4000000 cells" in refusal and "on hardware" in refusal


@pytest.mark.parametrize("criterion", ["corrsig_fit", "accuracy_fit"])
def test_threads_that_share_the_scoring_change_nothing(criterion):
    keys = dict(model={"plugin": "mlp", "file": SOURCE / "configs/hopping.safetensors"}, criterion=criterion)
    keys |= dict(task={"kind": "ring", "gap": 0.3, "samples": 200}, sweep={"steps": 4})
    for threads in (1, 3):
        run(f"on{threads}", "sweep", **keys, backend={"plugin": "cpu", "threads": threads})
    assert Path("on1/fitness.npy").read_bytes() == Path("on3/fitness.npy").read_bytes()
