"""Users' arrays as the C side takes them."""

from typing import TYPE_CHECKING, Any

import numpy

from matevo._errors import BadInput

if TYPE_CHECKING:
    from numpy import typing

    Array = typing.NDArray[numpy.float64]
    ArrayLike = typing.ArrayLike
else:  # numpy.typing takes longer to import than all of this package
    Array, ArrayLike = numpy.ndarray, Any


def reals(given: Any, what: str) -> Array:
    """Aligned float64 in C order, copied only if need be. What is masked becomes NaN."""
    array = numpy.asarray(given)
    if array.dtype.kind not in "fiub":
        shown = repr(given) if array.ndim == 0 else f"an array of {array.dtype}"
        raise BadInput(f"{what} must be real numbers, not {shown}")
    if array is not given and hasattr(given, "filled"):
        array = given.astype(float).filled(numpy.nan)
    array = numpy.asarray(array, numpy.float64, order="C")
    return array if array.flags.aligned else array.copy()


def shaped(given: Any, shape: tuple[int, ...], what: str, meaning: str) -> Array:
    """Refuses another shape, but for an axis of length 1 after the first, such as one read-out's."""
    array = reals(given, what)
    if array.shape != shape and _essence(array.shape) != _essence(shape):
        raise BadInput(f"{what} must have the shape {shape} ({meaning}), not {array.shape}")
    return array


def _essence(shape: tuple[int, ...]) -> list[int]:
    return [length for axis, length in enumerate(shape) if length != 1 or axis == 0]


def rows_of(given: Any, width: int, what: str, each: str) -> Array:
    array = reals(given, what)
    if array.shape[-1:] != (width,):
        raise BadInput(f"{what} have the shape {array.shape}, but the last axis must hold {width}: one for each {each}")
    return array
