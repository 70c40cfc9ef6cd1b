"""Each merger's masses under the population, on the curves of the posterior."""

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.inference.description import event_cells
from gwradius.inference.events.stars import DrawnStars, stars_on_each
from gwradius.inference.population.catalogue import Draws
from gwradius.inference.population.likelihood import PopulationLikelihood
from gwradius.inference.population.member import ROWS
from gwradius.inference.proposal import Indices
from gwradius.radii.stars import Binary
from gwradius.tov.bank import Bank
from gwradius.tov.curve import TWINS


class Drawer:
    """Draws one binary of an event on each of some curves, which carry their populations."""

    def __init__(self, likelihood: PopulationLikelihood, curves: Bank) -> None:
        self.catalogue, self.curves = likelihood.catalogue, curves
        self.state, self._tables, self._last = likelihood.seen(curves)

    def draw(self, events: Indices, rng: np.random.Generator) -> Draws:
        """Draw a term of each event's integral on each curve."""
        return self.catalogue.draw(events, self._tables, self._last, rng)

    def _pair(self, event: int, cell: Indices, step: Indices, rng: np.random.Generator) -> Binary:
        """Put a binary within each drawn cell and step, with the spins of one of its samples."""
        member, packed = self.catalogue.members[event], self.catalogue.packed
        cell, step = cell - packed.cell_start[event], step - packed.step_start[event]
        log_ratio, *spins = member.rows[cell, rng.integers(ROWS, size=len(cell))].T.astype(float)
        within = member.step * (rng.random(len(cell)) - 0.5)
        chirp = np.exp(member.log_chirp[cell] + member.steps[step] + within)
        known = (None if np.isnan(values).all() else values for values in spins)
        masses = binary.component_masses(chirp, np.exp(log_ratio))
        return Binary(*masses, None, None, np.full(len(cell), np.nan), *known)

    def stars(self, event: int, rng: np.random.Generator) -> DrawnStars:
        """Draw the stars of one event."""
        draws = self.draw(np.array([event]), rng)
        pair = self._pair(event, draws.cell[0], draws.step[0], rng)
        hole = self.catalogue.members[event].coordinates.black_hole
        return stars_on_each(pair, hole, self.curves, draws.is_last_twin[:, 0])

    def intervals(
        self, events: Indices, draws: Draws, rng: np.random.Generator
    ) -> dict[str, Array]:
        """Give the 5, 50 and 95% points of each event's masses and radii."""
        picks = zip(events, draws.cell, draws.step, strict=True)
        masses = np.array([self._pair(*pick, rng).masses for pick in picks])
        columns: dict[str, Array] = {}
        for star, is_last in enumerate(draws.is_last_twin, 1):
            mass = masses[:, star - 1]
            first, last = (self.curves.at_mass(mass.T, twin)[0].T for twin in TWINS)
            radius = np.where(is_last, last, first)
            radius[self.catalogue.packed.scalars[events, 2] == star] = np.nan
            columns |= {f"mass_{star}_source": mass, f"radius_{star}": radius}
        return event_cells(columns)
