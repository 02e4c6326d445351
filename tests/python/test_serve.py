"""matevo.serve, as the program of a `command` backend."""

import sys
from pathlib import Path

import matevo
import numpy
import pytest
from runner import SOURCE

LIMITS = dict(ranges=[[-1, 1]] * 3, max_step=0.25, max_slew=5000, max_current=400, settling=0)
PLAIN = """
import matevo
volts = [0.5, 0, -0.75]
log = open("log", "a", buffering=1)
print("Connected to: a driver that talks")
def setter(n):
    def one(value):
        print("setting")
        if value > 0.8 and not log.tell() % 2:
            log.write(" ")
            raise OSError("the DAC\\nis busy")
        log.write(f"{n} {value:+.6f}\\n")
        volts[n] = value
    return one
matevo.serve([(lambda n=n: volts[n], setter(n)) for n in range(3)], lambda: sum(volts))
"""
QCODES = """
import matevo
from qcodes.instrument_drivers.Keysight import Keysight34465A
from qcodes.instrument_drivers.mock_instruments import DummyInstrument
from qcodes.parameters import Parameter

dmm = Keysight34465A("dmm", "GPIB::1::INSTR", pyvisa_sim_file="Keysight_34465A.yaml")
dac = DummyInstrument("dac")
dac.dac2.unit = "mV"
total = lambda: dac.dac3() + 10 * dac.dac1() + dac.dac2() / 10
current = Parameter("current", unit="A", get_cmd=lambda: 1e-9 * total())
matevo.serve([dac.dac3, dac.dac1, dac.dac2], [current, dmm.volt])
"""


def bench(source, python=sys.executable, readouts=1, **device):
    Path("bench.py").write_text(source)
    backend = dict(plugin="command", command=[python, "bench.py"], readouts=readouts, start_timeout=120)
    return matevo.Device(dict(backend=backend, device={**LIMITS, **device}))


def test_getters_and_setters_are_ramped_from_where_they_are_and_a_fault_is_tried_again():
    with bench(PLAIN) as chip, pytest.warns(matevo.MatevoWarning, match="OSError: the DAC is busy"):
        assert chip([[1, 0.5, 0.25], [-1, 0, 0]]) == pytest.approx([1.75, -1])
    moves = numpy.loadtxt("log")
    for electrode, start in enumerate([0.5, 0, -0.75]):
        path = [start, *moves[moves[:, 0] == electrode, 1]]
        assert abs(numpy.diff(path)).max() <= 0.25 and path[-1] == 0


def test_a_program_with_other_electrodes_moves_nothing():
    with pytest.raises(matevo.Error, match="4 electrodes .* 3 sources"), pytest.warns(Warning):
        with bench(PLAIN, ranges=[[-1, 1]] * 4) as chip:
            chip([0.1] * 4)
    assert Path("log").read_text() == ""


def test_a_source_that_is_not_in_volts_is_refused():
    amps = type("Amps", (), dict(set=print, unit="A"))
    for source, message in [(amps, "source 0 is in A"), (0.5, "source 0 cannot be set")]:
        with pytest.raises(matevo.BadInput, match=message):
            matevo.serve([source], [float])


def test_qcodes_drivers_and_their_units(tools):
    with bench(QCODES, "python3", 2, ranges=[[0, 1], [-1, 1], [-0.3, 0.3]], amplification=[1, 3]) as chip:
        currents = chip([[0.5, 0.25, 0.125], [1, -1, 0]])
    assert currents == pytest.approx(numpy.array([[15.5, 30], [-9, 30]]))


def test_the_qcodes_example_finds_its_gate(tools):
    assert matevo.run(SOURCE / "examples/python/qcodes_bench.yaml").stop_reason == "goal"
