"""Plain-text tables, paragraphs and percentages."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def table(rows: Iterable[Sequence[object]], align: str = "<") -> str:
    """Lay out rows in columns. `align` has ``<`` or ``>`` a column; the last one repeats."""
    cells = [[" ".join(str(cell).splitlines()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = align.ljust(len(widths), align[-1])
    return "\n".join(
        "  ".join(f"{cell:{sides[i]}{widths[i]}}" for i, cell in enumerate(row)).rstrip()
        for row in cells
    )


def paragraph(text: str) -> str:
    """Wrap a long line, indenting all but its start. Names and options stay whole."""
    return textwrap.fill(
        text, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )


def percent(fraction: float) -> str:
    """Give a fraction that rounds to 0% or 100% only if it is that. NaN is left blank."""
    if math.isnan(fraction):
        return ""
    return (
        "<0.1%"
        if 0 < fraction < 5e-4
        else ">99.9%"
        if 0.9995 <= fraction < 1
        else f"{fraction:.1%}"
    )


def listing(names: Iterable[str], most: int = 12) -> str:
    """Join the first few names, for a message."""
    names = [name[:60] for name in names]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def printable(text: object) -> str:
    """Spell out control characters and undecodable bytes, so that a user's text stays text."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def html_page(above: Sequence[str], rows: Sequence[Sequence[str]], below: Sequence[str]) -> str:
    """Lay out paragraphs around a table, for a notebook. The first row is the table's head."""
    from html import escape

    def paragraphs(texts: Sequence[str]) -> str:
        return "".join(f"<p>{escape(text)}</p>" for text in texts if text)

    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line(row, "td") for row in rows[1:])
    numbers = f"<table><thead>{line(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"
    return f"<div>{paragraphs(above)}{numbers}{paragraphs(below)}</div>"
