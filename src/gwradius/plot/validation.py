"""Figures 1 to 4 and 6 of Bejger (2025), for any relation and any curves."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gwradius import binary
from gwradius._support.types import Array
from gwradius.errors import GwradiusError
from gwradius.fit import Fit
from gwradius.plot import style
from gwradius.tov.bank import TRAINING, VALIDATION, Bank
from gwradius.tov.curve import Curve
from gwradius.train.banks import marked_as_in_paper
from gwradius.train.scores import Errors, errors
from gwradius.train.validation import scored_blocks

_MOST_LINES = 1500
_LOG_LAMBDA = r"$\log_{10}\Lambda$"
_SETS = {TRAINING: ("training", "#B5B5B5"), VALIDATION: ("validation", "#DCC9A0")}


def training_curves(bank: Bank, named: Sequence[Curve]) -> Figure:
    """Draw Fig. 1: the curves in M(R) and Lambda(M), behind the named equations of state."""
    with style.figure(style.PAGE, 3.2) as figure:
        left, right = figure.subplots(1, 2)
        entries = []
        for mark, (text, colour) in (_SETS if bank.split.any() else {0: ("curves", "0.7")}).items():
            members = np.flatnonzero(bank.split == mark)
            shown = [bank[i] for i in members[:: 1 + len(members) // _MOST_LINES]]
            for ax, lines in (
                (left, [np.column_stack([c.radius, c.mass]) for c in shown]),
                (right, [np.column_stack([c.mass, np.log10(c.lambda_)]) for c in shown]),
            ):
                ax.add_collection(LineCollection(lines, colors=colour, lw=0.2, rasterized=True))
            entries.append((Line2D([], [], color=colour), f"{text} ({len(members)})"))
        for curve, colour in zip(map(Curve.stable, named), cycle(style.PALETTE)):
            (line,) = left.plot(curve.radius, curve.mass, color=colour)
            right.plot(curve.mass, np.log10(curve.lambda_), color=colour)
            entries.append((line, style.literal(curve.name)))
        left.set(xlabel=style.label("radius"), ylabel=style.label("mass"))
        right.set(xlabel=style.label("mass"), ylabel=_LOG_LAMBDA)
        style.legend(right, entries, loc="upper right")
    return figure


def error_histograms(relation: Fit[Any], *banks: Bank) -> Figure:
    """Draw Fig. 2: the error in k2 star by star, and that in radius curve by curve."""
    parts = [vars(errors(relation.function, block)).values() for block in scored_blocks(banks)]
    found = Errors(*map(np.concatenate, zip(*parts, strict=True)))
    with style.figure(style.PAGE, 4.4) as figure:
        (k2, mean), (size, place) = figure.subplots(2, 2)
        _histogram(k2, found.k2, style.BLUE)
        _histogram(mean, found.mean, style.BLUE)
        edges = _histogram(size, found.max_abs, style.VERMILION, r"max $|\Delta R|$", start=0)
        size.hist(
            found.mean_abs, edges, histtype="step", color=style.BLUE, label=r"mean $|\Delta R|$"
        )
        _histogram(place, found.worst_mass, style.VERMILION)
        k2.set(xlabel=r"$\Delta k_2$", ylabel="Stars")
        mean.set(xlabel=r"Mean $\Delta R$ [m]", ylabel="Curves")
        size.set(xlabel=r"$|\Delta R|$ [m]", ylabel="Curves")
        place.set(xlabel=r"Mass at max $|\Delta R|$ [$M_\odot$]", ylabel="Curves")
        size.legend()
        figure.suptitle(f"True minus {style.literal(relation.name)}", fontsize=9)
    return figure


def _histogram(
    ax: Axes, values: Array, colour: str, label: str = "", start: float | None = None
) -> list[float]:
    """Draw fifty bins, without a thousandth at each end, so that no outlier sets the scale."""
    values = values[np.isfinite(values)]
    low, high = np.quantile(values, [0.001, 0.999]) if len(values) else (0, 1)
    span = (low if start is None else start, high)
    edges: list[float] = np.histogram_bin_edges(values, 50, span).tolist()
    ax.hist(values, edges, histtype="step", color=colour, label=label)
    return edges


def true_and_predicted(
    relation: Fit[Any], curves: Sequence[Curve], *, tides: bool = False
) -> Figure:
    """Draw Fig. 3, the true and fitted k2(M) and M(R). `tides` adds Lambda(M), as in Fig. 4."""
    with style.figure(style.PAGE, 3) as figure:
        *first, love, stars = figure.subplots(1, 2 + tides)
        entries = []
        for curve, colour in zip(curves, cycle(style.PALETTE)):
            radius = relation({"mass": curve.mass, "lambda": curve.lambda_})
            mass = np.where(curve.branch >= 0, curve.mass, np.nan)
            panels = [(ax, curve.mass, np.log10(curve.lambda_)) for ax in first]
            for ax, x, y in [
                *panels,
                (love, curve.mass, curve.k2),
                (stars, curve.radius, curve.mass),
            ]:
                ax.plot(x, y, color=colour, lw=0.6, ls=":")
                (line,) = ax.plot(x + 0 * mass, y, color=colour)
            k2 = binary.k2_from_lambda(mass, radius, curve.lambda_)
            love.plot(mass, k2, color=colour, ls="--", lw=0.9)
            stars.plot(radius, mass, color=colour, ls="--", lw=0.9)
            entries.append((line, style.literal(curve.name)))
        entries.append((Line2D([], [], color=style.GREY, ls="--"), style.literal(relation.name)))
        if any(np.any(curve.branch < 0) for curve in curves):
            entries.append((Line2D([], [], color=style.GREY, ls=":", lw=0.6), "unstable"))
        for ax in first:
            ax.set(xlabel=style.label("mass"), ylabel=_LOG_LAMBDA)
        love.set(xlabel=style.label("mass"), ylabel=style.label("k2"))
        stars.set(xlabel=style.label("radius"), ylabel=style.label("mass"))
        style.legend(figure, entries, loc="outside upper center", ncols=min(len(entries), 7))
    return figure


def selection(bank: Bank, *, seed: int) -> Figure:
    """Draw Fig. 6: R(1.4) of all curves, and of those that the draw in bins of radius keeps."""
    with suppress(GwradiusError):  # It may keep none, which the figure then shows.
        bank = marked_as_in_paper(bank, seed)
    known = np.isfinite(bank.radius_1p4)
    radii = np.append(bank.radius_1p4[known], [9.5, 13.5])
    edges = 9.5 + 0.2 * np.arange((radii.min() - 9.5) // 0.2, (radii.max() - 9.5) // 0.2 + 2)
    with style.axes(None) as ax:
        for rows, text, colour in (
            (known, "all", style.GREY),
            (bank.split == TRAINING, "training", style.BLUE),
            (bank.split == VALIDATION, "validation", style.VERMILION),
        ):
            label = f"{text} ({rows.sum()})"
            ax.hist(
                bank.radius_1p4[rows], edges.tolist(), histtype="step", color=colour, label=label
            )
        ax.set(xlabel=style.label("radius_1p4"), ylabel="Curves")
        ax.legend()
    return style.figure_of(ax)
