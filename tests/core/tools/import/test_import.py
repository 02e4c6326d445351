"""matevo import: what it makes of brains-py's configs, and that it accounts for every key."""

import copy
import json
import random
from pathlib import Path

import numpy as np
import pytest
import yaml
from checkpoints import random_layers, state_dict, torch_bytes
from runner import BUILD, SOURCE, matevo, reference, result

SURROGATE = SOURCE / "configs" / "hopping.safetensors"

SIMULATION = {
    "processor_type": "simulation",
    "model_dir": str(SURROGATE),
    "input_indices": [1, 2],
    "electrode_effects": {
        "amplification": 3,
        "output_clipping": [90, -90],
        "noise": {"type": "gaussian", "variance": 0.01},
    },
    "waveform": {"plateau_length": 1, "slope_length": 0},
}
GENETIC = dict(optimizer="genetic", criterion="corr_fit", epochs=7, partition=[2, 8], stop_threshold=0.9)
GATE = {"gate": [1, 1, 1, 0], "max_attempts": 2, "algorithm": GENETIC, "processor": SIMULATION}
WIRING = {
    "activation_instrument": "Mod1",
    "activation_channels": [2, 0, 1],
    "activation_voltage_ranges": [[-1.2, 0.3], [-0.5, 0.5], [-0.25, 1]],
    "readout_instrument": "Mod2",
    "readout_channels": [0],
}
CLOCK = dict(trigger_source="cDAQ1", activation_sampling_frequency=500, readout_sampling_frequency=1000)
DRIVER = {"amplification": 28.5, "inverted_output": True, "instruments_setup": {**CLOCK, **WIRING}}
HARDWARE = {
    "processor_type": "cdaq_to_cdaq",
    "input_indices": [0],
    "waveform": {"plateau_length": 4, "slope_length": 30},
    "driver": DRIVER,
}
SAMPLING = {
    "driver": {**DRIVER, "instrument_type": "cdaq_to_cdaq"},
    "input_data": {
        "input_distribution": "sawtooth",
        "activation_electrode_no": 3,
        "input_frequency": [2, 3, 7, 11],
        "amplitude": [0.5, 2, 0.25],
        "offset": [-0.5, 0, 0.25],
        "batch_time": 2,
        "number_batches": 30,
        "ramp_time": 0.2,
        "random_phase_shift_each": 5,
    },
}
TRAINING = {
    "model_structure": {"hidden_sizes": [5, 5], "activation": "hard-tanh", "D_in": 2},
    "hyperparameters": {"epochs": 2, "learning_rate": 0.01},
    "data": {"dataset_paths": ["data.npz"], "batch_size": 32, "split_percentages": [0.8, 0.2]},
}


def convert(old, *flags):
    """Writes new.yaml, and returns it with the notes."""
    if isinstance(old, dict):
        Path("old.yaml").write_text(yaml.dump(old))
        old = "old.yaml"
    done = matevo("import", old, *flags)
    Path("new.yaml").write_text(done.stdout)
    return yaml.safe_load(done.stdout), done.stderr


def test_smg_s_validation_config_is_imported_with_its_activation():
    Path("net.pt").write_bytes(torch_bytes(state_dict(random_layers([4, 3, 1]), "")))
    processor = {"platform": "simulation", "torch_model_dict": "net.pt", "input_indices": [0, 3]}
    old = {"task": "boolean", "algorithm": "gradient_descent", "hyperparameters": {"nr_epochs": 2}}
    Path("old.json").write_text(json.dumps({**old, "processor": processor}))
    assert "convert it with: matevo import" in matevo("check", "old.json", status=2).stderr
    assert "net.pt names no activation" in convert("old.json")[1]
    processor["model_structure"] = {"activation": "hard-tanh"}
    new, notes = convert({**old, "processor": processor}, "--set", "device.ranges=[-1, 1]")
    assert new["model"]["activation"] == "hard_tanh" and "to do" not in notes
    matevo("check", "new.yaml")


def test_a_gate_with_includes_and_none_runs():
    Path("parts").mkdir()
    Path("parts/ga.yaml").write_text(yaml.dump(GENETIC))
    Path("gate.yaml").write_text(
        yaml.dump({"gate": [1, 1, 1, 0], "processor": SIMULATION, "accuracy": {"epochs": 9}})
        + "algorithm: !include parts/ga.yaml\nlogger: None\n"
    )
    assert "matevo import" in matevo("run", "gate.yaml", status=2).stderr
    new, notes = convert("gate.yaml")
    effects = {"amplification": 3, "clipping": [-90, 90], "noise_std": 0.01}
    assert new == {
        "model": {"plugin": "mlp", "file": str(SURROGATE), **effects},
        "device": {"inputs": [1, 2]},
        "task": {"kind": "boolean", "gate": "nand"},
        "criterion": "corr_fit",
        "optimizer": {"plugin": "genetic", "partition": [2, 8]},
        "loop": {"max_iterations": 7},
        "stop": {"correlation": 0.9},
    }
    for note in ("accuracy.epochs: ignored", "logger: ignored", "noise.variance: changed"):
        assert note in notes and note in Path("new.yaml").read_text()
    matevo("run", "new.yaml", "--out", "out")


def test_a_ring_without_one_gap_tries_ever_narrower_ones():
    algorithm = {"type": "gradient", "criterion": "fisher", "epochs": 3, "learning_rate": 0.01}
    old = {"start_gap": 0.4, "stop_gap": 0.1, "data": {"sample_no": 50}, "algorithm": algorithm}
    new, _ = convert({**old, "processor": SIMULATION})
    assert new["task"] == {"kind": "ring", "gap": [0.4, 0.2, 0.1], "samples": 50}
    assert new["optimizer"] == {"plugin": "adam", "learning_rate": 0.01}
    matevo("run", "new.yaml", "--out", "out")


def test_hardware_gets_the_limits_of_its_steepest_ramp():
    Path("hw.yaml").write_text(yaml.dump(HARDWARE) + "input_indices: [2]\n")
    new, notes = convert("hw.yaml")
    assert "input_indices: duplicate key" in notes
    expected = dict(inputs=[2], max_step=1.5 / 30, max_slew=25, amplification=28.5, inverted=True)
    assert expected.items() <= new["device"].items() and new["device"]["clipping"] == [-114, 114]
    narrow = {**HARDWARE, "driver": {**DRIVER, "output_clipping_range": [-1, 2]}}
    assert convert(narrow)[0]["device"]["clipping"] == [-28.5, 57]
    matevo("check", "new.yaml")


def test_masked_channels_lose_their_ranges():
    devices = {
        "A": {**WIRING, "activation_channel_mask": [1, 0, 1]},
        "B": {**WIRING, "activation_instrument": "Mod3", "activation_channel_mask": [0, 0, 0]},
    }
    devices["B"]["activation_voltage_ranges"] = [[0, 0]] * 3
    setup = {**CLOCK, "multiple_devices": True, **devices}
    new, notes = convert({**HARDWARE, "driver": {"instruments_setup": setup}})
    assert "to do: give device.amplification" in notes
    assert new["device"]["ranges"] == [[-1.2, 0.3], [-0.25, 1]]
    matevo("check", "new.yaml")


def test_numpy_s_values_in_a_saved_config_count_as_plain_ones():
    old = copy.deepcopy({**GATE, "processor": HARDWARE})
    expected, _ = convert(old)
    old["gate"] = np.array(old["gate"])
    old["algorithm"]["stop_threshold"] = np.float64(0.9)
    old["processor"]["input_indices"] = [np.int64(0)]
    for matrix in (np.float32, np.asfortranarray):
        setup = old["processor"]["driver"]["instruments_setup"]
        setup["activation_voltage_ranges"] = matrix(WIRING["activation_voltage_ranges"])
        assert convert(old)[0] == expected


def test_a_path_from_windows_is_found():
    Path("models").mkdir()
    Path("models/chip.pt").touch()
    new, _ = convert({**SIMULATION, "model_dir": "models\\chip.pt", "device": "cuda"})
    assert Path(new["model"]["file"]).samefile("models/chip.pt")


def test_a_sampling_keeps_its_waves_within_the_driver_s_ranges():
    new, _ = convert(SAMPLING)
    wave = {"primes": [2, 3, 7], "period": 1000, "shift_every": 5000}
    assert new["sample"] == {"pattern": "triangle", "points": 30000, "wave": wave, "reference": {"points": 0}}
    assert new["device"]["ranges"] == [[-1, 0], [-0.5, 0.5], [0, 0.5]]
    assert new["device"]["clipping"] == [-114, 114]
    matevo("check", "new.yaml")


@pytest.mark.parametrize("shape", ["sawtooth", "sine"])
def test_a_sampling_takes_one_sample_a_point_as_the_original_did(shape):
    old = copy.deepcopy(SAMPLING)
    modules = dict(activation_instrument="Out1", readout_instrument="In1")
    old["driver"]["instruments_setup"].update(modules)
    old["input_data"].update(input_distribution=shape, ramp_time=4, number_batches=1)
    new, _ = convert(old)
    library = f"backend.library={BUILD}/test/ni/libnidaqmx.so.1"
    matevo("sample", "new.yaml", "--out", "out", "--set", library, "--set", "device.check=false")
    seconds = float(Path("ni.csv").read_text().splitlines()[-1].split(",")[0])
    ramps = 2 * 1 / new["device"]["max_slew"]  # of at most 1 V, to the waves and back
    assert result("out")["points"] == 1000 and seconds < old["input_data"]["batch_time"] + ramps < 3.5


def test_scalars_mean_what_they_do_to_pyyaml():
    numbers = "010, 0x1F, 0b11, 1:30, 1_2, +0_7, 9"
    text = yaml.dump(TRAINING).replace("hidden_sizes:", f"hidden_sizes: [{numbers}]\n  old:")
    Path("old.yaml").write_text(text)
    assert convert("old.yaml")[0]["train"]["hidden"] == yaml.safe_load(f"[{numbers}]")
    for word in ("yes", "Off", "08"):
        text = yaml.dump(HARDWARE).replace("inverted_output: true", f"inverted_output: {word}")
        Path("old.yaml").write_text(text)
        done = matevo("import", "old.yaml", status=2 * (word == "08"))
        assert word == "08" or yaml.safe_load(done.stdout)["device"]["inverted"] is yaml.safe_load(word)


def test_a_training_config_trains():
    volts = np.random.default_rng(0).normal(size=(100, 2))
    np.savez("data.npz", inputs=volts, outputs=volts[:, :1])
    convert(TRAINING)
    assert "matevo import" in matevo("train", "old.yaml", status=2).stderr
    matevo("train", "new.yaml", "--out", "out")
    assert result("out")["network"]["activation"] == "hard_tanh"


@pytest.mark.parametrize("name", ["boolean", "ring"])
def test_the_real_experiments_run_on_a_real_checkpoint(name):
    model = reference("brains-py/smg.training_data.pt")
    _, notes = convert(reference(f"brains-py/configs/{name}.yaml"), "--set", f"model.file={model}")
    assert "to do" not in notes
    shorter = ["--set", "loop.max_iterations=2"] + ["--set", "task.points=4"] * (name == "boolean")
    matevo("run", "new.yaml", "--out", "out", *shorter)
    assert result("out")["evaluations"] > 0


def test_the_real_hardware_and_sampling_configs_pass_the_check():
    _, notes = convert(reference("brains-py/configs/defaults/processors/hw.yaml"))
    assert "average_io_point_difference: duplicate key" in notes and "holds: False" in notes
    device = yaml.safe_load(matevo("check", "new.yaml").stdout)["device"]
    assert (device["max_step"], device["max_slew"]) == (2 / 40, 2 / 40 * 10000)
    convert(reference("brains-py/smg/sampler_configs.json"))
    assert "# sample: 100 points" in matevo("check", "new.yaml").stdout


def test_a_key_cannot_write_itself_into_the_config():
    new, _ = convert({**SIMULATION, "x\nseed: 5\u2028repeats: 2\x85name: y": 1})
    assert set(new) == {"model", "device"}


@pytest.mark.parametrize(
    "old, cause",
    [
        ({"task": {"kind": "ring"}}, "a matevo config already"),
        ({**GATE, "algorithm": {**GENETIC, "criterion": "./mine.so"}}, "no criterion './mine.so'"),
        ({**GATE, "algorithm": {**GENETIC, "epochs": "many"}}, "epochs must be a number"),
        ({**HARDWARE, "processor_type": "fpga"}, "processor_type must be"),
        ({**HARDWARE, "driver": None}, "needs a driver"),
    ],
)
def test_what_cannot_be_imported_is_refused(old, cause):
    Path("old.yaml").write_text(yaml.dump(old))
    done = matevo("import", "old.yaml", status=2)
    assert cause in done.stderr and "old.yaml" in done.stderr and not done.stdout


def test_a_checkpoint_is_pointed_to_mlp():
    assert "plugin: mlp" in matevo("import", "training_data.pt", status=2).stderr


def places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], (dict, list)):
            yield from places(tree[key])


@pytest.mark.parametrize("old", [GATE, HARDWARE, SAMPLING, TRAINING])
def test_any_wrong_value_gives_a_config_or_a_refusal(old):
    oddities = [None, "None", "word", 0, -1, 1e308, True, [], {}, [[]], [[1, 2]], {"state": [0] * 5}]
    draws = random.Random(1)
    for _ in range(25):
        damaged = copy.deepcopy(old)
        for holder, key in draws.sample(list(places(damaged)), 2):
            holder[key] = copy.deepcopy(draws.choice(oddities))
        Path("old.yaml").write_text(yaml.dump(damaged))
        done = matevo("import", "old.yaml", status=None)
        assert done.returncode in (0, 2), (damaged, done.stderr)
        assert isinstance(yaml.safe_load(done.stdout), dict) == (done.returncode == 0)
