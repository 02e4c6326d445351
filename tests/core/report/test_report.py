"""`matevo report`, and what the pages say."""

import html
import json
import random
import re
import shutil
import signal
import xml.etree.ElementTree as xml
from pathlib import Path

import numpy
import pytest
from gallery import GOAL, MLP, XOR, brief
from runner import SOURCE, config, matevo, result, run, start, table, wait_until

SVG = "{http://www.w3.org/2000/svg}"
BLUE, ORANGE = "#0072b2", "#d55e00"


def words(folder):
    page = Path(folder, "report.html").read_text()
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.S)).split())


def figures(folder):
    return {path.stem for path in Path(folder, "figures").glob("*.svg")}


class Figure:
    """Reads values back off a saved figure, by its tick labels, as a reader would."""

    def __init__(self, folder, name):
        self.root = xml.parse(Path(folder, "figures", f"{name}.svg")).getroot()

    def scale(self, anchor, coordinate, to_middle=0.0):
        ticks = [
            (float(text.get(coordinate)) - to_middle, float(text.text.replace("−", "-")))
            for text in self.root.iter(SVG + "text")
            if text.get("text-anchor") == anchor and re.fullmatch(r"[−\d.]+", text.text)
        ]
        return numpy.poly1d(numpy.polyfit(*zip(*ticks), 1))

    def x(self, pixels):
        return self.scale("middle", "x")(pixels)

    def y(self, pixels):
        return self.scale("end", "y", to_middle=4.55)(pixels)

    def points(self, attribute, value):
        """The pixels of the first path with this look; a later one is its key in the legend."""
        path = next(each for each in self.root.iter(SVG + "path") if each.get(attribute) == value)
        return numpy.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", path.get("d")), float).T


def xor(out="out", **keys):
    return run(out, **{**dict(seed=1, model=MLP, task=XOR, optimizer="genetic", stop=GOAL), **keys})


def test_a_runs_figures_show_its_result():
    best = xor()["best"]
    assert words("out").index("Goal met") < words("out").index("Outputs against targets")
    assert "task: boolean, xor · model: mlp, hopping.safetensors · optimizer: genetic" in words("out")
    assert "Seed 1 " in words("out") and "gate: xor" in words("out")
    assert f"matevo {result('out')['versions']['matevo']}" in words("out")

    outputs, expected = Figure("out", "outputs"), numpy.array(best["outputs"])
    close = dict(abs=numpy.ptp(expected) / 200)
    assert outputs.y(outputs.points("stroke", BLUE)[1]) == pytest.approx(expected[[0, 3]], **close)
    assert outputs.y(outputs.points("stroke", ORANGE)[1]) == pytest.approx(expected[[1, 2]], **close)
    threshold = outputs.y(outputs.points("stroke-dasharray", "5 4")[1][0])
    assert threshold == pytest.approx(best["threshold"], **close)

    voltages = Figure("out", "voltages")
    x, y = voltages.points("stroke-linecap", "round")
    assert voltages.x(x) == pytest.approx([0, 3, 4, 5, 6], abs=0.01)
    assert voltages.y(y) == pytest.approx(best["controls"], abs=0.01)

    fitness, history = Figure("out", "fitness"), table("out/history.csv")
    x, y = fitness.points("stroke", BLUE)
    drawn = numpy.interp([int(row["iteration"]) for row in history], fitness.x(x), fitness.y(y))
    assert drawn == pytest.approx([float(row["fitness"]) for row in history], abs=0.005)


def test_the_decision_boundary_is_where_the_device_gives_the_threshold():
    best = xor()["best"]
    figure = Figure("out", "decision-map")
    x, y = figure.points("stroke", "#111")
    first, *rest = best["controls"]
    volts = [[first, a, b, *rest] for a, b in zip(figure.x(x).clip(-1, 1), figure.y(y).clip(-1, 1))]
    numpy.savetxt("line.csv", volts)
    currents = numpy.array(matevo("eval", "out/config.yaml", "--points", "line.csv").stdout.split()[1:], float)
    assert numpy.median(abs(currents - best["threshold"])) < 0.05 * best["gap"]


def test_a_heat_map_is_the_slice_through_the_peak():
    best = run("out", "sweep", model=MLP, task=XOR, sweep=dict(steps=[7, 1, 5, 1, 4]))["best"]
    fitness = numpy.load("out/fitness.npy")[:, 0, best["index"][2], 0, :]
    figure, bands = Figure("out", "best-0-6"), numpy.full(fitness.shape, -1)
    volts = numpy.meshgrid(numpy.linspace(-1, 1, 7), numpy.linspace(-1, 1, 4), indexing="ij")
    for band, path in enumerate(figure.root.find(SVG + "g")):
        for box in re.findall(r"M(\S+) (\S+?)H(\S+?)V(\S+?)H", path.get("d")):
            left, top, right, bottom = map(float, box)
            across = (figure.x(left) < volts[0]) & (volts[0] < figure.x(right))
            bands[across & (figure.y(bottom) < volts[1]) & (volts[1] < figure.y(top))] = band
    in_order = bands.flat[numpy.argsort(fitness, axis=None)]
    assert in_order[0] == 0 and in_order[-1] > 3 and (numpy.diff(in_order) >= 0).all()


def test_peaks_list_the_controls_that_were_swept():
    wide = dict(plugin="hopping", electrodes=22, readouts=[0, 3, 6, 9, 12], acceptors=8)
    run("out", "sweep", model=wide, task=XOR, sweep=dict(steps=[1] * 13 + [2, 3]))
    assert "Robustness Electrode 15 (V) Electrode 16 (V) 1 " in words("out")
    assert "Only the first 4 of the 5 read-outs" in words("out")
    assert "2.0" not in Figure("out", "best-15-16").root.itertext()


def test_verdicts_own_up_to_a_poor_result():
    xor("missed", stop=dict(gap=1000), loop=brief(2))
    assert "Goal not met" in words("missed") and "a gap of 1000 nA" in words("missed")
    xor("clipped", device=dict(clipping=[500, 600]), loop=brief(2))
    assert "No usable result" in words("clipped") and figures("clipped") == set()


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_run_that_is_going_and_then_interrupted(repeats):
    endless = dict(model=MLP, task=XOR, loop=brief(10**9), repeats=repeats, checkpoint=dict(seconds=0.05))
    process = start("run", config(**endless), "--out", "out", "--quiet")
    progress = Path("out/progress.json")
    try:
        wait_until(lambda: progress.exists() and json.loads(progress.read_text())["best"])
        assert matevo("report", "out").stdout == "out/report.html\n"
        assert "Still going" in words("out") and {"outputs", "fitness"} <= figures("out")
    finally:
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    assert "Interrupted" in words("out") and "decision-map" in figures("out")
    assert ("Only 1 of the 2 repeats began" in words("out")) == (repeats == 2)


def test_a_report_needs_nothing_outside_its_folder():
    model = Path(shutil.copy(MLP["file"], "model.safetensors"))
    xor(model=dict(plugin="mlp", file=model))
    shutil.copy("out/figures/decision-map.svg", "out/figures/for the paper.svg")
    page = Path("out/report.html").read_text()
    model.unlink()
    matevo("report", "out")
    assert Path("out/report.html").read_text() == page and "for the paper" in figures("out")


def test_a_surrogate_used_outside_its_ranges_is_reported():
    found = run("out", model=MLP, task=XOR, device=dict(ranges=[-1.1, 1]), loop=brief(2))
    assert found["outside_model_ranges"][0] == dict(electrode=0, used=[-1.1, 1], fitted=[-1, 1])
    assert "outside the ranges that it was fitted on" in words("out")


def test_the_map_repeats_no_warning():
    wide = config(model=MLP, task=XOR, device=dict(ranges=[-1.1, 1]), loop=brief(2))
    assert matevo("run", wide, "--out", "out").stderr.count("warning") == 1
    assert "decision-map" in figures("out")


def test_hardware_is_never_measured_for_a_report(monkeypatch):
    monkeypatch.setenv("MATEVO_LOCK_DIR", str(Path.cwd()))
    logged = ["sh", "-c", 'echo started >> log; exec python3 "$0"', SOURCE / "examples" / "instrument.py"]
    limits = dict(ranges=[[-1, 1]] * 7, max_step=1, max_slew=10000, max_current=400)
    Path("seeds.csv").write_text("x0,x1,target\n-1,-1,barley\n1,1,rye\n")
    run(
        "out",
        task=dict(kind="table", file="seeds.csv"),
        backend=dict(plugin="command", command=logged),
        device=limits,
        loop=brief(1),
    )
    matevo("report", "out")
    assert Path("log").read_text() == "started\n"
    assert "never measures hardware" in words("out") and "rye is read" in words("out")


def test_a_million_generations_give_a_small_page():
    xor()
    noise = [f"{value:.3f}" for value in numpy.random.default_rng(1).uniform(size=1009)]
    with open("out/history.csv", "w") as history:
        history.write("iteration,fitness,correlation,gap\n")
        history.writelines(f"{i},{noise[i % 1009]},,\n" for i in range(1, 10**6 + 1))
        history.write("1000001,0.")
    matevo("report", "out")
    assert Path("out/report.html").stat().st_size < 200_000
    assert "1M" in Figure("out", "fitness").root.itertext() and "left out" not in words("out")


def test_folders_are_compared():
    Path("runs").mkdir()
    for seed in range(7):
        xor(f"runs/seed {seed}", name="xor", seed=seed, stop=dict(gap=1000 if seed else 0.01), loop=brief(3))
    folders = sorted(path for path in Path("runs").iterdir() if path.is_dir())
    matevo("report", *folders[:2], "--out", "two")
    assert "1 succeeded, 1 fell short Folder seed 0 seed 1 Verdict Goal met Goal not met" in words("two")
    assert words("two").endswith("differ Folder seed 0 seed 1 seed 0 1 stop.gap 0.01 1000")
    assert matevo("report", *folders).stdout == "comparison/report.html\n"
    assert words("comparison").endswith("seed 5 5 1000 seed 6 6 1000")
    assert "holds a job" in matevo("report", *folders, "--out", folders[0], status=2).stderr


def test_bad_folders_are_named():
    xor()
    assert "nowhere: no such folder" in matevo("report", "out", "nowhere", status=2).stderr
    assert "not a run folder" in matevo("report", ".", status=2).stderr
    assert "not a folder" in matevo("report", "out", "--out", "out.yaml", status=2).stderr
    assert "can go in" not in matevo("report", "out/result.json", status=2).stderr
    assert not Path("comparison").exists()
    Path("out/history.csv").write_text("iteration,fitness,gap,correlation\n1,1,1,1\n2,1\n")
    matevo("report", "out")
    assert "history.csv:3: row 3, column 3: the row ends early" in words("out")
    Path("out/result.json").write_text("{")
    assert "result.json" in matevo("report", "out", status=2).stderr
    Path("out/result.json").unlink()
    matevo("report", "out")
    assert "There are no results yet" in words("out")


def damaged(value, chance):
    if chance.random() < 0.04:
        return chance.choice([None, -1, 0, 2**62, 1e300, "x", [], {}, [[1]], True])
    if isinstance(value, dict):
        return {key: damaged(item, chance) for key, item in value.items()}
    return [damaged(item, chance) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize(
    "job, keys",
    [
        ("run", dict(task=XOR, repeats=2, loop=brief(2))),
        ("run", dict(task=dict(kind="capacity", points=[3, 4]), loop=brief(2))),
        ("sweep", dict(task=XOR, sweep=dict(steps=[4, 1, 3, 1, 1]))),
        ("sample", dict(sample=dict(points=50))),
        ("sample", dict(sample=dict(pattern="iv", iv=dict(steps=5)))),
    ],
)
def test_a_damaged_result_still_gives_a_page(job, keys):
    recorded, chance = run("out", job, seed=1, model=MLP, **keys), random.Random(1)
    for _ in range(10):
        changed = {key: damaged(item, chance) for key, item in recorded.items()}
        Path("out/result.json").write_text(json.dumps({**changed, "format": recorded["format"]}))
        matevo("report", "out")
        assert all(Figure("out", name) for name in figures("out"))
