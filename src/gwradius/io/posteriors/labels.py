"""The names under which several analyses are shown."""

from collections.abc import Sequence

from gwradius.errors import GwradiusError
from gwradius.io.files.containers import stem
from gwradius.posterior import Posterior

_LONGEST_NAME = 1000


def named(posts: Sequence[Posterior], names: Sequence[str] | str | None = None) -> list[Posterior]:
    """Give each analysis the next of a user's names, or else a name that tells it from the rest."""
    names = [names] if isinstance(names, str) else names or _distinct(posts)
    check_names(names, [post.label for post in posts])
    return [post.named(name) for post, name in zip(posts, names, strict=True)]


def check_names(names: Sequence[str], labels: Sequence[str]) -> None:
    """Stop unless there is one name for each analysis, and no two are alike."""
    shown = [Posterior({}, name).label for name in names]
    if not all(0 < len(name) <= _LONGEST_NAME for name in shown):
        raise GwradiusError(f"A name needs 1 to {_LONGEST_NAME} characters.")
    if len(set(shown)) < len(names):
        raise GwradiusError(f"The names must differ: {', '.join(names)}.")
    if len(names) != len(labels):
        raise GwradiusError(
            f"Found {len(names)} names for {len(labels)} analyses; give one for each of: "
            f"{', '.join(labels)}."
        )


def whereabouts(post: Posterior) -> str:
    """Name an analysis in a message: by its file, and by its label if that says more."""
    if post.origin is None:
        return post.label
    path = post.origin.path
    return path.name if stem(path) == post.label else f"{path.name} ({post.label})"


def _distinct(posts: Sequence[Posterior]) -> list[str]:
    """Give their labels or, if two are alike, their files' names, or else their numbers too."""
    labels = [post.label for post in posts]
    files = [post.origin.path.name if post.origin else post.label for post in posts]
    both = [f"{file}: {label}" for file, label in zip(files, labels, strict=True)]
    numbered = [f"{label} ({number})" for number, label in enumerate(labels, start=1)]
    return next(names for names in (labels, files, both, numbered) if len(set(names)) == len(posts))
