"""Converting many files: what is done already, what must not be touched, and the rest."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from gwradius._support.paths import exists
from gwradius._support.workers import all_cores, run_tasks
from gwradius.errors import GwradiusError, is_on_command_line, on_command_line, option
from gwradius.pipeline.files import Printed, Request, Summarise, convert_file, fingerprint
from gwradius.pipeline.folders import place_of, stored_records
from gwradius.record import StoredRecord

Value = TypeVar("Value")

# Below this much input, starting workers takes longer than they save.
_FEW_FILES, _FEW_BYTES = 40, 50e6


class Attempt(NamedTuple):
    """What a function made of one file: its value, or else None, and its error or warnings."""

    value: Any
    messages: Sequence[str] = ()


def each_file(
    function: Callable[[Any], Value],
    tasks: Sequence[Any],
    paths: Sequence[Path],
    *,
    jobs: int | None,
    scheduler: str | None = None,
) -> Iterator[Attempt]:
    """Call a function on each task in workers. A failure costs only that task's file."""
    if jobs is None:
        small = len(paths) < _FEW_FILES and sum(map(_size, paths)) < _FEW_BYTES
        jobs = 1 if small else all_cores()
    work = list(zip(tasks, paths, strict=True))
    if work:
        attempt, jobs = partial(_attempt, function, is_on_command_line()), min(jobs, len(work))
        yield from run_tasks(attempt, work, jobs=jobs, scheduler=scheduler, on_crash=_crashed)


def _size(path: Path) -> int:
    return path.stat().st_size if exists(path) else 0


def _attempt(function: Callable[[Any], Any], as_flags: bool, work: tuple[Any, Path]) -> Attempt:
    with on_command_line(is_on=as_flags), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = function(work[0])
        except Exception as error:
            # Not even a fault of ours on one file may cost the rest of the catalogue.
            text = str(error) if isinstance(error, GwradiusError) else f"{work[1]}: {error!r}"
            return Attempt(None, [text])
    return Attempt(value, [str(warning.message) for warning in caught])


def _crashed(work: tuple[Any, Path]) -> Attempt:
    reason = "ends the process that reads it: it is damaged, or too large for the memory."
    return Attempt(None, [f"{work[1]} {reason}"])


class Outcome(NamedTuple):
    """What became of one file."""

    path: Path
    output: Path | None
    status: Literal["converted", "classified", "skipped", "failed"]
    analyses: Sequence[Printed] = ()
    messages: Sequence[str] = ()


def convert_files(
    pairs: Sequence[tuple[Path, Path]],
    request: Request,
    summarise: Summarise,
    *,
    records: Mapping[str, list[StoredRecord]],
    force: bool,
    same_format: bool,
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[float], None],
) -> list[Outcome]:
    """Convert each input to its output, unless that is done already or is another input.

    `records` are those of outputs that have been read already, by `place_of`.
    """
    inputs, asked = {place_of(path) for path, _ in pairs}, request.fingerprint()
    outcomes: dict[Path, Outcome] = {}
    for path, output in pairs:
        if (place := place_of(output)) in inputs:
            problem = f"{output} is an input, which is never changed, so {path} was not converted."
            outcomes[path] = Outcome(path, output, "failed", (), [f"{problem} Pass -o FOLDER."])
        elif not force and exists(output) and exists(path):
            stored = records[place] if place in records else stored_records(output)
            outcomes[path] = _earlier_outcome(path, output, stored, asked)
    progress(len(outcomes))

    left = [pair for pair in pairs if pair[0] not in outcomes]
    folder = Path.cwd() if scheduler else Path()  # A cluster's workers run elsewhere.
    tasks = [(folder / path, folder / output) for path, output in left]
    convert = partial(_convert, anchored(request, folder), summarise, force, same_format)
    attempts = each_file(convert, tasks, [path for path, _ in left], jobs=jobs, scheduler=scheduler)
    for (path, output), (analyses, messages) in zip(left, attempts, strict=True):
        status: Literal["converted", "failed"] = "converted" if analyses else "failed"
        outcomes[path] = Outcome(path, output, status, analyses or (), messages)
        progress(1)
    return [outcomes[path] for path, _ in pairs]


def _convert(
    request: Request, summarise: Summarise, force: bool, same_format: bool, pair: tuple[Path, Path]
) -> list[Printed]:
    if not force and exists(pair[1]):  # A worker that was lost may have finished this task.
        earlier = _earlier_outcome(*pair, stored_records(pair[1]), request.fingerprint())
        if earlier.analyses:
            return list(earlier.analyses)
    return convert_file(*pair, request, summarise, force=force, same_format=same_format)


def anchored(request: Request, folder: Path) -> Request:
    """Put the files that a request names under a folder, if that is absolute."""

    def found(name: Any) -> Any:
        return str(folder / name) if name and exists(name) and folder.is_absolute() else name

    settings = request.settings
    settings = replace(
        settings,
        relation=found(settings.relation),
        sampling_prior=found(settings.sampling_prior),
        disk_models=tuple(map(found, settings.disk_models)),
    )
    return request._replace(settings=settings)


def _earlier_outcome(path: Path, output: Path, stored: list[StoredRecord], asked: int) -> Outcome:
    """Take the summaries from an output that holds this very conversion, or refuse it."""
    try:
        is_newer = output.stat().st_mtime_ns >= path.stat().st_mtime_ns
        expected = fingerprint(path, asked)
    except OSError as error:
        return Outcome(path, output, "failed", (), [f"Cannot read {path}: {error.strerror}."])
    analyses = [
        Printed(each.receipt.summary | {"provenance": each.provenance.as_dict()})
        for each in stored
        if each.receipt and each.provenance and each.receipt.request == expected
    ]
    if is_newer and analyses:
        return Outcome(path, output, "skipped", analyses)
    problem = (
        f"{output} exists, but not from this input with these options and models. "
        f"Pass {option('force', True)} to replace it."
    )
    return Outcome(path, output, "failed", (), [problem])
