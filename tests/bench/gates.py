"""A gate on a surrogate, evaluated without matevo. Needs only NumPy."""

from pathlib import Path

import numpy as np
from workload import Network

TRUTHS = {"and": [0, 0, 0, 1], "nor": [1, 0, 0, 0], "xor": [0, 1, 1, 0], "xnor": [1, 0, 0, 1]}
ROUNDING = 1e-3  # between two orders of summing in single precision


class Gate:
    def __init__(self, path, first, second, name):
        self.network, self.inputs, self.name = Network(path), [int(first), int(second)], name
        self.controls = [i for i in range(len(self.network.ranges)) if i not in self.inputs]
        self.truth = np.array(TRUTHS[name], bool)

    def outputs(self, controls, errors=0):
        """The four currents; with `errors` of shape (draws, 1, electrodes), those of each draw."""
        signals = np.empty((4, len(self.network.ranges)))
        signals[:, self.controls] = controls
        first, second = self.network.ranges[self.inputs]
        signals[:, self.inputs] = [(a, b) for a in first for b in second]
        signals = signals + errors
        *hidden, (weight, bias) = self.network.layers
        for layer in hidden:
            signals = np.maximum(signals @ layer[0].T + layer[1], 0)
        return ((signals @ weight.T + bias) * self.network.amplification)[..., 0]

    def is_met(self, controls):
        outputs = self.outputs(controls)
        gap = outputs[self.truth].min() - outputs[~self.truth].max()
        return gap >= 1 - ROUNDING and np.corrcoef(outputs, self.truth)[0, 1] >= 0.95 - ROUNDING

    def share_right(self, best, volts):
        errors = np.random.default_rng(0).normal(0, volts, (4000, 1, len(self.network.ranges)))
        classes = (self.outputs(best["controls"], errors) > best["threshold"]) != best["inverted"]
        return (classes == self.truth).all(axis=1).mean()

    def shifted(self, offsets, path):
        """The gate on a chip that adds these volts to its electrodes."""
        weight, bias = self.network.layers[0]
        moved = (bias + weight @ offsets).astype("<f4")
        Path(path).write_bytes(self.network.path.read_bytes().replace(bias.tobytes(), moved.tobytes()))
        return Gate(Path(path).resolve(), *self.inputs, self.name)
