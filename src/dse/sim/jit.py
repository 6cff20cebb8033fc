"""Compiles functions over integers and arrays of them with numba, which keeps their machine code in its cache.

Importing this takes half a second. Only programs do so, and their warm processes pay it once.
"""

import inspect
import pickle
from collections.abc import Callable
from typing import ParamSpec, cast

import numba
import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int32]
Bytes = NDArray[np.uint8]

_P = ParamSpec("_P")
_TYPES = {int: numba.int64, Integers: numba.int32[::1], Bytes: numba.uint8[::1]}


def compiled(function: Callable[_P, int]) -> Callable[_P, int]:
    """Load the function's machine code at once. Each of its parameters is an `int`, `Integers` or `Bytes`."""
    types = tuple(_TYPES[parameter.annotation] for parameter in inspect.signature(function).parameters.values())
    try:
        try:
            code = numba.njit(types, cache=True)(function)
        except (pickle.UnpicklingError, EOFError):  # a file of the cache is cut short
            numba.njit(cache=True)(function).recompile()  # this empties the function's cache
            code = numba.njit(types, cache=True)(function)
    except (RuntimeError, OSError):  # neither the installation nor the user's cache folder can be written
        code = numba.njit(types)(function)
    return cast(Callable[_P, int], code)
