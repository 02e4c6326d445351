"""Drives a matevo.Device from pymoo, for the front of XOR's gap against power.

    pip install pymoo && python pareto.py > front.csv

Give CONFIG a bench's backend and limits, and the same loop runs on a chip, behind the guard."""

from typing import Any

import matevo
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

CONFIG = {"task": {"kind": "boolean", "gate": "xor"}, "criterion": "gap"}
LEAST_GAP = 0.1  # nA


class GapAgainstPower(Problem):  # type: ignore[misc]
    """The Search only lends its task's voltages and its criterion; pymoo does the searching."""

    def __init__(self, device: matevo.Device, task: matevo.Search) -> None:
        low, high = task.ranges.T
        super().__init__(n_var=len(low), n_obj=2, n_ieq_constr=1, xl=low, xu=high)
        self.device, self.task = device, task

    def _evaluate(self, controls: Any, out: dict[str, Any], *_: Any, **__: Any) -> None:
        outputs = self.device(self.task.volts(controls))
        gap = np.nan_to_num(self.task.score(controls, outputs), nan=-1e3)
        power = (controls**2).sum(axis=1)  # as into equal resistors
        out["F"] = np.column_stack([-gap, power])  # pymoo minimises
        out["G"] = LEAST_GAP - gap


def main() -> None:
    with matevo.Device(CONFIG) as device, matevo.Search(CONFIG) as task:
        front = minimize(GapAgainstPower(device, task), NSGA2(pop_size=40), ("n_gen", 60), seed=1)
    print("gap,power", *(f"control_{i}" for i in range(front.X.shape[1])), sep=",")
    for i in np.argsort(front.F[:, 1]):
        print(-front.F[i, 0], front.F[i, 1], *front.X[i], sep=",")


if __name__ == "__main__":
    main()
