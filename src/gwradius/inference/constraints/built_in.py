"""The constraints that ship with the package, and the names that pick them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from gwradius.errors import GwradiusError, option
from gwradius.fit import Citation
from gwradius.inference.constraints import papers, theory
from gwradius.inference.constraints.constraint import Constraint
from gwradius.inference.constraints.stored import ChiralBand, StoredEvent, StoredPulsar, shipped
from gwradius.inference.defaults import BUILT_IN
from gwradius.inference.duplicates import Pulsar, Signature, Spread
from gwradius.inference.events.event import Event, event_without_samples
from gwradius.inference.likelihood.xray import XrayLikelihood
from gwradius.tov.matter import SATURATION

XRAY = {
    "J0030": papers.RILEY,
    "J0740": papers.SALMI,
    "J0437": papers.CHOUDHURY,
    "J0614": papers.MAUVIARD,
}
EVENTS = {"GW170817": papers.GWTC1, "GW190425": papers.GWTC21}
RADIO = (
    (Pulsar("J1614-2230", Spread(1.937, 0.014)), papers.AGAZIE),
    (Pulsar("J0740+6620", Spread(2.08, 0.07)), papers.FONSECA),
)
"""The heaviest pulsars with precise masses, in solar masses."""


@dataclass(frozen=True)
class XrayStar:
    """A pulsar whose mass and radius were measured."""

    signature: Pulsar
    likelihood: XrayLikelihood
    citations: tuple[Citation, ...] = ()

    @property
    def label(self) -> str:
        """Its name."""
        return self.signature.label


def requested(constraints: Any) -> list[str | Constraint]:
    """Read ``constraints=`` as built-in names in their own spelling, and the user's constraints."""
    is_one = isinstance(constraints, str) or not isinstance(constraints, Iterable)
    found: list[str | Constraint] = []
    for item in [constraints] if is_one and constraints is not None else constraints or ():
        if isinstance(item, str):
            found += [_spelling(part) for part in item.split(",") if part.strip()]
        elif isinstance(item, Constraint):
            found.append(item)
        elif callable(item):
            name = getattr(item, "__name__", "")
            found.append(Constraint(name if name.isidentifier() else "your function", item))
        else:
            raise GwradiusError(
                f"{option('constraints')} takes names, gr.Constraint objects and functions of a "
                f"bank, not {item!r:.80}."
            )
    if sum(isinstance(item, str) and item.startswith("chiral-eft") for item in set(found)) > 1:
        raise GwradiusError("chiral-eft is given twice, so it would count twice. Give it once.")
    return list(dict.fromkeys(found))


def _spelling(typed: str) -> str:
    name, colon, end = typed.strip().partition(":")
    known = {each.lower(): each for each in BUILT_IN}
    plain = name.lower().replace("_", "-").removeprefix("psr").lstrip(" -")
    # A pulsar may be given by its whole name, such as J0740+6620.
    plain = plain[:5] if plain[:5] in known and plain[5:6] in ("+", "-") else plain
    if plain not in known or (colon and plain != "chiral-eft"):
        close = get_close_matches(plain[:50], known, 1)
        hint = f"Did you mean {known[close[0]]}? " if close else ""
        raise GwradiusError(
            f"{typed.strip()[:80]} is no built-in constraint. {hint}"
            f"{option('constraints')} takes {', '.join(BUILT_IN)}."
        )
    return known[plain] + colon + end


def xray_star(name: str) -> XrayStar:
    """Load a NICER pulsar."""
    stored = shipped(name, StoredPulsar)
    return XrayStar(stored.signature, stored.likelihood, (XRAY[name],))


def event(name: str) -> tuple[Event, Signature]:
    """Load a merger, with what tells it from others."""
    stored = shipped(name, StoredEvent)
    note = f"The likelihood of {name} was fitted to {stored.source}."
    loaded = event_without_samples(name, stored.likelihood)
    return replace(loaded, notes=(note,), citations=(EVENTS[name],)), stored.signature


def of_theory(name: str) -> Constraint:
    """Load ``pqcd``, ``chiral-eft``, or ``chiral-eft:N``, which ends at N times saturation."""
    if name == "pqcd":
        return theory.perturbative_qcd()
    band = shipped("chiral-eft", ChiralBand)
    if ":" not in name:
        return theory.chiral_eft(band)
    try:
        end = float(name.partition(":")[2])
    except ValueError:
        end = 0
    if not 1 <= end <= 2:
        raise GwradiusError(
            f"{name} needs the density at which the theory ends, from 1 to 2 in units of "
            "saturation, as in chiral-eft:1.5."
        )
    return theory.chiral_eft(band, end * SATURATION)
