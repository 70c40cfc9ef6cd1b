"""``--disk-mass`` and ``--ejecta-mass``, whose values are one, two or three words long."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from gwradius.cli.inputs import Command

_FLAGS = ("--disk-mass", "--ejecta-mass")
_SIDES = ("above", "below")
_JOINER = "\0"
"""No word of a command line can hold it."""


class KilonovaCommand(click.Command):
    """Hands the words of each of these options to click as one."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        left, joined = list(args), []
        while left and left[0] != "--":
            flag, equals, first = left[0].partition("=")
            if flag in _FLAGS and (equals or len(left) > 1):
                left = [first, *left[1:]] if equals else left[1:]
                count = _word_count(left)
                joined += [flag, _JOINER.join(left[:count])]
                del left[:count]
            else:
                joined.append(left.pop(0))
        return super().parse_args(ctx, joined + left)


def _number(word: str) -> float | str:
    try:
        return float(word)
    except ValueError:
        return word


def _word_count(words: Sequence[str]) -> int:
    """Count the first word, and the numbers that follow it unless it is a file."""
    first = words[0].rpartition("=")[2]
    most = 3 if first in _SIDES else 2 if isinstance(_number(first), float) else 1
    count = 1
    while count < min(most, len(words)) and isinstance(_number(words[count]), float):
        count += 1
    return count


def _parse(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> Any:
    """Give the keyword's value: one measurement, or one for each label."""
    from gwradius._support.paths import exists

    found: dict[str, Any] = {}
    for text in given:
        first, *numbers = text.split(_JOINER)
        label, _, first = ("", "", first) if exists(first) else first.rpartition("=")
        words = (_number(first), *map(float, numbers))
        is_file = isinstance(words[0], str) and first not in _SIDES
        found[label] = Path(first) if is_file else words
    if len(found) < len(given) or ("" in found and len(found) > 1):
        raise click.BadParameter(
            "give it once for an event, and name each as in GW170817=0.05 0.01"
        )
    return found.get("", found or None)


def kilonova_options(command: Command) -> Command:
    """Add the options of a kilonova to a `KilonovaCommand`."""
    metavar = "[EVENT=][above|below] MASS ERROR | [EVENT=]FILE"
    disk = click.option(
        "--disk-mass",
        multiple=True,
        metavar=metavar,
        callback=_parse,
        help="The mass of an event's disk with its 1-sigma error, a limit on it, or samples of it. "
        "With several events, start with the event's label.",
    )
    ejecta = click.option(
        "--ejecta-mass",
        multiple=True,
        metavar=metavar,
        callback=_parse,
        help="Likewise for all its ejecta, dynamical and wind, as a kilonova measures them.",
    )
    columns = click.option(
        "--kilonova-columns",
        metavar="NAME,...",
        help="Names of the columns of such samples, e.g. log10_mej,skip; or pairs NAME=meaning.",
    )
    return disk(ejecta(columns(command)))
