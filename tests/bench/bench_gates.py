"""The gates that are known to be solvable: by bayes, by the defaults, robustly, and after drift."""

import math
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import peers
from gates import Gate
from harness import Row, program
from runner import reference, table
from searches import chip, search

SEEDS = range(1, 4)
GOAL = dict(correlation=0.95, gap=1)
ERROR, OFFSET = 0.01, 0.03  # V


def known_gates(robust=False):
    return [
        Gate(reference(f"surrogates/{row['chip']}.safetensors"), row["input_0"], row["input_1"], row["gate"])
        for row in table(reference("gates.csv"))
        if row["robust"] == "1" or not robust
    ]


class Attempts:
    """A search for each gate and seed. `needed` is infinite where there was no true solution."""

    false_claims = 0

    def __init__(self, gates, seeds=SEEDS, noise=0, budget=None, **keys):
        self.results, self.needed = [], []
        stop = dict(GOAL, evaluations=budget)
        for number, gate in enumerate(gates):
            model = dict(plugin="mlp", file=gate.network.path, noise_std=noise)
            task = dict(kind="boolean", gate=gate.name)
            for seed in seeds:
                found = search(model, gate.inputs, None, task=task, stop=stop, seed=100 * seed + number, **keys)
                solved = found["stop_reason"] == "goal"
                holds = solved and gate.is_met(found["best"]["controls"])
                if holds and "robust" in keys:
                    holds = gate.share_right(found["best"], ERROR) >= 0.95
                Attempts.false_claims += solved and not holds
                self.results.append(found)
                self.needed.append(found["evaluations"] if holds else math.inf)

    def median(self, title, **targets):
        return Row(f"{title}: median evaluations", statistics.median(self.needed), **targets)

    def share(self, title, within=sys.maxsize, **targets):
        solved = sum(count <= within for count in self.needed)
        return Row(title, 100 * solved / len(self.needed), "%", note=f"{solved} of {len(self.needed)}", **targets)


def repair_rows(gates):
    """Every electrode of the chip gets an offset of 30 mV, up or down."""
    random, repaired, fresh = np.random.default_rng(1), [], []
    for gate, found in zip(gates, Attempts(gates, [1], budget=500).results):
        drifted = gate.shifted(random.choice([-OFFSET, OFFSET], 7), "drifted.safetensors")
        if found["stop_reason"] == "goal" and not drifted.is_met(found["best"]["controls"]):
            repaired += Attempts([drifted], budget=500, start=found["folder"]).needed
            fresh += Attempts([drifted], budget=500).needed
    medians = statistics.median(repaired), statistics.median(fresh)
    note = f"{medians[0]:g} against {medians[1]:g}, for {len(fresh) // len(SEEDS)} broken gates"
    yield Row("repair from start, over a new search", medians[0] / medians[1], "x", at_most=0.5, note=note)


def input_rows():
    keys = dict(task=dict(kind="boolean", gate="xnor"), criterion="gap")
    runs = [search(chip("dnpu-2022"), "best", None, seed=seed, **keys) for seed in SEEDS]
    note = ", ".join(f"{found['device']['inputs']} in {found['evaluations']:,}" for found in runs)
    widest = statistics.median(found["best"]["gap"] for found in runs)
    yield Row("inputs: best, the widest gap of XNOR on dnpu-2022", widest, "nA", note=note)


def peer_rows(gates):
    python, script = peers.python("skopt"), Path(__file__).with_name("skopt_evaluations.py")
    if python:
        calls = [[python, "-BWignore", script, gate.network.path, *map(str, gate.inputs), gate.name] for gate in gates]
        theirs, ours = Attempts([]), Attempts(gates, budget=100, optimizer="bayes")
        theirs.needed = [float(subprocess.check_output(call)) for call in calls]
        for title, attempts in (("every fourth gate, bayes", ours), ("  scikit-optimize on the score", theirs)):
            yield attempts.median(title)
            yield attempts.share("  solved in 100")


def rows():
    yield Row("bayes: planning a step at 100 observations", float(program("planning", "bayes", 5)), "ms", at_most=10)
    gates = known_gates()
    quiet = Attempts(gates, budget=500, optimizer="bayes")
    yield quiet.median("bayes, no noise", at_most=18)
    yield quiet.share("  solved in 100", 100, at_least=88)
    yield quiet.share("  solved in 500", at_least=95)
    noisy = Attempts(gates, noise=0.3, budget=300)
    yield noisy.median("the default under 0.3 nA of noise", at_most=40)
    yield noisy.share("  solved and confirmed in 300", at_least=85)
    usual = Attempts(gates)
    yield usual.share("the default in simulation, with no budget", at_least=96)
    seconds = [found["seconds"] for found in usual.results]
    yield Row("  median time", statistics.median(seconds), "s", at_most=0.1, note=f"at most {max(seconds):.2f}")
    robust = Attempts(known_gates(robust=True), robust=dict(volts=ERROR))
    yield robust.share("robust to 10 mV", at_least=95)
    yield robust.median("  with probes and the verdict")
    yield from repair_rows(gates)
    yield Row("solutions that fail when evaluated again", Attempts.false_claims, at_most=0)
    yield from input_rows()
    yield from peer_rows(gates[::4])
