"""The symbolic-regression engines. Each turns a task into candidate trees."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from gwradius._support.workers import Advance, run_tasks
from gwradius.errors import GwradiusError, option
from gwradius.radii.expression import Tree, parse
from gwradius.train.tasks import Task


@dataclass(frozen=True)
class Search:
    """How to search. Work is counted in evaluations, never in seconds, so that it repeats."""

    seed: int
    evaluations: int | None = None
    jobs: int = 1
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Values for the engine's tunable settings."""


@dataclass(frozen=True)
class Engine:
    """A search library behind one interface."""

    package: str
    run: Callable[[Task, Search, Advance], list[Tree]]
    """Returns candidates, and advances its progress by fractions that add up to 1."""
    evaluations: int
    """The default budget."""
    tunable: Mapping[str, tuple[float, float]]
    """Settings that tuning may vary, on a log scale. Integer limits mean an integer."""


def require(package: str, purpose: str) -> None:
    """Refuse, without importing it, a package that is not installed."""
    if find_spec(package) is None:
        raise GwradiusError(
            f"{purpose} needs {package}, which is not installed. "
            'In your clone of gwradius, run: pip install ".[train]". On Linux for Arm and on '
            f"Intel Macs, which have no pyoperon, pass {option('engine', 'pysr')}."
        )


def _trees(task: Task, texts: list[str]) -> list[Tree]:
    trees = []
    for text in texts:
        with suppress(GwradiusError):  # An engine may return inf or nan as a constant.
            trees.append(parse(text, task.form.features))
    return trees


def _runs(search: Search, default: int, longest: int) -> list[Search]:
    """Split the budget into equal runs of at most `longest` evaluations, each with its seed."""
    evaluations = search.evaluations or default
    count = math.ceil(evaluations / longest)
    seeds = np.random.default_rng(search.seed).integers(2**31, size=count).tolist()
    return [replace(search, seed=seed, evaluations=evaluations // count) for seed in seeds]


_OPERON_EVALUATIONS = 2_000_000
_OPERON_RUN = 500_000
_OPERON_ROWS = 2048
_OPERON_SYMBOLS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow", "tanh": "tanh"}


def _operon(task: Task, search: Search, advance: Advance) -> list[Tree]:
    """Search in independent one-thread runs, so that the result does not depend on the jobs."""
    runs = _runs(search, _OPERON_EVALUATIONS, _OPERON_RUN)
    work = ((task.sample(_OPERON_ROWS, run.seed), run) for run in runs)
    trees = []
    for texts in run_tasks(_operon_run, work, jobs=min(search.jobs, len(runs))):
        trees += _trees(task, texts)
        advance(1 / len(runs))
    return trees


def _operon_run(work: tuple[Task, Search]) -> list[str]:
    from pyoperon.sklearn import SymbolicRegressor

    task, search = work
    symbols = [_OPERON_SYMBOLS[op] for op in task.form.operators]
    model = SymbolicRegressor(
        allowed_symbols=",".join([*symbols, "constant", "variable"]),
        objectives=["r2", "length"],
        max_length=task.form.max_nodes,
        max_evaluations=search.evaluations,
        generations=10**6,
        epsilon=1e-6,
        n_threads=1,
        random_state=search.seed,
        **{"population_size": 500, "optimizer_iterations": 5, **search.settings},
    )
    model.fit(np.column_stack(task.features()), task.target)
    names = list(task.form.features)
    return [
        model.get_model_string(found["tree"], 12, names)
        for found in model.pareto_front_
        if found["variables"]
    ]


_PYSR_EVALUATIONS = 3_000_000
_PYSR_RUN = 1_500_000
_PYSR_FEWEST_ITERATIONS = 30
_PYSR_ROWS = 512
_PYSR_STAGES = 10
_PYSR_SPARE_NODES = 6  # The search needs room; its formulae are tidied and shortened afterwards.
_PYSR = {
    "populations": 12,
    "population_size": 40,
    "ncyclesperiteration": 200,
    "parsimony": 1e-9,
    "weight_optimize": 0.02,
}


def pysr_arguments(task: Task, search: Search) -> dict[str, Any]:
    """Give arguments of ``PySRRegressor``, under names that 0.16.8 and 2.7 both accept."""
    form = task.form
    settings: dict[str, Any] = {**(form.pysr or _PYSR), **search.settings}
    if search.evaluations or "niterations" not in settings:
        # A cycle tries one change for every ten members of a population.
        changes = math.ceil(settings["population_size"] / 10) * settings["ncyclesperiteration"]
        rounds = (search.evaluations or _PYSR_RUN) / changes
        # On a small budget, a few evolved populations do better than many fresh ones.
        affordable = max(2, int(rounds / _PYSR_FEWEST_ITERATIONS))
        settings["populations"] = min(settings["populations"], affordable)
        settings["niterations"] = max(1, round(rounds / settings["populations"]))
    serial = search.jobs == 1
    return {
        **settings,
        "binary_operators": [op for op in form.operators if not op.isalpha()],
        "unary_operators": [op for op in form.operators if op.isalpha()],
        "constraints": {"^": (-1, 1)} if "^" in form.operators else {},
        "maxsize": min(form.max_nodes + _PYSR_SPARE_NODES, 50),
        "tournament_selection_n": 10,
        "model_selection": "best",
        "procs": 0 if serial else search.jobs,
        "multithreading": not serial,
        "deterministic": serial,
        "random_state": search.seed % 2**32 if serial else None,
        "warm_start": True,
        "temp_equation_file": True,
        "update": False,
        "progress": False,
        "verbosity": 0,
    }


def _pysr(task: Task, search: Search, advance: Advance) -> list[Tree]:
    """Run the preset's single search, or else several: one alone may settle too early."""
    if task.form.pysr:
        return _pysr_run(task, search, advance)
    runs = _runs(search, _PYSR_EVALUATIONS, _PYSR_RUN)
    return [
        tree
        for run in runs
        for tree in _pysr_run(
            task.sample(_PYSR_ROWS, run.seed), run, lambda part: advance(part / len(runs))
        )
    ]


def _pysr_run(task: Task, search: Search, advance: Advance) -> list[Tree]:
    """Run one search, resumed in stages so that its progress can be shown."""
    arguments = pysr_arguments(task, search)
    iterations = arguments["niterations"]
    table = np.column_stack(task.features())
    found: list[str] = []
    try:
        from pysr import PySRRegressor

        model = PySRRegressor(**arguments)
        for stage in np.array_split(range(iterations), min(iterations, _PYSR_STAGES)):
            model.niterations = len(stage)
            model.fit(
                table, task.target, weights=task.weight**2, variable_names=list(task.form.features)
            )
            found += list(model.equations_["equation"])
            advance(len(stage) / iterations)
    except Exception as error:  # Julia's failures have no common class.
        raise GwradiusError(
            f"PySR failed: {str(error).strip()[:500]}\nIts first start downloads Julia packages. "
            "Offline, use the conda environment in docs/training.md, "
            f"or pass {option('engine', 'operon')}."
        ) from error
    return _trees(task, list(dict.fromkeys(found)))


ENGINES = {
    "operon": Engine(
        "pyoperon",
        _operon,
        _OPERON_EVALUATIONS,
        {
            "population_size": (100, 2000),
            "optimizer_iterations": (1, 20),
            "tournament_size": (2, 12),
            "mutation_probability": (0.1, 1.0),
        },
    ),
    "pysr": Engine(
        "pysr",
        _pysr,
        _PYSR_EVALUATIONS,
        {
            "populations": (4, 150),
            "population_size": (20, 100),
            "ncyclesperiteration": (50, 500),
            "parsimony": (1e-10, 1e-4),
        },
    ),
}
