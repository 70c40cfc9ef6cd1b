"""Figures and the report page. Matplotlib loads on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "corner": "corners",
    "star_curves": "curves",
    "disk_masses": "disk",
    "mass_radius": "plane",
    "mass_radius_band": "band",
    "pressure_band": "band",
    "sound_speed_band": "band",
    "eos_bands": "band",
    "mass_distribution": "population",
    "p1800115": "comparison",
    "report_page": "report",
    "save": "style",
    "styled": "style",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"gwradius.plot.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'gwradius.plot' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(_HOMES)
