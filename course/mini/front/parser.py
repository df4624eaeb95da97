"""The front end: text in, checked program out. This half translates Python's statements."""

import ast
import os
from functools import lru_cache

from course import source
from course.errors import LimitError
from course.mini.front.definitions import check_definitions
from course.mini.front.reader import RESERVED, Reader
from course.mini.syntax import (
    NEWLINE,
    TYPES,
    Assign,
    Block,
    Break,
    Call,
    Continue,
    For,
    Function,
    If,
    Input,
    Print,
    Program,
    Return,
    Statement,
    Type,
    While,
    require_program,
)
from course.mini.types import scopes
from course.terms import Term, literal, name

MAX_NESTING = 60  # blocks inside blocks; each `elif` counts as one


def parse(text: str) -> Program:
    """The checked program that a text holds. Raises SourceError, or LimitError."""
    reader = _StatementReader(text)
    with reader.locating():
        program = Program(reader.block(reader.python(), depth=0))
        reader.compile()
        verify(program)
    return program


def load(path: str | os.PathLike[str]) -> Program:
    """The program in a file."""
    return parse(source.read(path))


def expression(text: str) -> Term:
    """The term for one expression. Its names need no definitions, and its types are not checked."""
    return Reader(text).expression()


def verify(program: Program) -> None:
    """Raise InvalidProgram unless the program defines all that it uses, and its types agree."""
    require_program(program)
    _verify(program)


@lru_cache(maxsize=8)
def _verify(program: Program) -> None:
    check_definitions(program)
    scopes(program)


class _StatementReader(Reader):
    def block(self, nodes: list[ast.stmt], depth: int) -> Block:
        if nodes and depth > MAX_NESTING:
            problem = f"blocks and elifs are nested more deeply than the limit of {MAX_NESTING}"
            raise LimitError(f"line {self.line(nodes[0])}: {problem}")
        block: list[Statement] = []
        for node in nodes:
            block += [self.at(node, statement) for statement in self.statements(node, depth)]
        return tuple(block)

    def statements(self, node: ast.stmt, depth: int) -> list[Statement]:
        """What one of Python's statements comes to in Mini."""
        line = self.line(node)
        match node:
            case ast.Pass() | ast.Global() | ast.Expr(ast.Constant(str())):
                return []
            case ast.Assign([target], value):
                return [self.assignment(target, value)]
            case ast.Assign([first, *others], value):  # a = b = 0
                names = [self.identifier(target) for target in (first, *others)]
                values = [self.term(value), *(self.at(value, name(names[0])) for _ in others)]
                return [Assign((n,), (v,), line=line) for n, v in zip(names, values, strict=True)]
            case ast.AugAssign(target, op, value):
                targets = (self.identifier(target),)
                update = ast.copy_location(ast.BinOp(target, op, value), node)
                return [Assign(targets, (self.term(update),), line=line)]
            case ast.AnnAssign(ast.Name() as target, annotation, None) if depth == 0:
                return [Input(self.identifier(target), self.type(annotation), line=line)]
            case ast.Expr(ast.Call(ast.Name("print")) as call):
                return [self.print(call)]
            case ast.Expr(value):
                return [Call(self.term(value), line=line)]
            case ast.If(test, body, orelse):
                condition, then = self.term(test), self.block(body, depth + 1)
                return [If(condition, then, self.block(orelse, depth + 1), line=line)]
            case ast.While(test, body, []):
                return [While(self.term(test), self.block(body, depth + 1), line=line)]
            case ast.For(target, iterable, body, []):
                variable, (start, stop, step) = self.identifier(target), self.range(iterable)
                return [For(variable, start, stop, step, self.block(body, depth + 1), line=line)]
            case ast.Break() | ast.Continue():
                return [Break(line=line) if isinstance(node, ast.Break) else Continue(line=line)]
            case ast.Return(returned):
                return [Return(self.term(returned) if returned else None, line=line)]
            case ast.FunctionDef() if depth == 0:
                return [self.function(node)]
        raise self.refusal(node)

    def assignment(self, target: ast.expr, value: ast.expr) -> Assign:
        targets, values = [target], [value]
        if isinstance(target, ast.Tuple):
            targets, values = target.elts, value.elts if isinstance(value, ast.Tuple) else []
        names = tuple(map(self.identifier, targets))
        if not names or len(names) != len(values):
            raise self.error(value, "a tuple assignment needs one value a name: a, b = b, a")
        return Assign(names, tuple(map(self.term, values)), line=self.line(target))

    def print(self, call: ast.Call) -> Print:
        values, end = tuple(map(self.term, call.args)), NEWLINE
        for keyword in call.keywords:
            if keyword.arg != "end":
                problem = f"the keyword argument {keyword.arg or '**'}= is not part of Mini"
                raise self.error(keyword, f"{problem}; print takes only end=")
            end = self.term(keyword.value)
        return Print(values, end, line=self.line(call))

    def range(self, node: ast.expr) -> list[Term]:
        match node:
            case ast.Call(ast.Name("range"), [stop], []):
                return [literal(0), self.term(stop), literal(1)]
            case ast.Call(ast.Name("range"), [_, _] | [_, _, _] as bounds, []):
                return [*map(self.term, bounds), literal(1)][:3]
            case ast.Call(ast.Name("range")):
                raise self.error(node, "range() takes 1 to 3 arguments, without keywords")
        self.term(node)  # which names the construct, if Mini lacks it
        raise self.error(node, "a for loop in Mini runs only over range(...)")

    def function(self, node: ast.FunctionDef) -> Function:
        arguments = node.args
        extras = {
            "a decorator": node.decorator_list,
            "a default value": arguments.defaults,
            "a starred parameter": list(filter(None, [arguments.vararg, arguments.kwarg])),
            "a keyword-only parameter": arguments.kwonlyargs,
            "a positional-only parameter": arguments.posonlyargs,
            "a type parameter": getattr(node, "type_params", []),
        }
        for construct, found in extras.items():
            if found:
                raise self.error(found[0], f"{construct} is not part of Mini")
        parameters = []
        for given in arguments.args:
            if given.annotation is None:
                problem = f"the parameter '{given.arg}' needs an annotation, as in {given.arg}: int"
                raise self.error(given, problem)
            parameters.append((self.free(given, given.arg), self.type(given.annotation)))
        match node.returns:
            case None | ast.Constant(None):
                result = None
            case annotation:
                result = self.type(annotation)
        body = self.block(node.body, depth=1)
        names: set[str] = set()
        for inner in ast.walk(node):
            if isinstance(inner, ast.Global):
                names.update(inner.names)
        identifier, line = self.free(node, node.name), self.line(node)
        return Function(identifier, tuple(parameters), result, (*sorted(names),), body, line=line)

    def type(self, node: ast.expr) -> Type:
        for kind in TYPES:
            if isinstance(node, ast.Name) and node.id == kind:
                return kind
        raise self.error(node, "this type is not part of Mini, which has int, float, bool and str")

    def identifier(self, target: ast.expr) -> str:
        """The name that an assignment or a loop defines."""
        if not isinstance(target, ast.Name):
            raise self.refusal(target)
        return self.free(target, target.id)

    def free(self, node: ast.AST, identifier: str) -> str:
        """A name that a program may define. Rules must be able to rely on what `abs` means."""
        if identifier in RESERVED or (identifier.startswith("__") and identifier.endswith("__")):
            raise self.error(node, f"'{identifier}' is built in; choose another name")
        return identifier
