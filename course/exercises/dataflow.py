"""Lesson 13: dataflow."""

from collections import Counter
from collections.abc import Iterator, Set
from typing import Any

from course import bytecode
from course.bytecode import Analysis, Code, Function, Instruction, each_function
from course.bytecode.analyses import liveness
from course.errors import plural
from course.exercises.bytecode_cases import functions, samples
from course.exercises.checker import Exercise, Wrong
from course.exercises.judges import attempt, prediction, report, require, sound_pass
from course.exercises.traps import FROM_MINI, breaks_working_code


def surely_written(function: Function) -> Analysis[frozenset[str]]:
    def transfer(written: frozenset[str], instruction: Instruction) -> frozenset[str]:
        return written | {instruction.destination} if instruction.destination else written

    parameters = frozenset(register for register, _ in function.parameters)
    return Analysis("forward", parameters, frozenset.intersection, transfer)


def judge_written(make: Any) -> str:
    for function in functions():
        analysis = attempt(make, input=function)
        require(analysis, Analysis, "an `Analysis(direction, start, merge, transfer)`")
        actual, expected = (
            bytecode.solve(function, a) for a in (analysis, surely_written(function))
        )
        for position, instruction in enumerate(function.instructions):
            for side in ("before", "after"):
                got, wanted = (getattr(facts, side)[position] for facts in (actual, expected))
                if got != wanted:
                    message = f"Just {side} `{instruction}`, the facts are not right."
                    got = sorted(got, key=str) if isinstance(got, Set) else got
                    raise Wrong(
                        report(message, input=function, expected=sorted(wanted), actual=got)
                    )
    return f"It finds the right facts at every point of {plural(len(functions()), 'function')}."


def without_dead_stores(function: Function) -> list[Instruction]:
    kept = []
    for instruction, live in zip(function.instructions, liveness(function).after, strict=True):
        if instruction.destination in live or not instruction.is_pure():
            kept.append(instruction)
    return kept


def judge_dead_stores(change: Any) -> str:
    def unfinished(before: Code, after: Code) -> str | None:
        for function in before:
            needed = Counter(without_dead_stores(function))
            for instruction in Counter(after[function.name].instructions) - needed:
                if instruction in function.instructions:
                    return f"`{instruction}` is pure and its destination is dead, but it stays."
        return None

    return sound_pass(bytecode.LANGUAGE, each_function(change), samples(), unfinished)


@each_function
def drop_unread(function: Function) -> Iterator[Instruction]:
    """Drop each pure instruction whose destination no later line of the function reads."""
    for position, instruction in enumerate(function.instructions):
        later = function.instructions[position + 1 :]
        is_read = any(instruction.destination in other.reads for other in later)
        if is_read or not instruction.is_pure():
            yield instruction


EXERCISES = [
    Exercise(
        "unread_trap",
        breaks_working_code(FROM_MINI, drop_unread),
        """
previous = 0
for n in range(3):
    print(previous)
    previous = n
""",
        [
            "Can an instruction run after another, and yet stand above it?",
            "In a loop, assign a variable at the bottom, and read it only at the top.",
        ],
        '"Later" must mean later in the *run*, not lower on the page. The jump back to the top of '
        "a loop makes the two differ, which is why an analysis follows the graph.",
    ),
    Exercise(
        "live_by_hand",
        prediction(
            {"n", "total"},
            "`total` is read in the next turn or at the end, and `n` by the loop's test.",
            "Follow both edges from the test. Which registers are read before they are written?",
            {
                ("n",): "`total` is read in the loop before it is written there.",
                ("total",): "The very first thing that this block does is to read `n`.",
                ("digit", "n", "total"): "Every path writes `digit` before it reads it.",
            },
        ),
        ["n", "total"],
        ["For each register, look for one path on which it is read before it is written."],
        "`digit` and the temporaries are written before they are read, on every path. So whatever "
        "they hold at the top of the loop can never matter.",
    ),
    Exercise(
        "surely_written",
        judge_written,
        surely_written,
        [
            "The facts are about the past, so they flow forward. What has a value at the entry?",
            "An instruction that writes nothing has the destination `''`. "
            "Keep that out of the set.",
            "*Every* path must have written the register. Is that union or intersection?",
        ],
        "Liveness asks about *some* path and merges by union. This asks about *every* path and "
        "merges by intersection. Java and Rust reject a read of an unassigned variable this way.",
    ),
    Exercise(
        "without_dead_stores",
        judge_dead_stores,
        without_dead_stores,
        [
            "`zip(function.instructions, liveness(function).after)` pairs each with its facts.",
            "Keep an instruction if its destination is live after it, or if it is not pure.",
        ],
        "A call, a division or a conversion such as `int(x)` stays even if its destination is "
        "dead, because it may print or fail. Labels and jumps are not pure either, so the same "
        "test keeps them.",
    ),
]
