"""Drawing a bank of any size onto disk, so that an interrupted run can be taken up again.

Each finished batch is kept in the folder OUTPUT.partial, under a name that depends on the prior
and the seed. The bank is put together from those files at the end.
"""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from gwradius._support.types import Array, PathLike
from gwradius._support.workers import run_tasks
from gwradius.constants import __version__
from gwradius.errors import GwradiusError
from gwradius.io.bank import write_parts
from gwradius.io.files.atomic import check_output
from gwradius.tov.bank import CURVE_FIELDS, STAR_FIELDS, Bank
from gwradius.tov.draws import Batch, draw_batch, recipe, take
from gwradius.tov.prior import EosPrior
from gwradius.tov.selection import paper_split

_FIELDS = (*STAR_FIELDS, *CURVE_FIELDS, "offsets", "central_pressure")
_CHECKPOINT = re.compile(r"[0-9a-f]{16}-\d+\.npz")


@dataclass(frozen=True, eq=False)
class Built:
    """What was written, with one entry a curve in each array."""

    recipe: dict[str, Any]
    max_mass: Array
    radius_1p4: Array
    split: Any
    resumed: int
    """The curves that an earlier run had already solved."""


@dataclass(frozen=True)
class _Checkpoints:
    folder: Path
    key: str

    def _path(self, index: int) -> Path:
        return self.folder / f"{self.key}-{index}.npz"

    def save(self, index: int, batch: Batch) -> None:
        arrays = {name: getattr(batch.bank, name) for name in _FIELDS}
        np.savez(self._path(index), status=batch.status, **arrays)

    def saved(self) -> Iterator[Batch]:
        """Give the batches on disk, up to the first that is missing or fails its checksum."""
        for index in count():
            try:
                with self._path(index).open("rb") as handle, np.load(handle) as file:
                    batch = Batch(Bank(**{name: file[name] for name in _FIELDS}), file["status"])
            except (OSError, EOFError, ValueError, KeyError, BadZipFile):
                return
            yield batch


@contextmanager
def _work_folder(output: Path) -> Iterator[Path]:
    """Hold the folder against other runs, and clear it once the work has succeeded."""
    folder = output.with_name(output.name + ".partial")
    try:
        folder.mkdir(exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
        _lock(handle, output)
        try:
            yield folder
            for path in folder.iterdir():
                if _CHECKPOINT.fullmatch(path.name):
                    path.unlink()
        finally:
            with suppress(OSError):
                folder.rmdir()  # Only if it is empty.
            os.close(handle)
    except OSError as error:
        raise GwradiusError(
            f"Cannot keep work in {folder}: {error.strerror}. Free some space and run the same "
            "command again, or pick another output with -o."
        ) from error


def _lock(handle: int, output: Path) -> None:
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        raise GwradiusError(f"Another run is building {output}. Pick another with -o.") from None
    except OSError:
        return  # Some network file systems have no locks; checksums still guard each batch.


def build_bank(
    prior: EosPrior,
    size: int,
    path: PathLike,
    *,
    seed: int,
    min_max_mass: float | None = None,
    paper_selection: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    force: bool = False,
    progress: Callable[[float], None] = lambda _: None,
) -> Built:
    """Write the bank that `draw_bank` would give, holding only a few batches in memory.

    With `paper_selection`, `size` curves are drawn and only those selected are written.
    """
    check_output(path, force=force)
    record = recipe(prior, seed, min_max_mass)
    key = hashlib.sha256(json.dumps([record, __version__]).encode()).hexdigest()[:16]
    resumed = 0

    def batches(store: _Checkpoints) -> Generator[Batch, None, None]:
        nonlocal resumed
        first = 0
        for batch in store.saved():
            first, resumed = first + 1, resumed + len(batch.bank)
            yield batch
        work = partial(draw_batch, prior, seed, min_max_mass)
        fresh = run_tasks(work, count(first), jobs=jobs, scheduler=scheduler)
        for index, batch in enumerate(fresh, first):
            store.save(index, batch)
            yield batch

    with _work_folder(Path(path)) as folder:
        store = _Checkpoints(folder, key)
        summaries = []
        with closing(batches(store)) as stream:
            for bank in take(stream, size, record):
                summaries.append((bank.max_mass, bank.radius_1p4))
                progress(len(bank))
        max_mass, radius_1p4 = np.concatenate(summaries, axis=1)
        split, keep = np.zeros(size, np.int8), np.ones(size, bool)
        if paper_selection:
            split = paper_split(max_mass, radius_1p4, seed=seed)
            keep, record["selection"] = split > 0, "paper"
        write_parts(_kept(store, split, keep), record, path, force=force)
    return Built(record, max_mass[keep], radius_1p4[keep], split[keep], min(resumed, size))


def _kept(store: _Checkpoints, split: Any, keep: Any) -> Iterator[Bank]:
    done = 0
    for bank in take(store.saved(), len(split), {}):
        rows = slice(done, done + len(bank))
        marked = replace(bank, split=split[rows])
        yield marked if keep[rows].all() else marked.select(keep[rows])
        done += len(bank)
    if done < len(split):
        raise GwradiusError(f"Files in {store.folder} changed meanwhile. Run the command again.")
