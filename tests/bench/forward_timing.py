"""Times matevo's forward passes with bench_forward.c."""

import json

from harness import program

SECONDS = 0.06


def forward_seconds(network, task, backend="cpu", threads=1, kernel="auto"):
    """The time of one population's batch. Its first currents are left in BACKEND.f64."""
    network.controls().tofile("controls.f64")
    network.inputs(task).tofile("inputs.f64")
    model = json.dumps(dict(plugin="mlp", file=str(network.path), kernel=kernel))
    choice = json.dumps(dict(plugin=backend, **({"threads": threads} if threads else {})))
    files = ["controls.f64", "inputs.f64", f"{backend}.f64"]
    return float(program("forward", model, choice, SECONDS, *files))
