"""Posterior samples, with what their file says about them."""

from collections.abc import Callable, Iterator, KeysView, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from gwradius._support.checks import in_unit
from gwradius._support.layout import printable
from gwradius._support.types import Array, Column
from gwradius.columns import QUANTITIES, our_name
from gwradius.eos_rows import EOS_INDEX, EosRows, lacking
from gwradius.errors import GwradiusError
from gwradius.record import Cosmology, InferenceRecord, Prior, Record

if TYPE_CHECKING:
    from gwradius.tov.bank import Bank


class Deferred(Mapping[str, Column]):
    """Columns that are each read on first use, so that unused ones cost nothing."""

    def __init__(self, cells: Mapping[str, Column | Callable[[], Column]]) -> None:
        self.cells = cells

    def __getitem__(self, name: str) -> Column:
        cell = self.cells[name]
        return cell() if callable(cell) else cell

    def __contains__(self, name: object) -> bool:
        return name in self.cells

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)


def cells(columns: Mapping[str, Column]) -> Mapping[str, Any]:
    """Give the columns as they are held, without reading any."""
    return columns.cells if isinstance(columns, Deferred) else columns


def rearrange(
    columns: Mapping[str, Column], names: Mapping[str, str], added: Mapping[str, Any] = {}
) -> Mapping[str, Column]:
    """Give the columns listed in `names` (old name to new), then `added`, without reading any."""
    result = {new: cells(columns)[old] for old, new in names.items()} | dict(added)
    return Deferred(result) if isinstance(columns, Deferred) else result


@dataclass(frozen=True, eq=False)
class Origin:
    """The file that an analysis was read from, so that writing can keep the rest of it."""

    path: Path
    format: str
    stamp: tuple[int, int]
    """Size and modification time when it was read."""
    label: str
    columns: Mapping[str, Column] | None
    """As read, under the file's names: writing stores only what differs from these. None if the
    samples are only some rows of the file's table."""
    header: tuple[str, ...] | None = None
    """The column names that the user gave for a file that has none."""


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(EosRows):
    """The samples of one analysis: numpy columns of equal length, under bilby's names.

    ``post["radius_1"]`` gives a column, ``post[mask]`` some rows, ``len(post)`` the number of
    samples and ``dict(post)`` all columns. Masses are in solar masses, radii in km and distances
    in Mpc. `gwradius.read` and `gwradius.convert` make these objects.

    Examples
    --------
    >>> import gwradius as gr
    >>> post = gr.convert("examples/simulated_bns_result.hdf5")
    >>> heavy = post[post["mass_1_source"] > 1.45]
    >>> len(heavy.to_pandas()) < len(post)
    True
    """

    columns: Mapping[str, Column]
    label: str = "posterior"
    weights: Array | None = None
    """Linear, in any normalisation. None means equal weights."""
    record: Record | None = None
    """What gwradius did; None for raw input."""
    injection: Mapping[str, float] = field(default_factory=dict)
    """True values of a simulated signal."""
    priors: Mapping[str, Prior] = field(default_factory=dict)
    """The analytic sampling prior, constraints and fixed values included."""
    prior_samples: Mapping[str, Column] = field(default_factory=dict)
    """Draws from the sampling prior."""
    cosmology: Cosmology | None = None
    """The file's cosmology."""
    marginalised_distance: bool = False
    """Whether the run did not sample the distance, so that a constant one is a placeholder."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """The input's own name for each column that was renamed. Where an added column has taken
    bilby's name, the input's is kept under its own."""
    skipped: tuple[str, ...] = ()
    """The input's names of columns that are not to be interpreted."""
    origin: Origin | None = None
    curves: "Bank | None" = None
    """For a result of `gwradius.infer`, the curves that its column ``eos_index`` points to."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", printable(" ".join(str(self.label).splitlines())).strip())
        if any(hasattr(cell, "unit") for cell in cells(self.columns).values()):
            plain = {name: _without_unit(name, values) for name, values in self.columns.items()}
            object.__setattr__(self, "columns", plain)

    def __len__(self) -> int:
        # Prefer a column that is in use anyway, since the others may be deferred.
        names = ("radius_flags", "mass_1_source", "mass_1", "chirp_mass", *self.columns)
        return next((len(self.columns[name]) for name in names if name in self.columns), 0)

    @overload
    def __getitem__(self, key: str) -> Column: ...
    @overload
    def __getitem__(self, key: slice | Column | list[int]) -> "Posterior": ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self.columns[key]
        try:
            rows = np.atleast_1d(np.arange(len(self))[key])
        except IndexError as error:
            raise GwradiusError(
                f"Index {self!r} with a column's name, a mask, row numbers or a slice: {error}."
            ) from None
        return replace(
            self,
            columns={name: np.asarray(values)[rows] for name, values in self.columns.items()},
            weights=None if self.weights is None else self.weights[rows],
            origin=self.origin and replace(self.origin, columns=None),
        )

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __repr__(self) -> str:
        return f"<Posterior {self.label!r}: {len(self)} samples, {len(self.columns)} columns>"

    def keys(self) -> KeysView[str]:
        """Give the names of the columns."""
        return self.columns.keys()

    @property
    def provenance(self) -> dict[str, Any]:
        """The record as JSON data, or an empty dict for raw input."""
        return self.record.as_dict() if self.record else {}

    @property
    def added(self) -> list[str]:
        """The names of the columns that gwradius added."""
        return [name for name in self.record.columns if name in self] if self.record else []

    @property
    def is_inferred(self) -> bool:
        """Whether this is a result of `gwradius.infer`."""
        return self.record is not None and self.record.method == "common_eos"

    @property
    def has_event(self) -> bool:
        """False for a result of the equation of state alone: it had no event, or very many."""
        inference = self.record and self.record.inference
        return not inference or (inference.events > 0 and inference.has_stars)

    def inference_record(self) -> InferenceRecord:
        """Give what `gwradius.infer` stored beside the samples."""
        if not (self.record and self.record.inference):
            raise GwradiusError(
                f"{self.label} is not a common-EOS result. Make one with 'gwradius infer' or "
                "gr.infer."
            )
        return self.record.inference

    def _curves_and_rows(self) -> tuple["Bank", Column]:
        if self.inference_record().curves_id is None:
            raise lacking("its curves, or their matter")
        if self.curves is None or EOS_INDEX not in self:
            name = self.origin.path.name if self.origin else "NAME"
            raise GwradiusError(
                f"The equations of state of {self.label} are not at hand. An .h5 result holds them "
                f"itself. Any other format needs the file {name}.eos.h5 that was written beside "
                f"it, and the column {EOS_INDEX}."
            )
        return self.curves, self[EOS_INDEX].astype(np.intp)

    def ours(self, name: str) -> Column:
        """Give the column that gwradius computed or used, also where it had to take the suffix."""
        return self.columns[our_name(name, self.columns)]

    def named(self, name: str) -> "Posterior":
        """Give the same samples under a short name, which every legend and table then shows."""
        return replace(self, label=name)

    def to_pandas(self) -> Any:
        """Give the samples as a DataFrame. Any weights are in its column ``weights``."""
        import pandas as pd

        import gwradius.io.posteriors.objects

        return pd.DataFrame(gwradius.io.posteriors.objects.as_table(self))

    def to_arviz(self, *, columns: list[str] | None = None, seed: int | None = None) -> Any:
        """Give the samples as ArviZ data; see `gwradius.to_arviz`."""
        import gwradius.io.posteriors.arviz_export

        return gwradius.io.posteriors.arviz_export.to_arviz(self, columns=columns, seed=seed)


def _without_unit(name: str, values: Any) -> Column:
    if name in QUANTITIES:
        values = in_unit(values, QUANTITIES[name].unit, f"The column {name}")
    return np.asarray(values)
