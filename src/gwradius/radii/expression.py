"""Formulae as data: parsed against a fixed list of operators, and never run as code."""

import ast
import math
import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gwradius.errors import GwradiusError

Tree = float | str | tuple[Any, ...]
"""A constant, a variable's name, or ``(operator, *operands)``."""

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "max": np.maximum,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
}
MOST_NODES = 500
MOST_DEPTH = 60
_MOST_CHARACTERS = 10_000

_PLAIN = (float, int)  # Their own arithmetic would raise, or turn complex.
_INFIX = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_ARITY = {"max": 2, "exp": 1, "log": 1, "log10": 1, "sqrt": 1, "tanh": 1}


def parse(text: str, names: Collection[str]) -> Tree:
    """Give the tree of a formula in the variables `names`. Anything else in it is refused."""
    if len(text) > _MOST_CHARACTERS:
        raise GwradiusError(f"a formula has {len(text)} characters, over {_MOST_CHARACTERS}")
    if odd := re.search(r"[^\w .,+*/^()-]", text, re.ASCII):
        raise GwradiusError(f"a formula holds {odd[0]!r}")
    try:
        # Python's grammar gives the tree, once its keyword and its power sign are respelled.
        source = re.sub(r"\blambda\b", "_lambda", text).replace("^", "**").strip()
        root = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise GwradiusError(f"{text[:60]!r} is not a formula") from None
    tree = _tree(root, names, MOST_DEPTH)
    if size(tree) > MOST_NODES:
        raise GwradiusError(f"a formula has {size(tree)} nodes, over {MOST_NODES}")
    return tree


def _tree(node: ast.expr, names: Collection[str], depth: int) -> Tree:
    if not depth:
        raise GwradiusError(f"a formula is nested over {MOST_DEPTH} deep")
    match node:
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            if value < 1e300:
                return float(value)
        case ast.Name(name) if name.removeprefix("_") in names:
            return name.removeprefix("_")
        case ast.UnaryOp(ast.USub(), operand):
            inner = _tree(operand, names, depth - 1)
            return -inner if isinstance(inner, float) else ("*", -1.0, inner)
        case ast.BinOp(left, op, right) if type(op) in _INFIX:
            return (_INFIX[type(op)], *(_tree(side, names, depth - 1) for side in (left, right)))
        case ast.Call(ast.Name(name), operands, []) if _ARITY.get(name) == len(operands):
            return (name, *(_tree(operand, names, depth - 1) for operand in operands))
    found = node.func if isinstance(node, ast.Call) else node
    what = repr(found.id[:40]) if isinstance(found, ast.Name) else "something else"
    raise GwradiusError(
        f"a formula may use finite numbers, {', '.join(names)} and {' '.join(OPERATORS)}, "
        f"and this one has {what}"
    )


def to_text(tree: Tree, binding: float = 0) -> str:
    """Give the formula as `parse` reads it, with the brackets that it needs and no more."""
    if isinstance(tree, str):
        return tree
    if isinstance(tree, float):
        text = repr(tree).removesuffix(".0")
        return f"({text})" if math.copysign(1, tree) < 0 and binding > 2 else text
    op, *operands = tree
    if op in _ARITY:
        return f"{op}({', '.join(map(to_text, operands))})"
    own = _BINDING[op]
    left, right = to_text(operands[0], own + 0.5 * (op == "^")), to_text(operands[1], own + 0.5)
    text = f"{left}^{right}" if op == "^" else f"{left} {op} {right}"
    return f"({text})" if own < binding else text


def nodes(tree: Tree) -> Iterator[Tree]:
    """Give every subtree, the whole first, left before right."""
    yield tree
    if isinstance(tree, tuple):
        for operand in tree[1:]:
            yield from nodes(operand)


def size(tree: Tree) -> int:
    """Give the number of constants, variables and operators."""
    return sum(1 for _ in nodes(tree))


class Formula:
    """A function of `inputs`, by position: named steps, of which the last is the result.

    It takes scalars or arrays, follows numpy's arithmetic for both, and pickles.
    """

    def __init__(self, inputs: Sequence[str], steps: Mapping[str, Tree]) -> None:
        self.inputs, self.steps = tuple(inputs), dict(steps)
        slots = {name: index for index, name in enumerate([*inputs, *steps])}
        self._program = [_compile(tree, slots) for tree in steps.values()]

    def __call__(self, *inputs: Any) -> Any:
        values = [np.float64(v) if isinstance(v, _PLAIN) else v for v in inputs]
        for step in self._program:
            values.append(step(values))
        return values[-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Formula, (self.inputs, self.steps)

    def __str__(self) -> str:
        return "\n".join(f"{name} = {to_text(tree)}" for name, tree in self.steps.items())


def _compile(tree: Tree, slots: Mapping[str, int]) -> Callable[[list[Any]], Any]:
    if isinstance(tree, str):
        return operator.itemgetter(slots[tree])
    if isinstance(tree, float):
        constant = np.float64(tree)
        return lambda _: constant
    function, first = OPERATORS[tree[0]], _compile(tree[1], slots)
    if len(tree) == 2:
        return lambda values: function(first(values))
    second = _compile(tree[2], slots)
    return lambda values: function(first(values), second(values))
