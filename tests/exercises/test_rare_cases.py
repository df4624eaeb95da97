"""Slips that only a rare case shows: a third operand, two equal operands, a global, a namesake."""

import pytest

from course.exercises import check
from course.exercises.catalogue import find
from course.exercises.yours import Compiler
from tests.exercises.support import mutant

SLIPS = [
    ("trim_rules", "rules[-1].target == workflow.default", "rules[-1].target is workflow.default"),
    (
        "emit_functions",
        "in workflow.rules:",
        "in {r.condition: r for r in workflow.rules}.values():",
    ),
    ("split_range", "range(values.start,", "range(values.start or 1,"),
    ("look_up", "boxes = -1", "boxes = 2**128 - 1"),
    ("look_up", "boxes = -1", "boxes = (1 << sum(len(table[0]) for table in tables)) - 1"),
    ("climb", "parse_number(tokens)", "float(parse_number(tokens))"),
    ("fair_time", "min(times)", "round(min(times), 6)"),
    ("fair_time", "range(7)", "range(2)"),
    ("expression_type", 'join(types)}", term)', 'join(types)}", operands[0])'),
    (
        "fold_division",
        "            try:",
        "            if abs(b) < 1e-9:\n                return None\n            try:",
    ),
    ("careful_substitute", "known.pop(target, None)", "[known.pop(k, None) for k in target]"),
    ("careful_substitute", 'term.op == "literal"', 'not term.args and term.op != "name"'),
    (
        "expression_type",
        "type_of(yes) != scope.type_of(no)",
        "type_of(yes)[:4] != scope.type_of(no)[:4]",
    ),
    ("record_assignment", "scope.home(target)", "scope.home(statement.targets[0])"),
    (
        "lower_expression",
        "[out.value(operand) for operand in operands]",
        "[*map({each: out.value(each) for each in operands}.get, operands)]",
    ),
    (
        "lower_expression",
        "[out.value(argument) for argument in arguments]",
        "[*map({each: out.value(each) for each in arguments}.get, arguments)]",
    ),
    (
        "lower_if",
        "out.value(statement.condition)",
        "c.value if (c := statement.condition).op == 'name' else out.value(c)",
    ),
    ("lower_loop", "case While(condition, body):", "case While(condition, body) if body:"),
    ("live_above", "instruction.reads", "instruction.reads[:2]"),
    (
        "without_dead_stores",
        "not instruction.is_pure()",
        "not (instruction.is_pure() or instruction.op == 'fill')",
    ),
    ("sparse_constants", "in instruction.sources if", "in instruction.sources[:2] if"),
    ("sparse_constants", "in instruction.sources if", "in instruction.sources[-2:] if"),
    ("build_interference", 'instruction.op == "set"', "len(instruction.sources) == 1"),
    (
        "colour_graph",
        "min(set(range(len(taken) + 1)) - taken)",
        "__import__('functools').reduce(lambda low, each: low + (low == each), taken, 0)",
    ),
    ("needs_no_check", 'instruction.op == "add"', 'instruction.op in ("add", "sub")'),
    ("needs_no_check", 'instruction.op == "add"', 'instruction.op in ("add", "mul")'),
]


@pytest.mark.parametrize(("name", "old", "new"), SLIPS)
def test_it_is_refused_for_its_result(name, old, new):
    result = check(name, mutant(find(name).answer, old, new))
    assert result.status == "not yet" and "raised" not in result.message, result


@pytest.mark.parametrize(("name", "old", "new"), SLIPS[-2:])
def test_a_whole_compiler_meets_a_product_and_a_difference_that_overflow(name, old, new):
    result = check("my_compiler", Compiler(**{name: mutant(find(name).answer, old, new)}))
    assert "The first guilty stage is needs_no_check" in result.message


def test_climb_must_heed_the_lessons_lowest_but_may_have_a_scheme_of_its_own():
    right = find("climb").answer
    assert "lowest:   2" in check("climb", lambda tokens, lowest=1: right(tokens)).message
    assert check("climb", lambda tokens: right(tokens))
    assert check("climb", lambda tokens, lowest=0: right(tokens, lowest + 1))


def test_symbols_that_print_alike_are_not_taken_for_one():
    def by_their_texts(first, second):
        general, found = find("generalize_states").answer(first, second), {}
        texts = {key: (repr(first[key].normal), repr(second[key].normal)) for key in general}
        return {key: found.setdefault(texts[key], term) for key, term in general.items()}

    assert "claims too much" in check("generalize_states", by_their_texts).message


def test_a_rule_that_fits_only_the_lessons_program_is_refused():
    rule = (
        """["lit int %t i'0", "sub int x %t a", "bind int x"] --> ["neg int x a", "bind int x"]"""
    )
    assert "just one `neg`" in check("negation_rule", rule).message


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("topological_sort", "return order if", "return iter(order) if"),
        (
            "fold_division",
            "            try:",
            "            if math.isclose(b, 0):\n                return None\n            try:",
        ),
    ],
)
def test_an_answer_in_an_unusual_style_is_accepted(name, old, new):
    assert (result := check(name, mutant(find(name).answer, old, new))), result
