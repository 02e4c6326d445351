"""From chip to surrogate and back, with dnpu-2022 standing in for the chip."""

import io

import numpy as np
from harness import Row
from runner import config, matevo, reference, run

GATES = ["and", "or", "nand", "nor", "xor", "xnor"]
INPUTS = [0, 6]
SURROGATE = {"plugin": "mlp", "file": "fit/surrogate.safetensors"}


def currents(model, volts):
    np.savetxt("points.csv", volts, delimiter=",")
    text = matevo("eval", config(model=model), "--points", "points.csv").stdout
    return np.loadtxt(io.StringIO(text), skiprows=1)


def gap_on(chip, gate):
    """The gap that the controls found on the surrogate give on the chip."""
    task = {"kind": "boolean", "gate": gate}
    found = run(gate, model=SURROGATE, device={"inputs": INPUTS}, task=task)
    first, second = (found["device"]["ranges"][electrode] for electrode in INPUTS)
    volts = [[a, *found["best"]["controls"], b] for a in first for b in second]
    outputs, ones = currents(chip, volts), np.array(found["targets"]) > 0.5
    return outputs[ones].min() - outputs[~ones].max(), found["best"]["gap"]


def rows():
    chip = {"plugin": "mlp", "file": reference("surrogates/dnpu-2022.safetensors")}
    run("samples", "sample", model=chip, sample={"points": 200_000, "csv": False})
    fit = run("fit", "train", train={"data": "samples", "epochs": 60})
    run("fresh", "sample", model=chip, seed=2, sample={"points": 50_000, "csv": False})
    fresh = np.load("fresh/samples.npy")
    error = np.sqrt(np.mean((currents(SURROGATE, fresh[:, :-1]) - fresh[:, -1]) ** 2))
    note = f"{fit['epochs']} epochs in {fit['seconds']:.0f} s; test share {fit['rmse']['test']:.3f}"
    yield Row("RMSE on 50,000 fresh points, from 200,000 samples", error, "nA", at_most=0.7, note=note)
    for gate in GATES:
        gap, expected = gap_on(chip, gate)
        note = f"{expected:.3g} on the surrogate"
        yield Row(f"gap of {gate} on dnpu-2022", gap, "nA", at_least=1, note=note)
