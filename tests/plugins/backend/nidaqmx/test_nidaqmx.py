"""The nidaqmx backend against the stand-in library, which fixtures/nidaqmx.c describes."""

import os
import signal
from functools import partial
from pathlib import Path

import pytest
import rehearsal
from rehearsal import POINTS, assert_unharmed, journal
from runner import BUILD, config, matevo, result, start, table, wait_until

LIBRARY = BUILD / "test" / "ni" / "libnidaqmx.so.1"
CHANNELS = [6, 0, 1, 5, 2, 4, 3]
SETUPS = ["cdaq_to_cdaq", "cdaq_to_nidaq"]
SLEW = 100
measure = partial(rehearsal.measure, max_current=None)
search = partial(rehearsal.search, max_current=None)


@pytest.fixture(autouse=True)
def fresh_log(in_scratch_folder):
    start_log()


def start_log():
    """The stand-in's clock starts anew in each process."""
    starts = "".join(f"0,start,{channel},0\n" for channel in range(1, 17))
    Path("ni.csv").write_text("seconds,event,channel,value\n" + starts)


def device(**keys):
    usual = dict(activation_instrument="Out1", readout_instrument="In1", readout_channels=[0])
    return {"activation_channels": CHANNELS, **usual, **keys}


def modules(setup=SETUPS[0], **keys):
    usual = dict(plugin="nidaqmx", instrument_type=setup, devices=[device()], library=LIBRARY)
    return {**usual, **keys}


def sensed(point, outputs=CHANNELS, channel=0):
    return (channel + 1) * sum((number + 1) * volts for number, volts in zip(outputs, point)) / 100


def assert_sound(parked=0):
    lines = Path("ni.csv").read_text().splitlines(keepends=True)
    assert not [line for line in lines if "misuse" in line]
    Path("chip.csv").write_text("".join(line for line in lines if ",set,8," not in line))
    assert_unharmed("chip.csv", parked, ranges=[[-1, 1]] * 16, max_slew=SLEW)


def moved():
    return {int(row["channel"]) - 1 for row in table("ni.csv") if row["event"] == "set"}


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("input_rate", [1000, 4000])
def test_readings_line_up_with_their_plateaus(setup, input_rate):
    backend = modules(setup, readout_sampling_frequency=input_rate)
    done = measure(backend, max_slew=SLEW, plateau_length=3, amplification=41, inverted=True)
    assert done.first == pytest.approx([-41 * sensed(point) for point in POINTS])
    assert moved() == set(range(7 + (setup == "cdaq_to_nidaq")))
    assert_sound()


def test_a_wrong_lag_reads_the_slope():
    assert measure(modules(lag=0)).first != pytest.approx([sensed(point) for point in POINTS])


@pytest.mark.parametrize("setup", SETUPS)
def test_a_search_spans_several_bursts(setup):
    file = search(modules(setup), max_slew=SLEW, plateau_length=40, slope_length=10, settling=0.003)
    matevo("run", file, "--out", "run")
    rows = journal("run")
    assert len(rows) == result("run")["measurements"] > 32
    for row in rows:
        assert row["current_0"] == pytest.approx(sensed([row[f"volts_{i}"] for i in range(7)]))
    assert_sound()


def test_several_devices_and_their_masks():
    devices = [
        device(activation_channel_mask=[1, 1, 0, 1, 0, 0, 1]),
        device(activation_instrument="Gone", activation_channel_mask=[0] * 7, readout_channels=5),
        device(activation_instrument="Out2", activation_channels=[0, 1, 2], readout_channels=[2]),
    ]
    outputs = [6, 0, 5, 3, 8, 9, 10]
    done = measure(modules(devices=devices, trigger_source="Chassis"), max_slew=SLEW)
    expected = [[sensed(point, outputs, channel) for channel in (0, 2)] for point in POINTS]
    assert done.currents == [pytest.approx(row) for row in expected] and moved() == set(outputs)
    assert_sound()


def test_steps_follow_the_coerced_rate():
    rates = dict(activation_sampling_frequency=1.3e6, readout_sampling_frequency=1.3e6)
    done = measure(modules(**rates), points=[[0.01] * 7], max_slew=SLEW)
    assert "coerced the outputs' rate to 1333333.33 Hz" in done.stderr
    sets = [row for row in table("ni.csv") if row["event"] == "set" and row["channel"] == "1"]
    volts = [float(row["value"]) for row in sets]
    assert max(abs(b - a) for a, b in zip(volts, volts[1:])) <= SLEW * 15 / 20e6


def test_rates_that_are_coerced_apart_are_refused():
    rates = dict(activation_sampling_frequency=3000, readout_sampling_frequency=6000)
    assert "2999.85001 Hz out and 6000.60006 Hz in" in measure(modules(**rates), status=2).stderr
    assert not moved()


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("fault, code", [("read", "-200284"), ("stall", "-200560"), ("reserved", "-50103")])
def test_a_failed_burst_is_played_again_from_where_it_ended(monkeypatch, setup, fault, code):
    monkeypatch.setenv("NI_FAULT", f"{fault} 2 2")
    done = measure(modules(setup), max_slew=SLEW, slope_length=70)
    assert done.first == pytest.approx([sensed(point) for point in POINTS]) and code in done.stderr
    assert_sound()


@pytest.mark.parametrize("fault, said", [("read", "-200284"), ("unwired", "spike was not seen")])
def test_a_lasting_fault_of_the_input_parks(monkeypatch, fault, said):
    monkeypatch.setenv("NI_FAULT", f"{fault} 1 99")
    done = measure(modules("cdaq_to_nidaq"), status=1, max_slew=SLEW, retries=1)
    assert said in done.stderr and "(tried 2 times); the outputs are parked" in done.stderr
    assert_sound()


def test_outputs_at_unknown_voltages_are_not_moved(monkeypatch):
    monkeypatch.setenv("NI_FAULT", "unplug 2 2")
    done = measure(modules(), status=1, max_slew=SLEW)
    assert "COULD NOT PARK" in done.stderr and "device.start" in done.stderr
    assert_sound(parked=None)


def test_a_reading_past_max_current_parks():
    done = measure(modules(), status=1, max_slew=SLEW, amplification=1e6, max_current=400)
    assert "past device.max_current" in done.stderr
    assert_sound()


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("modules_in_order", [("In1", "Sim1"), ("Sim1", "In1")])
def test_a_delta_sigma_input_is_read_after_its_filter_s_delay(setup, modules_in_order):
    first, second = modules_in_order
    devices = [
        device(activation_channels=CHANNELS[:4], readout_instrument=first),
        device(activation_channels=CHANNELS[4:], readout_instrument=second),
    ]
    done = measure(modules(setup, devices=devices), max_slew=SLEW)
    assert done.currents == [pytest.approx([sensed(point)] * 2) for point in POINTS]
    assert_sound()


def test_a_saturated_input_ends_the_run_unless_clipping_is_given():
    narrow, device = modules(readout_range=[-0.05, 0.05]), dict(max_slew=SLEW, amplification=100)
    assert "to 5 nA" in measure(narrow, status=2, max_current=6, **device).stderr and not moved()
    assert "which saturates it" in measure(narrow, status=1, **device).stderr
    assert_sound()
    start_log()
    clipped = [min(max(100 * sensed(point), -4), 4) for point in POINTS]
    assert measure(narrow, clipping=[-4, 4], **device).first == pytest.approx(clipped)
    assert_sound()


def sampling(points, backend, **keys):
    limits = dict(rehearsal.LIMITS, max_slew=SLEW, max_current=None, check=False, **keys)
    return config(backend=backend, device=limits, sample=dict(points=points, reference=dict(points=0)))


def test_every_saturated_point_of_a_burst_is_barred():
    matevo("sample", sampling(16, modules(readout_range=[-0.05, 0.05])), "--out", "out", status=1)
    start_log()
    matevo("resume", "out")
    barred = [list(map(float, row.values())) for row in table("out/overcurrents.csv")]
    assert len(barred) > 1 and all(abs(sensed(point)) > 0.049 for point in barred)
    assert len(barred) + len(journal("out")) == 16
    assert_sound()


def test_ctrl_z_parks_between_bursts():
    runner = start("sample", sampling(10**7, modules(), plateau_length=40), "--out", "out", process_group=0)
    try:
        wait_until(lambda: Path("ni.csv").stat().st_size > 10000)
        os.killpg(runner.pid, signal.SIGTSTP)
        assert any("is suspended; the outputs are parked" in line for line in runner.stderr)
        size = Path("ni.csv").stat().st_size
        os.killpg(runner.pid, signal.SIGCONT)
        wait_until(lambda: Path("ni.csv").stat().st_size > size + 200000)
    finally:
        runner.terminate()
        os.killpg(runner.pid, signal.SIGCONT)
        runner.communicate()
    for row in journal("out"):
        assert row["current_0"] == pytest.approx(sensed([row[f"volts_{i}"] for i in range(7)]))
    assert_sound()


def test_the_library_is_found_by_its_name_and_a_simulated_module_is_named(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(LIBRARY.parent))
    backend = modules(library=None, devices=[device(readout_instrument="Sim1")])
    assert "sim1 is simulated" in measure(backend).stderr


@pytest.mark.parametrize(
    "keys, said",
    [
        (dict(library="absent.so"), "cannot load NI-DAQmx"),
        (dict(devices=[device(activation_instrument="Out9")]), "-200220: Device identifier"),
        (dict(devices=[device(activation_channel_mask=[1, 0])]), "the mask has 2 entries"),
        (dict(devices=[device(), device()]), "Out1/ao6 is listed twice"),
        (dict(readout_sampling_frequency=1500), "whole multiple"),
        (dict(setup="cdaq_to_nidaq", sync_output_channel=6), "carries the 1 V spike"),
    ],
)
def test_bad_set_ups_are_refused(keys, said):
    assert said in measure(modules(**keys), status=2).stderr and not moved()


def test_check_needs_no_library():
    file = search(modules(library="absent.so"), 10, plateau_length=40, slope_length=60)
    assert "35.2 s for 352 points, at 100 ms a point" in matevo("check", file).stdout
