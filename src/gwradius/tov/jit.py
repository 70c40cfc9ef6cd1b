"""How every kernel is compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

import numba

from gwradius.constants import __version__

Function = TypeVar("Function", bound=Callable[..., Any])

# NaN and infinity keep their meaning, since they are how a failed star shows.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
}
_HELPER_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
# Without numba's runtime, a slice of an array costs nothing.
_BARE_OPTIONS: dict[str, Any] = {**_OPTIONS, "fastmath": True, "_nrt": False}


@cache
def _fingerprint(folder: Path) -> str:
    """A digest of the release, and of the compiled modules in a folder."""
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    compiled = [source for source in sources if __name__.encode() in source]
    return f"{crc32(b''.join([__version__.encode(), *compiled])):08x}"


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code for the next run.

    numba keeps it beside the source or, where that is read-only, in the user's cache folder.
    """
    return _cached(function, _OPTIONS)


def bare(function: Function) -> Function:
    """Compile and keep a function that allocates nothing and never meets NaN or infinity."""
    return _cached(function, _BARE_OPTIONS)


def _cached(function: Function, options: dict[str, Any]) -> Function:
    # numba notices a change to the kernel's own file only, so the helpers go into its name.
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename).parent)
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither place can be written.
        return cast(Function, numba.njit(**options)(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(**_HELPER_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a helper into its caller, whose loop could not be vectorised around a call."""
    return cast(Function, numba.njit(forceinline=True, **_HELPER_OPTIONS)(function))
