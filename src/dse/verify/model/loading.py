"""Importing a user's model or driver, and checking the figures that a driver returns."""

import importlib.util
import inspect
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

from dse.errors import suggestion
from dse.model.design import ModelSettings, Value
from dse.verify.jobs import MODEL_FOLDER, Figures

UserFunction = Callable[..., Any]

_NAMES = [each.name for each in fields(Figures) if each.name != "own_values"]
_MAY_BE_ZERO = ("latency_cycles", "core_cycles", "interface_cycles")


def add_model_folders_to_path(settings: ModelSettings) -> None:
    """The model imports from its own folder first."""
    own_folder = Path(MODEL_FOLDER, settings.file).parent
    sys.path[:0] = [str(own_folder), MODEL_FOLDER]


def load_function(settings: ModelSettings, workload: dict[str, Value]) -> UserFunction:
    """The driver or model function from a fresh import of its file, given the values that it takes."""
    spec = importlib.util.spec_from_file_location("dse_model", Path(MODEL_FOLDER, settings.file))
    if not spec or not spec.loader:
        sys.exit(f"ERROR: {settings.file} is no Python file: its name must end in .py")
    module = importlib.util.module_from_spec(spec)
    sys.modules["dse_model"] = module
    spec.loader.exec_module(module)
    name = settings.driver or settings.function or ""
    if not hasattr(module, name):
        sys.exit(f"ERROR: {settings.file} has no function '{name}'")
    function = getattr(module, name)

    arguments = inspect.signature(function).parameters.values()
    if any(argument.kind is argument.VAR_KEYWORD for argument in arguments):
        return partial(function, **settings.parameters | workload)
    keywords = [argument.name for argument in arguments if argument.kind is argument.KEYWORD_ONLY]
    optional = [argument.name for argument in arguments if argument.default is not argument.empty]
    for key in workload:
        if key not in keywords + optional:
            sys.exit(
                f"ERROR: the workload sets {key}, which is no keyword argument of {name} in {settings.file}. "
                + suggestion(key, {*keywords, *optional})
            )
    values = {key: value for key, value in settings.parameters.items() if key in keywords}
    return partial(function, **values | workload)


class BadFigures(Exception):
    """A driver returned something that cannot stand in a row."""


def figures_of(returned: object, own_metrics: Sequence[str] = ()) -> Figures:
    """The figures in a driver's return value. Raises BadFigures."""
    if returned is None:
        return Figures()
    if not isinstance(returned, Mapping):
        raise BadFigures(f"{returned!r:.80}: it must return nothing, or figures such as {{'cycles': 4}}")
    numbers = {}
    names = [*_NAMES, *own_metrics]
    for name, value in returned.items():
        if name not in names:
            raise BadFigures(f"{name!r}, which is no figure that simulation gives. {suggestion(str(name), names)}")
        if value is not None:
            numbers[name] = _number(name, value)
    own_values = {name: numbers.pop(name) for name in own_metrics if name in numbers}
    return Figures(**numbers, own_values=own_values)


def _number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise BadFigures(f"{name} = {value!r:.80}, which is no number")
    number = float(value)
    if name in _NAMES and (number < 0 or (number == 0 and name not in _MAY_BE_ZERO)):
        raise BadFigures(f"{name} = {number:g}, which is no number above 0")
    return number
