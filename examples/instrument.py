#!/usr/bin/env python3
"""An instrument for matevo's command backend:

    backend: {plugin: command, command: [python3, instrument.py]}

As it stands it pretends to be a chip. To drive yours, fill in the four methods of Bench as their
comments show. matevo makes the ramps and parks, so never reset or zero the outputs here.
"""

import math
import sys


class Bench:
    def __init__(self, electrodes: int) -> None:
        # self.dac = pyvisa.ResourceManager().open_resource("GPIB0::12::INSTR")
        self.channels = range(1, electrodes + 1)
        self.volts: list[float] = []

    def get(self) -> list[float]:
        """The present voltages, 0 for an output that is off, or [] if they are not known. A guess
        would make them jump."""
        # return [float(self.dac.query(f"SOUR{n}:VOLT?")) for n in self.channels]
        return self.volts

    def set(self, volts: list[float]) -> None:
        """Returns once the voltages are applied."""
        # for n, value in zip(self.channels, volts):
        #     self.dac.write(f"SOUR{n}:VOLT {value}")
        # self.dac.query("*OPC?")
        self.volts = volts

    def read(self) -> list[float]:
        """One current for each read-out, in nA; math.inf for an overload or compliance."""
        # return [float(self.dac.query("READ8?")) * 1e9]
        return [5 * math.sin(sum(self.volts))]


def main() -> None:
    bench = None
    for line in sys.stdin:
        number, verb, *words = line.split()
        try:
            values: list[float] = []
            if verb == "hello":  # comes again after every fault
                bench = bench or Bench(electrodes=int(words[1]))
            elif bench and verb == "get":
                values = bench.get()
            elif bench and verb == "set":
                bench.set([float(word) for word in words])
            elif bench and verb == "read":
                values = bench.read()
            else:
                raise ValueError(f"unknown request {verb}")
            print(number, "ok", *values, flush=True)
        except Exception as error:
            print(number, "error", *repr(error).split(), flush=True)


if __name__ == "__main__":
    main()
