"""mlp opens safetensors and brains-py's checkpoints, and refuses anything else by its cause."""

import io
import os
import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml
from checkpoints import (
    Tensor,
    forward,
    random_layers,
    safetensors_bytes,
    smg_checkpoint,
    state_dict,
    torch_bytes,
)
from runner import config, matevo, reference

LAYERS = random_layers([3, 5, 4, 1])
RANGES = [[-1.2, 0.6], [-0.7, 0.35], [-1, 1]]
SMG = smg_checkpoint(LAYERS, np.array(RANGES, "f4"), [39.5], [-158, 158])
SAFETENSORS = safetensors_bytes(LAYERS, voltage_ranges=str(RANGES))


def model_config(file, device={}, **options):
    if isinstance(file, bytes):
        Path("model.pt").write_bytes(file)
        file = "model.pt"
    return config(model={"plugin": "mlp", "file": file, **options}, device=device)


def device_of(file, **options):
    return yaml.safe_load(matevo("check", model_config(file, **options)).stdout)["device"]


def currents(file, volts, **options):
    np.savetxt("points.csv", volts, delimiter=",")
    text = matevo("eval", model_config(file, **options), "--points", "points.csv").stdout
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, ndmin=2)


def points(ranges):
    return np.random.default_rng(1).uniform(*np.transpose(ranges), (200, len(ranges)))


@pytest.mark.parametrize(
    "checkpoint, twin",
    [("dnpu-2020.legacy.pt", "dnpu-2020"), ("dnpu-2022.best_training_data.pickle", "dnpu-2022")],
)
def test_real_checkpoints_equal_their_twins(checkpoint, twin):
    checkpoint = reference(f"brains-py/{checkpoint}")
    twin = reference(f"surrogates/{twin}.safetensors")
    device = device_of(twin)
    assert device_of(checkpoint, activation="relu") == device
    volts = points(device["ranges"])
    assert np.array_equal(currents(checkpoint, volts, activation="relu"), currents(twin, volts))


def test_a_real_smg_checkpoint_has_its_ranges_and_clipping():
    device = device_of(reference("brains-py/smg.training_data.pt"))
    assert device["clipping"] == [-158, 158]
    assert device["ranges"] == device_of(reference("surrogates/dnpu-2022.safetensors"))["ranges"]


@pytest.mark.parametrize("zipped, protocol", [(True, 2), (False, 2), (True, 5), (False, 4)])
def test_both_formats_give_the_amplified_and_clipped_network(zipped, protocol):
    volts = points(RANGES)
    expected = 39.5 * forward(LAYERS, volts, "hard_tanh")
    limits = np.percentile(expected, [10, 90]).tolist()
    content = smg_checkpoint(LAYERS, np.array(RANGES, "f4"), [39.5], limits, "hard-tanh")
    file = torch_bytes(content, zipped, protocol)
    assert device_of(file)["ranges"] == RANGES
    assert np.allclose(currents(file, volts), expected.clip(*limits), atol=1e-4)


def test_buffers_transposed_tensors_and_doubles():
    layers = [(np.asfortranarray(weight), bias.astype("f8")) for weight, bias in LAYERS]
    state = state_dict(layers, "processor.model.raw_model.")
    state["processor.voltage_ranges"] = Tensor(np.array(RANGES, "f4"))
    state["processor.amplification"] = Tensor([2.0])
    state["processor.output_clipping"] = Tensor([300.0, -300.0])
    file, volts = torch_bytes({"model_state_dict": state}), points(RANGES)
    assert device_of(file, activation="relu")["clipping"] == [-300, 300]
    assert np.allclose(currents(file, volts, activation="relu"), 2 * forward(LAYERS, volts), atol=1e-5)


def test_the_oldest_layout_gives_ranges_as_waves():
    waves = {"input_data": {"offset": [0, 0.25, -0.5], "amplitude": [1, 0.5, 0.25]}}
    file = torch_bytes({**state_dict(LAYERS, "model."), "info": {"data_info": waves}}, False)
    assert device_of(file, activation="relu")["ranges"] == [[-1, 1], [-0.25, 0.75], [-0.75, -0.25]]


def test_a_bare_state_dict_needs_its_activation_and_ranges():
    layers, volts = random_layers([3, 4, 4, 4, 4, 4, 1]), points(RANGES)
    state = state_dict(layers, "")
    state["10.weight"] = Tensor(-layers[5][0], negated=True)
    file, device = torch_bytes(dict(sorted(state.items()))), {"ranges": RANGES}
    assert "set model.activation" in matevo("check", model_config(file, device), status=2).stderr
    assert "device.ranges" in matevo("check", model_config(file, activation="tanh"), status=2).stderr
    got = currents(file, volts, device=device, activation="tanh")
    assert np.allclose(got, forward(layers, volts, "tanh"), atol=1e-5)


def test_skynet_s_activation_and_conversion_hold_and_cannot_be_contradicted():
    file = torch_bytes({**state_dict(LAYERS, ""), "activation": "tanh", "info": {"conversion": 100}}, False)
    device, volts = {"ranges": RANGES}, points(RANGES)
    assert np.allclose(currents(file, volts, device=device), 100 * forward(LAYERS, volts, "tanh"), atol=1e-3)
    assert "network of tanh" in matevo("check", model_config(file, device, activation="relu"), status=2).stderr


def test_a_zip_may_lack_its_checksums_but_not_have_wrong_ones():
    file = torch_bytes(SMG)
    sums = [struct.pack("<I", member.CRC) for member in zipfile.ZipFile(io.BytesIO(file)).infolist()]
    assert "damaged" in matevo("check", model_config(file.replace(sums[1], b"1234")), status=2).stderr
    for checksum in sums:
        file = file.replace(checksum, bytes(4))
    assert np.array_equal(currents(file, points(RANGES)), currents(torch_bytes(SMG), points(RANGES)))


def test_a_name_that_brains_py_does_not_know_is_a_relu_there_and_here():
    file, volts = torch_bytes(smg_checkpoint(LAYERS, RANGES, 1, None, "Tanh")), points(RANGES)
    assert np.allclose(currents(file, volts), forward(LAYERS, volts), atol=1e-5)


def test_an_electrode_that_was_grounded_needs_only_a_range():
    model = model_config(torch_bytes(smg_checkpoint(LAYERS, [*RANGES[:2], [0, 0]], 1, None)))
    assert "set device.ranges" in matevo("check", model, status=2).stderr
    matevo("check", model, "--set", "device.ranges=[-0.1, 0.1]")


class MakesFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_calls_in_a_pickle_are_skipped_or_refused_by_name_and_never_made():
    assert device_of(torch_bytes({**SMG, "extra": MakesFolder()}))["ranges"] == RANGES
    in_a_layer = {**state_dict(LAYERS), "raw_model.2.weight": MakesFolder()}
    for content in (MakesFolder(), in_a_layer):
        assert "posix.mkdir" in matevo("check", model_config(torch_bytes(content)), status=2).stderr
    assert not Path("ran").exists()


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def with_tensor(key, tensor):
    return torch_bytes({**state_dict(LAYERS), f"raw_model.{key}": tensor})


def claiming_a_size(size):
    file = bytearray(zipped(**{"a/data.pkl": b"\x80\x02N."}))
    struct.pack_into("<I", file, file.rindex(b"PK\1\2") + 24, size)
    return bytes(file)


REFUSALS = {
    "the file is empty": b"",
    "neither a safetensors file nor a PyTorch checkpoint": b"x,y\n1,2\n",
    "truncated inside its header": SAFETENSORS[:40],
    "bytes past the file's end": SAFETENSORS[:-3],
    "header is larger than the limit": struct.pack("<Q", 1 << 30) + b"{}",
    "lacks matevo_format": SAFETENSORS.replace(b"matevo_format", b"another_field"),
    "matevo_format is 2": safetensors_bytes(LAYERS, matevo_format="2"),
    "unknown activation 'gelu'": safetensors_bytes(LAYERS, activation="gelu"),
    "the layer before it gives 5": safetensors_bytes([LAYERS[0], LAYERS[2]]),
    "not finite": safetensors_bytes([(np.full((1, 3), np.nan, "f4"), np.zeros(1, "f4"))]),
    "3 electrodes need 6": safetensors_bytes(LAYERS, voltage_ranges="[[0, 1]]"),
    "truncated or damaged zip": torch_bytes(SMG)[:-30],
    "truncated inside its storage": torch_bytes(SMG, False)[:-2],
    "of its pickle: it is truncated": torch_bytes(SMG, False)[:300],
    "it has no data.pkl": zipped(**{"word/document.xml": "text"}),
    "not of a brains-py surrogate": torch_bytes({"conv.weight": Tensor([1.0])}),
    "without batch norm": with_tensor("1.running_mean", Tensor([1.0])),
    "it lacks '2.weight'": torch_bytes({k: v for k, v in state_dict(LAYERS, "").items() if k[0] != "2"}),
    "it has 'out.weight'": torch_bytes({**state_dict(LAYERS, ""), "out.weight": Tensor([1.0])}),
    "save it as float32": with_tensor("0.bias", Tensor(np.zeros(5, "f2"))),
    "does not fit its storage": with_tensor("0.bias", Tensor(np.zeros(5, "f4"), offset=1)),
    "limit of 1000000 operations": zipped(**{"a/data.pkl": b"\x80\x02" + b"(" * 2_000_000}),
    "unpacks to more than the limit": claiming_a_size(1 << 30),
    "a plain pickle": pickle.dumps({"weights": [1.0]}),
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 135420\n",
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_is_refused_by_its_cause(cause):
    message = matevo("check", model_config(REFUSALS[cause]), status=2).stderr
    assert cause in message and "model.pt: " in message and message.count("\n") == 1


def test_an_oversized_file_is_refused_unread():
    with open("huge.pt", "wb") as file:
        file.truncate(1 << 40)
    assert "limit of 256 MiB" in matevo("check", model_config("huge.pt"), status=2).stderr
