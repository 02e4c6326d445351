"""The programs that matevo is measured beside, in a Python environment of their own."""

import functools
import os
import subprocess
import sys
import venv
from pathlib import Path

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "matevo" / "peers"
PYTHON = FOLDER / "bin" / "python"
PACKAGES = ["torch", "onnx", "onnxruntime", "cma", "safetensors", "numpy"]


def install():
    print(f"installing the peers into {FOLDER}", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(FOLDER, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, *PACKAGES], check=True)
    # Simulation needs none of the instrument drivers that brains-py asks for.
    subprocess.run([*pip, "--no-deps", "brainspy"], check=True)
    python.cache_clear()


@functools.cache
def python(*modules):
    """The peers' interpreter if it has all these top-level modules, else None."""
    probe = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
    found = PYTHON.exists() and subprocess.run([PYTHON, "-c", probe, *modules]).returncode == 0
    return PYTHON if found else None
