"""What `gwradius.infer` returns."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gwradius._support.types import Column, PathLike
from gwradius.eos_rows import EosRows
from gwradius.errors import GwradiusError
from gwradius.inference.description import event_cells
from gwradius.inference.summary import InferenceSummary, eos_column_names, summarize_events
from gwradius.io.bank.release import write_release
from gwradius.posterior import Posterior
from gwradius.record import InferenceRecord
from gwradius.tov.bank import Bank


class Inference(EosRows, list[Posterior]):
    """One `Posterior` for each event, equally weighted. Row i of each is the same EOS.

    Without events it holds one `Posterior`, of the equation of state (EOS) alone. Besides a
    position, an index may be an event's label or a column's name.
    """

    def __init__(
        self,
        parts: Iterable[Posterior],
        ranking: dict[str, Column] | None = None,
        table: dict[str, Column] | None = None,
    ):
        super().__init__(parts)
        self.ranking = ranking
        """For a set of the user's own EOSs, a table of them all, the most probable first."""
        self._table = table or {}

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key in self[0] and (key in eos_column_names(self[0]) or len(self) == 1):
            return self[0][key]
        for event in self:
            if event.label == key:
                return event
        if key in self[0]:
            raise GwradiusError(
                f"Each of the {len(self)} events has its own {key}. "
                f"Pick one, as in result[{self[0].label!r}][{key!r}]."
            )
        raise KeyError(key)

    def inference_record(self) -> InferenceRecord:
        """Give what the result stores besides its samples."""
        first: Posterior = self[0]
        return first.inference_record()

    def _curves_and_rows(self) -> tuple[Bank, Column]:
        first: Posterior = self[0]
        return first._curves_and_rows()

    @property
    def curves(self) -> Bank:
        """The distinct curves that ``eos_index`` points to, with their posterior weights."""
        return self._curves_and_rows()[0]

    def event_table(self) -> dict[str, Column]:
        """Give a row for each event: the medians and 90% intervals of its masses and radii.

        Masses are in solar masses and radii in km. Events of a population also have the number of
        their samples that the result rests on, as ``effective_samples``.
        """
        if not self[0].has_event:
            return dict(self._table)
        labels = [post.label for post in self]
        names = ("mass_1_source", "radius_1", "mass_2_source", "radius_2")
        table: dict[str, Column] = {"event": np.array(labels)}
        for name in names:
            table |= event_cells({name: np.array([post[name] for post in self])})
        if self._table:
            sizes = dict(zip(self._table["event"], self._table["effective_samples"], strict=True))
            table["effective_samples"] = np.array([sizes.get(label, np.nan) for label in labels])
        return table

    def write_eos(self, folder: PathLike, *, force: bool = False) -> None:
        """Release the weighted equations of state as a folder of tables, curves and weights."""
        write_release(self.curves, folder, force=force)

    def summary(self) -> InferenceSummary:
        """Set priors beside posteriors. Print the summary, or call its ``as_dict``."""
        return summarize_events(self)

    def __str__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def __repr__(self) -> str:
        events = self.inference_record().events
        return f"<Inference: {events} events, effective size {self.effective_size:.0f} curves>"
