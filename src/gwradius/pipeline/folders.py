"""Which files a list of files and folders stands for, and where their outputs go."""

import os
from collections.abc import Sequence
from pathlib import Path

from gwradius.errors import FileError, GwradiusError, option
from gwradius.io.files.containers import ending
from gwradius.io.posteriors import ENDINGS, sidecar
from gwradius.io.posteriors.reading import read_records
from gwradius.io.posteriors.writing import default_output
from gwradius.record import StoredRecord


def place_of(path: Path) -> str:
    """Give what two paths to one file have in common, whether or not it exists yet."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return f"{status.st_dev}:{status.st_ino}"


def list_files(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Give the posterior files, each once and in a fixed order, and those that were passed over.

    In a folder, the files with a known ending count.
    """
    found: dict[str, Path] = {}
    others = []
    for path in paths:
        try:
            entries = sorted(path.iterdir()) if path.is_dir() else [path]
        except OSError as error:
            raise FileError(f"Cannot read {path}: {error.strerror}.") from error
        for entry in entries:
            is_hidden = entry is not path and entry.name.startswith(".")
            if is_hidden or entry.name.endswith(sidecar.ENDING):
                continue
            if entry is path or (ending(entry).lower() in ENDINGS and not os.path.isdir(entry)):  # noqa: PTH112
                found.setdefault(place_of(entry), entry)
            else:
                others.append(entry)
    if not found:
        raise GwradiusError(
            f"{paths[0]} holds no file with one of these endings: {' '.join(ENDINGS)}"
        )
    return sorted(found.values(), key=Path.absolute), others


def stored_records(path: Path) -> list[StoredRecord]:
    """Read the records of the analyses that the command converted; none if it cannot be read."""
    try:
        return [record for record in read_records(path) if record.receipt]
    except GwradiusError:
        return []


def is_output_of(records: Sequence[StoredRecord], path: Path) -> bool:
    """Tell whether these are the records of a file that the command made from the one at `path`."""
    return any(each.receipt and each.receipt.input_name in (None, path.name) for each in records)


def without_outputs(files: Sequence[Path]) -> tuple[list[Path], dict[str, list[StoredRecord]]]:
    """Leave out the files that, by their records, are earlier outputs of others in the list.

    The records that had to be read for that are given too, by `place_of`.
    """
    listed = set(map(place_of, files))
    records, outputs = {}, set()
    for path in files:
        if (place := place_of(output := default_output(path))) in listed:
            records[place] = stored_records(output)
            if is_output_of(records[place], path) and place != place_of(path):
                outputs.add(place)
    return [path for path in files if place_of(path) not in outputs], records


def outputs_for(inputs: Sequence[Path], folder: Path | None, suffix: str = "_radius") -> list[Path]:
    """Give the default output of each input, beside it or in `folder`, which is created."""
    outputs = [default_output(path, suffix) for path in inputs]
    if folder is None:
        return outputs
    if not folder.is_dir() and (folder.exists() or ending(folder) in ENDINGS):
        raise GwradiusError(
            f"With several inputs, -o names a folder, not a file like {folder}. "
            f"For the summary as a table, pass {option('table')}."
        )
    owners: dict[str, Path] = {}
    for path, output in zip(inputs, outputs, strict=True):
        if owners.setdefault(output.name, path) != path:
            raise GwradiusError(
                f"{owners[output.name]} and {path} would both become {folder / output.name}. "
                "Leave out -o to write each beside its input."
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot create {folder}: {error.strerror}.") from error
    return [folder / output.name for output in outputs]
