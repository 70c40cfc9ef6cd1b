"""``gwradius plot``."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import click

from gwradius.cli import options
from gwradius.cli.inputs import given, input_options, load
from gwradius.cli.terminal import echo

_FUNCTIONS = {
    "mass_radius": "mass_radius",
    "corner": "corner",
    "disk": "disk_masses",
    "band": "mass_radius_band",
    "pressure": "pressure_band",
    "sound_speed": "sound_speed_band",
    "population": "mass_distribution",
}
"""For each kind of figure, its function in `gwradius.plot`."""
_KEYWORDS = {"names": "labels", "no_prior": "prior", "no_injection": "injection"}
_DRAWING = (
    *("parameters", "eos", "xray", "p1800115", "color", "levels", "xlim", "ylim"),
    *_KEYWORDS,
)


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> list[float]:
    return [click.FLOAT(part, option, context) for part in options.split(text or "")]


@click.command("plot")
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    metavar="FIGURE",
    help="A .pdf, .png or .svg file.  [default: <name>_<figure>.pdf beside the first file]",
)
@click.option("--corner", is_flag=True, help="Draw a corner plot.")
@click.option("--disk/--no-disk", default=None, help="Draw the disk masses.")
@click.option("--band", is_flag=True, help="Draw the mass-radius band of 'gwradius infer'.")
@click.option("--pressure", is_flag=True, help="Draw its band of pressure against density.")
@click.option("--sound-speed", is_flag=True, help="Draw its band of the speed of sound.")
@click.option("--population", is_flag=True, help="Draw its distribution of masses.")
@click.option("--parameters", metavar="NAME,...", help="Columns of the corner plot.")
@click.option(
    "--eos",
    multiple=True,
    metavar="NAME|FILE",
    callback=options.eos_list,
    help="Add EOS curves; may be repeated, or have commas.",
)
@click.option(
    "--xray",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="Add X-ray mass-radius samples; may be repeated.",
)
@click.option("--xray-columns", metavar="NAME,...", help="Their columns, if they have no header.")
@click.option(
    "--p1800115",
    is_flag=False,
    flag_value="eos_insensitive",
    type=click.Choice(["eos_insensitive", "parametrized_max_mass", "parametrized"]),
    help="Add an analysis of GW170817 from LIGO-P1800115 to the corner plot.",
)
@options.names
@click.option("--color", metavar="COLOUR,...", help="A matplotlib colour for each analysis.")
@click.option(
    "--levels", metavar="P,...", callback=_numbers, help="Credible levels.  [default: 0.5,0.9]"
)
@click.option("--xlim", type=(float, float), metavar="LOW HIGH", help="Limits across.")
@click.option("--ylim", type=(float, float), metavar="LOW HIGH", help="Limits upwards.")
@options.style
@click.option("--no-prior", is_flag=True, help="Leave out the prior.")
@click.option("--no-injection", is_flag=True, help="Leave out the injected values.")
@input_options(without=["disk"])
@options.keep_prior
@options.force
def command(
    files: tuple[Path, ...],
    output: Path | None,
    corner: bool,
    band: bool,
    pressure: bool,
    sound_speed: bool,
    population: bool,
    xray_columns: str | None,
    style: str | None,
    keep_prior: bool,
    force: bool,
    **chosen: Any,
) -> None:
    """Draw mass against radius for both stars: 50% regions dashed, 90% solid.

    FILE is a raw posterior, or an output of 'convert' or 'infer'. All analyses go in one
    figure, unless --label picks some. --corner, --disk, --band, --pressure, --sound-speed or
    --population draws that figure instead.
    """
    flags = {"corner": corner, "disk": given(chosen).get("disk"), "band": band}
    flags |= {"pressure": pressure, "sound_speed": sound_speed, "population": population}
    kinds = [kind for kind, wanted in flags.items() if wanted]
    if len(kinds) > 1:
        one, two = (kind.replace("_", "-") for kind in kinds[:2])
        raise click.UsageError(f"--{one} and --{two} are two figures; draw one a run.")
    kind = kinds[0] if kinds else "mass_radius"

    from gwradius import plot
    from gwradius.io.files.containers import stem
    from gwradius.io.posteriors.labels import named
    from gwradius.plot.style import check_figure_path
    from gwradius.plot.subjects import stacked
    from gwradius.summary.context import left_out

    inputs, names = options.named_files(), chosen["names"]
    if xray_columns:
        from gwradius.io.xray import read_xray

        chosen["xray"] = [read_xray(path, columns=xray_columns) for path in chosen["xray"]]
    draw = _drawing(kind, {name: chosen.pop(name) for name in _DRAWING}, keep_prior=keep_prior)
    output = output or files[0].parent / f"{stem(files[0])}_{kind}.pdf"
    check_figure_path(output, force=force, inputs=inputs)
    with plot.styled(style or {}):
        posts = load(files, **chosen)
        figure = stacked(draw, named(posts, names)) if kind == "disk" else draw(posts)
    plot.save(figure, output, force=force, inputs=inputs)
    for post in posts if kind in ("mass_radius", "corner") else ():
        for note in left_out(post):
            echo(f"{post.label}: {note}")
    echo(f"Wrote {output}")


def _drawing(kind: str, typed: dict[str, Any], *, keep_prior: bool) -> Callable[..., Any]:
    """Give the figure's function with the options that were typed, if it takes them all."""
    from gwradius import plot

    function = getattr(plot, _FUNCTIONS[kind])
    takes = signature(function).parameters
    keywords: dict[str, Any] = {"keep_prior": keep_prior} if "keep_prior" in takes else {}
    for name, value in typed.items():
        keyword = _KEYWORDS.get(name, name)
        if not value or (name, kind) == ("names", "disk"):
            continue
        if keyword not in takes:
            flag, figure = name.replace("_", "-"), kind.replace("_", "-")
            raise click.UsageError(f"--{flag} does not apply to the {figure} plot.")
        if name in ("parameters", "color"):
            value = options.split(value)
        keywords[keyword] = False if name.startswith("no_") else value
    return partial(function, **keywords)
