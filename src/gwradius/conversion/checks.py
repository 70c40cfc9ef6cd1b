"""What must hold before a run starts, so that it cannot end with the wrong tides."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from bilby.core.prior import Constraint
from bilby.gw import conversion as stock

from gwradius.conversion.tides import (
    COMMON,
    ERROR,
    RADII,
    STARS,
    STOCK_TIDES,
    RadiusConverter,
    check_tides,
    samples_radius,
)
from gwradius.errors import GwradiusError
from gwradius.pipeline.redshift import HOST_REDSHIFT

_WIRE = "Call bilby.run_sampler(**gwradius.conversion.wire(likelihood, priors), ...)"
_NO_REDSHIFT = (
    "With distance marginalised, the sampler never sees the source's redshift, which {} needs. "
    f"Fix {HOST_REDSHIFT} in the priors, or turn off distance marginalisation."
)
_STOCK_GENERATORS = (stock.generate_all_bns_parameters, stock.generate_all_bbh_parameters)


def parts(likelihood: Any) -> Iterator[Any]:
    """Yield the gravitational-wave likelihoods in a plain or a joint likelihood."""
    if hasattr(likelihood, "waveform_generator"):
        yield likelihood
    for part in getattr(likelihood, "likelihoods", ()):
        yield from parts(part)


def marginalises_distance(likelihood: Any) -> bool:
    """Tell whether a run fixes the distance at a placeholder, and draws the real one afterwards."""
    return any(getattr(part, "distance_marginalization", False) for part in parts(likelihood))


def check_redshift(priors: Any, likelihood: Any) -> None:
    """Refuse a constraint on a radius that would be computed at a placeholder distance."""
    derived = [name for name in priors.constraint_keys if name.startswith("radius")]
    if derived and marginalises_distance(likelihood) and HOST_REDSHIFT not in priors:
        raise GwradiusError(_NO_REDSHIFT.format(f"the Constraint on {derived[0]}"))


def check_priors(priors: Mapping[str, Any]) -> None:
    """Refuse priors that set a star's tides twice or never, or that sample an unused radius."""
    names = [name for name, prior in priors.items() if not isinstance(prior, Constraint)]
    check_tides(names)
    unused = [
        name
        for name in names
        if name in ("radius", "radius_1", "radius_2", "radius_common")
        or (name.startswith(COMMON) and not (samples_radius(names) and name in {*RADII, ERROR}))
    ]
    if unused:
        raise GwradiusError(
            f"The prior on {', '.join(unused)} would not reach the waveform. Sample {COMMON}, or "
            f"{STARS[0][0]} and {STARS[1][0]}; radius_1, radius_2 and radius_common take a "
            "Constraint only."
        )
    if samples_radius(names):
        joint = STOCK_TIDES - {"lambda_1", "lambda_2"}
        for own, _, tidal in STARS:
            rivals = [name for name in names if name in {COMMON, own, tidal, *joint}]
            if len(rivals) > 1:
                raise GwradiusError(
                    f"The priors on {' and '.join(rivals)} each set {tidal}. Keep one of them, "
                    "or make the others a Constraint."
                )


def check_constraints(priors: Any, converted: Mapping[str, Any]) -> None:
    """Refuse a constraint on a quantity that is never computed, which bilby would ignore."""
    missing = [name for name in priors.constraint_keys if name not in converted]
    if missing:
        raise GwradiusError(
            f"The Constraint on {', '.join(missing)} would be ignored: nothing computes it. "
            "Constrain radius_1, radius_2, radius_common, a mass or a Lambda, or remove it."
        )


def check_run(
    likelihood: Any, generation: Any, sample: Mapping[str, Any], converter: RadiusConverter
) -> None:
    """Try a run's hooks on one draw from its prior."""
    if not samples_radius(sample):
        return
    for part in parts(likelihood):
        if problem := likelihood_problem(part, sample, converter):
            raise GwradiusError(problem)
    if any(generation is function for function in _STOCK_GENERATORS):
        raise GwradiusError(
            f"bilby's {generation.__name__} ignores sampled radii and would save both Lambdas as "
            f"0. {_WIRE}, or give gwradius.conversion.generate_all_bns_parameters as "
            "conversion_function (generation-function in bilby_pipe)."
        )


def likelihood_problem(
    likelihood: Any, sample: Mapping[str, Any], converter: RadiusConverter
) -> str | None:
    """Say why a likelihood does not get the Lambdas of one sample's radii; None if it does."""
    generator = likelihood.waveform_generator
    if not {"lambda_1", "lambda_2"} <= set(generator.source_parameter_keys):
        return (
            "The waveform's source model takes no lambda_1 and lambda_2, so radii have no effect. "
            "Use one that does, such as bilby.gw.source.lal_binary_neutron_star."
        )
    seen, meant = (
        [float(function(dict(sample))[0].get(tidal, 0)) for _, _, tidal in STARS]
        for function in (generator.parameter_conversion, converter)
    )
    if not np.allclose(seen, meant, rtol=1e-6, equal_nan=True):
        return (
            "The waveform generator's parameter_conversion gives Lambdas of {:.4g} and {:.4g} for "
            "radii that need {:.4g} and {:.4g} ".format(*seen, *meant)
            + f"by {converter.relation.name}. {_WIRE}, or set it (conversion-function in "
            "bilby_pipe) to gwradius.conversion.convert_to_lal_binary_neutron_star_parameters."
        )
    if marginalises_distance(likelihood) and HOST_REDSHIFT not in sample:
        return _NO_REDSHIFT.format("a sampled radius")
    return None
