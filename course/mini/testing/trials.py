"""Whether two programs do the same, as far as running them can tell. For trees and bytecode."""

import os
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Generic, Literal, NamedTuple, TypeAlias, TypeVar

from course.errors import CourseError, plural
from course.language import Judgement
from course.mini.runtime import Run, RunError, RunLimit, Stuck
from course.mini.syntax import Type, Value
from course.mini.testing.samples import awkward_values, show_all, values_near

P = TypeVar("P", bound=Hashable)

TRIALS = 40  # choices of inputs
NEAR_TRIALS = 1_000  # more of them, in a search
SECONDS = 2.0  # for all the runs of one program. Only steps on huge integers take so long

Inputs: TypeAlias = Mapping[str, Value]
Declared: TypeAlias = tuple[tuple[str, Type], ...]


class Outcome(NamedTuple):
    output: str
    ending: str  # "ends", "fails with ...", "goes on", or for bytecode "is stuck ..."


class Trials(Generic[P]):
    """Runs programs of one language on awkward inputs, and compares them. It never proves.

    `steps` is for all the runs of the first program together. With `quick`, each run gets only that
    many at the first try, since a loop up to 10**309 would use up any number.
    """

    def __init__(
        self,
        language: str,
        verify: Callable[[P], None],
        inputs_of: Callable[[P], Mapping[str, Type]],
        run: Callable[..., Run],
        steps: int,
        quick: int = 0,
    ) -> None:
        self.language, self.verify, self.inputs_of, self.run = language, verify, inputs_of, run
        self.steps, self.quick = steps, quick
        # Each step starts from the last one's result, and a toggle in the explorer changes few.
        self.outcomes = lru_cache(maxsize=64)(self._outcomes)

    def judge(self, before: P, after: P) -> Judgement:
        """Compare what the two print, and how they end."""
        if objection := self._objection(before, after):
            return objection
        if self.quick:
            judgement = self.compare(before, after, self.quick)
            if judgement.status != "not decided":
                return judgement
        trials = _trials(tuple(self.inputs_of(before).items()))
        return self.compare(before, after, self.steps // len(trials))

    def search(self, before: P, after: P) -> Judgement:
        """Judge a pass that is known to be wrong, on a program that is meant to show it.

        This also tries inputs near the program's own numbers. And a run that used to end, but now
        outlasts the steps of all the runs together, counts as a difference.
        """
        if objection := self._objection(before, after):
            return objection
        declared = self.inputs_of(before)
        awkward = _trials(tuple(declared.items()))
        near = awkward_values(declared, NEAR_TRIALS, values_near(repr(before)))
        groups = awkward, [inputs for inputs in near if inputs not in awkward]
        trials = [(inputs, self.steps // len(group)) for group in groups for inputs in group]
        olds, news = self.observe(before, trials), self.observe(after, trials)
        runs = zip((inputs for inputs, _ in trials), olds, news, strict=True)
        return self._weigh(after, runs, self.steps // len(awkward), self.steps, "refuted")

    def _objection(self, before: P, after: P) -> Judgement | None:
        if problem := self.mistake_in(before):
            return Judgement("not decided", f"the first program is {problem}")
        if problem := self.mistake_in(after):
            return Judgement("refuted", f"the result is {problem}")
        if not self.inputs_of(after).items() <= self.inputs_of(before).items():
            return Judgement("refuted", "the result needs other inputs")
        return None

    def mistake_in(self, program: P) -> str | None:
        try:
            self.verify(program)
        except CourseError as mistake:
            return f"not valid {self.language}: {mistake}"
        return None

    def compare(self, before: P, after: P, steps: int) -> Judgement:
        """Judge two valid programs, with this many steps for each run."""
        declared = tuple(self.inputs_of(before).items())
        olds, news = self.outcomes(before, declared, steps), self.outcomes(after, declared, steps)
        runs = zip(_trials(declared), olds, news, strict=True)
        return self._weigh(after, runs, steps, 2 * steps, "not decided")

    def _weigh(
        self,
        after: P,
        runs: Iterable[tuple[Inputs, Outcome, Outcome]],
        steps: int,
        more_steps: int,
        if_endless: Literal["refuted", "not decided"],
    ) -> Judgement:
        finished = 0
        for inputs, old, new in runs:
            where = f"with {show_all(inputs)}, " if inputs else ""
            if old.ending.startswith("is stuck"):
                return Judgement("not decided", f"{where}the first program {old.ending}")
            old_ends = old.ending != "goes on"
            if old_ends and new.ending == "goes on" and not _difference(old, new):
                (new,) = self.observe(after, [(inputs, more_steps)])  # a right pass may add steps
            if difference := _difference(old, new):
                return Judgement("refuted", where + difference)
            if old_ends and new.ending == "goes on":
                detail = f"{where}only the result runs past {more_steps:,} steps"
                return Judgement(if_endless, detail)
            finished += old_ends
        if not finished:
            return Judgement("not decided", f"no run ends within {steps:,} steps")
        return Judgement("tested", f"on {plural(finished, 'input')}")

    def _outcomes(self, program: P, declared: Declared, steps: int) -> list[Outcome]:
        return list(self.observe(program, [(inputs, steps) for inputs in _trials(declared)]))

    def observe(self, program: P, trials: Iterable[tuple[Inputs, int]]) -> Iterator[Outcome]:
        """How the program does on each choice of inputs, within so many steps."""
        seconds = SECONDS
        for inputs, steps in trials:
            own = {name: inputs[name] for name in self.inputs_of(program)}
            began = time.thread_time()
            try:
                outcome = Outcome(self.run(program, own, steps, seconds=seconds).output, "ends")
            except RunLimit as error:
                outcome = Outcome(error.output, "goes on")
            except RunError as error:
                is_stuck = error.kind == Stuck.__name__
                ending = f"is stuck {error}" if is_stuck else f"fails with {error.kind}"
                outcome = Outcome(error.output, ending)
            seconds = max(seconds - (time.thread_time() - began), 1e-9)
            yield outcome


@lru_cache(maxsize=8)
def _trials(declared: Declared) -> Sequence[Inputs]:
    return list(awkward_values(dict(declared), TRIALS))


def _difference(old: Outcome, new: Outcome) -> str | None:
    """How two runs differ. One that was cut short differs only in what it has already printed."""
    if old == new:
        return None
    shared = len(os.path.commonprefix([old.output, new.output]))  # noqa: RUF071
    if any(run.ending == "goes on" and len(run.output) == shared for run in (old, new)):
        return None
    if old.output == new.output:
        return f"it {old.ending} before, and {new.ending} after"
    start = max(old.output.rfind("\n", 0, shared) + 1, shared - 40)

    def line(run: Outcome) -> str:
        rest = run.output[start : shared + 40]
        return repr(rest.partition("\n")[0] or rest[:1]) if rest else f"nothing (it {run.ending})"

    number = old.output.count("\n", 0, shared) + 1
    return f"line {number} of the output was {line(old)}, and is now {line(new)}"
