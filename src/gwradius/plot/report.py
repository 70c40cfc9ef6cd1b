"""One self-contained HTML page with the numbers, figures and citations of a result."""

import base64
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from gwradius import plot
from gwradius._support.checks import count_option
from gwradius._support.layout import percent, printable
from gwradius._support.workers import run_tasks
from gwradius.classification.analysis import classify_converted
from gwradius.classification.result import Classification
from gwradius.constants import __version__
from gwradius.errors import GwradiusError
from gwradius.io.posteriors.labels import named
from gwradius.io.posteriors.objects import as_posteriors
from gwradius.p1800115 import comparison
from gwradius.p1800115.digest import references
from gwradius.p1800115.release import CITATION
from gwradius.pipeline.results import ensure_converted, reported
from gwradius.plot import style
from gwradius.posterior import Posterior
from gwradius.radii.flags import MEANINGS
from gwradius.summary import tables
from gwradius.summary.analysis import Summary
from gwradius.summary.context import radii_by_relation
from gwradius.summary.credits import citations
from gwradius.summary.posterior import summarize_one
from gwradius.summary.remnant import remnant_citations

Figures = dict[str, dict[str, Any]]
"""The functions of `gwradius.plot` that an analysis needs, with their keywords."""

_MOST_WITH_FULL_COMPARISON = 2
"""On a page of more analyses, P1800115 goes into each corner plot instead."""
_SHOWN_ELSEWHERE = (
    *("band", "density_bands", "bayes_factors", "citations", "notes", "prior", "ranking", "steps"),
)
_ON_SCREEN = {"xtick.minor.visible": False, "ytick.minor.visible": False}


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
    options: dict[str, Any] = {"interval": interval, "level": level, "keep_prior": keep_prior}
    summaries = [summarize_one(post, **options) for post in posts]
    rows = [tables.row_of(summary.as_dict()) for summary in summaries]
    shown = [reported(post, keep_prior=keep_prior) for post in posts]
    comparisons = list(map(_comparison, shown))
    tasks = [
        (post, _figures_of(summary, is_compared=compared is not None, analyses=len(posts)))
        for post, summary, compared in zip(shown, summaries, comparisons, strict=True)
    ]
    pictures = run_tasks(
        _pictures, tasks, jobs=min(count_option("jobs", jobs, 1, 1024), len(tasks))
    )
    analyses: list[dict[str, Any]] = [
        {
            "summary": summary,
            "classification": _classification(post, level),
            "pictures": drawn,
            "relations": {} if post.is_inferred else radii_by_relation(post, interval, level),
            "comparison": compared,
            "provenance": list(_flattened(summary.provenance)),
        }
        for post, summary, compared, drawn in zip(
            shown, summaries, comparisons, pictures, strict=True
        )
    ]
    cited = [citation for post in posts for citation in citations(post)]
    for analysis in analyses:
        if isinstance(found := analysis["classification"], Classification):
            cited += [*found.citations, *remnant_citations(found.rows)]
    if any(comparisons):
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


def _figures_of(summary: Summary, *, is_compared: bool, analyses: int) -> Figures:
    own = {"keep_prior": summary.keep_prior}
    figures: Figures = {"mass_radius": own, "corner": own}
    if summary.inference:
        figures["eos_bands"] = {}
    if "disk_mass" in summary.intervals:
        figures["disk_masses"] = own
    if is_compared and analyses <= _MOST_WITH_FULL_COMPARISON:
        figures["p1800115"] = own
    elif is_compared:
        figures["corner"] = own | {"p1800115": True}
    return figures


def _pictures(task: tuple[Posterior, Figures]) -> dict[str, dict[str, Any]]:
    post, figures = task
    with style.styled(_ON_SCREEN):
        return {
            name: _picture(partial(getattr(plot, name), **options), post)
            for name, options in figures.items()
        }


def _picture(draw: Callable[[Posterior], Figure], post: Posterior) -> dict[str, Any]:
    """Give a figure as a data address, or the reason why these samples give none."""
    try:
        figure = draw(post)
    except GwradiusError as error:
        return {"reason": str(error)}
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
