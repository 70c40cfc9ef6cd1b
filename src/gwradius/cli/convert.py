"""``gwradius convert``."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gwradius.cli import options
from gwradius.cli.inputs import input_options
from gwradius.cli.terminal import echo, echo_json, progress
from gwradius.errors import GwradiusError

if TYPE_CHECKING:
    from gwradius.pipeline.files import Printed
    from gwradius.pipeline.jobs import Outcome
    from gwradius.posterior import Posterior


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    help="Output, whose ending picks the format; a folder if there are several inputs.  "
    "[default: <name>_radius.<ending> beside the input]",
)
@input_options()
@options.names
@options.keep_prior
@options.level
@options.interval
@options.as_json
@options.table
@options.jobs
@options.scheduler
@options.force
def command(
    files: tuple[Path, ...],
    output: Path | None,
    labels: tuple[str, ...],
    columns: str | None,
    names: tuple[str, ...],
    keep_prior: bool,
    level: float,
    interval: str,
    as_json: bool,
    table: Path | None,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    **settings: Any,
) -> None:
    """Add radii and disk masses to posteriors, and say what the signal measures.

    The output is a copy of FILE with the new columns; FILE is never changed. Given several
    files or a folder, one bad file does not stop the rest, and a rerun skips what is done.
    """
    from gwradius.pipeline import folders
    from gwradius.pipeline.files import Request, convert_file
    from gwradius.pipeline.jobs import Outcome, convert_files
    from gwradius.pipeline.remnant import remnant_record
    from gwradius.pipeline.settings import make_settings
    from gwradius.summary import catalogue

    request = Request(
        make_settings(**settings), labels, columns, (interval, level, keep_prior), names
    )
    request.fingerprint()  # A wrong option is one message, and no file's fault.
    single = len(files) == 1 and not files[0].is_dir()
    inputs = listed = [files[0]]
    others: list[Path] = []
    records: dict[str, Any] = {}
    if not single:
        if names:
            raise click.UsageError("--name is for the analyses of one file.")
        remnant_record(request.settings)  # Likewise a warning about a model.
        inputs, others = folders.list_files(files)
        listed = catalogue.without_table(inputs, table)
        inputs, records = folders.without_outputs(listed)
    named = output if single and output and not output.is_dir() else None
    outputs = [named] if named else folders.outputs_for(inputs, output)
    if table:
        check_table(table, listed, outputs, [*listed, *request.files()], force=force)

    summarise = partial(
        _summary, interval=interval, level=level, keep_prior=keep_prior, text=single
    )
    if single and not scheduler:
        found = convert_file(
            inputs[0], outputs[0], request, summarise, force=force, same_format=not named
        )
        outcomes = [Outcome(inputs[0], outputs[0], "converted", found)]
    else:
        with progress("Converting", len(inputs)) as advance:
            outcomes = convert_files(
                list(zip(inputs, outputs, strict=True)),
                request,
                summarise,
                records=records,
                force=force,
                same_format=not named,
                jobs=jobs,
                scheduler=scheduler,
                progress=advance,
            )
    if table:
        catalogue.write_table(outcomes, table)
    _show(outcomes, single=single, as_json=as_json)
    report_problems(outcomes, others)


def _summary(
    post: "Posterior", *, interval: str, level: float, keep_prior: bool, text: bool
) -> "Printed":
    from gwradius.pipeline.files import Printed
    from gwradius.summary.posterior import summarize_one

    summary = summarize_one(post, interval=interval, level=level, keep_prior=keep_prior)
    return Printed(summary.as_dict(), str(summary) if text else "")


def check_table(
    table: Path, inputs: list[Path], outputs: list[Path], protected: list[Any], *, force: bool
) -> None:
    """Refuse a ``--table`` that would replace anything but the same table of an earlier run."""
    from gwradius._support.layout import printable
    from gwradius.io.files.atomic import check_output
    from gwradius.io.posteriors import sidecar
    from gwradius.pipeline.folders import place_of
    from gwradius.summary.catalogue import tabled_files

    check_output(table, force=True, inputs=protected)
    sidecars = map(sidecar.beside, [*inputs, *outputs])
    if place_of(table) in map(place_of, [*outputs, *sidecars]):
        raise click.UsageError("--table and the output need different names.")
    earlier = tabled_files(table)
    is_rerun = earlier is not None and earlier <= set(map(printable, inputs))
    if table.exists() and not (force or is_rerun):
        raise GwradiusError(f"{table} exists. Pick another --table, or pass --force.")


def _show(outcomes: list["Outcome"], *, single: bool, as_json: bool) -> None:
    from gwradius.summary import catalogue

    if as_json:
        echo_json(catalogue.as_dict(outcomes))
    elif single and outcomes[0].status == "converted":
        texts = [analysis.text for analysis in outcomes[0].analyses]
        echo("\n\n".join([*texts, f"Wrote {outcomes[0].output}"]))
    else:
        echo(catalogue.as_text(outcomes))


def report_problems(outcomes: list["Outcome"], others: list[Path]) -> None:
    """Name what was passed over, warned of or failed, and exit with status 2 if a file failed."""
    from gwradius._support.layout import listing

    if others:
        names = listing((path.name for path in others), 5)
        echo(f"Passed over, for having no known ending: {names}", err=True)
    messages = (
        f"{'Error' if outcome.status == 'failed' else 'Warning'}: {message}"
        for outcome in outcomes
        for message in outcome.messages
    )
    for message in dict.fromkeys(messages):
        echo(message, err=True)
    if any(outcome.status == "failed" for outcome in outcomes):
        raise click.exceptions.Exit(2)
