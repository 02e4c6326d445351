"""Makes a small folder of every kind that has a report.

Run as a script, it leaves them in a new folder, with a screenshot of each in every look:
    /usr/bin/python3 tests/support/gallery.py FOLDER
"""

import math
import os
import sys
from pathlib import Path

from browser import LOOKS, Browser
from networks import classifier
from runner import SOURCE, config, matevo, run

MLP = dict(plugin="mlp", file=SOURCE / "configs" / "hopping.safetensors")
XOR = dict(kind="boolean", gate="xor")
GOAL = dict(correlation=0.99, gap=1.0)


def brief(iterations):
    return dict(plugin="while", max_iterations=iterations)


def make_runs():
    run("xor", name="xor", seed=1, model=MLP, task=XOR, stop=GOAL)
    run("noisy", seed=1, model={**MLP, "noise_std": 0.4}, task=XOR, repeats=4, loop=brief(12))
    ring = dict(kind="ring", gap=[0.6, 0.3, 0.1], samples=200, attempts=1, accuracy=0.7)
    run("ladder", seed=1, model=MLP, task=ring, loop=brief(10))
    rows = "".join(f"{x / 9:.3f},{math.cos(x):.3f},{math.sin(x / 5):.3f}\n" for x in range(-9, 10))
    Path("wave.csv").write_text("x0,x1,target\n" + rows)
    wave = dict(kind="table", file="wave.csv")
    run("curve", seed=1, model=MLP, task=wave, criterion="mse", loop=brief(10))
    capacity = dict(kind="capacity", points=[3, 4, 5], attempts=1)
    run("capacity", seed=1, model=MLP, task=capacity, optimizer="genetic", loop=brief(4))


def make_networks():
    iris = dict(kind="table", file=SOURCE / "configs/iris.csv", target="species", split=[0.6, 0.2, 0.2])
    run("network", model=MLP, task=iris, network=classifier(4, 3), descent=dict(starts=1, epochs=60))
    ring = dict(kind="ring", samples=100)
    run("twin", model="hopping", device=dict(inputs=[0, 5]), twin=MLP["file"], task=ring, stop=dict(measurements=800))


def make_sweeps():
    run("sweep", "sweep", model=MLP, task=XOR, sweep=dict(steps=[13, 1, 13, 1, 9]))
    run("profile", "sweep", model=MLP, task=XOR, sweep=dict(steps=[1, 1, 81, 1, 1]))


def make_surrogates():
    reference = dict(every=200)
    run("sample", "sample", seed=1, model={**MLP, "noise_std": 0.05}, sample=dict(points=2000, reference=reference))
    run("iv", "sample", model=MLP, sample=dict(pattern="iv", iv=dict(electrodes=[0, 6], steps=41)))
    run("train", "train", seed=1, train=dict(data="sample", hidden=[24, 24], epochs=25, batch_size=32))


def make_validations():
    config("other.yaml", model=dict(plugin="hopping", noise_std=0.2))
    matevo("validate", "xor", "--on", "other.yaml", "--out", "validate", status=None)
    matevo("validate", "capacity", "--on", "other.yaml", "--out", "validate-capacity", status=None)


def make_all():
    """Fills the working directory, and returns the pages."""
    make_runs()
    make_networks()
    make_sweeps()
    make_surrogates()
    make_validations()
    matevo("report", "xor", "noisy", "ladder")
    return sorted(Path().resolve().glob("*/report.html"))


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True)
    os.chdir(sys.argv[1])
    with Browser() as browser:
        for page in make_all():
            browser.open(page)
            for look in LOOKS:
                browser.look(look)
                browser.screenshot(f"{page.parent.name}-{look}.png")
            browser.print(f"{page.parent.name}.pdf")
