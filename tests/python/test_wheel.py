"""./dev wheel, installed in a new environment away from the checkout."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import runner
from precompiled import precompiled_header_flags
from rehearsal import LIMITS, MODEL, XOR
from runner import SOURCE

CARRIED = r"glib|gio|gobject|yaml|jansson|libcsv|libzip|sqlite|openblas"


def call(*words, **variables):
    """Runs a command with no variable that could lead back to the checkout."""
    environment = {"PATH": f"{Path('env/bin').absolute()}:/usr/bin:/bin", **variables}
    done = subprocess.run(list(map(str, words)), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-3000:]
    return done.stdout + done.stderr


@pytest.fixture
def package(tools, monkeypatch):
    """Unoptimised, to be quick."""
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.setenv("SKBUILD_CMAKE_BUILD_TYPE", "None")
    monkeypatch.setenv("CFLAGS", precompiled_header_flags())
    subprocess.run([SOURCE / "dev", "wheel", os.getcwd()], check=True)
    subprocess.run(["uv", "venv", "--quiet", "--python", tools, "env"], check=True)
    subprocess.run(["uv", "pip", "install", "--python=env", *Path().glob("*.whl")], check=True)
    (folder,) = Path("env").absolute().glob("lib/*/site-packages/matevo")
    return folder


def test_the_wheel_does_what_the_manual_shows_with_its_own_libraries(package, serve):
    installed = sorted(path.name.split("-")[0] for path in package.parent.glob("*.dist-info"))
    assert installed == ["matevo", "numpy"]
    assert call("matevo", "--version").split()[1] in next(Path().glob("*.whl")).name

    xor = package / "share/matevo/configs/xor.yaml"
    log = call("matevo", "run", xor, "--out=wheel", LD_DEBUG="files")
    runner.matevo("run", xor, "--out=checkout")
    assert runner.history("wheel") == runner.history("checkout")

    short = dict(model=MODEL, task=XOR, loop=dict(max_iterations=2), device=LIMITS)
    for backend in ["blas", serve().backend()]:
        path = runner.config(backend=backend, **short)
        log += call("matevo", "run", path, LD_DEBUG="files", MATEVO_LOCK_DIR=os.getcwd())
    loaded = {path for path in re.findall(r"calling init: (.*)", log) if re.search(CARRIED, path)}
    assert len(loaded) >= 9 and all(path.startswith(str(package)) for path in loaded), loaded

    blocks = re.findall(r"^```python\n(.*?)^```", (SOURCE / "docs/python.md").read_text(), re.M | re.S)
    call("python", "-W", "error", "-c", "\n".join(blocks))
    assert runner.result("first")["criterion"]["name"] == "margin"

    call("matevo", "plugin", "new", "model", "mine", "--python")
    for command in ["matevo", package / "bin/matevo"]:
        assert " 0 failed" in call(command, "plugin", "test", "mine.py")
    call("matevo", "plugin", "new", "criterion", "in_c")
    assert " 0 failed" in call("make", "-C", "in_c", "CFLAGS=", "test")
