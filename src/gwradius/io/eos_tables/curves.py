"""Star curves from named columns: one star a row, or one curve a row of two-dimensional arrays."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from gwradius import binary
from gwradius._support.checks import refuse_rows
from gwradius._support.types import Array, Column, Mask, as_text
from gwradius.constants import BUCHDAHL_COMPACTNESS, SOLAR_MASS_KM
from gwradius.errors import GwradiusError
from gwradius.io.eos_tables.headings import STAR_UNITS
from gwradius.io.files.named_columns import Columns, same_shape, unpadded
from gwradius.tov.branches import Indices, ListedStars, consecutive_curves

_LARGEST_RADIUS = 1000.0
_LARGEST_K2 = 0.76
_K2_AGREEMENT = 0.05


def has_stars(columns: Columns) -> bool:
    """Tell whether a table holds star curves."""
    return columns.has("mass", "radius", "lambda") or columns.has("mass", "radius", "k2")


def listed_stars(columns: Columns) -> tuple[ListedStars, Column | None]:
    """Give a table's stars, with the label of each curve if a column tells the curves apart."""
    stored = columns.read(*STAR_UNITS, "eos", "name")
    values = same_shape(
        {
            key: columns.numbers(key, stored[key], STAR_UNITS[key])
            for key in STAR_UNITS
            if key in stored
        }
    )
    mass = values["mass"]
    if not mass.size:
        raise GwradiusError("It holds no stars.")
    if mass.ndim == 2:
        return _rows_as_curves(values), None
    tidal, k2 = _checked_tides(values, refuse_rows)
    labels = stored.get("eos", stored.get("name"))
    if labels is None or (labels.shape != mass.shape and "eos" not in stored):
        curve, labels = consecutive_curves(mass, tidal), None
    elif labels.shape == mass.shape:
        labels, curve = _numbered(labels)
    else:
        raise GwradiusError(f"It has {labels.size} values of eos for {mass.size} stars.")
    return ListedStars(curve, mass, values["radius"], tidal, k2), labels


def _rows_as_curves(values: Mapping[str, Array]) -> ListedStars:
    used = unpadded((values["mass"] > 0) & (values["radius"] > 0))
    mass = np.where(used, values["mass"], np.nan)[:, used.any(axis=0)]
    if np.median(np.nanstd(mass, axis=1)) < 0.5 * np.median(np.nanstd(mass, axis=0)):
        raise GwradiusError(
            f"Its arrays have the shape {used.shape}, and the mass runs down their columns. "
            "Transpose them, so that each row is one EOS."
        )
    curve, place = np.nonzero(used)

    def refuse(bad: Mask, complaint: Callable[[int], str]) -> None:
        if bad.any():
            star = int(bad.argmax())
            raise GwradiusError(f"Star [{curve[star]}, {place[star]}] {complaint(star)}")

    stars = {name: array[used] for name, array in values.items()}
    return ListedStars(curve, stars["mass"], stars["radius"], *_checked_tides(stars, refuse))


def _checked_tides(
    stars: Mapping[str, Array], refuse: Callable[[Mask, Callable[[int], str]], None]
) -> tuple[Array, Array]:
    """Give Lambda and k2, after checking that every value is that of a possible star."""

    def require(good: Mask, values: Array, what: str, needed: str) -> None:
        refuse(
            ~good,
            lambda row: (
                f"has {what} of {values[row]:g}, where {needed} is needed. Check the "
                "units and the order of the columns, or remove it."
            ),
        )

    for name, values in stars.items():
        require((values > 0) & (values < np.inf), values, f"a {name}", "a positive number")
    mass, radius = stars["mass"], stars["radius"]
    require(radius < _LARGEST_RADIUS, radius, "a radius", "a neutron star's, in km,")
    compactness = SOLAR_MASS_KM * mass / radius
    needed = "at most 4/9, from solar masses and km,"
    require(compactness <= BUCHDAHL_COMPACTNESS, compactness, "a compactness", needed)
    tidal = stars.get("lambda")
    if tidal is None:
        tidal = binary.lambda_from_k2(mass, radius, stars["k2"])
    implied = binary.k2_from_lambda(mass, radius, tidal)
    needed = "at most 3/4, from the dimensionless Lambda,"
    require(implied <= _LARGEST_K2, implied, "a Love number k2", needed)
    k2 = stars.get("k2", implied)
    agree = np.abs(k2 / implied - 1) < _K2_AGREEMENT
    require(agree, k2, "a k2", "one that fits Lambda = (2/3) k2 / C^5")
    return tidal, k2


def numeric_order(name: str) -> list[str | int]:
    """Give a key that sorts ``2.dat`` before ``10.dat``."""
    parts = re.split(r"(\d{1,100})", name, flags=re.ASCII)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _numbered(labels: Column) -> tuple[Column, Indices]:
    """Give the distinct labels in numeric order, and the place of each star's label among them."""
    is_text = labels.dtype.kind in "OSU"
    if is_text:
        labels = np.array([as_text(label) for label in labels.tolist()])
    blank = labels == "" if is_text else labels != labels
    refuse_rows(blank, "has no eos. Fill that column in every row.")
    distinct, curve = np.unique(labels, return_inverse=True)
    if not is_text:
        return distinct, curve
    order = sorted(range(len(distinct)), key=lambda index: numeric_order(distinct[index]))
    return distinct[order], np.argsort(order)[curve]


def label_texts(labels: Column) -> list[str]:
    """Give labels as text. A whole number that was stored as a float has no decimals."""
    return [
        str(int(label)) if isinstance(label, float) and label.is_integer() else as_text(label)
        for label in labels.tolist()
    ]
