"""How much more often heavier binaries are detected: the sensitive volume V(chirp mass).

It comes from the user's found injections or, by default, from a survey that is limited by its
signal-to-noise ratio. Nearby, V then grows as the chirp mass to the power 5/2. It grows more
slowly once the survey reaches cosmological distances, so that reach is fitted to the catalogue.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from gwradius import binary
from gwradius._support.types import Array
from gwradius.errors import GwradiusError
from gwradius.inference.population.kernel import MASSES
from gwradius.inference.population.member import Member
from gwradius.io.injections import FoundInjections
from gwradius.pipeline import volume

NEARBY = 2.5
_LOG_CHIRPS = np.linspace(np.log(0.4), np.log(12.0), 60)
_TYPICAL_HOLE = 5.0
_SHARPNESS = 5.0
"""Past the reach, the chance of detection falls as distance to this power, as orientation does."""
_UNLIMITED = 3.0
"""The gain in ln L below which the distances show no limit but the end of their prior."""
_HEAVIEST, _BINS, _FEWEST_FOUND = 3.2, 24, 200


@dataclass(frozen=True, eq=False)
class Selection:
    """The sensitive volume at source-frame chirp masses, up to a constant."""

    log_volume: Array
    description: str
    is_inside: bool = False
    """Whether it also weighs the masses of each merger. Without the runs' priors on the distance
    it cannot be told from the noise, so it is taken to act on the true masses."""

    def at(self, chirp: Array) -> Array:
        """Give the volume, over that of two stars of 1.4 solar masses."""
        found, usual = (np.interp(np.log(x), _LOG_CHIRPS, self.log_volume) for x in (chirp, 1.22))
        return np.asarray(np.exp(found - usual))

    @cached_property
    def of_pairs(self) -> Array:
        """The volume for a heavier (rows) and a lighter star of the grid."""
        ordered = np.tri(len(MASSES)) - np.eye(len(MASSES)) / 2
        return np.asarray(ordered * self.at(binary.chirp_mass(MASSES[:, None], MASSES)))

    @cached_property
    def beside_hole(self) -> Array:
        """The volume for each star of the grid with a typical black hole."""
        return self.at(binary.chirp_mass(np.full(len(MASSES), _TYPICAL_HOLE), MASSES))


def no_selection() -> Selection:
    """Take every merger to be as easy to detect."""
    return Selection(np.zeros(len(_LOG_CHIRPS)), "none")


def by_loudness(members: Sequence[Member], rate_evolution: float) -> Selection:
    """Give the default, with its reach fitted to the redshifts of the mergers at their masses."""
    placed = [each for each in members if each.farthest is not None and each.redshift]
    if 2 * len(placed) < len(members):
        return Selection(NEARBY * _LOG_CHIRPS, "chirp mass^(5/2)", is_inside=True)
    redshift = np.array([each.redshift for each in placed])
    log_chirp = np.array([each.cell_weight[0] @ each.log_chirp for each in placed])
    end = min(max(each.farthest or 0 for each in placed), volume.universe().redshift[-1])

    edges = np.geomspace(1e-4, max(end, redshift.max()), 301)
    middle = np.sqrt(edges[1:] * edges[:-1])
    mergers = np.exp(volume.log_volume_between(edges)) * (1 + middle) ** rate_evolution
    faintness, on_grid = _faintness(log_chirp, redshift), _faintness(_LOG_CHIRPS[:, None], middle)
    reaches = np.append(np.median(faintness) + np.linspace(-1, 1.5, 51), np.inf)
    log_volumes, scores = [], []
    for reach in reaches:
        log_volumes.append(np.log(expit(_SHARPNESS * (reach - on_grid)) @ mergers))
        chances = -np.logaddexp(0, _SHARPNESS * (faintness - reach))
        scores.append(np.sum(chances - np.interp(log_chirp, _LOG_CHIRPS, log_volumes[-1])))
    best = int(np.argmax(scores))
    if scores[best] - scores[-1] < _UNLIMITED:
        return Selection(log_volumes[-1], "none, since the mergers fill their prior on distance")
    return Selection(log_volumes[best], f"a limit in loudness, {_as_power(log_volumes[best])}")


def _faintness(log_chirp: Array, redshift: Array) -> Array:
    """Give ln of the distance over the detector-frame chirp mass to the power 5/6."""
    return np.asarray(
        np.log(volume.distance_at(redshift)) - 5 / 6 * (log_chirp + np.log1p(redshift))
    )


def _as_power(log_volume: Array) -> str:
    slope = np.interp(np.log(1.3), _LOG_CHIRPS, np.gradient(log_volume, _LOG_CHIRPS))
    return f"about chirp mass^{slope:.1f}"


def from_injections(found: FoundInjections, rate_evolution: float) -> Selection:
    """Fit a parabola to ln V of the found binaries of neutron stars, and continue it straight.

    The injections are taken to fill the ranges of both masses in which any was found.
    """
    heavy, light = np.maximum(*found.masses), np.minimum(*found.masses)
    used = heavy <= _HEAVIEST
    if used.sum() < _FEWEST_FOUND:
        raise GwradiusError(
            f"{used.sum()} found injections have both masses below {_HEAVIEST} solar masses, and "
            f"the selection needs {_FEWEST_FOUND}."
        )
    heavy, light, redshift = heavy[used], light[used], found.redshift[used]
    weights = volume.Redshifts(redshift.max(), rate_evolution).density(redshift)
    weights /= found.sampling_pdf[used]
    log_chirp = np.log(binary.chirp_mass(heavy, light))
    first, last = np.quantile(log_chirp, [0.005, 0.995])
    edges = np.linspace(first, last, _BINS + 1)
    one, two = np.meshgrid(*(np.linspace(m.min(), m.max(), 600) for m in (heavy, light)))
    area, _ = np.histogram(np.log(binary.chirp_mass(one, two))[two <= one], edges)
    sums, squares = (np.histogram(log_chirp, edges, weights=w)[0] for w in (weights, weights**2))
    some = (sums > 0) & (area > 0)
    middle, errors = (edges[1:] + edges[:-1])[some] / 2, np.sqrt(squares[some]) / sums[some]
    parabola = np.polynomial.Polynomial.fit(
        middle, np.log(sums[some] / area[some]), 2, w=1 / errors
    )
    inside = np.clip(_LOG_CHIRPS, edges[0], edges[-1])
    log_volume = parabola(inside) + parabola.deriv()(inside) * (_LOG_CHIRPS - inside)
    return Selection(log_volume, f"{used.sum()} found injections, {_as_power(log_volume)}")
