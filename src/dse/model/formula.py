"""A user's formula, such as `cycles / (bits / 8)`. It is parsed as Python, and only arithmetic on numbers is done."""

import ast
import math
import operator
from collections.abc import Callable, Mapping

from dse.errors import suggestion

_LONGEST = 400
_OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_OF_ONE: dict[str, Callable[..., float]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "ln": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "sqrt": math.sqrt,
}
_OF_SEVERAL: dict[str, Callable[..., float]] = {"min": min, "max": max}

_Term = Callable[[Mapping[str, float]], float]


class Formula:
    def __init__(self, text: str) -> None:
        """Raises ValueError, with a message for the user, if the text is anything but arithmetic."""
        if len(text) > _LONGEST:
            raise ValueError(f"a formula may have {_LONGEST} characters. Split it into several metrics")
        try:
            tree = ast.parse(" ".join(text.split()), mode="eval")
        except SyntaxError as error:
            raise ValueError(f"cannot read the formula '{text}': {error.msg}") from None
        self.names: list[str] = []
        """The names whose values it needs."""
        self._term = self._compile(tree.body)

    def value(self, values: Mapping[str, float]) -> float | None:
        """The result, or None where there is none, as for a division by 0."""
        try:
            return as_cell(self._term(values))
        except (ArithmeticError, ValueError):
            return None

    def _compile(self, node: ast.expr) -> _Term:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                return lambda _: float(number)
            case ast.Name(id=name):
                self.names.append(name)
                return lambda values: float(values[name])
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
                return self._call(_OPERATORS[type(op)], [operand])
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return self._call(_OPERATORS[type(op)], [left, right])
            case ast.BinOp(op=ast.BitXor()):
                raise ValueError("write a power as **, not ^")
            case ast.Tuple():
                raise ValueError("write numbers with a decimal point and no commas")
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(_function(name, len(arguments)), arguments)
        raise ValueError(f"'{ast.unparse(node)}' is no arithmetic. Use numbers, names, + - * / // % ** and functions")

    def _call(self, function: Callable[..., float], arguments: list[ast.expr]) -> _Term:
        terms = list(map(self._compile, arguments))
        return lambda values: float(function(*[term(values) for term in terms]))


def as_cell(value: float) -> float | None:
    """The value as a whole number or to nine digits. It is None if it is too large or too small to be a figure."""
    if value and not 1e-30 < abs(value) < 1e30:
        return None
    return round(value) if value == round(value) else float(f"{value:.9g}")


def _function(name: str, count: int) -> Callable[..., float]:
    functions = _OF_ONE | _OF_SEVERAL
    if name not in functions:
        raise ValueError(f"there is no function '{name}'. {suggestion(name, functions)}")
    if count == 0 or (count == 1) != (name in _OF_ONE):
        raise ValueError(f"{name} takes {'one number' if name in _OF_ONE else 'two numbers or more'}")
    return functions[name]
