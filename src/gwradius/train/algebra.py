"""Tidy the trees that a search returns: merge constants and like terms, and move signs."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np

from gwradius.radii.expression import OPERATORS, Tree, nodes, size

_Product = tuple[tuple[Tree, ...], tuple[Tree, ...]]
"""Factors above and below the line."""
_Sum = dict[_Product, float]
_ONE: _Product = ((), ())


def constants(tree: Tree) -> list[float]:
    """Give the tree's constants, left to right."""
    return [node for node in nodes(tree) if isinstance(node, float)]


def with_leaves(tree: Tree, leaves: Iterator[Tree]) -> Tree:
    """Give the tree with each constant replaced by the next of `leaves`."""
    if isinstance(tree, tuple):
        return (tree[0], *(with_leaves(operand, leaves) for operand in tree[1:]))
    return next(leaves) if isinstance(tree, float) else tree


def tidy(tree: Tree) -> Tree:
    """Rewrite a tree with the fewest negative constants, and then the fewest nodes."""
    with np.errstate(all="ignore"):
        rewritten = _write(_expand(tree))
    return min(rewritten, tree, key=lambda t: (sum(c < 0 for c in constants(t)), size(t)))


def shortened(tree: Tree) -> Iterator[Tree]:
    """Give every tree that lacks one term of one of this tree's sums."""
    if not isinstance(tree, tuple):
        return
    if tree[0] in ("+", "-"):
        yield tree[1]
        yield tree[2] if tree[0] == "+" else ("*", -1.0, tree[2])
    for index in range(1, len(tree)):
        for operand in shortened(tree[index]):
            yield (*tree[:index], operand, *tree[index + 1 :])


def lengthened(tree: Tree, variables: Iterable[str]) -> Iterator[Tree]:
    """Give the tree plus one small term: a constant times a variable, or over one."""
    return (("+", tree, (op, 1e-3, name)) for name in variables for op in "*/")


def _expand(tree: Tree) -> _Sum:
    if not isinstance(tree, tuple):
        return {_ONE: tree} if isinstance(tree, float) else {((tree,), ()): 1.0}
    op, operands = tree[0], [_expand(operand) for operand in tree[1:]]
    if all(terms.keys() == {_ONE} for terms in operands):
        return {_ONE: float(OPERATORS[op](*(np.float64(terms[_ONE]) for terms in operands)))}
    if op in ("+", "-"):
        left, right = operands
        return {
            term: OPERATORS[op](left.get(term, 0.0), right.get(term, 0.0)) for term in left | right
        }
    if op in ("*", "/"):
        return _multiply(op, *operands)
    first, *rest = map(_write, operands)
    if op == "^" and isinstance(rest[0], float) and rest[0] < 0:
        return {((), (("^", first, -rest[0]),)): 1.0}
    return {(((op, first, *rest),), ()): 1.0}


def _multiply(op: str, left: _Sum, right: _Sum) -> _Sum:
    if op == "*" and left.keys() == {_ONE}:
        left, right = right, left
    if right.keys() == {_ONE}:
        return {t: float(OPERATORS[op](np.float64(c), right[_ONE])) for t, c in left.items()}
    (a, (above, below)), (b, other) = _factor(left), _factor(right)
    over, under = other if op == "*" else other[::-1]
    top, bottom = [*above, *over], []
    for factor in (*below, *under):
        if factor in top:
            top.remove(factor)
        else:
            bottom.append(factor)
    product = tuple(sorted(top, key=repr)), tuple(sorted(bottom, key=repr))
    return {product: float(OPERATORS[op](np.float64(a), b))}


def _factor(terms: _Sum) -> tuple[float, _Product]:
    """Write a sum as a constant times a factor whose first variable term has no constant."""
    if len(terms) == 1:
        ((term, scale),) = terms.items()
        return scale, term
    scale = terms[max(terms, key=lambda term: bool(term[0]))] or 1.0
    return scale, ((_write({term: c / scale for term, c in terms.items()}),), ())


def _write(terms: _Sum) -> Tree:
    first, *rest = sorted(terms, key=lambda term: (terms[term] < 0, repr(term)))
    tree = _term(terms[first], first)
    for term in rest:
        tree = ("-" if terms[term] < 0 else "+", tree, _term(abs(terms[term]), term))
    return tree


def _term(scale: float, product: _Product) -> Tree:
    above, below = product
    factors: tuple[Tree, ...] = above if scale == 1 and above else (scale, *above)
    top = reduce(lambda left, right: ("*", left, right), factors)
    return reduce(lambda left, right: ("/", left, right), below, top)
