"""Made-up readings in the layouts that lab software saves, each with its right reading."""

from pathlib import Path

import numpy as np
import pytest
from gallery import MLP, brief
from runner import config, matevo, run
from runner import table as read_table

LAB = Path(__file__).parent / "lab-files"
LAYOUTS = ["microamperes.csv", "origin.txt", "qcodes.dat", "labview.lvm", "settings-above.csv", "extra-columns.csv"]


def surrogate(name):
    out = f"from-{Path(name).name}"
    run(out, "train", train={"data": str(LAB / name), "hidden": [4], "epochs": 1, "threads": 1})
    return Path(out, "surrogate.safetensors")


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_trains_the_surrogate_of_the_clean_file(name):
    assert surrogate(name).read_bytes() == surrogate("clean.csv").read_bytes()


def test_labview_s_times_and_comments_are_passed_over():
    lines = (LAB / "labview.lvm").read_text().splitlines()
    rows = [f"{i / 10}{row}" + "\tstart of run 2" * (i % 9 == 0) for i, row in enumerate(lines[17:])]
    timed = Path("timed.lvm").resolve()
    timed.write_text("\n".join(lines[:17] + rows))
    taken = matevo("check", config(train={"data": timed})).stderr
    assert "currents from Current (Amps) x 1e9; voltages from Voltage (Volts), Voltage_0" in taken
    assert surrogate(timed).read_bytes() == surrogate("clean.csv").read_bytes()


def test_eval_converts_microvolts_and_passes_over_the_row_number():
    device = config(model={"plugin": "mlp", "file": str(surrogate("clean.csv"))})
    np.savetxt("volts.txt", [[0.25, -0.1, 0], [0, 0.125, -0.5]])
    done = matevo("eval", device, "--points", LAB / "points-indexed.csv")
    assert done.stdout == matevo("eval", device, "--points", "volts.txt").stdout
    assert "voltages from V1 (µV) x 1e-6, V2" in done.stderr


def task(name, **keys):
    return run("out", task={"kind": "table", "file": str(LAB / name)}, loop=brief(1), **keys)


def test_a_target_in_amperes_is_fitted_in_nanoamperes():
    assert task("task-amperes.csv", criterion="mse")["targets"] == [2, 5, 6, 1]


def test_an_ordinary_data_set_needs_no_keys():
    result = task("task-own-scales.csv")
    assert result["task"]["spans"] == [[41, 61], [7.1, 9.4]]
    assert (result["targets"], result["classes"]) == ([0, 1, 1, 0], ["1", "2"])


def test_a_task_s_volts_are_applied_as_they_are():
    ranges = [[-1, 1], [-0.6, 0.3], [-0.9, 0.7]] + [[-1, 1]] * 4
    best = task("task-volts.csv", device={"ranges": ranges})["best"]
    first, *others = best["controls"]
    np.savetxt("volts.txt", [[first, a, b, *others] for a in (-0.5, 0.25) for b in (-0.5, 0.25)])
    currents = matevo("eval", config(), "--points", "volts.txt").stdout.split()[1:]
    assert np.allclose(np.array(currents, float), np.ravel(best["outputs"]), rtol=1e-9)


def test_a_network_s_first_devices_get_the_volts_too():
    device = {"ranges": [[-1, 1], [-0.6, 0.3], [-0.9, 0.7]] + [[-1, 1]] * 4}
    table = {"kind": "table", "file": LAB / "task-volts.csv"}
    result = run("out", model=MLP, task=table, device=device, network=["dnpu"], stop={"epochs": 1})
    assert result["task"]["spans"] == device["ranges"][1:3]
    for row in read_table("out/predictions.csv"):
        assert float(row["x0 (V)"]) == pytest.approx(-0.5 if int(row["row"]) < 2 else 0.25)
    matevo("validate", "out", "--on", config(model=MLP), "--out", "wider", status=None)
    assert [row["output"] for row in read_table("wider/predictions.csv")] == [
        row["output"] for row in read_table("out/predictions.csv")
    ]
