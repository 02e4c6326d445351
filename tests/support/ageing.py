"""Chips that have drifted from their surrogates."""

import json
from pathlib import Path

import numpy as np
from checkpoints import read_safetensors, safetensors_bytes


def aged(surrogate, seed, noise=0.3):
    """The model of a chip with offsets of up to 50 mV, weights off by 3% and a gain of 0.9."""
    random = np.random.default_rng(seed)
    layers, metadata = read_safetensors(Path(surrogate))
    layers = [(weight * random.normal(1, 0.03, weight.shape), bias) for weight, bias in layers]
    weight, bias = layers[0]
    layers[0] = weight, bias + weight @ random.uniform(-0.05, 0.05, weight.shape[1])
    layers[-1] = tuple(0.9 * part for part in layers[-1])
    file = Path(f"{Path(surrogate).stem}-aged{seed}.safetensors").resolve()
    layers = [tuple(part.astype("f4") for part in layer) for layer in layers]
    file.write_bytes(safetensors_bytes(layers, **metadata))
    return dict(plugin="mlp", file=file, noise_std=noise)


def ranges_of(surrogate):
    return json.loads(read_safetensors(Path(surrogate))[1]["voltage_ranges"])
