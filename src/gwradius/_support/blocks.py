"""Working through long columns in pieces that fit the processor's cache, on a few threads."""

from collections.abc import Callable

import numpy as np

from gwradius._support.types import Array
from gwradius._support.workers import all_cores, run_threads

# It also fixes the pipeline's random draws, so it never changes.
_ROWS = 2**16
# numpy holds the GIL between operations, so more threads than this gain little.
_MOST_THREADS = 4


def threads_for(size: int) -> int:
    """Tell how many threads are worth starting for columns of this length."""
    return max(min(all_cores(), _MOST_THREADS, size // (2 * _ROWS)), 1)


def each_block(function: Callable[[slice], None], size: int) -> None:
    """Call `function` on slices that cover `size` rows. The first call ends before the others."""

    def quietly(start: int) -> None:
        with np.errstate(all="ignore"):  # A thread does not inherit this from its caller.
            function(slice(start, start + _ROWS))

    quietly(0)
    for _ in run_threads(quietly, range(_ROWS, size, _ROWS), jobs=threads_for(size)):
        pass


def blockwise(function: Callable[..., Array], *arrays: Array) -> Array:
    """Give an element-wise function's result, without temporaries as long as the columns."""
    if all(values.size <= _ROWS for values in arrays):
        return function(*arrays)
    arrays = tuple(np.broadcast_arrays(*arrays))
    result = np.empty(arrays[0].shape)

    def fill(rows: slice) -> None:
        result[rows] = function(*(values[rows] for values in arrays))

    each_block(fill, len(result))
    return result
