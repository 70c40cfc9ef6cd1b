"""The record of what gwradius did to some samples, and its one way to and from JSON.

docs/architecture.md describes each part.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from msgspec import Struct

from gwradius._support.documents import typed
from gwradius.constants import DEFAULT_RELATION, DEFAULT_SEED
from gwradius.errors import GwradiusError
from gwradius.fit import Citation

VERSION = 2
"""Version 1 lacks the sampling prior and the injected radii, which are worked out on use."""
KEY = "gwradius"
"""The name under which a file keeps the record."""

Cosmology = str | dict[str, Any]
"""An astropy name, or a class and its parameters."""


class Prior(Struct, frozen=True, array_like=True):
    """One bilby prior as inert data, such as ``Prior("Uniform", {"minimum": 0, "maximum": 5})``."""

    kind: str
    arguments: dict[str, Any]

    @property
    def fixed_value(self) -> float | None:
        """The value at which the parameter was held, if it was."""
        peak = self.arguments.get("peak") if self.kind == "DeltaFunction" else None
        return peak if isinstance(peak, int | float) else None


@dataclass(frozen=True)
class Settings:
    """The options of `gwradius.convert`, once `make_settings` has checked them."""

    relation: Any = DEFAULT_RELATION
    """A name or a path. Outside a record it may also be a `Fit`."""
    redshift: float | None = None
    source_frame: bool = False
    cosmology: Cosmology | None = None
    sampling_prior: str | None = None
    seed: int = DEFAULT_SEED
    disk: bool = True
    disk_models: tuple[str, ...] = ()
    ejecta: bool = False
    max_mass_prior: tuple[float, float] | None = None
    bh_spin: float | None = None
    flat_radius_prior: bool = False


class SamplingPrior(Struct, frozen=True):
    """The prior on the tides that a run was made under, and how it is known."""

    source: Literal["stored", "stated", "draws", "assumed", "unknown"]
    """Stored in the file; stated by the user; flat, as the file's draws from it or else the
    samples themselves bear out; or none of these."""
    priors: dict[str, Prior] = {}
    """On the tides and on sampled radii, with the constraints on them."""
    tied: str | None = None
    """Why the two Lambdas are not independent parameters, as a clause."""
    open_ended: bool = False
    """Whether the priors are flat ones whose upper end is not on record."""
    doubt: str | None = None
    """Why the prior is unknown, as a clause."""


class RemnantRecord(Struct, frozen=True):
    """The models behind the disk and ejecta columns."""

    models: dict[str, tuple[str, ...]] = {}
    """The members of each quantity's ensemble. Empty if there are no such columns."""
    requested: tuple[str, ...] = ()
    """The names or files that the user gave for the disk."""
    rejected: dict[str, str] = {}
    """The faults of members that failed vetting."""
    max_mass_prior: tuple[float, float] | None = None
    """None if each row has its own maximum mass, or if the record was lost."""
    bh_spin: float | None = None
    thresholds: tuple[str, ...] = ()
    """The models behind the probability of prompt collapse. Format 1 had ``bauswein2013``."""


class BayesFactor(Struct, frozen=True):
    """One named equation of state against the best of them."""

    eos: str
    radius_1p4: float | None
    max_mass: float
    ln_bayes_factor: float | None
    error: float | None
    upper_limit: bool
    notes: tuple[str, ...] = ()


class Band(Struct, frozen=True):
    """The 5, 25, 50, 75 and 95% points of the radius (rows) at each mass."""

    mass: list[float]
    prior: list[list[float | None]]
    posterior: list[list[float | None]]
    reach: list[float | None] = []
    """The fraction of the posterior's curves that have a star of each mass."""


class DensityBand(Struct, frozen=True):
    """The same points of the pressure or the speed of sound, at each baryon density in fm^-3."""

    density: list[float]
    prior: list[list[float | None]]
    posterior: list[list[float | None]]


class Step(Struct, frozen=True):
    """The result once one more constraint is added to those before it."""

    name: str
    intervals: dict[str, list[float | None]]
    """The 5, 50 and 95% points of the columns of the equation of state."""
    effective_size: float
    log_evidence: float
    band: Band
    density_bands: dict[str, DensityBand]


class Rank(Struct, frozen=True):
    """One of the user's own equations of state."""

    eos: str
    probability: float
    ln_bayes_factor: float | None
    """Against the one with the highest likelihood. None if it is ruled out."""
    radius_1p4: float | None
    max_mass: float


class PopulationRecord(Struct, frozen=True):
    """The distribution of masses that was inferred with the equation of state."""

    shape: str
    fixed: dict[str, float]
    selection: str
    """In words."""
    rate_evolution: float
    events: int
    mass: list[float]
    density: list[list[float | None]]
    """The 5, 25, 50, 75 and 95% points (rows) of p(m) of both stars together, at each mass."""
    log_likelihood_error: float
    """The Monte Carlo error of the summed ln L."""
    sampling_error: float
    """How far such errors move the result, in its standard deviations."""


class InferenceRecord(Struct, frozen=True):
    """What `gwradius.infer` was given, and what it found besides the samples."""

    eos_prior: str
    min_max_mass: float
    events: int
    pulsars: tuple[tuple[float, float], ...]
    xray: tuple[str, ...]
    curves: int
    effective_size: float
    information_bits: float
    prior: dict[str, list[float | None]]
    """The 5, 50 and 95% points of some columns under the prior."""
    band: Band
    bayes_factors: tuple[BayesFactor, ...]
    # Version 1 has none of the rest.
    constraints: tuple[str, ...] = ()
    """The name of every constraint, the events included."""
    citations: tuple[Citation, ...] = ()
    log_evidence: float | None = None
    log_evidence_error: float | None = None
    density_bands: dict[str, DensityBand] = {}
    """Of ``pressure`` and ``sound_speed_squared``, if the curves have matter."""
    parameters: tuple[str, ...] = ()
    """The columns that hold parameters of the family or of a constraint."""
    quoted_parameters: tuple[str, ...] = ()
    """Those of them that the printed summary has."""
    steps: tuple[Step, ...] = ()
    ranking: tuple[Rank, ...] = ()
    """The most probable of the user's own equations of state."""
    withheld: str | None = None
    """Why no interval is quoted, in sentences."""
    notes: tuple[str, ...] = ()
    curves_id: str | None = None
    """What the saved curves that belong to this result have as ``id`` in their recipe."""
    population: PopulationRecord | None = None
    has_stars: bool = True
    """False if the events were too many to keep the rows of each."""


class Record(Struct, frozen=True):
    """What gwradius did. `Posterior.provenance` is its view as a dict."""

    method: Literal["relation", "common_eos"] = "relation"
    version: str | None = None
    """Of gwradius. None, like `settings`, for our columns in a table that lost its record."""
    relation: str | None = None
    seed: int | None = None
    redshift_source: str | None = None
    cosmology: str | None = None
    exact_radii: bool = False
    settings: Settings | None = None
    sampling_prior: SamplingPrior | None = None
    columns: tuple[str, ...] = ()
    """Those that were added."""
    reweighted: bool = False
    """Whether the weights hold ``flat_radius_factor``."""
    spellings: dict[str, str] = {}
    injected: dict[str, float] = {}
    """The added columns at the injection, with no error drawn."""
    notes: tuple[str, ...] = ()
    remnant: RemnantRecord = RemnantRecord()
    inference: InferenceRecord | None = None

    def as_dict(self) -> dict[str, Any]:
        """Give the record as JSON data."""
        view: dict[str, Any] = json.loads(to_json(self))
        return view


class Receipt(Struct, frozen=True):
    """What the command was asked for and what it printed, so that a rerun need do neither."""

    input_name: str | None
    request: str
    """A fingerprint of the input, the options, the models and the release."""
    summary: dict[str, Any] = {}


class StoredRecord(Struct, frozen=True):
    """What a file keeps of one analysis: the record, and what another format would lose."""

    format: int = VERSION
    label: str | None = None
    provenance: Record | None = None
    priors: dict[str, Prior] = {}
    injection: dict[str, float] = {}
    cosmology: Cosmology | None = None
    marginalised_distance: bool = False
    skipped: tuple[str, ...] = ()
    receipt: Receipt | None = None


def to_json(record: object) -> str:
    """Write any of these types as one line. Priors may hold infinities, which Python reads."""
    return json.dumps(msgspec.to_builtins(record, enc_hook=_plain))


def _plain(item: Any) -> Any:
    if isinstance(item, Mapping):
        return dict(item)
    return item.tolist() if hasattr(item, "tolist") else str(item)


def from_json(text: str | None) -> StoredRecord:
    """Read a stored record of any version. None gives an empty one."""
    if text is None:
        return StoredRecord()
    try:
        data = json.loads(text)
        if data["format"] == 1:
            data = _from_version_1(data)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise GwradiusError(f"The gwradius record is damaged: {error}.") from None
    return typed(data, StoredRecord, "gwradius record", newest=VERSION, key="format")


def _from_version_1(data: dict[str, Any]) -> dict[str, Any]:
    provenance = data["provenance"]
    if not provenance:
        return data | {"provenance": None}
    receipt = {"input_name": None, "request": provenance.get("request")}
    reweighted = provenance.get("settings", {}).get("flat_radius_prior", False)
    return data | {
        "provenance": provenance | {"reweighted": reweighted},
        "receipt": receipt if receipt["request"] else None,
    }
