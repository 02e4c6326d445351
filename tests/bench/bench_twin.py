"""What a twin finds on aged chips behind the virtual instrument, and how many readings it takes."""

import contextlib
import itertools
import math
import statistics

import numpy as np
from ageing import aged, ranges_of
from harness import median_row
from networks import TWO_TWO_ONE, fresh_ring_accuracy
from rehearsal import Instrument
from runner import config, matevo, run
from searches import SEEDS, chip

SLOW = True
THROUGH_INSTRUMENT = True
_names = (f"twin{number}" for number in itertools.count())


@contextlib.contextmanager
def bench(model, ranges, **device):
    """The keys that put a job on the model's instrument."""
    if not THROUGH_INSTRUMENT:
        yield dict(model=model, device=device, backend=dict(plugin="cpu", threads=1))
        return
    instrument = Instrument(next(_names), model)
    limits = dict(ranges=ranges, max_step=10, max_slew=1e6, settling=0, max_current=5000)
    try:
        yield dict(backend=instrument.backend(), device={**limits, **device})
    finally:
        instrument.stop()


def afterwards(folder, model, gap):
    """The accuracy in %, of one noisy reading each of fresh points."""
    return 100 * fresh_ring_accuracy(folder, gap, "--on", config(f"{folder}-chip.yaml", model=model))


def ring(model, ranges, inputs, gap, seed, **keys):
    """The accuracy afterwards, and the readings that the run took."""
    folder = next(_names)
    with bench(model, ranges, inputs=inputs) as on:
        found = run(folder, **on, task=dict(kind="ring", gap=gap), seed=seed, **keys)
    return afterwards(folder, model, gap) if found["best"] else 50, found["measurements"]


def on_aged(name, inputs, gap, seeds, **keys):
    file = chip(name)["file"]
    return list(zip(*(ring(aged(file, seed), ranges_of(file), inputs, gap, seed, **keys) for seed in seeds)))


def currents(model):
    printed = matevo("eval", config("eval.yaml", model=dict(model, noise_std=0)), "--points", "points.txt").stdout
    return np.array(printed.split()[1:], float)


def refit(seeds=SEEDS):
    old = chip("dnpu-2022")
    ranges = ranges_of(old["file"])
    np.savetxt("points.txt", np.random.default_rng(0).uniform(*np.transpose(ranges), (5000, len(ranges))))
    before, after = [], []
    for seed in seeds:
        model, samples, fit = aged(old["file"], seed), next(_names), next(_names)
        with bench(model, ranges) as on:
            run(samples, "sample", **on, sample=dict(points=1000), seed=seed)
        run(fit, "train", train=dict(data=samples, start=old["file"]), seed=seed)
        for errors, surrogate in [(before, old), (after, dict(plugin="mlp", file=f"{fit}/surrogate.safetensors"))]:
            errors.append(math.sqrt(np.mean((currents(surrogate) - currents(model)) ** 2)))
    yield median_row("the old surrogate's RMSE on an aged chip", before, "nA")
    yield median_row("  after train.start on 1,000 readings", after, "nA", at_most=1)


def network(seeds=SEEDS):
    keys = dict(network=TWO_TWO_ONE, twin=chip("dnpu-2022")["file"], stop=dict(accuracy=0.96, measurements=10000))
    accuracies, readings = on_aged("dnpu-2022", [0, 6], 0.1, seeds, **keys)
    yield median_row("2-2-1, ring of gap 0.1, from the old surrogate", accuracies, "%", at_least=96)
    yield median_row("  readings", readings, at_most=10000)


def node(seeds=SEEDS):
    stop = dict(accuracy=0.99, measurements=6000)
    accuracies, readings = on_aged("dnpu-2022", [0, 6], 0.5, seeds, twin="new", stop=stop)
    yield median_row("one node, ring of gap 0.5, twin: new, dnpu-2022 [0, 6]", accuracies, "%", at_least=99)
    yield median_row("  readings", readings, at_most=6000)


def hard(seeds=SEEDS, budget=300000):
    """Direct searches run on the noisy model itself, which is the same chip and quicker."""
    for name, inputs in [("dnpu-2020", [1, 2]), ("dnpu-2022", [1, 5])]:
        file, best = chip(name)["file"], {}
        for optimizer in ("cmaes", "adam"):
            choice = dict(plugin="adam", gradient="perturbation", batch_size=64) if optimizer == "adam" else optimizer
            accuracies = []
            for seed in seeds:
                folder, model = next(_names), aged(file, seed)
                keys = dict(task=dict(kind="ring", gap=0.5), device=dict(inputs=inputs), stop=dict(measurements=budget))
                run(folder, model=model, optimizer=choice, seed=seed, **keys)
                accuracies.append(afterwards(folder, model, 0.5))
            best[optimizer] = statistics.median(accuracies)
            yield median_row(f"{name} {inputs}, {optimizer} directly, {budget:,} readings", accuracies, "%")
        accuracies, _ = on_aged(name, inputs, 0.5, seeds, twin="new", stop=dict(measurements=budget // 10))
        yield median_row("  twin: new, in a tenth of them", accuracies, "%", at_least=max(best.values()))


def hopping(seeds=SEEDS):
    model = chip("hopping", noise_std=0.01)
    for name, keys in [("twin: new", dict(twin="new")), ("cmaes directly", dict(optimizer="cmaes"))]:
        runs = [ring(model, [[-1, 1]] * 7, [1, 2], 0.5, seed, stop=dict(measurements=10000), **keys) for seed in seeds]
        yield median_row(f"hopping, ring of gap 0.5, 10,000 readings, {name}", [accuracy for accuracy, _ in runs], "%")


def rows():
    for part in (refit, network, node, hard, hopping):
        yield from part()
