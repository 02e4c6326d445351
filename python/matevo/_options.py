"""A function's keyword arguments as a plugin's options."""

import inspect
import json
import math
import numbers
import os
import types
import typing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy

from matevo._errors import BadInput

BOOL, INT, REAL, TEXT, CHOICE, FILE = 1, 2, 3, 5, 6, 7  # of mv_option_type
TYPES: list[tuple[Any, int]] = [
    ((bool, numpy.bool_), BOOL),
    (numbers.Integral, INT),
    (numbers.Real, REAL),
    (str, TEXT),
    (os.PathLike, FILE),
]
LISTS = (list, tuple, numpy.ndarray)


def plain(value: Any) -> Any:
    """For json.dumps: arrays, NumPy's scalars and paths."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    advice = "; decorate it with @matevo.criterion or @matevo.model" if callable(value) else ""
    raise BadInput(f"a config cannot hold {value!r}{advice}")


@dataclass
class Option:
    name: str
    help: str
    required: bool
    type: int | None = None
    depth: int = 0
    choices: str | None = None
    fallback: str | None = None
    container: Any = list

    def declaration(self) -> tuple[object, ...]:
        fields = self.depth, self.required, self.fallback, self.choices
        return self.name, self.type, self.help, *fields

    def argument(self, value: Any) -> Any:
        """A checked value as the function takes it."""
        if isinstance(value, list):
            items = [self.argument(item) for item in value]
            return numpy.array(items) if self.container is numpy.ndarray else self.container(items)
        return Path(value) if self.type == FILE else value

    def follow_hint(self, hint: Any) -> None:
        origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
        if origin is typing.Annotated:
            self.help = next((part for part in parts if isinstance(part, str)), self.help)
            self.follow_hint(parts[0])
        elif origin in (typing.Union, types.UnionType):
            kinds = [part for part in parts if part is not type(None)]
            self.follow_hint(float if float in kinds else kinds[0])
        elif origin is typing.Literal and all(isinstance(part, str) for part in parts):
            self.type, self.choices = CHOICE, "|".join(parts)
        elif origin in (list, tuple) and parts:
            self.container, self.depth = origin, self.depth + 1
            self.follow_hint(parts[0])
        elif isinstance(origin, type):
            self.type = next((code for kind, code in TYPES if issubclass(origin, kind)), None)

    def follow_default(self, value: Any) -> None:
        if isinstance(value, LISTS):
            self.container = next(kind for kind in LISTS if isinstance(value, kind))
            self.depth += 1
            self.follow_default(value[0] if len(value) else 0.0)
            self.type = REAL if self.type == INT and _holds_float(value) else self.type
        else:
            self.follow_hint(float if value is None else type(value))


def _holds_float(value: Any) -> bool:
    return any(map(_holds_float, value)) if isinstance(value, LISTS) else isinstance(value, float)


def option_of(parameter: inspect.Parameter, owner: str) -> Option | None:
    """By its annotation, else its default, else a number. None for a default such as a simulator."""
    required = parameter.default is parameter.empty
    default = None if required else parameter.default
    option = Option(parameter.name, f"An argument of {owner}", required)
    option.follow_hint(parameter.annotation)
    if option.type is None:
        option.depth = 0
        option.follow_default(default)
    if option.type is None:
        return None
    # A config has no infinity. Without a fallback, Python's own default applies.
    if default is not None and not (isinstance(default, float) and not math.isfinite(default)):
        option.fallback = json.dumps(default, default=plain, ensure_ascii=False)
    return option
