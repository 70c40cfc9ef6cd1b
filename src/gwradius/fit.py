"""One record for any fitted formula, published or trained."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from gwradius._support.types import Array, Mask

Error = TypeVar("Error")


@dataclass(frozen=True)
class Citation:
    """A paper, with enough to find it and to cite it.

    Examples
    --------
    >>> import gwradius as gr
    >>> print(gr.Citation("yagi2017", "Yagi, Kent and Yunes, Nicolas", "A title", 2017))
    Yagi & Yunes 2017
    """

    key: str
    authors: str
    """As BibTeX wants them, such as ``"Yagi, Kent and Yunes, Nicolas"``."""
    title: str
    year: int
    arxiv: str = ""
    journal: str = ""

    def __str__(self) -> str:
        names = [author.split(",")[0].strip("{} ") for author in self.authors.split(" and ")]
        few = len(names) <= 2 and names[-1] != "others"
        who = " & ".join(names) if few else f"{names[0]} et al."
        where = f"arXiv:{self.arxiv}" if self.arxiv else self.journal
        return f"{who} {self.year}, {where}" if where else f"{who} {self.year}"

    def bibtex(self) -> str:
        """Give the BibTeX entry."""
        fields = {"author": self.authors, "title": f"{{{self.title}}}", "year": str(self.year)}
        if self.journal:
            fields["journal"] = self.journal
        if self.arxiv:
            fields |= {"eprint": self.arxiv, "archivePrefix": "arXiv"}
        body = ",\n".join(f"  {name} = {{{value}}}" for name, value in fields.items())
        return f"@{'article' if self.journal else 'misc'}{{{self.key},\n{body}\n}}"


@dataclass(frozen=True, eq=False)
class Fit(Generic[Error]):
    """A formula, where it comes from, where it holds and how far to trust it."""

    name: str
    quantity: str
    """What it predicts: ``"radius"``, ``"disk_mass"``, ..."""
    function: Callable[..., Any]
    """Takes the `inputs` by position, as scalars or arrays."""
    inputs: tuple[str, ...]
    citation: Citation
    ranges: Mapping[str, tuple[float, float]]
    """The calibrated range of each variable for which one is known."""
    error: Error
    """The error model."""

    def __call__(self, values: Mapping[str, Any]) -> Array:
        """Evaluate the bare formula on named variables."""
        with np.errstate(all="ignore"):
            return np.asarray(self.function(*(values[name] for name in self.inputs)), dtype=float)

    def outside(self, values: Mapping[str, Any]) -> Mask:
        """Tell which points lie outside the calibrated range. NaN does not count as outside."""
        result = np.zeros(np.broadcast(*(values[name] for name in self.inputs)).shape, dtype=bool)
        for name, (low, high) in self.ranges.items():
            result = result | (values[name] < low) | (values[name] > high)
        return result
