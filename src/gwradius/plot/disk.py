"""The disk mass of one analysis: each model's posterior, and the ensemble's."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from gwradius._support.layout import percent
from gwradius._support.types import Array
from gwradius.classification.known import shipped
from gwradius.classification.result import Classification
from gwradius.errors import GwradiusError, option
from gwradius.pipeline.remnant import nsbh_columns, stored_remnant
from gwradius.pipeline.results import reported
from gwradius.plot import style
from gwradius.posterior import Posterior
from gwradius.remnant import nsbh
from gwradius.remnant.binaries import DiskFlag
from gwradius.remnant.ensemble import member_column
from gwradius.stats.intervals import interval, quantiles
from gwradius.summary.posterior import summarize_one

_BINS = 40
_SHOWN = 0.995
_NARROWEST = 0.01
_TALLEST = 1.5


def disk_masses(post: Any, ax: Axes | None = None, *, keep_prior: bool = False) -> Figure:
    """Draw one histogram a row: the ensemble on top, then each model alone.

    Bars give the median and the 90% interval. Each row has its own scale. A bin that towers
    over the rest, as a model's floor does, is cut short and labelled with its percentage. A model
    that applies to only some of the samples has their percentage under its name.

    Where the signal does not measure the radius, these are the disk masses of `gwradius.classify`.

    Parameters
    ----------
    post
        Anything that `gwradius.convert` takes, converted or not, a result of
        `gwradius.classify`, or one event of an inference.
    ax : matplotlib.axes.Axes, optional
        Draw here instead of in a new figure.
    keep_prior : bool
        Draw the samples' own disk masses, under the run's own prior on the tides.

    Returns
    -------
    matplotlib.figure.Figure
        Masses are in solar masses.

    Examples
    --------
    >>> import gwradius as gr
    >>> figure = gr.plot.disk_masses("examples/simulated_bns_result.hdf5")
    >>> figure.axes[0].get_yticklabels()[0].get_text()
    'ensemble'
    """
    post, title = _subject(post, keep_prior=keep_prior)
    rows = _rows(post)
    ends = np.array([quantiles(v, (1 - _SHOWN, _SHOWN), post.weights) for v in rows.values()])
    edges = np.linspace(min(ends.min(), 0), max(ends.max(), _NARROWEST), _BINS + 1)
    colours = [style.BLACK, *(c for c, _ in zip(cycle(style.PALETTE[:6]), list(rows)[1:]))]
    with style.axes(ax, width=1.25 * style.COLUMN, height=1.1 + 0.42 * len(rows)) as ax:
        for index, (values, colour) in enumerate(zip(rows.values(), colours, strict=True)):
            known = np.isfinite(values)
            weights = None if post.weights is None else post.weights[known]
            counts = np.histogram(values[known], _BINS, (edges[0], edges[-1]), weights=weights)[0]
            full = min(counts.max(), _TALLEST * np.sort(counts)[-2]) or counts.max()
            heights = 0.75 * np.minimum(counts / full, 1) - index
            if counts.max() > full:
                fraction = counts.max() / (known.sum() if weights is None else weights.sum())
                corner = edges[counts.argmax() + 1], 0.75 - index
                ax.text(*corner, f" {fraction:.0%} in this bin", color=colour, size=7, va="top")
            ax.stairs(heights, edges, baseline=-index, fill=True, color=colour, alpha=0.4, lw=0)
            low, median, high = interval(values, post.weights)
            ax.plot([low, high], [-index, -index], color=colour, lw=2, solid_capstyle="butt")
            ax.plot(median, -index, "o", color=colour, mfc="white", ms=4)
        names = ["\n".join(map(style.literal, name.splitlines())) for name in rows]
        ax.set_yticks(0.2 - np.arange(len(rows)), names)
        ax.yaxis.set_minor_locator(NullLocator())
        ax.tick_params(axis="y", which="both", left=False, right=False)
        ax.set_xlim(edges[0] - 0.02 * edges[-1], edges[-1])
        ax.set_ylim(0.7 - len(rows), 0.95)
        ax.set_xlabel(style.label("disk_mass"))
        ax.set_title(title)
        return style.figure_of(ax)


def _subject(post: Any, *, keep_prior: bool) -> tuple[Posterior, str]:
    """Give the samples to draw, and the title."""
    if not isinstance(post, Classification):
        post = reported(post, keep_prior=keep_prior)
        post = summarize_one(post, keep_prior=keep_prior).classification or post
    title = style.literal(post.label)
    if isinstance(post, Posterior):
        return post, title
    if post.assumes == shipped().description:
        title += "\nwith the EOS known from pulsars and nuclear theory"
    return post.rows, title


def _rows(post: Posterior) -> dict[str, Array]:
    """Give the columns that hold anything, under the names to show."""
    record = stored_remnant(post)
    if "disk_mass" not in record.models:
        raise GwradiusError(
            f"{post.label} has no disk masses to draw. Drop {option('disk', False)}."
        )

    def holds(values: Array) -> bool:
        known = np.isfinite(values)
        return bool((known if post.weights is None else post.weights[known]).any())

    if not holds(post.ours("disk_mass")):
        no_spin = (post.ours("disk_flags").astype(int) & DiskFlag.NO_SPIN).any()
        reason = (DiskFlag.NO_SPIN if no_spin else DiskFlag.NO_RADIUS).meaning
        raise GwradiusError(f"{post.label} has no disk mass to draw: {reason}.")
    models = {}
    for name in (*record.models["disk_mass"], *nsbh_columns(post, "disk_mass")):
        if holds(values := post.ours(member_column("disk_mass", name))):
            shown = f"{name} (rejected)" if name in record.rejected else name
            # Where a body may be a star or a black hole, each model is for one of those cases.
            fraction = np.average(np.isfinite(values), weights=post.weights)
            models[shown if fraction > 0.95 else f"{shown}\n({percent(fraction)})"] = values
    return {"ensemble" if models else nsbh.foucart2018.name: post.ours("disk_mass")} | models
