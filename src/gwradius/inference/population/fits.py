"""Fitting the mergers of a catalogue: all are checked first, and each fit is cached."""

import hashlib
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace as revise

from gwradius._support.paths import cache_folder, exists, stem
from gwradius._support.workers import Progress, run_threads
from gwradius.constants import __version__
from gwradius.errors import GwradiusError, GwradiusWarning, naming
from gwradius.inference.duplicates import Signature, signature
from gwradius.inference.events.catalogue import Checked
from gwradius.inference.events.event import Origin
from gwradius.inference.events.sources import Source
from gwradius.inference.population.member import Member, fit_member
from gwradius.inference.population.own_prior import own_prior
from gwradius.io.posteriors import sidecar
from gwradius.pipeline.jobs import Attempt, each_file
from gwradius.record import Settings
from gwradius.sampling.prior import FLAT, FLAT_TILDE
from gwradius.sampling.stored import read_prior_file

FIT_VERSION = 1
"""Raise it when a fit changes, so that cached ones are made again."""
_MOST_NAMED = 10


class Entry(Struct, frozen=True):
    """One merger of a catalogue."""

    label: str | None
    """None if it is the file's name, which is no part of the content."""
    signature: Signature
    origin: Origin
    member: Member | None
    """None until it is fitted."""
    warnings: tuple[str, ...] = ()

    def label_in(self, source: Source) -> str:
        """Give the event's own label."""
        return self.label or stem(source.path or "")


@dataclass(frozen=True)
class Workers:
    """Where the work on each merger runs."""

    processes: int | None
    """None for as many as pay off."""
    scheduler: str | None
    threads: int
    progress: Progress

    def each(
        self, name: str, function: Callable[[Source], Entry], sources: Sequence[Source]
    ) -> Iterator[Attempt]:
        """Run one step for all `sources`, by the code that converts many files."""
        paths = [source.path or Path(getattr(source.samples, "label", "")) for source in sources]
        tasks = list(map(_anchored, sources)) if self.scheduler else sources
        with self.progress(name, len(sources)) as advance:
            for attempt in each_file(
                function, tasks, paths, jobs=self.processes, scheduler=self.scheduler
            ):
                advance(1)
                yield attempt


def _anchored(source: Source) -> Source:
    """Make its paths absolute, since a cluster's workers run elsewhere."""
    prior, samples = source.sampling_prior, source.samples
    return replace(
        source,
        samples=samples.absolute() if isinstance(samples, Path) else samples,
        sampling_prior=str(Path(prior).absolute()) if prior and exists(prior) else prior,
    )


def _reduce(settings: Settings, source: Source, *, fit: bool) -> Entry:
    post = source.read()
    name = str(source.samples) if isinstance(source.samples, Path) else post.label
    checked = Checked.of(source, post, settings, name)
    with naming(name):
        priors = dict(post.priors)
        if source.sampling_prior not in (None, FLAT, FLAT_TILDE):
            priors = _restated(priors, read_prior_file(str(source.sampling_prior)))
        prior = own_prior(checked.inputs, priors)
        member = fit_member(checked.usable, prior) if fit else None
    label = None if source.path and post.label == stem(source.path) else post.label
    return Entry(label, signature(post.label, checked.inputs), checked.origin, member)


def _restated(stored: dict[str, Any], stated: dict[str, Any]) -> dict[str, Any]:
    """Let a prior file replace the stored priors on the masses, or on the distance, as a whole."""
    for words in (("mass",), ("distance", "redshift")):
        if any(w in n and p.kind != "Constraint" for n, p in stated.items() for w in words):
            stored = {n: p for n, p in stored.items() if not any(w in n for w in words)}
    return stored | stated


class Fits:
    """The entries of a catalogue. Making it checks every merger that is not in the cache."""

    def __init__(self, sources: Sequence[Source], settings: Settings, workers: Workers) -> None:
        self._sources, self._settings, self._workers = sources, settings, workers
        self._paths = list(run_threads(self._cache_path, sources, jobs=workers.threads))
        self._found = [_cached(path) for path in self._paths]
        self._run("Checking events", fit=False)

    @property
    def entries(self) -> list[Entry]:
        """One for each source."""
        return [entry for entry in self._found if entry]

    def fit(self) -> None:
        """Give every entry its member, and repeat what the readers warned of."""
        self._run("Fitting events", fit=True)
        messages = list(dict.fromkeys(text for entry in self.entries for text in entry.warnings))
        for message in _first(messages, "warnings"):
            warnings.warn(message, GwradiusWarning, stacklevel=4)

    def _run(self, name: str, *, fit: bool) -> None:
        left = [place for place, entry in enumerate(self._found) if not (entry and entry.member)]
        reduce = partial(_reduce, self._settings, fit=fit)
        attempts = self._workers.each(name, reduce, [self._sources[place] for place in left])
        errors: list[str] = []
        for place, (entry, messages) in zip(left, attempts, strict=True):
            if entry is None:
                errors += messages
                continue
            self._found[place] = entry = revise(entry, warnings=tuple(messages))
            if fit:
                _keep(entry, self._paths[place])
        if errors:
            heading = f"Of the {len(self._sources)} events, {len(errors)} cannot be used:"
            lines = [heading, *_first(errors, "errors")] if len(self._sources) > 1 else errors
            raise GwradiusError("\n".join(lines))

    def _cache_path(self, source: Source) -> Path | None:
        """Name the file of a fit after all that the fit depends on. None if that is unreadable."""
        samples, prior, settings = source.samples, source.sampling_prior, self._settings
        asked = (FIT_VERSION, __version__, settings.source_frame, settings.cosmology)
        digest = hashlib.sha256(ascii((asked, replace(source, samples=Path()))).encode())
        files = [Path(prior)] if prior and exists(prior) else []
        if isinstance(samples, Path):
            files += [samples, *filter(exists, [sidecar.beside(samples)])]
        else:
            described = (samples.label, samples.priors, samples.injection, samples.cosmology)
            marks = (samples.record, samples.skipped, samples.marginalised_distance, list(samples))
            digest.update(ascii((described, marks)).encode())
            for values in (samples.weights, *(samples[name] for name in samples)):
                digest.update(b"" if values is None else np.asarray(values).tobytes())
        try:
            for path in files:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError:
            return None
        key = digest.hexdigest()[:32]
        return cache_folder() / "events" / key[:2] / key[2:]


def _first(lines: list[str], kind: str) -> list[str]:
    more = len(lines) - _MOST_NAMED
    return lines if more <= 0 else [*lines[:_MOST_NAMED], f"There are {more} more {kind}."]


def _keep(entry: Entry, path: Path | None) -> None:
    """Store a fit behind its checksum, which exposes a file that was cut short."""
    content = msgspec.msgpack.encode(entry, enc_hook=_plain)
    if path:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(zlib.crc32(content).to_bytes(4) + content)


def _plain(item: Any) -> Any:
    if isinstance(item, np.ndarray):
        return item.dtype == np.float32, item.shape, item.tobytes()
    return item.item()


def _array(_: type, stored: Any) -> Any:
    is_single, shape, content = stored
    return np.frombuffer(content, np.float32 if is_single else float).reshape(shape)


_DECODER = msgspec.msgpack.Decoder(Entry, dec_hook=_array)


def _cached(path: Path | None) -> Entry | None:
    with suppress(OSError, msgspec.DecodeError):
        stored = path.read_bytes() if path else b""
        if zlib.crc32(stored[4:]).to_bytes(4) == stored[:4]:
            return _DECODER.decode(stored[4:])
    return None
