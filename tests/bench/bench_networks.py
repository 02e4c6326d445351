"""What networks learn with the default settings, and how much of that is the chip's doing."""

import json
import statistics
from pathlib import Path

import numpy as np
from checkpoints import safetensors_bytes
from harness import Row, median_row, peak_mib
from networks import CONV, FASHION, TWO_TWO_ONE, classifier, fresh_ring_accuracy
from runner import MATEVO, config, matevo, reference, result, run
from searches import SEEDS, chip

SLOW = True
ONE_THREAD = dict(plugin="cpu", threads=1)


def linear_fit(model):
    """The model whose one layer is the least-squares fit to `model` over its ranges."""
    name = Path(model["file"]).stem + "-linear"
    if not Path(name).exists():
        run(name, "sample", model=model, sample=dict(points=20000))
    table, ranges = np.load(f"{name}/samples.npy"), result(name)["device"]["ranges"]
    solved = np.linalg.lstsq(np.column_stack([table[:, :-1], np.ones(len(table))]), table[:, -1], rcond=None)[0]
    layer = solved[None, :-1].astype("f4"), solved[-1:].astype("f4")
    Path(f"{name}.safetensors").write_bytes(safetensors_bytes([layer], voltage_ranges=json.dumps(ranges)))
    return dict(plugin="mlp", file=f"{name}.safetensors")


def compared(name, accuracy, model, seeds=SEEDS, **target):
    """`accuracy` takes a model and a seed."""
    yield median_row(name, [100 * accuracy(model, seed) for seed in seeds], "%", **target)
    yield median_row(
        "  with the chip's best linear fit in its place",
        [100 * accuracy(linear_fit(model), seed) for seed in seeds],
        "%",
    )


def trained(model, seed, **keys):
    folder = f"run{len(list(Path().glob('run*.yaml')))}"
    return folder, run(folder, model=model, seed=seed, backend=ONE_THREAD, **keys)["best"]


def rings(seeds=SEEDS):
    for name, inputs in [("dnpu-2020", [1, 2]), ("dnpu-2022", [0, 6])]:
        keys = dict(task=dict(kind="ring", gap=0.00625), device=dict(inputs=inputs), network=TWO_TWO_ONE)

        def accuracy(model, seed, keys=keys):
            return fresh_ring_accuracy(trained(model, seed, **keys)[0], 0.00625)

        yield from compared(
            f"ring of gap 0.00625, 2-2-1 on {name}, fresh points", accuracy, chip(name), seeds, at_least=97
        )


def iris():
    task = dict(kind="table", file=reference("iris.csv"), target="species", split=[0.6, 0.2, 0.2])

    def accuracy(model, seed):
        return trained(model, seed, task=task, network=classifier(4, 3))[1]["test_accuracy"]

    yield from compared("iris, 4 nodes, test rows", accuracy, chip("dnpu-2022"), at_least=95)


def fashion(seeds=SEEDS):
    peaks = []

    def accuracy(model, seed):
        out = f"fashion{len(peaks)}"
        file = config(model=model, seed=seed, task=FASHION, network=classifier(64, 10), stop=dict(epochs=5))
        peaks.append(peak_mib([MATEVO, "run", file, "--out", out, "--quiet"]))
        return result(out)["best"]["test_accuracy"]

    yield from compared("Fashion-MNIST, 64 nodes, five epochs", accuracy, chip("dnpu-2022"), seeds, at_least=88.5)
    yield Row("  its peak memory", statistics.median(peaks), "MiB", at_most=300)


def convolution(seeds=SEEDS):
    def accuracy(model, seed):
        return trained(model, seed, task=FASHION, network=CONV, stop=dict(epochs=1))[1]["test_accuracy"]

    yield from compared("Fashion-MNIST, conv, one epoch", accuracy, chip("dnpu-2022"), seeds, at_least=84)


def rows():
    matevo("check", config(model=chip("dnpu-2022"), task=FASHION, network=CONV))
    for part in (rings, iris, fashion, convolution):
        yield from part()
