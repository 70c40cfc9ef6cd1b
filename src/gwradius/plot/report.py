"""One self-contained HTML page with the numbers, figures and citations of a result."""

import base64
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2

from gwradius import plot
from gwradius._support.checks import count_option
from gwradius._support.layout import percent, printable
from gwradius._support.workers import run_tasks
from gwradius.classification.analysis import classify_converted
from gwradius.classification.result import Classification
from gwradius.columns import RADII
from gwradius.constants import __version__
from gwradius.errors import GwradiusError
from gwradius.io.posteriors.labels import named
from gwradius.io.posteriors.objects import as_posteriors
from gwradius.p1800115 import comparison
from gwradius.p1800115.digest import references
from gwradius.p1800115.release import CITATION
from gwradius.pipeline.results import ensure_converted, reported
from gwradius.posterior import Posterior
from gwradius.radii.flags import MEANINGS
from gwradius.stats.intervals import Interval
from gwradius.summary import tables
from gwradius.summary.analysis import Summary
from gwradius.summary.context import radii_by_relation
from gwradius.summary.credits import citations
from gwradius.summary.posterior import summarize_one
from gwradius.summary.remnant import remnant_citations

# Where workers draw the figures, the parent need not load matplotlib.
if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_IN_FULL = 2
"""On a page of more analyses, corner plots have three parameters, and P1800115 goes into them."""
_SHOWN_ELSEWHERE = (
    *("band", "density_bands", "bayes_factors", "citations", "notes", "prior", "ranking", "steps"),
)
_ON_SCREEN = {
    "xtick.minor.visible": False,
    "ytick.minor.visible": False,
    # Text is then measured once, as SVG, for both the layout and the picture.
    "savefig.format": "svg",
    "figure.dpi": 72,
}


class _Analysis(NamedTuple):
    """What the page shows of one analysis."""

    summary: Summary
    classification: Classification | str | None
    pictures: dict[str, dict[str, Any]]
    relations: dict[str, dict[str, Interval]]
    comparison: comparison.Comparison | None
    provenance: list[tuple[str, str]]


def report_page(
    samples: Any,
    title: str = "posterior",
    *,
    labels: Sequence[str] | None = None,
    interval: str = "equal-tailed",
    level: float = 0.9,
    keep_prior: bool = False,
    jobs: int = 1,
) -> str:
    """Make one HTML page with the numbers, figures and citations of some results.

    The page has no scripts, and loads nothing.

    Parameters
    ----------
    samples
        Anything that `gwradius.convert` takes, converted or not, a result of `gwradius.infer`, or
        a list of such.
    title : str
        The heading.
    labels : list of str, optional
        A short name for each analysis.
    interval, level, keep_prior
        As for `gwradius.summarize`.
    jobs : int
        Processes that draw the figures. With more than one, a script needs the usual
        ``if __name__ == "__main__":``.

    Returns
    -------
    str

    Examples
    --------
    >>> import gwradius as gr
    >>> page = gr.plot.report_page("examples/simulated_bns_result.hdf5", "My event")
    >>> "<h1>My event</h1>" in page
    True
    """
    posts = named([ensure_converted(one) for one in as_posteriors(samples)], labels)
    describe = partial(
        _analysis, interval=interval, level=level, keep_prior=keep_prior, among=len(posts)
    )
    jobs = min(count_option("jobs", jobs, 1, 1024), len(posts))
    analyses = list(run_tasks(describe, posts, jobs=jobs))
    rows = [tables.row_of(analysis.summary.as_dict()) for analysis in analyses]
    cited = [citation for post in posts for citation in citations(post)]
    for analysis in analyses:
        if isinstance(found := analysis.classification, Classification):
            cited += [*found.citations, *remnant_citations(found.rows)]
    if any(analysis.comparison for analysis in analyses):
        cited.append(CITATION)
    return _template().render(
        title=title,
        version=__version__,
        interval="highest-density" if interval == "hdi" else interval,
        level=f"{100 * level:g}%",
        overview=tables.cells(rows),
        caption=tables.caption(rows),
        analyses=analyses,
        flag_meanings={flag.name: text for flag, text in MEANINGS.items()},
        comparison_heads=comparison.HEADS,
        latex=tables.as_latex(tables.cells(rows, tables.LATEX), tables.caption(rows)),
        bibtex="\n\n".join(dict.fromkeys(citation.bibtex() for citation in cited)),
    )


def _analysis(
    post: Posterior, *, interval: str, level: float, keep_prior: bool, among: int
) -> _Analysis:
    """Work out and draw the section of one analysis, on a page that has `among` of them."""
    summary = summarize_one(post, interval=interval, level=level, keep_prior=keep_prior)
    post = reported(post, keep_prior=keep_prior)
    compared = _comparison(post)
    figures = _figures(post, summary, is_compared=compared is not None, among=among)
    with plot.styled(_ON_SCREEN):
        pictures = {name: _picture(draw) for name, draw in figures.items()}
    return _Analysis(
        summary,
        _classification(post, level),
        pictures,
        {} if post.is_inferred else radii_by_relation(post, interval, level),
        compared,
        list(_flattened(summary.provenance)),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = percent
    return environment.get_template("report.html")


def _classification(post: Posterior, level: float) -> Classification | str | None:
    """Classify an event, or give the reason why that fails. An inference has its own curves."""
    if post.is_inferred:
        return None
    try:
        return classify_converted(post, level, ejecta=True)
    except GwradiusError as error:
        return str(error)


def _comparison(post: Posterior) -> comparison.Comparison | None:
    with suppress(GwradiusError):  # No sample has a radius.
        if comparison.is_like_gw170817(post):
            return comparison.compare(post, references(), keep_prior=True)
    return None


def _figures(
    post: Posterior, summary: Summary, *, is_compared: bool, among: int
) -> dict[str, Callable[[], "Figure"]]:
    """Give the figures that an analysis needs, ready to be drawn."""
    own: dict[str, Any] = {"keep_prior": summary.keep_prior}
    figures = {
        "mass_radius": partial(plot.mass_radius, post, **own),
        "corner": partial(plot.corner, post, **own),
    }
    if summary.inference:
        figures["eos_bands"] = partial(plot.eos_bands, post)
    if "disk_mass" in summary.intervals:
        figures["disk_masses"] = partial(plot.disk_masses, summary.classification or post, **own)
    if among <= _MOST_IN_FULL:
        if is_compared:
            figures["p1800115"] = partial(plot.p1800115, post, **own)
    else:
        shown = _main_parameters(summary, is_compared=is_compared)
        figures["corner"] = partial(figures["corner"], parameters=shown, p1800115=is_compared)
    return dict(figures)


def _main_parameters(summary: Summary, *, is_compared: bool) -> list[str] | None:
    """Name three parameters for a small corner plot. None leaves the choice to that plot."""
    if summary.inference or not summary.quoted:
        return None
    varying = {name for name, (low, _, high) in summary.intervals.items() if high - low > 1e-6}
    # P1800115 has each star's radius, and no common one.
    radii = RADII[:2] if is_compared and varying >= set(RADII[:2]) else summary.quoted
    return [name for name in ("mass_2_source", "lambda_tilde", *radii) if name in varying][-3:]


def _picture(draw: Callable[[], "Figure"]) -> dict[str, Any]:
    """Give a figure as a data address, or the reason why these samples give none."""
    from gwradius.plot import style

    try:
        figure = draw()
    except GwradiusError as error:
        return {"reason": str(error)}
    style.fix_layout(figure)
    encoded = base64.b64encode(style.render(figure, ".svg")).decode()
    return {"source": f"data:image/svg+xml;base64,{encoded}", "inches": figure.get_figwidth()}


def _flattened(record: Any, path: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Give dotted names and their values, without what the page draws or prints elsewhere."""
    for name, value in record.items():
        if name in _SHOWN_ELSEWHERE or value in (None, [], {}):
            continue
        if isinstance(value, dict):
            yield from _flattened(value, (*path, name))
        else:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield ".".join((*path, name)), text
