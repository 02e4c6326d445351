"""However a run ends, the instrument's log shows no harm and the outputs parked."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
import yaml
from rehearsal import LIMITS, XOR, children, journal, measure, scpi_backend, search
from relay import Relay, forward_to
from runner import MATEVO, config, matevo, reference, result, start, table, wait_until

ENDLESS = 100000


@pytest.fixture
def running():
    """Starts a search in a process group of its own, and waits until it is under way."""
    started = []

    def one(instrument, backend=None, readings=6, **device):
        file = search(backend or instrument.backend(), ENDLESS, **device)
        started.append(start("run", file, "--out", "run", start_new_session=True))
        instrument.wait_for("read", readings)
        return started[-1]

    yield one
    for process in started:
        if process.poll() is None:
            process.kill()
            process.communicate()


def kill_both(runner, instrument):
    (guard,) = children(runner.pid)
    os.kill(guard, signal.SIGSTOP)
    wait_until(lambda: ") T " in Path(f"/proc/{guard}/stat").read_text())
    runner.send_signal(signal.SIGSTOP)
    os.kill(guard, signal.SIGKILL)
    runner.kill()
    runner.communicate()
    instrument.wait_for("disconnect", 1)


def last_volts(instrument):
    return list({row["channel"]: float(row["value"]) for row in instrument.events("set")}.values())


def test_xor_is_found_on_a_noisy_measured_chip(serve):
    model = dict(plugin="mlp", file=reference("surrogates/dnpu-2020.safetensors"))
    instrument = serve(model=model, noise_std=0.3)
    limits = dict(ranges=[[-1.2, 0.6]] * 5 + [[-0.7, 0.3]] * 2, max_step=0.5, max_slew=50000)
    keys = dict(task=XOR, stop=dict(correlation=0.99, gap=1.0), loop=dict(max_iterations=300))
    backend = instrument.backend(errors="SYST:ERR?")
    matevo("run", config(backend=backend, device=limits, **keys), "--out", "run")
    found = result("run")
    assert found["stop_reason"] == "goal" and found["best"]["accuracy"] == 1
    assert all(0.03 < std < 0.9 for std in found["best"]["remeasured"]["outputs_std"])
    instrument.assert_unharmed(**limits)


def test_a_finished_run_is_parked_and_has_journalled_what_the_instrument_read(serve):
    instrument = serve(noise_std=0.3)
    park = [0.1, 0, 0, -0.5, 0, 0, 1]
    matevo("run", search(instrument.backend(), park=park, max_slew=1000), "--out", "run")
    instrument.assert_unharmed(park, max_slew=1000)
    read = [float(row["value"]) for row in instrument.events("read")]
    assert [row["current_0"] for row in journal("run")] == pytest.approx(read)
    assert result("run")["measurements"] == len(read)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_whole_group_parks(serve, running, number):
    instrument = serve()
    runner = running(instrument)
    os.killpg(runner.pid, number)
    messages = runner.communicate()[1]
    assert runner.returncode == 128 + number and "matevo resume" in messages
    assert result("run")["stop_reason"] == "interrupted" and len(instrument.events("connect")) == 1
    instrument.assert_unharmed()


def test_a_stop_does_not_wait_out_the_settling_time(serve, running):
    instrument = serve()
    runner = running(instrument, readings=0, settling=3600)
    instrument.wait_for("set", 14)
    runner.terminate()
    assert "the outputs are parked" in runner.communicate(timeout=60)[1]
    instrument.assert_unharmed()


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGABRT])
def test_the_guard_parks_when_the_runner_dies(serve, running, number):
    instrument = serve()
    runner = running(instrument)
    os.killpg(runner.pid, number)
    assert "the runner has died; the outputs are parked" in runner.communicate()[1]
    instrument.assert_unharmed()


@pytest.mark.parametrize(
    "number, get, said",
    [
        (signal.SIGKILL, "SOUR{channel}:VOLT?", "crashed or was killed"),
        (signal.SIGKILL, "", "crashed or was killed"),
        (signal.SIGTERM, "", "was told to stop"),
    ],
)
def test_the_outputs_are_parked_when_the_guard_is_ended(serve, running, number, get, said):
    instrument = serve()
    runner = running(instrument, instrument.backend(get=get))
    os.kill(*children(runner.pid), number)
    assert f"{said}; the outputs are parked" in runner.communicate()[1]
    assert runner.returncode == 1
    instrument.assert_unharmed()


def test_the_next_run_warns_if_both_were_killed(serve, running):
    instrument = serve()
    kill_both(running(instrument), instrument)
    assert any(last_volts(instrument))
    assert "ended without parking" in measure(instrument.backend()).stderr
    assert "warning" not in measure(instrument.backend()).stderr
    instrument.assert_unharmed()


def test_live_outputs_that_cannot_be_read_back_must_be_given(serve, running):
    instrument = serve()
    blind = instrument.backend(get="")
    kill_both(running(instrument, blind), instrument)
    sets = len(instrument.events("set"))
    refusal = measure(blind, status=2).stderr
    assert "ended without parking" in refusal and "device.start" in refusal
    assert len(instrument.events("set")) == sets
    given = f"device.start={last_volts(instrument)}"
    bound = f"loop.max_iterations={len(journal('run')) // 16 + 2}"
    matevo("resume", "run", "--set", given, "--set", bound)
    assert "start" not in yaml.safe_load(Path("run/config.yaml").read_text())["device"]
    instrument.assert_unharmed()


def test_one_runner_at_a_time_holds_an_instrument(serve, running):
    instrument = serve()
    runner = running(instrument, readings=0, settling=3600)
    instrument.wait_for("set", 1)
    alias = instrument.backend()
    alias["source"]["address"] = alias["meter"]["address"] = instrument.address.replace("127.0.0.1", "localhost")
    assert f"in use by another run (process {runner.pid})" in measure(alias, status=1).stderr
    assert len(instrument.events("connect")) == 1
    runner.terminate()
    runner.communicate()
    measure(alias)
    instrument.assert_unharmed()


def test_a_reading_past_max_current_parks_at_once(serve):
    instrument = serve(faults=dict(kind="surge", at=5))
    done = matevo("run", search(instrument.backend()), "--out", "run", status=1)
    assert "1e+06 nA, past device.max_current of 400 nA; the outputs are parked" in done.stderr
    assert len(instrument.events("read")) == len(journal("run")) == 4
    assert "max_current" in journal("run", "incidents")[0]["message"]
    instrument.assert_unharmed()


def test_a_full_disk_parks(serve):
    instrument = serve()
    file = search(instrument.backend(), ENDLESS, check=False)
    limited = ["prlimit", "--fsize=60000", MATEVO]
    done = subprocess.run([*limited, "run", file, "--out", "run"], capture_output=True, text=True)
    assert done.returncode == 1 and "measurements." in done.stderr
    instrument.assert_unharmed()


def test_a_vanished_instrument_is_said_not_to_be_parked_and_the_run_resumes(serve):
    first = serve(faults=dict(kind="vanish", at=30))
    done = matevo("run", search(first.backend(), retries=1), "--out", "run", status=1)
    assert "COULD NOT PARK" in done.stderr and "last known to be near [" in done.stderr
    assert result("run")["stop_reason"] == "failed"
    first.assert_unharmed(parked=None)

    second = serve(start=last_volts(first))
    moved = [f"--set=backend.{unit}.address={second.address}" for unit in ("source", "meter")]
    matevo("resume", "run", *moved)
    assert len(second.events("read")) == result("run")["measurements"] - 29
    second.assert_unharmed()


def test_resume_parks_even_if_nothing_is_left_to_measure(serve):
    instrument = serve()
    forward, sent, broken = forward_to(instrument.address), [], True

    def answer(line):
        if broken and sent.count("READ8?") == 4:
            return "?" if "?" in line else None
        sent.append(line)
        return forward(line)

    with Relay(lambda line: forward(line) if line == "*IDN?" else answer(line)) as line:
        keys = dict(device=dict(LIMITS, retries=0, check=False), sample=dict(points=4, reference=dict(points=0)))
        file = config(backend=scpi_backend(line.address), **keys)
        assert "COULD NOT PARK" in matevo("sample", file, "--out", "out", status=1).stderr
        assert "COULD NOT PARK" in matevo("resume", "out", status=1).stderr
        broken = False
        assert "ended without parking" in matevo("resume", "out").stderr
    assert len(instrument.events("read")) == 4
    instrument.assert_unharmed()


@pytest.mark.parametrize("number, lost", [(signal.SIGINT, 0), (signal.SIGKILL, 1)])
def test_resume_repeats_no_completed_reading(serve, running, number, lost):
    instrument = serve()
    runner = running(instrument, readings=21, plateau_length=2)
    runner.send_signal(number)
    runner.communicate()
    bound = len(journal("run")) // 16 + 2
    matevo("resume", "run", "--set", f"loop.max_iterations={bound}")
    rows = journal("run")
    assert [row["position"] for row in rows] == list(range(result("run")["measurements"]))
    assert len(instrument.events("read")) - 2 * len(rows) <= 1 + lost  # of the point in hand
    instrument.assert_unharmed()

    matevo("run", "run/config.yaml", "--out", "whole")
    controls = [[row["volts_1"] for row in journal(folder)] for folder in ("run", "whole")]
    assert controls[0] == controls[1] and len(table("run/history.csv")) == bound


@pytest.mark.parametrize("job, keys", [("sample", dict(points=20)), ("sweep", dict(steps=[2, 2, 1, 1, 1]))])
def test_the_other_jobs_are_guarded_and_resume(serve, job, keys):
    instrument = serve(faults=dict(kind="surge", at=10))
    file = config(backend=instrument.backend(), device=LIMITS, task=XOR, **{job: keys})
    matevo(job, file, "--out", "out", status=1)
    matevo("resume", "out")
    assert len(journal("out")) == len(instrument.events("read")) == result("out")["measurements"]
    instrument.assert_unharmed()


def test_the_first_move_starts_where_the_outputs_are_even_outside_the_range(serve, truth):
    instrument = serve(start=[2.5, -3, 0.9, 0, 0, 1.01, -1])
    assert measure(instrument.backend()).first == truth
    instrument.assert_unharmed()


def test_a_run_starts_from_where_the_last_one_parked(serve):
    instrument = serve()
    measure(instrument.backend(get=""), park=0.9)
    measure(instrument.backend(get=""), points=[[-1] * 7])
    instrument.assert_unharmed()


@pytest.mark.parametrize(
    "device, said",
    [
        (dict(ranges=None), "device.ranges is missing"),
        (dict(ranges=[[0.1, 1]] * 7), "device.park must lie in range"),
        (dict(ranges=[[-1, 0.5]] * 7), "outside electrode 0's range"),
        (dict(ranges=[[-1e9, 1]] * 7), "must lie within"),
        (dict(park=[0, 0]), "device.park has 2 values"),
        (dict(max_step=0), "max_step"),
        (dict(start=0.5), "give it with --set"),
    ],
)
def test_bad_limits_are_refused_before_connecting(serve, device, said):
    instrument = serve()
    assert said in measure(instrument.backend(), status=2, **device).stderr
    assert not instrument.events("connect")


def test_check_prints_the_limits_and_the_time_without_connecting(serve):
    instrument = serve()
    file = search(instrument.backend(), iterations=10, max_slew=4, settling=0.5)
    text = matevo("check", file).stdout
    assert "electrode 6: -1 to 1 V, parked at 0 V" in text and "max_current: 400 nA" in text
    assert "5.87 min for 352 points, at 1 s a point" in text
    assert yaml.safe_load(text)["device"]["max_step"] == LIMITS["max_step"]
    assert not instrument.events("connect")
