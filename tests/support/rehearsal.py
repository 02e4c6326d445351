"""A virtual instrument for hardware tests, and the checks of what its log says the chip suffered."""

import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from runner import SOURCE, config, matevo, start, table, wait_until

MODEL = dict(plugin="mlp", file=SOURCE / "configs" / "hopping.safetensors")
LIMITS = dict(ranges=[[-1, 1]] * 7, max_step=0.25, max_slew=5000, max_current=400)
POINTS = [[0.9, -0.9, 0.5, 0.1, 0, -0.3, 1], [-1, 0.7, 0.5, 0.2, 0.6, 0.3, -0.8], [0.2] * 7]
XOR = dict(kind="boolean", gate="xor")


class Instrument:
    def __init__(self, folder, model=MODEL, **options):
        self.log = Path(folder) / "instrument.csv"
        served = config(f"{folder}.yaml", model=model, instrument=dict(port=0, **options))
        self.process = start("instrument", served, "--out", folder)
        first = self.process.stdout.readline()
        assert first.startswith("Listening on 127.0.0.1:"), self.process.communicate()
        self.address = first.split()[-1]

    def stop(self):
        """Returns the closing summary."""
        self.process.terminate()
        summary, messages = self.process.communicate()
        assert self.process.returncode in (0, 128 + signal.SIGTERM), messages
        return summary

    def events(self, kind):
        return [row for row in table(self.log) if row["event"] == kind and row["value"] is not None]

    def wait_for(self, kind, count):
        wait_until(lambda: self.log.read_text().count(f",{kind},") >= count)

    def volts(self):
        """Where the outputs are now."""
        rows = [row for row in table(self.log) if row["event"] in ("start", "set", "off") and row["value"]]
        return list({row["channel"]: float(row["value"]) for row in rows}.values())

    def backend(self, timeout=20, **source):
        return scpi_backend(self.address, timeout, **source)

    def assert_unharmed(self, parked=0, **limits):
        assert_unharmed(self.log, parked, **limits)


# What a source needs to notice an output that is off or in compliance.
WATCHFUL = dict(
    output_state="OUTP{channel}?", output_on="OUTP{channel} 1", in_compliance="SENS{channel}:CURR:PROT:TRIP?"
)
OVERCURRENTS = ("surge", "overload", "compliance")


def scpi_backend(address, timeout=20, **source):
    commands = dict(set="SOUR{channel}:VOLT {volts}", get="SOUR{channel}:VOLT?")
    return dict(
        plugin="scpi",
        source={"address": address, "channels": [1, 2, 3, 4, 5, 6, 7], **commands, **source},
        meter=dict(address=address, read="READ8?", scale=1e9),
        timeout=timeout,
    )


def assert_unharmed(log, parked=0, **limits):
    """Every move in the log keeps the limits, and the last leave it at `parked`, unless that is None."""
    limits = {**LIMITS, **limits}
    volts, times, moves = {}, {}, 0
    for row in table(log):
        if row["event"] not in ("start", "set", "off"):
            continue
        index, value, time = int(row["channel"]) - 1, float(row["value"]), float(row["seconds"])
        if row["event"] == "set":
            low, high = limits["ranges"][index]
            step = abs(value - volts[index])
            assert min(low, volts[index]) <= value <= max(high, volts[index]), row
            assert step <= limits["max_step"], row
            assert step <= limits["max_slew"] * (time - times[index] + 1e-6), row  # to the microsecond
            moves += step > 0
        volts[index], times[index] = value, time
    assert moves > 0
    if parked is not None:
        wanted = parked if isinstance(parked, list) else [parked] * len(volts)
        assert [volts[index] for index in sorted(volts)] == wanted


def assert_no_overcurrent_is_repeated(log):
    """Nothing is read after too much current until the outputs are at 0 V, and never at that point."""
    volts, barred, parking = {}, set(), False
    for row in table(log):
        if row["event"] in ("start", "set", "off"):
            volts[row["channel"]] = float(row["value"])
            parking = parking and any(volts.values())
        elif row["event"] in ("read", *OVERCURRENTS):
            assert not parking and tuple(volts.values()) not in barred, row
            parking = row["event"] != "read"
            barred |= {tuple(volts.values())} if parking else set()


def measure(backend, points=POINTS, status=0, arguments=(), **device):
    """Runs `matevo eval`; the result has the rows of `currents`, and `first`, their first column."""
    Path("points.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in points))
    file = config("eval.yaml", model=MODEL, backend=backend, device={**LIMITS, **device})
    done = matevo("eval", file, "--points", "points.csv", *arguments, status=status)
    done.currents = [list(map(float, line.split(","))) for line in done.stdout.splitlines()[1:]]
    done.first = [row[0] for row in done.currents]
    return done


def search(backend, iterations=2, **device):
    """The config of a small search that never meets a goal."""
    return config(
        "search.yaml",
        model=MODEL,
        backend=backend,
        device={**LIMITS, "remeasure": 2, **device},
        task=XOR,
        optimizer=dict(plugin="genetic", partition=[1, 3]),
        loop=dict(max_iterations=iterations),
    )


def journal(folder, name="measurements"):
    with closing(sqlite3.connect(Path(folder) / "measurements.sqlite")) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(f"SELECT * FROM {name}")]


def children(pid):
    found = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for file in found for child in file.read_text().split()]
