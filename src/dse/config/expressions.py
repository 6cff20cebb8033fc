"""Arithmetic on a design's values, such as `bits: 2 * WIDTH`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import jinja2
from jinja2.environment import TemplateExpression
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from dse.errors import InputError, suggestion
from dse.model.design import Value


class _Arithmetic(SandboxedEnvironment):
    """Refuses the powers and repetitions that would take all the time or memory."""

    intercepted_binops = frozenset({"**", "*"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        left, right = +left, +right  # an undefined name, or text, fails here with its own message
        return float(left) ** right if operator == "**" else left * right


@cache
def _compiled(expression: str) -> TemplateExpression:
    return _Arithmetic(undefined=jinja2.StrictUndefined).compile_expression(expression, undefined_to_none=False)


def evaluate(expression: float | str, values: Mapping[str, Value]) -> float:
    """The number that the expression gives. Raises InputError, without a place."""
    try:
        value: Any = _compiled(expression)(values) if isinstance(expression, str) else expression
        return float(value)
    except jinja2.UndefinedError as error:
        name = str(error).split()[0].strip("'")
        raise InputError(f"{error}. {suggestion(name, values)}") from None
    except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
        raise InputError(f"cannot work out '{expression}' as a number: {error}") from None
