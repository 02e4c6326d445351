"""Writes surrogates in the formats of brains-py and safetensors, without either package."""

import collections
import io
import json
import pickle
import struct
import sys
import types
import zipfile
from unittest import mock

import numpy as np

STREAM_MAGIC = 0x1950A86A20F9469CFC6C


def random_layers(widths, seed=0):
    """A list of (weight, bias)."""
    random = np.random.default_rng(seed)
    return [
        (random.normal(0, n**-0.5, (m, n)).astype("f4"), random.normal(0, 0.3, m).astype("f4"))
        for n, m in zip(widths, widths[1:])
    ]


def forward(layers, volts, activation="relu"):
    function = {
        "relu": lambda x: np.maximum(x, 0),
        "elu": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
        "tanh": np.tanh,
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
        "hard_tanh": lambda x: np.clip(x, -1, 1),
    }[activation]
    for weight, bias in layers[:-1]:
        volts = function(volts @ weight.T + bias)
    return volts @ layers[-1][0].T + layers[-1][1]


def safetensors_bytes(layers, **metadata):
    header = {"__metadata__": {"matevo_format": "1", "activation": "relu", **metadata}}
    data = b""
    for k, layer in enumerate(layers):
        for part, array in zip(("weight", "bias"), layer):
            header[f"layers.{k}.{part}"] = dict(
                dtype="F32", shape=array.shape, data_offsets=[len(data), len(data) + array.nbytes]
            )
            data += array.tobytes()
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def read_tensors(path):
    """The tensors by name, and the metadata. Like the safetensors package, it allows no unused bytes."""
    raw = path.read_bytes()
    start = 8 + struct.unpack("<Q", raw[:8])[0]
    header = json.loads(raw[8:start])
    metadata = header.pop("__metadata__")
    assert all(isinstance(value, str) for value in metadata.values())
    spans = sorted(entry["data_offsets"] for entry in header.values())
    assert [0] + [end for _, end in spans] == [begin for begin, _ in spans] + [len(raw) - start]

    def tensor(name):
        begin, end = header[name]["data_offsets"]
        return np.frombuffer(raw[start + begin : start + end], "<f4").reshape(header[name]["shape"])

    return {name: tensor(name) for name in header}, metadata


def read_safetensors(path):
    """A surrogate's layers and metadata."""
    tensors, metadata = read_tensors(path)
    names = [f"layers.{k}" for k in range(len(tensors) // 2)]
    return [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names], metadata


def _stand_in(module, name):
    return type(name, (), {"__module__": module})


_REBUILD = _stand_in("torch._utils", "_rebuild_tensor_v2")
_STORAGES = {"float32": "FloatStorage", "float64": "DoubleStorage", "float16": "HalfStorage"}
_CLASSES = {name: _stand_in("torch", name) for name in _STORAGES.values()}


class _Storage:
    def __init__(self, array):
        self.array = array


class Tensor:
    """Pickles as PyTorch's tensors do, keeping the array's order in memory."""

    def __init__(self, array, shape=None, offset=0, negated=False):
        self.array, self.shape, self.offset = np.asarray(array), shape, offset
        self.metadata = [{"neg": True}] if negated else []

    def __reduce__(self):
        strides = tuple(stride // self.array.itemsize for stride in self.array.strides)
        view = (self.offset, self.shape or self.array.shape, strides)
        return _REBUILD, (_Storage(self.array.ravel("K")), *view, False, collections.OrderedDict(), *self.metadata)


def state_dict(layers, prefix="raw_model."):
    return collections.OrderedDict(
        (f"{prefix}{2 * k}.{part}", Tensor(array))
        for k, layer in enumerate(layers)
        for part, array in zip(("weight", "bias"), layer)
    )


def torch_bytes(content, zipped=True, protocol=2):
    """What torch.save writes, since PyTorch 1.6 or before it."""
    storages = []

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            if not isinstance(value, _Storage):
                return None
            storages.append(value.array)
            kind = _CLASSES[_STORAGES[value.array.dtype.name]]
            return ("storage", kind, str(len(storages) - 1), "cpu", value.array.size)

    modules = {
        "torch": types.SimpleNamespace(**_CLASSES),
        "torch._utils": types.SimpleNamespace(_rebuild_tensor_v2=_REBUILD),
    }
    body = io.BytesIO()
    with mock.patch.dict(sys.modules, modules):
        Pickler(body, protocol).dump(content)
    if not zipped:
        head = [pickle.dumps(part, protocol) for part in (STREAM_MAGIC, 1001, {})]
        keys = pickle.dumps([str(key) for key in range(len(storages))], protocol)
        data = [struct.pack("<Q", array.size) + array.tobytes() for array in storages]
        return b"".join([*head, body.getvalue(), keys, *data])
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("archive/data.pkl"), body.getvalue())
        for key, array in enumerate(storages):
            archive.writestr(zipfile.ZipInfo(f"archive/data/{key}"), array.tobytes())
    return file.getvalue()


def electrode_info(ranges, amplification, clipping):
    return {
        "activation_electrodes": {"voltage_ranges": ranges},
        "output_electrodes": {"amplification": amplification, "clipping_value": clipping},
    }


def smg_checkpoint(layers, ranges, amplification, clipping, activation="relu"):
    """What brainspy-smg passes to torch.save."""
    info = {
        "model_structure": {"activation": activation},
        "electrode_info": electrode_info(ranges, amplification, clipping),
    }
    return {"epoch": 3, "model_state_dict": state_dict(layers), "info": info}
