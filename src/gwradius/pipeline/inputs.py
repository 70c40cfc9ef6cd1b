"""The physical quantities that a conversion starts from."""

from dataclasses import dataclass, replace

import numpy as np

from gwradius._support.types import Array
from gwradius.columns import FLAT_RADIUS_FACTOR, LAMBDAS, MASSES, our_name
from gwradius.errors import GwradiusError
from gwradius.io.files.table import numbers
from gwradius.io.posteriors.samples import without_ours
from gwradius.io.posteriors.weights import SPENT_WEIGHTS, check_rows, log_prior_of, may_be_weights
from gwradius.pipeline import frames, tides
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.sampled_eos import SampledStars, sampled_stars
from gwradius.pipeline.settings import states_frame, with_frame_of
from gwradius.posterior import Posterior
from gwradius.radii.stars import Binary, is_black_hole
from gwradius.record import SamplingPrior, Settings
from gwradius.sampling.density import TidalPrior
from gwradius.sampling.prior import sampling_prior
from gwradius.sampling.reweighting import is_factor_of


@dataclass(frozen=True, eq=False)
class Inputs:
    """A binary's samples, with how they were obtained."""

    pair: Binary
    frame: frames.Frame
    notes: tuple[str, ...]
    known: Parameters
    """The input, without any columns that gwradius added earlier."""
    settings: Settings
    solved: SampledStars | None
    """The stars of a sampled equation of state, if their Lambdas had to be solved for."""


def physical_inputs(post: Posterior, settings: Settings, *, needs_tides: bool = True) -> Inputs:
    """Find source-frame masses, tides and the spins of black holes, in raw or converted samples.

    Unless it `needs_tides`, samples without any get a Lambda-tilde of NaN.
    """
    check_rows(post)
    settings = with_frame_of(post, settings)
    known = Parameters(post if post.is_inferred else without_ours(post))
    solved, notes = None, tuple[str, ...]()
    if _lost_its_record(post) and not states_frame(settings):
        # How these columns were reached is not known, but the radii were computed from them.
        pair = binary_of(post)
        frame = frames.Frame(*pair.masses, frames.SOURCE_MASSES)
    else:
        if needs_tides:
            tides.require_tides(known)
        frame = frames.source_masses(known, settings)
        masses = frame.mass_1, frame.mass_2
        if not len(frame.mass_1):
            raise GwradiusError("There are no samples: the table has no rows.")
        solved = None if tides.has_tides(known) else sampled_stars(known.post.columns, *masses)
        if solved:
            pair = Binary.of(*masses, *solved.lambdas)
        elif needs_tides or tides.has_tides(known):
            pair, notes = tides.find_tides(known, *masses)
        else:
            pair = Binary(*masses, None, None, np.full(len(masses[0]), np.nan))
    notes = (*frame.notes, *notes, *_notes(known, pair))
    return Inputs(with_spins(pair, known), frame, notes, known, settings, solved)


def _lost_its_record(post: Posterior) -> bool:
    return bool(post.record and post.record.settings is None and not post.is_inferred) and all(
        our_name(name, post) in post for name in MASSES
    )


def _notes(known: Parameters, pair: Binary) -> list[str]:
    notes = []
    if swapped := np.count_nonzero(pair.mass_2 > pair.mass_1):
        notes.append(
            f"Star 2 is the heavier in {swapped} rows; each radius stays with its own star."
        )
    if "inverted_mass_ratio" in known.used:
        notes.append(f"{known.used['inverted_mass_ratio']} was read as m1 / m2.")
    if SPENT_WEIGHTS in known.post:
        notes.append("The weights column was not used: bilby has resampled these rows by it.")
    if skipped := [name for name in known.post.skipped if may_be_weights(name)]:
        notes.append(f"{', '.join(skipped)} was not taken for weights.")
    return notes


def with_spins(pair: Binary, known: Parameters, *, of_any_body: bool = False) -> Binary:
    """Add the spins of black holes or, where a curve is yet to decide which those are, of any body.

    The spins of neutron stars do not matter.
    """
    bodies = zip(pair.masses, pair.lambdas, strict=True)
    holes = [of_any_body or is_black_hole(*body).any() for body in bodies]
    spin_1z, spin_2z = (known.aligned_spin(star) if holes[star - 1] else None for star in (1, 2))
    chi_eff = known["chi_eff"] if any(holes) and "chi_eff" in known else None
    return replace(pair, spin_1z=spin_1z, spin_2z=spin_2z, chi_eff=chi_eff)


def binary_of(post: Posterior) -> Binary:
    """Read from converted or inferred samples the masses and tides that their radii are of."""

    def column(name: str) -> Array:
        if our_name(name, post) not in post:
            raise GwradiusError(
                f"{post.label} has lost its column {name}. Convert its input again."
            )
        return numbers(post.columns, our_name(name, post))

    mass_1, mass_2 = map(column, MASSES)
    if all(our_name(name, post) in post for name in LAMBDAS):
        return Binary.of(mass_1, mass_2, *map(column, LAMBDAS))
    return Binary(mass_1, mass_2, None, None, column("lambda_tilde"))


def prior_of(post: Posterior, pair: Binary, stated: str | None = None) -> SamplingPrior:
    """Find the run's prior on the tides. One that the user stated earlier still holds."""
    earlier = post.record and post.record.sampling_prior
    if earlier and earlier.source == "stated" and stated is None:
        return earlier
    raw = without_ours(post)
    prior = sampling_prior(raw, pair, stated, lambda: log_prior_of(raw))
    factor = orphaned_factor(post) if prior.source == "assumed" else None
    if factor is None or is_factor_of(TidalPrior(prior.priors), binary_of(post), factor):
        return prior
    doubt = f"its record is lost, and {FLAT_RADIUS_FACTOR} was not made under a flat one"
    return SamplingPrior("unknown", doubt=doubt)


def orphaned_factor(post: Posterior) -> Array | None:
    """Give the ``flat_radius_factor`` of a table that has lost the prior that it was made under."""
    earlier = post.record.sampling_prior if post.record else None
    name = our_name(FLAT_RADIUS_FACTOR, post)
    if name in post.added and (earlier is None or earlier.source == "unknown"):
        return numbers(post.columns, name)
    return None
