"""Star curves in mass and radius, and in mass and tidal deformability."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gwradius.plot import style
from gwradius.tov.curve import UNSTABLE, Curve


def star_curves(sequences: Sequence[Curve], axes: Sequence[Axes] | None = None) -> Figure:
    """Draw mass against radius, and Lambda against mass, for some equations of state.

    Unstable stretches are dotted, and a dot marks the maximum mass.

    Parameters
    ----------
    sequences : list of Curve
        Results of `gwradius.eos_curve`, in km and solar masses.
    axes : pair of matplotlib.axes.Axes, optional
        Draw here instead of in a new figure.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gwradius as gr
    >>> figure = gr.plot.star_curves([gr.eos_curve("SLy4"), gr.eos_curve("H4")])
    >>> len(figure.axes)
    2
    """
    if axes is None:
        with style.figure(style.PAGE, 3.0) as figure:
            return star_curves(sequences, list(figure.subplots(1, 2)))
    left, right = axes
    entries = []
    for curve, colour in zip(sequences, cycle(style.PALETTE)):
        unstable = curve.branch == UNSTABLE
        # Dotted lines reach to the stable stars on either side.
        bridge = unstable | np.roll(unstable, 1) | np.roll(unstable, -1)
        gaps = np.flatnonzero(np.diff(curve.branch)) + 1
        heaviest = np.argmax(curve.mass)
        for ax, x, y in ((left, curve.radius, curve.mass), (right, curve.mass, curve.lambda_)):
            solid = np.insert(np.where(unstable, np.nan, [x, y]), gaps, np.nan, axis=1)
            (line,) = ax.plot(*solid, color=colour)
            ax.plot(np.where(bridge, x, np.nan), y, ":", color=colour)
            ax.plot(x[heaviest], y[heaviest], "o", color=colour, markersize=3)
        entries.append((line, style.literal(curve.name)))
    left.set(xlabel=style.label("radius"), ylabel=style.label("mass"))
    right.set(xlabel=style.label("mass"), ylabel=style.label("lambda"), yscale="log")
    style.legend(right, entries, loc="upper right")
    return style.figure_of(left)
