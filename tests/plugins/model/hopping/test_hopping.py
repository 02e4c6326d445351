"""The default experiment learns every gate on the default chip."""

import pytest
from runner import run


@pytest.mark.parametrize("gate", ["and", "or", "nand", "nor", "xor", "xnor"])
def test_every_seed_finds_the_gate(gate):
    task = dict(kind="boolean", gate=gate)
    found = run(gate, task=task, stop=dict(correlation=0.99, gap=1), repeats=5)
    assert found["success_rate"] == 1
    assert found["best"]["correlation"] >= 0.99 and found["best"]["gap"] >= 1
