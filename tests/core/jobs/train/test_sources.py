"""Every kind of readings that matevo train takes, and the files that it refuses."""

import io
import json
import sqlite3
from pathlib import Path

import numpy as np
import pytest
import yaml
from checkpoints import electrode_info, read_safetensors
from runner import config, matevo, reference, run

VOLTS = np.random.default_rng(0).integers(-16, 9, (200, 3)) / 16
CURRENTS = VOLTS @ [[100], [-50], [25]]
TABLE = np.hstack([VOLTS, CURRENTS])
TINY = {"hidden": [4], "epochs": 1, "threads": 1}


def train(data, out="out", device={}, **options):
    """The counts of readings, and the surrogate's ranges and clipping."""
    outcome = run(out, "train", device=device, train={"data": data, **TINY, **options})
    _, metadata = read_safetensors(Path(out, "surrogate.safetensors"))
    return outcome["readings"], json.loads(metadata["voltage_ranges"]), json.loads(metadata["clipping"])


def write_text(name, table, header="", delimiter=","):
    np.savetxt(name, table, delimiter=delimiter, header=header, comments="")
    return name


def test_every_format_gives_the_same_surrogate():
    np.save("rows.npy", TABLE)
    np.save("columns.npy", np.asfortranarray(TABLE, "f4"))
    np.savez_compressed("pair.npz", inputs=VOLTS, outputs=CURRENTS[:, 0], sampling_configs="x")
    numbered = np.column_stack([np.arange(200), TABLE])
    np.save("numbered.npy", numbered)
    assert "column 1 may or may not be" in refusal("numbered.npy")
    current_first = np.column_stack([CURRENTS, np.arange(200), VOLTS])
    rows = [f"{b},fine,{i},{c},{a}\n" for a, b, c, i in TABLE]
    Path("shuffled.csv").write_text("".join(["input 1,remarks,output,input 2,input 0\n", *rows]))
    sources = [
        ("shuffled.csv", {}),
        ("rows.npy", {}),
        ("columns.npy", {}),
        ("numbered.npy", dict(inputs=[2, 3, 4], outputs=5)),
        ("pair.npz", {}),
        (write_text("bare.csv", TABLE), {}),
        (write_text("indexed.csv", numbered, ",a,b,c,I"), {}),
        (write_text("timed.csv", numbered, "Time (s),E1,E2,E3,d"), {}),
        (write_text("spare.csv", np.hstack([TABLE, -CURRENTS]), "a,b,c,output,output 2"), dict(outputs="output")),
        (write_text("words.csv", current_first, "Current;time;Volt 1;Volt 2;Volt 3", ";"), {}),
        (write_text("named.csv", current_first, "i,t,a,b,c"), dict(inputs=[*"ABC"], outputs="i")),
        (write_text("scaled.csv", TABLE * [1, 1, 1, -0.25]), dict(amplification=-4)),
        (write_text("volts.csv", TABLE * [1, 1, 1, 0.25], "a,b,c,Output (V)"), dict(amplification=4)),
        (write_text("kept.csv", TABLE / [1, 1, 1, 1e3], "a,b,c,I (uA)"), dict(amplification=1000)),
        (write_text("milli.csv", TABLE * 1000), dict(voltage_unit="mV", current_unit="pA")),
        (write_text("IO.dat", TABLE, "# Input 0, Input 1, Input 2, Output 0", " "), {}),
        ([write_text("a.csv", TABLE[:50]), write_text("b.csv", TABLE[50:])], {}),
    ]
    files = set()
    for number, (data, options) in enumerate(sources):
        assert train(data, f"out{number}", **options)[1] == [[-1, 0.5]] * 3
        files.add(Path(f"out{number}/surrogate.safetensors").read_bytes())
    assert len(files) == 1


@pytest.mark.parametrize("data", ["samples", "samples/samples.csv"])
def test_a_sampling_brings_its_ranges_and_clipping(data):
    device = {"ranges": [-0.5, 0.75], "clipping": [-1, 2]}
    sampled = run("samples", "sample", device=device, sample={"points": 200})
    readings, ranges, clipping = train(data)
    assert 0 < readings["clipped"] == sampled["clipped"]
    assert readings["train"] + readings["validation"] + readings["test"] == 200 - sampled["clipped"]
    assert (ranges, clipping) == ([[-0.5, 0.75]] * 7, [-1, 2])


def test_smg_s_files_bring_their_ranges_and_clipping():
    ranges = [[-1.2, 0.6], [-1, 1], [-1.1, 0.7]]
    configs = {"electrode_info": electrode_info(np.array(ranges, "f4"), [10], [-40, 40])}
    np.savez("data.npz", inputs=VOLTS, outputs=CURRENTS, sampling_configs=configs)
    Path("raw").mkdir()
    write_text("raw/IO.dat", TABLE, "# Input 0, Input 1, Input 2, Output 0", " ")
    driver = {"amplification": np.array([10]), "instruments_setup": {"activation_voltage_ranges": [[-2, 2]] * 3}}
    waves = {"offset": np.mean(ranges, axis=1), "amplitude": np.ptp(ranges, axis=1) / 2}
    Path("raw/sampler_configs.json").write_text(yaml.dump({"driver": driver, "input_data": waves}))
    for number, data in enumerate(["data.npz", "raw"]):
        readings, *facts = train(data, f"out{number}")
        assert readings["clipped"] == (np.abs(CURRENTS) >= 40).sum()
        assert facts == [ranges, [-40, 40]]


@pytest.mark.parametrize("name, count", [("IO.dat", 100), ("postprocessed_data.npz", 94)])
def test_real_smg_files(name, count):
    readings, ranges, _ = train(reference(f"brains-py/smg/{name}"))
    assert (readings["read"], readings["clipped"]) == (count, 0)
    assert (len(ranges), ranges[0], ranges[6]) == (7, [-1, 0.8], [-1.1, 1.3])


def test_the_config_s_limits_win_and_missing_numbers_are_left_out():
    np.save("data.npy", np.vstack([TABLE, [0, np.nan, 0, 0], [0, 0, 0, 9.9e37]]))
    readings, ranges, _ = train("data.npy", device={"ranges": [-2, 2], "clipping": [-60, 900]})
    assert (readings["not_finite"], readings["clipped"]) == (2, (CURRENTS <= -60).sum())
    assert ranges == [[-2, 2]] * 3


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def foreign_database():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE notes (text)")
    return database.serialize()


NPY, NPZ = saved(np.save, TABLE), saved(np.savez, inputs=VOLTS, outputs=CURRENTS)
REFUSALS = {
    "too short for its 800 numbers": NPY[:-1],
    "too short for its 80000000000000": NPY.replace(b"(200, 4), }" + b" " * 11, b"(20000000000000, 4), }"),
    "truncated inside its header": NPY[:50],
    "float32 or float64": saved(np.save, TABLE.astype(object)),
    "3 dimensions": saved(np.save, np.ones((2, 2, 2))),
    "save it transposed": saved(np.save, TABLE.T),
    "0 columns of voltages": saved(np.save, np.ones(9)),
    "truncated or damaged zip": NPZ[:-40],
    "inputs: truncated or damaged": NPZ[:400] + bytes([NPZ[400] ^ 1]) + NPZ[401:],
    "without the array 'inputs'": saved(np.savez, x=VOLTS),
    "200 rows of inputs, but 9": saved(np.savez, inputs=VOLTS, outputs=CURRENTS[:9]),
    "no journal": foreign_database(),
    "not a number": b"V,I\n1,2\n3,four\n",
    "no usable readings": saved(np.save, np.ones((0, 4))),
    "electrode 1 never changes": saved(np.save, TABLE * [1, 0, 1, 1]),
    "nothing to learn": saved(np.save, TABLE * [1, 1, 1, 0]),
    "too few readings": saved(np.save, TABLE[:2, 2:]),
}


def refusal(data, **options):
    done = matevo("train", config(train={"data": data, **options}), "--out", "out", status=2)
    assert not Path("out").exists()
    return done.stderr


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_is_refused_by_its_cause(cause):
    Path("data").write_bytes(REFUSALS[cause])
    assert cause in refusal("data")


def test_guessed_columns_and_unlikely_units_get_a_warning():
    np.save("bare.npy", TABLE * [1e3, 1e3, 1e3, 1e-9])
    warnings = matevo("check", config(train={"data": "bare.npy"}), "--quiet").stderr
    for doubt in ("first 3 are taken for voltages", "train.voltage_unit", "train.current_unit"):
        assert doubt in warnings
    np.save("bare.npy", TABLE)
    assert not matevo("check", config(train={"data": "bare.npy"}, device={"ranges": [[-1, 1]] * 3}), "--quiet").stderr


def test_sources_that_do_not_fit_are_refused():
    write_text("three.csv", TABLE, "a,b,c,current")
    write_text("two.csv", TABLE[:, 1:])
    assert "the data before it have 3 and 1" in refusal(["three.csv", "two.csv"])
    assert "did you mean 'current'" in refusal("three.csv", outputs="curent")
    assert "no column is plainly the current" in refusal(write_text("volts.csv", VOLTS, "volt0,volt1,volt2"))
    assert "train.current_unit" in refusal(write_text("uA.csv", TABLE, "a,b,c,I (uA)"), amplification=2)
    for header in ("V1 (V),V2 (K),V3 (V),I (A)", "V1,V2,V3,Current (V)"):
        assert "cannot be converted" in refusal(write_text("wrong.csv", TABLE, header))
    assert "holds no readings" in refusal(".")
    assert "missing.csv" in refusal("missing.csv")
