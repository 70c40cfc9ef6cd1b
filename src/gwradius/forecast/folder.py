"""The folder that a simulation is written to.

It holds a posterior file for each merger. All else is in the subfolder ``truth``, so that the verbs
that take a folder of posteriors find nothing but posteriors.
"""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from gwradius._support.types import Array, Column
from gwradius._support.workers import Progress, run_tasks
from gwradius.constants import __version__
from gwradius.errors import GwradiusError, option
from gwradius.forecast import events
from gwradius.forecast.survey import Injections, Survey
from gwradius.io.files import hdf5
from gwradius.io.files.atomic import atomic_output, check_output
from gwradius.io.files.table_writing import write_table
from gwradius.io.posteriors.writing import write
from gwradius.pipeline.volume import distance_at
from gwradius.tov.curve import Curve

TRUTH = "truth"
SETTINGS, MERGERS, CURVE, INJECTIONS = "settings.json", "events.csv", "curve.csv", "injections.hdf5"
FORMAT = 1

FILE_FORMATS = ("npz", "hdf5")

_EVENT_FILE = re.compile(rf"event_\d{{6}}\.({'|'.join(FILE_FORMATS)})")
_EVENTS_PER_TASK = 50
_EVENTS_PER_PROCESS = 100
"""A process takes about as long to start as this many events take to write."""


def check(folder: Path, *, force: bool, inputs: Sequence[str] = ()) -> None:
    """Refuse a folder in which a simulation would replace or join files that are not its own."""
    try:
        if not folder.exists() or not any(folder.iterdir()):
            return
    except OSError as error:
        raise GwradiusError(f"Cannot use {folder} as a folder: {error.strerror}.") from error
    if not (folder / TRUTH / SETTINGS).is_file():
        raise GwradiusError(f"{folder} holds other files. Name a new or empty folder.")
    if not force:
        raise GwradiusError(
            f"{folder} holds a simulation. Pass {option('force', True)} to replace it, or name "
            "another folder."
        )
    check_output(folder / TRUTH / CURVE, force=True, inputs=inputs)


def start(
    folder: Path,
    survey: Survey,
    curve: Curve,
    truths: Mapping[str, Array],
    injections: Injections | None,
) -> None:
    """Clear away an earlier simulation, and write all but the posteriors."""
    inner = folder / TRUTH
    try:
        inner.mkdir(parents=True, exist_ok=True)
        earlier = [path for path in folder.iterdir() if _EVENT_FILE.fullmatch(path.name)]
        for path in (*earlier, inner / INJECTIONS):
            path.unlink(missing_ok=True)
    except OSError as error:
        raise GwradiusError(f"Cannot write in {folder}: {error.strerror}.") from error

    count = len(truths["redshift"])
    settings = {"format": FORMAT, "gwradius": __version__, "eos": curve.name, "events": count}
    with atomic_output(inner / SETTINGS, force=True) as scratch:
        document = msgspec.json.encode(settings | msgspec.to_builtins(survey))
        scratch.write_bytes(msgspec.json.format(document))
    labels = np.array([events.label(index) for index in range(count)])
    _write_table(inner / MERGERS, {"label": labels, **truths})
    stars = curve.stable()
    _write_table(
        inner / CURVE, {"mass": stars.mass, "radius": stars.radius, "lambda": stars.lambda_}
    )
    if injections is not None:
        _write_injections(inner / INJECTIONS, injections)


def _write_table(path: Path, columns: Mapping[str, Column]) -> None:
    with atomic_output(path, force=True) as scratch, scratch.open("wb") as file:
        write_table(file, columns)


def _write_injections(path: Path, found: Injections) -> None:
    """Write found injections under the names of the LIGO-Virgo-KAGRA sensitivity releases."""
    columns = {
        "mass1_source": found.mass_1_source,
        "mass2_source": found.mass_2_source,
        "redshift": found.redshift,
        "distance": distance_at(found.redshift),
        "observed_snr_net": found.observed_snr,
        "sampling_pdf": found.sampling_pdf,
    }
    with atomic_output(path, force=True) as scratch, hdf5.open_output(scratch) as file:
        group = file.create_group("injections")
        hdf5.put(group, columns)
        file.attrs["format"] = FORMAT
        file.attrs["total_generated"] = group.attrs["total_generated"] = found.total_generated


def write_events(
    folder: Path,
    file_format: str,
    survey: Survey,
    truths: Mapping[str, Array],
    jobs: int,
    progress: Progress,
) -> None:
    """Sample and write the posterior of every merger."""
    count = len(truths["redshift"])
    tasks = (
        {index: events.row(truths, index) for index in range(count)[first:][:_EVENTS_PER_TASK]}
        for first in range(0, count, _EVENTS_PER_TASK)
    )
    jobs = min(jobs, max(count // _EVENTS_PER_PROCESS, 1))
    with progress("Simulating", count) as advance:
        for done in run_tasks(partial(_write_some, folder, file_format, survey), tasks, jobs=jobs):
            advance(done)


def _write_some(
    folder: Path, file_format: str, survey: Survey, mergers: Mapping[int, events.Merger]
) -> int:
    for index, merger in mergers.items():
        post = events.observe(survey, merger, index)
        write(post, folder / f"{post.label}.{file_format}", force=True)
    return len(mergers)
