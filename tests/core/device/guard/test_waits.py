"""A run that must wait does so parked and loses nothing, and none outstays its time."""

import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from rehearsal import journal, search
from runner import matevo, result, start, wait_until


@pytest.fixture
def begin():
    started = []

    def one(*arguments):
        started.append(start(*arguments, "--quiet", process_group=0))
        return started[-1]

    yield one
    for process in started:
        process.kill()
        process.communicate()


def assert_whole(instrument):
    rows = journal("run")
    assert [row["position"] for row in rows] == list(range(result("run")["measurements"]))
    assert len(rows) == len(instrument.events("read")) and not Path("run/measurements.pending").exists()
    instrument.assert_unharmed()


@pytest.mark.parametrize("settling", [0.002, 3600])
def test_ctrl_z_parks_and_continuing_ramps_back(serve, begin, settling):
    instrument = serve()
    runner = begin("run", search(instrument.backend(get=""), 10**5, settling=settling, check=False), "--out", "run")
    for _ in range(2):
        wait_until(lambda: any(instrument.volts()))
        os.killpg(runner.pid, signal.SIGTSTP)
        assert "is suspended; the outputs are parked" in runner.stderr.readline()
        instrument.assert_unharmed()
        os.killpg(runner.pid, signal.SIGCONT)
    wait_until(lambda: any(instrument.volts()))
    runner.terminate()
    runner.wait()
    assert_whole(instrument)


def lock(statement):
    notebook = sqlite3.connect("run/measurements.sqlite", isolation_level=None, timeout=60)
    notebook.execute(statement)
    notebook.execute("SELECT count(*) FROM measurements").fetchall()
    return closing(notebook)


@pytest.mark.parametrize("statement", ["BEGIN", "BEGIN EXCLUSIVE"])
def test_a_locked_journal_is_waited_for_parked(serve, begin, statement):
    instrument = serve()
    runner = begin("run", search(instrument.backend(), 10**5, check=False), "--out", "run")
    instrument.wait_for("read", 5)
    with lock(statement) as notebook:
        assert "waiting for it, with the outputs parked" in runner.stderr.readline()
        instrument.assert_unharmed()
        assert notebook.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        readings = len(instrument.events("read"))
    instrument.wait_for("read", readings + 5)
    runner.terminate()
    runner.wait()
    assert_whole(instrument)


def test_readings_outlast_a_kill_while_the_journal_is_locked(serve, begin):
    instrument = serve()
    runner = begin("run", search(instrument.backend(), 10**5, check=False), "--out", "run")
    instrument.wait_for("read", 5)
    with lock("BEGIN EXCLUSIVE"):
        assert "waiting for it" in runner.stderr.readline()
        runner.kill()
        with open("run/measurements.pending", "ab") as pending:
            pending.write(bytes(150))  # as a power cut may leave
        bound = len(instrument.events("read")) // 16 + 2
        resumed = begin("resume", "run", "--set", f"loop.max_iterations={bound}")
        assert "waiting for it" in resumed.stderr.readline()
    assert resumed.wait() == 0
    assert_whole(instrument)


def test_a_journal_that_was_left_in_wal_mode_resumes(serve):
    instrument = serve()
    matevo("run", search(instrument.backend(), check=False), "--out", "run")
    with lock("PRAGMA journal_mode = WAL"):
        pass
    matevo("resume", "run", "--set", "loop.max_iterations=3")
    assert Path("run/measurements.sqlite").read_bytes()[18:20] == b"\1\1"
    assert_whole(instrument)


def test_a_budget_of_seconds_holds_to_within_one_point(serve):
    instrument = serve()
    file = search(instrument.backend(), 100, settling=0.2, check=False)
    matevo("run", file, "--out", "run", "--set", "stop.seconds=0.5")
    assert result("run")["stop_reason"] == "seconds" and len(instrument.events("read")) <= 3
    assert result("run")["measurements"] == len(instrument.events("read"))
