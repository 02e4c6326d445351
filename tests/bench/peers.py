"""The programs that matevo is measured beside, in a Python environment of their own."""

import contextlib
import functools
import importlib.metadata
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "matevo" / "peers"
PYTHON = FOLDER / "bin" / "python"
PACKAGES = ["torch", "onnx", "onnxruntime", "cma", "scikit-optimize", "safetensors", "numpy", "tqdm", "pyyaml", "jax"]
SERVER_ENVIRONMENT = {
    "TQDM_DISABLE": "1",
    "CUDA_VISIBLE_DEVICES": "",
    "TORCHINDUCTOR_CACHE_DIR": str(FOLDER / "compiled"),
    "OPENBLAS_NUM_THREADS": "1",
}
# Otherwise malloc returns each large tensor to the system, and PyTorch is timed on page faults.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}


def install():
    print(f"installing the peers into {FOLDER}", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(FOLDER, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--no-warn-conflicts"]
    subprocess.run([*pip, *PACKAGES], check=True)
    # Simulation needs none of the instrument drivers that brains-py asks for.
    subprocess.run([*pip, "--no-deps", "brainspy"], check=True)
    python.cache_clear()


def versions():
    """The installed peers as text, such as "cma 4.0.0, torch 2.5.1"."""
    folders = [str(folder) for folder in FOLDER.glob("lib/*/site-packages")]
    found = {each.name: each.version for each in importlib.metadata.distributions(path=folders)}
    names = ("brainspy", "torch", "jax", "onnxruntime", "cma", "scikit-optimize")
    return ", ".join(f"{name} {found[name]}" for name in names if name in found)


@functools.cache
def python(*modules):
    """The peers' interpreter if it has all these top-level modules, else None."""
    probe = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
    found = PYTHON.exists() and subprocess.run([PYTHON, "-c", probe, *modules]).returncode == 0
    return PYTHON if found else None


@contextlib.contextmanager
def server(cores=None, keep_memory=True):
    """Gives a function that asks peer_server.py to time some work; its imports are paid once.
    It runs on the given set of `cores`, which is the only way to hold JAX to one thread."""
    process = None

    def ask(work, **arguments):
        nonlocal process
        process = process or stack.enter_context(_start_server(cores, keep_memory))
        print(json.dumps({"work": work, **arguments}, default=str), file=process.stdin, flush=True)
        if not (reply := process.stdout.readline()):
            raise RuntimeError(f"the peers' server failed on {work}; its error is above")
        return float(reply)

    with contextlib.ExitStack() as stack:
        yield ask


def _start_server(cores, keep_memory):
    return subprocess.Popen(
        [PYTHON, "-B", Path(__file__).with_name("peer_server.py")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, **SERVER_ENVIRONMENT, **(KEEP_MEMORY if keep_memory else {})},
        preexec_fn=cores and functools.partial(os.sched_setaffinity, 0, cores),
    )
