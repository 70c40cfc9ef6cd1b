"""Checking the options of a conversion, the same for the command, the API and the bilby hooks."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from gwradius._support.checks import count_option, number_option
from gwradius._support.types import PathLike
from gwradius.constants import (
    DEFAULT_RELATION,
    DEFAULT_SEED,
    HEAVIEST_NEUTRON_STAR,
    HIGHEST_REDSHIFT,
)
from gwradius.errors import GwradiusError, option
from gwradius.io.posteriors.samples import plain_cosmology
from gwradius.posterior import Posterior
from gwradius.radii.catalog import RelationLike
from gwradius.record import Settings


def make_settings(
    *,
    relation: RelationLike = DEFAULT_RELATION,
    redshift: Any = None,
    source_frame: bool = False,
    cosmology: Any = None,
    sampling_prior: PathLike | None = None,
    seed: int = DEFAULT_SEED,
    disk: bool = True,
    disk_models: str | Iterable[PathLike] | None = (),
    ejecta: bool = False,
    max_mass_prior: Any = None,
    bh_spin: Any = None,
    flat_radius_prior: bool = False,
) -> Settings:
    """Check the options that `gwradius.convert` describes, and reduce them to plain values."""
    if redshift is not None:
        redshift = number_option("redshift", redshift, 0, HIGHEST_REDSHIFT)
        if source_frame:
            raise GwradiusError(
                f"{option('redshift')} is for detector-frame masses and "
                f"{option('source_frame', True)} for source-frame ones. Pass only one."
            )
    if isinstance(disk_models, os.PathLike):
        disk_models = [disk_models]
    names = disk_models.split(",") if isinstance(disk_models, str) else disk_models or ()
    models = tuple(filter(None, (os.fspath(name).strip() for name in names)))
    if models and not disk:
        raise GwradiusError(
            f"{option('disk', False)} and {option('disk_models')} contradict each other. Drop one."
        )
    if cosmology is not None and plain_cosmology(cosmology) is None:
        raise GwradiusError(
            f"{option('cosmology')} needs a name or an astropy cosmology, not {cosmology!r}."
        )
    return Settings(
        relation=os.fspath(relation) if isinstance(relation, os.PathLike) else relation,
        redshift=redshift,
        source_frame=bool(source_frame),
        cosmology=plain_cosmology(cosmology),
        sampling_prior=None if sampling_prior is None else os.fspath(sampling_prior),
        seed=count_option("seed", seed, 0, 2**63 - 1),
        disk=bool(disk),
        disk_models=models,
        ejecta=bool(ejecta),
        max_mass_prior=None if max_mass_prior is None else _mass_range(max_mass_prior),
        bh_spin=None if bh_spin is None else number_option("bh_spin", bh_spin, -1, 1),
        flat_radius_prior=bool(flat_radius_prior),
    )


def _mass_range(given: Any) -> tuple[float, float]:
    ends = [
        number_option("max_mass_prior", end, 1, HEAVIEST_NEUTRON_STAR, "Msun")
        for end in (given if isinstance(given, Iterable) else [given])
    ]
    if len(ends) != 2 or ends[0] > ends[1]:
        example = option("max_mass_prior", (2.0, 2.3))
        raise GwradiusError(f"The maximum mass needs a low and a high end, as in {example}")
    return ends[0], ends[1]


def storable(settings: Settings) -> Settings:
    """Give the settings with a relation that was passed as an object named instead."""
    return replace(settings, relation=getattr(settings.relation, "name", settings.relation))


def settings_of(post: Posterior) -> Settings:
    """Give the settings that some samples were converted with, or the defaults."""
    return (post.record and post.record.settings) or Settings()


def revised_settings(post: Posterior, changes: dict[str, Any]) -> Settings:
    """Give the settings of converted samples with some changed. `with_frame_of` adds the rest."""
    kept = replace(
        settings_of(post), redshift=None, source_frame=False, cosmology=None, sampling_prior=None
    )
    return make_settings(**vars(kept) | changes)


def states_frame(settings: Settings) -> bool:
    """Tell whether the user said anything about the frame of the masses."""
    return settings.redshift is not None or settings.source_frame or bool(settings.cosmology)


def with_frame_of(post: Posterior, settings: Settings) -> Settings:
    """Keep what the user once said about the mass frame, until they say something else."""
    if states_frame(settings):
        return settings
    said = settings_of(post)
    return replace(
        settings, redshift=said.redshift, source_frame=said.source_frame, cosmology=said.cosmology
    )
