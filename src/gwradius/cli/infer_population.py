"""The options of ``gwradius infer`` that describe a catalogue's population."""

import click

from gwradius.cli.inputs import Command
from gwradius.inference import defaults

_OPTIONS = (
    click.option(
        "--population",
        default=defaults.POPULATION,
        show_default=True,
        metavar="NAME[:KEY=VALUE,...]",
        help="The events' distribution of masses: flexible, flat, gaussian, two-gaussians or "
        "power-law, with any parameters to fix, as in gaussian:mean=1.33,sigma=0.09. none keeps "
        "each event's own prior. auto is flexible from 20 events, or from 5 with uncertain masses.",
    ),
    click.option(
        "--selection",
        default=defaults.SELECTION,
        show_default=True,
        metavar="auto|none|FILE",
        help="How detection favours heavy binaries: auto for a limit in loudness, or a file of "
        "found injections.",
    ),
    click.option(
        "--rate-evolution",
        default=0.0,
        show_default=True,
        metavar="POWER",
        help="The merger rate grows as (1 + z) to this power.",
    ),
)


def population_options(command: Command) -> Command:
    """Give the command ``--population``, ``--selection`` and ``--rate-evolution``."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
