"""Expressions: terms that are known to be well formed, so that C can trust them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from course.art.operators import LEAVES, OPERATORS, Table
from course.errors import CourseError, brief, did_you_mean, plural
from course.terms import Term


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Expr(Term):
    """A term of the art language: Expr("x"), Expr("avg", (a, b)), Expr("*", (a, b)) and so on."""

    args: tuple[Expr, ...] = ()
    value: None = field(default=None, init=False)
    operators: Table = field(default_factory=lambda: OPERATORS)  # all that this tree may use

    def __post_init__(self) -> None:
        if not isinstance(self.args, (tuple, list)):
            raise CourseError('give the operands as a tuple, as in Expr("sinpi", (a,))')
        for arg in self.args:
            if require_expr(arg).operators is not self.operators:
                object.__setattr__(self, "operators", _merged(self.operators, arg.operators))
        if len(self.args) != (wanted := arity(self.op, self.operators)):
            raise CourseError(f"{self.op} takes {plural(wanted, 'operand')}, not {len(self.args)}")
        Term.__post_init__(self)

    def with_args(self, args: Iterable[Term]) -> Expr:
        return Expr(self.op, tuple(map(require_expr, args)), operators=self.operators)

    def __reduce__(self) -> tuple[type[Term], tuple[object, ...]]:
        return Expr, (self.op, self.args, self.operators)

    def __repr__(self) -> str:
        """Not as other terms print: here `neg` or `if` is a name like any other."""
        if self.op == "*":
            left, right = self.args
            return f"{left!r} * ({right!r})" if right.op == "*" else f"{left!r} * {right!r}"
        return f"{self.op}({', '.join(map(repr, self.args))})" if self.args else self.op


def arity(op: object, operators: Table = OPERATORS) -> int:
    """How many operands the operator of this name takes."""
    require_table(operators)
    if not isinstance(op, str):
        raise CourseError(f"there is no operator {brief(op)}; its name goes in quotes")
    if op in LEAVES:
        return 0
    if op not in operators:
        advice = did_you_mean(op, [*LEAVES, *operators])
        raise CourseError(f"there is no operator {brief(op)}{advice}")
    return operators[op].arity


def require_expr(value: object) -> Expr:
    if not isinstance(value, Expr):
        advice = "; parse it first" if isinstance(value, str) else ""
        raise CourseError(f"expected an art expression, not a {type(value).__name__}{advice}")
    return value


def require_table(operators: object) -> None:
    if not isinstance(operators, Table):
        raise CourseError('give the operators as a checked table: art.parse("x", extra).operators')


def _merged(one: Table, other: Table) -> Table:
    require_table(one)
    for name in one.keys() & other.keys():
        if one[name] != other[name]:
            raise CourseError(f"one expression cannot hold two different operators named {name}")
    return Table({**one, **other})
