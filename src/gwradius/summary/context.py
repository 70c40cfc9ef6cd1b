"""What figures and reports show of converted samples: their stars, injection and prior."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from gwradius._support.types import Array
from gwradius.columns import CENTRAL_RADII, LAMBDAS, MASSES, RADII
from gwradius.errors import GwradiusError, GwradiusWarning
from gwradius.pipeline.inputs import binary_of, physical_inputs
from gwradius.pipeline.radii import result_columns
from gwradius.pipeline.results import column, record_of, relation_of
from gwradius.pipeline.settings import settings_of
from gwradius.posterior import Posterior
from gwradius.radii.catalog import Relation, relations
from gwradius.radii.stars import Binary
from gwradius.record import SamplingPrior, Settings
from gwradius.sampling.density import TidalPrior
from gwradius.sampling.prior import describe
from gwradius.sampling.reweighting import draw_flat_radii, free_radii
from gwradius.stats import intervals
from gwradius.stats.intervals import Interval, resample

_PRIOR_DRAWS = 20_000


@dataclass(frozen=True, eq=False)
class Star:
    """The samples of one neutron star. The radius is NaN where it has none."""

    number: int
    quantity: str
    """The radius's column: the star's own, or ``radius_common`` if only Lambda-tilde is known."""
    radius: Array
    mass: Array
    fraction: float
    """The part of the posterior in which it has a radius."""

    @property
    def caveat(self) -> str:
        """What a legend adds if the star is missing from 1% of the posterior or more."""
        return f" ({100 * self.fraction:.2g}% of samples)" if self.fraction <= 0.99 else ""


def stars_of(post: Posterior, *, by_mass: bool = False) -> list[Star]:
    """Give the stars that have a radius. With `by_mass`, star 1 is the heavier in every row."""
    if not post.has_event:
        raise GwradiusError(
            "This inference had no event, so it has no stars to show. Its figures are the bands "
            "of radius, pressure and sound speed."
        )
    masses = np.array([post.ours(name) for name in MASSES], dtype=float)
    names, found = RADII[:2], [column(post, name) for name in RADII[:2]]
    if all(values is None for values in found):
        names, found = (RADII[2],) * 2, [column(post, RADII[2])] * 2
    radii = np.array([np.full(len(post), np.nan) if values is None else values for values in found])
    if by_mass:
        swap = masses[1] > masses[0]
        masses, radii = np.where(swap, masses[::-1], masses), np.where(swap, radii[::-1], radii)
    known = np.average(np.isfinite(radii), axis=1, weights=post.weights)
    if not known.any():
        raise GwradiusError(
            f"No sample of {post.label} has a radius, so there is nothing to show. "
            "'gwradius convert' prints the flags that say why."
        )
    return [Star(i + 1, names[i], radii[i], masses[i], known[i]) for i in (0, 1) if known[i]]


def left_out(post: Posterior) -> list[str]:
    """Give sentences on the samples that have no radius to show."""
    if not post.has_event:
        return []
    stars = {star.number: star for star in stars_of(post)}
    notes = [f"Star {i} has no radius in any sample." for i in (1, 2) if i not in stars]
    if any(star.quantity == "radius_common" for star in stars.values()):
        notes.append("Neither star has a radius of its own, so both are shown at radius_common.")
    for name in RADII:
        if (values := column(post, name)) is not None and (count := np.isnan(values).sum()):
            notes.append(f"{name} is NaN in {count} of {len(post)} rows, which are left out of it.")
    return notes


def true_values(post: Posterior) -> dict[str, float]:
    """Give the injection, with the relation's radii at its masses and Lambdas unless it has any."""
    stated = {name: post.injection[name] for name in RADII if name in post.injection}
    values = {**post.injection, **record_of(post).injected, **stated}
    if {*MASSES, *LAMBDAS} <= values.keys():
        pair = Binary.of(*(np.asarray(values[name]) for name in (*MASSES, *LAMBDAS)))
        values["lambda_tilde"] = float(pair.lambda_tilde)
    return values


def radius_prior(post: Posterior) -> dict[str, Array]:
    """Draw the radii and Lambda-tilde from the samples' prior, at the measured masses.

    The result is empty for an inference, and if the run's prior is unknown.
    """
    prior = record_of(post).sampling_prior
    if prior is None:
        return {}
    settings = Settings(relation=relation_of(post), seed=settings_of(post).seed, disk=False)
    try:
        draws = _prior_draws(post, prior, np.random.default_rng(settings.seed), settings.relation)
    except GwradiusError as error:
        message = f"The radius prior of {post.label} is not shown. {error}"
        warnings.warn(message, GwradiusWarning, stacklevel=3)
        return {}
    found = result_columns(draws, settings) | {"lambda_tilde": draws.lambda_tilde}
    names = found.keys() & {*RADII, "lambda_tilde"}
    return {name: found[name] for name in names if np.isfinite(found[name]).any()}


def _prior_draws(
    post: Posterior, prior: SamplingPrior, rng: np.random.Generator, relation: Relation
) -> Binary:
    pair = binary_of(post)
    known = np.isfinite(pair.mass_1 + pair.mass_2)
    pair = pair.select(
        resample(known * (1.0 if post.weights is None else post.weights), _PRIOR_DRAWS, rng)
    )
    if record_of(post).reweighted and prior.source != "unknown":
        return draw_flat_radii(free_radii(TidalPrior(prior.priors), pair), pair, rng, relation)
    has_draws = set(LAMBDAS) <= post.prior_samples.keys()
    if prior.source != "unknown" and not (prior.tied and has_draws):
        return TidalPrior(prior.priors).draw(pair.masses, rng, relation)
    if not has_draws:
        raise GwradiusError(describe(prior))
    if prior.tied:
        # Tied Lambdas depend on the mass ratio, so these draws keep their own masses.
        drawn = Posterior(post.prior_samples)
        return physical_inputs(drawn, Settings(redshift=settings_of(post).redshift)).pair
    tides = (np.resize(post.prior_samples[name], _PRIOR_DRAWS) for name in LAMBDAS)
    return Binary.of(*pair.masses, *tides)


def radii_by_relation(
    post: Posterior, interval: str = "equal-tailed", level: float = 0.9
) -> dict[str, dict[str, Interval]]:
    """Give each relation's radii, with its own error and without, under the weights of `post`.

    The relation that `post` was converted with comes first, and repeats its columns.
    """
    own = {n: values for n in (*RADII, *CENTRAL_RADII) if (values := column(post, n)) is not None}
    record, pair = record_of(post), binary_of(post)
    found = {"exact" if record.exact_radii else record.relation or "as stored": own}
    settings = replace(settings_of(post), disk=False, ejecta=False)
    for fit in relations():
        if fit.name not in found:
            found[fit.name] = result_columns(pair, replace(settings, relation=fit))
    return {
        relation: {n: intervals.interval(radii[n], post.weights, level, kind=interval) for n in own}
        for relation, radii in found.items()
        if own
    }
