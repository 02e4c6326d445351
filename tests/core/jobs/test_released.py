"""The folders in released/ were written by commit 5052077. Those of `train` are in config/released."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from rehearsal import journal
from runner import config, matevo, result, table

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(autouse=True)
def copies():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.iterdir()))
def test_each_gets_a_report(name):
    assert not matevo("report", name).stderr
    assert "<svg" in Path(name, "report.html").read_text()


@pytest.mark.parametrize(
    "name, job, setting, file",
    [
        ("search", "run", "loop.max_iterations=6", "history.csv"),
        ("capacity", "run", "stop.evaluations=200", None),
        ("ladder", "run", "loop.max_iterations=4", None),
        ("sweep", "sweep", "name=whole", "fitness.npy"),
        ("sample", "sample", "sample.points=60", "samples.npy"),
    ],
)
def test_each_goes_on(name, job, setting, file):
    before = result(name)
    matevo("resume", name, "--set", setting)
    if not file:
        assert result(name)["evaluations"] > before["evaluations"]
        assert table(f"{name}/history.csv")[0] == table(RELEASED / name / "history.csv")[0]
        return
    matevo(job, f"{name}/config.yaml", "--out", "fresh")
    assert Path(name, file).read_bytes() == Path("fresh", file).read_bytes()


@pytest.mark.parametrize("name", ["search", "capacity", "ladder", "bench"])
def test_each_run_validates(name):
    matevo("validate", name, "--on", config(model="hopping"), "--out", "out", status=None)
    assert result("out")["measurements"] > 0 and "holds" in result("out")


def resume_on(instrument, *arguments):
    backend = yaml.safe_dump(instrument.backend(), default_flow_style=True, width=np.inf)
    matevo("resume", "bench", "--set", f"backend={backend.strip()}", *arguments)


def test_a_hardware_run_keeps_its_journal(serve):
    before = journal("bench")
    resume_on(serve(model="hopping"), "--set", "loop.max_iterations=3")
    after = journal("bench")
    assert result("bench")["iterations"] == 3 and len(after) > len(before)
    assert [{key: row[key] for key in before[0]} for row in after[: len(before)]] == before


def test_a_hardware_run_that_was_killed_takes_its_readings_from_the_journal(serve):
    before, best = journal("bench"), result("bench")["best"]
    for name in ("checkpoint", "result.json", "history.csv"):
        Path("bench", name).unlink()
    resume_on(serve(model="hopping"))
    assert result("bench")["best"]["outputs"] == best["outputs"] and journal("bench")[: len(before)] == before
    assert len({row["position"] for row in journal("bench")}) == len(journal("bench"))


def test_a_finished_noisy_run_is_said_to_be_unconfirmed():
    assert "matevo validate tells whether it holds" in matevo("resume", "bench").stdout
