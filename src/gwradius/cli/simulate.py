"""``gwradius simulate``: a folder of simulated mergers, for forecasts and checks."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gwradius._support.layout import paragraph, table
from gwradius._support.workers import all_cores
from gwradius.cli import options
from gwradius.cli.terminal import echo, echo_json, progress

if TYPE_CHECKING:
    from gwradius.forecast.simulation import Simulation

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]

_SHOWN = ("optimal_snr", "redshift", "mass_1_source", "mass_2_source", "radius_2")


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    """Read one number, or a range with a comma."""
    if text is None:
        return None
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not one number, or two with a comma.") from None


def _number(flag: str, metavar: str, text: str) -> _Decorator:
    return click.option(flag, type=float, metavar=metavar, help=text)


def _range(flag: str, text: str) -> _Decorator:
    return click.option(flag, metavar="X|LOW,HIGH", callback=_numbers, help=text)


@click.command("simulate")
@click.argument("eos")
@click.option(
    "-o", "--output", type=options.PATH, metavar="FOLDER", required=True, help="A new folder."
)
@options.eos_columns
@options.eos_units
@click.option("-n", "--events", type=int, metavar="N", help="Detected mergers.  [default: 100]")
@click.option(
    "--population",
    metavar="SHAPE[:NAME=X,...]",
    help="Masses of the stars: flat (the default), gaussian, two-gaussians or power-law, as in "
    "gaussian:mean=1.4,sigma=0.1.",
)
@_number("--pairing", "BETA", "Weight pairs of stars by q^BETA.  [default: 0]")
@_number("--black-holes", "FRACTION", "Of all mergers, those with a black hole.  [default: 0]")
@_range("--bh-mass", "Mass of the holes, in Msun.  [default: 3,10]")
@_range("--bh-spin", "Their aligned spin.  [default: -0.5,0.5]")
@_number("--spin-spread", "SIGMA", "Width of the effective spin of two stars.  [default: 0.012]")
@click.option(
    "--detector",
    metavar="NAME",
    help="current (the default), A+, ET (Einstein Telescope) or CE (Cosmic Explorer).",
)
@_number("--minimum-frequency", "HZ", "Start of the band.  [default: 20; 5 for ET and CE]")
@_number("--threshold", "SNR", "Observed signal-to-noise ratio of a detection.  [default: 12]")
@_number("--max-redshift", "Z", "End of the population.  [default: the horizon]")
@_number("--rate-evolution", "K", "The merger rate grows as (1 + z)^K.  [default: 0]")
@_range("--snr", "Give every merger this signal-to-noise ratio, with no selection.")
@_number(
    "--mass-error",
    "FRACTION",
    "Relative error of the source-frame masses: 0 for known hosts, or more with --snr.  "
    "[default: from the distance]",
)
@_number("--max-lambda", "X", "Upper end of the flat prior on each Lambda.  [default: 5000]")
@click.option("--samples", type=int, metavar="N", help="In each posterior.  [default: 2000]")
@click.option(
    "--injections",
    type=int,
    metavar="N",
    help="Found injections.  [default: 20 for each merger, and at least 20,000]",
)
@click.option(
    "--file-format",
    default="npz",
    metavar="ENDING",
    help="npz (the default), or hdf5 for bilby results.",
)
@options.seed
@options.jobs
@options.as_json
@options.force
def command(
    eos: str,
    output: Path,
    eos_columns: str | None,
    eos_units: str | None,
    file_format: str,
    injections: int | None,
    jobs: int | None,
    as_json: bool,
    force: bool,
    **given: Any,
) -> None:
    """Simulate detected mergers, and write the posterior of each with its truths and its prior.

    EOS is the true equation of state: a name such as SLy4, a table, or a file with one star curve.
    """
    from gwradius.forecast import folder
    from gwradius.forecast.simulation import simulate
    from gwradius.io.eos_tables import eos_curve

    folder.check(output, force=force, inputs=options.named_files())
    curve = eos_curve(eos, columns=eos_columns, units=eos_units, prefix="eos_")
    mergers = simulate(curve, **{name: value for name, value in given.items() if value is not None})
    mergers.write(
        output,
        file_format=file_format,
        injections=injections,
        jobs=jobs or all_cores(),
        force=force,
        progress=progress,
    )
    if as_json:
        echo_json(_describe(mergers) | {"output": str(output)})
    else:
        _show(mergers)
        echo(f"\nWrote the posteriors to {output}, and the rest to {output / folder.TRUTH}")


def _describe(mergers: "Simulation") -> dict[str, Any]:
    import numpy as np

    curve, truths = mergers.curve, mergers.truths
    return {
        "events": len(mergers),
        "black_holes": int(truths["black_hole"].sum()),
        "eos": curve.name,
        "radius_1p4": curve.radius_1p4,
        "lambda_1p4": curve.lambda_1p4,
        "max_mass": curve.max_mass,
        "detector": mergers.survey.detector,
        "threshold": mergers.survey.threshold,
        "truths": {name: np.quantile(truths[name], [0, 0.5, 1]).tolist() for name in _SHOWN},
    }


def _show(mergers: "Simulation") -> None:
    from gwradius.columns import QUANTITIES
    from gwradius.forecast.detectors import NETWORKS

    record = _describe(mergers)
    network, threshold = NETWORKS[mergers.survey.detector], mergers.survey.threshold
    selection = "no selection" if threshold is None else f"an observed SNR of {threshold:g} or more"
    holes = f" ({record['black_holes']:,} with a black hole)" if record["black_holes"] else ""
    echo(f"Mergers: {len(mergers):,}{holes}, with {selection}")
    echo(f"Detector: {network.title} ({network.source})")
    named = ("radius_1p4", "lambda_1p4", "max_mass")
    radius, tidal, heaviest = (QUANTITIES[name].format(record[name]) for name in named)
    echo(
        f"EOS: {mergers.curve.name}, with R(1.4) = {radius} km, Lambda(1.4) = {tidal} and "
        f"M_max = {heaviest} Msun"
    )
    for note in mergers.curve.notes:
        echo(paragraph(f"Note: {note}"))
    rows = [
        [name, *map(QUANTITIES[name].format, points), QUANTITIES[name].unit]
        for name, points in record["truths"].items()
    ]
    echo("\n" + table([["True values", "least", "median", "greatest", ""], *rows], "<>>><"))
