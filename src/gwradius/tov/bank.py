"""Many star curves in flat arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gwradius import binary
from gwradius._support.layout import listing
from gwradius._support.types import Array, Mask
from gwradius.errors import GwradiusError
from gwradius.tov.curve import Curve, Twin, stars_at_mass
from gwradius.tov.matter import Matter
from gwradius.tov.star_table import StarTable

SOLVER_VERSION = 1
"""Raised whenever the same prior and seed would give another bank."""

TRAINING, VALIDATION = 1, 2
"""Values of `Bank.split`; 0 means neither."""

STAR_FIELDS = ("mass", "radius", "k2", "lambda_", "branch")
CURVE_FIELDS = ("max_mass", "radius_1p4", "lambda_1p4", "family", "unit", "split")


@dataclass(frozen=True, eq=False, repr=False)
class Bank:
    """Stable stars of many equations of state, in solar masses and km.

    Curve ``i`` is ``offsets[i]:offsets[i + 1]`` of the first five arrays, which are those of a
    `Curve`. Mass rises within a branch, and twin branches overlap in mass.
    """

    mass: Array
    radius: Array
    k2: Array
    lambda_: Array
    branch: NDArray[np.int8]
    offsets: NDArray[np.int64]
    max_mass: Array
    radius_1p4: Array
    """NaN for a curve with no star of 1.4 solar masses."""
    lambda_1p4: Array
    family: NDArray[np.str_]
    unit: Array
    """The point of the prior's unit cube behind each curve; no columns if it was not drawn."""
    split: NDArray[np.int8]
    recipe: Mapping[str, Any] = field(default_factory=dict)
    """How the bank was made, as JSON data."""
    names: NDArray[np.str_] | None = None
    """Each curve's own name, such as that of its file."""
    weights: Array | None = None
    """Each curve's relative prior weight. Without them, all curves count alike."""
    matter: Matter | None = None
    central_pressure: Array | None = None
    """Of each star, in MeV/fm^3. It is known for every curve that was solved here."""
    parameters: Mapping[str, Array] = field(default_factory=dict)
    """Named numbers of each curve, such as its family's ``L_sym``. `gwradius.infer` fills them."""

    def __repr__(self) -> str:
        families = listing(np.unique(self.family), 4)
        matter = "" if self.matter is None else ", with matter"
        return f"<Bank of {len(self)} curves: {families}{matter}>"

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Curve:
        index = range(len(self))[index]
        stars = slice(self.offsets[index], self.offsets[index + 1])
        mass, radius, k2, tidal, branch = (getattr(self, name)[stars] for name in STAR_FIELDS)
        name = self.family[index] if self.names is None else self.names[index]
        return Curve(mass, radius, k2, tidal, branch, str(name))

    def __iter__(self) -> Iterator[Curve]:
        return (self[index] for index in range(len(self)))

    @property
    def eos(self) -> NDArray[np.int64]:
        """The curve that each star belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @property
    def has_twins(self) -> Mask:
        """Which curves have a second stable branch."""
        return self.branch[self.offsets[1:] - 1] > 0

    @cached_property
    def star_table(self) -> StarTable:
        """The stars on a fine grid of masses, which likelihoods read. It takes 3 kB a curve."""
        return StarTable.from_bank(self)

    def at_mass(self, masses: ArrayLike, twin: Twin = "first") -> tuple[Array, Array]:
        """Interpolate the radius in km and Lambda, each of shape (curves, masses).

        `masses` is one row for all curves, or one row for each, in solar masses. The results are
        NaN where a curve has no such star.
        """
        return stars_at_mass(
            self.mass, self.radius, self.lambda_, self.branch, self.offsets, masses, twin
        )

    def central_pressure_at(self, masses: ArrayLike, twin: Twin = "first") -> Array:
        """Interpolate the central pressure in MeV/fm^3, as `at_mass` does the radius."""
        if self.central_pressure is None:
            raise GwradiusError("These curves were solved elsewhere, so their centres are unknown.")
        stars = self.mass, self.radius, self.central_pressure, self.branch, self.offsets
        return stars_at_mass(*stars, masses, twin)[1]

    def select(self, curves: ArrayLike | slice) -> "Bank":
        """Pick curves by indices, a mask or a slice."""
        picks: Any = curves
        rows = np.arange(len(self))[picks]
        counts = np.diff(self.offsets)[rows]
        offsets = _offsets(counts)
        stars = np.arange(offsets[-1]) + np.repeat(self.offsets[rows] - offsets[:-1], counts)
        central = self.central_pressure
        return Bank(
            **{name: getattr(self, name)[stars] for name in STAR_FIELDS},
            **{name: getattr(self, name)[rows] for name in CURVE_FIELDS},
            offsets=offsets,
            recipe=self.recipe,
            names=None if self.names is None else self.names[rows],
            weights=None if self.weights is None else self.weights[rows],
            matter=None if self.matter is None else self.matter.select(rows),
            central_pressure=None if central is None else central[stars],
            parameters={name: values[rows] for name, values in self.parameters.items()},
        )

    @staticmethod
    def concatenate(banks: Sequence["Bank"]) -> "Bank":
        """Put one bank after another, under the first one's recipe.

        Names, weights, matter and parameters are kept if every bank has them.
        """
        same_cube = len({bank.unit.shape[1] for bank in banks}) == 1
        names = [name for name in STAR_FIELDS + CURVE_FIELDS if same_cube or name != "unit"]
        arrays = {name: np.concatenate([getattr(bank, name) for bank in banks]) for name in names}
        arrays.setdefault("unit", np.empty((len(arrays["split"]), 0)))
        offsets = _offsets(np.concatenate([np.diff(bank.offsets) for bank in banks]))
        for name in ("names", "weights", "central_pressure"):
            if all(getattr(bank, name) is not None for bank in banks):
                arrays[name] = np.concatenate([getattr(bank, name) for bank in banks])
        known = [bank.matter for bank in banks if bank.matter is not None]
        matter = Matter.concatenate(known) if len(known) == len(banks) else None
        parameters = {
            name: np.concatenate([bank.parameters[name] for bank in banks])
            for name in banks[0].parameters
            if all(name in bank.parameters for bank in banks)
        }
        return Bank(
            **arrays, offsets=offsets, recipe=banks[0].recipe, matter=matter, parameters=parameters
        )

    @staticmethod
    def assemble(
        mass: Array,
        radius: Array,
        k2: Array,
        tidal: Array,
        branch: NDArray[np.int8],
        offsets: NDArray[np.int64],
        family: ArrayLike,
    ) -> "Bank":
        """Make a bank of stars that are already in order, and work out each curve's summary."""
        size = len(offsets) - 1
        radius_1p4, tidal_1p4 = stars_at_mass(mass, radius, tidal, branch, offsets, 1.4, "first")
        return Bank(
            *(mass, radius, k2, tidal, branch, offsets),
            max_mass=np.maximum.reduceat(mass, offsets[:-1]),
            radius_1p4=radius_1p4[:, 0],
            lambda_1p4=tidal_1p4[:, 0],
            family=np.broadcast_to(np.asarray(family, dtype=str), size).copy(),
            unit=np.empty((size, 0)),
            split=np.zeros(size, np.int8),
        )

    @staticmethod
    def from_curves(curves: Sequence[Curve]) -> "Bank":
        """Collect the stable stars of some curves. Their names become the families."""
        stable = [curve.stable() for curve in curves]
        mass, radius, k2, tidal, branch = (
            np.concatenate([getattr(curve, name) for curve in stable]) for name in STAR_FIELDS
        )
        offsets = _offsets([len(curve.mass) for curve in stable])
        return Bank.assemble(mass, radius, k2, tidal, branch, offsets, [c.name for c in curves])

    @staticmethod
    def from_stars(
        eos: ArrayLike, mass: ArrayLike, radius: ArrayLike, lambda_: ArrayLike, family: str = ""
    ) -> "Bank":
        """Make a bank of stable stars that were solved elsewhere, given in any order.

        Curves follow the sorted labels in `eos`, and stars the falling Lambda, as if it were the
        rising central density. A new branch starts wherever the mass then fails to rise.
        """
        values = np.array([mass, radius, lambda_], dtype=float)
        bad = ~np.all(np.isfinite(values) & (values > 0), axis=0)
        if bad.any() or not bad.size:
            where = f"Star {np.argmax(bad) + 1} has" if bad.size else "There is no star, or one has"
            raise GwradiusError(f"{where} a mass, radius or Lambda that is not a positive number.")
        _, curve, counts = np.unique(np.asarray(eos), return_inverse=True, return_counts=True)
        masses, radii, tidal = np.ascontiguousarray(values[:, np.lexsort((-values[2], curve))])
        offsets = _offsets(counts)
        falls = np.cumsum(np.diff(masses, prepend=0) <= 0)
        number: NDArray[np.int64] = falls - np.repeat(falls[offsets[:-1]], counts)
        # Past the range of a byte, numbers alternate: neighbouring branches must still differ.
        branch = np.where(number > 127, 126 + number % 2, number).astype(np.int8)
        k2 = binary.k2_from_lambda(masses, radii, tidal)
        return Bank.assemble(masses, radii, k2, tidal, branch, offsets, family)


def _offsets(counts: ArrayLike) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


NO_CURVES = Bank(
    mass=np.empty(0),
    radius=np.empty(0),
    k2=np.empty(0),
    lambda_=np.empty(0),
    branch=np.empty(0, np.int8),
    offsets=np.zeros(1, np.int64),
    max_mass=np.empty(0),
    radius_1p4=np.empty(0),
    lambda_1p4=np.empty(0),
    family=np.empty(0, str),
    unit=np.empty((0, 0)),
    split=np.empty(0, np.int8),
    central_pressure=np.empty(0),
)
