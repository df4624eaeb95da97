"""The lessons in which a student writes the type checker and the lowering."""

import symtable

import pytest

from course import CourseError, bytecode, mini
from course.bytecode.lowering import Lowering
from course.errors import SourceError
from course.exercises import check, lowering, names_and_types
from course.exercises.lowering import lower_and, lower_expression, lower_if, lower_loop
from course.exercises.names_and_types import expression_type, record_assignment
from course.mini.operators import has_type
from course.mini.syntax import While
from course.mini.types import check_assignment, check_types, infer, infer_other
from course.views.mini import draw_lists, draw_scopes, draw_term
from tests.exercises.support import assert_judged, mutant
from tests.exercises.test_mini_lessons import listing_before
from tests.mini.support import cpython, generated

CHECKER = {"infer": expression_type, "assignment": record_assignment}
LOWERING = {
    "expression": lower_expression,
    "conjunction": lower_and,
    "conditional": lower_if,
    "loop": lower_loop,
}


def test_slips_in_a_type_checker():
    wrong = {
        "refused_lines": [(["d", "e"], "n / 2"), (["a"], "from its leaves")],
        "expression_type": [
            (infer_other, "smallest case"),
            (mutant(expression_type, "scope.home(name)", "scope.globals"), "def f"),
            (mutant(expression_type, "scope.home(name)", "scope.variables"), "return"),
            (mutant(expression_type, "raise UnknownName", "raise InvalidProgram"), "UnknownName"),
            (mutant(expression_type, "OPERATORS[op, types].result", "types[0]"), "expected"),
            (mutant(expression_type, 'bools", term', 'bools", None'), "second argument"),
        ],
        "local_names": [(["step", "total", "i"], "never runs"), (["calls"], "anywhere")],
        "record_assignment": [
            (mutant(record_assignment, "scope.home(target)", "scope.globals"), "def f"),
            (mutant(record_assignment, "scope.home(target)", "scope.variables"), "expected"),
            (mutant(record_assignment, "target not in table", "True"), "refused"),
        ],
        "surely_assigned": [(list("abde"), "compare conditions"), (list("ad"), "n > 100")],
    }
    assert_judged(names_and_types, wrong)
    assert check("expression_type", infer)
    assert check("record_assignment", check_assignment)


def writes_early(out, left, right, destination):
    out.emit("set", "bool", destination, out.value(left))
    out.jump_if(destination, False, end := next(out.labels))
    out.emit("set", "bool", destination, out.value(right))
    out.emit("label", end)


def runs_both(out, left, right, destination):
    sources, end = [out.value(left), out.value(right)], next(out.labels)
    out.emit("set", "bool", destination, sources[1])
    out.emit("jmpt", sources[0], end)
    out.emit("lit", "bool", destination, False)
    out.emit("label", end)


def bottom_tested(out, statement):
    if not isinstance(statement, While):
        return lower_loop(out, statement)
    inside, test, end = (next(out.labels) for _ in range(3))
    out.emit("jmp", test)
    out.emit("label", inside)
    out.loop_body(statement.body, test, end)
    out.emit("label", test)
    out.branch(statement.condition, True, inside)
    return out.emit("label", end)


def test_slips_in_a_lowering():
    backwards = "[out.value(operand) for operand in operands[::-1]][::-1]"
    forwards = "[out.value(operand) for operand in operands]"
    binds_early = "sources = (out.value(argument) for argument in arguments)"
    wrong = {
        "naive_length": [(7, "`return`"), (4, "copies every read")],
        "lower_expression": [
            (Lowering.other_expression, "lacks the case"),
            (mutant(lower_expression, forwards, backwards), "CPython"),
            (mutant(lower_expression, "sources = [", f"{binds_early}  # "), "CPython"),
            (mutant(lower_expression, '"lit"', '"literal"'), "no instruction 'literal'"),
        ],
        "lower_if": [
            (mutant(lower_if, 'out.emit("jmp", end)', ""), "CPython"),
            (mutant(lower_if, "next(out.labels), next(out.labels)", '"a", "b"'), "two blocks"),
        ],
        "lower_loop": [
            (mutant(lower_loop, "out.loops.pop()", ""), "CPython"),
            (mutant(lower_loop, "loops[-1][0]", "loops[0][0]"), "continue"),
            (mutant(lower_loop, '"jmp", top', '"jmp", inside'), "does not end"),
        ],
        "lower_and": [(writes_early, "p = q and p"), (runs_both, "ZeroDivisionError")],
    }
    assert_judged(lowering, wrong)
    assert check("lower_loop", bottom_tested)
    for part, function in LOWERING.items():
        assert check(function.__name__, getattr(Lowering, part))


@pytest.mark.parametrize("seed", range(30))
def test_the_solutions_compile_all_of_mini(seed):
    text, inputs = generated(seed)
    program = mini.parse(text, **CHECKER)
    try:
        found = bytecode.run(bytecode.lower(program, **LOWERING), inputs).output, None
    except mini.RunError as error:
        found = error.output, error.kind
    assert found == cpython(text, inputs)


@pytest.mark.parametrize("name", ["closest_pair", "heat", "matrix_product"])
def test_the_types_are_those_of_cpythons_values(name):
    values = {"n": 4}
    exec(mini.example_text(name), values)
    types = check_types(mini.example(name), **CHECKER)[None].globals
    assert len(types) > 1
    assert all(has_type(values[each], types[each]) for each in types.keys() & values.keys())


def test_a_students_error_gets_a_position():
    with pytest.raises(SourceError, match="line 2, column 7: and needs two bools"):
        mini.parse("n = 1\nprint(n and n)", **CHECKER)


def test_the_predictions():
    walk = symtable.symtable(listing_before("local_names"), "", "exec").lookup("walk")
    assert check("local_names", walk.get_namespace().get_locals())

    def is_accepted(name):
        try:
            return mini.parse(listing_before("surely_assigned").replace("a, b, c, d, e", name))
        except CourseError:
            return False

    assert check("surely_assigned", list(filter(is_accepted, "abcde")))


def test_the_pictures():
    program = mini.parse("a = 1.5\nb = 2\ndef f(a: int):\n    print(a, b)")
    tables = draw_scopes(program).sides[0].graph
    assert dict(tables.nodes(data="rows")) == {
        "top level": ("a: float", "b: int"),
        "def f": ("a: int",),
    }
    assert list(tables.edges(data="label")) == [("def f", "top level", "b")]
    assert "+ : no type" in draw_term("b + True", mini.scopes(program)[None]).alts[0]
    row = [0]
    lists = draw_lists({"xs": row, "grid": [row, [0]], "n": 1}).sides[0].graph
    assert set(lists.predecessors("list 1")) == {"xs", "list 2"}
    assert len(lists) == 5
