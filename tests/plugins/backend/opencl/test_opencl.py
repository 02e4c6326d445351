"""The opencl backend as a user meets it."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from networks import classifier
from runner import BUILD, SOURCE, config, matevo, result, run

pytestmark = pytest.mark.skipif(
    not (BUILD / "lib" / "matevo" / "backend" / "opencl.so").exists(), reason="opencl is not built"
)
MODEL = dict(plugin="mlp", file=SOURCE / "configs" / "hopping.safetensors")
XOR = dict(kind="boolean", gate="xor")


@pytest.fixture(autouse=True)
def two_pocl_devices(monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", "pocl.icd")
    monkeypatch.setenv("POCL_DEVICES", "pthread pthread")
    monkeypatch.setenv("POCL_CACHE_DIR", str(BUILD / "test" / "pocl"))


def currents(backend, volts):
    np.savetxt("points.csv", volts, delimiter=",")
    printed = matevo("eval", config(model=MODEL, backend=backend), "--points", "points.csv").stdout
    return np.array([float(line.split(",")[-1]) for line in printed.splitlines()[1:]])


def test_a_search_on_two_devices_finds_voltages_that_work_on_cpu():
    backend = dict(plugin="opencl", devices=[0, 1])
    found = run("two", model=MODEL, backend=backend, task=XOR, stop=dict(correlation=0.99, gap=1))
    assert found["stop_reason"] == "goal"
    first, *rest = found["best"]["controls"]
    volts = [[first, x, y, *rest] for x in (-1, 1) for y in (-1, 1)]
    assert currents("cpu", volts) == pytest.approx(found["best"]["outputs"], abs=0.001)


def test_a_network_trains_on_the_device_resumes_exactly_and_holds_on_cpu():
    task = dict(kind="table", file=SOURCE / "configs" / "iris.csv", target="species")
    keys = dict(model=dict(MODEL, noise_std=0.2), task=task, network=classifier(4, 3), backend="opencl")
    keys.update(descent=dict(starts=1, epochs=60))
    assert run("whole", **keys)["best"]["accuracy"] > 0.9
    run("parts", **keys, stop=dict(epochs=7))
    matevo("resume", "parts", "--set", "stop.epochs=60")
    assert Path("parts/parameters.safetensors").read_bytes() == Path("whole/parameters.safetensors").read_bytes()
    matevo("validate", "whole", "--on", config(model=MODEL), "--out", "checked")
    assert result("checked")["holds"] is True


def test_it_builds_from_the_public_headers_alone():
    sources = (SOURCE / "plugins" / "backend" / "opencl").glob("*.c")
    flags = ["-shared", "-fPIC", "-Wl,--no-undefined", f"-I{SOURCE}/include"]
    subprocess.run(["cc", *flags, *sources, "-o", "opencl.so", "-lOpenCL"], check=True)
    volts = np.random.default_rng(1).uniform(-1, 1, (200, 7))
    assert currents("./opencl.so", volts) == pytest.approx(currents("cpu", volts), abs=0.001)


@pytest.mark.parametrize(
    "variable, value, message",
    [
        ("OCL_ICD_VENDORS", "no-drivers", "no OpenCL platform"),
        ("POCL_DEVICES", "none", "finds no device"),
    ],
)
def test_it_says_what_is_missing(variable, value, message):
    Path("no-drivers").mkdir()
    path = config(model=MODEL, backend="opencl", task=XOR)
    done = matevo("run", path, "--out", "out", status=2, env={**os.environ, variable: value})
    assert message in done.stderr and "cpu backend" in done.stderr
    assert not Path("out").exists()
