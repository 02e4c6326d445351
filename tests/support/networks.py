"""Networks that the tests and the benchmarks share, and data for them."""

import csv
import gzip
import struct
from pathlib import Path

import numpy as np
from runner import matevo


def dnpu(nodes, **options):
    return dict(layer="dnpu", nodes=nodes, **options)


def linear(outputs):
    return dict(layer="linear", outputs=outputs)


def conv(channels, kernel, inputs, **options):
    return dict(layer="conv", channels=channels, kernel=kernel, inputs=inputs, **options)


def classifier(nodes, classes):
    return [linear(3 * nodes), "batch_norm", dnpu(nodes, inputs=[2, 3, 4]), "batch_norm", linear(classes)]


TWO_TWO_ONE = [dnpu(2), "batch_norm", dnpu(2), "batch_norm", dnpu(1)]
CONV = [conv(4, 3, [2, 3, 4], stride=2), "batch_norm", linear(10)]
FASHION = dict(kind="images", folder="/usr/share/datasets/fashion-mnist")


def predicted(folder, data, *arguments):
    return list(csv.DictReader(matevo("predict", folder, "--data", data, *arguments).stdout.splitlines()))


def fresh_ring_accuracy(folder, gap, *arguments, count=3000):
    random, outer, width = np.random.default_rng(12345), np.arange(count) % 2, (1 - gap) / 2
    radius = np.sqrt(np.where(outer, random.uniform((1 - width) ** 2, 1, count), random.uniform(0, width**2, count)))
    angle = random.uniform(0, 2 * np.pi, count)
    np.savetxt(
        "fresh.csv",
        radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]),
        delimiter=",",
        header="x0,x1",
        comments="",
    )
    return np.mean([int(row["predicted"]) for row in predicted(folder, "fresh.csv", *arguments)] == outer)


def write_idx(path, array):
    contents = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.astype("u1").tobytes()
    Path(path).write_bytes(gzip.compress(contents) if str(path).endswith(".gz") else contents)


def bars(folder, side=6, counts=(120, 40), ending=""):
    """An IDX set of noisy images whose class, 3, 5 or 7, is the third that is bright."""
    random = np.random.default_rng(0)
    Path(folder).mkdir()
    for share, count in zip(["train", "t10k"], counts):
        classes = np.arange(count) % 3
        bright = (np.arange(side) * 3 // side == classes[:, None])[:, :, None]
        write_idx(
            f"{folder}/{share}-images-idx3-ubyte{ending}", random.integers(0, 100, (count, side, side)) + 150 * bright
        )
        write_idx(f"{folder}/{share}-labels-idx1-ubyte{ending}", 3 + 2 * classes)
    return dict(kind="images", folder=folder)
