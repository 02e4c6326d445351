"""matevo run, check and eval."""

import os
import pty
from pathlib import Path

import pytest
import yaml
from runner import SOURCE, config, history, matevo, result, run, start, table, unruly

XOR = dict(model=unruly("model"), task=dict(kind="boolean", gate="xor"))


def test_the_demo_finds_xor_and_its_voltages_give_its_outputs():
    done = matevo("run", SOURCE / "configs" / "xor.yaml")
    [folder] = Path("runs").iterdir()
    found = result(folder)
    best = found["best"]
    assert (found["stop_reason"], best["accuracy"]) == ("goal", 1)
    assert best["correlation"] >= 0.99 and best["gap"] >= 1
    assert str(folder) in done.stdout and "reads as" in done.stdout and not done.stderr
    assert found["measurements"] + 4 * found["cache_hits"] == 4 * found["evaluations"]

    first, *rest = best["controls"]
    rows = [[first, a, b, *rest] for a in (-1, 1) for b in (-1, 1)]
    Path("volts.csv").write_text("".join(",".join(map(repr, row)) + "\n" for row in rows))
    header, *lines = matevo("eval", folder / "config.yaml", "--points", "volts.csv").stdout.split()
    assert (header, [float(line) for line in lines]) == ("current_0", best["outputs"])

    matevo("run", folder / "config.yaml", "--out", "again")
    assert history("again") == history(folder)
    last = table(folder / "history.csv")[-1]
    assert int(last["iteration"]) == found["iterations"]
    assert [float(last[f"control_{i}"]) for i in range(5)] == best["controls"]


@pytest.mark.parametrize(
    "change",
    [
        dict(loop="step"),
        dict(loop="scan"),
        dict(cache=dict(entries=0)),
        dict(hasher=dict(plugin="projection", components=1, resolution=100)),
        dict(hasher=dict(plugin="binary", num_bits=2)),
    ],
)
def test_loops_hashers_and_the_cache_change_nothing(change):
    keys = dict(XOR, optimizer="genetic", stop=dict(evaluations=400))
    plain, changed = run("plain", **keys), run("changed", **keys, **change)
    assert history("changed") == history("plain") and changed["best"] == plain["best"]
    assert (plain["stop_reason"], plain["evaluations"]) == ("evaluations", 400)
    assert plain["cache_hits"] > 0


@pytest.mark.parametrize("fault", ["nan", "constant", "clipped"])
def test_unusable_outputs_never_win(fault):
    keys = dict(XOR, model=unruly("model", fault=fault, above=-0.7), criterion="gap")
    assert run("out", **keys)["best"]["controls"][0] <= -0.7


def test_a_run_with_nothing_usable_says_so():
    path = config(**dict(XOR, model=unruly("model", fault="nan", above=-2)))
    done = matevo("run", path, "--out", "out", "--quiet", "--set", "loop.max_iterations=1")
    assert "no usable genome" in done.stderr and result("out")["best"] is None
    assert [row["fitness"] for row in table("out/history.csv")] == [""]


def test_a_loss_is_minimised_and_its_goal_lies_below():
    found = run("out", **XOR, criterion="bce", stop=dict(fitness=0.1))
    losses = [float(row["fitness"]) for row in table("out/history.csv")]
    assert found["stop_reason"] == "goal" and 0 < losses[-1] <= 0.1
    assert losses == sorted(losses, reverse=True)


def test_the_summary_shows_a_tables_inputs_in_its_own_units():
    Path("data.csv").write_text("x0,x1,target\n5.1,2,0\n7,3.5,1\n")
    path = config(**dict(XOR, task=dict(kind="table", file="data.csv", input_range=[0, 8])))
    assert "5.1 2 0 0" in " ".join(matevo("run", path).stdout.split())


def test_the_summary_shows_an_input_of_zero_as_zero():
    Path("data.csv").write_text("x0,x1,target\n0,0,0\n1,1,1\n")
    task = dict(kind="table", file="data.csv", input_range=[[-1, 2], [-3, 7]])
    assert "(nA) 0 0 0 0 " in " ".join(matevo("run", config(**dict(XOR, task=task))).stdout.split())


def test_the_clock_ends_a_run_and_held_out_points_are_still_scored():
    keys = dict(XOR, task=dict(kind="ring", samples=50), loop=dict(max_iterations=10**12))
    found = run("out", **keys, stop=dict(seconds=0.3))
    assert found["stop_reason"] == "seconds" and 0 <= found["best"]["test_accuracy"] <= 1


def test_on_a_noisy_device_the_best_is_not_a_lucky_reading():
    keys = dict(XOR, criterion="gap", device=dict(remeasure=20), loop=dict(max_iterations=60))
    found = run("out", **dict(keys, model=unruly("model", noise_std=1)))
    best = found["best"]
    assert found["cache_hits"] == 0 and found["measurements"] == 4 * found["evaluations"] + 32
    assert best["remeasured"]["times"] == 20
    assert all(0.5 < spread < 1.6 for spread in best["remeasured"]["outputs_std"])
    # Without noise no gap is above 6 nA, while the luckiest of 1,500 readings is near 8.
    assert 3 < best["fitness"] < 6


def test_an_optimizer_that_leaves_the_ranges_is_stopped():
    path = config(**XOR, optimizer=unruly("optimizer", step=0.4))
    assert "outside its range" in matevo("run", path, "--out", "out", status=1).stderr
    assert (result("out")["stop_reason"], result("out")["iterations"]) == ("failed", 2)


def test_an_optimizer_may_run_out_of_ideas():
    found = run("out", **XOR, optimizer=unruly("optimizer", step=0.2, end=0.5))
    assert (found["stop_reason"], found["iterations"]) == ("exhausted", 2)


@pytest.mark.parametrize(
    "change, cause",
    [
        (dict(task=None), "task is missing"),
        (dict(device=dict(inputs=[1, 4])), "electrode 4, but 'unruly' has 4"),
        (dict(device=dict(inputs=[1, 1])), "twice"),
        (dict(device=dict(ranges=[[-1, 1]] * 3)), "3 ranges"),
        (dict(optimizer=dict(partition=[4])), "partition"),
        (dict(hasher=dict(plugin="binary", num_bits=3)), "cannot key genomes of 2 controls"),
        (dict(task=dict(kind="table", file="real.csv"), criterion="gap"), "a third class"),
    ],
)
def test_bad_input_is_refused_before_a_folder_is_made(change, cause):
    Path("real.csv").write_text("x0,x1,target\n0,0,0.5\n1,1,2\n1,0,0.7\n")
    done = matevo("run", config(**{**XOR, **change}), "--out", "a/b", status=2)
    assert cause in done.stderr and ("real.csv:" if "criterion" in change else "config.yaml") in done.stderr
    assert done.stderr.count("error:") == 1 and not Path("a").exists()


def test_a_folder_in_use_is_never_overwritten():
    Path("empty é").mkdir()
    matevo("run", config(**XOR), "--out", "empty é")
    before = history("empty é")
    done = matevo("run", "config.yaml", "--out", "empty é", "--set", "seed=2", status=2)
    assert "matevo resume 'empty é'" in done.stderr and history("empty é") == before
    assert "not an empty folder" in matevo("run", "config.yaml", "--out", ".", status=2).stderr


def test_a_name_cannot_move_the_folder():
    for _ in range(2):
        matevo("run", config(**XOR, name="../up"))
    assert [path.name[:5] for path in Path("runs").iterdir()] == ["___up"] * 2


def test_check_fills_in_the_defaults_and_writes_nothing():
    shown = yaml.safe_load(matevo("check", config(task=XOR["task"])).stdout)
    assert (shown["model"]["plugin"], shown["loop"]["max_iterations"]) == ("hopping", 200)
    assert len(shown["device"]["ranges"]) == 7 and os.listdir() == ["config.yaml"]


def test_eval_names_a_wrong_table_and_warns_outside_the_ranges():
    path = config(model=unruly("model"))
    Path("volts.csv").write_text("a,b,c\n0,0,0\n")
    assert "3 columns" in matevo("eval", path, "--points", "volts.csv", status=2).stderr
    Path("volts.csv").write_text("0,0,0,0\n0,1.5,0,0\n")
    done = matevo("eval", path, "--points", "volts.csv")
    assert "volts.csv:2: column 2" in done.stderr and len(done.stdout.split()) == 3


def test_a_terminal_gets_a_bar_with_the_best_fitness_and_the_time_left():
    screen, terminal = pty.openpty()
    path = config(**XOR, loop=dict(max_iterations=10**9))
    process = start("run", path, stderr=terminal, env={**os.environ, "TERM": "xterm"})
    os.close(terminal)
    shown = b""
    while b"left" not in shown and len(shown) < 4096:
        shown += os.read(screen, 4096)
    process.kill()
    process.communicate()
    assert b"\r[" in shown and b"best fitness" in shown and b"left" in shown
