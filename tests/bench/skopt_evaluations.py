"""The evaluations in which scikit-optimize's Gaussian process, given corrsig_fit, finds a gate."""

import math
import sys

import numpy as np
from gates import Gate
from skopt import Optimizer


def evaluations(gate):
    ranges = [tuple(map(float, ends)) for ends in gate.network.ranges[gate.controls]]
    optimizer = Optimizer(ranges, "GP", random_state=1)
    for count in range(1, 101):
        controls = optimizer.ask()
        if gate.is_met(controls):
            return count
        outputs = gate.outputs(controls)
        distance = outputs[gate.truth].mean() - outputs[~gate.truth].mean()
        optimizer.tell(controls, -np.corrcoef(outputs, gate.truth)[0, 1] / (1 + np.exp(-distance)))
    return math.inf


if __name__ == "__main__":
    print(evaluations(Gate(*sys.argv[1:])))
