"""Run folders that were moved or copied, and ones that release 0.1.0 stored (in released/runs)."""

import shutil
from pathlib import Path

import pytest
from gallery import MLP, brief
from runner import SOURCE, config, history, matevo, result

LAB = SOURCE / "tests/common/formats/lab-files"


@pytest.fixture
def project():
    """A run, its validation and a training, in project/runs, with their inputs beside that."""
    shutil.copytree(LAB, "project/data")
    shutil.copy(MLP["file"], "project/model.safetensors")
    model = {"plugin": "mlp", "file": "model.safetensors"}
    task = {"kind": "table", "file": "data/task-own-scales.csv"}
    train = {"data": "data/origin.txt", "hidden": [2], "epochs": 1, "threads": 1}
    keys = dict(model=model, task=task, criterion="corrsig_fit", optimizer="genetic", loop=brief(2))
    path = config("project/all.yaml", train=train, **keys)
    for job in ("run", "train"):
        matevo(job, path, "--out", f"project/runs/{job}")
    matevo("validate", "project/runs/run", "--on", path, "--out", "project/runs/validate", status=None)
    return Path("project")


def go_on(place, status=0):
    return [
        matevo("resume", place / "runs/run", "--set", "loop.max_iterations=4", status=status).stderr,
        matevo("resume", place / "runs/train", "--set", "train.epochs=2", status=status).stderr,
    ]


def test_a_project_goes_on_wherever_it_is_moved(project):
    twin = Path(shutil.copytree(project, "twin"))
    go_on(project)
    expected = [history(project / "runs" / job) for job in ("run", "train")]
    (project / "data/origin.txt").write_text("changed")
    (project / "model.safetensors").unlink()
    go_on(twin)
    assert [history(twin / "runs" / job) for job in ("run", "train")] == expected

    shutil.rmtree(project)
    Path("laptop").mkdir()
    moved = twin.rename("laptop/renamed")
    assert "error" not in matevo("resume", moved / "runs/validate", status=None).stderr
    matevo("validate", moved / "runs/run", "--on", moved / "all.yaml", "--out", "again", status=None)
    assert result("again")["source"]["folder"] == str(moved.resolve() / "runs/run")


def test_another_file_in_an_input_s_place_is_refused(project):
    moved = project.rename("moved")
    for name in ("task-own-scales.csv", "origin.txt"):
        path = moved / "data" / name
        path.write_bytes(path.read_bytes().replace(b"4", b"5", 1))
    assert all("has changed since" in message for message in go_on(moved, status=2))


@pytest.fixture
def released():
    shutil.copytree(Path(__file__).parent / "released", ".", dirs_exist_ok=True)
    shutil.copytree(LAB, ".", dirs_exist_ok=True)


def test_a_released_run_keeps_its_relu_its_units_and_its_split(released):
    assert "another experiment" in matevo("resume", "runs/run", "--set", "task.block=2", status=2).stderr
    for iterations in (4, 6):
        matevo("resume", "runs/run", "--set", f"loop.max_iterations={iterations}")
    assert result("runs/run")["best"]["fitness"] == pytest.approx(0.7524577, rel=1e-5)
    on = config(model={"plugin": "mlp", "file": "net.pt", "activation": "relu"})
    matevo("validate", "runs/run", "--on", on, "--out", "checked", status=None)
    assert "error" not in matevo("resume", "checked", status=None).stderr


@pytest.mark.parametrize("name, rmse", [("several", 0.015924), ("columns", 0.066941), ("settings", 1.8997e-08)])
def test_a_released_training_keeps_its_columns_and_units(released, name, rmse):
    matevo("resume", f"runs/{name}")
    matevo("resume", f"runs/{name}", "--set", "train.epochs=2")
    assert result(f"runs/{name}")["rmse"]["test"] == pytest.approx(rmse, rel=1e-3)
