"""Drives the built runner, for the end-to-end tests and the benchmarks."""

import csv
import json
import os
import subprocess
import time
from pathlib import Path

import pytest
import yaml

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MATEVO_BUILD", SOURCE / "build"))
MATEVO = BUILD / "bin" / "matevo"
SANITIZED = "MATEVO_SANITIZED" in os.environ
PATIENCE = 120  # seconds; the benchmarks lift it


def matevo(*arguments, status=0, timeout=None, **options):
    """Runs the runner and checks its exit status; None accepts any."""
    done = subprocess.run(
        [MATEVO, *map(str, arguments)], capture_output=True, text=True, timeout=timeout or PATIENCE, **options
    )
    assert status is None or done.returncode == status, (done.returncode, done.stderr)
    return done


def start(*arguments, **options):
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    return subprocess.Popen([MATEVO, *map(str, arguments)], **{**pipes, **options})


def config(path="config.yaml", **keys):
    """Writes a config and returns its path."""
    plain = json.loads(json.dumps(keys, default=str))
    Path(path).write_text(yaml.safe_dump(plain, default_flow_style=None))
    return Path(path)


def run(out, job="run", **keys):
    """Runs a config into the folder `out` and returns its result."""
    matevo(job, config(f"{out}.yaml", **keys), "--out", out, "--quiet")
    return result(out)


def result(folder):
    return json.loads((Path(folder) / "result.json").read_text())


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def reference(name):
    """A file of MATEVO_REFERENCE_DATA; without that variable, skips."""
    folder = os.environ.get("MATEVO_REFERENCE_DATA")
    if not folder:
        pytest.skip("MATEVO_REFERENCE_DATA is not set")
    return Path(folder).resolve() / name


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)


def unruly(kind, **options):
    """A plugin of tests/support/unruly, as a config names it."""
    return {"plugin": BUILD / "test" / "plugins" / f"unruly_{kind}.so", **options}


def history(folder):
    return (Path(folder) / "history.csv").read_bytes()
