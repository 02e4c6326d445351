"""Times matevo's forward passes with bench_forward.c, and its slopes with bench_slopes.c."""

import json
import subprocess

from harness import program
from runner import BUILD

SECONDS = 0.06


def forward_seconds(network, task, backend="cpu", threads=1, kernel="auto"):
    """The time of one population's batch. Its first currents are left in BACKEND.f64."""
    network.controls().tofile("controls.f64")
    network.inputs(task).tofile("inputs.f64")
    model = json.dumps(dict(plugin="mlp", file=str(network.path), kernel=kernel))
    choice = json.dumps(dict(plugin=backend, **({"threads": threads} if threads else {})))
    files = ["controls.f64", "inputs.f64", f"{backend}.f64"]
    return float(program("forward", model, choice, SECONDS, *files))


def slopes_command(model, backend, rows, rounds):
    return [BUILD / "test" / "bench_slopes", *map(str, (model, backend, rows, rounds))]


def slopes_seconds(model, backend, rows, rounds):
    """The times of each round without slopes, and those with them."""
    lines = subprocess.check_output(slopes_command(model, backend, rows, rounds), text=True).splitlines()
    return list(zip(*(map(float, line.split()) for line in lines)))
