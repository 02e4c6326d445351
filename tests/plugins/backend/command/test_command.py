"""The command backend, with the shipped example and with a program that misbehaves."""

import math
import shutil
import sys
from pathlib import Path

import pytest
from rehearsal import LIMITS, POINTS, measure
from runner import SOURCE, config, matevo

PROGRAM = Path(__file__).with_name("program.py")


def program(instrument, *fault, timeout=20):
    command = [sys.executable, "-S", PROGRAM, instrument.address, *fault]
    return dict(plugin="command", command=command, timeout=timeout)


def test_the_example_runs_beside_its_config_and_no_shell_sees_its_arguments():
    folder = Path("my bänch")
    folder.mkdir()
    shutil.copy(SOURCE / "examples" / "instrument.py", folder)
    backend = dict(plugin="command", command=[sys.executable, "instrument.py", "$(touch x); >y"])
    Path("points.csv").write_text(",".join(map(str, POINTS[0])))
    file = config(folder / "bench.yaml", backend=backend, device=LIMITS)
    current = float(matevo("eval", file, "--points", "points.csv").stdout.split()[-1])
    assert current == pytest.approx(5 * math.sin(sum(POINTS[0])))
    assert sorted(path.name for path in folder.iterdir()) == ["bench.yaml", "instrument.py"]


@pytest.mark.parametrize(
    "fault, said",
    [
        ("late", "no reply in time"),
        ("hang", "no reply in time"),
        ("exit", "closed the connection"),
        ("error meter on fire", "meter on fire"),
        ("ok nan", "no finite number"),
        ("ok 1 2", "must be 1 number"),
        ("ok 1,5", "must be 1 number"),
        ("chatter", "which is no reply"),
    ],
)
def test_a_fault_of_the_program_costs_no_reading(serve, truth, fault, said):
    instrument = serve(start=0.8)
    done = measure(program(instrument, fault, timeout=0.5 if "time" in said else 20))
    assert done.first == truth and said in done.stderr
    instrument.assert_unharmed()


def test_a_program_that_died_is_started_again_to_park(serve):
    instrument = serve()
    assert "are parked" in measure(program(instrument, "exit"), status=1, retries=0).stderr
    instrument.assert_unharmed()


def test_a_command_line_in_one_string_is_explained():
    done = measure(dict(plugin="command", command="python3 bench.py"), status=2)
    assert "there is no shell" in done.stderr


@pytest.mark.parametrize(
    "faults, reply, said",
    [
        ([], ["ok -inf"], "an overload"),
        (dict(kind="overload"), [], "past device.max_current"),
        (dict(kind="switch_off", channel=2), [], "electrode 1 has been switched off"),
    ],
)
def test_an_overload_or_an_output_switched_off_ends_the_run(serve, faults, reply, said):
    instrument = serve(faults=faults)
    done = measure(program(instrument, *reply), status=1)
    assert said in done.stderr and "trying again" not in done.stderr and not done.currents
    instrument.assert_unharmed()
