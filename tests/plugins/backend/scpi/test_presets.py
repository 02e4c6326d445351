"""The presets, against scripted instruments that know only the commands of their drivers."""

import importlib.metadata
import re
from pathlib import Path

import pytest
from rehearsal import measure
from relay import Relay

ONE = dict(ranges=[[-1, 1]], retries=0)


class Scripted:
    """A source-meter with 1 nA a volt, whose output starts off, programmed to a harmful level."""

    def __init__(self, **replies):
        self.level, self.on, self.applied, self.settings, self.errors = 20.0, False, [0.0], [], []
        self.replies = {"*LANG?": "SCPI", "FUNC?": "VOLT", "FUNC:MODE?": "VOLT", **replies}

    def __call__(self, line):
        header, _, argument = line.upper().partition(" ")
        header = re.sub(r"^:?(SOUR(CE)?1?:)?|:LEV|:STAT|(?<=OUTP)1", "", header)
        reading = f"{self.applied[-1] * 1e-9:+.9E}"
        if "VOLT,CURR" in " ".join(self.settings):
            reading = f"{self.level:+E},{reading}"
        queries = {"VOLT?": repr(self.level), "OUTP?": str(int(self.on)), "READ?": reading}
        queries.update({"MEAS:CURR?": reading, "*IDN?": "Maker,1,2,3", **self.replies})
        if header == "SYST:ERR?":
            return self.errors.pop() if self.errors else '+0,"No error"'
        if header in queries:
            return queries[header]
        if header == "VOLT":
            self.level = float(argument)
        elif header == "OUTP":
            self.on = argument == "1"
        elif re.match("SENS|TRIG|FORM|VOLT:ILIM", header):
            self.settings.append(line)
        else:
            self.errors.append('-113,"Undefined header"')
        self.applied.append(self.level if self.on else 0.0)


def bench(preset, address, **source):
    unit = dict(preset=preset, address=address)
    return dict(plugin="scpi", source=dict(unit, **source), meter=unit, timeout=20)


@pytest.mark.parametrize(
    "preset, compliance",
    [
        ("keithley2400", "SENS:CURR:PROT 1e-06"),
        ("keithley2450", ":SOUR:VOLT:ILIM 1e-06"),
        ("b2962a", "SENS1:CURR:PROT 1e-06"),
    ],
)
def test_a_source_meter_comes_on_near_zero_and_is_ramped(preset, compliance):
    unit = Scripted()
    with Relay(unit) as line:
        done = measure(bench(preset, line.address, compliance=1e-6), [[0.8], [-0.5]], **ONE)
    assert done.first == pytest.approx([0.8, -0.5]) and compliance in unit.settings
    assert max(abs(b - a) for a, b in zip(unit.applied, unit.applied[1:])) <= 0.25
    assert unit.applied[-1] == 0


@pytest.mark.parametrize(
    "preset, function", [("dmm6500", "SENS:FUNC 'CURR:DC'"), ("34465a", 'SENSe:FUNCtion "CURR"')]
)
def test_a_multimeter_is_set_to_current(preset, function):
    meter = Scripted(**{"READ?": "+1.25000000E-08"})
    with Relay(Scripted()) as source, Relay(meter) as line:
        backend = bench("keithley2400", source.address)
        backend["meter"] = dict(preset=preset, address=line.address)
        assert measure(backend, [[0.1]], **ONE).first == pytest.approx([12.5])
    assert meter.settings == [function]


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
        backend["meter"] = dict(backend["meter"], channels=3)
        done = measure(backend, points, ranges=[[-1, 1]] * 2, max_current=None, retries=0)
    assert done.first == [1e6, 1e6] and held == [pytest.approx(row, abs=1e-6) for row in points]
    assert [float(qdac.query(f"sour{channel}:volt?")) for channel in (1, 2)] == [0, 0]
