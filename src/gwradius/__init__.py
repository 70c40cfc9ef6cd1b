"""Neutron-star radii and disk masses from gravitational-wave posteriors.

Every public name loads on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gwradius.constants import __version__ as __version__

if TYPE_CHECKING:
    from gwradius import conversion as conversion
    from gwradius import plot as plot
    from gwradius.classification.analysis import classify as classify
    from gwradius.errors import GwradiusError as GwradiusError
    from gwradius.errors import GwradiusWarning as GwradiusWarning
    from gwradius.fit import Citation as Citation
    from gwradius.forecast.simulation import simulate as simulate
    from gwradius.inference.analysis import infer as infer
    from gwradius.inference.constraints.constraint import Constraint as Constraint
    from gwradius.io.bank import read_bank as read_bank
    from gwradius.io.bank import write_bank as write_bank
    from gwradius.io.eos_priors import load_eos_prior as load_eos_prior
    from gwradius.io.eos_tables import eos_curve as eos_curve
    from gwradius.io.eos_tables.sets import read_eos_set as read_eos_set
    from gwradius.io.posteriors.arviz_export import to_arviz as to_arviz
    from gwradius.io.posteriors.reading import read as read
    from gwradius.io.posteriors.reading import read_all as read_all
    from gwradius.io.posteriors.writing import write as write
    from gwradius.pipeline.convert import convert as convert
    from gwradius.posterior import Posterior as Posterior
    from gwradius.radii.inverse import tidal_deformability as tidal_deformability
    from gwradius.radii.stars import radius as radius
    from gwradius.stats.regions import credible_regions as credible_regions
    from gwradius.summary.posterior import summarize as summarize
    from gwradius.tov.draws import draw_bank as draw_bank

_HOMES = {
    "convert": "pipeline.convert.convert",
    "summarize": "summary.posterior.summarize",
    "classify": "classification.analysis.classify",
    "infer": "inference.analysis.infer",
    "simulate": "forecast.simulation.simulate",
    "read": "io.posteriors.reading.read",
    "read_all": "io.posteriors.reading.read_all",
    "write": "io.posteriors.writing.write",
    "to_arviz": "io.posteriors.arviz_export.to_arviz",
    "radius": "radii.stars.radius",
    "tidal_deformability": "radii.inverse.tidal_deformability",
    "credible_regions": "stats.regions.credible_regions",
    "eos_curve": "io.eos_tables.eos_curve",
    "read_eos_set": "io.eos_tables.sets.read_eos_set",
    "load_eos_prior": "io.eos_priors.load_eos_prior",
    "draw_bank": "tov.draws.draw_bank",
    "read_bank": "io.bank.read_bank",
    "write_bank": "io.bank.write_bank",
    "Posterior": "posterior.Posterior",
    "Constraint": "inference.constraints.constraint.Constraint",
    "Citation": "fit.Citation",
    "GwradiusError": "errors.GwradiusError",
    "GwradiusWarning": "errors.GwradiusWarning",
}
"""The module of each public name, in the order of the manual."""
_SUBPACKAGES = ("conversion", "plot")

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"gwradius.{name}")
    if name in _HOMES:
        module, _, attribute = _HOMES[name].rpartition(".")
        globals()[name] = getattr(import_module(f"gwradius.{module}"), attribute)
        return globals()[name]
    raise AttributeError(f"module 'gwradius' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*_HOMES, *_SUBPACKAGES, "__version__"})
