"""The interpreter. It turns each node into a Python function once, and then calls those.

That is several times quicker than asking a node what it is each time that a loop comes round.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeAlias

from course.errors import LimitError
from course.mini.front.parser import MAX_NESTING, verify
from course.mini.operators import OPERATORS
from course.mini.runtime import (
    MAX_CALLS,
    MAX_SECONDS,
    MAX_STEPS,
    STOPS,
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
            for line, code in compiled:
                self.line = line or self.line
                if self.steps >= self.next_check:
                    self.check_limits()
                self.steps += 1
                if jump := code(frame):
                    return jump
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
            case Call(call):
                return _discarding(self.term(call, scope))
            case If(condition, then, otherwise):
                test, yes = self.term(condition, scope), self.block(then, scope)
                no = self.block(otherwise, scope) if otherwise else lambda frame: None
                return lambda frame: yes(frame) if test(frame) else no(frame)
            case While():
                return self.while_loop(statement, scope)
            case For():
                return self.for_loop(statement, scope)
            case Return(Term() as value):
                return _returning(self.term(value, scope))
        jump = {Break: BREAK, Continue: CONTINUE, Return: RETURN}[type(statement)]
        return lambda frame: jump

    def assignment(self, targets: tuple[str, ...], values: list[Code], scope: Scope) -> Code:
        places = [(target, scope.is_local(target)) for target in targets]
        (only, is_local), value, globals_ = places[0], values[0], self.globals

        def assign_one(frame: Frame) -> None:
            (frame if is_local else globals_)[only] = value(frame)

        def assign_all(frame: Frame) -> None:
            results = [value(frame) for value in values]
            for (target, local), result in zip(places, results, strict=True):
                (frame if local else globals_)[target] = result

        return assign_one if len(targets) == 1 else assign_all

    def while_loop(self, loop: While, scope: Scope) -> Code:
        test, body = self.term(loop.condition, scope), self.block(loop.body, scope)

        def run_while(frame: Frame) -> Any:
            while test(frame):
                if (jump := body(frame)) and jump != CONTINUE:
                    return jump if jump == RETURN else None
                self.line = loop.line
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
            case "name", _ if scope.is_local(value):
                return lambda frame: frame[value]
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
            case _, [only]:
                function = scope.operator(term).function
                return lambda frame: function(only(frame))
            case _, [left, right]:
                function = scope.operator(term).function
                return lambda frame: function(left(frame), right(frame))
        raise AssertionError(term)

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
            inner = {parameter: argument(frame) for parameter, argument in arguments}
            line, self.depth = self.line, self.depth + 1
            if self.depth > self.max_depth:
                raise self.too_deep()
            self.bodies[name](inner)
            self.line, self.depth = line, self.depth - 1
            return inner.get(RETURN)

        return run_call


def _returning(result: Code) -> Code:
    def run_return(frame: Frame) -> str:
        frame[RETURN] = result(frame)  # no variable can have a keyword for its name
        return RETURN

    return run_return


def _discarding(call: Code) -> Code:
    def run_statement(frame: Frame) -> None:
        call(frame)

    return run_statement
