import re

import nbformat

from course import CourseError, mini
from course.classroom import lessons
from course.exercises import check, fixed_points, rewrite_rules
from course.exercises.catalogue import find
from course.exercises.fixed_points import careful_substitute, fold_division, hasty_substitute
from course.terms import match
from tests.exercises.support import assert_judged, mutant

RULES = find("shrinking_rules").answer
BY_HAND = "x - x // 10 * 10 -> x % 10 where x: int\nx - x // 7 * 7 -> x % 7 where x: int"
LOUD = "def f() -> int:\n    print(1)\n    return 1\nprint(-f() + f())"


def test_fixed_points():
    wrong = {
        "fold_division": [
            (mutant(fold_division, "ZeroDivisionError, ", ""), "ZeroDivisionError"),
            (mutant(fold_division, "literal(a", "(a"), "plain number"),
            (lambda term: term.operands, "AttributeError"),
            (mutant(fold_division, "a // b", "int(a / b)"), "smallest case"),
        ],
        "stale_trap": [
            ("x = 1\nx = 2\nprint(x)", ""),
            ("x = 1\nx = x + 1", "prints nothing"),
            ("x = 1\nfor x in range(3): pass\nprint(x)", "Line 2"),
        ],
        "careful_substitute": [
            (hasty_substitute, "smallest case"),
            (
                mutant(careful_substitute, "known.pop(target, None)", "del known[target]"),
                "KeyError",
            ),
            (mutant(careful_substitute, "terms.dirty", "True"), "Dirty"),
            (mutant(careful_substitute, "= term.value", "= term"), "plain values"),
        ],
        "still_known": [(["e"], "all the same"), (["a", "d", "e"], "inside the function")],
        "alias_trap": [
            ("xs = [0]\nxs[0] = 1\nxs[-1] = 2\nprint(xs[0])", ""),
            ("xs = [0]\nys = [0]\nxs[0] = 1\nys[0] = 2\nprint(xs[0])", ""),
            ("xs = [0]\nxs[0] = 1\nxs.pop()\nxs.append(2)\nprint(xs[0])", ""),
            ("xs = [0]\nxs[0] = 1\nxs = [2]\nprint(xs[0])", ""),
        ],
    }
    assert_judged(fixed_points, wrong)
    assert check("alias_trap", "xs = [0]\ngrid = [xs]\nxs[0] = 1\ngrid[0][0] = 2\nprint(xs[0])")


def test_rewrite_rules():
    wrong = {
        "matching_terms": [(["a"], "more than a name"), (["a", "c", "e"], "different literals")],
        "reorder_trap": [(LOUD, "`f` prints"), ("n = 1\nprint(-n + 2)", "")],
        "float_survivors": [(["a"], "subtracting"), (["a", "b", "d"], "0.0 - 0.0")],
        "shrinking_rules": [
            (RULES.replace("min(x, y)", "min(y, x)"), "refuted for y: float"),
            (RULES.replace("where x, y, z: int", ""), "must be proved"),
            (RULES.replace("min(x, y)", "min(x, y) where x, y: int"), "too large"),
            (RULES.replace("x - x // y * y -> x % y       where x, y: int", BY_HAND), "k // j"),
            ("x * y ->", "line 1, column 9"),
        ],
    }
    assert_judged(rewrite_rules, wrong)


def listing_before(name):
    """The code that the lesson shows just above an exercise."""
    for path in lessons.notebooks():
        cells = nbformat.read(path, 4).cells
        for place, cell in enumerate(cells):
            if cell.metadata.get("exercise") == name:
                return re.search(r"(?s)```\w*\n(.*?)```", cells[place - 1].source)[1]
    raise LookupError(name)


def chosen(name, test):
    options = re.findall(r"(\w)\)  (.*)", listing_before(name))
    return [letter for letter, text in options if test(text)]


def test_the_predictions_are_what_the_package_does():
    def is_refused(line):
        try:
            return not mini.parse(f"n: int\nx: float\n{line}")
        except CourseError:
            return True

    pattern = mini.parse_rule("x + y - y -> x").pattern
    tests = {
        "refused_lines": is_refused,
        "matching_terms": lambda text: match(pattern, mini.expression(text)),
        "float_survivors": lambda text: mini.prove(f"{text} where x: float", seconds=120),
    }
    for name, test in tests.items():
        assert chosen(name, test) == find(name).answer
    last = mini.propagate_constants(mini.parse(listing_before("still_known"))).body[-1]
    known = [name for name, term in zip("abcde", last.values, strict=True) if term.op == "literal"]
    assert known == find("still_known").answer
