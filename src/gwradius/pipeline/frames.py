"""Source-frame masses from whichever masses, redshift or distance the samples have."""

from functools import partial
from typing import NamedTuple

import numpy as np

from gwradius import binary
from gwradius._support.blocks import blockwise
from gwradius._support.layout import listing
from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option
from gwradius.pipeline import cosmology
from gwradius.pipeline.cosmology import redshift_at
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.redshift import (
    DISTANCE,
    HOST_REDSHIFT,
    choose_redshift,
    refuse_contradiction,
    refuse_placeholder,
)
from gwradius.record import Cosmology, Settings

Masses = tuple[Array, Array]

_SOURCE, _DETECTOR = "_source", ""
SOURCE_MASSES = "the file's source masses"
_SCALES = ("chirp_mass", "total_mass", "mass_1", "mass_2")


class Frame(NamedTuple):
    """Source-frame masses, and how they were found."""

    mass_1: Array
    mass_2: Array
    redshift_source: str
    cosmology: str | None = None
    notes: tuple[str, ...] = ()


def _ratio(known: Parameters) -> Array | None:
    """Give m2 / m1, which is the same in both frames."""
    for frame in (_SOURCE, _DETECTOR):
        if known.has(f"mass_1{frame}", f"mass_2{frame}"):
            return known[f"mass_2{frame}"] / known[f"mass_1{frame}"]
    if known.has("mass_ratio"):
        return known["mass_ratio"]
    if known.has("inverted_mass_ratio"):
        return 1 / known["inverted_mass_ratio"]
    if known.has("symmetric_mass_ratio"):
        return binary.mass_ratio(known["symmetric_mass_ratio"])
    for frame in (_SOURCE, _DETECTOR):
        if known.has(chirp := f"chirp_mass{frame}", total := f"total_mass{frame}"):
            return binary.mass_ratio((known[chirp] / known[total]) ** (5 / 3))
    return None


def _masses(known: Parameters, frame: str) -> Masses | None:
    if known.has(f"mass_1{frame}", f"mass_2{frame}"):
        return known[f"mass_1{frame}"], known[f"mass_2{frame}"]
    name = next((name for name in _SCALES if known.has(name + frame)), None)
    if name is None or (ratio := _ratio(known)) is None:
        return None
    scale = known[name + frame]
    if name == "chirp_mass":
        return binary.component_masses(scale, ratio)
    mass_1 = scale if name == "mass_1" else scale / (ratio if name == "mass_2" else 1 + ratio)
    return mass_1, mass_1 * ratio


def _cosmology(known: Parameters, settings: Settings) -> Cosmology:
    return settings.cosmology or known.post.cosmology or cosmology.DEFAULT


def own_redshift(known: Parameters, settings: Settings) -> tuple[Array, str] | None:
    """Give the samples' own redshift and the parameter that it comes from, if they have one."""
    return choose_redshift(known, partial(redshift_at, cosmology=_cosmology(known, settings)))


def detector_masses(known: Parameters, settings: Settings) -> Masses | None:
    """Give the masses as the detector saw them, if the samples have or imply them."""
    detector, source = _masses(known, _DETECTOR), _masses(known, _SOURCE)
    if detector and not settings.source_frame:
        is_source = source and np.allclose(detector[0], source[0], 1e-5, 0, equal_nan=True)
        return None if is_source else detector
    if source and (own := own_redshift(known, settings)):
        return source[0] * (1 + own[0]), source[1] * (1 + own[0])
    return None


def _no_masses(known: Parameters) -> GwradiusError:
    return GwradiusError(
        "The two masses cannot be found: both of one frame are needed, or the chirp mass with "
        f"the mass ratio. The columns are: {listing(map(known.spelling, known.post))}. "
        f"Map unusual names with {option('columns', {'THEIRS': 'mass_1_source'})}."
    )


def _at_given_redshift(known: Parameters, settings: Settings, redshift: float) -> Frame:
    detector, source = _masses(known, _DETECTOR), None
    # Some tools (NMMA) give source-frame masses under a plain name too.
    if detector is None or not ("redshift" in known or DISTANCE in known):
        source = _masses(known, _SOURCE)
    if source and (detector is None or np.allclose(detector, source, 1e-5, 0, equal_nan=True)):
        if detector is not None or (own := own_redshift(known, settings)) is None:
            note = "The given redshift was not used: the masses are in the source frame already."
            return Frame(*source, SOURCE_MASSES, notes=(note,))
        detector = source[0] * (1 + own[0]), source[1] * (1 + own[0])
    if detector is None:
        raise _no_masses(known)
    scale = 1 + redshift
    return Frame(detector[0] / scale, detector[1] / scale, f"--redshift {redshift:g}")


def _follows_redshift(known: Parameters, source: Masses) -> bool:
    """Tell whether a file's source masses are its detector masses under its column ``redshift``."""
    peek = Parameters(known.post)
    if "redshift" not in peek or (detector := _masses(peek, _DETECTOR)) is None:
        return False
    expected = source[0][:100] * (1 + peek["redshift"][:100])
    return np.allclose(detector[0][:100], expected, rtol=1e-3, equal_nan=True)


def _from_file(known: Parameters, settings: Settings) -> Frame:
    # bilby's own conversion derives source masses from the distance, whatever the host's redshift.
    from_host = HOST_REDSHIFT in known and _masses(Parameters(known.post), _DETECTOR) is not None
    check_redshift = partial(refuse_contradiction, known, _cosmology(known, settings))
    if not from_host and (source := _masses(known, _SOURCE)):
        refuse_placeholder(known)
        if _follows_redshift(known, source):
            check_redshift()
        return Frame(*source, SOURCE_MASSES)
    if (masses := _masses(known, _DETECTOR)) is None:
        raise _no_masses(known)

    names = [known.used[name] for name in _SCALES if name in known.used]
    declared = option("source_frame", True)
    if settings.source_frame:
        if any("det" in name.lower() for name in names):
            raise GwradiusError(f"{declared} contradicts the column name {names[0]!r}.")
        return Frame(*masses, "--source-frame")
    refuse_placeholder(known)
    if (own := own_redshift(known, settings)) is None:
        raise GwradiusError(
            f"Source-frame masses are needed, and there is no redshift or distance to go with "
            f"{' and '.join(names)}. Pass {option('redshift', 'Z')} if that is in the detector "
            f"frame, or {declared} if it is in the source frame."
        )
    redshift, parameter = own
    if parameter == "redshift":
        check_redshift()
    scale = blockwise(lambda z: np.where(z >= 0, 1 / (1 + z), np.nan), redshift)
    source = masses[0] * scale, masses[1] * scale
    if parameter == DISTANCE:
        return Frame(
            *source, "the file's distance", cosmology.describe(_cosmology(known, settings))
        )
    return Frame(*source, f"the file's {parameter}")


@np.errstate(all="ignore")
def source_masses(known: Parameters, settings: Settings) -> Frame:
    """Use the given or the host's redshift, else the file's source masses, redshift or distance."""
    if settings.redshift is None:
        frame = _from_file(known, settings)
    else:
        frame = _at_given_redshift(known, settings, settings.redshift)
    if settings.cosmology and frame.cosmology is None:
        redshift_at(1.0, settings.cosmology)  # Refuses a wrong name all the same.
        note = f"The given cosmology was not used: the masses follow from {frame.redshift_source}."
        return frame._replace(notes=(*frame.notes, note))
    return frame
