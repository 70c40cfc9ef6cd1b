"""Where the uncertainty of a disk mass comes from."""

from dataclasses import replace
from typing import Any

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.columns import CENTRAL_RADII, RADII
from gwradius.errors import GwradiusError
from gwradius.pipeline.inputs import binary_of, with_spins
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.settings import settings_of
from gwradius.posterior import Posterior
from gwradius.radii.stars import Stars, radius
from gwradius.remnant.binaries import Binaries, DiskFlag, sort_binaries
from gwradius.remnant.outcome import Plan, remnant

SOURCES = {
    "posterior_width": "posterior width",
    "radius_fit_error": "radius fit error",
    "max_mass_prior": "prior on M_TOV",
    "model_spread": "model spread",
    "simulation_scatter": "simulation scatter",
}


def weighted_mean(values: Array, weights: Array) -> float:
    """Give the mean of the values that are finite; NaN if none is."""
    known = np.isfinite(values)
    total = weights[known].sum()
    return float(np.sum(weights[known] * values[known]) / total) if total > 0 else np.nan


def _column(post: Posterior, name: str) -> Array:
    try:
        return np.asarray(post.ours(name), dtype=float)
    except KeyError:
        return np.full(len(post), np.nan)


@np.errstate(all="ignore")
def stars_with_radii(post: Posterior) -> Stars:
    """Give the stars as the pipeline saw them."""
    pair = with_spins(binary_of(post), Parameters(post))
    derived = post.ours("disk_flags").astype(int) & DiskFlag.SPIN_FROM_CHI_EFF
    return Stars(
        *pair.masses,
        *pair.lambdas,
        pair.lambda_tilde,
        **{name: _column(post, name) for name in (*RADII, *CENTRAL_RADII)},
        flags=np.asarray(post.ours("radius_flags"), dtype=np.int32),
        spin_1z=pair.spin_1z,
        spin_2z=pair.spin_2z,
        chi_eff=pair.chi_eff if derived.any() else None,
    )


def _own_max_mass(post: Posterior) -> Array | None:
    return _column(post, "max_mass") if "max_mass" in post.added else None


@np.errstate(all="ignore")
def binaries_of(post: Posterior, stars: Stars, plan: Plan) -> Binaries:
    """Give the variables of a converted posterior's rows, at the middle of the prior on M_TOV."""
    max_mass = _own_max_mass(post)
    if max_mass is None:
        max_mass = np.full(len(post), sum(plan.max_mass_prior) / 2)
    return sort_binaries(stars, max_mass, plan.bh_spin)


def _without_fit_error(post: Posterior, stars: Stars) -> Stars | None:
    """Give the stars with the relation's own radii; None if that relation's file is not at hand."""
    if "max_mass" in post.added:  # The radii are those of a curve.
        return stars
    mass = binary.common_mass(stars.mass_1, stars.mass_2)
    try:
        common = radius(mass, stars.lambda_tilde, settings_of(post).relation)
    except GwradiusError:
        if np.isnan(stars.lambda_1).all():
            return None
        # Only the threshold mass reads the common radius here, and the stars share its error.
        common = stars.radius_common * stars.radius_2_central / stars.radius_2
    return replace(
        stars,
        radius_1=stars.radius_1_central,
        radius_2=stars.radius_2_central,
        radius_common=np.where(np.isnan(stars.radius_common), np.nan, common),
    )


@np.errstate(all="ignore")
def error_budget(
    post: Posterior, stars: Stars, weights: Array, plan: Plan, binaries: Binaries
) -> dict[str, Any]:
    """Give the standard deviation that each source adds to ``disk_mass``; NaN where unknown.

    The first three compare the members' mean as radius errors, then M_TOV, are drawn in.
    """
    ensemble = plan.ensembles[0]
    plan = plan._replace(ensembles=(ensemble,))
    max_mass = _own_max_mass(post)
    drawn = remnant(stars, plan, None, max_mass)["disk_mass"]
    plain = _without_fit_error(post, stars)
    central = drawn if plain is None else remnant(plain, plan, None, max_mass)["disk_mass"]

    rows = binaries.bns_rows
    members = np.array([_column(post, ensemble.column(m))[rows] for m in ensemble.members])
    mean = np.minimum(np.maximum(members, 0).mean(axis=0), binaries.bns["mass_light"])
    variances = (
        weighted_mean((central - weighted_mean(central, weights)) ** 2, weights),
        np.nan if plain is None else weighted_mean((drawn - central) ** 2, weights),
        weighted_mean((mean - drawn[rows]) ** 2, weights[rows]),
        weighted_mean(_column(post, "disk_mass_spread") ** 2, weights),
        weighted_mean(ensemble.scatter_variance(binaries.bns), weights[rows]),
    )
    return dict(zip(SOURCES, np.sqrt(variances).tolist(), strict=True))
