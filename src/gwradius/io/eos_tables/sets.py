"""Sets of equations of state: folders, files with many, and lists."""

import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gwradius._support.layout import listing
from gwradius._support.paths import exists, is_data, stem
from gwradius.errors import GwradiusError, GwradiusWarning, naming, option
from gwradius.io.eos_priors import eos_prior_names
from gwradius.io.eos_tables.content import Content, are_numbered, is_compose, read_content
from gwradius.io.eos_tables.curves import numeric_order
from gwradius.io.eos_tables.weights import matched_weights, weights_file
from gwradius.io.files import limits
from gwradius.io.files.column_sources import first_lines
from gwradius.io.files.containers import container, reading
from gwradius.io.files.named_columns import Stated
from gwradius.tov.bank import Bank
from gwradius.tov.branches import ListedStars
from gwradius.tov.curve import Curve
from gwradius.tov.solver import solve_tables
from gwradius.tov.status import NO_MAXIMUM, REASONS, SOLVED

MOST_FILES = 200_000

_BATCH = 1024
_TOML_SECTION = re.compile(r"\s*\[+[a-z_-]+\]+\s*(#|$)")


def read_eos_set(
    source: Any,
    *,
    columns: str | Sequence[str] | Mapping[str, str] | None = None,
    units: str | Sequence[str] | None = None,
    weights: Any = None,
    jobs: int = 1,
    prefix: str = "",
) -> Bank:
    """Read a set of equations of state (EOSs), and solve those that are tables of matter.

    Parameters
    ----------
    source
        A folder with a table or a star curve in each file; a file, dict or DataFrame with many
        curves; a `Bank`; or a list of anything that `gwradius.eos_curve` takes. A dict of such
        items names them.
    columns, units
        For tables that do not state them, as for `gwradius.eos_curve`.
    weights
        The prior weight of each EOS: a file, ``"FILE:COLUMN"``, a sequence, or a mapping from
        their names. Without names, weights are matched to numbered files in numeric order.
    jobs
        Threads for solving.
    prefix
        Starts the keywords `columns` and `units` in error messages, as in ``eos_columns``.

    Returns
    -------
    Bank
        The stable stars, in solar masses and km, with each EOS's name. It has their matter if
        all were tables. A folder or a file is one family, named after it.

    Examples
    --------
    >>> import gwradius as gr
    >>> bank = gr.read_eos_set(["SLy4", "NL3"], weights=[3, 1])
    >>> bank.names.tolist(), bank.radius_1p4.round(1).tolist()
    (['SLy4', 'NL3'], [11.7, 14.6])
    """
    is_path = isinstance(source, str | os.PathLike)
    family = stem(source) if is_path else "own curves"
    items, in_order = _items(source, weights_file(weights)[0])
    stated, parts = Stated(columns, units, prefix), list[_Part]()
    for start in range(0, len(items), _BATCH):
        batch = items[start : start + _BATCH]
        contents = [_named(_content(*item, stated), item[0], len(items) == 1) for item in batch]
        in_order &= all(content.in_order for content in contents)
        for _, alike in groupby(contents, key=lambda content: type(content.members)):
            parts.append(_solved(list(alike), family, jobs))

    with naming(source if is_path else "The set of EOSs"):
        if is_path and len({part.bank.matter is None for part in parts}) > 1:
            raise GwradiusError(
                "It holds both tables of matter and star curves, so an EOS might count twice. "
                "Keep each kind in a folder of its own."
            )
        if weights is None and len(items) > 1 and any(part.weighted for part in parts):
            raise GwradiusError(
                "Some of its parts have weights of their own, which cannot be compared. Give one "
                f"weight for every EOS with {option('eos_weights')}."
            )
        names = [name for part in parts for name in part.names]
        status = np.concatenate([part.status for part in parts])
        if status.min() > NO_MAXIMUM:
            raise GwradiusError(f"It gives no neutron stars: {REASONS[int(status[0])]}.")
    for remark in _remarks(parts, names, status):
        warnings.warn(f"{source if is_path else family}: {remark}", GwradiusWarning, stacklevel=2)
    bank = parts[0].bank if len(parts) == 1 else Bank.concatenate([part.bank for part in parts])
    own = contents[0].weights if weights is None else matched_weights(weights, names, in_order)
    solved = status <= NO_MAXIMUM
    return replace(
        bank,
        names=np.array(names)[solved],
        weights=None if own is None else own[solved],
        recipe=bank.recipe or {"prior": family, "notes": parts[0].notes},
    )


def is_eos_set(source: Any) -> bool:
    """Tell whether `source` holds EOSs, rather than naming a prior or being a prior's TOML file."""
    if not isinstance(source, str | os.PathLike):
        return True
    if source in eos_prior_names() or not exists(source) or Path(source).suffix.lower() == ".toml":
        return False
    with reading(source):
        is_text = Path(source).is_file() and container(Path(source)) == "text"
        return not (is_text and any(map(_TOML_SECTION.match, first_lines(Path(source)))))


@dataclass(frozen=True, eq=False)
class _Part:
    """Neighbours of one kind in a set. `names` and `status` also cover those without stars."""

    bank: Bank
    names: list[str]
    status: NDArray[np.int8]
    weighted: bool
    notes: list[str]
    repairs: list[str]
    unstable: int


def _named(content: Content, name: str, alone: bool) -> Content:
    """Name each EOS after its file, and after its label or place if the file holds several."""
    if len(content) == 1 and not (alone and content.names):
        return replace(content, names=[name])
    labels = content.names or list(map(str, range(len(content))))
    return replace(content, names=labels if alone else [f"{name}:{label}" for label in labels])


def _solved(contents: list[Content], family: str, jobs: int) -> _Part:
    """Turn contents of one kind into a bank."""
    names = [name for content in contents for name in content.names or ()]
    members: list[Any] = [content.members for content in contents]
    status, unstable = np.full(len(names), SOLVED, np.int8), 0
    notes, repairs = list[str](), list[str]()
    if isinstance(members[0], Bank):
        bank = Bank.concatenate(members) if len(members) > 1 else members[0]
    elif isinstance(members[0], ListedStars):
        stars = ListedStars.concatenate(members)
        bank = stars.stable(family)
        unstable = len(stars.mass) - len(bank.mass)
    else:
        tables = [table for listed in members for table in listed]
        bank, status = solve_tables([read.table for read in tables], family=family, jobs=jobs)
        notes = [f"{names[0]}: {note}" for note in tables[0].form]
        named = zip(names, tables, strict=True)
        repairs = [f"{name}: {read.repairs[0]}" for name, read in named if read.repairs]
    weighted = any(content.weights is not None for content in contents)
    return _Part(bank, names, status, weighted, notes, repairs, unstable)


def _remarks(parts: list[_Part], names: list[str], status: NDArray[np.int8]) -> Iterator[str]:
    """Give one sentence for each way in which the set was changed."""
    if unstable := sum(part.unstable for part in parts):
        yield f"left out {unstable} unstable stars, beyond a maximum of the mass."
    if repairs := [repair for part in parts for repair in part.repairs]:
        yield f"repaired {len(repairs)} of {len(names)} tables. The first was {repairs[0]}"
    for code in np.unique(status[status != SOLVED]):
        which = [names[index] for index in np.flatnonzero(status == code)]
        fate = "end before their maximum mass" if code == NO_MAXIMUM else "were left out"
        count = f"{len(which)} of {len(names)}"
        yield f"{count} tables {fate}, as {REASONS[code]}: {listing(which, 5)}."


def _items(source: Any, weights: Path | None) -> tuple[list[tuple[str, Any]], bool]:
    """Give each part of a set with its name, and whether the parts have an order of their own."""
    if isinstance(source, str | os.PathLike):
        if not Path(source).is_dir() or is_compose(Path(source)):
            return [(stem(source), source)], True
        files = set_files(Path(source), weights)
        names = [stem(file) for file in files]
        if len(set(names)) < len(names):
            names = [file.name for file in files]
        return list(zip(names, files, strict=True)), are_numbered(names)
    if isinstance(source, Mapping) and not _is_table(source):
        items = [(str(name), item) for name, item in source.items()]
    elif isinstance(source, list | tuple | Iterator):
        items = [(_own_name(item) or str(index), item) for index, item in enumerate(source)]
    else:
        items = [(_own_name(source) or "0", source)]
    if not items:
        raise GwradiusError("The set of EOSs is empty.")
    return items, True


def _is_table(source: Mapping[Any, Any]) -> bool:
    """Tell whether a mapping holds columns, rather than equations of state under their names."""
    return not all(
        isinstance(item, str | os.PathLike | Curve) or hasattr(item, "keys")
        for item in source.values()
    )


def _own_name(item: Any) -> str:
    if isinstance(item, str | os.PathLike):
        return stem(item)
    return item.name if isinstance(item, Curve) else ""


def set_files(folder: Path, weights: Path | None = None) -> list[Path]:
    """List a folder's tables in numeric order, without hidden files, documents and `weights`."""
    with reading(folder):
        entries = [entry for entry in os.scandir(folder) if is_data(entry.name)]
        limits.check(len(entries), MOST_FILES, "files")
        if weights is not None and exists(weights) and weights.parent.samefile(folder):
            entries = [entry for entry in entries if entry.name != weights.name]
        if inner := [e.name for e in entries if e.is_dir() and not is_compose(Path(e))]:
            raise GwradiusError(
                f"It holds other folders ({listing(sorted(inner), 3)}). Give a folder with one "
                "file for each EOS."
            )
        if not entries:
            raise GwradiusError("The folder holds no tables.")
    return [Path(entry) for entry in sorted(entries, key=lambda entry: numeric_order(entry.name))]


def _content(name: str, item: Any, stated: Stated) -> Content:
    with naming(f"EOS {name}") if hasattr(item, "keys") else nullcontext():
        return read_content(item, stated)
