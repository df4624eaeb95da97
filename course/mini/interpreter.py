"""The interpreter. It turns each node into a Python function once, and then calls those.

That is several times quicker than asking a node what it is each time that a loop comes round.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from operator import itemgetter
from typing import Any, TypeAlias

from course.errors import LimitError
from course.mini.front.parser import MAX_NESTING, verify
from course.mini.operators import ARITHMETIC, MAX_INT_BITS, OPERATORS, too_large
from course.mini.runtime import (
    MAX_CALLS,
    MAX_SECONDS,
    MAX_STEPS,
    STOPS,
    Raised,
    Run,
    Runtime,
    checked_inputs,
)
from course.mini.syntax import (
    Assign,
    Block,
    Break,
    Call,
    Continue,
    For,
    If,
    Print,
    Program,
    Raise,
    Return,
    Statement,
    Value,
    While,
)
from course.mini.types import Scope, scopes
from course.terms import MAX_DEPTH, Term

MAX_FRAMES = 2_000_000  # of Python's stack; only a raised max_depth can need so many

Frame: TypeAlias = dict[str, Any]  # the variables of one call, or of the top level
Code: TypeAlias = Callable[[Frame], Any]  # a statement's gives None, or else the jump that it makes

BREAK, CONTINUE, RETURN = "break", "continue", "return"


def run(
    program: Program,
    inputs: Mapping[str, Value] | None = None,
    max_steps: int = MAX_STEPS,
    max_depth: int = MAX_CALLS,
    seconds: float = MAX_SECONDS,
) -> Run:
    """Run a program. Raises RunError if it fails, and RunLimit if it goes on for too long."""
    verify(program)
    machine = getattr(_latest, "machine", None)
    if machine is None or machine.program is not program:
        machine = _latest.machine = _Machine(program)
    machine.start(max_steps, max_depth, seconds)
    return machine.run(inputs)


_latest = threading.local()  # a judge runs one program many times, and it is translated only once
_LIMIT_LOCK = threading.Lock()


@contextmanager
def _room_for(calls: int) -> Iterator[None]:
    """Lift Python's recursion limit for a while. Calls within Python use none of the C stack."""
    frames = min((calls + 2) * 3 * (MAX_DEPTH + MAX_NESTING), MAX_FRAMES)
    with _LIMIT_LOCK:
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)
    try:
        yield
    finally:
        with _LIMIT_LOCK:
            sys.setrecursionlimit(sys.getrecursionlimit() - frames)


class _Machine(Runtime):
    """A program as Python functions, the makers of those, and the state that they work on."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.globals: Frame = {}
        self.bodies: dict[str, Code] = {}
        by_name = scopes(program)
        with _room_for(0):
            for name, function in program.functions.items():
                self.bodies[name] = self.block(function.body, by_name[name])
            self.main = self.block(program.main, by_name[None])

    def run(self, inputs: Mapping[str, Value] | None) -> Run:
        self.depth = self.line = 0
        self.globals.update(checked_inputs(self.program.inputs, inputs))
        try:
            with _room_for(self.max_depth):
                self.main(self.globals)
            return Run(self.output, self.steps, dict(self.globals))
        except STOPS as error:
            stopped = self.stopped(error, f"line {self.line}")
        except RecursionError:
            problem = f"{self.depth:,} calls, each deep in an expression, pass the limit on memory"
            stopped = self.stopped(LimitError(problem), f"line {self.line}")
        finally:
            self.globals.clear()
            self.pieces.clear()
        raise stopped  # out here, so that it does not keep a traceback of every call in progress

    def block(self, block: Block, scope: Scope) -> Code:
        compiled = [(statement.line, self.statement(statement, scope)) for statement in block]
        if not compiled:  # so that an empty loop takes steps too
            compiled = [(0, lambda frame: None)]

        def run_block(frame: Frame) -> Any:
            try:
                for line, code in compiled:  # noqa: B007
                    if self.steps >= self.next_check:
                        self.check_limits()
                    self.steps += 1
                    if jump := code(frame):
                        return jump
            except (*STOPS, RecursionError):
                self.line = self.line or line  # the innermost statement is the first to see it
                raise
            return None

        return run_block

    def statement(self, statement: Statement, scope: Scope) -> Code:
        match statement:
            case Assign(targets, values):
                results = [self.term(value, scope) for value in values]
                return self.assignment(targets, results, scope)
            case Print(values, end):
                parts = [self.term(value, scope) for value in values]
                ending = self.term(end, scope)
                return lambda frame: self.print([part(frame) for part in parts], ending(frame))
            case Call(Term("store", operands)):
                return _storing(*(self.term(operand, scope) for operand in operands))
            case Call(call):
                return _discarding(self.term(call, scope))
            case If(condition, then, ()):
                test, yes = self.term(condition, scope), self.block(then, scope)
                return lambda frame: test(frame) and yes(frame)
            case If(condition, then, otherwise):
                test, yes = self.term(condition, scope), self.block(then, scope)
                no = self.block(otherwise, scope)
                return lambda frame: yes(frame) if test(frame) else no(frame)
            case While():
                return self.while_loop(statement, scope)
            case For():
                return self.for_loop(statement, scope)
            case Raise(exception, message):
                return _raising(exception, self.term(message, scope))
            case Return(Term() as value):
                return _returning(self.term(value, scope))
        jump = {Break: BREAK, Continue: CONTINUE, Return: RETURN}[type(statement)]
        return lambda frame: jump

    def assignment(self, targets: tuple[str, ...], values: list[Code], scope: Scope) -> Code:
        """At the top level, the frame is the globals."""
        is_own = [scope.is_local(target) or not scope.function for target in targets]
        first, one, last, other = targets[0], values[0], targets[-1], values[-1]

        def assign_one(frame: Frame) -> None:
            frame[first] = one(frame)

        def assign_two(frame: Frame) -> None:
            frame[first], frame[last] = one(frame), other(frame)

        def assign_any(frame: Frame) -> None:
            results = [value(frame) for value in values]
            for target, own, result in zip(targets, is_own, results, strict=True):
                (frame if own else self.globals)[target] = result

        if not all(is_own) or len(targets) > 2:
            return assign_any
        return assign_one if len(targets) == 1 else assign_two

    def while_loop(self, loop: While, scope: Scope) -> Code:
        test, body = self.term(loop.condition, scope), self.block(loop.body, scope)

        def run_while(frame: Frame) -> Any:
            while test(frame):
                if (jump := body(frame)) and jump != CONTINUE:
                    return jump if jump == RETURN else None
            return None

        return run_while

    def for_loop(self, loop: For, scope: Scope) -> Code:
        start, stop, step = (self.term(term, scope) for term in (loop.start, loop.stop, loop.step))
        body = self.block(loop.body, scope)

        def run_for(frame: Frame) -> Any:
            home = frame if scope.is_local(loop.variable) else self.globals
            for home[loop.variable] in range(start(frame), stop(frame), step(frame)):
                if (jump := body(frame)) and jump != CONTINUE:
                    return jump if jump == RETURN else None
            return None

        return run_for

    def term(self, term: Term, scope: Scope) -> Code:
        value, globals_ = term.value, self.globals
        match term.op, [self.term(arg, scope) for arg in term.args]:
            case "literal", _:
                return lambda frame: value
            case "name", _ if scope.is_local(value) or not scope.function:
                return itemgetter(value)
            case "name", _:
                return lambda frame: globals_[value]
            case "and", [left, right]:
                return lambda frame: left(frame) and right(frame)
            case "or", [left, right]:
                return lambda frame: left(frame) or right(frame)
            case "if", [test, yes, no]:
                return lambda frame: yes(frame) if test(frame) else no(frame)
            case "chain", operands:
                return self.chain(term, operands, scope)
            case "call", arguments:
                names = [name for name, _ in scope.functions[value].parameters]
                return self.call(value, list(zip(names, arguments, strict=True)))
            case "list", items:
                return lambda frame: [item(frame) for item in items]
            case "fill", [item, count]:
                return lambda frame: self.fill(item(frame), count(frame))
            case "comprehension", [*source, test, item]:
                return self.comprehension(value, source, test, item)
            case _, [only]:
                function = scope.operator(term).function
                return lambda frame: function(only(frame))
            case _, [left, right]:
                return _binary(term, scope, left, right)
        raise AssertionError(term)

    def comprehension(self, variable: str, source: list[Code], test: Code, item: Code) -> Code:
        def run_comprehension(frame: Frame) -> list[Value]:
            values, items = [each(frame) for each in source], []
            for frame[variable] in range(*values) if len(values) == 3 else values[0]:
                if self.steps >= self.next_check:
                    self.check_limits()
                self.steps += 1
                if test(frame):
                    items.append(item(frame))
            frame.pop(variable, None)
            return items

        return run_comprehension

    def chain(self, term: Term, operands: list[Code], scope: Scope) -> Code:
        pairs = pairwise(map(scope.type_of, term.args))
        rows = [OPERATORS[op, pair] for op, pair in zip(term.value, pairs, strict=True)]
        links = list(zip(rows, operands[1:], strict=True))

        def run_chain(frame: Frame) -> bool:
            left = operands[0](frame)
            for row, operand in links:
                right = operand(frame)
                if not row.function(left, right):
                    return False
                left = right
            return True

        return run_chain

    def call(self, name: str, arguments: list[tuple[str, Code]]) -> Code:
        def run_call(frame: Frame) -> Any:
            inner = {}
            for parameter, argument in arguments:
                inner[parameter] = argument(frame)
            self.depth += 1
            if self.depth > self.max_depth:
                raise self.too_deep()
            self.bodies[name](inner)
            self.depth -= 1
            return inner.get(RETURN)

        return run_call


def _binary(term: Term, scope: Scope, left: Code, right: Code) -> Code:
    """Calls are what takes the time, so a literal or a local is read without one."""
    row, (a, b) = scope.operator(term), (arg.value for arg in term.args)
    function = row.function
    kinds = ["local" if t.op == "name" and scope.is_local(t.value) else t.op for t in term.args]
    if row.op in ("+", "-", "*") and row.result == "int":
        function = ARITHMETIC[row.op]
        if row.op == "*" or kinds[1] != "literal":  # adding a constant cannot run away
            return _limited(function, left, right)
    match kinds:
        case "local", "local":
            return lambda frame: function(frame[a], frame[b])
        case "local", "literal":
            return lambda frame: function(frame[a], b)
        case "local", _:
            return lambda frame: function(frame[a], right(frame))
        case _, "literal":
            return lambda frame: function(left(frame), b)
    return lambda frame: function(left(frame), right(frame))


def _limited(function: Callable[[int, int], int], left: Code, right: Code) -> Code:
    def run_limited(frame: Frame) -> int:
        if (result := function(left(frame), right(frame))).bit_length() > MAX_INT_BITS:
            raise too_large()
        return result

    return run_limited


def _storing(item: Code, items: Code, index: Code) -> Code:
    def run_store(frame: Frame) -> None:
        items(frame)[index(frame)] = item(frame)

    return run_store


def _returning(result: Code) -> Code:
    def run_return(frame: Frame) -> str:
        frame[RETURN] = result(frame)  # no variable can have a keyword for its name
        return RETURN

    return run_return


def _raising(exception: str, message: Code) -> Code:
    def run_raise(frame: Frame) -> None:
        raise Raised(exception, message(frame))

    return run_raise


def _discarding(call: Code) -> Code:
    def run_statement(frame: Frame) -> None:
        call(frame)

    return run_statement
