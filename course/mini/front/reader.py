"""Python's own parser reads the text. This module turns its expressions into terms, or refuses."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any, TypeVar

from course import source
from course.errors import LimitError, SourceError
from course.mini.operators import BUILT_INS
from course.mini.syntax import MAX_LITERAL_BITS, TYPES, InvalidProgram, Statement
from course.terms import MAX_DEPTH, Term, TooDeep

MAX_CHARACTERS = 200_000
MAX_NODES = 25_000  # statements, and the nodes of their expressions

RESERVED = {*BUILT_INS, *TYPES, "print", "range"}

# Both tables are keyed by the name of a class in the `ast` module.
SYMBOLS = {
    "Add": "+",
    "Sub": "-",
    "Mult": "*",
    "Div": "/",
    "FloorDiv": "//",
    "Mod": "%",
    "Pow": "**",
    "Lt": "<",
    "LtE": "<=",
    "Gt": ">",
    "GtE": ">=",
    "Eq": "==",
    "NotEq": "!=",
    "USub": "neg",
    "Not": "not",
    "And": "and",
    "Or": "or",
}
CONSTRUCTS = {
    "List": "a list",
    "Tuple": "a tuple",
    "Dict": "a dict",
    "Set": "a set",
    "ListComp": "a list comprehension",
    "SetComp": "a set comprehension",
    "DictComp": "a dict comprehension",
    "GeneratorExp": "a generator expression",
    "Subscript": "a subscript, [...],",
    "Attribute": "an attribute or method",
    "JoinedStr": "an f-string",
    "TemplateStr": "a t-string",
    "Starred": "unpacking with *",
    "NamedExpr": "the walrus operator :=",
    "UAdd": "unary +",
    "Invert": "the operator ~",
    "BitAnd": "the operator &",
    "BitOr": "the operator |",
    "BitXor": "the operator ^",
    "LShift": "the operator <<",
    "RShift": "the operator >>",
    "MatMult": "the operator @",
    "IsNot": "'is not'",
    "NotIn": "'not in'",
    "YieldFrom": "'yield from'",
    "ClassDef": "a class",
    "ImportFrom": "'import'",
    "Delete": "'del'",
    "TryStar": "'try'",
    "AsyncFunctionDef": "'async def'",
    "AsyncFor": "'async for'",
    "AsyncWith": "'async with'",
    "While": "'else' after a loop",
    "For": "'else' after a loop",
    "TypeAlias": "a type alias",
    "FunctionDef": "a nested def, inside a function or a block,",
    "AnnAssign": "an annotation on a variable, other than a bare one at the top level,",
}

Node = TypeVar("Node", Term, Statement)


class Reader:
    """One text, and the place in it of each node that has been made from it."""

    def __init__(self, text: str) -> None:
        self.text = source.clean(text)
        if len(text) > MAX_CHARACTERS:
            raise LimitError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters")
        # Text pasted with its indentation is read as the block of an `if`, so columns stay true.
        first = re.search(r"^([ \t]*)[^\s#]", self.text, re.MULTILINE)
        self._prefix = "if True:\n" if first and first[1] else ""
        # Not the clean text: CPython prints a string's accents just as they were typed.
        self._code = self._prefix + text.removeprefix("\ufeff")
        self._places: dict[int, tuple[object, ast.AST]] = {}

    def python(self) -> list[ast.stmt]:
        """Python's tree for the text."""
        body: list[Any] = self.compile(ast.PyCF_ONLY_AST).body
        if self._prefix and body[0].orelse:
            raise self.error(body[0].orelse[0], "this belongs to an 'else' that has no 'if'")
        return body[0].body + body[1:] if self._prefix else body

    def compile(self, flags: int = 0) -> Any:
        """Python's compiler finds mistakes that its parser does not, such as a stray `break`."""
        if odd := re.search("[\0\ud800-\udfff]", self.text):
            raise SourceError.at(f"{odd[0]!a} cannot be in a program", self.text, odd.start())
        try:
            with warnings.catch_warnings(action="ignore"):
                return compile(self._code, "<mini>", "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            line = max(1, (error.lineno or 1) - self._prefix.count("\n"))
            raise SourceError(error.msg, self.text, line, max(1, error.offset or 1)) from None
        except (RecursionError, MemoryError):
            raise TooDeep("the text is nested too deeply for Python's own parser") from None

    def line(self, node: Any) -> int:
        return int(node.lineno) - self._prefix.count("\n")

    def error(self, node: Any, message: str) -> SourceError:
        line = self.text.split("\n")[self.line(node) - 1]
        column = len(line.encode()[: node.col_offset].decode(errors="ignore"))  # ast counts bytes
        return SourceError(message, self.text, self.line(node), column + 1)

    def refusal(self, node: ast.AST, part: ast.AST | None = None) -> SourceError:
        """The error that names a construct which Mini lacks."""
        kind = type(part or node).__name__
        return self.error(node, f"{CONSTRUCTS.get(kind, repr(kind.lower()))} is not part of Mini")

    def at(self, node: ast.AST, made: Node) -> Node:
        """Remember where something came from. Terms hold no position, so equal ones are equal."""
        self._places[id(made)] = made, node
        if len(self._places) > MAX_NODES:
            raise LimitError(f"the program has more nodes than the limit of {MAX_NODES:,}")
        return made

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Give a position in the text to any mistake that is found in the tree."""
        try:
            yield
        except InvalidProgram as mistake:
            raise self.error(self._places[id(mistake.node)][1], str(mistake)) from None

    def column(self, made: object) -> int:
        return self.error(self._places[id(made)][1], "").column

    def expression(self) -> Term:
        """The term for a text that is one expression."""
        match self.python():
            case [ast.Expr(node)]:
                return self.term(node)
        raise SourceError("expected one expression, such as x + 1", self.text, 1, 1)

    def term(self, node: ast.expr, depth: int = 0) -> Term:
        """The term for one of Python's expressions."""
        op, operands, value = self._parts(node)
        is_list = op in ("and", "or", "min", "max")  # Python gives these any number of operands
        if depth + (len(operands) - 1 if is_list else 0) > MAX_DEPTH:
            problem = f"an expression is nested more deeply than the limit of {MAX_DEPTH}"
            raise TooDeep(f"line {self.line(node)}: {problem}")
        args = [self.term(operand, depth + 1) for operand in operands]
        if is_list:
            return reduce(lambda left, right: self.at(node, Term(op, (left, right))), args)
        return self.at(node, Term(op, tuple(args), value))

    def _parts(self, node: ast.expr) -> tuple[str, list[ast.expr], object]:
        match node:
            case ast.Constant(value):
                return "literal", [], self._constant(node, value)
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)) if (
                type(number) is float or (type(number) is int and number != 0)  # no int is -0
            ):
                return "literal", [], self._constant(node, -number)
            case ast.Name(identifier):
                if identifier in RESERVED:
                    raise self.error(node, f"the built-in {identifier} is not a value in Mini")
                return "name", [], identifier
            case ast.UnaryOp(op, operand):
                return self._symbol(node, op), [operand], None
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return self._symbol(node, op), [left, right], None
            case ast.BoolOp(op, operands):
                return self._symbol(node, op), operands, None
            case ast.Compare(first, ops, others):
                return "chain", [first, *others], tuple(self._symbol(node, op) for op in ops)
            case ast.IfExp(condition, yes, no):
                return "if", [condition, yes, no], None
            case ast.Call(ast.Name(callee), arguments, keywords):
                self._check_call(node, callee, len(arguments))
                if keywords:
                    raise self.error(keywords[0], "a keyword argument is not part of Mini")
                if callee in BUILT_INS:
                    return callee, arguments, None
                return "call", arguments, callee
            case ast.Call(function):
                self.term(function)  # which names the construct, if Mini lacks it
                raise self.error(node, "only a function's name can be called")
        raise self.refusal(node)

    def _constant(self, node: ast.expr, value: object) -> object:
        if not isinstance(value, int | float | str):
            kind = {bytes: "a bytes literal", complex: "a complex number"}.get(type(value))
            raise self.error(node, f"{kind or value} is not part of Mini")
        if isinstance(value, int) and value.bit_length() > MAX_LITERAL_BITS:
            problem = f"an integer literal is longer than the limit of {MAX_LITERAL_BITS:,} bits"
            raise LimitError(f"line {self.line(node)}: {problem}")
        return value

    def _symbol(self, node: ast.expr, op: ast.AST) -> str:
        if type(op).__name__ not in SYMBOLS:
            raise self.refusal(node, op)
        return SYMBOLS[type(op).__name__]

    def _check_call(self, node: ast.expr, callee: str, count: int) -> None:
        if callee == "print":
            raise self.error(node, "print() yields no value, so it must be a statement by itself")
        if callee == "range":
            raise self.error(node, "range() can only be what a for loop runs over")
        if callee in ("str", "bool"):
            raise self.error(node, f"the built-in {callee}() is not part of Mini")
        if BUILT_INS.get(callee) == 1 and count != 1:
            raise self.error(node, f"{callee}() takes 1 argument in Mini, not {count}")
        if BUILT_INS.get(callee) == 2 and count < 2:
            raise self.error(node, f"{callee}() takes 2 or more numbers in Mini")
