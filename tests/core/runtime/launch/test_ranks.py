"""Runs and sweeps give the same bytes on any number of ranks, and end cleanly when one fails."""

import json
import subprocess
from pathlib import Path

import pytest
from launcher import launch, launch_matevo, needs_mpi
from runner import BUILD, MATEVO, SOURCE, config, matevo, result

pytestmark = needs_mpi

MANY_JOBS = BUILD / "test" / "many_jobs"
RIPPLES = {"plugin": BUILD / "test/plugins/ripples.so"}
MPI = {"plugin": "mpi", "local": {"plugin": "cpu"}}
XOR = {"kind": "boolean", "gate": "xor"}
RING = {"kind": "ring", "gap": 0.3, "samples": 62}
SHORT = {"plugin": "while", "max_iterations": 6}
FILES = {"run": ["history.csv"], "sweep": ["fitness.npy", "robustness.npy", "peaks.csv"]}

CASES = {
    "hopping": ("run", dict(model="hopping", task=XOR, optimizer={"plugin": "genetic", "partition": [4, 50]})),
    "fewer_rows_than_ranks": ("run", dict(task=XOR, optimizer={"plugin": "genetic", "partition": [1, 1]})),
    "ring": ("run", dict(task=RING, optimizer="genetic")),
    "noise": ("run", dict(task=RING, model={**RIPPLES, "noise_std": 0.1, "readouts": 2})),
    "cmaes": ("run", dict(task=RING, optimizer="cmaes")),
    "random": ("run", dict(task=RING, optimizer="random", repeats=2, loop={**SHORT, "plugin": "scan"})),
    "atlas": ("run", dict(task={"kind": "capacity", "points": 5, "gap": 0.1}, optimizer="atlas")),
    "adam": (
        "run",
        dict(
            task=RING,
            optimizer="adam",
            criterion="fisher",
            model={"plugin": "mlp", "file": SOURCE / "configs/hopping.safetensors"},
        ),
    ),
    "network": (
        "run",
        dict(
            task={**RING, "samples": 200},
            stop={"epochs": 2},
            descent={"starts": 1},
            loop=None,
            network=[{"layer": "dnpu", "nodes": 2}, "batch_norm", {"layer": "dnpu", "nodes": 1}],
            model={"plugin": "mlp", "file": SOURCE / "configs/hopping.safetensors"},
        ),
    ),
    "table": ("run", dict(task={"kind": "table", "file": "rows.csv", "inputs": ["a", "b"], "target": "t"})),
    "grid": ("sweep", dict(task=XOR, sweep={"steps": [7, 6, 9, 5]}, device={"clipping": [-1.9, 1.9]})),
    "level_grid": (
        "sweep",
        dict(
            task=XOR, sweep={"steps": [2, 3, 40, 8], "peaks": 500}, criterion="mse", model={**RIPPLES, "terrace": 0.5}
        ),
    ),
    "noisy_grid": ("sweep", dict(task=XOR, sweep={"steps": 4}, model={**RIPPLES, "noise_std": 0.1})),
    "two_cells": ("sweep", dict(task=XOR, sweep={"steps": [1, 2, 1, 1]})),
}
# The rows that a rank evaluates before its fault: some way into the job, on 1 to 4 ranks.
BREAKS = {"ring": 600, "grid": 600}


def write(name, case, folder=".", fault=None, **keys):
    keys = {"model": RIPPLES, "loop": SHORT, **CASES[case][1], **keys}
    if fault:
        keys["model"] = {**RIPPLES, "after": BREAKS[case], **fault}
    return config(Path(folder) / f"{name}.yaml", **keys)


def perform(ranks, jobs):
    """The status and message of each of the named jobs."""
    command = [MANY_JOBS, *(word for job in jobs.values() for word in job)]
    done = launch(ranks, *command) if ranks else subprocess.run(command, check=True, capture_output=True)
    return dict(zip(jobs, map(json.loads, done.stdout.splitlines()), strict=True))


def differing_configs(folder):
    for rank in range(4):
        (folder / f"weights-{rank}").write_text(str(rank == 1))
        write(f"seed-{rank}", "ring", folder, backend=MPI, seed=1 + (rank == 1))
        write(f"file-{rank}", "grid", folder, backend=MPI, model={**RIPPLES, "file": f"weights-{rank}"})
    return {
        "seed": ("run", folder / "seed-RANK.yaml", folder / "differing"),
        "file": ("sweep", folder / "file-RANK.yaml", folder / "differing"),
    }


@pytest.fixture(scope="module")
def launches(tmp_path_factory):
    """Every case with no MPI (0) and on 1 to 4 ranks. Each launch also breaks two jobs on its last
    rank, and resumes those that the launch before it broke."""
    folder = tmp_path_factory.mktemp("launches") / "señal: 1"
    folder.mkdir()
    (folder / "rows.csv").write_text("a,b,t\n" + "".join(f"{i / 20},{i % 5 / 5},{i % 2}\n" for i in range(19)))
    outcomes, before = {}, None
    for ranks in (0, 2, 4, 3, 1):
        backend = MPI if ranks else "cpu"
        jobs = {
            case: (job, write(f"{case}-{ranks}", case, folder, backend=backend), folder / f"{case}-{ranks}")
            for case, (job, _) in CASES.items()
        }
        for case in BREAKS if ranks else []:
            name = f"broken-{case}-{ranks}"
            path = write(name, case, folder, {"fault": "fail", "rank": ranks - 1}, backend=MPI)
            jobs[f"broken-{case}"] = (CASES[case][0], path, folder / name)
            if before:
                jobs[f"resumed-{case}"] = ("resume", folder / f"broken-{case}-{before}", "model.rank=9")
        if ranks == 3:
            jobs |= differing_configs(folder)
        outcomes[ranks], before = perform(ranks, jobs), ranks
    return folder, outcomes


def assert_same(folder, case, launches):
    plain = launches[0] / f"{case}-0"
    for name in FILES[CASES[case][0]]:
        assert (Path(folder) / name).read_bytes() == (plain / name).read_bytes(), (folder, name)
    assert result(folder)["best"] == result(plain)["best"]


@pytest.mark.parametrize("case", CASES)
def test_the_bytes_do_not_depend_on_the_ranks(case, launches):
    folder, outcomes = launches
    for ranks in range(5):
        assert outcomes[ranks][case] == [0, ""]
        assert_same(folder / f"{case}-{ranks}", case, launches)


@pytest.mark.parametrize("case", BREAKS)
@pytest.mark.parametrize("first, second", [(2, 4), (4, 3), (3, 1)])
def test_a_job_that_failed_on_a_worker_resumes_on_other_ranks(case, first, second, launches):
    folder, outcomes = launches
    status, message = outcomes[first][f"broken-{case}"]
    assert status == 1 and f"rank {first - 1}: the ripples broke" in message
    assert outcomes[second][f"resumed-{case}"] == [0, ""]
    assert_same(folder / f"broken-{case}-{first}", case, launches)


def test_ranks_must_read_the_same_config_and_model(launches):
    folder, outcomes = launches
    assert outcomes[3]["seed"] == [2, "rank 1: the config differs from rank 0's: seed is 2 here and 1 there"]
    assert outcomes[3]["file"] == [2, "rank 1: the file of model.file differs from the one that rank 0 read"]
    assert not (folder / "differing").exists()


@pytest.mark.parametrize(
    "case, fault, rank, status, message",
    [
        ("ring", "fail", 1, 1, "matevo: error: rank 1: the ripples broke"),
        ("ring", "kill", 1, 137, None),
        ("grid", "kill", 0, 137, None),
        ("grid", "terminate", 1, 143, "matevo: rank 1: stopped on request"),
    ],
)
def test_a_fault_ends_the_job_with_one_message_and_a_checkpoint(case, fault, rank, status, message, launches):
    often = dict(checkpoint={"seconds": 0}, loop={**SHORT, "plugin": "step"})
    path = write("job", case, fault={"fault": fault, "rank": rank}, backend=MPI, **often)
    done = launch_matevo(2, CASES[case][0], path, "--out", "job", "--quiet", status=status)
    said = [line for line in done.stderr.splitlines() if line.startswith("matevo:")]
    assert said == [message] if message else len(said) <= 1
    # With no row allowed, all that it counts came from the checkpoint.
    matevo("resume", "job", "--set", "model.fault=fail", "--set", "model.rank=0", "--set", "model.after=0", status=1)
    assert result("job")["measurements"] > 0
    matevo("resume", "job", "--set", "model.rank=9")
    assert_same("job", case, launches)


def test_mpirun_with_another_backend_says_what_to_set():
    done = launch_matevo(2, "run", write("job", "ring"), "--out", "job", status=2)
    assert done.stderr.count("backend: {plugin: mpi, local: cpu}") == 1
    assert not Path("job").exists()


def test_check_prints_one_config():
    done = launch_matevo(2, "check", write("job", "grid", backend=MPI))
    assert done.stdout.count("The sweep has 1890 cells") == 1


def test_the_local_backend_must_simulate():
    path = write("job", "ring", backend={"plugin": "mpi", "local": "mpi"})
    assert "backend.local must simulate in one process" in matevo("check", path, status=2).stderr


def test_a_worker_that_cannot_start_names_its_rank():
    path = write("job", "ring", backend=MPI)
    ranks = [MATEVO, "run", path, ":", "-n", 1, MATEVO, "run", "absent.yaml"]
    assert "matevo: error: rank 1: " in launch(1, *ranks, status=2).stderr


def test_romio_sweeps_into_a_folder_with_a_colon(launches, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_io", "romio321")
    launch_matevo(2, "sweep", write("job", "grid", backend=MPI), "--out", "12:30")
    assert_same("12:30", "grid", launches)


@pytest.mark.parametrize("place", ["file", "environment"])
def test_the_user_s_own_mpi_parameters_hold(monkeypatch, place):
    Path(".openmpi").mkdir()
    Path(".openmpi/mca-params.conf").write_text("osc = sm\n" * (place == "file"))
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.setenv("OMPI_MCA_mpi_show_mca_params", "file,enviro")
    if place == "environment":
        monkeypatch.setenv("OMPI_MCA_osc", "sm")
    assert f"osc=sm ({place}" in launch_matevo(2, "check", write("job", "ring", backend=MPI)).stderr
