"""What a search looks for: its variables, target and operators, and the formula around it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gwradius._support.types import Array
from gwradius.constants import SOLAR_MASS_KM
from gwradius.fit import Fit
from gwradius.radii.expression import Formula, Tree, nodes, parse
from gwradius.radii.trained import CITATION
from gwradius.tov.bank import Bank


@dataclass(frozen=True)
class Form:
    """The formula around the searched expression, and the rules of the search."""

    quantity: str
    inputs: tuple[str, ...]
    derived: Mapping[str, str]
    """Variables made from the inputs before the search."""
    features: tuple[str, ...]
    """The inputs and derived variables that the expression may use."""
    unknown: str
    """The name of the searched expression."""
    result: str
    """The quantity, from the unknown."""
    operators: tuple[str, ...]
    max_nodes: int
    floor: float = -np.inf
    """Predictions of the unknown count as this when they fall below it."""
    pysr: Mapping[str, Any] = field(default_factory=dict)
    """Settings that replace our defaults for PySR."""

    def formula(self, tree: Tree) -> Formula:
        """Give the whole formula, with `tree` as the unknown and no input that it does not use."""
        steps = {name: parse(text, self.inputs) for name, text in self.derived.items()}
        steps[self.unknown] = tree
        steps[self.quantity] = parse(self.result, [*self.inputs, *steps])
        used = {node for step in steps.values() for node in nodes(step) if isinstance(node, str)}
        return Formula([name for name in self.inputs if name in used], steps)


# Lambda = (2/3) k2 / C^5 makes R / (M Lambda^(1/5)) nearly constant. With 1 + Lambda for Lambda,
# a smooth f leaves a finite compactness at Lambda = 0, where a formula for k2 sends R to zero.
RADIUS = Form(
    "radius",
    ("mass", "lambda"),
    {"z": "(1 + lambda)^0.2"},
    ("mass", "z"),
    "f",
    "mass * z * f",
    ("+", "-", "*", "/"),
    max_nodes=16,
)
PAPER = Form(
    "radius",
    ("mass", "lambda"),
    {"log_lambda": "log10(lambda)"},
    ("mass", "log_lambda"),
    "k2",
    f"{SOLAR_MASS_KM} * mass * (1.5 * lambda / k2)^0.2",
    ("+", "-", "*", "/", "^"),
    max_nodes=30,
    pysr={
        "batching": True,
        "batch_size": 4096,
        "niterations": 100,
        "populations": 150,
        "population_size": 64,
        "ncyclesperiteration": 100,
        "parsimony": 1e-5,
        "maxdepth": 7,
        # The paper's "turbo" only adds speed, and aborts Julia 1.9 on some newer processors.
    },
)
_MERGER = ("compactness_light", "mass_light", "mass_ratio", "lambda_tilde")
DISK = Form(
    "disk_mass", _MERGER, {}, _MERGER, "f", "max(f, 0)", ("+", "-", "*", "/", "tanh"), 16, floor=0
)


@dataclass(frozen=True, eq=False)
class Task:
    """A form, and the data that its unknown must fit."""

    form: Form
    inputs: Mapping[str, Array]
    target: Array
    weight: Array
    """Multiplies each residual."""
    eos: NDArray[np.int64]
    """Rows with the same equation of state stay on one side of every split."""

    def features(self) -> list[Array]:
        """Give the columns that the search sees."""
        columns = dict(self.inputs)
        for name, text in self.form.derived.items():
            step = Formula(list(self.inputs), {name: parse(text, self.inputs)})
            columns[name] = step(*self.inputs.values())
        return [columns[name] for name in self.form.features]

    def residuals(self, prediction: Array) -> Array:
        """Give the weighted errors of a prediction of the unknown."""
        return np.asarray((np.maximum(prediction, self.form.floor) - self.target) * self.weight)

    def loss(self, tree: Tree) -> float:
        """Give the mean squared residual; infinite if any is not finite."""
        with np.errstate(all="ignore"):
            prediction = Formula(self.form.features, {"result": tree})(*self.features())
            loss = float(np.mean(self.residuals(prediction) ** 2))
        return loss if loss < np.inf else np.inf

    def select(self, rows: NDArray[Any]) -> "Task":
        """Give the same task on some of the rows."""
        inputs = {name: column[rows] for name, column in self.inputs.items()}
        return Task(self.form, inputs, self.target[rows], self.weight[rows], self.eos[rows])

    def sample(self, most: int, seed: int) -> "Task":
        """Give the same task on at most `most` random rows."""
        return self.select(np.random.default_rng(seed).permutation(len(self.target))[:most])

    def fit(self, tree: Tree) -> Fit[Any]:
        """Give the whole formula as a `Fit`, calibrated where the data lie."""
        formula = self.form.formula(tree)
        ranges = {
            name: (float(self.inputs[name].min()), float(self.inputs[name].max()))
            for name in formula.inputs
        }
        return Fit("candidate", self.form.quantity, formula, formula.inputs, CITATION, ranges, None)


def radius_task(bank: Bank, *, paper: bool, max_nodes: int | None = None) -> Task:
    """Set up the search for k2 with the paper's loss, or for f with the radius's relative error."""
    inputs = {"mass": bank.mass, "lambda": bank.lambda_}
    form = PAPER if paper else RADIUS
    form = replace(form, max_nodes=max_nodes or form.max_nodes)
    if paper:
        return Task(form, inputs, bank.k2, np.ones_like(bank.k2), bank.eos)
    target = bank.radius / form.formula(1.0)(bank.mass, bank.lambda_)
    return Task(form, inputs, target, 1 / target, bank.eos)


def held_out(eos: NDArray[Any], fraction: float, seed: int) -> NDArray[np.bool_]:
    """Mark about `fraction` of the rows, by whole equations of state, leaving some on each side."""
    _, group, sizes = np.unique(eos, return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(sizes))
    count = np.abs(np.cumsum(sizes[order])[:-1] - fraction * len(eos)).argmin() + 1
    return np.isin(group, order[:count])
