"""A redistribution past 2 GiB in one call, checked cell by cell. It needs 5 GB of memory."""

import pytest
from harness import Row, seconds
from launcher import HAVE_MPI, launch
from runner import BUILD

CELLS = 2**29 + 2**20


def rows():
    if not HAVE_MPI:
        pytest.skip("built without MPI")
    taken = seconds(lambda: launch(2, BUILD / "test/array_checks", 1, 0, CELLS))
    yield Row(f"copying and then casting {4 * CELLS / 2**30:.3f} GiB between two ranks", taken, "s")
