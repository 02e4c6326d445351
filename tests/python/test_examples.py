"""The notebooks, in a real kernel, and the other examples."""

import io
import json
import subprocess

import numpy
from runner import SOURCE

EXAMPLES = SOURCE / "examples/python"
EXECUTE = """
import nbclient, nbformat, sys
notebook = nbclient.execute(nbformat.read(sys.argv[1], 4), timeout=200)
nbformat.write(notebook, sys.stdout)
"""


def outputs_of(name):
    """What its cells show, each as its text or its HTML."""
    done = subprocess.check_output(["python3", "-c", EXECUTE, EXAMPLES / name])
    outputs = [each for cell in json.loads(done)["cells"] for each in cell.get("outputs", [])]
    assert not [each for each in outputs if each.get("name") == "stderr"]
    return ["".join(each.get("text") or each["data"].get("text/html", "")) for each in outputs]


def test_from_a_gate_to_a_criterion(tools):
    shown = outputs_of("gate.ipynb")
    assert shown[0] == ""  # where the progress bar was
    assert any(text.startswith("<iframe") and "&lt;svg" in text for text in shown)
    assert float(shown[-1].split("%")[0]) > 50


def test_from_a_csv_to_a_network_on_the_virtual_bench(tools):
    lines = "".join(outputs_of("network.ipynb")).splitlines()
    assert any(line.startswith("Measured on scpi") for line in lines)
    assert lines[-1].endswith("it predicts setosa, versicolor, virginica")


def test_pymoo_finds_a_front(tools):
    table = subprocess.check_output(["python3", EXAMPLES / "pareto.py"], text=True)
    gap, power = numpy.loadtxt(io.StringIO(table), delimiter=",", skiprows=1).T[:2]
    assert len(gap) >= 10 and gap[-1] > 2 * gap[0] > 0
    assert (numpy.diff(gap) > 0).all() and (numpy.diff(power) > 0).all()
