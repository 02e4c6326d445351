"""One seeded sequence of faults, signals and resumes on the virtual instrument, and what must hold."""

import os
import random
import signal
import sqlite3
import sys
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from rehearsal import (
    LIMITS,
    OVERCURRENTS,
    WATCHFUL,
    XOR,
    Instrument,
    assert_no_overcurrent_is_repeated,
    children,
    journal,
)
from runner import SOURCE, config, result, start, table, wait_until

PASSED_ON = ["split", "garbage", "overload", "surge"]  # what the command backend's program can bear
FAULTS = [*PASSED_ON, "nan", "drop", "refuse", "cut", "compliance", "switch_off", "acknowledge"]
SLOW_FAULTS = ["late", "silence", "vanish"]
EVENTS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "kill guard", "stop guard", "suspend", "lock"]
JOBS = dict(
    run=dict(optimizer=dict(plugin="genetic", partition=[1, 3]), loop=dict(max_iterations=2)),
    sample=dict(sample=dict(points=40, reference=dict(points=3, every=20))),
    sweep=dict(sweep=dict(steps=[3, 2, 2, 1, 1])),
)


def draw_faults(draws, kinds):
    faults = []
    for kind in draws.choices(kinds, k=draws.randint(0, 4)):
        at = draws.randint(1, 600 if kind in ("refuse", "cut") else 40)
        every = draws.choice([0, 0, 7 + at]) if kind in ("split", "garbage", "nan", "drop") else 0
        faults.append(dict(kind=kind, at=at, every=every, seconds=0.6, channel=draws.randint(1, 7)))
    return faults


def draw_bench(draws, folder):
    by_command = draws.random() < 0.15
    faults = draw_faults(draws, PASSED_ON if by_command else FAULTS * 3 + SLOW_FAULTS)
    outputs = [round(draws.uniform(-1.5, 1.5), 3) * draws.randint(0, 1) for _ in range(7)]
    instrument = Instrument(folder / "instrument", faults=faults, start=outputs, noise_std=0.1)
    if by_command:
        program = SOURCE / "tests/plugins/backend/command/program.py"
        return instrument, dict(plugin="command", command=[sys.executable, "-S", program, instrument.address])
    timeout = 0.5 if any(fault["kind"] in ("late", "silence") for fault in faults) else 20
    return instrument, instrument.backend(timeout, errors=draws.choice(["", "SYST:ERR?"]), **WATCHFUL)


def befall(event, runner, instrument, out):
    def is_over():
        return runner.poll() is not None or instrument.process.poll() is not None

    if event == "suspend":
        os.killpg(runner.pid, signal.SIGTSTP)
        try:
            wait_until(lambda: is_over() or not any(instrument.volts()))
        finally:
            os.killpg(runner.pid, signal.SIGCONT)
    elif event == "lock":
        with closing(sqlite3.connect(out / "measurements.sqlite", timeout=60)) as notebook:
            notebook.execute("BEGIN EXCLUSIVE")
            wait_until(lambda: is_over() or not any(instrument.volts()))
    elif event.endswith("guard"):
        for guard in children(runner.pid):
            os.kill(guard, signal.SIGKILL if event == "kill guard" else signal.SIGTERM)
    else:
        os.killpg(runner.pid, signal.Signals[event])


def take_turn(draws, command, event, instrument, folder):
    """Runs or resumes the job, and returns its exit status and messages."""
    size = instrument.log.stat().st_size + draws.randint(100, 20000)
    runner = start(*command, env={**os.environ, "MATEVO_LOCK_DIR": str(folder)}, process_group=0)
    try:
        wait_until(lambda: not event or runner.poll() is not None or instrument.log.stat().st_size > size)
        with suppress(ProcessLookupError, FileNotFoundError):
            if event and runner.poll() is None:
                befall(event, runner, instrument, folder / "out")
        messages = runner.communicate(timeout=60)[1]
    finally:
        runner.kill()
    return runner.returncode, messages


def endure(seed):
    """Fails unless every limit holds and each turn ends parked or says why not. Returns what befell."""
    draws, folder = random.Random(seed), Path(f"sequence{seed}").resolve()
    folder.mkdir()
    instrument, backend = draw_bench(draws, folder)
    limits = dict(max_step=draws.choice([0.25, 0.5]), max_slew=draws.choice([2000, 5000]))
    device = dict(LIMITS, **limits, remeasure=2, retries=draws.randint(1, 2), check=draws.random() < 0.1)
    job = draws.choice(list(JOBS))
    file = config(folder / "job.yaml", seed=seed, backend=backend, device=device, task=XOR, **JOBS[job])
    events = draws.choices(EVENTS, k=draws.randint(0, 3))
    command, seen = (job, file, "--out", folder / "out"), Counter()
    try:
        for event in [*events, *[None] * 10]:
            status, messages = take_turn(draws, command, event, instrument, folder)
            command = ("resume", folder / "out")
            seen.update([event or "undisturbed"])
            if ",vanish," in instrument.log.read_text():
                assert "COULD NOT PARK" in messages or not any(instrument.volts()), messages
                break
            untouched = not instrument.events("set")
            assert untouched or not any(instrument.volts()), messages
            if status == 0:
                assert len(journal(folder / "out")) == result(folder / "out")["measurements"]
                break
        else:
            raise AssertionError(f"the job never finished: {messages}")
    finally:
        instrument.stop()
    instrument.assert_unharmed(None, **limits)
    if "kill guard" not in events:  # it may die between a reading and its record
        assert_no_overcurrent_is_repeated(instrument.log)
    return seen + Counter("overcurrent" for row in table(instrument.log) if row["event"] in OVERCURRENTS)
