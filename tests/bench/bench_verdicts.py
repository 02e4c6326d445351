"""What "confirmed" is worth: on devices that compute nothing, on real gates, and of intervals."""

import os
from unittest import mock

import numpy as np
from harness import Row
from impostors import GOAL, OPTIMIZERS, cases, false_successes
from rehearsal import LIMITS, XOR, Instrument
from runner import config, matevo, reference, result, run, table, unruly
from searches import chip

SLOW = True
RUNS, EVALUATIONS, INSTRUMENT_RUNS = 1000, 60, 5
TRUE_GOAL = dict(correlation=0.95, gap=1)


def impostors():
    for optimizer in OPTIMIZERS:
        met = claimed = 0
        for name, *case in cases():
            counts = false_successes(f"{optimizer}-{name}", *case, optimizer, RUNS, EVALUATIONS)
            met, claimed = met + counts[0], claimed + counts[1]
        note = f"{RUNS} runs on each of {len(list(cases()))} devices; {claimed} ended on a refused claim"
        yield Row(f"false successes of {optimizer}", met, at_most=0, note=note)


def through_the_instrument():
    """The same faults through the guard, on a model that is flat, or linear in its inputs."""
    flat, linear = unruly("model", fault="constant", above=-2), unruly("model", fault="linear", above=-2)
    faults = [(flat, dict(noise_std=2)), (flat, dict(drift=500)), (linear, dict(memory=0.8)), (linear, dict(lag=0.001))]
    met = 0
    for number, (model, fault) in enumerate(faults):
        instrument = Instrument(f"instrument{number}", model=model, **fault)
        backend = instrument.backend(channels=[1, 2, 3, 4])
        backend["meter"]["read"] = "READ5?"
        device = dict(LIMITS, ranges=[[-1, 1]] * 4, max_step=2, max_current=1e6, settling=0)
        try:
            for optimizer in OPTIMIZERS:
                keys = dict(backend=backend, device=device, task=XOR, optimizer=optimizer, repeats=INSTRUMENT_RUNS)
                found = run(f"bench{number}-{optimizer}", **keys, stop=dict(GOAL, evaluations=EVALUATIONS))
                met += round(found["success_rate"] * INSTRUMENT_RUNS)
        finally:
            instrument.stop()
    note = f"{len(faults) * len(OPTIMIZERS) * INSTRUMENT_RUNS} runs"
    yield Row("false successes through the virtual instrument", met, at_most=0, note=note)


def real_gates():
    confirmed = true = 0
    for number, gate in enumerate(table(reference("gates.csv"))):
        device = dict(inputs=[int(gate["input_0"]), int(gate["input_1"])])
        keys = dict(device=device, task=dict(kind="boolean", gate=gate["gate"]), criterion="corrsig_fit")
        keys.update(optimizer="genetic", loop=dict(max_iterations=100), stop=dict(TRUE_GOAL, evaluations=2600))
        if run(f"gate{number}", model=chip(gate["chip"], noise_std=0.3), **keys)["stop_reason"] == "goal":
            matevo("validate", f"gate{number}", "--on", config(model=chip(gate["chip"])), "--out", f"exact{number}")
            exact = result(f"exact{number}")["measured"]
            confirmed += 1
            true += all(exact[key] >= goal for key, goal in TRUE_GOAL.items())
    yield Row("gates that genetic confirms under 0.3 nA of noise, of 47", confirmed, at_least=32)
    yield Row("share of those that meet the goal without noise", true / confirmed, at_least=0.99)


def coverage():
    """The true accuracy is that of one noisy reading each of 20,000 fresh points of the ring."""
    model = chip("dnpu-2022", noise_std=15)
    keys = dict(model=model, device=dict(inputs=[0, 6]), optimizer="cmaes", criterion="fisher_fit")
    random, covered, runs = np.random.default_rng(0), 0, 300
    for seed in range(runs):
        task = dict(kind="ring", samples=300, seed=seed)
        found = run(f"ring{seed}", **keys, task=task, seed=seed, loop=dict(max_iterations=8))
        best, ranges = found["best"], np.array(found["device"]["ranges"])
        outer = np.arange(20000) % 2
        radius = np.sqrt(
            np.where(outer, random.uniform(0.75**2, 1, outer.size), random.uniform(0, 0.25**2, outer.size))
        )
        angle = random.uniform(0, 2 * np.pi, outer.size)
        volts = np.empty((outer.size, 7))
        volts[:, found["device"]["controls"]] = best["controls"]
        for electrode, along in zip([0, 6], [np.cos(angle), np.sin(angle)]):
            volts[:, electrode] = np.interp(radius * along, [-1, 1], ranges[electrode])
        np.savetxt("points.txt", volts, fmt="%.5f")
        currents = np.array(matevo("eval", f"ring{seed}.yaml", "--points", "points.txt").stdout.split()[1:], float)
        truth = np.mean(((currents > best["threshold"]) != best["inverted"]) == outer)
        covered += best["test_accuracy_interval"][0] <= truth <= best["test_accuracy_interval"][1]
    yield Row(f"share of {runs} test intervals that cover the true accuracy", covered / runs, at_least=0.93)


def rows():
    yield from impostors()
    with mock.patch.dict(os.environ, MATEVO_LOCK_DIR=os.getcwd()):
        yield from through_the_instrument()
    yield from real_gates()
    yield from coverage()
