"""Importing a user's model."""

import importlib.util
import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from dse.model.design import ModelSettings
from dse.sim.jobs import MODEL_FOLDER

UserFunction = Callable[..., Any]


def load_function(settings: ModelSettings) -> UserFunction:
    """The driver or the model function, given those of the design's values that it takes as keyword-only arguments."""
    sys.path.insert(0, MODEL_FOLDER)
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
        return partial(function, **settings.parameters)
    keywords = [argument.name for argument in arguments if argument.kind is argument.KEYWORD_ONLY]
    return partial(function, **{key: value for key, value in settings.parameters.items() if key in keywords})
