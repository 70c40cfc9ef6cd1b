"""The bands of a common-EOS result: radius against mass, and matter against density."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from gwradius.columns import MASSES
from gwradius.inference.summary import supported
from gwradius.plot import marks, overlays, style
from gwradius.plot.band_layers import DASHED, Layer, Limits, finish, layers_of, legend_entries
from gwradius.plot.population import draw_population
from gwradius.plot.subjects import listed
from gwradius.posterior import Posterior
from gwradius.stats.intervals import interval
from gwradius.tov.matter import SATURATION

_STARS = ((style.VERMILION, "o"), (style.BLACK, "s"), (style.GREEN, "D"))
_PULSARS = (style.ORANGE, style.PURPLE, style.GREEN, style.SKY, style.VERMILION)
_CONDITIONAL = 0.9
"""Where fewer of the curves than this reach a mass, the band is drawn as conditional."""
_DENSITY_LABEL = r"Baryon density [$n_\mathrm{sat}$]"
_DENSITY_TICKS = (0.5, 1, 2, 3, 4, 6, 8)


def mass_radius_band(
    post: Any,
    ax: Axes | None = None,
    *,
    labels: Sequence[str] | None = None,
    color: Any = None,
    levels: Sequence[float] | float | None = None,
    eos: Any = (),
    xray: Any = (),
    prior: bool = True,
    xlim: Limits = None,
    ylim: Limits = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Figure:
    """Draw the range of the radius at each mass, among the curves that reach that mass.

    One result gets its median, its 50% and 90% bands and the stars of up to three events. Several
    results, or the steps of one, each get their 90% band. Where a tenth of the curves have ended,
    a band is drawn paler, and it stops where three quarters have.

    Parameters
    ----------
    post
        A result of `gwradius.infer`, its file or one of its events; or a list of up to eight.
    ax : matplotlib.axes.Axes, optional
        Axes to draw in, instead of a new figure.
    labels, color : list, optional
        A legend text and one of matplotlib's colours for each result.
    levels : float or list of float, optional
        The probabilities that the bands hold.
    eos : str, Curve or list
        Equations of state to draw: all that `gwradius.eos_curve` takes.
    xray : str, table or list
        Mass-radius samples from X-ray measurements, as files or tables.
    prior : bool
        Show the edges of the prior: in grey, or in each result's colour if their priors differ.
    xlim, ylim : pair of float, optional
        The limits of the radius in km, and of the mass in solar masses.
    xlabel, ylabel : str, optional
        The axes' labels, which may hold mathtext.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gwradius as gr
    >>> result = gr.infer(constraints=["GW170817"])
    >>> gr.plot.mass_radius_band(result, eos="SLy4").axes[0].get_xlabel()
    'Radius [km]'
    """
    layers = layers_of(post, labels, color, levels)
    curves, pulsars = overlays.load_curves(listed(eos)), overlays.load_pulsars(listed(xray))
    with style.axes(ax, height=3.2) as axes:
        entries = _draw_radii(axes, layers, prior=prior)
        taken = [layer.colour for layer in layers if isinstance(layer.colour, str)]
        spare = sorted(_PULSARS, key=taken.count)
        entries += overlays.draw_pulsars(axes, pulsars, spare, layers[0].levels)
        finish(axes, entries, xlim, ylim, xlabel, ylabel, is_own=ax is None)
        overlays.draw_curves(axes, curves)
    return style.figure_of(axes)


def pressure_band(
    post: Any,
    ax: Axes | None = None,
    *,
    labels: Sequence[str] | None = None,
    color: Any = None,
    levels: Sequence[float] | float | None = None,
    prior: bool = True,
    xlim: Limits = None,
    ylim: Limits = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Figure:
    """Draw the range of the pressure in MeV/fm^3, against baryon density over 0.16 fm^-3.

    Parameters
    ----------
    post, ax, labels, color, levels, prior, xlim, ylim, xlabel, ylabel
        As for `mass_radius_band`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gwradius as gr
    >>> gr.plot.pressure_band(gr.infer(constraints=["GW170817"])).axes[0].get_yscale()
    'log'
    """
    layers = layers_of(post, labels, color, levels)
    with style.axes(ax) as axes:
        entries = _draw_matter(axes, layers, "pressure", prior=prior)
        finish(axes, entries, xlim, ylim, xlabel, ylabel, is_own=ax is None)
    return style.figure_of(axes)


def sound_speed_band(
    post: Any,
    ax: Axes | None = None,
    *,
    labels: Sequence[str] | None = None,
    color: Any = None,
    levels: Sequence[float] | float | None = None,
    prior: bool = True,
    xlim: Limits = None,
    ylim: Limits = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Figure:
    """Draw the range of the squared speed of sound, against baryon density over 0.16 fm^-3.

    Parameters
    ----------
    post, ax, labels, color, levels, prior, xlim, ylim, xlabel, ylabel
        As for `mass_radius_band`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gwradius as gr
    >>> figure = gr.plot.sound_speed_band(gr.infer(constraints=["GW170817"]), ylim=(0, 1))
    """
    layers = layers_of(post, labels, color, levels)
    with style.axes(ax) as axes:
        entries = _draw_matter(axes, layers, "sound_speed_squared", prior=prior)
        finish(axes, entries, xlim, ylim, xlabel, ylabel, is_own=ax is None)
    return style.figure_of(axes)


def eos_bands(
    post: Any,
    *,
    labels: Sequence[str] | None = None,
    color: Any = None,
    levels: Sequence[float] | float | None = None,
    prior: bool = True,
) -> Figure:
    """Draw the bands of radius, pressure and sound speed side by side, across a page.

    Curves without matter give the first alone. A population adds its distribution of masses.

    Parameters
    ----------
    post, labels, color, levels, prior
        As for `mass_radius_band`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gwradius as gr
    >>> result = gr.infer(constraints=["pulsars", "GW170817"], stepwise=True)
    >>> len(gr.plot.eos_bands(result).axes)
    3
    """
    layers = layers_of(post, labels, color, levels)
    has_matter = all(layer.density_bands for layer in layers)
    names = ("pressure", "sound_speed_squared") if has_matter else ()
    # Of the steps of a result, only the last is stored with its population.
    masses = layers[-1:] if layers[0].is_step else layers
    has_masses = all(layer.parts[0].inference_record().population for layer in masses)
    if not (has_matter or has_masses):
        return mass_radius_band(post, labels=labels, color=color, levels=levels, prior=prior)
    shape = (2, 2) if has_matter and has_masses else (1, 3 if has_matter else 2)
    with style.figure(style.PAGE, 2.5 * shape[0]) as figure:
        first, *others = np.ravel(figure.subplots(*shape))
        entries = _draw_radii(first, layers, prior=prior)
        if has_masses:
            draw_population(others.pop(0), masses)
        for axes, name in zip(others, names, strict=True):
            _draw_matter(axes, layers, name, prior=prior)
        marks.legend_above(figure, entries, rows=1)
    return figure


def _draw_radii(axes: Axes, layers: list[Layer], *, prior: bool) -> list[marks.Entry]:
    entries, top = legend_entries(layers, prior=prior), 0.0
    mass = np.array(layers[0].band.mass)
    for layer in layers:
        if prior and layer.prior_colour is not None:
            ends = np.array(layer.band.prior, dtype=float)[[0, -1]]
            axes.plot(ends.T, mass, color=layer.prior_colour, **marks.PRIOR)
        edges, reach = layer.radius_edges(), np.array(layer.band.reach or [1] * len(mass), float)
        # The two parts share the row at which the band turns conditional.
        last = int(np.flatnonzero(reach >= _CONDITIONAL).max(initial=0))
        layer.draw(axes, mass[: last + 1], edges[:, : last + 1], upright=True)
        layer.draw(axes, mass[last:], edges[:, last:], upright=True, conditional=True)
        top = max(top, mass[np.isfinite(edges[0])].max(initial=mass[0]))
    if any(layer.band.reach for layer in layers):
        entries.append((marks.stroke(style.BLACK, DASHED, 0.9), "If the mass is reached"))
    events = [part for part in layers[0].parts if MASSES[0] in part]
    if len(layers) == 1 and len(events) <= len(_STARS):
        for event, mark in zip(events, _STARS, strict=False):
            name = style.literal(event.label, width=marks.LEGEND_WIDTH)
            entries.append((_draw_stars(axes, event, *mark), name))
    axes.set(xlabel=style.label("radius"), ylabel=style.label("mass"), ylim=(mass[0], top + 0.08))
    return entries


def _draw_stars(axes: Axes, event: Posterior, colour: str, marker: str) -> object:
    points = []
    for star in (1, 2):
        radius = supported(event.ours(f"radius_{star}"))
        mass = np.where(np.isnan(radius), np.nan, event.ours(f"mass_{star}_source"))
        points.append([interval(radius), interval(mass)])
    x, y = np.transpose(points, (1, 2, 0))
    across, along = np.diff(x, axis=0), np.diff(y, axis=0)
    return axes.errorbar(
        x[1], y[1], xerr=across, yerr=along, fmt=marker, color=colour, markersize=3, elinewidth=0.7
    )


def _draw_matter(axes: Axes, layers: list[Layer], name: str, *, prior: bool) -> list[marks.Entry]:
    for layer in layers:
        band, edges = layer.matter_edges(name)
        density = np.array(band.density) / SATURATION
        layer.draw(axes, density, edges, upright=False)
        if prior and layer.prior_colour is not None:
            ends = np.array(band.prior, dtype=float)[[0, -1]]
            axes.plot(density, ends.T, color=layer.prior_colour, **marks.PRIOR)
    axes.set(xlabel=_DENSITY_LABEL, ylabel=style.label(name))
    if name == "pressure":
        axes.set(xscale="log", yscale="log")
        axes.set_xticks(_DENSITY_TICKS, [f"{tick:g}" for tick in _DENSITY_TICKS])
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.axhline(1 / 3, color=style.BLACK, linewidth=0.5, zorder=1)
        axes.set_ylim(0, max(1.0, axes.dataLim.y1))
    axes.set_xlim(density[0], density[-1])
    return legend_entries(layers, prior=prior)
