"""Each reader survives thousands of damaged files, and refuses them by name."""

import subprocess
from pathlib import Path

import fuzz_seeds
import pytest
from runner import BUILD

ROUNDS = 600


@pytest.mark.parametrize("target", fuzz_seeds.TARGETS)
def test_damaged_inputs_break_no_promise(target):
    paths = fuzz_seeds.write(target, Path(target))
    command = [BUILD / "test" / f"fuzz_{target}", str(ROUNDS), *paths]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert (done.returncode, done.stderr) == (0, "")
    assert int(done.stdout) == (ROUNDS + 1) * len(paths)
