"""The example instrument, which waits at its tenth reading until the file carry-on exists."""

import itertools
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[4] / "examples"))
import instrument


class PausingBench(instrument.Bench):
    readings = itertools.count(1)

    def read(self):
        if next(self.readings) == 10:
            Path("waiting").touch()
            while not Path("carry-on").exists():
                time.sleep(0.005)
        return super().read()


instrument.Bench = PausingBench
instrument.main()
