"""Type aliases, and the text of a cell."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


Column = NDArray[Any]


PathLike = str | os.PathLike[str]


def as_text(cell: object) -> str:
    """Give a cell of a text column as a string. HDF5 and numpy hold such cells as bytes."""
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
