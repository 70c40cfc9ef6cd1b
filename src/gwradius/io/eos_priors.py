"""Reading a prior over equations of state from TOML."""

import tomllib
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from gwradius._support.documents import check_version
from gwradius._support.paths import name_or_file, priors_folder
from gwradius._support.types import PathLike
from gwradius.errors import GwradiusError, naming
from gwradius.io.eos_tables.installed import named_table
from gwradius.tov.families import FAMILIES, Family, Range
from gwradius.tov.prior import Component, EosPrior

VERSION = 1
MOST_BYTES = 100_000

_Radius = Annotated[float, Meta(ge=0, le=100)]


class _Cuts(msgspec.Struct):
    min_max_mass: Annotated[float, Meta(ge=0, le=5)] = 0.0
    radius_1p4: tuple[_Radius, _Radius] | None = None


class _Section(msgspec.Struct, kw_only=True):
    """What the section of every family may hold, besides its parameters."""

    weight: Annotated[float, Meta(ge=1e-9, le=1e9)] = 1.0
    crust: str | Annotated[list[str], Meta(min_length=1)] = "SLY4"
    max_sound_speed: Annotated[float, Meta(ge=0.1)] = 1.0


def eos_prior_names() -> list[str]:
    """List the shipped priors."""
    return sorted(path.stem for path in (priors_folder() / "eos").glob("*.toml"))


def load_eos_prior(source: PathLike) -> EosPrior:
    """Load a prior over equations of state (EOSs), to draw a bank from.

    Parameters
    ----------
    source
        The name of a shipped prior, in any letter case: flexible, metamodel, spectral, polytrope,
        sound-speed, hybrid or mixed. Or the path of a TOML file like those in ``priors/eos/``.

    Returns
    -------
    EosPrior
        What `gwradius.draw_bank` and `gwradius.infer` take.

    Examples
    --------
    >>> import gwradius as gr
    >>> gr.load_eos_prior("spectral")
    <EosPrior spectral: 4 dimensions, maximum mass >= 1.4 Msun>
    """
    found = name_or_file(source, eos_prior_names(), "EOS prior")
    path = found if isinstance(found, Path) else priors_folder() / "eos" / f"{found}.toml"
    if path.stat().st_size > MOST_BYTES:
        raise GwradiusError(f"{path} is over {MOST_BYTES:,} bytes, too large for an EOS prior.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise GwradiusError(f"{path} is not UTF-8 text. Save the TOML file as UTF-8.") from error
    except OSError as error:
        raise GwradiusError(f"Cannot read {path} as an EOS prior: {error.strerror}.") from error
    with naming(path):
        return parse_eos_prior(text, name=path.stem)


load_prior = load_eos_prior
"""The name under which version 0.1 documents it."""


def parse_eos_prior(text: str, *, name: str) -> EosPrior:
    """Build the prior that some TOML defines, such as the text stored in a bank's recipe."""
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise GwradiusError(f"it is not TOML: {error}") from error
    version = next((value for key, value in document.items() if key.lower() == "version"), VERSION)
    check_version(1 if version == 1.0 else version, VERSION, "EOS prior")
    top = _known_keys(document, ["version", *_Cuts.__struct_fields__, *FAMILIES], "the top level")
    cuts = _convert(_as_pairs(top, ["radius_1p4"]), _Cuts, "the top level")
    components = tuple(
        part for key in FAMILIES if key in top for part in _components(FAMILIES[key], top[key])
    )
    if not components:
        raise GwradiusError(f"it names no family. Add one of [{'], ['.join(FAMILIES)}].")
    radii = cuts.radius_1p4 and _ordered(cuts.radius_1p4, "radius_1p4")
    return EosPrior(name, text, components, cuts.min_max_mass, radii)


@cache
def _section_type(name: str) -> type[_Section]:
    """Build the type of a family's section: each parameter is a pair within its limits."""
    family, fields = FAMILIES[name], []
    for key, (low, high) in family.limits.items():
        number: Any = Annotated[float, Meta(ge=low, le=high)]
        fields.append((key, tuple[number, number]))
    return msgspec.defstruct(name, fields, bases=(_Section,), kw_only=True)  # type: ignore[return-value]


def _components(family: Family, given: object) -> Iterator[Component]:
    where, kind = f"[{family.name}]", _section_type(family.name)
    if not isinstance(given, dict):
        raise GwradiusError(f"{family.name} must be one section, headed {where}.")
    stated = {**family.defaults, **_known_keys(given, kind.__struct_fields__, where)}
    section = _convert(_as_pairs(stated, family.limits), kind, where)
    ranges = {key: _ordered(getattr(section, key), f"{where} {key}") for key in family.limits}
    listed = [section.crust] if isinstance(section.crust, str) else section.crust
    crusts = [name.upper() for name in listed]
    for crust in dict.fromkeys(crusts):
        table = named_table(crust)
        if table.surface_energy:
            raise GwradiusError(f"{where} crust {crust} is self-bound, so it has no crust to lend.")
        weight = section.weight * (crusts.count(crust) / len(crusts))
        yield Component(family, table, ranges, weight, section.max_sound_speed)


def _as_pairs(section: dict[str, Any], keys: Collection[str]) -> dict[str, Any]:
    """Read a single number under one of `keys` as a range of no width."""
    single = [key for key in keys if key in section and not isinstance(section[key], list)]
    return section | {key: [section[key]] * 2 for key in single}


def _convert(section: dict[str, Any], kind: Any, where: str) -> Any:
    try:
        return msgspec.convert(section, kind)
    except msgspec.ValidationError as error:
        raise GwradiusError(
            f"in {where}: {error}. A parameter is one number or [low, high], with decimal points "
            "and without quotes."
        ) from None


def _known_keys(section: dict[str, Any], known: Collection[str], where: str) -> dict[str, Any]:
    """Give the section under our own spelling of its keys."""
    spellings = {key.lower().replace("-", "_"): key for key in known}
    result = {}
    for typed, value in section.items():
        plain = typed.strip().lower().replace("-", "_")
        if plain not in spellings:
            close = get_close_matches(plain, known, 1)
            hint = f"Did you mean {close[0]}?" if close else f"It takes {', '.join(known)}."
            raise GwradiusError(f"{where} has the unknown key {typed}. {hint}")
        if spellings[plain] in result:
            raise GwradiusError(f"{where} gives {spellings[plain]} twice. Remove one.")
        result[spellings[plain]] = value
    return result


def _ordered(value: Range, name: str) -> Range:
    low, high = value
    if low > high:
        raise GwradiusError(f"{name} is [{low:g}, {high:g}]; give the lower end first.")
    return low, high
