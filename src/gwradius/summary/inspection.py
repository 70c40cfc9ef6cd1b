"""How a posterior file is understood: what ``gwradius inspect`` shows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from gwradius._support.layout import listing, paragraph, printable, table
from gwradius.errors import FileError, GwradiusError
from gwradius.io.posteriors.reading import open_posteriors
from gwradius.io.posteriors.samples import without_ours
from gwradius.pipeline import cosmology, frames, tides
from gwradius.pipeline.inputs import physical_inputs, prior_of
from gwradius.pipeline.parameters import Parameters
from gwradius.pipeline.settings import with_frame_of
from gwradius.posterior import Posterior
from gwradius.record import Settings
from gwradius.sampling.prior import describe


class InspectedAnalysis(Struct, frozen=True):
    """What would be used of one analysis, and what is missing."""

    label: str
    samples: int
    columns: list[str]
    used: dict[str, str]
    """For each parameter, the column that holds it."""
    cosmology: str | None
    frame: str | None
    notes: list[str]
    missing: list[str]

    def __str__(self) -> str:
        unused = [name for name in self.columns if name not in self.used.values()]
        lines = [
            f"{self.label}: {self.samples} samples, {len(self.columns)} columns",
            table([f"  {name}", f"<- {column}"] for name, column in self.used.items()),
            f"Source-frame masses: from {self.frame}" if self.frame else "",
            paragraph(f"Not used: {listing(unused, 30)}") if unused else "",
            *(paragraph(f"Note: {note}") for note in self.notes),
            *(paragraph(f"Missing: {problem}") for problem in self.missing),
            "" if self.missing else "Ready to convert.",
        ]
        return "\n".join(filter(None, lines))


class Inspection(Struct, frozen=True):
    """A file's format and its analyses."""

    file: str
    format: str
    analyses: list[InspectedAnalysis]

    def __str__(self) -> str:
        count = "1 analysis" if len(self.analyses) == 1 else f"{len(self.analyses)} analyses"
        return "\n\n".join([f"{self.file}: {self.format}, {count}", *map(str, self.analyses)])


def inspect_file(
    path: Path, settings: Settings, *, labels: Sequence[str] = (), columns: str | None = None
) -> Inspection:
    """Find what converting a file would use, and what would stop it."""
    with open_posteriors(path, columns) as file:
        posts = (file.load(label, deferred=True) for label in file.labels(labels))
        analyses = [_inspect(post, settings) for post in posts]
        return Inspection(printable(path), file.format.name, analyses)


def _inspect(post: Posterior, settings: Settings) -> InspectedAnalysis:
    known = Parameters(post if post.is_inferred else without_ours(post))
    problems: dict[str, None] = {}
    frame, notes = None, list[str]()

    @contextmanager
    def noting_problem() -> Iterator[None]:
        """Note a step's error and go on, so that one problem does not hide another."""
        try:
            yield
        except FileError:
            raise
        except GwradiusError as error:
            problems[str(error)] = None

    with noting_problem():
        tides.require_tides(known)
    with noting_problem():
        found = frames.source_masses(known, with_frame_of(post, settings))
        frame = found.redshift_source
        if found.cosmology:
            frame += f" ({found.cosmology})"
    with noting_problem():
        inputs = physical_inputs(post, settings)
        known.used.update(inputs.known.used)
        notes += inputs.notes
        tides.require_nonzero(known, inputs.pair)
        if not post.is_inferred:
            prior = prior_of(post, inputs.pair, settings.sampling_prior)
            tied = f"The two Lambdas are not independent: {prior.tied}."
            notes.append(tied if prior.tied else describe(prior))

    used = dict(known.used)
    for name in ("weights", "log_weights"):
        if name in known.post and "weights" not in used:
            used[name] = known.spelling(name)
    if post.record:
        notes.append(f"gwradius {post.record.version or 'itself'} has added to it before.")
    columns = list(map(known.spelling, known.post))
    named = post.cosmology and cosmology.describe(post.cosmology)
    return InspectedAnalysis(
        post.label, len(post), columns, used, named or None, frame, notes, list(problems)
    )
