"""A matevo criterion. Keyword arguments are its options: `criterion: {plugin: ..., worth: 0.1}`."""

import matevo
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


@matevo.criterion(direction="higher", targets="classes", name="@NAME@")
def score(outputs: Array, targets: Array, controls: Array, *, worth: float = 0.01) -> ArrayLike:
    """The gap between the two classes, as a share of the outputs' spread."""
    # outputs: genomes x points, in nA; targets: one a point; controls: genomes x controls, in volts
    gap: Array = outputs[:, targets == 1].min(axis=1) - outputs[:, targets == 0].max(axis=1)
    with np.errstate(invalid="ignore"):  # a genome with constant outputs is ignored anyway
        share: Array = gap / np.ptp(outputs, axis=1)
    return share + worth * np.maximum(gap, 0)
