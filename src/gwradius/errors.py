"""The errors and the warning that the package raises on purpose, and how they name an option."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager


class GwradiusError(ValueError):
    """Something that the user must fix. The message says what was found and what to do."""


class GwradiusWarning(UserWarning):
    """A result was produced, but needs a second look."""


class NoTidesError(GwradiusError):
    """The samples say nothing about tides, as for two black holes."""


class FileError(GwradiusError):
    """An error whose message already names its file."""


_FLAGS = {
    "constraints": "--with",
    "labels": "--label",
    "named_eos": "--eos",
    "pulsars": "--pulsar",
}
"""The keywords whose flag is not their own name with hyphens."""

_as_flags = False


@contextmanager
def on_command_line(*, is_on: bool = True) -> Iterator[None]:
    """Make `option` give flags inside this block, in every thread."""
    global _as_flags
    before, _as_flags = _as_flags, is_on
    try:
        yield
    finally:
        _as_flags = before


def is_on_command_line() -> bool:
    """Tell whether `option` gives flags now."""
    return _as_flags


def option(keyword: str, value: object = None) -> str:
    """Spell an option for a message: as a keyword in Python, and as a flag on the command line.

    ============================  ===================  ==========================
    Arguments                     Command line         Python
    ============================  ===================  ==========================
    ``"redshift"``                ``--redshift``       ``redshift=``
    ``"redshift", "Z"``           ``--redshift Z``     ``redshift=Z``
    ``"force", True``             ``--force``          ``force=True``
    ``"disk", False``             ``--no-disk``        ``disk=False``
    ``"columns", {"w": "skip"}``  ``--columns w=skip`` ``columns={'w': 'skip'}``
    ============================  ===================  ==========================

    A text in capitals is a placeholder. A tuple is several words, and a list has commas.
    """
    if not _as_flags:
        is_placeholder = isinstance(value, str) and value.isupper()
        shown = value if is_placeholder else repr(value)
        return f"{keyword}=" if value is None else f"{keyword}={shown}"
    flag = _FLAGS.get(keyword, "--" + keyword.replace("_", "-"))
    match value:
        case None | True:
            return flag
        case False:
            return flag.replace("--", "--no-")
        case Mapping():
            return f"{flag} {','.join(f'{key}={_words(item)}' for key, item in value.items())}"
        case list():
            return f"{flag} {','.join(map(str, value))}"
    return f"{flag} {_words(value)}"


def _words(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Start the message of any error with the event or pulsar that it is about."""
    try:
        yield
    except FileError:
        raise
    except GwradiusError as error:
        raise type(error)(f"{subject}: {error}") from error
