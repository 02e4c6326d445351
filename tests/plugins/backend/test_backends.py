"""The cpu and blas backends, through the runner."""

import io
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from runner import SANITIZED, SOURCE, config, matevo, reference, run

MLP = dict(plugin="mlp", file=SOURCE / "configs" / "hopping.safetensors")
XOR = dict(kind="boolean", gate="xor")
RING = dict(kind="ring", gap=0.5, samples=200)


@pytest.mark.parametrize("backend", ["cpu", "blas"])
@pytest.mark.parametrize("chip", ["dnpu-2020", "dnpu-2022"])
def test_eval_matches_brains_py(chip, backend):
    model = dict(plugin="mlp", file=reference(f"surrogates/{chip}.safetensors"))
    vectors = json.loads((SOURCE / "tests" / "vectors" / f"{chip}.json").read_text())
    np.savetxt("points.csv", vectors["inputs"], delimiter=",")
    done = matevo("eval", config(model=model, backend=backend), "--points", "points.csv")
    currents = np.loadtxt(io.StringIO(done.stdout), skiprows=1)
    assert currents == pytest.approx(vectors["outputs"], rel=0, abs=0.001)


@pytest.mark.parametrize(
    "backend, model, task",
    [
        ("cpu", MLP, XOR),
        ("cpu", MLP, RING),
        ("cpu", {**MLP, "noise_std": 0.3}, RING),
        ("cpu", "hopping", XOR),
        ("blas", MLP, XOR),
    ],
)
def test_history_is_the_same_for_any_threads_and_batch_size(backend, model, task):
    histories = set()
    for threads, size in [(1, 1024), (2, 1024), (1, 1), (2, 7), (3, 100000)]:
        out = f"run-{threads}-{size}"
        choice = dict(plugin=backend, threads=threads, max_batch_size=size)
        loop = dict(plugin="while", max_iterations=6)
        run(out, model=model, backend=choice, task=task, loop=loop)
        histories.add(Path(out, "history.csv").read_bytes())
    (history,) = histories
    assert len(history.splitlines()) == 1 + 6


def allocations(generations, **keys):
    """Counted by glibc's libmemusage, which prints a table at exit."""
    loop = dict(plugin="while", max_iterations=generations)
    path = config(task=XOR, loop=loop, checkpoint=dict(seconds=1e6), **keys)
    environment = {**os.environ, "LD_PRELOAD": "libmemusage.so"}
    done = matevo("run", path, "--out", f"run-{generations}", "--quiet", env=environment)
    plain = re.sub(r"\x1b\[[0-9;]*m", "", done.stderr)
    counts = re.findall(r"(?:malloc|realloc|calloc)\|\s*(\d+)", plain)
    assert len(counts) == 3, plain
    return sum(map(int, counts))


@pytest.mark.skipif(SANITIZED, reason="the sanitizer has an allocator of its own")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_generation_allocates_nothing(threads):
    """Buffers that double, and the report's longer plot, may add a few allocations to a long run."""
    keys = dict(model=MLP, backend=dict(plugin="cpu", threads=threads))
    assert allocations(4000, **keys) - allocations(2000, **keys) < 200


def test_openblas_gets_the_processors_widest_kernels_unless_the_user_names_others():
    flags = Path("/proc/cpuinfo").read_text().split()
    if "avx2" not in flags:
        pytest.skip("no wide kernels here")
    path = config(model=MLP, task=XOR, backend="blas")
    verbose = {**os.environ, "OPENBLAS_VERBOSE": "2"}
    verbose.pop("OPENBLAS_CORETYPE", None)
    widest = "SkylakeX" if "avx512vl" in flags else "Haswell"
    assert f"Core: {widest}" in matevo("run", path, "--out", "a", env=verbose).stderr
    named = {**verbose, "OPENBLAS_CORETYPE": "Nehalem"}
    assert "Core: Nehalem" in matevo("run", path, "--out", "b", env=named).stderr
