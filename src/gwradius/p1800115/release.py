"""The GW170817 radius samples of LIGO-P1800115: finding, downloading and reading them."""

import hashlib
import re
import shutil
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gwradius._support.paths import cache_folder
from gwradius._support.types import Array, PathLike
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.fit import Citation
from gwradius.io.files.atomic import atomic_output

PAGE = "https://dcc.ligo.org/LIGO-P1800115/public"
CITATION = Citation(
    "Abbott2018",
    "Abbott, B. P. and others",
    "GW170817: Measurements of neutron star radii and equation of state",
    2018,
    "1805.11581",
)

_COLUMNS = {
    "mass_1": "m1_source_frame_Msun",
    "mass_2": "m2_source_frame_Msun",
    "lambda_1": "Lambda1",
    "lambda_2": "Lambda2",
    "radius_1": "Radius1_km",
    "radius_2": "Radius2_km",
}
_LARGEST_FILE = 5_000_000


@dataclass(frozen=True)
class Release:
    """One of the release's three sets of samples."""

    key: str
    title: str
    file: str
    address: str | None
    """The folder that it is published in, if that is known."""
    sha256: str
    pattern: str
    """Matches its file's name, for a copy whose bytes differ."""


ANALYSES = (
    Release(
        "eos_insensitive",
        "EOS-insensitive",
        "EoS-insensitive_posterior_samples.dat",
        "https://dcc.ligo.org/public/0152/P1800115/012/",
        "de783cf3d71bd7a00508691dacbb649b92e4297659087f0acd65221b5bb5ef4c",
        r"eos.insensitive",
    ),
    Release(
        "parametrized_max_mass",
        "Parametrized EOS, M_max >= 1.97",
        "Parametrized-EoS_maxmass_posterior_samples.dat",
        "https://dcc.ligo.org/public/0152/P1800115/005/",
        "7749a04db0565ecc81a4399e89a66d308cdb4012b0075e55a56e73d3e8b12594",
        r"parametrized.eos.maxmass",
    ),
    Release(
        "parametrized",
        "Parametrized EOS, no mass limit",
        "Parametrized-EoS_posterior_samples.dat",
        None,
        "fd94fe2011cae5722775f8a72b2e88f80076bdf6e6208f10299f3a82f9401cb0",
        r"parametrized.(eos.posterior|(eos.)?no.?maxmass)",
    ),
)


def cache() -> Path:
    """Tell where `download` and `adopt` keep the files."""
    return cache_folder() / "p1800115"


def find(folder: PathLike | None = None) -> dict[Release, Path]:
    """Find the release's files, by checksum or else by name, in a folder or the cache."""
    place = cache() if folder is None else Path(folder)
    found = {}
    try:
        files = [p for p in sorted(place.iterdir()) if p.is_file()] if place.is_dir() else []
        sums = {_sha256(p): p for p in files if p.stat().st_size < _LARGEST_FILE}
    except OSError as error:
        raise GwradiusError(f"Cannot read {error.filename}: {error.strerror}.") from error
    for analysis in ANALYSES:
        named = [p for p in files if re.match(analysis.pattern, p.name, re.IGNORECASE)]
        if analysis.sha256 in sums:
            found[analysis] = sums[analysis.sha256]
        elif named:
            found[analysis] = named[0]
            message = f"{named[0]} is named like a P1800115 file, but its checksum differs."
            warnings.warn(message, GwradiusWarning, stacklevel=2)
    if not found:
        raise GwradiusError(
            f"Found no LIGO-P1800115 samples in {place}. Run 'gwradius fetch' to download them, "
            f"or pass {option('folder')} with a folder that holds files such as {ANALYSES[0].file}."
        )
    return found


def read_samples(path: Path) -> dict[str, Array]:
    """Read both stars' source-frame masses, Lambdas and radii from one file."""
    from gwradius.io.files.table import numbers, read_table

    with path.open("rb") as file:
        headerless = file.read(64).lstrip()[:1].isdigit()
    table = read_table(path, names=list(_COLUMNS.values()) if headerless else None)
    if not set(table) >= set(_COLUMNS.values()):
        raise GwradiusError(
            f"{path} is not a P1800115 file, whose columns are {' '.join(_COLUMNS.values())}. "
            f"Get it again with 'gwradius fetch', or from {PAGE}."
        )
    samples = {ours: numbers(table, theirs) for ours, theirs in _COLUMNS.items()}
    if not all(np.isfinite(column).all() for column in samples.values()):
        raise GwradiusError(f"{path} has missing values. Get it again from {PAGE}.")
    return samples


def read_release(folder: PathLike | None = None) -> dict[Release, dict[str, Array]]:
    """Give the samples of each analysis that `find` finds. Nothing is downloaded."""
    return {analysis: read_samples(path) for analysis, path in find(folder).items()}


def download(analysis: Release, *, mirror: str | None = None) -> Path:
    """Download one file into the cache, unless a sound copy is there, and verify its checksum."""
    import pooch

    address = f"{(mirror or analysis.address or PAGE).rstrip('/')}/{analysis.file}"
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")
    try:
        return Path(
            pooch.retrieve(
                address,
                f"sha256:{analysis.sha256}",
                fname=analysis.file,
                path=_writable_cache(),
                downloader=pooch.HTTPDownloader(timeout=30),
            )
        )
    except GwradiusError:
        raise
    except (OSError, ValueError) as error:
        if isinstance(error, OSError):
            status = getattr(getattr(error, "response", None), "status_code", None)
            reason = f"the server answered {status}" if status else type(error).__name__
        else:
            reason = "its checksum is wrong, so it was discarded"
        raise GwradiusError(
            f"Could not download {address}: {reason}. Try again later, or save the files from "
            f"{PAGE} and run 'gwradius fetch --folder FOLDER'."
        ) from error
    finally:
        logger.setLevel(level)


def adopt(folder: PathLike) -> dict[Release, Path]:
    """Copy the release's files from a folder into the cache, once all prove readable."""
    found = find(folder)
    for path in found.values():
        read_samples(path)
    for analysis, path in found.items():
        with atomic_output(_writable_cache() / analysis.file, force=True) as scratch:
            shutil.copyfile(path, scratch)
    return {analysis: cache() / analysis.file for analysis in found}


def _writable_cache() -> Path:
    try:
        cache().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GwradiusError(
            f"Cannot create {cache()}: {error.strerror}. Set GWRADIUS_CACHE to another folder."
        ) from error
    return cache()


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
