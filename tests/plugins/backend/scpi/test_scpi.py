"""The scpi backend against the virtual instrument and its faults."""

import json
import socket

import pytest
from rehearsal import POINTS, WATCHFUL, journal, measure, scpi_backend, search
from relay import Relay, forward_to
from runner import matevo

CONFIRMATIONS = dict(errors=dict(errors="SYST:ERR?", get=""), get={}, sync=dict(get=""))


def test_the_qdac_preset_and_crlf_read_what_the_model_gives(serve, truth):
    instrument = serve(crlf=True)
    unit = dict(preset="qdac2", address=instrument.address)
    source = dict(unit, channels=[1, 2, 3, 4, 5, 6, 7], slew=100)
    done = measure(dict(plugin="scpi", source=source, meter=dict(unit, channels=8)), max_current=200)
    assert done.first == truth and "warning" not in done.stderr and not instrument.events("unknown")
    instrument.assert_unharmed()


def test_split_replies_need_no_retry(serve, truth):
    done = measure(serve(faults=dict(kind="split", every=1)).backend())
    assert done.first == truth and "warning" not in done.stderr


@pytest.mark.parametrize(
    "kind, said",
    [
        ("late", "no reply in time"),
        ("silence", "no reply in time"),
        ("nan", "no result"),
        ("garbage", "not a number"),
        ("drop", "closed the connection"),
    ],
)
def test_a_bad_reading_is_taken_again(serve, truth, kind, said):
    instrument = serve(faults=dict(kind=kind, at=2, seconds=3))
    done = measure(instrument.backend(timeout=0.5 if "time" in said else 20))
    assert done.first == truth and said in done.stderr and "trying again (1 of 3)" in done.stderr
    instrument.assert_unharmed()


@pytest.mark.parametrize("kind", ["silence", "nan", "drop"])
def test_retries_are_bounded_and_then_it_parks(serve, kind):
    instrument = serve(faults=dict(kind=kind, at=3, every=1))
    file = search(instrument.backend(timeout=1.5 if kind == "silence" else 20), retries=1)
    done = matevo("run", file, "--out", "run", status=1)
    assert "(tried 2 times); the outputs are parked" in done.stderr
    assert len(instrument.events(kind)) == len(journal("run")) == 2
    assert (len(instrument.events("connect")) == 1) == (kind == "nan")
    instrument.assert_unharmed()


@pytest.mark.parametrize(
    "kind, confirmation",
    [("cut", "errors"), ("cut", "get"), ("cut", "sync"), ("refuse", "errors"), ("refuse", "get")],
)
def test_a_voltage_that_is_lost_never_doubles_a_step(serve, truth, kind, confirmation):
    instrument = serve(faults=dict(kind=kind, at=10, every=83))
    done = measure(instrument.backend(**CONFIRMATIONS[confirmation]), retries=6)
    assert done.first == truth and len(instrument.events(kind)) >= 2
    instrument.assert_unharmed()


def test_parking_gets_through_a_link_that_keeps_breaking(serve):
    instrument = serve(start=1, faults=dict(kind="cut", at=20, every=20))
    done = measure(instrument.backend(), points=[[-1] * 7], status=1, retries=0)
    assert "the outputs are parked" in done.stderr and len(instrument.events("cut")) > 2
    instrument.assert_unharmed()


@pytest.mark.parametrize("serial", [True, False])
@pytest.mark.parametrize("seconds", [0.7, 1.2])
def test_a_late_reply_on_a_lasting_line_is_not_taken_for_the_next(serve, truth, serial, seconds):
    instrument = serve(faults=dict(kind="late", at=1, seconds=seconds))
    with Relay(forward_to(instrument.address), serial) as line:
        done = measure(scpi_backend(line.address, timeout=0.5, baud=921600), retries=6)
    assert done.first == truth and "trying again" in done.stderr
    instrument.assert_unharmed()


def test_an_instrument_that_ignores_idn_is_still_retried(serve, truth):
    instrument = serve(faults=dict(kind="late", at=1, seconds=0.6))
    forward = forward_to(instrument.address)

    def answer(line):
        reply = None if line == "*IDN?" else forward(line)
        return None if line == "READ8?" and len(instrument.events("read")) == 1 else reply

    with Relay(answer) as line:
        assert measure(scpi_backend(line.address, timeout=0.5)).first == truth
    instrument.assert_unharmed()


def without(instrument, unknown, reply):
    forward = forward_to(instrument.address)
    return Relay(lambda line: reply if line == unknown else forward(line))


@pytest.mark.parametrize("reply", [None, '-113,"Undefined header"'])
def test_a_source_that_answers_no_query_is_confirmed_by_readings(serve, truth, reply):
    instrument = serve(faults=dict(kind="nan", at=4))
    with without(instrument, "*OPC?", reply) as line:
        done = measure(scpi_backend(line.address, timeout=20 if reply else 0.5, get=None))
    assert done.first == truth and "confirmed by a reading" in done.stderr
    instrument.assert_unharmed()


def test_a_source_that_nothing_can_confirm_is_not_moved(serve):
    instrument = serve()
    with without(instrument, "*OPC?", "What?") as line:
        backend = scpi_backend(line.address, get=None)
        backend["meter"]["address"] = instrument.address
        assert "`sync` query" in measure(backend, status=1, retries=0).stderr
    assert not any(instrument.volts())


def test_unconfirmed_outputs_are_not_moved_after_the_link_has_failed(serve):
    instrument = serve(faults=dict(kind="cut", at=10))
    done = measure(instrument.backend(get="", sync=""), status=1, retries=1)
    assert "COULD NOT PARK" in done.stderr and len(instrument.events("set")) == 9


def test_an_instrument_that_rounds_keeps_the_step(serve):
    instrument = serve()
    forward = forward_to(instrument.address)

    def answer(line):
        header, _, volts = line.partition(" ")
        return forward(f"{header} {round(float(volts) / 0.0019) * 0.0019}" if volts else line)

    with Relay(answer) as line:
        measure(scpi_backend(line.address), points=[[0] * 7, [0.9999] * 7])
    instrument.assert_unharmed()


@pytest.mark.parametrize("confirmation", CONFIRMATIONS)
def test_a_source_that_acknowledges_needs_no_key(serve, truth, confirmation):
    faults = [dict(kind="acknowledge"), dict(kind="refuse", at=20), dict(kind="drop", at=2)]
    start = 0.7 if confirmation == "get" else 0
    instrument = serve(faults=faults, start=start)
    done = measure(instrument.backend(**CONFIRMATIONS[confirmation], setup="SENS:NPLC 1"))
    assert done.first == truth and done.stderr.count("trying again") == 2 and "'ERROR'" in done.stderr
    assert float(instrument.events("set")[0]["value"]) == start
    instrument.assert_unharmed()


@pytest.mark.parametrize("every, status", [(0, 0), (1, 1)])
def test_a_refusal_is_not_learnt_as_the_acknowledgement(serve, every, status):
    instrument = serve(faults=[dict(kind="acknowledge"), dict(kind="refuse", every=every)])
    said = measure(instrument.backend(get=""), status=status, retries=1).stderr
    assert "trying again" in said and "COULD NOT PARK" not in said and not any(instrument.volts())


@pytest.mark.parametrize("word, source", [("OK", dict(get="")), ("0", {}), ("set to {}", {})])
def test_a_source_may_acknowledge_every_command_in_any_words(serve, truth, word, source):
    instrument = serve()
    forward = forward_to(instrument.address)

    def answer(line):
        return "OK" if line == "*OPC?" else forward(line) or word.format(line)

    with Relay(answer) as line:
        assert measure(scpi_backend(line.address, setup="SENS:NPLC 1", **source)).first == truth
    instrument.assert_unharmed()


@pytest.mark.parametrize("reply", ["0.00000e+00", "0.00000e+00\tQueue Is Empty", '+0,"No error"'])
def test_the_forms_of_an_empty_error_queue(serve, truth, reply):
    with without(serve(), "SYST:ERR?", reply) as line:
        done = measure(scpi_backend(line.address, errors="SYST:ERR?"))
    assert done.first == truth and "warning" not in done.stderr


def test_no_reading_is_kept_from_an_output_that_was_switched_off(serve):
    instrument = serve(faults=dict(kind="switch_off", at=6, channel=4))
    file = search(instrument.backend(**WATCHFUL), check=False)
    said = matevo("run", file, "--out", "run", status=1).stderr
    assert "channel 4 of" in said and "has been switched off; the outputs are parked" in said
    assert len(journal("run")) == 5 and forward_to(instrument.address)("OUTP4?") == "0"
    matevo("resume", "run")
    assert len(journal("run")) == len(instrument.events("read")) - 1
    instrument.assert_unharmed()


def test_a_set_up_that_moves_an_output_in_words_of_its_own_is_found_out(serve):
    instrument = serve()
    forward = forward_to(instrument.address)
    with Relay(lambda line: forward("SOUR3:VOLT 0.2" if line == "BIAS" else line)) as line:
        backend = scpi_backend(line.address)
        backend["meter"]["setup"] = "BIAS"
        said = measure(backend, status=1).stderr
    assert "went from 0 V to 0.2 V during the set-up" in said and not instrument.events("read")
    instrument.assert_unharmed()


TSP = dict(set="smu{channel}.source.levelv = {volts}", output_on="smu{channel}.source.output = 1")
OWN = dict(set="CHANnel{channel}:BIAS {volts}", output_on="RELAY {channel},ON")


@pytest.mark.parametrize(
    "commands, refused, allowed",
    [
        (
            {},
            "SOUR{channel}:VOLT 5|:source2:voltage:level:immediate:amplitude 5|volt\t5,(@1)|SOUR:LEV 5"
            "|*CLS; OUTP ON|:OUTPut2:STATe 0|SOUR:VOLT:RANG 2;LEV 5|OUTP:SMOD HIMP;*CLS;STAT 1|APPLY 5,1"
            "|SOUR:VOLT:MODE LIST|SOUR:CLE:AUTO ON|SOUR:FUNC CURR|SOUR:CURR 1|SYST:PRES|INIT|CONF:CURR"
            "|SOUR1:DC:VOLT:TRIG 5|SENS:NPLC 1;:VOLT MAX",
            "SOUR{channel}:VOLT:RANG 2|SENS:VOLT:PROT 5|TRIG:COUN 1;SOUR IMM|SENS:AVER:COUN 5;STAT ON"
            "|OUTP:FILT 1|sour1:volt:mode fixed|SOUR:FUNC VOLT|FUNC 'CURR'|OUTP:ON:AUTO OFF|INIT:CONT OFF",
        ),
        (
            TSP,
            "smu1.source.levelv=-5|x = 1 smu{channel}.source.output = smu.OUTPUT_ON|smu2.source.output=0",
            "smu1.source.limiti = 1e-6|smu1.source.rangev = 2",
        ),
        (OWN, "chan3:bias 5|CHANnel{channel}:BIAS .5|relay 2, off", "CHAN1:BIAS:SLEW 5|RELAY:DELAY 1"),
    ],
    ids=["scpi", "tsp", "own"],
)
def test_a_set_up_may_not_set_a_level_or_switch_an_output(commands, refused, allowed):
    state = dict(output_state="ON{channel}?") if commands else {}
    backend = scpi_backend("127.0.0.1:1", setup=allowed.split("|"), **commands, **state)
    matevo("check", search(backend))
    for number, line in enumerate(refused.split("|")):
        unit = ("source", "meter")[number % 2]
        done = matevo("check", search({**backend, unit: dict(backend[unit], setup=line)}), status=None)
        assert "setup cannot set a level or switch an output" in done.stderr, line


def split_bench(low, high, meter):
    backend = low.backend(channels=[1, 2, 3])
    backend["source"] = [backend["source"], high.backend(channels=[4, 5, 6, 7])["source"]]
    backend["meter"]["address"] = meter.address
    return backend


def test_a_dead_meter_does_not_keep_the_sources_from_parking(serve):
    low, high, meter = serve(), serve(), serve(faults=dict(kind="vanish", at=2))
    done = measure(split_bench(low, high, meter), status=1, retries=0)
    assert "the outputs are parked" in done.stderr
    low.assert_unharmed()
    high.assert_unharmed()


def test_a_dead_source_does_not_keep_the_other_from_parking(serve):
    low, high = serve(faults=dict(kind="vanish", at=2)), serve()
    done = measure(split_bench(low, high, low), status=1, retries=0)
    assert "COULD NOT PARK" in done.stderr and "[-1, 0.7, 0.5, 0, 0, 0, 0] V" in done.stderr
    high.assert_unharmed()


def test_a_search_over_a_serial_port(serve):
    instrument = serve()
    with Relay(forward_to(instrument.address), serial=True) as port:
        matevo("run", search(scpi_backend(port.address, errors="SYST:ERR?"), 1), "--out", "run")
    assert len(journal("run")) == len(instrument.events("read"))
    instrument.assert_unharmed()


def test_an_address_where_nothing_listens():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        done = measure(scpi_backend(address), status=1, retries=1)
    assert f"cannot reach {address}" in done.stderr and "park" not in done.stderr.lower()


def test_a_refused_set_up_command_moves_nothing(serve):
    instrument = serve()
    done = measure(instrument.backend(errors="SYST:ERR?", setup="OUTP:FILT 1"), status=1, retries=0)
    assert "-113" in done.stderr and "OUTP:FILT 1" in done.stderr and not any(instrument.volts())


def test_read_outs_are_amplified_inverted_and_averaged(serve):
    instrument = serve(noise_std=1)
    backend = instrument.backend()
    backend["meter"] = [backend["meter"], dict(backend["meter"], read="MEAS:CURR? (@8)")]
    device = dict(amplification=[2, 3], inverted=[False, True], plateau_length=4)
    done = measure(backend, points=POINTS[:1], **device)
    read = [float(row["value"]) for row in instrument.events("read")]
    assert done.currents == [pytest.approx([2 * sum(read[0::2]) / 4, -3 * sum(read[1::2]) / 4])]

    matevo("run", search(backend, 1, average_plateaus=False, **device), "--out", "run")
    row = journal("run")[0]
    assert row["current_1"] == pytest.approx(sum(json.loads(row["samples"])[1::2]) / 4)


def test_settling_lets_a_slow_device_catch_up(serve, truth):
    assert measure(serve(lag=0.002).backend(), settling=0.08).first == truth
    assert measure(serve(lag=3600).backend()).first != truth


@pytest.mark.parametrize(
    "source, said",
    [
        (dict(set="SOUR{channel}:VOLT"), "set must hold {volts}"),
        (dict(set="VOLT {volts}"), "with several channels, set must hold {channel}"),
        (dict(set="SOUR{chanel}:VOLT {volts}"), "may hold only {channel}"),
        (dict(set=None), "needs a `preset` or a `set`"),
        (dict(setup=["*cls;*rst"]), "cannot reset the instrument"),
        (dict(get="SOUR{channel}:VOLT 1;VOLT?"), "get cannot set a level"),
        (dict(setup=["*IDN?"]), "cannot be a query"),
        (dict(channels=[1, 2, 3, 4, 5, 6, 1]), "channel 1 of 127.0.0.1:1 is listed twice"),
        (dict(preset="b2962a"), "the channels of a b2962a are 1 to 2"),
        (dict(compliance=1e-6), "compliance would have no effect"),
        (dict(address="TCPIP0::127.0.0.1::5025::SOCKET"), "needs the command backend"),
    ],
)
def test_check_refuses_a_bad_source(source, said):
    backend = scpi_backend("127.0.0.1:1")
    backend["source"].update(source)
    refusal = matevo("check", search(backend), status=2).stderr
    assert said in refusal and "search.yaml:" in refusal
