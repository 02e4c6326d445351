"""The optimizers on the virtual instrument, where there are no gradients and readings are noisy."""

import pytest
from rehearsal import LIMITS, MODEL, XOR
from runner import run
from solutions import CAPACITY_POINTS, GATE_POINTS, currents, gap, solved_gaps


def on_bench(instrument, **keys):
    return run("run", model=MODEL, backend=instrument.backend(), device=LIMITS, **keys)


def test_the_labellings_that_atlas_confirms_hold(serve):
    instrument = serve(noise_std=0.1)
    task = dict(kind="capacity", points=3, gap=0.5)
    found = on_bench(instrument, task=task, optimizer="atlas", stop=dict(evaluations=100))
    gaps = solved_gaps("run", MODEL, CAPACITY_POINTS[:3])
    assert len(gaps) == found["capacity"][0]["solved"] >= 4
    assert min(gaps.values()) >= 0.5
    instrument.assert_unharmed()


@pytest.mark.parametrize("optimizer", [dict(plugin="adam", starts=2), "cmaes"])
def test_xor_is_found_without_gradients(serve, optimizer):
    instrument = serve(noise_std=0.02)
    found = on_bench(instrument, task=XOR, optimizer=optimizer, stop=dict(gap=1))
    outputs = currents(MODEL, found["device"], [found["best"]["controls"]], GATE_POINTS)[0]
    assert found["stop_reason"] == "goal" and gap(outputs, "0110") > 0.9
    instrument.assert_unharmed()
