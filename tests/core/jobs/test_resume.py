"""A run survives being stopped, killed, damaged and starved of disk."""

import os
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest
from runner import SANITIZED, config, history, matevo, result, run, start, unruly, wait_until

XOR = dict(model=unruly("model"), task=dict(kind="boolean", gate="xor"))
ENDLESS = dict(XOR, loop=dict(max_iterations=10**9), checkpoint=dict(seconds=0))


def extend(folder, iterations, **options):
    return matevo("resume", folder, "--set", f"loop.max_iterations={iterations}", **options)


def run_for(folder, iterations, **keys):
    keys = {**XOR, "optimizer": dict(generations=30), **keys}
    return run(folder, **keys, loop=dict(max_iterations=iterations))


def assert_same(folder, other):
    assert history(folder) == history(other)
    for key in ("best", "stop_reason", "iterations", "evaluations", "capacity", "repeats", "gaps"):
        assert result(folder).get(key) == result(other).get(key)


def size_of(folder):
    path = Path(folder, "history.csv")
    return path.stat().st_size if path.exists() else 0


@pytest.mark.parametrize(
    "keys",
    [
        dict(model=unruly("model", noise_std=0.3), seed=2**64 - 2),
        dict(task=dict(kind="capacity", points=[3, 4], gap=4), stop=dict(evaluations=1000)),
        dict(task=dict(kind="ring", gap=[0.6, 0.3], samples=30, accuracy=0.6, attempts=2)),
        dict(repeats=2, stop=dict(evaluations=1500)),
    ],
    ids=["noisy", "capacity", "ladder", "repeats"],
)
def test_kill_9_at_random_moments_changes_nothing(keys):
    keys = {**XOR, **keys}
    bound = 100 if keys["task"] == XOR["task"] else 15
    run("whole", **keys, loop=dict(max_iterations=bound))
    path = config(**keys, loop=dict(plugin="step", max_iterations=bound))
    moments = random.Random(1)
    process = start("run", path, "--out", "broken")
    wait_until(Path("broken").exists)
    for _ in range(4 if SANITIZED else 12):
        time.sleep(moments.uniform(0, 0.004))
        process.kill()
        process.communicate()
        assert process.returncode in (0, -signal.SIGKILL)
        saved = Path("broken/checkpoint")
        before = saved.exists() and saved.read_bytes()
        process = start("resume", "broken", "--quiet")
        wait_until(lambda: process.poll() is not None or changed(saved, before))
    assert process.communicate()[1] == "" and process.returncode == 0
    assert_same("broken", "whole")
    assert set(os.listdir("broken")) - set(os.listdir("whole")) <= {"checkpoint.previous"}


def changed(path, before):
    try:
        return path.read_bytes() != before
    except FileNotFoundError:
        return False


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_safely_and_one_process_holds_the_folder(number):
    process = start("run", config(**ENDLESS), "--out", "my run")
    wait_until(lambda: size_of("my run") > 0)
    assert "in use by another" in matevo("resume", "my run", status=2).stderr
    process.send_signal(number)
    _, errors = process.communicate()
    assert process.returncode == 128 + number and "matevo resume 'my run'" in errors
    stopped = result("my run")
    assert stopped["stop_reason"] == "interrupted"
    assert history("my run").count(b"\n") == stopped["iterations"] + 1
    extend("my run", stopped["iterations"] + 3)
    assert result("my run")["iterations"] == stopped["iterations"] + 3


def test_a_finished_run_says_so_and_can_be_extended():
    run_for("whole", 30)
    run_for("part", 10)
    before = Path("part/result.json").read_bytes()
    assert "already finished" in matevo("resume", "part").stdout
    assert Path("part/result.json").read_bytes() == before
    shutil.move("part", "moved")
    extend("moved", 30)
    assert_same("moved", "whole")


@pytest.mark.parametrize("stop", [None, dict(evaluations=30), dict(gap=-99)])
def test_a_finished_run_names_what_extends_it(stop):
    before = run_for("out", 3, stop=stop)
    setting = matevo("resume", "out").stdout.split("--set ")[1].split()[0]
    matevo("resume", "out", "--set", setting)
    assert result("out")["evaluations"] > before["evaluations"]


def test_a_finished_run_stays_so_without_its_checkpoint():
    before = run_for("out", 3)
    Path("out/checkpoint").unlink()
    assert "already finished" in matevo("resume", "out").stdout and result("out") == before


def test_extending_seeks_the_unsolved_labellings_again():
    task = dict(kind="capacity", points=4, gap=3.5, attempts=1)
    whole, part = run_for("whole", 20, task=task), run_for("part", 1, task=task)
    extend("part", 20)
    assert part["capacity"][0]["solved"] < whole["capacity"][0]["solved"]
    assert Path("part/atlas.csv").read_bytes() == Path("whole/atlas.csv").read_bytes()


def test_extending_leaves_separated_ring_gaps_alone():
    before = run_for("out", 2, task=dict(kind="ring", gap=[0.6, 0.3], samples=30, accuracy=0))
    assert "already finished" in extend("out", 4).stdout
    assert result("out")["gaps"] == before["gaps"]


def test_a_history_that_a_spreadsheet_saved_is_refused_before_any_work():
    before = run_for("out", 10)
    edited = history("out").replace(b"\n", b"\r\n")
    Path("out/history.csv").write_bytes(edited)
    assert "history.csv has lost data or been edited" in extend("out", 20, status=2).stderr
    assert (history("out"), result("out")) == (edited, before)


@pytest.mark.parametrize("damaged", [["checkpoint"], ["checkpoint", "checkpoint.previous"]])
def test_a_damaged_checkpoint_falls_back(damaged):
    run_for("whole", 30)
    run_for("part", 10)
    extend("part", 20)
    for name in damaged:
        data = bytearray(Path("part", name).read_bytes())
        data[len(data) // 2] ^= 1
        Path("part", name).write_bytes(data)
    errors = extend("part", 30).stderr
    assert errors.count("is damaged") == len(damaged)
    assert_same("part", "whole")


def test_another_experiment_is_refused_and_nothing_is_touched():
    Path("data.csv").write_text("x0,x1,target\n0,0,0\n1,1,1\n")
    run_for("out", 3, task=dict(kind="table", file="data.csv"))
    before = {path: path.read_bytes() for path in Path("out").glob("*.*")}
    assert "seed was 1 and is now 2" in matevo("resume", "out", "--set", "seed=2", status=2).stderr
    shutil.copy("data.csv", "copy.csv")
    Path("data.csv").write_text("x0,x1,target\n0,0,1\n1,1,0\n")
    assert "data.csv (task.file) has changed" in extend("out", 6, status=2).stderr
    assert before == {path: path.read_bytes() for path in before}
    matevo("resume", "out", "--set", "task.file=copy.csv", "--set", "loop.max_iterations=6")
    assert result("out")["iterations"] == 6


def test_what_is_no_run_folder_is_refused():
    assert "no such folder" in matevo("resume", "nowhere", status=2).stderr
    assert "no manifest.json" in matevo("resume", ".", status=2).stderr
    Path("manifest.json").write_text('{"format": 99}')
    assert "newer matevo" in matevo("resume", ".", status=2).stderr


def room_for(size):
    return dict(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


def test_a_full_disk_at_the_start_leaves_nothing_behind():
    Path("empty").mkdir()
    for out in ("empty", "new"):
        matevo("run", config(**XOR), "--out", out, status=1, **room_for(100))
    assert sorted(path.name for path in Path().rglob("*")) == ["config.yaml", "empty"]


def test_a_full_disk_leaves_the_last_good_state():
    run_for("whole", 1000)
    run_for("part", 10)
    errors = extend("part", 1000, status=1, **room_for(20_000)).stderr
    assert "cannot write part/history.csv" in errors and history("part").endswith(b"\n")
    matevo("resume", "part")
    assert_same("part", "whole")


def test_a_failure_in_mid_iteration_keeps_the_results_so_far():
    run_for("whole", 30, criterion=unruly("criterion"))
    failing = {**os.environ, "UNRULY_CALLS": "12"}
    errors = matevo("run", "whole.yaml", "--out", "part", status=1, env=failing).stderr
    assert "the criterion gave up" in errors and "matevo resume part" in errors
    assert (result("part")["stop_reason"], result("part")["iterations"]) == ("failed", 11)
    assert "the criterion gave up" in result("part")["error"]
    matevo("resume", "part")
    assert_same("part", "whole")


def test_an_optimizer_without_saved_state_is_replayed():
    run_for("whole", 30, optimizer=unruly("optimizer"))
    run_for("part", 10, optimizer=unruly("optimizer"))
    assert "already finished" in matevo("resume", "part").stdout
    assert "replayed" in extend("part", 30).stderr
    assert_same("part", "whole")
