"""Lesson 9: fixed points."""

import random
from functools import partial
from typing import Any

from course import mini
from course.edit import Edit, compose, polish, traverse
from course.exercises.checker import Exercise, Wrong
from course.exercises.judges import agrees, breaks, prediction, require
from course.mini.constants import fold_everywhere, substitute
from course.mini.editing import with_expressions
from course.mini.syntax import Assign, Input, Print, Program, Statement, Value, expressions
from course.terms import Term, literal


def fold_division(term: Term) -> Term | None:
    match term:
        case Term("//" | "%", (Term("literal", value=a), Term("literal", value=b))) if b != 0:
            return literal(a // b if term.op == "//" else a % b)
    return None


def judge_fold(function: Any) -> str:
    operands = ["7", "-7", "2", "0", "x", "2.5", "-0.0"]
    texts = [f"{a} {op} {b}" for a in operands for op in ("//", "%") for b in operands]
    texts += ["7", "x", "7 - 2", "-x", "(7 // 2) // 2"]
    if isinstance(function(mini.expression("7 // 2")), int):
        raise Wrong("For `7 // 2` it gives a plain number. Make that a tree, with literal(...).")
    return agrees(function, fold_division, [{"term": mini.expression(text)} for text in texts])


def hasty_substitute(program: Program) -> Edit[Program]:
    """Go down a list of assignments, and put in each value that is known."""
    known: dict[str, Value] = {}

    def step(statement: Statement) -> Edit[Statement]:
        terms = traverse(partial(substitute, known), expressions(statement))
        statement = with_expressions(statement, terms.value)
        match statement:
            case Assign([target], [Term("literal", value=value)]):
                known[target] = value
        return Edit(statement, terms.dirty)

    return traverse(step, program.body).map(Program)


def hasty_optimize(program: Program) -> Program:
    """Fold and substitute hastily, up to a fixed point."""
    return polish(compose(fold_everywhere, hasty_substitute), program)


def judge_stale(text: Any) -> str:
    require(text, str, "the text of a program, in quotes")
    body = mini.parse(text).body
    for statement in body:
        is_simple = isinstance(statement, Assign) and len(statement.targets) == 1
        if not (is_simple or isinstance(statement, Print | Input)):
            raise Wrong(
                f"Line {statement.line} is more than the pass was made for. Use only = and print."
            )
    if not any(isinstance(statement, Print) for statement in body):
        raise Wrong("Programs are judged by what they print, and this one prints nothing.")
    return breaks(mini.LANGUAGE, hasty_optimize)(text)


def careful_substitute(program: Program) -> Edit[Program]:
    known: dict[str, int | float] = {}

    def step(statement: Statement) -> Edit[Statement]:
        terms = traverse(partial(substitute, known), expressions(statement))
        statement = with_expressions(statement, terms.value)
        match statement:
            case Assign([target], [Term("literal", value=value)]):
                known[target] = value
            case Assign([target], _):
                known.pop(target, None)
        return Edit(statement, terms.dirty)

    return traverse(step, program.body).map(Program)


def straight_program(seed: int) -> Program:
    """A few assignments to x and y, and a print."""
    chance, names, lines = random.Random(seed), ["u"], ["u: int"]
    for _ in range(1 + seed % 5):
        a, b = (chance.choice([*names, "0", "1", "2"]) for _ in range(2))
        names.append(chance.choice("xy"))
        lines.append(f"{names[-1]} = {chance.choice([a, a, f'{a} + {b}'])}")
    return mini.parse("\n".join([*lines, f"print({chance.choice(names)})"]))


def judge_substitute(function: Any) -> str:
    cases = [{"program": straight_program(seed)} for seed in range(150)]
    return agrees(function, careful_substitute, cases)


EXERCISES = [
    Exercise(
        "refused_lines",
        prediction(
            {"b", "d", "e"},
            "`/` always gives a float, a condition must be a bool, and the arms must match.",
            "Work out the type of each expression from its leaves. You can try each in a cell.",
            {
                frozenset("de"): "What is the type of `n / 2`, even when n is even?",
                frozenset("bd"): "A conditional must have one type, whichever arm runs.",
                frozenset("be"): "Python takes an int as a condition. Does Mini?",
                frozenset("bcde"): "A comparison mixes int and float, just as in Python.",
                frozenset("abde"): "Arithmetic mixes int and float, just as in Python.",
            },
        ),
        ["b", "d", "e"],
        ["Three of the five are refused.", "`n` must stay an int, and `x` a float."],
        "In `a` and `c`, an int meets a float in arithmetic or a comparison, which is allowed. In "
        "`b`, the float `n / 2` would go into an int. In `d`, an int is used as a condition. In "
        "`e`, one arm is a float and the other an int, so the type would depend on the run.",
    ),
    Exercise(
        "fold_division",
        judge_fold,
        fold_division,
        [
            'Start from `fold_sum`. One `case` can take both operators: `Term("//" | "%", ...)`.',
            "What should become of `7 // 0`? The program may never get that far.",
        ],
        "A division by zero is left as it is. Raising the error would crash the compiler on a "
        "program that may never run that line, and any value in its place would hide the failure. "
        "Mini's own `fold` also leaves `10**400 // 2.5`, whose int is too large for a float.",
    ),
    Exercise(
        "stale_trap",
        judge_stale,
        "x = 1\nx = x + 1\nprint(x)",
        [
            "Follow `known` down the five statements. What does it say about `x` at the last one?",
            "What happens to `known` when a variable is given a value that is *not* a literal?",
        ],
        "The second assignment is not a literal yet, so `known` still says that `x` is 1, and "
        "`print(x)` becomes `print(1)`. The fact was true once, and has gone stale.",
    ),
    Exercise(
        "careful_substitute",
        judge_substitute,
        careful_substitute,
        [
            "Copy `hasty_substitute`. It needs one more `case`.",
            "`known.pop(target, None)` forgets a name, whether or not it was known.",
            "Forget *after* substituting: in `x = x + u`, the old `x` is still good on the right.",
        ],
        "An assignment does two things: it ends the old fact about its variable, and it may start "
        "a new one. The hasty version did only the second.",
    ),
    Exercise(
        "still_known",
        prediction(
            {"a", "e"},
            "Both arms agree on a, and nothing at all can change e.",
            "For each variable, look for every assignment that may run before the print.",
            {
                frozenset("e"): "One of the variables that the `if` assigns is known all the same.",
                frozenset("ade"): "Look inside the function.",
                frozenset("ace"): "The loop may run any number of times, or not at all.",
                frozenset("a"): "Is the `e` in the function the same variable as the one outside?",
            },
        ),
        ["a", "e"],
        ["Two of them.", "A parameter is a variable of its own, whatever its name."],
        "`a` is 5 on both paths. `b` is 2 on one path and 6 on the other. `c` depends on how often "
        "the loop runs. The call assigns the global `d`, but its `e` is a parameter.",
    ),
]
