"""QCoDeS instruments as a bench: `matevo run qcodes_bench.yaml` starts this program.

These two are QCoDeS's stand-ins; put your own DAC and meter in their place. Opening them must not
reset the outputs, since the guard ramps from the voltages that it reads back."""

import math

import matevo
from qcodes.instrument_drivers.mock_instruments import DummyInstrument
from qcodes.parameters import Parameter

dac = DummyInstrument("dac", gates=[f"ch{n}" for n in range(7)])
gates = [dac.parameters[f"ch{n}"] for n in range(7)]
current = Parameter("current", unit="A", get_cmd=lambda: 5e-9 * math.sin(sum(g() for g in gates)))

matevo.serve(gates, [current])
