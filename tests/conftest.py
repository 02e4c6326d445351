"""Every end-to-end test works in an empty folder of its own, where its lock files lie too."""

import pytest
from rehearsal import Instrument, measure


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MATEVO_LOCK_DIR", str(tmp_path))


@pytest.fixture
def serve():
    """Starts virtual instruments, and stops them after the test."""
    started = []

    def one(**options):
        started.append(Instrument(f"instrument{len(started)}", **options))
        return started[-1]

    yield one
    for instrument in started:
        if instrument.process.returncode is None:
            instrument.stop()


@pytest.fixture
def truth():
    """What the model gives at the usual points."""
    return pytest.approx(measure("cpu").first, abs=1e-9)
