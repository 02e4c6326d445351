"""What bench_cmaes.c prints, for pycma with the same start, bounds and restarts."""

import sys

import cma
import numpy as np

SCALES = 1e6 ** (np.arange(10) / 9)
FUNCTIONS = {
    "ellipsoid": lambda x: SCALES @ (x - 1) ** 2,
    "rosenbrock": lambda x: np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2),
}

if __name__ == "__main__":
    for seed in range(1, int(sys.argv[2]) + 1):
        options = dict(seed=seed, bounds=[-5, 5], ftarget=1e-8, verbose=-9, verb_log=0)
        _, strategy = cma.fmin2(FUNCTIONS[sys.argv[1]], np.zeros(10), 3, options, restarts=9)
        print(strategy.countevals)
