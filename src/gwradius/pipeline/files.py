"""Converting one file into another, an analysis at a time."""

import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from gwradius._support.paths import exists
from gwradius.constants import __version__
from gwradius.errors import FileError, GwradiusError, GwradiusWarning, NoTidesError
from gwradius.io.files.atomic import check_output
from gwradius.io.posteriors import writing
from gwradius.io.posteriors.labels import check_names, whereabouts
from gwradius.io.posteriors.reading import open_posteriors
from gwradius.pipeline.convert import convert_with
from gwradius.pipeline.remnant import model_names
from gwradius.posterior import Posterior
from gwradius.radii.catalog import get_relation
from gwradius.record import Receipt, Settings

_PIECES, _PIECE_BYTES = 256, 2**14


class Printed(NamedTuple):
    """What the command prints of one analysis."""

    data: dict[str, Any]
    text: str = ""


Summarise = Callable[[Posterior], Printed]


class Request(NamedTuple):
    """What is asked of every file of a command."""

    settings: Settings
    labels: Sequence[str] = ()
    columns: str | None = None
    summary_options: tuple[Any, ...] = ()
    """Whatever else the summary depends on."""
    names: Sequence[str] = ()
    """Short names for the analyses, in turn."""

    def files(self) -> list[str]:
        """Give the options that may name a file."""
        named = (self.settings.relation, self.settings.sampling_prior, *self.settings.disk_models)
        return [name for name in named if name]

    def fingerprint(self) -> int:
        """Sum up the options and the release. A model's name changes with its file's content."""
        settings = self.settings
        options = replace(
            settings,
            relation=get_relation(settings.relation).name,
            disk_models=model_names(settings),
            sampling_prior=None,
        )
        prior: object = settings.sampling_prior
        if settings.sampling_prior and exists(settings.sampling_prior):
            prior = Path(settings.sampling_prior).read_bytes()
        asked = (__version__, options, prior, list(self.labels), self.columns, self.summary_options)
        return zlib.crc32(ascii((*asked, *self.names)).encode())


def fingerprint(path: Path, of_request: int) -> str:
    """Sum up an input and what was asked of it, so that a rerun knows its own outputs."""
    size = path.stat().st_size
    checksum = zlib.crc32(str(size).encode(), of_request)
    with path.open("rb") as file:
        # All of a usual file, and evenly spread pieces of a large one.
        for start in range(0, size, max(_PIECE_BYTES, size // _PIECES)):
            file.seek(start)
            checksum = zlib.crc32(file.read(_PIECE_BYTES), checksum)
    return f"{checksum:08x}"


def each_with_tides(
    posts: Iterable[Posterior], convert: Callable[[Posterior], Posterior]
) -> Iterator[Posterior]:
    """Convert each analysis, naming it in any error.

    Releases mix tidal and black-hole analyses of one event, so those without tides are passed
    over with a warning, unless no other is left.
    """
    passed: list[tuple[str, NoTidesError]] = []
    converted = False
    for post in posts:
        name = whereabouts(post)
        try:
            result = convert(post)
        except NoTidesError as error:
            passed.append((name, error))
        except FileError:
            raise
        except GwradiusError as error:
            raise FileError(f"{name}: {error}") from error
        else:
            converted = True
            yield result
    if not converted:
        raise FileError("{}: {}".format(*passed[0]))
    for name, _ in passed:
        warnings.warn(f"{name} has no tides, and got no radii.", GwradiusWarning, stacklevel=2)


def convert_file(
    path: Path,
    output: Path,
    request: Request,
    summarise: Summarise,
    *,
    force: bool = False,
    same_format: bool = False,
) -> list[Printed]:
    """Convert a file's analyses, write them, and give their summaries.

    Where the output keeps the input's format (`same_format`, or by its ending), only the
    columns in use are read, and only one analysis is in memory at a time.
    """
    receipts: dict[str, Receipt] = {}
    summaries: list[Printed] = []

    def convert(post: Posterior) -> Posterior:
        result = convert_with(post, request.settings)
        if names and post.origin:
            result = result.named(names[post.origin.label])
        summaries.append(summarise(result))
        kept = {key: item for key, item in summaries[-1].data.items() if key != "provenance"}
        receipts[result.label] = Receipt(path.name, asked, kept)
        return result

    with open_posteriors(path, request.columns) as file:
        check_output(output, force=force, inputs=[path, *request.files()])
        chosen, asked = file.labels(request.labels), fingerprint(path, request.fingerprint())
        if request.names:
            check_names(request.names, chosen)
        names = dict(zip(chosen, request.names, strict=False))
        in_place = same_format or writing.keeps_format(file.format, output)
        first = file.load(chosen[0], deferred=in_place)
        if in_place and first.origin and first.origin.columns is not None:
            rest = (file.load(label, deferred=True) for label in chosen[1:])
            results = each_with_tides(chain([first], rest), convert)
            del first
            writing.extend(file.format, file.file, results, output, force=force, receipts=receipts)
        else:
            posts = list(each_with_tides(chain([first], map(file.load, chosen[1:])), convert))
            writing.create(posts, output, force=force, inputs=[path], receipts=receipts)
    return summaries
