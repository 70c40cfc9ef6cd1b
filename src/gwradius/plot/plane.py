"""Mass against radius: the main figure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gwradius._support.types import Array
from gwradius.pipeline.results import column
from gwradius.plot import marks, overlays, style
from gwradius.plot.band_layers import prior_colours
from gwradius.plot.subjects import listed, posteriors
from gwradius.posterior import Posterior
from gwradius.stats.intervals import quantiles
from gwradius.summary.context import Star, radius_prior, stars_of, true_values

_COMMON = r"$R_\mathrm{common}$"
_MOST_WITH_TWO_LEVELS = 2


@dataclass
class _Sheet:
    """The axes being drawn on, with the entries of the legend so far."""

    plane: Axes
    top: Axes | None
    side: Axes | None
    levels: tuple[float, ...]
    count: int
    """How many analyses share the axes."""
    names: list[marks.Entry] = field(default_factory=list)
    key: dict[str, Any] = field(default_factory=dict)

    def include(self, radii: Any = (), masses: Any = ()) -> None:
        """Make the limits cover these values."""
        self.plane.update_datalim(np.column_stack([radii, radii]), updatey=False)
        self.plane.update_datalim(np.column_stack([masses, masses]), updatex=False)


def mass_radius(
    samples: Any,
    ax: Axes | None = None,
    *,
    labels: Sequence[str] | None = None,
    color: Any = None,
    levels: Sequence[float] | float | None = None,
    eos: Any = (),
    xray: Any = (),
    prior: bool = True,
    injection: bool = True,
    keep_prior: bool = False,
    xlim: tuple[float, float] | None = None,
    ylim: tuple[float, float] | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Figure:
    """Draw both stars' 50% (dashed) and 90% (solid) regions of mass and radius.

    Parameters
    ----------
    samples
        Anything that `gwradius.convert` takes, converted or not, or a list of up to seven.
    ax : matplotlib.axes.Axes, optional
        Draw the plane here, without marginals, instead of in a new figure.
    labels : list of str, optional
        Legend texts, one for each analysis, in place of their own names.
    color : colour or list of colours, optional
        One of matplotlib's colours for each analysis. Star 2 is drawn paler.
    levels : float or list of float, optional
        The probabilities that the regions hold. From three analyses on, the default is 0.9 alone.
    eos : str, Curve or list
        Equations of state to draw: all that `gwradius.eos_curve` takes.
    xray : str, table or list
        Mass-radius samples from X-ray measurements, as files or tables.
    prior, injection : bool
        Show the prior on the radius, and the injected values where a file has them.
    keep_prior : bool
        Keep the run's own prior on the tides, in place of one that is flat in radius.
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
    >>> post = gr.convert("examples/simulated_bns_result.hdf5")
    >>> figure = gr.plot.mass_radius(post, levels=(0.68, 0.95), color="teal", xlim=(8, 16))
    >>> figure.axes[0].get_xlabel()
    'Radius [km]'
    """
    posts = posteriors(samples, labels, keep_prior=keep_prior)
    everyone, colours = list(map(stars_of, posts)), marks.checked_colours(color, len(posts))
    if levels is None:
        levels = marks.LEVELS if len(posts) <= _MOST_WITH_TWO_LEVELS else marks.LEVELS[-1]
    curves, pulsars = overlays.load_curves(listed(eos)), overlays.load_pulsars(listed(xray))
    with style.axes(ax, style.COLUMN, 3.25 if len(posts) == 1 else 3.9) as plane:
        top, side = (None, None) if ax else _add_marginals(plane, len(posts))
        sheet = _Sheet(plane, top, side, marks.checked_levels(levels), len(posts))
        for post, stars, own in zip(posts, everyone, colours, strict=True):
            tones = {1: own, 2: marks.tint(own, 0.42) if len(stars) > 1 else own}
            if len(posts) == 1 and color is None:
                tones[2] = style.VERMILION
            _name_stars(sheet, post, stars, tones, named=labels is not None)
            _draw_stars(sheet, post, stars, tones)
            marginals = _draw_radii(sheet, post, stars, tones)
            if prior and not post.is_inferred:
                _draw_prior(sheet, post, stars, marginals)
            if injection:
                _draw_injection(sheet, post, stars)
        if prior:
            _draw_eos_priors(sheet, posts, colours)
        entries = sheet.names + [(artist, text) for text, artist in sheet.key.items()]
        spare = list(style.PALETTE[max(len(posts), 3) :])
        if len(posts) > 1:  # Sky blue would pass for the first analysis's second star.
            spare.sort(key=lambda colour: colour == style.SKY)
        entries += overlays.draw_pulsars(plane, pulsars, spare, sheet.levels)

        shared = all(star.quantity == "radius_common" for stars in everyone for star in stars)
        plane.set_xlabel(xlabel or ("Common radius [km]" if shared else style.label("radius")))
        plane.set_ylabel(ylabel or style.label("mass"))
        _finish(sheet, entries, [curve.radius_1p4 for curve in curves])
        if xlim is not None:
            plane.set_xlim(marks.checked_range("xlim", xlim))
        if ylim is not None:
            plane.set_ylim(marks.checked_range("ylim", ylim))
        overlays.draw_curves(plane, curves)
    return style.figure_of(plane)


def _add_marginals(plane: Axes, analyses: int) -> tuple[Axes, Axes]:
    figure = style.figure_of(plane)
    marks.close_gaps(figure)
    heights = (1, 3.3) if analyses == 1 else (1, 2.1)
    grid = figure.add_gridspec(2, 2, width_ratios=(7, 1), height_ratios=heights)
    plane.set_subplotspec(grid[1, 0])
    top = figure.add_subplot(grid[0, 0], sharex=plane)
    return top, figure.add_subplot(grid[1, 1], sharey=plane)


def _finish(sheet: _Sheet, entries: list[marks.Entry], curve_radii: list[float]) -> None:
    if not (sheet.top and sheet.side):
        sheet.plane.autoscale_view()
        style.legend(sheet.plane, entries, handler_map=marks.SIDE_BY_SIDE)
        return
    sheet.include([radius for radius in curve_radii if np.isfinite(radius)])
    marks.frame(sheet.plane, below=0.12 if curve_radii else 0)  # Room for the curves' names.
    marks.finish_marginal(sheet.top)
    marks.finish_marginal(sheet.side, upright=False)
    marks.legend_above(style.figure_of(sheet.plane), entries, rows=1 if len(entries) < 5 else 2)


def _name_stars(
    sheet: _Sheet, post: Posterior, stars: list[Star], tones: Mapping[int, Any], *, named: bool
) -> None:
    name = style.literal(post.label, width=marks.LEGEND_WIDTH)
    if sheet.count == 1:
        for star in stars:
            text = f"{name}, star {star.number}" if named else f"Star {star.number}"
            sheet.names.append((marks.swatch(tones[star.number]), text + star.caveat))
        return
    if stars[0].quantity == "radius_common":
        name += ", common radius"
    name += min(stars, key=lambda star: star.fraction).caveat
    sheet.names.append((tuple(marks.swatch(tones[star.number]) for star in stars), name))
    sheet.key["Star 1, star 2"] = (marks.swatch("0.15"), marks.swatch("0.62"))


def _draw_stars(
    sheet: _Sheet, post: Posterior, stars: list[Star], tones: Mapping[int, Any]
) -> None:
    fill, weights = marks.FILLS.get(sheet.count, 0), post.weights
    for star in stars:
        tone = tones[star.number]
        if marks.draw_samples(
            sheet.plane, star.radius, star.mass, weights, tone, sheet.levels, fill=fill
        ):
            sheet.key |= {text: artist for artist, text in marks.level_entries(sheet.levels)}
        if sheet.side:
            mass = np.where(np.isfinite(star.radius), star.mass, np.nan)
            marks.draw_marginal(sheet.side, mass, weights, tone, upright=False, fill=fill)
            sheet.include(*(quantiles(v, [0.01, 0.99], weights) for v in (star.radius, mass)))


def _draw_radii(
    sheet: _Sheet, post: Posterior, stars: list[Star], tones: Mapping[int, Any]
) -> dict[str, Any]:
    """Draw the marginals of the radii, and give their colours.

    Of several analyses each shows only its common radius, if it has one.
    """
    shown = {star.quantity: tones[star.number] for star in reversed(stars)}
    if column(post, "radius_common") is not None:
        alone = sheet.count == 1
        shown = shown | {"radius_common": style.GREEN} if alone else {"radius_common": tones[1]}
    for name, colour in shown.items():
        values = column(post, name)
        is_result = name == "radius_common" or len(stars) == 1
        fill = marks.FILLS.get(sheet.count, 0) if is_result else 0
        if sheet.top and values is not None:
            drawn = marks.draw_marginal(sheet.top, values, post.weights, colour, fill)
            if drawn and name == "radius_common" and sheet.count == 1:
                sheet.key[_COMMON] = marks.stroke(colour)
            elif drawn and name == "radius_common" and not sheet.top.texts:
                sheet.top.text(0, 0.95, _COMMON, transform=sheet.top.transAxes, va="top")
    return shown


def _draw_prior(
    sheet: _Sheet, post: Posterior, stars: list[Star], marginals: Mapping[str, Any]
) -> None:
    """Draw the prior as dotted marginals or, failing those, as the edges of its 90% range."""
    draws = radius_prior(post)
    marginals = {name: colour for name, colour in marginals.items() if name in draws}
    if marginals and not sheet.top:
        ends = quantiles(draws[stars[-1].quantity], [0.05, 0.95])
        _draw_edges(sheet, np.column_stack([ends, ends]), np.array([0.0, 10.0]), style.GREY)
    for name, colour in marginals.items():
        if sheet.top and marks.draw_marginal(sheet.top, draws[name], None, colour, **marks.PRIOR):
            sheet.key["Prior"] = marks.prior_stroke()


def _draw_eos_priors(sheet: _Sheet, posts: Sequence[Posterior], colours: Sequence[Any]) -> None:
    """Draw the edges of the 90% range of each distinct prior among the results of `infer`."""
    places = [place for place, post in enumerate(posts) if post.is_inferred]
    results = [posts[place] for place in places]
    shown = prior_colours(results, [colours[place] for place in places])
    for post, colour in zip(results, shown, strict=True):
        if colour is not None:
            band = post.inference_record().band
            edges = np.array(band.prior, dtype=float)[[0, -1]]
            _draw_edges(sheet, edges, np.array(band.mass), colour)


def _draw_edges(sheet: _Sheet, edges: Array, mass: Array, colour: Any) -> None:
    for edge in edges:
        line = marks.prior_stroke(colour)
        line.set_data(edge, mass)
        sheet.plane.add_artist(line)  # Unlike plot, this leaves the limits alone.
    sheet.key["Prior, 90%"] = marks.prior_stroke(style.GREY)


def _draw_injection(sheet: _Sheet, post: Posterior, stars: list[Star]) -> None:
    values = true_values(post)
    for star in stars:
        radius, mass = values.get(star.quantity), values.get(f"mass_{star.number}_source")
        if radius is None or mass is None:
            continue
        (sheet.key["Injected"],) = sheet.plane.plot(radius, mass, **marks.TRUTH)
        if sheet.top and sheet.side and sheet.count == 1:
            sheet.top.axvline(radius, color=style.BLACK, linewidth=0.6)
            sheet.side.axhline(mass, color=style.BLACK, linewidth=0.6)
