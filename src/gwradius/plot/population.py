"""The distribution of masses that was inferred with the equation of state."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gwradius.errors import GwradiusError, option
from gwradius.plot import style
from gwradius.plot.band_layers import Layer, Limits, finish, layers_of, legend_entries

_FAINT = 0.02
"""The axis ends where the top of the band falls below this part of its peak."""


def mass_distribution(
    post: Any,
    ax: Axes | None = None,
    *,
    labels: Sequence[str] | None = None,
    color: Any = None,
    levels: Sequence[float] | float | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Figure:
    """Draw the density of the masses of all merging neutron stars, detected or not, in 1/Msun.

    Parameters
    ----------
    post
        A result of `gwradius.infer` that has a population, its file, or a list of up to eight.
    ax, labels, color, xlim, ylim, xlabel, ylabel
        As for `mass_radius_band`.
    levels : float or list of float, optional
        The probabilities that the bands hold: 0.5, 0.9 or both.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gwradius as gr
    >>> events = list(gr.simulate("SLy4", 5, samples=500))
    >>> result = gr.infer(events, population="flat:low=1.1,high=2,pairing=0", disk=False)
    >>> figure = gr.plot.mass_distribution(result)
    """
    layers = layers_of(post, labels, color, levels, steps=False)
    with style.axes(ax) as axes:
        draw_population(axes, layers)
        entries = legend_entries(layers, prior=False)
        finish(axes, entries, xlim, ylim, xlabel, ylabel, is_own=ax is None)
    return style.figure_of(axes)


def draw_population(axes: Axes, layers: list[Layer]) -> None:
    """Draw the band of each layer."""
    shown = []
    for layer in layers:
        population = layer.parts[0].inference_record().population
        if population is None:
            raise GwradiusError(
                f"{layer.name} has no population. Infer one with "
                f"{option('population', 'flexible')}."
            )
        edges, mass = layer.stored_edges(population.density), np.array(population.mass)
        if edges is None:
            raise GwradiusError(f"For a population, {option('levels')} takes 0.5 and 0.9.")
        layer.draw(axes, mass, edges, upright=False)
        shown += [*mass[edges.max(axis=0) > _FAINT * edges.max()]]
    axes.set(xlabel=style.label("mass"), ylabel=r"Probability density [$M_\odot^{-1}$]")
    axes.set(xlim=(min(shown) - 0.1, max(shown) + 0.1), ylim=(0, None))
