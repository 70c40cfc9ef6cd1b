"""``gwradius infer``: the equation of state, and radii under it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gwradius.cli import options
from gwradius.cli.infer_kilonova import KilonovaCommand, kilonova_options
from gwradius.cli.infer_outputs import Outputs
from gwradius.cli.infer_population import population_options
from gwradius.cli.inputs import COLUMNS_HELP, SAMPLING_PRIOR_HELP, given, input_options
from gwradius.cli.terminal import echo, echo_json, progress
from gwradius.errors import GwradiusError
from gwradius.inference import defaults

if TYPE_CHECKING:
    from gwradius.inference.events.sources import Source

_FOR_EACH_EVENT = ("labels", "columns", "redshift", "sampling_prior")
_FOR_RELATIONS = ("relation", "max_mass_prior", "flat_radius_prior")
OWN = "-"
"""In a list with one entry an event: keep what this event's file says."""


@click.command("infer", cls=KilonovaCommand)
@click.argument("files", nargs=-1, type=options.PATH, metavar="[FILE|FOLDER]...")
@click.option(
    "--with",
    "constraints",
    multiple=True,
    metavar="NAME,...",
    help=f"Built-in constraints: {', '.join(defaults.BUILT_IN)}.",
)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="Save the samples; the ending picks the format.",
)
@click.option(
    "--figure",
    type=options.PATH,
    metavar="FIGURE",
    help="Draw the bands of radius, pressure and sound speed, and any population, to a .pdf, "
    ".png or .svg file.",
)
@click.option(
    "--export-eos",
    type=options.PATH,
    metavar="FOLDER",
    help="Release the weighted equations of state, as tables and curves.",
)
@click.option(
    "--ranking",
    type=options.PATH,
    metavar="FILE.csv",
    help="Save the ranking of all your own equations of state.",
)
@click.option(
    "--table",
    type=options.PATH,
    metavar="FILE.csv",
    help="Save the masses and radii, with a row for each event.",
)
@click.option(
    "--eos-prior",
    default=defaults.EOS_PRIOR,
    show_default=True,
    metavar="NAME|FILE|FOLDER",
    help="flexible, metamodel, spectral, polytrope, sound-speed, hybrid, mixed, a TOML prior, your "
    "own tables or curves, or an earlier result.",
)
@options.eos_columns
@options.eos_units
@options.eos_weights
@click.option(
    "--min-max-mass",
    type=float,
    metavar="M",
    help=f"Keep curves that reach this mass; 0 keeps all.  [default: {defaults.MIN_MAX_MASS}, "
    "unless pulsars, J0740 or a set's weights take its place]",
)
@click.option(
    "--pulsar",
    "pulsars",
    type=(float, float),
    multiple=True,
    metavar="MASS ERROR",
    help="A measured pulsar mass with its 1-sigma error; may be repeated.",
)
@click.option(
    "--xray",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="X-ray mass-radius samples; may be repeated.",
)
@click.option(
    "--xray-columns",
    multiple=True,
    metavar="NAME,...",
    help="Names of the columns of X-ray files with no header, e.g. mass,radius,weight; once for "
    "all, or once for each.",
)
@kilonova_options
@click.option(
    "--max-mass-below",
    type=(float, float),
    metavar="MASS ERROR",
    help="An upper limit on the maximum mass, as from a collapsed remnant, with its 1-sigma error.",
)
@population_options
@click.option(
    "--stepwise", is_flag=True, help="Also give the result after each constraint in turn."
)
@click.option(
    "--eos",
    "named_eos",
    multiple=True,
    default=defaults.NAMED_EOS,
    show_default=True,
    metavar="NAME|FILE",
    callback=options.eos_list,
    help="An EOS or a star curve to give a Bayes factor for; may be repeated, or have commas.",
)
@click.option(
    "--sampling-prior",
    multiple=True,
    metavar="NAME|FILE",
    help=SAMPLING_PRIOR_HELP,
)
@click.option(
    "--samples", default=defaults.SAMPLES, show_default=True, metavar="N", help="Rows to draw."
)
@click.option(
    "--bank-size",
    default=defaults.BANK_SIZE,
    show_default=True,
    metavar="N",
    help="Curves to draw from the EOS prior before any sampling.",
)
@click.option(
    "--allow-duplicates",
    is_flag=True,
    help="Accept events or pulsars that look like the same one twice.",
)
@click.option(
    "--label",
    "labels",
    multiple=True,
    metavar="NAME",
    help="Analysis to use, or a part of its name; for a file of one, its new name.",
)
@options.names
@click.option("--columns", multiple=True, metavar="LIST", help=COLUMNS_HELP)
@click.option(
    "--redshift", multiple=True, metavar="Z", help="Redshift to use in place of the file's."
)
@click.option(
    "--event-options",
    type=options.PATH,
    metavar="FILE",
    help="A text table with the column file, and any of label, columns, redshift and "
    "sampling_prior.",
)
@input_options(without=(*_FOR_EACH_EVENT, *_FOR_RELATIONS))
@options.jobs
@options.scheduler
@options.as_json
@options.force
def command(
    files: tuple[Path, ...],
    output: Path | None,
    figure: Path | None,
    export_eos: Path | None,
    ranking: Path | None,
    table: Path | None,
    xray_columns: tuple[str, ...],
    labels: tuple[str, ...],
    names: tuple[str, ...],
    columns: tuple[str, ...],
    redshift: tuple[str, ...],
    sampling_prior: tuple[str, ...],
    as_json: bool,
    force: bool,
    **choices: Any,
) -> None:
    """Infer the equation of state that all stars of all events and pulsars share.

    FILE is the posterior of an event, and FOLDER holds a catalogue of them. There need be none:
    --with GW170817,nicer,pulsars,chiral-eft needs no files.

    With several events, give --label, --redshift, --columns or --sampling-prior once for each, in
    the order of the files. A - keeps what that event's file says.
    """
    from gwradius.inference.analysis import infer
    from gwradius.inference.events.sources import files_in, warn_of_others
    from gwradius.inference.summary import MOST_EVENTS_SHOWN

    events, others = files_in(files, [choices["event_options"], choices["selection"]])
    warn_of_others(others)
    outputs = Outputs(output, figure, export_eos, ranking, table, force)
    inputs = [*options.named_files(without=["files"]), *map(str, events)]
    outputs.check(inputs, choices["eos_prior"], len(events))
    result = infer(
        _sources(events, labels, columns, names),
        redshift=[_redshift(text) for text in redshift] or None,
        sampling_prior=[None if text == OWN else text for text in sampling_prior] or None,
        xray_columns=[None if text == OWN else text for text in xray_columns] or None,
        report=lambda text: echo(f"{text}.", err=True),
        progress=progress,
        **given(choices),
    )
    written = outputs.write(result, inputs)
    if as_json:
        echo_json(result.summary().as_dict())
        return
    echo(f"{result}\n")
    if result.ranking and not ranking:
        echo("To keep the whole ranking, pass --ranking FILE.csv.")
    if len(events) > MOST_EVENTS_SHOWN and not table:
        echo("For each event's masses and radii, pass --table FILE.csv.")
    if not output:
        echo("To keep the samples, pass -o FILE.h5 or FILE.csv.")
    if written:
        echo(f"Wrote {', '.join(map(str, written))}")


def _redshift(text: str) -> float | None:
    try:
        return None if text == OWN else float(text)
    except ValueError:
        raise GwradiusError(
            f"--redshift is {text!r}. Give a number such as 0.0099, or - for the file's own; "
            "repeat the option for each event."
        ) from None


def _sources(
    files: Sequence[Path], labels: Sequence[str], columns: Sequence[str], names: Sequence[str]
) -> list["Source"]:
    """Take one analysis from each file or, from a single file, one for each label."""
    from gwradius.inference.events.sources import Source
    from gwradius.io.posteriors.labels import check_names

    if not files and (labels or columns):
        raise GwradiusError("--label and --columns describe an event's FILE, and there is none.")
    count = max(len(files), len(labels))
    for option, what, values in (("--label", "labels", labels), ("--columns", "lists", columns)):
        if 1 < len(values) != (len(files) if len(files) > 1 else max(len(labels), 1)):
            raise GwradiusError(
                f"There are {len(files)} files but {len(values)} {what}. Give one {option} for "
                "each file, in order, with - for a file that needs none, or use --event-options."
            )
    if names:
        check_names(names, [files[place % len(files)].name for place in range(count)])

    def at(values: Sequence[str], place: int) -> str | None:
        value = values[place % len(values)] if values else OWN
        return None if value == OWN else value

    return [
        Source(
            files[place % len(files)],
            label=at(labels, place),
            shares_label=0 < len(labels) < count,
            name=names[place] if names else None,
            columns=at(columns, place),
        )
        for place in range(count)
    ]
