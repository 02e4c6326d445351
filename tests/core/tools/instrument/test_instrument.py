"""`matevo instrument`, as a client of its own sees it."""

import socket
import statistics
from pathlib import Path

import pytest
from rehearsal import measure
from relay import forward_to
from runner import SOURCE, config, matevo


def test_keywords_may_be_long_or_short_and_every_voltage_is_logged(serve):
    instrument = serve()
    ask = forward_to(instrument.address)
    ask(":source2:voltage:level 0.5; SOUR:VOLT -3,(@7)")
    assert ask("sour2:volt?;SOUR7:DC:VOLT?") == "0.5;-3" and ask("*idn?").startswith("matevo,")
    assert ask("READ?") == ask("READ8?") == ask("measure:current? (@8)")
    assert ask("*RST;*OPC?") == "1"
    logged = [(row["channel"], row["value"]) for row in instrument.events("set")]
    assert logged[:2] == [("2", "0.5"), ("7", "-3")] and len(logged) == 9
    summary = instrument.stop()
    assert "9 voltages set, 1 of them out of range; 3 readings" in summary
    assert "Largest step 3 V" in summary


@pytest.mark.parametrize(
    "lines, code",
    [
        (["SOUR1:VOLT", "SOUR1:VOLT nan", "SOUR1:VOLT 0,5"], "-104"),
        (["SOUR0:VOLT 1", "SOUR8:VOLT 1", f"SOUR{'9' * 30}:VOLT 1"], "-114"),
        (["FROB", "::", "é"], "-113"),
    ],
)
def test_a_bad_command_goes_to_the_error_queue(serve, lines, code):
    instrument = serve()
    ask = forward_to(instrument.address)
    for line in lines:
        ask(line)
        assert ask("SYST:ERR?").startswith(code) and ask("SYST:ERR?").startswith("0,")
    assert not instrument.events("set")


def test_noise_and_drift(serve):
    ask = forward_to(serve(noise_std=0.3).address)
    assert 0.25 < statistics.stdev(float(ask("READ?")) * 1e9 for _ in range(300)) < 0.35
    drifting = serve(drift=100)
    ask = forward_to(drifting.address)
    ask("READ?"), ask("READ?")
    (t0, i0), (t1, i1) = ((float(r["seconds"]), float(r["value"])) for r in drifting.events("read"))
    assert i1 - i0 == pytest.approx(100 * (t1 - t0))


def test_memory_adds_a_share_of_the_previous_true_current(serve):
    a, b, c = measure("cpu").first
    assert measure(serve(memory=0.5).backend()).first == pytest.approx([a, b + a / 2, c + b / 2])


def test_a_port_in_use_and_a_log_that_exists_are_refused(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        file = config(instrument=dict(port=taken.getsockname()[1]))
        assert "instrument.port=0" in matevo("instrument", file, status=1).stderr
    assert not Path("runs").exists()
    folder = serve().log.parent
    again = matevo("instrument", file, "--set", "instrument.port=0", "--out", folder, status=2)
    assert "instrument.csv" in again.stderr


def test_the_shipped_configs_differ_only_in_the_included_backend():
    simulated, bench = (SOURCE / "configs" / f"xor-{name}.yaml" for name in ("simulated", "bench"))
    swapped = simulated.read_text().replace("backends/simulated.yaml", "backends/bench.yaml")
    assert swapped == bench.read_text() and "Hardware limits" in matevo("check", bench).stdout
