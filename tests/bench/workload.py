"""The network and the batches that matevo and its peers are given. Needs only NumPy."""

import json
import os
from pathlib import Path

import numpy as np

INPUTS, CONTROLS = [1, 2], [0, 3, 4, 5, 6]
PARTITION = [4, 22]
GENOMES = sum(PARTITION)
POPULATIONS = 16
# The classifier: linear, batch_norm, dnpu, batch_norm, linear.
FEATURES, CLASSES, STEP_ROWS, NODE_INPUTS = 784, 10, 128, [2, 3, 4]
XOR = np.array([[-1, -1, 0], [-1, 1, 1], [1, -1, 1], [1, 1, 0]], float)


def surrogates():
    """The measured chips if MATEVO_REFERENCE_DATA is set, else the shipped surrogate."""
    if folder := os.environ.get("MATEVO_REFERENCE_DATA"):
        return sorted((Path(folder).resolve() / "surrogates").glob("*.safetensors"))
    return [Path(__file__).resolve().parents[2] / "configs" / "hopping.safetensors"]


def ring(points=1000, gap=0.5):
    """Rows of x, y and class, in random order: a disc inside a ring."""
    random = np.random.default_rng(1)
    label = random.permutation(points) % 2
    inner = (1 - gap) / 2
    radius = np.sqrt(random.uniform(label * (1 - inner) ** 2, np.where(label, 1, inner**2)))
    angle = random.uniform(0, 2 * np.pi, points)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), label])


TASKS = {"xor": XOR, "ring": ring()}
CRITERIA = {"xor": "corrsig_fit", "ring": "fisher_fit"}


class Network:
    def __init__(self, path):
        self.path = Path(path)
        contents = self.path.read_bytes()
        end = 8 + int.from_bytes(contents[:8], "little")
        self._header, self._data = json.loads(contents[8:end]), contents[end:]
        facts = self._header["__metadata__"]
        self.activation = facts["activation"]
        self.ranges = np.array(json.loads(facts["voltage_ranges"]))
        self.amplification = json.loads(facts["amplification"])
        self.layers = [
            (self._tensor(f"layers.{k}.weight"), self._tensor(f"layers.{k}.bias"))
            for k in range(len(self._header) // 2)
        ]
        self.widths = [len(self.ranges), *(len(bias) for _, bias in self.layers)]
        self.flops = 2 * sum(weight.size for weight, _ in self.layers)

    def _tensor(self, name):
        entry = self._header[name]
        data = self._data[slice(*entry["data_offsets"])]
        return np.frombuffer(data, "<f4").reshape(entry["shape"]).copy()

    def with_activation(self, activation, path):
        facts = {**self._header["__metadata__"], "activation": activation}
        header = json.dumps({**self._header, "__metadata__": facts}).encode()
        Path(path).write_bytes(len(header).to_bytes(8, "little") + header + self._data)
        return Network(Path(path).resolve())

    def controls(self):
        """Populations x genomes x controls, uniform in their ranges."""
        shape = (POPULATIONS, GENOMES, len(CONTROLS))
        return np.random.default_rng(2).uniform(*self.ranges[CONTROLS].T, shape)

    def inputs(self, task):
        low, high = self.ranges[INPUTS].T
        return low + (TASKS[task][:, :2] + 1) / 2 * (high - low)

    def volts(self, controls, task):
        """Every genome at every point, as rows of all the electrodes."""
        volts = np.empty((len(controls), len(TASKS[task]), len(self.ranges)), np.float32)
        volts[:, :, CONTROLS] = controls[:, None]
        volts[:, :, INPUTS] = self.inputs(task)
        return volts.reshape(-1, len(self.ranges))
