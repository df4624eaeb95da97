"""Proving a rewrite rule, or refuting it, at each choice of types for its holes."""

import importlib
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import CodeType
from typing import Literal

from course.errors import CourseError, LimitError
from course.mini import notation
from course.mini.operators import FAILURES
from course.mini.rewriting import Rule
from course.mini.samples import awkward_values, show, show_all
from course.mini.syntax import Type, Value
from course.terms import Term, literal

SECONDS = 10.0  # for one rule at all its types, unless the caller allows more
TRIALS = 3_000  # with awkward values, before the solver is asked
MAX_DEGREE = 100  # on far higher powers, Z3 works on without looking at the clock

_OUT_OF_TIME = "No answer was found in the time allowed."

Status = Literal["proved", "refuted", "not decided"]


@dataclass(frozen=True)
class Case:
    """The answer at one choice of types. If it is "refuted", `values` are a counterexample."""

    types: Mapping[str, Type]
    status: Status
    detail: str = ""
    values: Mapping[str, Value] = field(default_factory=dict)

    def __repr__(self) -> str:
        types = ", ".join(f"{name}: {kind}" for name, kind in self.types.items())
        answer = f"{self.status} for {types}" if types else self.status
        return f"{answer}. {self.detail}" if self.detail else answer


@dataclass(frozen=True)
class Proof:
    """The answers for a rule. It is true only if every one is "proved"."""

    rule: Rule
    cases: tuple[Case, ...]

    @property
    def status(self) -> Status:
        found = {case.status for case in self.cases}
        if "refuted" in found:
            return "refuted"
        return "proved" if found == {"proved"} else "not decided"

    @property
    def counterexample(self) -> Mapping[str, Value] | None:
        return next((case.values for case in self.cases if case.status == "refuted"), None)

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return "\n  ".join([f"{self.status}: {self.rule}", *map(repr, self.cases)])


def prove(rule: Rule | str, seconds: float = SECONDS) -> Proof:
    """Whether both sides give the same value of the same type, or fail alike, for all values.

    The holes stand for plain values. Their effects are the business of the engine.
    """
    one = notation.parse_rule(rule)
    if not (isinstance(seconds, int | float) and 0 < seconds <= 86_400):
        raise CourseError("seconds must be a number above 0, and at most a day")
    if max(_degree(one.pattern), _degree(one.replacement)) > MAX_DEGREE:
        raise LimitError(f"a rule multiplies more factors than the limit of {MAX_DEGREE}")
    typings = list(one.typings())
    importlib.import_module("course.mini.formulas")  # Z3 is slow to load: now, and off the clock
    deadline, cases = time.monotonic() + seconds, []
    for done, types in enumerate(typings):  # a hard case must leave time for those after it
        left = deadline - time.monotonic()
        cases.append(decide(one, types, left / min(2, len(typings) - done)))
    return Proof(one, tuple(cases))


def _degree(term: Term) -> int:
    """The most factors in one product, if the term were multiplied out."""
    degrees = [_degree(arg) for arg in term.args]
    if term.op == "**":
        return degrees[0] * max(1, int(term.args[1].value))
    return sum(degrees) if term.op == "*" else max(degrees, default=1)


def decide(rule: Rule, types: Mapping[str, Type], seconds: float) -> Case:
    """Try awkward values in CPython, and then ask Z3. Only CPython's word can refute."""
    from course.mini.formulas import find_difference

    deadline, refute = time.monotonic() + seconds, _refuter(rule, types)
    for values in awkward_values(types, TRIALS):
        if case := refute(values):
            return case
        if time.monotonic() > deadline:
            return Case(types, "not decided", _OUT_OF_TIME)
    left = deadline - time.monotonic()
    answer, values = find_difference(rule.pattern, rule.replacement, types, left)
    if answer == "unsat":
        return Case(types, "proved")
    if answer == "unknown":
        return Case(types, "not decided", _OUT_OF_TIME)
    doubt = "Z3 has only a rough model of an operation here, and CPython rejects its example."
    rounded = {name: _rounded(value) for name, value in values.items()}
    return refute(rounded) or refute(values) or Case(types, "not decided", doubt)


def _rounded(value: Value) -> Value:
    """For an int beyond 64 bits, the next power of two: it is easier to read, and often as good."""
    if isinstance(value, int) and value.bit_length() > 64:
        return (1 if value > 0 else -1) << (abs(value) - 1).bit_length()
    return value


def _refuter(rule: Rule, types: Mapping[str, Type]) -> Callable[[Mapping[str, Value]], Case | None]:
    """A function that has CPython evaluate both sides, and gives a refuted case if they differ."""
    sides = [compile(repr(side), "<rule>", "eval") for side in (rule.pattern, rule.replacement)]

    def outcome(code: CodeType, values: Mapping[str, Value]) -> Term:
        try:
            return literal(eval(code, {}, values))  # as terms, NaN is NaN and 0.0 is not -0.0
        except FAILURES as failure:
            return Term("failure", value=type(failure).__name__)

    def words(outcome: Term) -> str:
        if outcome.op == "failure":
            return f"raises {outcome.value}"
        return f"gives {show(outcome.value)}"

    def refute(values: Mapping[str, Value]) -> Case | None:
        old, new = (outcome(code, values) for code in sides)
        if old == new:
            return None
        opening = f"With {show_all(values)}, the" if values else "The"
        detail = f"{opening} pattern {words(old)}, but the replacement {words(new)}."
        return Case(types, "refuted", detail, values)

    return refute
