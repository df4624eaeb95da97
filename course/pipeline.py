"""Passes, run in rounds until none changes the program."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic

from course.edit import Edit, NoFixedPoint, compose, polish
from course.errors import CourseError, listed
from course.guard import definition_line, describe, no_exit
from course.language import Language, P, Pass


def name_of(function: Callable[..., Any]) -> str:
    """What to call a pass in messages and on checkboxes."""
    if isinstance(function, partial):
        return name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__))


def summary_of(function: Callable[..., Any]) -> str:
    """The first line of a pass's docstring."""
    if isinstance(function, partial):
        return summary_of(function.func)
    return (inspect.getdoc(function) or "").partition("\n")[0]


def as_passes(passes: Iterable[Pass[P]]) -> tuple[Pass[P], ...]:
    """The passes as a tuple. Forgetting the brackets round a single one is an easy slip."""
    if callable(passes):
        raise CourseError(f"give the passes as a list: [{name_of(passes)}]")
    if isinstance(passes, Iterable) and all(map(callable, found := tuple(passes))):
        return found
    raise CourseError("give the passes as a list of functions, without quotes or calling them")


@dataclass(frozen=True)
class Step(Generic[P]):
    """One run of one pass."""

    function: Pass[P]
    round: int
    before: P
    after: P

    @property
    def name(self) -> str:
        return name_of(self.function)

    @property
    def changed(self) -> bool:
        return self.after is not self.before

    @cached_property
    def notes(self) -> Sequence[str]:
        """What the pass did, in its own words, if it has a method `notes(program)` to say."""
        notes = getattr(self.function, "notes", None)
        return notes(self.before) if notes and self.changed else ()

    def __repr__(self) -> str:
        return f"<round {self.round}, {self.name}: {'changed' if self.changed else 'no change'}>"


class PassError(CourseError):
    """A pass went wrong. `step` says which, and on what program."""

    def __init__(self, message: str, step: Step[Any]) -> None:
        super().__init__(message)
        self.step = step


def apply(language: Language[P], function: Pass[P], program: P, round: int = 1) -> Step[P]:
    """Run one pass once, and compare its result with its input."""
    unchanged = Step(function, round, program, program)
    try:
        with no_exit():
            result = function(program)
    except NoFixedPoint as error:  # of a pass with a loop of its own, which has named the cause
        raise PassError(f"{unchanged.name} found {error}", unchanged) from error
    except Exception as error:
        raise PassError(f"{unchanged.name} raised {describe(error)}", unchanged) from error
    if not isinstance(result, language.program_type):
        found = "None" if result is None else f"a value of type {type(result).__name__}"
        wanted = f"a {language.program_type.__name__}{definition_line(function)}"
        raise PassError(f"{unchanged.name} returned {found}, but must return {wanted}", unchanged)
    if result == program:
        return unchanged
    try:  # now, or the next pass would trip over it and get the blame
        language.verify(result)
    except CourseError as error:
        problem = f"{unchanged.name} returned a program that is not valid: {error}"
        raise PassError(problem, unchanged) from error
    return Step(function, round, program, result)


def run(
    language: Language[P],
    program: P,
    passes: Iterable[Pass[P]],
    record: Callable[[Step[P]], object] = lambda step: None,
) -> P:
    """Run the passes in rounds, up to a fixed point, and hand every step to `record`.

    Those that the language wants last run afterwards, once each.
    """
    language.verify(program)
    repeated, last = language.stages(as_passes(passes))
    starts: set[P] = set()  # what each round so far began with
    changes: list[Step[P]] = []  # of the latest round
    ceiling = 1_000 + 20 * language.size(program)

    def one_pass(function: Pass[P], round: int, program: P) -> Edit[P]:
        record(step := apply(language, function, program, round))
        if step.changed:
            changes.append(step)
        return Edit(step.after, dirty=step.changed)

    def one_round(program: P) -> Edit[P]:
        # The cap on rounds would end these two faults as well, but only after a long wait.
        if program in starts:
            raise NoFixedPoint("the same program keeps coming back")
        if language.size(program) > ceiling:
            raise NoFixedPoint("the program keeps growing")
        starts.add(program)
        changes.clear()
        return compose(*(partial(one_pass, each, len(starts)) for each in repeated))(program)

    try:
        program = polish(one_round, program, language.max_rounds)
    except NoFixedPoint as error:
        reason = f"{error.reason}, because of {listed(step.name for step in changes)}"
        reason += "".join(definition_line(step.function) for step in changes)
        reason += "".join(f"\n  {note}" for step in changes for note in step.notes[:3])
        raise NoFixedPoint(reason) from None
    final_round = len(starts) + bool(repeated)
    return compose(*(partial(one_pass, each, final_round) for each in last))(program).value


def trace(language: Language[P], program: P, passes: Iterable[Pass[P]]) -> list[Step[P]]:
    """Every step up to the fixed point, including those of the last round, which change nothing."""
    steps: list[Step[P]] = []
    run(language, program, passes, steps.append)
    return steps
