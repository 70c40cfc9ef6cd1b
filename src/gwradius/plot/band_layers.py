"""What a figure of bands draws: one layer for each result, or for each step of a single one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gwradius._support.types import Array
from gwradius.errors import GwradiusError, option
from gwradius.inference.description import BAND_POINTS, band_points
from gwradius.io.posteriors.labels import check_names
from gwradius.io.posteriors.objects import as_posteriors
from gwradius.plot import marks, style
from gwradius.posterior import Posterior
from gwradius.record import Band, DensityBand
from gwradius.tov.curve import TWINS

DASHED = (0, (3, 1.5))
Limits = tuple[float, float] | None


@dataclass(frozen=True)
class Layer:
    """One band of each kind. Its edges are the median, then the two ends of each level."""

    name: str
    colour: Any
    levels: tuple[float, ...]
    band: Band
    density_bands: dict[str, DensityBand]
    parts: Sequence[Posterior]
    """The result's events."""
    is_step: bool
    is_alone: bool
    opacity: float
    prior_colour: Any
    """None if an earlier layer shows the same prior."""

    @property
    def legend(self) -> str:
        """Its name, ready for matplotlib."""
        return style.literal(self.name, width=marks.LEGEND_WIDTH)

    @property
    def _points(self) -> Array:
        return np.array(
            [0.5, *((1 + side * level) / 2 for level in self.levels for side in (-1, 1))]
        )

    def stored_edges(self, rows: list[list[float | None]]) -> Array | None:
        """Pick the edges from those that the record keeps, if it has them all."""
        places = np.abs(self._points[:, None] - BAND_POINTS).argmin(axis=1)
        if np.allclose(BAND_POINTS[places], self._points):
            return np.array([rows[place] for place in places], dtype=float)
        if self.is_step:
            raise GwradiusError(f"For the steps of a result, {option('levels')} takes 0.5 and 0.9.")
        return None

    def radius_edges(self) -> Array:
        """Give the edges of the radius at each mass of the band."""
        if (edges := self.stored_edges(self.band.posterior)) is not None:
            return edges
        radii = np.vstack([self.parts[0].radius(self.band.mass, twin) for twin in TWINS])
        return band_points(radii, self._points)

    def matter_edges(self, name: str) -> tuple[DensityBand, Array]:
        """Give the band of the pressure or of the speed of sound, and its edges."""
        values = getattr(self.parts[0], name)
        if name not in self.density_bands:
            values(0.16)  # Raises, with the reason why there is no matter.
        band = self.density_bands[name]
        edges = self.stored_edges(band.posterior)
        return band, band_points(values(band.density), self._points) if edges is None else edges

    def draw(
        self, axes: Axes, along: Array, edges: Array, *, upright: bool, conditional: bool = False
    ) -> None:
        """Draw one band, whose rows of `edges` are the median and then two for each level."""
        opacity = self.opacity * (0.4 if conditional else 1)
        dashes, width = DASHED if conditional else "solid", 1.2 if self.is_alone else 0.9
        fill = axes.fill_betweenx if upright else axes.fill_between
        for low, high in zip(edges[1::2], edges[2::2], strict=True):
            fill(along, low, high, color=self.colour, alpha=opacity, linewidth=0)
        for row in edges[:1] if self.is_alone else edges[1:]:
            points = (row, along) if upright else (along, row)
            axes.plot(*points, color=self.colour, linewidth=width, linestyle=dashes)


def layers_of(
    results: Any, labels: Any, color: Any, levels: Any, *, steps: bool = True
) -> list[Layer]:
    """Group posteriors into their results, and give each a name and a colour."""
    grouped: dict[str, list[Posterior]] = {}
    for post in as_posteriors(results):
        record = post.inference_record()
        if record.withheld:
            raise GwradiusError(f"{post.label} has no band. {record.withheld}")
        grouped.setdefault(record.curves_id or str(record.band), []).append(post)
    groups = list(grouped.values())
    if not groups:
        raise GwradiusError("There is no result to draw.")
    records = [parts[0].inference_record() for parts in groups]
    sources: list[Any] = list(records)
    names = _names(groups)
    if is_stepwise := steps and len(groups) == 1 and len(records[0].steps) > 1:
        sources, groups = list(records[0].steps), groups * len(records[0].steps)
        names = [sources[0].name, *(f"+ {step.name}" for step in sources[1:])]
    if len(sources) > len(style.PALETTE):
        raise GwradiusError(
            f"One figure tells up to {len(style.PALETTE)} bands apart, not {len(sources)}."
        )
    if labels is not None:
        given = [labels] if isinstance(labels, str) else list(labels)
        check_names(given, names)
        names = given
    if levels is None:
        levels = marks.LEVELS if len(sources) == 1 else marks.LEVELS[-1]
    colours, levels = marks.checked_colours(color, len(sources)), marks.checked_levels(levels)
    # Of more than two bands only the last is shaded, since their colours would mix to grey.
    opacities = {1: [0.24], 2: [0.13, 0.13]}.get(len(sources), [0.0] * (len(sources) - 1) + [0.24])
    priors = prior_colours([parts[0] for parts in groups], colours)
    return [
        Layer(
            *(names[place], colours[place], levels, source.band, source.density_bands),
            *(groups[place], is_stepwise, len(sources) == 1, opacities[place], priors[place]),
        )
        for place, source in enumerate(sources)
    ]


def prior_colours(results: Sequence[Posterior], colours: Sequence[Any]) -> list[Any]:
    """Give the colour of each result's prior: grey if all share it, and None for a repeat."""
    records = [post.inference_record() for post in results]
    priors = [(record.eos_prior, record.min_max_mass) for record in records]
    if len(set(priors)) == 1:
        colours = [style.GREY] * len(priors)
    return [
        None if priors[place] in priors[:place] else colour for place, colour in enumerate(colours)
    ]


def legend_entries(layers: list[Layer], *, prior: bool) -> list[marks.Entry]:
    """Explain the shades of a single layer, or else the colours of several."""
    first = layers[0]
    entries: list[marks.Entry] = [(marks.stroke(first.colour), "Median")]
    for depth, level in enumerate(first.levels):
        shade = 1 - (1 - first.opacity) ** (len(first.levels) - depth)
        entries.append((marks.swatch(first.colour, shade), f"{100 * level:g}%"))
    if len(layers) > 1:
        entries = [(marks.swatch(layer.colour, layer.opacity), layer.legend) for layer in layers]
    return [*entries, (marks.prior_stroke(style.GREY), "Prior, 90%")] if prior else entries


def finish(
    axes: Axes,
    entries: list[marks.Entry],
    xlim: Limits,
    ylim: Limits,
    xlabel: str | None,
    ylabel: str | None,
    *,
    is_own: bool,
) -> None:
    """Apply the user's limits and labels, and add the legend."""
    if xlim is not None:
        axes.set_xlim(marks.checked_range("xlim", xlim))
    if ylim is not None:
        axes.set_ylim(marks.checked_range("ylim", ylim))
    axes.set(xlabel=xlabel or axes.get_xlabel(), ylabel=ylabel or axes.get_ylabel())
    if is_own:
        marks.legend_above(style.figure_of(axes), entries)
    else:
        style.legend(axes, entries)


def _names(groups: list[list[Posterior]]) -> list[str]:
    """Name results after whatever tells them apart: their priors, files, data, or else places."""
    records = [parts[0].inference_record() for parts in groups]
    choices = (
        [record.eos_prior for record in records],
        [parts[0].origin.path.name if parts[0].origin else "" for parts in groups],
        [", ".join(record.constraints) for record in records],
        [f"result {place}" for place in range(1, len(groups) + 1)],
    )
    return next(names for names in choices if len(set(names)) == len(names) and all(names))
