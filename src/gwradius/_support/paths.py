"""Where shipped and cached files live, and whether an option names one or a user's file."""

import os
from collections.abc import Collection
from pathlib import Path

from gwradius._support.layout import listing
from gwradius._support.types import PathLike
from gwradius.errors import GwradiusError

_PACKAGE = Path(__file__).parents[1]
_DOCUMENTS = ("readme", "license", "licence", "citation", "copying", "thumbs.db")
_NOT_DATA = (".md", ".rst", ".py", ".sh", ".ipynb", ".pdf", ".png", ".jpg", ".svg", ".bib")

DATA = _PACKAGE / "data"
"""Numbers that the project's own commands computed."""


def priors_folder() -> Path:
    """Find the shipped ``priors/``: inside a wheel's package, or beside ``src/`` in a checkout."""
    installed = _PACKAGE / "priors"
    return installed if installed.is_dir() else _PACKAGE.parents[1] / "priors"


def cache_folder() -> Path:
    """Give the user's cache folder, ``GWRADIUS_CACHE`` if set. It may not exist yet."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("GWRADIUS_CACHE") or user_cache_path("gwradius"))


def exists(path: PathLike) -> bool:
    """Tell whether anything is at a path. Unlike ``Path.exists``, it takes a name of any length."""
    return os.path.exists(path)  # noqa: PTH110


def is_data(name: str) -> bool:
    """Tell whether a file of this name, in a folder of tables, is one of the tables."""
    name = name.lower()
    return not (name.startswith((".", "__", *_DOCUMENTS)) or name.endswith(("~", *_NOT_DATA)))


def name_or_file(source: PathLike, names: Collection[str], what: str) -> str | Path:
    """Resolve an option that takes a shipped name or a file.

    Returns one of `names`, matched without regard to case or to ``_`` against ``-``, or else the
    `Path` of a file or folder. A name comes first: write ``./NAME`` for a file that has one.
    """
    if not isinstance(source, str | os.PathLike):
        raise GwradiusError(f"The {what} must be a name or a file's path, not {source!r}.")
    known = {_simplified(name): name for name in names}
    typed = _simplified(os.fspath(source))
    if isinstance(source, str) and typed in known:
        return known[typed]
    if exists(source):
        return Path(source)

    from difflib import get_close_matches

    close = [known[name] for name in get_close_matches(typed[:100], known)]
    hint = f"Did you mean {' or '.join(close)}?" if close else f"Names: {listing(names, 20)}."
    raise GwradiusError(f"{os.fspath(source)[:200]} is neither a file nor a known {what}. {hint}")


def _simplified(name: str) -> str:
    return name.strip().lower().replace("_", "-")


def stem(path: PathLike) -> str:
    """Give the name for what a file or folder holds: no ending, also if the file is gzipped."""
    name = os.path.basename(os.path.abspath(path)).removesuffix(".gz")  # noqa: PTH100, PTH119
    base, _, ending = name.rpartition(".")
    return base if base and ending[:1].isalpha() and not os.path.isdir(path) else name  # noqa: PTH112
