"""Fitted likelihoods as versioned JSON documents: the form in which the built-in ones ship."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from gwradius._support.documents import check_version
from gwradius._support.paths import DATA
from gwradius.inference.duplicates import Pulsar, Signature
from gwradius.inference.likelihood.tidal import TidalLikelihood
from gwradius.inference.likelihood.xray import XrayLikelihood

VERSION = 1
FOLDER = DATA / "constraints"
"""``examples/fit_constraints.py`` rebuilds what it holds."""


class Document(Struct, frozen=True, kw_only=True):
    """What every such document has."""

    version: int = VERSION
    source: str
    """The data that it was computed from, in words."""


class StoredEvent(Document, frozen=True):
    """An event's likelihood, and what tells the event from others."""

    likelihood: TidalLikelihood
    signature: Signature


class StoredPulsar(Document, frozen=True):
    """An X-ray pulsar's likelihood, and what tells the pulsar from others."""

    likelihood: XrayLikelihood
    signature: Pulsar


class ChiralBand(Document, frozen=True):
    """The lowest and highest pressure in MeV/fm^3, at baryon densities in fm^-3."""

    density: list[float]
    low: list[float]
    high: list[float]


Kind = TypeVar("Kind", bound=Document)


def _plain(item: Any) -> Any:
    if isinstance(item, np.ndarray) and item.dtype.kind == "f":
        rounded = [float(f"{value:.7g}") for value in item.ravel()]
        return np.reshape(rounded, item.shape).tolist()
    return item.tolist()


def encode(document: Document) -> bytes:
    """Write a document, with its arrays to seven figures."""
    return msgspec.json.encode(document, enc_hook=_plain) + b"\n"


def decode(text: bytes, kind: type[Kind]) -> Kind:
    """Read what `encode` wrote."""
    document = msgspec.json.decode(text, type=kind, dec_hook=lambda _, items: np.array(items))
    check_version(document.version, VERSION, "stored likelihood")
    return document


def path_of(name: str) -> Path:
    """Give the file of a built-in constraint."""
    return FOLDER / f"{name}.json"


def shipped(name: str, kind: type[Kind]) -> Kind:
    """Read the document of a built-in constraint."""
    return decode(path_of(name).read_bytes(), kind)
