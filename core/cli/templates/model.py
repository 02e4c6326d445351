"""A matevo model. Keyword arguments are its options: `model: {plugin: ..., gain: 20}`."""

import matevo
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

COUPLING = np.array([0.9, 1.3, 1.1, -0.7, 0.5, -1.2, 0.8])  # 1/V


def slopes(volts: Array, *, gain: float) -> ArrayLike:
    """Optional, for adam and networks: rows x electrodes, in nA/V."""
    return np.outer(gain * np.cos(volts @ COUPLING), COUPLING)


@matevo.model(ranges=[(-1, 1)] * len(COUPLING), gradient=slopes, name="@NAME@")
def currents(volts: Array, *, gain: float = 10.0) -> ArrayLike:
    """A toy device, whose current oscillates with a weighted sum of its voltages."""
    # volts: rows x electrodes; the result has a current in nA for each row
    wave: Array = np.sin(volts @ COUPLING)
    return gain * wave
