"""Slips that students make in the lessons on Mini, and right answers that are not the model."""

import math  # noqa: F401 (the slips use it)
from functools import partial

from course.edit import Edit, compose, edits, traverse
from course.mini.constants import fold, fold_everywhere, substitute, substitute_everywhere
from course.mini.editing import with_expressions
from course.mini.syntax import Assign, Program, expressions
from course.terms import Term, literal, transform
from tests.exercises.support import mutant


def divide(term):
    if term.op in ("//", "%") and all(arg.op == "literal" for arg in term.args):
        a, b = (arg.value for arg in term.args)
        try:
            return literal(a // b if term.op == "//" else a % b) if b != 0 else None
        except OverflowError:
            return None
    return None


def forgetful(program):
    known = {}

    def step(statement):
        terms = traverse(partial(substitute, known), expressions(statement))
        statement = with_expressions(statement, terms.value)
        match statement:
            case Assign([target], [Term("literal", value=value)]):
                known[target] = value
            case Assign(targets, values):
                for target, _ in zip(targets, values, strict=True):
                    known.pop(target, None)
        return Edit(statement, terms.dirty)

    return traverse(step, program.body).map(Program)


dividing, forgetting = partial(mutant, divide), partial(mutant, forgetful)
SHARED = {}
FACTOR = "x * y + x * z -> x * (y + z) where x, y, z: int\n"
MODULO = "x - x // y * y -> x % y where x, y: int\n"
LEAST = "w if w < v else v -> min(v, w)"
BUMP = "n = 1\ndef bump() -> int:\n    global n\n    n += 1\n    return 0\n"

WRONG = {
    "fold_division": [
        dividing("b != 0", "b > 0"),
        dividing("b != 0", "a and b"),
        dividing("b != 0", "repr(b) not in ('0', '-0.0')"),
        dividing("b != 0", "b != 0 and isinstance(a + b, int)"),
        dividing("else None", "else literal(0)"),
        dividing("a // b", "math.floor(a / b)"),
        dividing("a // b", "type(a + b)(math.floor(a / b))"),
        dividing("a % b", "a - a // b * b"),
        dividing("a % b", "type(a + b)(math.fmod(a, b))"),
        dividing('("//", "%")', '("//", "%", "/")'),
        dividing('term.op in ("//", "%")', 'term.op in "//%"'),
        dividing('arg.op == "literal"', "not arg.args"),
        lambda term: transform(edits(divide), term).to_optional(),
        lambda term: divide(term) or term,
    ],
    "stale_trap": [
        "x = 1\nx = 2\nprint(x)",
        "x = 1\nx = x + 0\nprint(x)",
        "u: int\nx = u\nx = 1\nprint(x)",
        "x = 1\nif x > 0:\n    x = 2\nprint(x)",
    ],
    "careful_substitute": [
        forgetting("case Assign(targets, values)", "case Assign([_] as targets, values)"),
        forgetting("known.pop(target, None)", "known.pop(targets[0], None)"),
        forgetting("known.pop(target, None)", "known.pop(targets[-1], None)"),
        forgetting("known.pop(target, None)", "known.clear()"),
        forgetting("known.pop(target, None)", "known[target] = None"),
        forgetting("known.pop(target, None)", "known.get(target) and known.pop(target)"),
        forgetting("known.pop(target, None)", "_.op == 'name' or known.pop(target, None)"),
        forgetting("known[target] = value", "known.setdefault(target, value)"),
        forgetting("known[target] = value", "known[target] = int(value)"),
        forgetting("value=value)]):", "value=value)]) if value:"),
        forgetting("value=value)]):", "value=int(value))]):"),
        forgetting("([target], [Term(", "([target, *_], [*_, Term("),
        forgetting("known = {}", "known = SHARED"),
        forgetting("terms.dirty", "False"),
        compose(forgetful, fold_everywhere),
    ],
    "reorder_trap": [
        BUMP + "print(n + bump())",
        BUMP + "print(-2 + bump())",
        BUMP + "m = -n + bump()",
        BUMP.replace("n = 1", "n = 1.0") + "print(-n + bump())",
    ],
    "shrinking_rules": [
        FACTOR + MODULO,
        FACTOR + MODULO + "w if w < v else v -> min(w, v)",
        FACTOR + MODULO + "w if w <= v else v -> min(v, w)",
        FACTOR + MODULO + LEAST + " where v, w: int",
        FACTOR + MODULO.replace("x, y: int", "x: int, y: literal int") + LEAST,
        FACTOR.replace("x, y, z", "x") + MODULO + LEAST,
        FACTOR + MODULO + LEAST + "\nx // x -> 1 where x: int",
        FACTOR + MODULO + LEAST + "\nx + y -> y + x where x, y: int",
    ],
}
RIGHT = {
    "fold_division": [
        divide,
        dividing("except OverflowError", "except ZeroDivisionError"),
        lambda term: fold(term) if term.op in ("//", "%") else None,
    ],
    "stale_trap": [
        "a = 1; b = 2; a, b = b, a; print(a, b)",
        "x = 0.0\nx = -x\nprint(x)",
        "u: int\nx = 1\nx = 2 if u == 77 else 1\nprint(x)",
        "u: float\nx = 1\nx = 2 if 41.5 < u < 41.75 else 1\nprint(x)",
    ],
    "careful_substitute": [
        forgetful,
        forgetting(
            "known.pop(target, None)",
            "known.clear() if len(targets) > 1 else known.pop(target, None)",
        ),
        substitute_everywhere,
    ],
    "reorder_trap": [
        BUMP + "print(-bump() + n)",
        BUMP + "u: int\nif u == -500:\n    print(-n + bump())",
    ],
    "shrinking_rules": [
        FACTOR + MODULO + LEAST + " where v, w: float",
        "a * b + a * c -> (c + b) * a where a, b, c: int\n# a comment\n" + MODULO + LEAST,
    ],
}
