"""Reading posteriors from files of any known format."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from gwradius._support.layout import listing
from gwradius._support.types import Column, PathLike
from gwradius.errors import GwradiusError, option
from gwradius.io.files import limits
from gwradius.io.files.containers import reading
from gwradius.io.files.names import SKIP
from gwradius.io.posteriors import aliases, open_format, samples
from gwradius.io.posteriors.aliases import ColumnsOption
from gwradius.io.posteriors.format import Format, OpenFile, StoredSamples
from gwradius.io.posteriors.weights import is_diagnostic
from gwradius.posterior import Deferred, Origin, Posterior
from gwradius.record import StoredRecord, from_json


def stamp(path: Path) -> tuple[int, int]:
    """Give a file's size and modification time, which tell that it has changed."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class _Loader:
    """Reads an analysis's columns once each, and checks that they make a table."""

    def __init__(self, path: Path, stored: StoredSamples, likely: Sequence[str]) -> None:
        self.path, self.stored = path, stored
        self.together = list(likely) if stored.by_row else []
        self.loaded: dict[str, Column] = {}

    def load(self, names: Sequence[str]) -> dict[str, Column]:
        with reading(self.path):
            for name, values in self.stored.fetch(names).items():
                first, reference = next(iter(self.loaded.items()), (name, values))
                if len(values) != len(reference):
                    raise GwradiusError(
                        f"{name!r} has {len(values)} rows, but {first!r} has {len(reference)}."
                    )
                # Writing tells a changed column by its identity, so none may change in place.
                values.flags.writeable = False
                self.loaded[name] = values
        return self.loaded

    def get(self, name: str) -> Column:
        if name not in self.loaded:
            self.load([n for n in dict.fromkeys([name, *self.together]) if n not in self.loaded])
        return self.loaded[name]


class PosteriorFile:
    """An open posterior file; see `open_posteriors`."""

    def __init__(self, layout: Format, file: OpenFile, columns: ColumnsOption) -> None:
        self.format, self.file = layout, file
        self._header, self._stated = aliases.parse_columns(columns)
        self._stamp = stamp(file.path)
        self._curves: dict[str, Any] = {}
        with reading(file.path, layout.name):
            self._analyses = layout.analyses(file)
            limits.check(len(self._analyses), limits.ANALYSES, "analyses")

    def labels(self, wanted: Sequence[str] = ()) -> list[str]:
        """Give all labels, or those that `wanted` names in full or by a part that only one has."""
        return list(dict.fromkeys(map(self._match, wanted)) or self._analyses)

    def stored_record(self, label: str) -> StoredRecord:
        """Read what gwradius stored with an analysis, and none of its samples."""
        quick = self.format.record
        with reading(self.file.path, self.format.name):
            text = quick(self.file, label) if quick else self._analyses[label]().record
            return from_json(text if isinstance(text, str) else None)

    @cached_property
    def _shown(self) -> dict[str, str]:
        """For each label, the name that a user gave the analysis, or else that label."""
        return {label: self.stored_record(label).label or label for label in self._analyses}

    def matching(self, wanted: str) -> list[str]:
        """Give the labels that contain `wanted`, or whose given name does, in any letter case."""
        part = wanted.lower()
        return [
            label
            for label, name in self._shown.items()
            if part in label.lower() or part in name.lower()
        ]

    def _match(self, wanted: str) -> str:
        found = self.matching(wanted)
        exact = [label for label in found if self._shown[label] == wanted]
        if exact or wanted in found:
            return exact[0] if exact else wanted
        if len(found) == 1:
            return found[0]
        names = [self._shown[label] for label in found or self._analyses]
        problem = "Several posteriors match" if found else "No posterior matches"
        prior = " Prior samples are never converted." if "prior" in wanted.lower() else ""
        with reading(self.file.path):
            raise GwradiusError(
                f"{problem} the label {wanted!r}.{prior} "
                f"Pass {option('label')} with one of: {listing(names, 50)}."
            )

    def load(self, label: str, *, deferred: bool = False) -> Posterior:
        """Read one analysis.

        If `deferred`, its columns are read on first use, which must be while the file is open.
        """
        path = self.file.path
        with reading(path, self.format.name):
            stored = self._analyses[label]()
            names, kept = stored.names, from_json(stored.record)
            limits.check(len(names), limits.COLUMNS, "columns")
            meanings = {**stored.meanings, **dict.fromkeys(kept.skipped, SKIP)}
            meanings |= aliases.check_stated(self._stated, names)
            loader = _Loader(path, stored, [n for n in names if n in meanings or _is_likely(n)])
            columns: Mapping[str, Column] = (
                Deferred({name: partial(loader.get, name) for name in names})
                if deferred
                else loader.load(names)
            )
            priors = stored.priors or kept.priors
            draws = samples.assemble(stored.prior_samples(), stored.meanings).columns
            whole = columns if stored.extendable else None
            return replace(
                samples.assemble(columns, meanings, kept.provenance),
                label=kept.label or label,
                injection=samples.injected_parameters(stored.injection() or kept.injection),
                priors=priors,
                prior_samples=draws if deferred else dict(draws),
                cosmology=samples.plain_cosmology(stored.cosmology or kept.cosmology, priors),
                marginalised_distance=stored.marginalised_distance or kept.marginalised_distance,
                curves=None if deferred else self._curves_of(kept),
                origin=Origin(
                    path.absolute(), self.format.name, self._stamp, label, whole, self._header
                ),
            )

    def _curves_of(self, kept: StoredRecord) -> Any:
        """Read the equations of state of an inference, once for all its events."""
        inference = kept.provenance and kept.provenance.inference
        if not (inference and (identity := inference.curves_id)):
            return None
        if identity not in self._curves:
            from gwradius.io.posteriors import curves

            self._curves[identity] = curves.find(self.format, self.file, identity)
        return self._curves[identity]


@cache
def _is_likely(name: str) -> bool:
    """Tell whether a conversion is likely to read this column."""
    return aliases.meaning(name) is not None or is_diagnostic(name)


@contextmanager
def open_posteriors(path: PathLike, columns: ColumnsOption = None) -> Iterator[PosteriorFile]:
    """Open a file, to read its analyses one at a time."""
    if not isinstance(columns, str | Mapping | None):
        columns = list(columns)
    with open_format(Path(path), aliases.parse_columns(columns)[0]) as (layout, file):
        yield PosteriorFile(layout, file, columns)


def read_records(path: Path) -> list[StoredRecord]:
    """Read what gwradius stored with each analysis of a file, and none of their samples."""
    with open_posteriors(path) as file:
        return [file.stored_record(label) for label in file.labels()]


def read(path: PathLike, label: str | None = None, *, columns: ColumnsOption = None) -> Posterior:
    """Read one posterior. The format is recognised by content.

    Parameters
    ----------
    path : str or Path
        A file of bilby, PESummary, LALInference, PyCBC, RIFT, dingo or cogwheel, or a table.
    label : str, optional
        The analysis, if the file has several: its name, or a part that only it has.
    columns : dict or list, optional
        Meanings of unusual columns, as ``{"theirs": "mass_1_source"}``, or a list that names
        the columns of a file without a header. ``"skip"`` leaves a column uninterpreted.

    Returns
    -------
    Posterior
        The samples under bilby's names, in solar masses and Mpc.

    Examples
    --------
    >>> import gwradius as gr
    >>> gr.read("examples/simulated_bns_result.hdf5").label
    'simulated_bns'
    """
    with open_posteriors(path, columns) as file:
        labels = file.labels(() if label is None else [label])
        if len(labels) > 1:
            raise GwradiusError(
                f"{path} holds {len(labels)} analyses: {listing(labels, 50)}. "
                f"Pick one with {option('label')}."
            )
        return file.load(labels[0])


def read_all(
    path: PathLike, labels: Sequence[str] = (), *, columns: ColumnsOption = None
) -> list[Posterior]:
    """Read every analysis in a file, or some of them.

    Parameters
    ----------
    path, columns
        As for `read`.
    labels : list of str, optional
        The analyses: each by its name, or by a part that only it has.

    Returns
    -------
    list of Posterior

    Examples
    --------
    >>> import gwradius as gr
    >>> [len(post) for post in gr.read_all("examples/simulated_bns_result.hdf5")]
    [1366]
    """
    with open_posteriors(path, columns) as file:
        wanted = [labels] if isinstance(labels, str) else labels
        return [file.load(label) for label in file.labels(wanted)]


def is_saved_result(path: Path) -> bool:
    """Tell whether a file is a result of `gwradius.infer`, without reading its samples."""
    with suppress(GwradiusError), open_posteriors(path) as file:
        return file.load(file.labels()[0], deferred=True).is_inferred
    return False


def read_many(
    paths: Sequence[PathLike], labels: Sequence[str] = (), *, columns: ColumnsOption = None
) -> list[Posterior]:
    """Read the analyses of several files. Labels choose only in the files that hold several."""
    if len(paths) == 1:
        return read_all(paths[0], labels, columns=columns)
    posts: list[Posterior] = []
    unused = dict.fromkeys(labels)
    for path in paths:
        with open_posteriors(path, columns) as file:
            mine = [wanted for wanted in labels if file.matching(wanted)]
            unused = {wanted: None for wanted in unused if wanted not in mine}
            posts += map(file.load, file.labels(mine or (labels if file.labels()[1:] else ())))
    if unused:
        raise GwradiusError(f"No file has a posterior that matches {next(iter(unused))!r}.")
    return posts
