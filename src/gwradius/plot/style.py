"""The look that all figures share. It needs no display or LaTeX, and never touches pyplot."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from gwradius._support.types import PathLike
from gwradius.columns import ENSEMBLES, QUANTITIES
from gwradius.errors import GwradiusError, option
from gwradius.io.files.atomic import atomic_output, check_output

# Okabe & Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, BLACK, GREY = "#E69F00", "#56B4E9", "#000000", "#777777"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK, GREY)

COLUMN, PAGE = 3.4, 7.0
"""Widths of a journal's column and page, in inches."""

# Without dates, the same figure is the same file.
_METADATA: dict[str, dict[str, None]] = {
    ".png": {},
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
}
ENDINGS = tuple(_METADATA)

_LONGEST_TEXT = 60

_STYLE: dict[Any, Any] = {
    "axes.formatter.useoffset": False,
    "axes.labelsize": 10,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.titlesize": 9,
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 9,
    "legend.columnspacing": 1.2,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.6,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.2,
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "savefig.dpi": 300,
    "svg.hashsalt": "gwradius",
    "xtick.direction": "in",
    "xtick.minor.visible": True,
    "xtick.top": True,
    "ytick.direction": "in",
    "ytick.minor.visible": True,
    "ytick.right": True,
}


_chosen: ContextVar[dict[Any, Any] | None] = ContextVar("style", default=None)


def _settings(*layers: Any) -> dict[Any, Any]:
    """Give all of matplotlib's settings, with some styles laid over them."""
    with mpl.style.context(list(layers)):
        return {name: value for name, value in mpl.rcParams.copy().items() if name != "backend"}


def _present() -> dict[Any, Any]:
    """Give the settings for a figure that is made now."""
    return _chosen.get() or _settings("default", _STYLE)


@contextmanager
def styled(style: Any = "current") -> Iterator[None]:
    """Give the figures that are made inside the block your own fonts and style.

    Outside such a block, figures ignore matplotlib's global settings, which bilby and PESummary
    change.

    Parameters
    ----------
    style : str, Path or dict
        ``"current"`` takes ``matplotlib.rcParams`` as they are now. The name or file of a
        matplotlib style, or a dict of settings, is laid over the usual look.

    Examples
    --------
    >>> import gwradius as gr
    >>> with gr.plot.styled({"font.family": "sans-serif", "axes.labelsize": 12}):
    ...     figure = gr.plot.mass_radius("examples/simulated_bns_result.hdf5")
    >>> figure.axes[0].xaxis.label.get_fontsize()
    12.0
    """
    try:
        with mpl.rc_context(None if style == "current" else _present()):
            settings = _settings() if style == "current" else _settings(style)
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise GwradiusError(f"Cannot use {option('style', style)}: {error}") from None
    token = _chosen.set(settings)
    try:
        yield
    finally:
        _chosen.reset(token)


class _StyledFigure(Figure):
    """Keeps its style when drawn later: matplotlib reads fonts and ticks only at that point."""

    settings: dict[Any, Any]

    def add_subplot(self, *args: Any, **kwargs: Any) -> Any:
        # PESummary imports gwpy, which registers its own class as the default for all axes.
        if not {"projection", "polar"} & kwargs.keys():
            kwargs.setdefault("axes_class", Axes)
        return super().add_subplot(*args, **kwargs)

    def draw(self, renderer: Any) -> None:
        with mpl.rc_context(self.settings):
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with mpl.rc_context(self.settings):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        return render(self, ".png", dpi=150)


@contextmanager
def figure(
    width: float = COLUMN, height: float = 2.8, *, layout: Any = "constrained"
) -> Iterator[Figure]:
    """Yield an empty figure, sized in inches. What is drawn inside the block takes the style."""
    settings = _present()
    with mpl.rc_context(settings):
        made = _StyledFigure((width, height), layout=layout)
        made.settings = settings
        yield made


@contextmanager
def axes(ax: Axes | None = None, width: float = COLUMN, height: float = 2.8) -> Iterator[Axes]:
    """Yield the caller's axes, which keep the caller's style, or those of a new `figure`."""
    if ax is not None:
        yield ax
        return
    with figure(width, height) as new:
        yield new.add_subplot()


def figure_of(ax: Axes) -> Figure:
    """Give the figure that holds these axes, also through subfigures."""
    found: Any = ax.figure
    while not isinstance(found, Figure):
        found = found.figure
    return found


def literal(text: object, *, width: int = _LONGEST_TEXT) -> str:
    """Prepare a user's label or file name for matplotlib: short, and never mathtext.

    Beyond `width` characters it goes on in a new line, after a space or underscore if it can.
    """
    shown = "".join(c if c.isprintable() else " " for c in str(text))
    if len(shown) > _LONGEST_TEXT:
        shown = f"{shown[: _LONGEST_TEXT // 2]}…{shown[1 - _LONGEST_TEXT // 2 :]}"
    lines = re.findall(rf".{{1,{width}}}$|.{{{width // 2},{width}}}[ _]|.{{{width}}}", shown)
    return "\n".join(lines).replace("$", r"\$")


def label(name: str) -> str:
    """Give the axis label of a column, with its unit. An unknown name stays as it is."""
    if name in QUANTITIES:
        return QUANTITIES[name].label
    for quantity in ENSEMBLES:
        if name.startswith(f"{quantity}_"):
            return f"{label(quantity)}\n{literal(name.removeprefix(f'{quantity}_'))}"
    return literal(name, width=16)


def legend(parent: Axes | Figure, entries: Iterable[tuple[Any, str]], **options: Any) -> Legend:
    """Make a legend of (artist, text) pairs. It also keeps texts that start with _."""
    handles, texts = zip(*entries, strict=True)
    made = parent.legend(handles, ["."] * len(texts), **options)
    for item, text in zip(made.get_texts(), texts, strict=True):
        item.set(text=text, usetex=False, parse_math=True)
    return made


def check_figure_path(path: PathLike, *, force: bool, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a path that `save` would refuse."""
    check_output(path, force=force, inputs=inputs, endings=ENDINGS)


def fix_layout(drawn: Figure) -> None:
    """Lay out a finished figure for good. Saving it then takes one drawing in place of two."""
    if isinstance(drawn, _StyledFigure) and (engine := drawn.get_layout_engine()):
        with mpl.rc_context(drawn.settings):
            engine.execute(drawn)
            drawn.set_layout_engine(None)


def render(drawn: Figure, ending: str, *, dpi: float = 300) -> bytes:
    """Give the bytes of a figure's file, for one of `ENDINGS`."""
    buffer = io.BytesIO()
    drawn.savefig(buffer, format=ending[1:], dpi=dpi, metadata=_METADATA[ending])
    return buffer.getvalue()


def save(
    drawn: Figure,
    path: PathLike,
    *,
    force: bool = False,
    inputs: Iterable[PathLike] = (),
    dpi: float = 300,
) -> None:
    """Write a figure, whole or not at all. The same figure always gives the same bytes.

    Parameters
    ----------
    drawn : matplotlib.figure.Figure
        The figure.
    path : str or Path
        Its ending picks PDF, PNG or SVG.
    force : bool
        Replace a file that exists.
    inputs : list of Path
        Files that must never be replaced.
    dpi : float
        Dots per inch of a PNG.

    Examples
    --------
    >>> import tempfile
    >>> import gwradius as gr
    >>> figure = gr.plot.mass_radius("examples/simulated_bns_result.hdf5")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gr.plot.save(figure, f"{folder}/radii.pdf")
    """
    inputs = tuple(inputs)
    check_figure_path(path, force=force, inputs=inputs)
    with atomic_output(path, force=force, inputs=inputs) as scratch:
        scratch.write_bytes(render(drawn, Path(path).suffix.lower(), dpi=dpi))
