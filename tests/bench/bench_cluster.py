"""Runs and sweeps on ranks, and halos. The comparisons of two ranks with one need two idle cores."""

import math
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pytest
from harness import Row, interleave, median_row, ratio_row, seconds
from launcher import HAVE_MPI, environment
from runner import BUILD, MATEVO, config, result

XOR = {"kind": "boolean", "gate": "xor"}
ONE_THREAD = {"plugin": "cpu", "threads": 1}
MPI = {"plugin": "mpi", "local": ONE_THREAD}
# So cheap that any cost of the sweep's own shows. It has four controls.
RIPPLES = {"plugin": BUILD / "test/plugins/ripples.so"}
TEN_MILLION = [57, 56, 56, 56]


def mpirun(ranks, *arguments, btl="self,vader"):
    command = ["mpirun", "-n", str(ranks), *map(str, arguments)]
    return subprocess.run(command, env=environment(btl), check=True, capture_output=True, text=True)


def job_seconds(job, path, ranks):
    """By the job's own clock, which starts after MPI has."""
    shutil.rmtree("out", ignore_errors=True)
    mpirun(ranks, MATEVO, job, path, "--out", "out", "--quiet")
    return result("out")["seconds"]


def scaling_rows():
    search = dict(
        optimizer={"plugin": "genetic", "partition": [16, 240]}, loop={"plugin": "while", "max_iterations": 150}
    )
    for job, name, keys in (
        ("run", "hopping run, pool 256", search),
        ("sweep", "hopping sweep", {"sweep": {"steps": 9}}),
    ):
        path = config(task=XOR, backend=MPI, **keys)
        times = interleave({ranks: partial(job_seconds, job, path, ranks) for ranks in (1, 2)}, rounds=3)
        yield ratio_row(f"{name}: two ranks against one", times[1], times[2], at_least=1.8)
    path = config(model=RIPPLES, task=XOR, backend=MPI, sweep={"steps": 1})
    launches = [seconds(partial(job_seconds, "sweep", path, 2)) for _ in range(3)]
    yield median_row("starting and ending two ranks", launches, "s")


def peak_rank_bytes(ranks, steps):
    shutil.rmtree("out", ignore_errors=True)
    Path("peaks.txt").write_text("")
    path = config(model=RIPPLES, task=XOR, backend=MPI, sweep={"steps": steps})
    mpirun(ranks, "/usr/bin/time", "-f", "%M", "-a", "-o", "peaks.txt", MATEVO, "sweep", path, "--out", "out")
    return 1024 * max(map(int, Path("peaks.txt").read_text().split()))


def memory_rows():
    for ranks in (2, 4):
        constant = peak_rank_bytes(ranks, 20)
        share = 8 * math.prod(TEN_MILLION) / ranks
        yield Row(
            f"a rank's memory over its share, 10^7 cells, {ranks} ranks",
            (peak_rank_bytes(ranks, TEN_MILLION) - constant) / share,
            "x",
            at_most=1.3,
            note=f"beyond {constant / 2**20:.0f} MiB",
        )


def halo_times(axis, *cells, **options):
    lines = mpirun(2, BUILD / "test/bench_halo", axis, *cells, **options).stdout.splitlines()
    return [tuple(map(float, line.split())) for line in lines]


def halo_rows():
    for axis, edge in enumerate(("row", "column")):
        for cells, update, sendrecv in halo_times(axis, 8, 64, 1024, 16384):
            yield Row(
                f"halo update against MPI_Sendrecv, {edge} of {cells:.0f} doubles",
                update / sendrecv,
                "x",
                at_most=1.5,
                note=f"{update:.3g} and {sendrecv:.3g} us",
            )
    for btl, name in (("vader", "shared memory"), ("tcp", "TCP on loopback")):
        (_, _, short), (cells, _, long) = halo_times(0, 1, 131072, btl=f"self,{btl}")
        yield Row(f"a short message, {name}", short, "us")
        yield Row(f"a message of 1 MiB, {name}", 8 * cells / long / 1000, "GB/s")


def rows():
    if not HAVE_MPI:
        pytest.skip("built without MPI")
    yield from scaling_rows()
    yield from memory_rows()
    yield from halo_rows()
