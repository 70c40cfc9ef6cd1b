"""Each star's tidal deformability, from whichever tidal parameters the samples have."""

import numpy as np

from gwradius import binary
from gwradius._support.types import Array
from gwradius.constants import ZERO_LAMBDA
from gwradius.errors import GwradiusError, NoTidesError, option
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.sampled_eos import sampled_form
from gwradius.radii.stars import Binary
from gwradius.sampling.tied import SAMPLED_RADIUS

_NAMES = ("lambda_1", "lambda_2", "lambda_tilde", "lambdasym", "lambda_antisymmetric")
_CLASSIFY = "'gwradius classify' needs no tides, and says what the merger left behind."


def has_tides(known: Parameters) -> bool:
    """Tell whether a column gives the tides outright."""
    return any(name in known for name in _NAMES)


def require_tides(known: Parameters) -> None:
    """Stop if the samples have neither tides nor an equation of state."""
    if has_tides(known) or sampled_form(known.post.columns):
        return
    if _sampled_radii(known):
        raise GwradiusError(
            "This run sampled radii but stored no Lambdas. Pass its samples through "
            "gwradius.conversion.add_radius_parameters."
        )
    raise _no_tides()


def _sampled_radii(known: Parameters) -> bool:
    return any(name.startswith(SAMPLED_RADIUS) for name in known.post.columns)


def _no_tides() -> NoTidesError:
    return NoTidesError(
        "There are no tides in these samples, so no radius can be had: lambda_1 and lambda_2, or "
        "lambda_tilde, are needed. If they go by other names, pass "
        f"{option('columns', {'THEIRS': 'lambda_1'})}. {_CLASSIFY}"
    )


def _components(known: Parameters, mass_1: Array, mass_2: Array) -> tuple[Array, Array] | None:
    if known.has("lambda_1", "lambda_2"):
        return known["lambda_1"], known["lambda_2"]
    if known.has("lambda_tilde", "delta_lambda_tilde"):
        # delta-Lambda-tilde is defined with the heavier star first.
        delta = np.where(mass_1 < mass_2, -1, 1) * known["delta_lambda_tilde"]
        return binary.component_lambdas(mass_1, mass_2, known["lambda_tilde"], delta)
    if known.has("lambdasym"):
        # PyCBC's common-radius form (De et al. 2018). bilby's lambda_symmetric is a plain mean.
        cube = (mass_2 / mass_1) ** 3
        return known["lambdasym"] * cube, known["lambdasym"] / cube
    if known.has("lambda_symmetric", "lambda_antisymmetric"):
        mean, half = known["lambda_symmetric"], known["lambda_antisymmetric"]
        return mean - half, mean + half
    return None


def _within_prior(tidal: Array, known: Parameters) -> Array:
    """Blank the negative Lambdas of rows with no weight, which importance sampling has rejected."""
    weights = known.post.weights
    if weights is None or not (rejected := (weights == 0) & (tidal < -ZERO_LAMBDA)).any():
        return tidal
    return np.where(rejected, np.nan, tidal)


@np.errstate(all="ignore")
def find_tides(known: Parameters, mass_1: Array, mass_2: Array) -> tuple[Binary, tuple[str, ...]]:
    """Give the binaries with the Lambdas that the samples fix, and notes. Nothing is assumed."""
    if both := _components(known, mass_1, mass_2):
        return Binary.of(mass_1, mass_2, *(_within_prior(each, known) for each in both)), ()
    if "lambda_1" in known or "lambda_2" in known:
        one, two, tilde = (
            known[name] if name in known else np.full(len(mass_1), np.nan) for name in _NAMES[:3]
        )
        weight_1, weight_2 = binary.tilde_weights(mass_1, mass_2)
        if "lambda_1" in known:
            missing, two = "lambda_2", (tilde - weight_1 * one) / weight_2
        else:
            missing, one = "lambda_1", (tilde - weight_2 * two) / weight_1
        note = f"There is no {missing}, so that star has no radius."
        return Binary(mass_1, mass_2, one, two, tilde), () if "lambda_tilde" in known else (note,)
    if "lambda_tilde" not in known:
        raise _no_tides()
    note = "Only Lambda-tilde is known, so there is radius_common and no radius for each star."
    if "delta_lambda" in known.post:
        note += (
            " delta_lambda was not used, as tools differ on its meaning; if it is "
            f"delta-Lambda-tilde, pass {option('columns', {'delta_lambda': 'delta_lambda_tilde'})}."
        )
    return Binary(mass_1, mass_2, None, None, known["lambda_tilde"]), (note,)


def require_nonzero(known: Parameters, pair: Binary) -> None:
    """Stop if every Lambda is zero, as bilby writes them for two black holes."""
    lambdas = (pair.lambda_1, pair.lambda_2, pair.lambda_tilde)
    if all(values is None or (np.abs(values) <= ZERO_LAMBDA).all() for values in lambdas):
        if _sampled_radii(known):
            raise GwradiusError(
                "This run sampled radii, but every Lambda is 0: bilby's own converter ignores "
                "radii, and so does its generator. If the waveform had our converter, pass the "
                "samples through gwradius.conversion.add_radius_parameters. Otherwise run it again "
                "with gwradius.conversion.wire."
            )
        raise NoTidesError(
            "There are no tides in these samples: every Lambda is 0, as for two black holes, "
            f"so no radius can be had. {_CLASSIFY}"
        )
