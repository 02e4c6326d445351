"""The distributed array against a plain serial one (array_checks), and its casts against NumPy."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from launcher import launch, needs_mpi
from runner import BUILD, SANITIZED

CHECKS = BUILD / "test" / "array_checks"
STENCIL = BUILD / "test" / "stencil"
TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split()
RULES = ["no", "safe", "same_kind", "unsafe"]


def edge_values(name):
    if name == "bool":
        return np.arange(12) % 3 == 0
    if name.startswith("float"):
        return np.array([0, -0.0, 0.4, -0.9, 1.5, 127.9, -128, 1e10, -1e30, np.nan, np.inf, 2**63], name)
    limits = np.iinfo(name)
    wrapped = np.array([0, 1, -1, 127, 128, 255, 256, -129, 2**24 + 1, 2**53 + 1]).astype(name)
    return np.append(wrapped, np.array([limits.min, limits.max], name))


def expected_cast(values, name):
    """NumPy's result, and the nearest integer that fits where NumPy promises none."""
    if values.dtype.kind != "f" or np.dtype(name).kind not in "iu":
        return values.astype(name)
    limits = np.iinfo(name)
    whole = [int(value) for value in np.nan_to_num(values).flat]
    return np.array([min(max(n, limits.min), limits.max) for n in whole], name).reshape(3, 4)


def write_sources(names):
    for name in names:
        np.save(name, edge_values(name).reshape(3, 4))


def check_casts(names):
    for source in names:
        for target in TYPES:
            rule = next(i for i, rule in enumerate(RULES) if np.can_cast(source, target, rule))
            cast = np.load(f"{source}-{target}-{rule}.npy")
            assert cast.dtype == target
            np.testing.assert_array_equal(cast, expected_cast(np.load(f"{source}.npy"), target))


def test_one_process():
    write_sources(TYPES)
    environment = {**os.environ, "ASAN_OPTIONS": "allocator_may_return_null=1"}
    subprocess.run([CHECKS, "1", "200"], check=True, env=environment)
    check_casts(TYPES)


@needs_mpi
def test_teams_of_one_to_six_ranks_on_one_to_six_nodes():
    write_sources(["float32"])
    assert "on 6 ranks" in launch(6, CHECKS, 2, 3 if SANITIZED else 8).stdout
    check_casts(["float32"])


@needs_mpi
def test_tcp():
    assert "on 4 ranks" in launch(4, CHECKS, 3, 2 if SANITIZED else 4, btl="self,tcp").stdout


@needs_mpi
def test_the_stencil_example_gives_one_answer():
    alone = subprocess.run([STENCIL, "alone.npy"], check=True, capture_output=True, text=True)
    assert launch(4, STENCIL, "four.npy").stdout == alone.stdout
    assert Path("four.npy").read_bytes() == Path("alone.npy").read_bytes()
    # By symmetry, the centre of a plate with one edge of four at 1 V is at a quarter.
    assert np.load("four.npy")[16, 16] == pytest.approx(0.25, abs=1e-3)
