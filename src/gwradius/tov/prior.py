"""A prior over equations of state, as a map from the unit cube."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array, Mask
from gwradius.tov.eos import Eos
from gwradius.tov.families import SPECTRAL, SPECTRAL_INDEX, SPECTRAL_SPAN, Family, Range, Values
from gwradius.tov.matter import DENSITIES, Matter
from gwradius.tov.tabulated import Table

_SPECTRAL_NODES = np.vander(SPECTRAL_SPAN * np.array([0, 0.25, 0.75, 1]), increasing=True)
_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Component:
    """One family on one crust, with each parameter uniform in its range."""

    family: Family
    crust: Table
    ranges: Mapping[str, Range]
    weight: float
    """Its relative part of the draws, before any is rejected."""
    max_sound_speed: float

    @property
    def free(self) -> list[str]:
        """The parameters that vary, in the order of the cube's columns."""
        return [name for name, (low, high) in self.ranges.items() if high > low]

    @property
    def dimensions(self) -> int:
        """The columns of the cube that it uses."""
        return len(self.free) + self.family.noise

    def parameters(self, unit: Array) -> tuple[dict[str, Array], Mask]:
        """Give the parameters at points of the cube, and which of them the prior allows."""
        values = {name: np.full(len(unit), low) for name, (low, _) in self.ranges.items()}
        if self._index_box_is_smaller():
            low, high = np.log(SPECTRAL_INDEX)
            log_index = low + (high - low) * unit[:, :4]
            for name, row in zip(self.ranges, np.linalg.inv(_SPECTRAL_NODES), strict=True):
                values[name] = (log_index * row).sum(axis=1)
        else:
            for name, draws in zip(self.free, unit.T, strict=False):
                low, high = self.ranges[name]
                if name in self.family.logarithmic:
                    values[name] = np.minimum(low * (high / low) ** draws, high)
                else:
                    values[name] = np.minimum(low + (high - low) * draws, high)
        allowed = self.family.allows(values) if self.family.allows else np.ones(len(unit), bool)
        for name, (low, high) in self.ranges.items():
            allowed &= (values[name] >= low) & (values[name] <= high)
        if self.family.noise:
            values["noise"] = unit[:, len(self.free) : self.dimensions]
        return values, allowed

    def build(self, values: Values) -> Eos:
        """Build the equations of state with these parameters. Impossible ones hold NaN."""
        with np.errstate(all="ignore"):
            return self.family.build(self.crust, values)

    def _index_box_is_smaller(self) -> bool:
        """Decide whether to draw a spectral EOS by ln Gamma at four pressures, not its terms.

        The map between the two is linear, so the prior is the same. But under 1% of the usual
        box of coefficients keeps Gamma in bounds.
        """
        volume = np.ptp(np.log(SPECTRAL_INDEX)) ** 4 / np.linalg.det(_SPECTRAL_NODES)
        widths = [high - low for low, high in self.ranges.values()]
        return self.family.name == SPECTRAL.name and bool(volume < np.prod(widths))


@dataclass(frozen=True, eq=False, repr=False)
class EosPrior:
    """A prior that is uniform on the part of the unit cube whose equations of state pass every cut.

    With several components, the first column picks one and the rest are its parameters.
    """

    name: str
    text: str
    """The TOML that defines it."""
    components: tuple[Component, ...]
    min_max_mass: float
    radius_1p4: Range | None

    def __repr__(self) -> str:
        return (
            f"<EosPrior {self.name}: {self.dimensions} dimensions, "
            f"maximum mass >= {self.min_max_mass:g} Msun>"
        )

    @property
    def families(self) -> list[str]:
        """The names of its families, each once."""
        return list(dict.fromkeys(part.family.name for part in self.components))

    @property
    def dimensions(self) -> int:
        """The columns of the unit cube."""
        return (len(self.components) > 1) + max(part.dimensions for part in self.components)

    def split(self, unit: Array) -> tuple[NDArray[np.intp], Array]:
        """Give the component that each point picks, and the columns left for its parameters."""
        if len(self.components) == 1:
            return np.zeros(len(unit), np.intp), unit
        totals = np.cumsum([part.weight for part in self.components])
        return np.searchsorted(totals[:-1] / totals[-1], unit[:, 0], side="right"), unit[:, 1:]

    def family_index(self, unit: Array) -> NDArray[np.intp]:
        """Give the place in `families` of the family that each point picks."""
        places = [self.families.index(part.family.name) for part in self.components]
        return np.array(places, dtype=np.intp)[self.split(unit)[0]]

    def parameters(self, unit: Array) -> dict[str, Array]:
        """Give the parameters that vary, at points of the cube.

        With several families each name starts with its family's, and is NaN for the others.
        """
        picks, columns = self.split(unit)
        found: dict[str, Array] = {}
        for index, part in enumerate(self.components):
            rows = picks == index
            values, _ = part.parameters(columns[rows])
            prefix = part.family.name.replace("-", "_") + "_" if len(self.families) > 1 else ""
            for name in part.free:
                found.setdefault(prefix + name, np.full(len(unit), np.nan))[rows] = values[name]
        return found

    def build(self, unit: Array) -> Iterator[tuple[NDArray[np.intp], Eos]]:
        """Yield the equations of state at points of the cube in blocks, each with its rows."""
        picks, columns = self.split(unit)
        for index, part in enumerate(self.components):
            for rows in blocks(np.flatnonzero(picks == index)):
                yield rows, part.build(part.parameters(columns[rows])[0])

    def matter(self, unit: Array) -> Matter:
        """Tabulate the matter at points of the cube, without solving any star."""
        tables = np.empty((2, len(unit), len(DENSITIES)), np.float32)
        for rows, eos in self.build(unit):
            matter = Matter.from_eos(eos)
            tables[:, rows] = matter.pressures, matter.energy_densities
        return Matter(*tables)


def blocks(rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Split rows into groups whose equations of state fit the processor's cache together."""
    return np.array_split(rows, -(-len(rows) // _BLOCK)) if len(rows) else []
