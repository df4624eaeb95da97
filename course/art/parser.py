"""From text to an expression. The way back is `str`."""

import os
import re
from collections.abc import Iterable

from course import source
from course.art.extending import NAME, extended
from course.art.operators import Operator, Table
from course.art.syntax import Expr, arity
from course.errors import CourseError
from course.terms import MAX_DEPTH, TooDeep
from course.tokens import Tokens

PATTERN = re.compile(
    rf"(?P<comment>#.*)|(?P<name>{NAME.pattern})|(?P<number>\.?\d[\d.]*)|(?P<sign>\S)"
)


def parse(text: str, extra: Iterable[Operator] = ()) -> Expr:
    """The expression in this text. It may use the operators in `extra` too."""
    tokens = Tokens(source.clean(text), PATTERN)
    expr = parse_product(tokens, extended(extra), 0)
    if tokens.next.kind != "end":
        raise tokens.unexpected("'*' or the end of the text")
    return expr


def load(path: str | os.PathLike[str], extra: Iterable[Operator] = ()) -> Expr:
    """The expression in a file."""
    return parse(source.read(path), extra)


def parse_product(tokens: Tokens, operators: Table, nesting: int) -> Expr:
    """product = factor { "*" factor }"""
    if nesting > MAX_DEPTH:
        raise TooDeep(f"an expression is nested more deeply than the limit of {MAX_DEPTH}")
    expr = parse_factor(tokens, operators, nesting)
    while tokens.skip("*"):
        expr = Expr("*", (expr, parse_factor(tokens, operators, nesting)), operators=operators)
    return expr


def parse_factor(tokens: Tokens, operators: Table, nesting: int) -> Expr:
    """factor = "x" | "y" | "(" product ")" | name "(" product { "," product } ")" """
    if tokens.skip("("):
        expr = parse_product(tokens, operators, nesting + 1)
        tokens.expect(")")
        return expr
    if tokens.next.kind != "name":
        advice = " (the language has no numbers)" if tokens.next.kind == "number" else ""
        raise tokens.unexpected(f"x, y or an operator such as sinpi{advice}")
    name, args = tokens.take(), []
    try:
        wanted = arity(name.text, operators)
    except CourseError as error:
        raise tokens.error(str(error), name) from None
    for index in range(wanted):
        if tokens.next.text == ")" and index:
            raise tokens.error(f"{name.text} takes {wanted} operands, not {index}", tokens.next)
        tokens.expect("," if index else "(")
        args.append(parse_product(tokens, operators, nesting + 1))
    if wanted:
        if tokens.next.text == ",":
            raise tokens.error(f"too many operands: {name.text} takes {wanted}", tokens.next)
        tokens.expect(")")
    return Expr(name.text, tuple(args), operators=operators)
