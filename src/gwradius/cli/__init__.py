"""The ``gwradius`` command. A verb's module loads only when that verb runs."""

import gc
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from gwradius.constants import __version__
from gwradius.errors import GwradiusError, GwradiusWarning, on_command_line

_GROUPS = {
    "For posteriors": {
        "convert": "What does this signal alone say about the radii?",
        "classify": "What did this merger leave behind?",
        "infer": "What do all the data say about the equation of state?",
        "plot": "Draw mass-radius contours, corner plots, bands and disk masses.",
        "report": "Write a page of numbers and figures, or a table for a paper.",
        "compare": "Set radii beside those of LIGO-P1800115.",
        "inspect": "Show how a posterior file is understood.",
        "simulate": "Simulate the posteriors of a catalogue of mergers.",
        "fetch": "Download the LIGO-P1800115 samples.",
    },
    "For building models": {
        "models": "List every formula, with its range, verdict and citation.",
        "tov": "Solve the stars of one equation of state.",
        "dataset": "Build a bank of star curves.",
        "train": "Find a radius relation by symbolic regression.",
        "validate": "Score a relation on star curves.",
        "calibrate": "Rebuild the error models of the radius relations.",
        "disk-fit": "Refit and score disk-mass models on simulations.",
    },
}
VERBS = [verb for verbs in _GROUPS.values() for verb in verbs]


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in VERBS:
            return None
        command: click.Command = import_module(f"gwradius.cli.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, verbs in _GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{verb:9}", text) for verb, text in verbs.items()])

    def invoke(self, ctx: click.Context) -> Any:
        with on_command_line(), warnings.catch_warnings():
            warnings.simplefilter("default", GwradiusWarning)
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except GwradiusError as error:
                _tell("Error", error)
            except OSError as error:
                if isinstance(error, BrokenPipeError):
                    raise
                subject = f"{str(error.filename)[:300]}: " if error.filename else ""
                _tell("Error", f"{subject}{error.strerror or error}.")
            except MemoryError:
                _tell("Error", "Out of memory. Try fewer samples, analyses or --jobs at a time.")
        ctx.exit(2)


def _tell(kind: str, message: object) -> None:
    from gwradius.cli.terminal import echo

    echo(f"{kind}: {message}", err=True)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _tell("Warning", message)


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="gwradius")
def cli() -> None:
    """Neutron-star radii and disk masses from gravitational-wave posteriors."""


def main() -> None:
    """Run the command line."""
    # Our matrices are small: starting BLAS threads costs more than they return.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A batch system ends a job with SIGTERM; unwinding removes what is half written.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Most objects come from imports and live to the end, so collecting them is wasted time.
    gc.set_threshold(200_000)
    try:
        cli(prog_name="gwradius")
    finally:
        gc.freeze()
