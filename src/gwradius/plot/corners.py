"""Corner plots: every pair of parameters, with credible regions that hold what they claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gwradius._support.types import Array
from gwradius.columns import ENSEMBLES, QUANTITIES
from gwradius.errors import GwradiusError, option
from gwradius.p1800115.digest import Reference, references
from gwradius.pipeline.results import column
from gwradius.plot import marks, style
from gwradius.plot.subjects import listed, posteriors
from gwradius.plot.triangle import Spans, Triangle, triangle
from gwradius.posterior import Posterior
from gwradius.stats.intervals import interval, quantiles
from gwradius.stats.smoothing import sample_size
from gwradius.summary.context import radius_prior, true_values
from gwradius.summary.latex import with_errors
from gwradius.summary.posterior import summarize_one

_USUAL = (
    "mass_1_source",
    "mass_2_source",
    "lambda_tilde",
    "radius_1",
    "radius_2",
    "radius_common",
    "radius_1p4",
)
_WITHOUT_STARS = ("radius_1p4", "lambda_1p4", "max_mass", "pressure_2nsat", "L_sym")
_MOST_PARAMETERS = 12
_RELEASED_GREY = "0.45"


@dataclass
class _Layer:
    """The samples that are drawn in one colour."""

    label: str
    colour: Any
    weights: Array | None
    columns: dict[str, Array]
    shared: set[str] = field(default_factory=set)
    """Columns that another layer draws on their own, and with each other."""


def corner(
    samples: Any,
    figure: Figure | None = None,
    *,
    parameters: Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    color: Any = None,
    levels: Sequence[float] | float = marks.LEVELS,
    limits: Mapping[str, tuple[float, float]] | None = None,
    axis_labels: Mapping[str, str] | None = None,
    p1800115: bool | str = False,
    prior: bool = True,
    injection: bool = True,
    keep_prior: bool = False,
) -> Figure:
    """Draw every pair of parameters, with 50% (dashed) and 90% (solid) regions.

    Each panel leaves out only the rows that are NaN in its own parameters.

    Parameters
    ----------
    samples, labels, color, levels, prior, injection, keep_prior
        As for `mass_radius`.
    figure : matplotlib.figure.Figure, optional
        Draw here: an empty figure, or one with a square grid of axes, a row for each parameter.
    parameters : list of str, optional
        Column names. By default the masses, Lambda-tilde and the radii, where they vary. If a
        result of `gwradius.infer` has no event, quantities of the equation of state instead.
    limits, axis_labels : dict, optional
        For any of the parameters, its (low, high) in km or solar masses, and its label.
    p1800115 : bool or str
        Add, in grey, the 50% and 90% regions of GW170817 from LIGO-P1800115. True takes its
        ``"eos_insensitive"`` analysis; the others are ``"parametrized_max_mass"`` and
        ``"parametrized"``.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import gwradius as gr
    >>> post = gr.convert("examples/simulated_bns_result.hdf5")
    >>> figure = gr.plot.corner(post, parameters=["lambda_tilde", "radius_1"], p1800115=True)
    >>> len(figure.axes)
    4
    """
    posts = posteriors(samples, labels, keep_prior=keep_prior)
    colours, levels = marks.checked_colours(color, len(posts)), marks.checked_levels(levels)
    released = _released(p1800115)
    truths = [true_values(post) if injection else {} for post in posts]
    spans = _spans(posts, parameters, truths, released)
    for name in {*(limits or {}), *(axis_labels or {})} - spans.keys():
        raise GwradiusError(f"{name} is not among the parameters: {', '.join(spans)}.")
    spans |= {name: marks.checked_range("limits", ends) for name, ends in (limits or {}).items()}

    with triangle(figure, spans, axis_labels or {}) as grid:
        layers = _layers(posts, colours, spans)
        is_named = len(layers) > 1 or labels is not None or released is not None
        entries: list[marks.Entry] = [
            (marks.swatch(layer.colour), style.literal(layer.label, width=marks.LEGEND_WIDTH))
            for layer in layers
            if is_named
        ]
        if released:
            entries.append(_draw_released(grid, released))
        fill = 0 if released else marks.FILLS.get(len(posts), 0)
        if [layer for layer in layers if _draw_layer(grid, layer, levels, fill)]:
            entries += marks.level_entries(levels)
        if prior and [p for p, c in zip(posts, colours, strict=True) if _draw_prior(grid, p, c)]:
            entries.append((marks.prior_stroke(), "Prior"))
        if [values for values in truths if _draw_truths(grid, values)]:
            entries.append((Line2D([], [], **marks.TRUTH), "Injected"))
        if len(layers) == 1:
            _add_titles(grid, posts[0], layers[0].columns, keep_prior=keep_prior)
        grid.add_legend(entries)
    return grid.figure


def _released(wanted: bool | str) -> Reference | None:
    if not wanted:
        return None
    known = {reference.analysis.key: reference for reference in references()}
    key = next(iter(known)) if wanted is True else wanted
    if key not in known:
        raise GwradiusError(f"{option('p1800115')} is one of {', '.join(known)}, not {key!r}.")
    return known[key]


def _span(posts: list[Posterior], name: str) -> tuple[float, float] | None:
    """Give limits that hold nearly all of every posterior; None if no posterior varies."""
    ends = [
        quantiles(values, [0.001, 0.999], post.weights)
        for post in posts
        if (values := column(post, name)) is not None
    ]
    if not any(high - low > 1e-9 * abs(high) for low, high in ends):
        return None
    return float(np.min(ends)), float(np.max(ends))


def _spans(
    posts: list[Posterior],
    parameters: Sequence[str] | None,
    truths: list[dict[str, float]],
    released: Reference | None,
) -> Spans:
    usual = _USUAL if all(post.has_event for post in posts) else _WITHOUT_STARS
    wanted = {name: _span(posts, name) for name in listed(parameters or usual)}
    found = {name: span for name, span in wanted.items() if span}
    if parameters and len(found) < len(wanted):
        varying = [name for name in posts[0].columns if _span(posts, name)]
        raise GwradiusError(
            f"Cannot draw {', '.join(name for name in wanted if name not in found)}: missing or "
            f"constant. These columns vary: {', '.join(varying) or 'none'}."
        )
    if not 2 <= len(found) <= _MOST_PARAMETERS:
        raise GwradiusError(
            f"A corner plot takes 2 to {_MOST_PARAMETERS} parameters that vary; found "
            f"{len(found)}. Name them with {option('parameters')}, or draw the mass-radius figure "
            "instead."
        )
    for name, span in found.items():
        # An injection that the posterior misses is the one that most needs to be seen.
        shown = [*span, *(values[name] for values in truths if name in values)]
        if released and name in released.values:
            shown += list(released.values[name][[0, -1]])
        margin = 0.04 * (max(shown) - min(shown))
        found[name] = min(shown) - margin, max(shown) + margin
    return found


def _layers(posts: list[Posterior], colours: list[Any], spans: Spans) -> list[_Layer]:
    """Give a layer for each posterior, and one for what the events of an inference share."""
    layers = []
    for post, colour in zip(posts, colours, strict=True):
        columns = {name: values for name in spans if (values := column(post, name)) is not None}
        layers.append(_Layer(post.label, colour, post.weights, columns))
    events = [layer for layer, post in zip(layers, posts, strict=True) if post.is_inferred]
    for first, other in combinations(events, 2):
        same = {
            name: values
            for name, values in first.columns.items()
            if np.array_equal(values, other.columns.get(name, []), equal_nan=True)
        }
        if same and not first.shared:
            is_whole = first is events[0] and not layers[len(posts) :]
            label = "All events" if is_whole else f"All events with {first.label}"
            layers.append(_Layer(label, style.BLACK, first.weights, same))
        first.shared |= same.keys()
        other.shared |= same.keys()
    return layers


def _draw_layer(grid: Triangle, layer: _Layer, levels: Sequence[float], fill: float) -> bool:
    """Draw histograms and regions, and say whether there was any region."""
    columns, weights, has_regions = layer.columns, layer.weights, False
    for name in columns.keys() - layer.shared:
        bins = int(np.clip(np.sqrt(sample_size(columns[name], weights)), 8, 36))
        grid.histogram(name, columns[name], weights, bins, color=layer.colour, linewidth=0.9)
    for x, y in combinations(columns, 2):
        if not {x, y} <= layer.shared:
            has_regions |= marks.draw_samples(
                grid.panel(x, y),
                columns[x],
                columns[y],
                weights,
                layer.colour,
                levels,
                fill=fill,
                width=0.9,
            )
    return has_regions


def _draw_released(grid: Triangle, released: Reference) -> marks.Entry:
    names = [name for name in grid.spans if name in released.values]
    for name in names:
        look: dict[str, Any] = {"color": _RELEASED_GREY, "alpha": 0.3, "fill": True, "linewidth": 0}
        grid.histogram(name, released.values[name], None, 30, **look)
    for x, y in combinations(names, 2):
        lines = released.lines(x, y)
        marks.draw_lines(grid.panel(x, y), lines, _RELEASED_GREY, fill=0.2, width=0.5, zorder=1)
    title = released.analysis.title.replace(">=", "≥")
    return marks.swatch(_RELEASED_GREY), f"LIGO-P1800115,\n{title}"


def _draw_prior(grid: Triangle, post: Posterior, colour: Any) -> bool:
    draws = {name: values for name, values in radius_prior(post).items() if name in grid.spans}
    for name, values in draws.items():
        grid.histogram(name, values, None, 18, fits=False, color=colour, **marks.PRIOR)
    return bool(draws)


def _draw_truths(grid: Triangle, truths: Mapping[str, float]) -> bool:
    line: dict[str, Any] = {"color": style.BLACK, "linewidth": 0.5, "alpha": 0.6}
    names = [name for name in grid.spans if name in truths]
    for name in names:
        grid.panel(name, name).axvline(truths[name], **line)
    for x, y in combinations(names, 2):
        grid.panel(x, y).plot(truths[x], truths[y], **marks.TRUTH)
    return bool(names)


def _add_titles(
    grid: Triangle, post: Posterior, columns: Mapping[str, Array], *, keep_prior: bool
) -> None:
    """Put the 90% interval or limit over each histogram, unless it only follows the prior."""
    has_remnant = not columns.keys().isdisjoint(ENSEMBLES)
    summary = summarize_one(post, keep_prior=keep_prior, with_remnant=has_remnant)
    for name, values in columns.items():
        if name in summary.limits:
            title = f"< {QUANTITIES[name].format(summary.limits[name])}"
        else:
            title = with_errors(interval(values, post.weights))
        if name not in summary.prior_driven:
            grid.panel(name, name).set_title(f"${title}$", pad=5.5, y=1)
