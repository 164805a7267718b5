"""Expressions over a dataset's columns, such as `g - r` or `class == "QSO" and z > 2`.

A condition is 1, 0 or NaN (unknown) for each object, so a missing value passes neither a test
nor its opposite.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from explorer.data.dataset import Dataset
from explorer.data.syntax import Node, parse
from explorer.errors import InputError

Lookup = Callable[[str], np.ndarray]

FUNCTIONS: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in ("abs", "sqrt", "exp", "log", "log10", "log2")},
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(np, name) for name in ("arcsin", "arccos", "arctan", "arctan2", "arcsinh")},
    **{name: getattr(np, name) for name in ("asin", "acos", "atan", "atan2", "asinh", "hypot")},
    **{name: getattr(np, name) for name in ("radians", "degrees", "floor", "ceil", "sign")},
    **{"ln": np.log, "round": np.rint, "min": np.minimum, "max": np.maximum, "pow": np.power},
}
_ARITHMETIC: dict[str, np.ufunc] = {"+": np.add, "-": np.subtract, "negative": np.negative}
_ARITHMETIC |= {"*": np.multiply, "/": np.divide, "%": np.mod, "**": np.power}
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_COMPARISONS |= {">": operator.gt, ">=": operator.ge}


def evaluate(data: Dataset, text: str, lookup: Lookup | None = None) -> np.ndarray:
    """A value for each object. `lookup` stands in for `data.column`."""
    tree = parse(text, data.columns)
    if tree.kind == "column":
        return (lookup or data.column)(tree.value)
    for name in sorted(_names(tree) - data.columns.keys()):
        try:
            data.column(name)
        except InputError as error:
            hint = " Text to compare with goes in quotes." if "=" in text else ""
            raise InputError(f"{error}{hint}") from None
    try:
        with np.errstate(all="ignore"):
            value = _value(tree, lookup or data.column)
    except _Misuse as error:
        raise InputError(f"Cannot work out {text!r}: {error}.") from None
    if np.ndim(value) == 0:
        return np.full(len(data), value, dtype=object if _is_text(value) else float)
    return value


def numbers(data: Dataset, text: str, lookup: Lookup | None = None) -> np.ndarray:
    """Like `evaluate`, but always floats."""
    values = evaluate(data, text, lookup)
    if _is_text(values):
        raise InputError(f"{text!r} in {data.name} is text, and numbers are needed here.")
    return values if values.dtype.kind == "f" else values.astype(float)


def matches(data: Dataset, text: str) -> np.ndarray:
    """A mask of the objects for which a condition is known to hold."""
    try:
        return _condition(evaluate(data, text)) == 1
    except _Misuse as error:
        raise InputError(f"Cannot filter by {text!r}: {error}.") from None


def names_in(data: Dataset, text: str) -> set[str]:
    """The names of the columns that an expression reads, whether or not they exist yet."""
    return _names(parse(text, data.columns))


class _Misuse(Exception):
    """A value of the wrong kind for what is done with it."""


def _names(node: Node) -> set[str]:
    return {node.value} if node.kind == "column" else set().union(*map(_names, node.operands))


def _value(node: Node, lookup: Lookup) -> Any:
    if node.kind == "constant":
        return node.value
    if node.kind == "column":
        return lookup(node.value)
    name, values = node.value, [_value(operand, lookup) for operand in node.operands]
    if node.kind == "call":
        return _call(name, values)
    if name in _ARITHMETIC:
        return _calculate(_ARITHMETIC[name], values)
    if name in _COMPARISONS:
        return _compare(name, *values)
    if name == "in":
        return reduce(_either, (_compare("==", values[0], item) for item in values[1:]))
    truths = [_condition(value) for value in values]
    if name == "not":
        return 1 - truths[0]
    return _either(*truths) if name == "or" else 1 - _either(1 - truths[0], 1 - truths[1])


def _call(name: str, values: list[Any]) -> Any:
    if name != "missing" and name not in FUNCTIONS:
        known = ", ".join(sorted([*FUNCTIONS, "missing"]))
        raise _Misuse(f"there is no function {name!r}. The functions are {known}")
    count = FUNCTIONS[name].nin if name in FUNCTIONS else 1
    if len(values) != count:
        raise _Misuse(f"{name} takes {'one value' if count == 1 else 'two values'}")
    if name == "missing":
        return np.asarray(_missing(values[0]), dtype=np.float32)
    return _calculate(FUNCTIONS[name], values)


def _calculate(function: np.ufunc, values: list[Any]) -> np.ndarray:
    if any(map(_is_text, values)):
        raise _Misuse("arithmetic needs numbers, not text")
    # In float64, since integers wrap round and the cube of a float32 flux underflows.
    values = [np.asarray(value, dtype=float) for value in values]
    result = np.asarray(function(*values))
    result[reduce(operator.or_, map(_missing, values), np.isinf(result))] = np.nan
    return result


def _compare(name: str, left: Any, right: Any) -> np.ndarray:
    if _is_text(left) != _is_text(right):
        left, right = _like(left, right), _like(right, left)
    if _is_text(left) != _is_text(right):
        raise _Misuse("it compares text with a number")
    if _is_text(left) and name not in ("==", "!="):
        raise _Misuse(f"text can be compared with == and !=, but not {name}")
    if any(isinstance(side, str) and not side for side in (left, right)):
        return np.asarray(_COMPARISONS[name](left, right), dtype=np.float32)
    truth = np.asarray(_COMPARISONS[name](left, right), dtype=np.float32)
    truth[_missing(left) | _missing(right)] = np.nan
    return truth


def _like(value: Any, other: Any) -> Any:
    """A whole number as text or the reverse, since a column of ids may be either."""
    if isinstance(other, np.ndarray) and isinstance(value, int) and _is_text(other):
        return str(value)
    if isinstance(value, str) and value.isdecimal() and len(value) <= 20 and not _is_text(other):
        return int(value)
    return value


def _either(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.where((left == 1) | (right == 1), np.float32(1), left + right)


def _condition(value: Any) -> np.ndarray:
    if _is_text(value) or not np.all((value == 0) | (value == 1) | _missing(value)):
        raise _Misuse("a condition is needed, such as z > 0.1")
    return np.asarray(value, dtype=np.float32)


def _missing(value: Any) -> Any:
    if _is_text(value):
        return value == ""
    return False if isinstance(value, int) else ~np.isfinite(value)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, np.ndarray) and value.dtype.kind == "O")
