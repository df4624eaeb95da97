"""Lesson 23: tasks."""

import inspect
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from course.abbey import CALL, GET, PUT, explore, trace
from course.abbey.dataflow import Call, insert_tees
from course.abbey.tasks import Requests, Variable
from course.abbey.towers import racy_moves
from course.errors import plural
from course.exercises.checker import Exercise, Wrong
from course.exercises.judges import attempt, prediction, report, require
from course.views.abbey.pictures import draw_waits

WAYS = [1, 1, 2, 3, 5, 8, 13, 21, 34]  # to climb 0, 1, 2... stairs


def stairs(
    n: Variable, result: Variable, n_1: Variable, n_2: Variable, one: Variable, two: Variable
) -> Requests:
    height = yield GET(n)
    if height < 2:
        yield PUT(result, 1)
    else:
        yield PUT(n_1, height - 1)
        yield PUT(n_2, height - 2)
        yield CALL(stairs, n_1, one)
        yield CALL(stairs, n_2, two)
        yield PUT(result, (yield GET(one)) + (yield GET(two)))


def judge_stairs(function: Any) -> str:
    if not inspect.isgeneratorfunction(function):
        with suppress(TypeError):  # an untouched stub has no yield either, and says so itself
            function(None, None)
    for n, ways in enumerate(WAYS):
        found = explore(function, n, budget=20_000, seconds=3)
        for run in found.outcomes:
            if run.failed and isinstance(error := run.failed[0].error, NotImplementedError):
                raise error
            if not run.clean or run.value != ways:
                message = f"For n={n} the value should be {ways}, but one schedule ends like this."
                picture = draw_waits(run) if run.stranded and not run.failed else None
                details = "" if picture else f"\n{run}"
                raise Wrong(report(message + details, schedule=run.schedule), picture)
        if not found.complete:
            cause = "Do tasks race for something?" if found.schedules else "Does it ever end?"
            raise Wrong(f"For n={n} its schedules could not all be tried: {found.stopped}. {cause}")
    run = found.outcomes[0]
    if run.work < 3 * run.span:
        raise Wrong(
            f"The values are right, but a second monk would have little to do: for n={n} the "
            f"longest chain has {run.span} of the {run.work} steps. Make two CALLs of stairs, "
            "and only then wait for their results."
        )
    return f"For each n up to {n}, every schedule gives the right value and strands nobody."


def judge_schedule(schedule: Any) -> str:
    require(schedule, (list, tuple), "a list of task numbers")
    run = trace(racy_moves, 3, schedule=schedule)
    if run.value != 3:
        raise Wrong(f"That schedule gives the caller {run.value}, not 3.")
    return f"It replays, and the caller gets 3.\n{run}"


def call_lists() -> Iterator[list[Call]]:
    """Lists of calls on the parameters x and y, the simplest first."""
    yield [Call("f", ["x"], ["a"])]
    yield [Call("f", ["x"], ["a"]), Call("g", ["x"], ["b"])]
    yield [Call("add", ["x", "x"], ["a"])]
    for seed in range(200):
        chance, known, calls = random.Random(seed), ["x", "y"], []
        for output in "abcdefgh"[: 2 + seed // 30]:
            inputs = chance.choices(known, k=chance.randint(0, 3))
            calls.append(Call(chance.choice(["f", "g", "h"]), inputs, [output]))
            known.append(output)
        yield calls


def _tee_problem(before: Sequence[Call], after: Sequence[Call]) -> str | None:
    """What is wrong with `after`, found by following each copy back to its original."""
    original = {"x": "x", "y": "y"}
    read: set[str] = set()
    plain = []
    for call in after:
        for variable in call.inputs:
            if variable not in original:
                return f"{variable} is used before the call that makes it."
            if variable in read:
                return f"{variable} is still read twice."
            read.add(variable)
        sources = [original[variable] for variable in call.inputs]
        if call.task != "tee":
            plain.append((call.task, sources, list(call.outputs)))
        elif len(sources) != 1 or len(call.outputs) < 2:
            return f"A tee has one input, and is needed only for two copies or more: {call}"
        for variable in call.outputs:
            if variable in original:
                return f"{variable} is filled twice."
            original[variable] = sources[0] if call.task == "tee" else variable
    if plain != [(call.task, call.inputs, call.outputs) for call in before]:
        return "Apart from the tees, the calls are no longer the same, on the same values."
    unread = (copy for copy, source in original.items() if copy != source and copy not in read)
    return next((f"Nobody reads the copy {copy}." for copy in unread), None)


def judge_tees(function: Any) -> str:
    cases = list(call_lists())
    for calls in cases:
        result = attempt(function, calls=calls)
        require(result, list, "a list of calls")
        for call in result:
            require(call, Call, "a list that holds only Call objects")
            if isinstance(call.inputs, str) or isinstance(call.outputs, str):
                raise Wrong('The inputs and the outputs of a Call are lists: ["x"], not "x".')
        if problem := _tee_problem(calls, result):
            raise Wrong(report(problem, calls=calls, result=result))
    return f"In {plural(len(cases), 'list')} of calls, each variable is now read at most once."


EXERCISES = [
    Exercise(
        "failing_schedule",
        judge_schedule,
        [1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 4, 6, 6, 7, 7, 5, 5, 0],
        [
            "Each `f` that gets its turn takes the result one further: 0, 1, 3, 7.",
            "Keep `caller#0` waiting until two of the three `f` tasks have done their PUT.",
        ],
        "The caller cannot tell a finished result from one that is on its way. It takes the 3, and "
        "the last `f` waits for ever at an empty variable.",
    ),
    Exercise(
        "stairs",
        judge_stairs,
        stairs,
        [
            "GET `n` once, into a Python variable. That one you can use as often as you like.",
            "Each recursive call needs a variable for its input and one for its result. Add four "
            "parameters after `result`, and they are made on the fly.",
            "PUT both inputs and make both CALLs. Only then GET the two results, and PUT the sum.",
        ],
        "Every variable has one writer and one reader, so there is nothing to race for. Both calls "
        "are under way before the first GET, so two monks can work on them at once.",
    ),
    Exercise(
        "fewest_ticks",
        prediction(
            (150, 50),
            "Four monks are held back by the work, and a hundred by the span.",
            "There are two limits: work divided by monks, and span. Which is larger each time?",
            {
                (150, 6): "How fast can 100 monks take 50 steps, if each needs the one before?",
                (50, 50): "In 50 ticks, how many steps can four monks take?",
            },
        ),
        (150, 50),
        ["Each monk takes one step a tick at most.", "So does the critical path."],
        "No run is shorter than `max(work / monks, span)`. Beyond 600 / 50 = 12 monks, that limit "
        "stops falling.",
    ),
    Exercise(
        "insert_tees",
        judge_tees,
        insert_tees,
        [
            "First count the uses of each variable, with a `Counter`. One call may use it twice.",
            "Then go through the calls. At the first use of a variable that has several, add "
            '`Call("tee", [variable], names)`, and remember the names.',
            "Each use takes the next name that is left. Build a new `Call` with those inputs.",
        ],
        "This is the compiler's own pass. Like most, it is an analysis, the count of uses, "
        "followed by a transformation.",
    ),
]
