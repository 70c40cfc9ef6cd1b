"""Where the samples of each event are, and the options that belong to that event alone."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gwradius._support.checks import number_option
from gwradius._support.layout import listing
from gwradius._support.types import PathLike
from gwradius.constants import HIGHEST_REDSHIFT
from gwradius.errors import GwradiusError, GwradiusWarning, option
from gwradius.inference.defaults import MOST_EVENTS
from gwradius.io.event_options import read_event_options
from gwradius.io.files.containers import stem
from gwradius.io.posteriors.objects import as_posterior
from gwradius.io.posteriors.reading import open_posteriors
from gwradius.pipeline import folders
from gwradius.pipeline.frames import own_redshift
from gwradius.pipeline.inputs import Inputs, physical_inputs
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.settings import make_settings, settings_of
from gwradius.posterior import Posterior
from gwradius.record import Settings


@dataclass(frozen=True)
class Source:
    """One event, not yet read."""

    samples: Path | Posterior
    label: str | None = None
    """The analysis to use or, in a file of one, its new label."""
    shares_label: bool = False
    """Whether that one label was given for several events, and so renames none."""
    name: str | None = None
    """A new label in any case."""
    columns: str | None = None
    redshift: float | None = None
    shares_redshift: bool = False
    """Whether that one redshift was given for several events."""
    sampling_prior: str | None = None

    @property
    def path(self) -> Path | None:
        """The file that the samples are in, or were read from."""
        if isinstance(self.samples, Path):
            return self.samples
        return self.samples.origin.path if self.samples.origin else None

    def read(self) -> Posterior:
        """Give the samples."""
        post = self.samples if isinstance(self.samples, Posterior) else self._load(self.samples)
        return post.named(self.name) if self.name else post

    def _load(self, path: Path) -> Posterior:
        with open_posteriors(path, self.columns) as file:
            names = file.labels()
            if len(names) == 1:
                post = file.load(names[0])
                return post.named(self.label) if self.label and not self.shares_label else post
            if self.label:
                return file.load(file.labels([self.label])[0])
        raise GwradiusError(
            f"{path} holds {len(names)} analyses: {listing(names, 50)}. An event must "
            f"count only once, so pick its analysis with {option('label')}."
        )

    def inputs(self, post: Posterior, settings: Settings) -> Inputs:
        """Find the source-frame masses, tides and spins in what `read` gave."""
        if post.is_inferred:
            raise GwradiusError("it is already a common-EOS result. Give the original samples.")
        if self.redshift is not None and self.shares_redshift:
            _check_shared_redshift(post, settings, self.redshift)
        checked = make_settings(redshift=self.redshift, source_frame=settings.source_frame)
        found = physical_inputs(post, replace(settings, redshift=checked.redshift))
        # Any component may turn out to be a black hole, whose spin shapes the disk.
        spin_1z, spin_2z = map(found.known.aligned_spin, (1, 2))
        known = found.known
        chi_eff = known["chi_eff"] if "chi_eff" in known else None  # noqa: SIM401
        pair = replace(found.pair, spin_1z=spin_1z, spin_2z=spin_2z, chi_eff=chi_eff)
        return replace(found, pair=pair)


def files_in(paths: Sequence[Path], besides: Sequence[Any] = ()) -> tuple[list[Path], list[Path]]:
    """Replace each folder by its posteriors, and list the files there that are none.

    Files that options name (`besides`), and copies that ``convert`` made of others, are left out.
    """
    named = {folders.place_of(Path(path)) for path in besides if path}
    files, others = [], []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        listed, passed = folders.list_files([path])
        files += [f for f in folders.without_outputs(listed)[0] if folders.place_of(f) not in named]
        others += [f for f in passed if f.is_file() and folders.place_of(f) not in named]
    return files, others


def warn_of_others(others: Sequence[Path]) -> None:
    """Name the files of a folder that were not read."""
    if others:
        names = listing([path.name for path in others], 5)
        warnings.warn(
            f"Not read as events, for their endings: {names}.", GwradiusWarning, stacklevel=3
        )


def sources_of(
    events: Any,
    redshift: Any,
    sampling_prior: Any,
    table: PathLike | None = None,
    besides: Sequence[Any] = (),
) -> tuple[list[Source], list[Path]]:
    """Read the arguments of `gwradius.infer`. Files in a folder that are no events come second."""
    is_many = isinstance(events, Sequence | Iterator) and not isinstance(events, str)
    sources: list[Source] = []
    others: list[Path] = []
    for item in events if is_many else [] if events is None else [events]:
        if isinstance(item, str | os.PathLike):
            files, passed = files_in([Path(item)], [table, *besides])
            sources += map(Source, files)
            others += passed
        else:
            sources.append(item if isinstance(item, Source) else Source(as_posterior(item)))
        if len(sources) > MOST_EVENTS:
            raise GwradiusError(f"One analysis takes at most {MOST_EVENTS:,} events.")

    redshifts = _for_each(redshift, len(sources), "redshift")
    priors = _for_each(sampling_prior, len(sources), "sampling_prior")
    is_shared = len(sources) > 1 and redshift is not None and np.size(redshift) == 1
    sources = [
        replace(
            source,
            redshift=None if z is None else number_option("redshift", z, 0, HIGHEST_REDSHIFT),
            shares_redshift=is_shared,
            sampling_prior=prior and os.fspath(prior),
        )
        for source, z, prior in zip(sources, redshifts, priors, strict=True)
    ]
    return _with_table(sources, Path(table)) if table else sources, others


def _for_each(given: Any, count: int, keyword: str) -> list[Any]:
    single = isinstance(given, str | os.PathLike) or not np.iterable(given)
    values = [given] if single else list(given)
    if len(values) not in (1, count) or (given is not None and not count):
        raise GwradiusError(
            f"There are {count} events but {len(values)} values of {option(keyword)}. Give one for "
            "each event, in order, with - (None in Python) to keep an event's own."
        )
    return values * (count // len(values))


def _with_table(sources: list[Source], table: Path) -> list[Source]:
    """Apply each row of a table to the one event that it names."""
    places: dict[str, set[int]] = {}
    for place, source in enumerate(sources):
        path = source.path
        names = [str(path), path.name, stem(path)] if path else []
        for name in [*names, getattr(source.samples, "label", "")]:
            places.setdefault(name, set()).add(place)
    done: set[int] = set()
    for row in read_event_options(table):
        found = places.get(row.file, set())
        if len(found) != 1 or found <= done:
            problem = "has two rows" if len(found) == 1 else f"names {len(found)} of the events"
            raise GwradiusError(f"{table}: {row.file} {problem}. Each row must name one event.")
        done |= found
        (place,) = found
        old = sources[place]
        sources[place] = replace(
            old,
            label=row.label or old.label,
            shares_label=old.shares_label and not row.label,
            columns=row.columns or old.columns,
            redshift=old.redshift if row.redshift is None else row.redshift,
            shares_redshift=old.shares_redshift and row.redshift is None,
            sampling_prior=row.sampling_prior or old.sampling_prior,
        )
    return sources


def distinct_labels(
    labels: Sequence[str], sources: Sequence[Source], taken: Sequence[str]
) -> list[str]:
    """Give the events' own labels or, where they clash, their files' names or their places."""
    files = [stem(s.path) if s.path else label for label, s in zip(labels, sources, strict=True)]
    places = [f"{name}_{place}" for place, name in enumerate(files, 1)]
    for others in (files, places):
        seen = Counter([*labels, *taken])
        labels = [a if seen[a] == 1 else b for a, b in zip(labels, others, strict=True)]
    return list(labels) if len(set(labels)) == len(labels) else places


def _check_shared_redshift(post: Posterior, settings: Settings, redshift: float) -> None:
    said = settings_of(post).redshift
    own = np.array([said]) if said is not None else None
    if own is None and (found := own_redshift(Parameters(post), settings)):
        own = found[0]
    if own is not None and not np.nanmin(own) * 0.9 <= redshift <= np.nanmax(own) * 1.1:
        raise GwradiusError(
            f"its own redshift is about {np.nanmedian(own):.3g}, but the one "
            f"{option('redshift', redshift)} would apply to every event. Give one for each event, "
            "in order, with - (None in Python) to keep an event's own."
        )
