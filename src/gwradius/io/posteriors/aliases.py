"""What other tools call bilby's parameters, and what users say that their columns mean."""

from collections.abc import Collection, Iterable, Mapping

from gwradius._support.layout import listing
from gwradius.columns import unit_of
from gwradius.errors import GwradiusError, option
from gwradius.io.files.names import SKIP, SOLAR_MASS, Vocabulary, simplified

ColumnsOption = str | Iterable[str] | Mapping[str, str] | None

# A # stands for the star, 1 or 2. Letter case, spaces and punctuation do not matter.
_ALIASES = {
    "mass_#": "m# m#_detector_frame m#_det mass_#_det mass_#_detector",
    "mass_#_source": "m#_source m#_source_frame m#_src srcmass# mass_#_src",
    "chirp_mass": "mc mchirp mc_det chirp_mass_detector",
    "chirp_mass_source": "mc_source mchirp_source srcmchirp mc_src",
    "total_mass": "mtotal mtot",
    "total_mass_source": "mtotal_source mtot_source srcmtotal",
    "mass_ratio": "q",
    "inverted_mass_ratio": "",
    "symmetric_mass_ratio": "eta",
    "lambda_#": "lam# tidal_deformability_# \N{GREEK SMALL LETTER LAMDA}#",
    "lambda_tilde": "lambdat lam_tilde",
    "delta_lambda_tilde": "dlambdat dlam_tilde delta_lam_tilde dlambda_tilde",
    "lambda_symmetric": "",
    "lambda_antisymmetric": "",
    "lambdasym": "",
    "host_redshift": "",
    "redshift": "z",
    "luminosity_distance": "distance dist d_l d_luminosity",
    "log_distance": "",
    "geocent_time": "tc time geocent_end_time",
    "spin_#z": "a#z s#z",
    "chi_#": "",
    "chi_eff": "effective_spin",
    "a_#": "spin# spin#_a a_spin#",
    "tilt_#": "spin#_polar tilt_spin#",
    "cos_tilt_#": "",
    "weights": "weight",
    "log_weights": "log_weight logwt logw ln_weights ln_weight",
}
_OTHER_UNITS = {"Gpc": ("Mpc", 1e3), "kpc": ("Mpc", 1e-3), "deg": ("rad", 0.017453292519943295)}
"""Units that a heading may state, each with our unit and the factor to it."""

VOCABULARY = Vocabulary(
    {
        name.replace("#", star): others.replace("#", star)
        for name, others in _ALIASES.items()
        for star in "12"
    },
    SOLAR_MASS | {"Mpc": "", "Gpc": "", "kpc": "", "rad": "", "deg": "degrees"},
)


def meaning(name: str) -> str | None:
    """Give bilby's name for a column that gwradius can use, or None."""
    heading = VOCABULARY.heading(name)
    if heading is None:
        return None
    unit = _OTHER_UNITS[heading.unit][0] if heading.unit in _OTHER_UNITS else heading.unit
    return heading.meaning if unit in ("", unit_of(heading.meaning)) else None


def states_unit(name: str) -> bool:
    """Tell whether the name of a usable column ends in a unit."""
    heading = VOCABULARY.heading(name)
    return bool(heading and heading.unit)


def unit_factor(name: str, parameter: str) -> float:
    """Give the factor from the unit that ends a column's name, such as Gpc, to the parameter's."""
    for unit, (ours, factor) in _OTHER_UNITS.items():
        if ours == unit_of(parameter) and simplified(name).endswith(unit.lower()):
            return factor
    return 1.0


def spellings(names: Iterable[str], stated: Mapping[str, str]) -> dict[str, str]:
    """Find the column that holds each usable parameter.

    A `stated` meaning (column to parameter) comes first, then bilby's own name, then the
    alias that the table lists first.
    """
    names = list(names)
    found = {to: name for name, to in stated.items() if name in names and to != SKIP}
    known = {name: to for name in names if name not in stated and (to := meaning(name))}
    for name in sorted(known, key=lambda name: (known[name] != name, VOCABULARY.rank(name))):
        found.setdefault(known[name], name)
    return found


def tool_meanings(names: Collection[str]) -> dict[str, str]:
    """Give the meanings that are particular to the tool whose columns these are.

    A tool is known by its columns, since its samples are often copied into other formats.
    """
    spelled = {simplified(name): name for name in names}
    meanings: dict[str, str] = {}
    if "deltalogl" in spelled or {"logl", "logprior"} <= spelled.keys():
        meanings |= lalinference_meanings(names)
    if is_rift(names):
        meanings |= {spelled[key]: SKIP for key in ("p", "ps") if key in spelled}  # Priors.
    if "dluminosity" in spelled or "lnq" in spelled:  # cogwheel. Elsewhere L1 is a detector.
        meanings |= {f"l{star}": f"lambda_{star}" for star in "12" if f"l{star}" in names}
    return meanings


def lalinference_meanings(names: Collection[str]) -> dict[str, str]:
    """Give the meanings of LALInference's columns.

    Its ``logw`` is left over from nested sampling, whose weights have been used to draw the
    rows. With aligned spins it has no tilts, and ``a_spin1`` carries the sign.
    """
    found = spellings(names, {})
    meanings = {name: SKIP for name in names if simplified(name) == "logw"}
    for star in "12":
        oriented = {f"tilt_{star}", f"cos_tilt_{star}", f"spin_{star}z"} & found.keys()
        if f"a_{star}" in found and not oriented:
            meanings[found[f"a_{star}"]] = f"spin_{star}z"
    return meanings


def is_rift(names: Iterable[str]) -> bool:
    """Tell whether these are the columns of one of RIFT's tables."""
    return {"lnl", "p", "ps"} <= set(map(simplified, names))


def parse_columns(columns: ColumnsOption) -> tuple[tuple[str, ...] | None, dict[str, str]]:
    """Split the `columns` option into names for a headerless file, or meanings of named ones."""
    if columns is None:
        return None, {}
    if not isinstance(columns, Mapping):
        parts = [p.strip() for p in (columns.split(",") if isinstance(columns, str) else columns)]
        pairs = [[side.strip() for side in part.rsplit("=", 1)] for part in parts if "=" in part]
        if not pairs:
            numbered = enumerate(parts, 1)
            return tuple(f"column_{i}" if p.lower() == SKIP else p for i, p in numbered), {}
        if len(pairs) < len(list(filter(None, parts))):
            raise GwradiusError(
                f"{option('columns')} takes either NAME,NAME,... or THEIRS=OURS,... not a mix."
            )
        columns = dict(pairs)
    return None, {name: str(to) for name, to in columns.items()}


def check_stated(stated: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """Give the user's meanings as column to parameter, whichever way round each was typed."""
    names, typed = list(names), option("columns")
    result: dict[str, str] = {}
    for left, right in stated.items():
        if left not in names and right in names:
            left, right = right, left
        if left not in names:
            raise GwradiusError(f"{typed} names {left!r}, but its columns are: {listing(names)}.")
        parameter = SKIP if right.lower() == SKIP else meaning(right)
        if parameter is None:
            choices = ", ".join([*VOCABULARY.meanings, SKIP])
            raise GwradiusError(f"{typed} maps {left!r} to {right!r}. Use one of: {choices}.")
        if unit_factor(right, parameter) != unit_factor(left, parameter) and states_unit(right):
            raise GwradiusError(
                f"{typed} takes no units. Put the unit in the column's own name, as in {right!r}."
            )
        if parameter != SKIP and parameter in result.values():
            raise GwradiusError(f"{typed} maps two columns to {parameter}.")
        result[left] = parameter
    return result
