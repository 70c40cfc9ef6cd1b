"""How the sampler's chains propose to move.

The chains live in the probit of the prior's unit cube, where the prior is a standard normal. A
Gaussian is fitted to their states, after a `Shear` if the posterior is a thin sheet. Moves are
Crank-Nicolson steps that keep this Gaussian (Cotter et al. 2013, Statistical Science 28, 424), so
the many coordinates that the data say nothing about do not slow them down. Where that Gaussian is
a poor guide, other steps keep the prior, and are short only along the coordinates that matter.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array, Mask
from gwradius.inference.shear import Level, Shear, fit_shear

Indices = NDArray[np.intp]

_PROBES = 512
_GROUP_MARGIN = 1.3
"""With several groups, an axis taken for narrow by mistake would bias the weight of its group."""
_WIDENING = 1.2
"""The factor on the variances that the data have changed."""


@dataclass(frozen=True)
class Gaussian:
    """A normal distribution, with standard deviations `widths` along the columns of `axes`."""

    mean: Array
    axes: Array
    widths: Array

    def log_density(self, points: Array) -> Array:
        """Give ln of the density, without the constant that a standard normal has too."""
        white = (points - self.mean) @ self.axes / self.widths
        return np.asarray(-0.5 * np.sum(white**2, axis=1) - np.log(self.widths).sum())

    def step(self, points: Array, sizes: Array, noise: Array) -> Array:
        """Take Crank-Nicolson steps, from size 0 (no move) to 1 (an independent draw).

        There is a size for each coordinate. Later ones also follow earlier ones, as far as they
        are correlated with them.
        """
        root, inverse = self._roots
        old, new = (points - self.mean) @ inverse.T, (noise * self.widths) @ self.axes.T @ inverse.T
        return np.asarray(self.mean + (np.sqrt(1 - sizes**2) * old + sizes * new) @ root.T)

    @cached_property
    def _roots(self) -> tuple[Array, Array]:
        """The Cholesky factor of the covariance, and its inverse."""
        root = np.linalg.qr((self.axes * self.widths).T)[1].T
        return root, np.linalg.inv(root)

    @staticmethod
    def fit(points: Array, size: float, margin: float = 1.0) -> "Gaussian":
        """Fit points that are worth `size` independent ones, keeping the prior where they allow.

        A variance differs from the prior's only if it is off by `margin` times its noise.
        """
        dimensions = points.shape[1]
        if size < 2 * dimensions:
            return Gaussian(np.zeros(dimensions), np.eye(dimensions), np.ones(dimensions))
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(points.T)))
        # Noise alone spreads the variances as far as the edges of the Marchenko-Pastur law.
        noise = margin * np.sqrt(dimensions / size)
        informed = (variances < (1 - noise) ** 2) | (variances > (1 + noise) ** 2)
        widths = np.sqrt(np.where(informed, _WIDENING * np.maximum(variances, 1e-12), 1.0))
        # Likewise the mean is shrunk where noise could explain it, except along those axes.
        mean = points.mean(axis=0)
        shrunk = mean * np.maximum(1 - 2 / (size * mean**2 + 1e-12), 0)
        shrunk += axes[:, informed] @ ((mean - shrunk) @ axes[:, informed])
        return Gaussian(shrunk, axes, widths)


class Places(NamedTuple):
    """Where chains stand, in the coordinates of a `Proposal`."""

    flat: Array
    group: Indices
    log_prior: Array
    """ln of the prior's density in those coordinates."""

    def select(self, rows: Mask) -> "Places":
        """Pick rows by a mask."""
        return Places(self.flat[rows], self.group[rows], self.log_prior[rows])

    def where(self, taken: Mask, new: "Places") -> "Places":
        """Take some rows from `new`."""
        return Places(
            np.where(taken[:, None], new.flat, self.flat),
            np.where(taken, new.group, self.group),
            np.where(taken, new.log_prior, self.log_prior),
        )


class Move(NamedTuple):
    """Proposed points."""

    points: Array
    places: Places
    log_ratio: Array
    """The logarithm of the Metropolis-Hastings ratio, without the likelihoods."""


@dataclass(frozen=True)
class Proposal:
    """A shear and a Gaussian for each group: a region, such as a family, with its own geometry."""

    chances: Array
    shears: dict[int, Shear | None]
    gaussians: dict[int, Gaussian]
    gaussians_of_others: dict[int, Gaussian]
    """Fitted without the chains that move, for jumps between groups.

    A Gaussian favours the points that it was fitted to, the more so the fewer they are. With
    those, chains would drain from the smaller groups.
    """

    def move(self, places: Places, sizes: Array, by_axis: Array, rng: np.random.Generator) -> Move:
        """Propose new points.

        A row with positive entries in `sizes` takes steps of those sizes in the fitted Gaussian,
        and may land in another group if the first is 1. Any other row takes a step in the prior,
        whose size along each coordinate is in `by_axis`.
        """
        others = rng.choice(len(self.chances), len(sizes), p=self.chances)
        group, is_fitted = np.where(sizes[:, 0] == 1, others, places.group), sizes.max(axis=1) > 0
        crosses = group != places.group
        sizes = np.where(crosses[:, None], 1, sizes)
        noise = rng.standard_normal(places.flat.shape)
        points, flat = np.empty_like(noise), np.empty_like(noise)
        log_prior = np.empty(len(noise))
        for label in np.unique(group):
            own, shear = group == label, self.shears[label]
            old, steps, centre = places.flat[own], by_axis[own], self._centre(label)
            flat[own] = centre + np.sqrt(1 - steps**2) * (old - centre) + steps * noise[own]
            for rows, gaussian in self._fitted(label, own & is_fitted, crosses):
                flat[rows] = gaussian.step(places.flat[rows], sizes[rows], noise[rows])
            points[own], log_jacobian = shear.restore(flat[own]) if shear else (flat[own], 0.0)
            log_prior[own] = log_jacobian + _log_normal(points[own])
        new = Places(flat, group, log_prior)
        before, after = (self._log_kept(each, is_fitted, crosses) for each in (places, new))
        return Move(points, new, log_prior - places.log_prior + before - after)

    def _fitted(self, label: int, rows: Mask, crosses: Mask) -> list[tuple[Mask, Gaussian]]:
        """Split some rows of a group by the Gaussian that their move uses."""
        return [
            (rows & ~crosses, self.gaussians[label]),
            (rows & crosses, self.gaussians_of_others[label]),
        ]

    def _centre(self, label: int) -> Array | float:
        """Give the mean of the prior, or along a shear's direction the place of the sheet."""
        shear = self.shears[label]
        return shear.direction * (shear.centre @ shear.direction) if shear else 0.0

    def _log_kept(self, places: Places, is_fitted: Mask, crosses: Mask) -> Array:
        """Give ln of the density that each row's kind of move keeps."""
        result = np.empty(len(is_fitted))
        for label in np.unique(places.group):
            own = places.group == label
            result[own] = _log_normal(places.flat[own] - self._centre(label))
            for rows, gaussian in self._fitted(label, own & is_fitted, crosses):
                result[rows] = np.log(self.chances[label]) + gaussian.log_density(places.flat[rows])
        return result

    @staticmethod
    def fit(
        places: Places, others: Mask, size: float, shears: dict[int, Shear | None]
    ) -> "Proposal":
        """Fit places that are worth `size` independent ones, for the chains not among `others`."""
        margin = _GROUP_MARGIN if len(shears) > 1 else 1.0

        def gaussians(rows: Mask) -> dict[int, Gaussian]:
            groups = {label: rows & (places.group == label) for label in shears}
            return {
                label: Gaussian.fit(places.flat[own], size * own.mean(), margin)
                for label, own in groups.items()
            }

        chances = np.bincount(places.group) / len(others)
        return Proposal(chances, shears, gaussians(np.ones_like(others)), gaussians(others))


def flatten(
    points: Array,
    group: Indices,
    size: float,
    level: Level | None,
    discrete: int,
    in_blocks: Callable[[Callable[[Array], Array], Array], Array],
    rng: np.random.Generator,
) -> tuple[dict[int, Shear | None], Places]:
    """Fit a shear to each group of equally weighted points that needs one, and place the points.

    They are worth `size` independent ones. `in_blocks` applies a function to the rows of an array,
    on threads.
    """
    shears, flat, log_prior = {}, points.copy(), _log_normal(points)
    for label in np.unique(group):
        own = group == label
        outline = Gaussian.fit(points[own], size * own.mean())
        noise = rng.standard_normal((_PROBES, points.shape[1]))
        probes = outline.step(outline.mean, np.ones_like(noise), noise)
        probes[:, :discrete] = np.resize(points[own, :discrete], (_PROBES, discrete))
        shear = shears[label] = fit_shear(points[own], probes, level, discrete) if level else None
        if shear:
            both = in_blocks(_flattening(shear), points[own])
            flat[own] = both[:, :-1]
            log_prior[own] += both[:, -1]
    return shears, Places(flat, group, log_prior)


def _log_normal(points: Array) -> Array:
    return np.asarray(-0.5 * np.sum(points**2, axis=1))


def _flattening(shear: Shear) -> Callable[[Array], Array]:
    return lambda points: np.column_stack(shear.flatten(points))
