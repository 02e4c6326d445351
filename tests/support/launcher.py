"""Starts programs under mpirun, on loopback and shared memory only."""

import os
import shutil
import subprocess

import pytest
from runner import BUILD, MATEVO

HAVE_MPI = shutil.which("mpirun") and (BUILD / "lib/matevo/backend/mpi.so").exists()
needs_mpi = pytest.mark.skipif(not HAVE_MPI, reason="built without MPI")


def environment(btl="self,vader"):
    settings = dict(
        btl=btl,
        pml="ob1",
        btl_tcp_if_include="lo",
        oob_tcp_if_include="lo",
        rmaps_base_oversubscribe="1",
        odls_base_sigkill_timeout="0",
    )
    return {
        **os.environ,
        **{f"OMPI_MCA_{name}": value for name, value in settings.items()},
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        # Open MPI keeps memory in components that it has unloaded, which no suppression can name.
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
    }


def command(ranks, *arguments):
    """Ranks are not bound and yield when idle, as other tests run beside them."""
    shared = ["--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"]
    return ["mpirun", *shared, "-n", str(ranks), *map(str, arguments)]


def launch(ranks, *arguments, status=0, btl="self,vader"):
    done = subprocess.run(
        command(ranks, *arguments),
        env=environment(btl),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == status, (done.returncode, done.stderr)
    return done


def launch_matevo(ranks, *arguments, **options):
    return launch(ranks, MATEVO, *arguments, **options)
