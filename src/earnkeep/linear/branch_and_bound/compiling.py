"""How numba compiles the kernel, and where it keeps the result."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, register_jitable

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}

# These have no wrapper for Python, which is slow to compile. Inlined, they can be seen to use only
# `borrowed` arrays, and the counting of references drops out.
compiled = register_jitable(forceinline=True, **_OPTIONS)


@intrinsic
def _pointer(_context: Any, data: Any) -> Any:
    pointer = types.CPointer(data.dtype)
    return pointer(pointer), lambda _context, _builder, _signature, arguments: arguments[0]


@compiled
def borrowed(array: np.ndarray) -> np.ndarray:
    """The same memory with no reference count, which each of the kernel's views would update."""
    return numba.carray(_pointer(array.ctypes), array.shape)  # type: ignore[call-arg]


def entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `compiled` function that Python can call."""
    # numba notices a change to this file alone, or to a value that the function closes over.
    sources = sorted(Path(__file__).parent.glob("*.py"))
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()[:7]
    edition = int.from_bytes(version)

    def entry(*arguments: Any) -> Any:
        _ = edition
        return function(*arguments)

    entry.__qualname__ = function.__name__
    try:
        return numba.njit(cache=True, **_OPTIONS)(entry)
    except RuntimeError:  # there is no folder to write to, so each process compiles afresh
        return numba.njit(**_OPTIONS)(entry)
