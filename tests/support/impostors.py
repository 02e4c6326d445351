"""Devices that compute nothing, each with a task that it can be mistaken to solve."""

from pathlib import Path

from runner import SOURCE, run, unruly

OPTIMIZERS = sorted(path.name for path in SOURCE.glob("plugins/optimizer/*/") if path.is_dir())
GOAL = dict(correlation=0.95, gap=0.1)
GATES = dict(
    noise="xor",
    heavy_tails="xor",
    stuck="and",
    linear_drift="and",
    sine_drift="xor",
    random_walk="and",
    echo="and",
    memory="xor",
    lag="xor",
)


def sorted_table():
    rows = "".join(f"{i % 3 - 1},{i / 8 - 1},{int(i >= 6)}\n" for i in range(12))
    Path("sorted.csv").write_text("x0,x1,target\n" + rows)
    return dict(kind="table", file="sorted.csv")


def cases():
    """Each is a name, a fault, a task and a goal."""
    for fault, gate in GATES.items():
        yield fault, fault, dict(kind="boolean", gate=gate), dict(GOAL, correlation=0.7) if gate == "and" else GOAL
    yield "sorted_table", "linear_drift", sorted_table(), dict(gap=0.1)
    yield "accuracy", "random_walk", sorted_table(), dict(accuracy=0.8)


def false_successes(out, fault, task, goal, optimizer, runs, evaluations):
    """How many of so many runs met the goal, and how many had a claim tried."""
    keys = dict(model=unruly("model"), backend=unruly("backend", fault=fault), task=task)
    stop = dict(goal, evaluations=evaluations)
    repeats = run(out, **keys, optimizer=optimizer, stop=stop, repeats=runs)["repeats"]
    claimed = sum("verdict" in (repeat["best"] or {}) for repeat in repeats)
    return sum(repeat["stop_reason"] == "goal" for repeat in repeats), claimed
