"""Looking up a posterior's parameters, and remembering which were used."""

import numpy as np

from gwradius._support.types import Array
from gwradius.io.files.table import numbers
from gwradius.posterior import Posterior


class Parameters:
    """Columns as floats. A parameter that the prior holds fixed counts as a constant column."""

    def __init__(self, post: Posterior) -> None:
        self.post = post
        self.used: dict[str, str] = {}
        """For each parameter that was read, the input's name for it."""

    def fixed_value(self, name: str) -> float | None:
        """Give the value at which the prior holds a parameter, if it does."""
        prior = self.post.priors.get(name)
        return prior.fixed_value if prior else None

    def __contains__(self, name: str) -> bool:
        return name in self.post or self.fixed_value(name) is not None

    def has(self, *names: str) -> bool:
        """Tell whether all of these are known."""
        return all(name in self for name in names)

    def spelling(self, name: str) -> str:
        """Give the input's name for a parameter."""
        return self.post.spellings.get(name, name)

    def __getitem__(self, name: str) -> Array:
        if name not in self.post:
            self.used[name] = f"fixed at {self.fixed_value(name)} by the prior"
            return np.full(len(self.post), self.fixed_value(name), dtype=float)
        self.used[name] = spelling = self.spelling(name)
        return numbers({spelling: self.post[name]}, spelling)

    def aligned_spin(self, star: int) -> Array | None:
        """Give a body's spin along the orbital angular momentum, if the samples have it."""
        size, cosine, tilt = f"a_{star}", f"cos_tilt_{star}", f"tilt_{star}"
        for name in (f"spin_{star}z", f"chi_{star}"):
            if name in self:
                return self[name]
        if self.has(size, cosine):
            return self[size] * self[cosine]
        if self.has(size, tilt):
            return np.asarray(self[size] * np.cos(self[tilt]))
        # With no tilt, a magnitude is enough only if it is zero, or shows by its sign that it is
        # the aligned spin.
        if size in self and ((self[size] < 0).any() or not self[size].any()):
            return self[size]
        return None
