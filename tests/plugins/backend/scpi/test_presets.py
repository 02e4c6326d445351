"""The presets, against scripted instruments that know only the commands of their drivers."""

import importlib.metadata
import re
from pathlib import Path

import pytest
from rehearsal import POINTS, measure
from relay import Relay, forward_to

ONE = dict(ranges=[[-1, 1]], retries=0)


class Scripted:
    """A source-meter with 1 nA a volt, as an earlier user left it: its output off, but programmed to a
    harmful level and to sweep, with a narrow measuring range and all that is automatic switched on."""

    def __init__(self, level=20.0, on=False, **replies):
        self.level, self.on, self.applied, self.errors = level, on, [level * on], []
        self.replies = {"*LANG?": "SCPI", "FUNC?": "VOLT", "FUNC:MODE?": "VOLT", "*IDN?": "A,1,2,3", **replies}
        self.settings = {
            "VOLT:MODE": "LIST",
            "CLE:AUTO": "ON",
            "OUTP:ON:AUTO": "1",
            "VOLT:RANG": "AUTO",
            "LIMIT": "1E-4",
            "SENS:CURR:RANG:AUTO": "0",
            "SENS:CURR:RANG": "1E-8",
            "LIMIT:TRIP": "0",
        }

    def __call__(self, line):
        header, _, argument = line.upper().partition(" ")
        header = re.sub(r"^:?(SOUR(CE)?\d?:)?|:LEV|:STAT|\d", "", header)
        header = re.sub("SENS:CURR:PROT|VOLT:ILIM", "LIMIT", header)
        reading = f"{self.applied[-1] * 1e-9:+.9E}"
        if "FORM:ELEM" in self.settings:
            reading = f"{self.level:+E},{reading}"
        queries = {"VOLT?": repr(self.level), "OUTP?": str(int(self.on)), "READ?": reading}
        queries |= {f"{name}?": value for name, value in self.settings.items()}
        queries |= {"MEAS:CURR?": reading, **self.replies}
        if header == "SYST:ERR?":
            return self.errors.pop() if self.errors else '+0,"No error"'
        if header in queries:
            return queries[header]
        if header == "VOLT":
            self.level = float(argument)
        elif header == "OUTP":
            self.on = argument == "1"
        elif header == "VOLT:RANG" and float(argument) < abs(self.level):
            self.errors.append('-221,"Settings conflict"')
        elif header in self.settings or re.match("SENSE?:FUNC|TRIG|ARM|SAMP|FORM", header):
            self.settings[header] = argument
        else:
            self.errors.append('-113,"Undefined header"')
        self.applied.append(self.level if self.on else 0.0)


def bench(preset, address, **source):
    unit = dict(preset=preset, address=address)
    return dict(plugin="scpi", source=dict(unit, **source), meter=unit, timeout=20)


SOURCE_METERS = {
    "keithley2400": {"VOLT:MODE": "FIX", "CLE:AUTO": "OFF", "SENS:CURR:RANG:AUTO": "1"},
    "keithley2450": {"SENS:CURR:RANG:AUTO": "1"},
    "b2962a": {"VOLT:MODE": "FIX", "OUTP:ON:AUTO": "0"},
}


@pytest.mark.parametrize("preset", SOURCE_METERS)
@pytest.mark.parametrize("level, on, span", [(20, False, "1"), (-3, True, "3")])
def test_a_source_meter_is_put_in_order_and_ramped_from_where_it_is(preset, level, on, span):
    unit = Scripted(level, on)
    with Relay(unit) as line:
        done = measure(bench(preset, line.address, compliance=1e-6), [[0.8], [-0.5]], **ONE)
    assert done.first == pytest.approx([0.8, -0.5])
    assert {"LIMIT": "1E-06", "VOLT:RANG": span, **SOURCE_METERS[preset]}.items() <= unit.settings.items()
    assert max(abs(b - a) for a, b in zip(unit.applied, unit.applied[1:])) <= 0.25
    assert unit.applied[-1] == 0


@pytest.mark.parametrize("preset", SOURCE_METERS)
def test_compliance_ends_the_run_and_bounds_max_current(preset):
    with Relay(Scripted(**{"LIMIT:TRIP?": "1"})) as line:
        done = measure(bench(preset, line.address), [[0.8]], 1, ranges=[[-1, 1]])
    assert "is in compliance" in done.stderr and "are parked" in done.stderr and not done.currents
    with Relay(unit := Scripted(**{"LIMIT?": "1E-7"})) as line:
        assert "to 100 nA" in measure(bench(preset, line.address), [[0.8]], 2, **ONE).stderr
    assert not any(unit.applied)


def test_the_b2962a_measures_on_the_range_that_max_current_needs():
    with Relay(unit := Scripted()) as line:
        measure(bench("b2962a", line.address), [[0.8]], **ONE)
    assert float(unit.settings["LIMIT"]) == pytest.approx(416e-9)


@pytest.mark.parametrize("preset", SOURCE_METERS)
@pytest.mark.parametrize("level, on", [(5, True), (5, False), (0, False)])
def test_a_source_meter_that_only_measures_must_be_at_0_volts(preset, level, on):
    source, meter = Scripted(), Scripted(level, on)
    with Relay(source) as first, Relay(meter) as second:
        backend = dict(bench("keithley2450", first.address), meter=dict(preset=preset, address=second.address))
        done = measure(backend, [[0.1]], 2 if level else 0, **ONE)
    assert ("is set to 5 V" in done.stderr) == bool(level) != any(source.applied)
    assert meter.on == (on or not level) and meter.level == level


@pytest.mark.parametrize("preset", ["dmm6500", "34465a"])
def test_a_multimeter_is_set_to_current_and_its_range_bounds_max_current(preset):
    meter = Scripted(**{"READ?": "+1.25000000E-08"})
    with Relay(Scripted()) as source, Relay(meter) as line:
        backend = bench("keithley2400", source.address)
        backend["meter"] = dict(preset=preset, address=line.address)
        assert measure(backend, [[0.1]], **ONE).first == pytest.approx([12.5])
        backend["meter"]["setup"] = "SENS:CURR:RANG:AUTO 0"
        assert "the meter's range holds read-out 0 to 10 nA" in measure(backend, [[0.1]], 2, **ONE).stderr
    assert any("FUNC" in name and "CURR" in value for name, value in meter.settings.items())


def qdac(address, **meter):
    backend = bench("qdac2", address, channels=[1, 2, 3, 4, 5, 6, 7])
    return dict(backend, meter=dict(backend["meter"], channels=8, **meter))


def test_the_qdac_waits_out_its_integration_and_changes_range_only_at_0_volts(serve):
    instrument = serve(start=[0, 0.5, 0, 0, 0, 0, 0])
    ask = forward_to(instrument.address)
    assert "to 200 nA" in measure(qdac(instrument.address), status=2).stderr
    measure(qdac(instrument.address, setup=["sens{channel}:rang high", "sens{channel}:nplc 3"]), POINTS[:1])
    assert ask("sour1:rang?;sour2:rang?") == "low;HIGH"
    read = float(instrument.events("read")[0]["seconds"])
    assert read - max(t for row in instrument.events("set") if (t := float(row["seconds"])) < read) >= 0.08
    assert ask("sour1:volt 0.2;*opc?") == "1"
    wide = dict(ranges=[[-5, 5]] * 7, max_current=None)
    assert "only at 0 V" in measure(qdac(instrument.address), status=2, **wide).stderr


@pytest.mark.parametrize(
    "replies, said", [({"*LANG?": "TSP"}, "SCPI command set"), ({"FUNC?": "CURR"}, "source voltage")]
)
def test_an_instrument_in_the_wrong_mode_is_left_alone(replies, said):
    unit = Scripted(**replies)
    with Relay(unit) as line:
        assert said in measure(bench("keithley2450", line.address), [[1]], 1, **ONE).stderr
    assert unit.applied == [0]


def test_an_output_that_someone_switches_off_stays_off():
    unit = Scripted()

    def answer(line):
        if line == ":READ?":
            unit.on = False
            return "+9.91E37"
        return unit(line)

    with Relay(answer) as line:
        done = measure(bench("keithley2450", line.address), [[1]], 1, ranges=[[-1, 1]])
    assert "has been switched off" in done.stderr and not unit.on and unit.level == 0


@pytest.mark.parametrize(
    "reply, field, expected",
    [
        ("  +1.5E-09A", None, 1.5),
        ("+2E-09A,+3.1E+02,+0", 1, 2),
        ("1,5E-09", None, "several fields"),
        ("1E-9", 2, "too few fields"),
        ('-113,"Undefined header"', 1, "an error, not a number"),
        ("-9.9E37", None, "overload"),
        ("9.9099995E+37", None, "no result"),
        ("1.2\0E-09", None, "not a number"),
        ("12 nA", None, "not a number"),
        ("1E-9\n2E-9", None, "not an error code"),
        ("1" * 70000, None, "endless reply"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_the_forms_of_a_reading(reply, field, expected):
    with Relay(Scripted(**{"READ?": reply})) as line:
        backend = bench("keithley2450", line.address)
        backend["meter"] = dict(backend["meter"], field=field)
        done = measure(backend, [[0.1]], None, **ONE)
    if isinstance(expected, str):
        assert done.returncode == 1 and not done.currents
        assert expected in done.stderr or "without being asked" in done.stderr
    else:
        assert done.first == pytest.approx([expected])


def test_the_qdac_preset_against_pyvisa_sim():
    """Needs: pip install pyvisa-sim; pip install --no-deps qcodes_contrib_drivers"""
    pytest.importorskip("pyvisa_sim")
    pyvisa = pytest.importorskip("pyvisa")
    try:
        drivers = importlib.metadata.distribution("qcodes_contrib_drivers")
    except importlib.metadata.PackageNotFoundError:
        pytest.skip("qcodes_contrib_drivers is not installed")
    description = Path(drivers.locate_file("qcodes_contrib_drivers/sims/QDAC2.yaml"))
    qdac = pyvisa.ResourceManager(f"{description}@sim").open_resource(
        "GPIB::1::INSTR", read_termination="\n", write_termination="\n"
    )
    held = []

    def answer(line):
        qdac.write(line)
        reply = qdac.read() if "?" in line else None  # an unknown command's error comes first
        if line.startswith("read"):
            held.append([float(qdac.query(f"sour{channel}:volt?")) for channel in (1, 2)])
        return reply

    points = [[0.5, -0.75], [-1, 1e-7]]
    with Relay(answer) as line:
        backend = bench("qdac2", line.address, channels=[1, 2], slew=100)
        backend["meter"] = dict(backend["meter"], channels=3, setup="sens3:rang high")
        done = measure(backend, points, ranges=[[-1, 1]] * 2, max_current=2e6, retries=0)
    assert done.first == [1e6, 1e6] and held == [pytest.approx(row, abs=1e-6) for row in points]
    assert [float(qdac.query(f"sour{channel}:volt?")) for channel in (1, 2)] == [0, 0]
