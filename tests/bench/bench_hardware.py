"""What a point costs over SCPI with no ramp and no settling: the runner, the journal, the guard, the
loopback connection and the virtual instrument together."""

import os
import socket
from unittest import mock

from harness import interleave, median_row, ratio_row, seconds
from rehearsal import XOR, Instrument
from runner import run

BARE_POINTS = 2000


def searched(instrument, **source):
    """Milliseconds a point of a whole search, its start included."""
    out = f"run{len(os.listdir())}"
    device = dict(ranges=[[-1, 1]] * 7, max_step=10, max_slew=1e9, check=False)
    keys = dict(backend=instrument.backend(**source), device=device, loop=dict(max_iterations=30))
    result = run(out, task=XOR, **keys)
    return 1000 * result["seconds"] / result["measurements"]


def bare(instrument):
    """The same for a client that only sets two channels and reads, in one packet."""
    host, port = instrument.address.split(":")
    with socket.create_connection((host, int(port))) as connection:

        def exchange():
            for _ in range(BARE_POINTS):
                connection.sendall(b"SOUR2:VOLT 0.5\nSOUR3:VOLT -0.5\nREAD8?\n")
                connection.recv(100)

        return 1000 * seconds(exchange) / BARE_POINTS


def rows():
    instrument = Instrument("instrument")
    try:
        with mock.patch.dict(os.environ, MATEVO_LOCK_DIR=os.getcwd()):
            times = interleave(
                dict(
                    errors=lambda: searched(instrument, errors="SYST:ERR?"),
                    get=lambda: searched(instrument),
                    bare=lambda: bare(instrument),
                )
            )
    finally:
        instrument.stop()
    yield median_row("a point, confirmed by the error queue", times["errors"], "ms", at_most=1)
    yield median_row("a point, confirmed by reading back", times["get"], "ms", at_most=1)
    yield ratio_row("the first, against one bare exchange", times["errors"], times["bare"])
