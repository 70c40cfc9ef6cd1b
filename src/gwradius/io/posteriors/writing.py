"""Writing posteriors: into a copy of the file they came from, or into a new file."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec.structs import replace as revise

from gwradius._support.layout import printable
from gwradius._support.paths import exists
from gwradius._support.types import PathLike
from gwradius.errors import GwradiusError, GwradiusWarning
from gwradius.io.files.atomic import atomic_output, system_error
from gwradius.io.files.containers import ending, reading, stem
from gwradius.io.posteriors import format_to_write, open_format, sidecar
from gwradius.io.posteriors.format import Change, Columns, Format, NewAnalysis, OpenFile
from gwradius.io.posteriors.objects import as_posteriors
from gwradius.io.posteriors.reading import stamp
from gwradius.io.posteriors.samples import self_contained, under_input_names
from gwradius.posterior import Posterior, cells, rearrange
from gwradius.record import KEY, Receipt, StoredRecord, to_json

Receipts = Mapping[str, Receipt]
"""By label."""


def default_output(path: Path, suffix: str = "_radius") -> Path:
    """Give ``<name>_radius.<ending>`` beside the input."""
    return path.with_name(f"{stem(path)}{suffix}{ending(path)}")


def keeps_format(layout: Format, path: Path) -> bool:
    """Tell whether an output of this name asks for the input's own format."""
    format_to_write(path)  # Refuses an unknown ending.
    return ending(path).lower() in layout.endings


def _record(post: Posterior, receipts: Receipts) -> str:
    stored = StoredRecord(
        label=post.label,
        provenance=post.record,
        priors=dict(post.priors),
        injection=dict(post.injection),
        cosmology=post.cosmology,
        marginalised_distance=post.marginalised_distance,
        skipped=post.skipped,
        receipt=receipts.get(post.label),
    )
    return to_json(stored)


def _change(post: Posterior, receipts: Receipts) -> Change:
    assert post.origin is not None
    before, columns = cells(post.origin.columns or {}), under_input_names(post)
    add = {
        name: columns[name] for name, cell in cells(columns).items() if cell is not before.get(name)
    }
    drop = [name for name in before if name not in columns]
    return Change(post.origin.label, add, drop, _record(post, receipts))


def _output(
    layout: Format, path: Path, records: Sequence[str], force: bool, inputs: Sequence[PathLike]
) -> AbstractContextManager[Path]:
    if layout.sidecar:
        return sidecar.atomic_pair(path, records, force=force, inputs=inputs)
    return atomic_output(path, force=force, inputs=inputs)


def extend(
    layout: Format,
    file: OpenFile,
    posts: Iterable[Posterior],
    path: Path,
    *,
    force: bool,
    receipts: Mapping[str, Receipt] = {},
) -> None:
    """Write a copy of `file` with what changed in `posts`, which are taken one at a time."""
    records: list[str] = []
    inferred: list[Posterior] = []

    def changes() -> Iterator[Change]:
        for post in posts:
            change = _change(self_contained(post) if layout.sidecar else post, receipts)
            records.append(change.record)
            if post.curves is not None:
                inferred.append(post)
            yield change

    with _output(layout, path, records, force, [file.path]) as scratch:
        try:
            layout.extend(file, scratch, changes())
        except Exception as error:
            if system_error(error):
                raise
            with reading(file.path, layout.name):  # Damage in a part that only copying reads.
                raise
    if inferred:
        from gwradius.io.posteriors import curves

        if not curves.holds_curves(layout):
            curves.write_beside(path, inferred)


def _storable(columns: Columns) -> Columns:
    """Spell out the bytes in column names that no format can hold, and keep our own key free."""
    names = {name: f"{KEY}_input" if name == KEY else printable(name) for name in columns}
    return rearrange(columns, names)


def _new_analysis(post: Posterior, layout: Format, receipts: Receipts) -> NewAnalysis:
    if not layout.bilby_names:
        post = self_contained(post) if layout.sidecar or not post.record else post
        return NewAnalysis(post, _storable(under_input_names(post)), _record(post, receipts))
    if post.record:
        # The new file has the renamings built in, and reading must not apply them again.
        pending = {to: name for to, name in post.spellings.items() if to in post.added}
        post = replace(post, record=revise(post.record, spellings=pending))
    return NewAnalysis(post, _storable(post.columns), _record(post, receipts))


def create(
    posts: Sequence[Posterior],
    path: Path,
    *,
    force: bool,
    inputs: Iterable[PathLike] = (),
    receipts: Mapping[str, Receipt] = {},
) -> None:
    """Write a new file in the format that its ending picks."""
    layout = format_to_write(path, len(posts))
    assert layout.create is not None
    analyses = [_new_analysis(post, layout, receipts) for post in posts]
    records = [analysis.record for analysis in analyses]
    if has_curves := any(post.curves is not None for post in posts):
        from gwradius.io.posteriors import curves
    with _output(layout, path, records, force, list(inputs)) as scratch:
        layout.create(scratch, analyses)
        if has_curves and curves.holds_curves(layout):
            curves.embed(scratch, posts)
    if has_curves and not curves.holds_curves(layout):
        curves.write_beside(path, posts)


def write(posteriors: Any, path: PathLike, *, force: bool = False) -> None:
    """Write one posterior or several, whole or not at all.

    If the ending of `path` is that of the format they were read from, the output is a copy of
    that file with the new columns. That file itself is never changed.

    Parameters
    ----------
    posteriors
        A `Posterior`, a list of them, a result of `gwradius.infer`, or any samples that
        `gwradius.convert` takes.
    path : str or Path
        Its ending picks the format: ``.h5``, ``.json``, ``.csv``, ``.npz``, ``.parquet``, ...
    force : bool
        Replace a file that exists.

    Examples
    --------
    >>> import gwradius as gr
    >>> gr.write(gr.convert("examples/simulated_bns_result.hdf5"), "radii.csv")
    >>> "radius_common" in gr.read("radii.csv")
    True
    """
    path, posts = Path(path), as_posteriors(posteriors)
    if len({post.label for post in posts}) < max(len(posts), 1):
        raise GwradiusError("To be written together, posteriors need a different label each.")
    origins = [post.origin for post in posts if post.origin]
    whole = origins and all(_is_whole(post, origins[0].path) for post in posts)
    if whole and len({origin.label for origin in origins}) == len(posts):
        origin = origins[0]
        if exists(origin.path) and stamp(origin.path) == origin.stamp:
            with open_format(origin.path, origin.header) as (layout, file):
                if keeps_format(layout, path):
                    return extend(layout, file, posts, path, force=force)
        elif ending(path).lower() == ending(origin.path).lower():
            warnings.warn(
                f"{origin.path} has changed since it was read, so {path} holds only the samples.",
                GwradiusWarning,
                stacklevel=2,
            )
    return create(posts, path, force=force, inputs=[origin.path for origin in origins])


def _is_whole(post: Posterior, path: Path) -> bool:
    """Tell whether a posterior still has the rows that it had in the file at `path`."""
    if post.origin is None or post.origin.path != path or post.origin.columns is None:
        return False
    return len(post) == len(next(iter(post.origin.columns.values())))
