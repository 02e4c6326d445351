"""Criteria and optimizers in whole experiments."""

import statistics
from pathlib import Path

import pytest
from runner import SOURCE, config, matevo, reference, result, run, table
from solutions import CAPACITY_POINTS, GATE_POINTS, OPTIMIZERS, controls, currents, gap, solved_gaps

MLP = dict(plugin="mlp", file=SOURCE / "configs" / "hopping.safetensors")
ONE_THREAD = dict(plugin="cpu", threads=1)
GATES = dict(zip("and or nand nor xor xnor".split(), "0001 0111 1110 1000 0110 1001".split()))
XOR = dict(kind="boolean", gate="xor")
RING = dict(kind="ring", samples=60)
CRITERIA = dict(
    higher=["corr_fit", "corrsig_fit", "fisher_fit", "accuracy_fit", "gap"],
    lower=["corrsig", "fisher", "bce", "mse", "sigmoid_nn_distance"],
)


def search(out, iterations, model=MLP, backend=ONE_THREAD, **keys):
    loop = dict(plugin="while", max_iterations=iterations)
    return run(out, model=model, backend=backend, loop=loop, **keys)


def capacity(points, gap=0.5, **keys):
    return dict(kind="capacity", points=points, gap=gap, **keys)


def assert_gate_holds(found, model, gate):
    outputs = currents(model, found["device"], [found["best"]["controls"]], GATE_POINTS)[0]
    assert outputs == pytest.approx(found["best"]["outputs"], abs=1e-3)
    assert gap(outputs, GATES[gate]) >= 0.999
    assert statistics.correlation(outputs, list(map(int, GATES[gate]))) >= 0.95


@pytest.mark.parametrize("gate", GATES)
def test_the_genetic_algorithm_finds_every_gate_on_a_measured_chip(gate):
    model = dict(plugin="mlp", file=reference("surrogates/dnpu-2020.safetensors"))
    task, stop = dict(kind="boolean", gate=gate), dict(correlation=0.95, gap=1)
    found = search("out", 100, model, task=task, stop=stop, optimizer="genetic")
    assert found["stop_reason"] == "goal"
    assert_gate_holds(found, model, gate)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_each_optimizer_finds_xor_on_the_hopping_chip(optimizer):
    found = search("out", 300, "hopping", task=XOR, optimizer=optimizer, stop=dict(correlation=0.95, gap=1))
    assert found["stop_reason"] == "goal"
    assert_gate_holds(found, "hopping", "xor")


@pytest.mark.parametrize("direction, criterion", [(key, name) for key, names in CRITERIA.items() for name in names])
def test_every_optimizer_improves_every_criterion_in_its_direction(direction, criterion):
    sign = 1 if direction == "higher" else -1
    keys = dict(task=dict(RING, samples=10, split=[1, 0, 0]), device=dict(inputs=[1, 5]))
    for optimizer in sorted(set(OPTIMIZERS) - {"random"}):
        search(optimizer, 20, optimizer=optimizer, criterion=criterion, **keys)
        scores = [sign * float(row["fitness"]) for row in table(f"{optimizer}/history.csv")]
        assert scores == sorted(scores)
        assert scores[-1] > scores[0] or criterion == "accuracy_fit", optimizer


RESUMED = {
    **{name: dict(task=XOR, optimizer=name) for name in OPTIMIZERS},
    "genetic": dict(task=XOR, optimizer=dict(plugin="genetic", generations=24)),
    "small memory": dict(task=RING, optimizer=dict(plugin="bayes", memory=16, candidates=64)),
    "probes": dict(task=XOR, optimizer="bayes", robust=dict(volts=0.3)),
    "mini-batches": dict(task=RING, optimizer=dict(plugin="adam", batch_size=8, starts=2)),
    "behaviours": dict(task=RING, optimizer=dict(plugin="atlas", population=8)),
    "labellings": dict(task=capacity(7), optimizer="atlas"),
}


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize("name", RESUMED)
def test_a_resumed_run_equals_one_that_never_stopped(name, noise):
    keys = dict(RESUMED[name], model=dict(MLP, noise_std=noise))
    whole = search("whole", 24, backend=dict(plugin="cpu", threads=2, max_batch_size=7), **keys)
    search("parts", 11, **keys)
    matevo("resume", "parts", "--set", "loop.max_iterations=24", "--quiet")
    parts = result("parts")
    assert (parts["best"], parts.get("capacity")) == (whole["best"], whole.get("capacity"))
    for path in Path("whole").glob("*.csv"):
        assert sorted(path.read_text().splitlines()) == sorted(Path("parts", path.name).read_text().splitlines())


@pytest.mark.parametrize("model, backend", [("hopping", ONE_THREAD), (MLP, "blas")])
def test_every_solution_in_the_atlas_holds(model, backend):
    found = search("out", 40, model, backend, task=capacity(6), optimizer="atlas")
    gaps = solved_gaps("out", model, CAPACITY_POINTS[:6])
    assert len(gaps) == found["capacity"][0]["solved"] >= 30
    for row in table("out/atlas.csv"):
        if row["solved"] == "1":
            assert 0.5 <= float(row["gap"]) == pytest.approx(gaps[row["labelling"]], abs=1e-3)


def test_under_noise_every_solution_holds_without_it():
    found = search("out", 60, dict(MLP, noise_std=0.3), task=capacity(6), optimizer="atlas")
    gaps = solved_gaps("out", MLP, CAPACITY_POINTS[:6])
    assert len(gaps) == found["capacity"][0]["solved"] >= 20
    assert min(gaps.values()) >= 0.5


def test_clipped_outputs_solve_nothing():
    found = search("out", 40, dict(MLP, clipping=[-4, 4]), task=capacity(5), optimizer="atlas")
    genomes = [controls(row) for row in table("out/atlas.csv") if row["solved"] == "1"]
    assert len(genomes) >= 10
    for outputs in currents(MLP, found["device"], genomes, CAPACITY_POINTS[:5]):
        assert max(map(abs, outputs)) < 4


@pytest.mark.parametrize("optimizer", ["atlas", "genetic"])
def test_a_capacity_run_says_if_no_genome_was_usable(optimizer):
    model, stop = dict(MLP, clipping=[100, 101]), dict(evaluations=50)
    path = config(model=model, task=capacity(3), optimizer=optimizer, stop=stop)
    assert "no usable genome" in matevo("run", path, "--out", "out").stderr


def test_atlas_matches_one_search_a_labelling_in_far_fewer_evaluations():
    original = search("original", 20, task=capacity(6, attempts=1), optimizer="genetic")
    solved = original["capacity"][0]["solved"]
    assert len(solved_gaps("original", MLP, CAPACITY_POINTS[:6])) == solved
    stop = dict(evaluations=original["evaluations"] // 30)
    found = search("atlas", 1000, task=capacity(6), optimizer="atlas", stop=stop)
    assert found["capacity"][0]["solved"] >= solved > 20


def test_atlas_stops_once_it_has_all_the_two_input_gates():
    found = search("out", 200, task=dict(kind="boolean", gate="all"), optimizer="atlas")
    gaps = solved_gaps("out", MLP, GATE_POINTS)
    assert found["stop_reason"] == "goal"
    assert len(gaps) == 14 and min(gaps.values()) >= 0.999


def test_the_behaviour_map_holds_the_best_genome():
    hasher = dict(plugin="projection", components=3, resolution=10)
    task = dict(RING, split=[1, 0, 0])
    found = search("out", 20, task=task, optimizer=dict(plugin="atlas", hasher=hasher))
    cells = table("out/atlas.csv")
    assert 10 < len({cell["behaviour"] for cell in cells}) == len(cells) < found["evaluations"] / 2
    best = max(cells, key=lambda cell: float(cell["fitness"]))
    assert controls(best) == pytest.approx(found["best"]["controls"])


def test_the_shipped_capacity_config_runs():
    shorter = ["--set", "loop.max_iterations=12"]
    done = matevo("run", SOURCE / "configs" / "capacity.yaml", "--out", "out", *shorter)
    assert [stage["points"] for stage in result("out")["capacity"]] == [4, 6, 8]
    assert all(stage["solved"] >= 10 for stage in result("out")["capacity"])
    assert "of 254 labellings" in done.stdout


def test_the_shipped_ring_config_separates_a_ring():
    shorter = ["--set", "task.gap=[0.6, 0.5]", "--set", "task.samples=200"]
    matevo("run", SOURCE / "configs" / "ring.yaml", "--out", "out", *shorter)
    found = result("out")
    assert found["narrowest_gap"] in (0.6, 0.5)
    assert found["best"]["validation_accuracy"] >= 0.99
    assert found["best"]["test_accuracy"] >= 0.9
