"""``gwradius tov``: the stars of one equation of state."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwradius.cli import options
from gwradius.cli.terminal import echo, echo_json

if TYPE_CHECKING:
    from gwradius.tov.curve import Curve

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " ", ".dat": " "}
_BANKS = (".h5", ".hdf5")
_FIGURES = (".png", ".pdf", ".svg")


@click.command("tov")
@click.argument("eos", required=False)
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="A table (.csv, .tsv, .txt, .dat), a figure (.png, .pdf, .svg) or a bank (.h5).",
)
@click.option(
    "--stars", type=int, metavar="N", default=200, show_default=True, help="Stars to solve."
)
@click.option(
    "--relation",
    metavar="FILE",
    help="Also compare a relation from 'gwradius train' or 'calibrate'.",
)
@options.table_columns
@options.table_units
@click.option("--list", "list_names", is_flag=True, help="List the named equations of state.")
@options.as_json
@options.force
def command(
    eos: str | None,
    output: Path | None,
    stars: int,
    relation: str | None,
    columns: str | None,
    units: str | None,
    list_names: bool,
    as_json: bool,
    force: bool,
) -> None:
    """Solve the stars of one equation of state, and compare the radius relations with them.

    EOS is a name such as SLy4, or a table: LAL, LORENE, RNS, a CompOSE folder, or text or npz with
    columns like 'pressure [MeV/fm^3],energy_density [MeV/fm^3]'. It may also be a star curve.
    """
    from gwradius.io.eos_tables import eos_curve, eos_names
    from gwradius.io.files.atomic import check_output
    from gwradius.radii.catalog import get_relation, relations
    from gwradius.summary.curve import summarize_curve

    if list_names:
        names = eos_names()
        echo_json(names) if as_json else echo(textwrap.fill(" ".join(names), 100))
        return
    if eos is None:
        raise click.UsageError("Give an EOS, such as SLy4; --list shows the names.")
    if output:
        endings = (*_SEPARATORS, *_FIGURES, *_BANKS)
        check_output(output, force=force, inputs=options.named_files(), endings=endings)
    curve = eos_curve(eos, stars=stars, columns=columns, units=units)
    extra = [get_relation(relation, edited=True)] if relation else []
    summary = summarize_curve(curve, [*relations(), *extra])
    if output:
        _write(curve, output, force)
    if as_json:
        echo_json(summary)
    else:
        echo(f"{summary}\n\nWrote {output}" if output else summary)


def _write(curve: "Curve", output: Path, force: bool) -> None:
    ending = output.suffix.lower()
    if ending in _FIGURES:
        from gwradius.plot.curves import star_curves
        from gwradius.plot.style import save

        save(star_curves([curve]), output, force=force)
    elif ending in _BANKS:
        from gwradius.io.bank import write_bank
        from gwradius.tov.bank import Bank

        write_bank(Bank.from_curves([curve]), output, force=force)
    else:
        from gwradius.io.files.atomic import atomic_output
        from gwradius.io.files.table_writing import write_table

        columns = {
            "mass": curve.mass,
            "radius": curve.radius,
            "k2": curve.k2,
            "lambda": curve.lambda_,
        }
        with atomic_output(output, force=force) as scratch, scratch.open("wb") as file:
            write_table(file, columns, _SEPARATORS[ending])
