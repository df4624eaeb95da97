"""Mistakes that students make in part one, and right answers that are written another way."""

import graphlib
import itertools
import math
import statistics
import sys

import numpy as np
import pytest

import course
from course import System, Workflow
from course.exercises import check, outrunning
from course.exercises.catalogue import find
from course.workflows.passes import redirect
from tests.exercises.support import mutant

VERDICT_TEST = 'name not in ("A", "R")'
TEST = 'value < test.threshold if test.operator == "<" else value > test.threshold'
WIDER = "wider(one.threshold, other.threshold)"
NUMBER = "tree = parse_number(tokens)"
SHORTCUT = "shortcuts.get(workflow.default, workflow.default)"
SIGNATURE = '"(int x, int m, int a, int s)"'
BETWEEN = 'return Condition(rating, ">", low)'

# An exercise's name, a piece of its solution, and what is written in its place.
WRONG_EDITS = [
    ("parse_between", BETWEEN, f"low, high = sorted([low, high]); {BETWEEN}"),
    ("parse_between", BETWEEN, f"assert low < high; {BETWEEN}"),
    ("parse_between", BETWEEN, f"tokens.take(); {BETWEEN}"),
    ("parse_between", BETWEEN, f"tokens.skip(','); {BETWEEN}"),
    ("parse_between", '"<", high', '"<", abs(high)'),
    ("parse_between", "low = parse_number(tokens)", "low = int(tokens.take().text)"),
    ("parse_between", "as_rating(tokens, tokens.take())", "tokens.take().text"),
    ("climb", NUMBER, "tree = int(tokens.take().text)"),
    ("climb", NUMBER, "tree = parse_number(tokens) % 10"),
    ("climb", "while PRECEDENCE", "while tree and PRECEDENCE"),
    ("climb", "tree = climb(tokens)", "tree = climb(tokens, lowest)"),
    ("climb", 'tokens.expect(")")', "tokens.take()"),
    ("climb", 'tokens.expect(")")', 'tokens.take().text or tokens.expect(")")'),
    ("interpret", VERDICT_TEST, 'name not in "AR"'),
    ("interpret", VERDICT_TEST, "name.islower()"),
    ("interpret", VERDICT_TEST, 'name[0] not in "AR"'),
    ("interpret", VERDICT_TEST, 'name.upper() not in ("A", "R")'),
    ("interpret", VERDICT_TEST, "len(name) > 1"),
    ("interpret", TEST, f"value and ({TEST})"),
    ("interpret", "in workflow.rules", "in workflow.rules[:3]"),
    ("interpret", "value < test.threshold", "abs(value) < test.threshold"),
    ("interpret", "value < test.threshold", "value in range(1, test.threshold)"),
    ("interpret", "value > test.threshold", "value in range(test.threshold + 1, 4001)"),
    ("jump_edges", 'target not in ("A", "R")', 'target not in "AR"'),
    ("jump_edges", 'target not in ("A", "R")', "target.islower()"),
    ("jump_edges", '("A", "R")', '("A", "R", "in")'),
    ("jump_edges", "workflow.targets", "workflow.targets[:-1]"),
    ("jump_edges", "workflow in system", "workflow in course.PASSES[5](system)"),
    ("topological_sort", "order.append(head)", "order += head"),
    ("topological_sort", "return order if", "return order if order and"),
    ("topological_sort", "len(order) == len(successors)", "order"),
    ("topological_sort", "for head in heads", "for head in set(heads)"),
    ("topological_sort", "incoming[node] == 0]", "incoming[node] == 0][:1]"),
    ("trim_rules", "while rules and", "while len(rules) > 1 and"),
    ("trim_rules", "while rules and", "while"),
    ("trim_rules", "while rules and", "while workflow.default in VERDICTS and rules and"),
    ("trim_rules", "rules.pop()", "rules.remove(rules[-1])"),
    ("trim_rules", "while rules and", "while len(workflow.rules) - len(rules) < 5 and rules and"),
    ("thread_jumps", SHORTCUT, "workflow.default"),
    ("thread_jumps", "workflow.name != ENTRY", "workflow.name not in ENTRY"),
    ("thread_jumps", "workflow.name != ENTRY", "workflow != system.order[0]"),
    ("thread_jumps", "workflow.name != ENTRY", "not workflow.name.startswith(ENTRY)"),
    ("thread_jumps", "reversed(system.order)", "[*system] * 5"),
    ("split_range", "min(cut, values.stop)", "min(cut, values.stop, 4001)"),
    ("split_range", "max(cut, values.start)", "max(cut, values.start, 1)"),
    ("split_range", "max(cut, values.start)", "max(cut, values.start, -4000)"),
    ("split_range", "else (above, below)", "else (below, above)"),
    ("merge_neighbours", WIDER, f"max(0, {WIDER})"),
    ("merge_neighbours", WIDER, f"min(4000, {WIDER})"),
    ("merge_neighbours", WIDER, "wider(one.threshold, other.threshold, key=abs)"),
    ("merge_neighbours", WIDER, "wider(one.threshold, other.threshold, key=str)"),
    ("merge_neighbours", WIDER, f"{WIDER} or other.threshold"),
    ("merge_neighbours", "if rules and", "if rules and rules[-1] != rule and"),
    ("merge_neighbours", "if rules and", "if rules and rule.target in 'AR' and"),
    ("emit_functions", SIGNATURE, SIGNATURE.replace("int", "short")),
    ("emit_functions", SIGNATURE, SIGNATURE.replace("int", "unsigned")),
    ("emit_functions", SIGNATURE, SIGNATURE.replace("int a", "short a")),
    ("emit_functions", "({rule.condition})", "((float){rule.condition})"),
    ("emit_functions", 'target in ("A", "R")', 'target in "AR"'),
    ("emit_functions", "    def value_of", "    label = str\n    def value_of"),
    (
        "emit_functions",
        "    def value_of",
        "    label = lambda n: 'w' + n.lower()\n    def value_of",
    ),
    ("emit_functions", "reversed(system.order)", "reversed(list(system))"),
    ("look_up", "boxes = -1", "boxes = 2**64 - 1"),
    ("look_up", "boxes = -1", "boxes = 0xFFFFFFFF"),
    ("look_up", "boxes = -1", "boxes = True"),
    ("look_up", "boxes != 0", "boxes == 1"),
    ("look_up", "boxes &= words[rank]", "boxes = boxes and words[rank]"),
    ("look_up", "(boundaries, value)", "(boundaries, max(value, 1))"),
    ("look_up", "(boundaries, value)", "(boundaries, min(value, 4000))"),
    ("fair_time", "min(times)", "times[-1]"),
    ("fair_time", "min(times)", "times[2]"),
    ("fair_time", "min(times)", "min(1000, *times)"),
    ("fair_time", "min(times)", "round(min(times), 2)"),
    ("fair_time", "min(times)", "sum(times[1:]) / 6"),
    ("fair_time", "range(7)", "range(1)"),
]
RIGHT_EDITS = [
    (
        "parse_between",
        BETWEEN + ', Condition(rating, "<", high)',
        "return [Condition(rating, *c) for c in zip('><', (low, high))]",
    ),
    (
        "climb",
        "PRECEDENCE.get(tokens.next.text, 0)",
        "tokens.next.text in PRECEDENCE and PRECEDENCE[tokens.next.text]",
    ),
    ("interpret", VERDICT_TEST, "name in system"),
    ("interpret", TEST, "eval(str(test), part._asdict())"),
    ("jump_edges", 'target not in ("A", "R")', "target in system"),
    ("emit_functions", '"#include <stdbool.h>"', '"#include <stdbool.h>", "// no goto here"'),
    (
        "emit_functions",
        "    def value_of",
        "    label = lambda n: 'f' + n.encode().hex()\n    def value_of",
    ),
    ("look_up", "bisect.bisect_right(boundaries, value)", "sum(b <= value for b in boundaries)"),
    ("look_up", "boxes = -1", "boxes = (1 << max(tables[0][1]).bit_length()) - 1"),
    ("fair_time", "range(7)", "range(2000)"),
    ("split_range", "min(cut, values.stop)", "max(values.start, min(cut, values.stop))"),
]


def edited(name, old, new):
    return name, mutant(find(name).answer, old, new)


def keeping_only_the_tree(system):
    """Lists the workflows by a walk that never asks whether it has seen one before."""

    def walk(name):
        return [system[name], *(w for t in system[name].targets if t in system for w in walk(t))]

    return outrunning.my_optimizer(System(walk("in")))


def without_tests_below_one(system):
    """Takes it that no rating is below 1."""
    return outrunning.my_optimizer(
        System(
            Workflow(
                w.name,
                [r for r in w.rules if r.condition.operator == ">" or r.condition.threshold > 1],
                w.default,
            )
            for w in system
        )
    )


def library_sort(successors):
    graph = {node: [t for t in successors if node in successors[t]] for node in successors}
    try:
        return tuple(graphlib.TopologicalSorter(graph).static_order())
    except graphlib.CycleError:
        return None


def trim_recursively(system):
    def trim(rules, default):
        return trim(rules[:-1], default) if rules and rules[-1].target == default else rules

    return System([Workflow(w.name, trim(w.rules, w.default), w.default) for w in system])


def thread_one_at_a_time(system):
    while idle := [w for w in system if not w.rules and w.name != "in"]:
        system = System(
            redirect(w, {idle[0].name: idle[0].default}) for w in system if w != idle[0]
        )
    return system


def merge_by_deleting(system):
    def merge(rules):
        for i, (one, other) in enumerate(itertools.pairwise(rules)):
            a, b = one.condition, other.condition
            if (a.rating, a.operator, one.target) == (b.rating, b.operator, other.target):
                narrow = i + ((a.threshold < b.threshold) != (a.operator == "<"))
                return merge(rules[:narrow] + rules[narrow + 1 :])
        return rules

    return System(Workflow(w.name, merge(w.rules), w.default) for w in system)


def split_by_slicing(values, operator, threshold):
    cut = max(0, threshold - values.start + (operator == ">"))
    return [values[:cut], values[cut:]][:: 1 if operator == "<" else -1]


def median_time(run, make_input, clock):
    def once(data):
        start = clock()
        run(data)
        return clock() - start

    return statistics.median(map(once, [make_input() for _ in range(5)]))


def emit_and_complain(system):
    noise = 'int write(int, const char *, unsigned long);\n#define true (write(2, "[", 1), 1)\n'
    return find("emit_functions").answer(system).replace(">\n", f">\n#undef true\n{noise}", 1)


TOKENS = find("token_texts").answer
WRONG = [
    *(edited(*edit) for edit in WRONG_EDITS),
    ("token_texts", [text.lower() for text in TOKENS]),
    ("token_texts", [text.replace("x2", " x2") for text in TOKENS]),
    ("token_texts", [*TOKENS, "# done"]),
    ("misread_part", "{x=01,m=2,a=3,s=4}"),
    ("misread_part", "{x=1, m=2, a=3, s=4}"),
    ("misread_part", "{X=0,m=2,a=3,s=4}"),
    ("hasty_trap", "in{x>5:A,A} {x=5,m=1,a=1,s=1}"),
    ("hasty_trap", "in{x>5:A,R} {x=6,m=1,a=1,s=1}"),
    ("hasty_trap", "in{x>=5:A,R} {x=5,m=1,a=1,s=1}"),
    ("reaching_part", (1, 839, 1717, 1351)),
    ("reaching_part", (1, 1, 1717, 2771)),
    ("reaching_part", (1, 1, 1717)),
    ("covering_parts", []),
    ("covering_parts", find("covering_parts").answer[:1] * 15),
    ("covering_parts", course.Part(1, 1, 1, 1)),
    ("backward_jump", "in{x<5:q,p} p{A} q{m<5:p,R}"),
    ("backward_jump", "in{x<5:p,q} p{r} q{r} r{A}"),
    ("backward_jump", "in{p} p{A} lost{p}"),
    ("trim_trap", "in{x<5:R,m<5:A,A}"),
    ("trim_trap", "in{x<5:A,m<5:p,A} p{A}"),
    ("trim_trap", "in{A} lost{x<5:A,m<5:R,A}"),
    ("inline_trap", "in{x<5:p,R} p{x<3:A,R}"),
    ("inline_trap", "in{x<5:p,R} p{R}"),
    ("inline_trap", "in{x<5:p,R}"),
    ("count_trap", "in{x>1000:p,R} p{x>2000:A,R}"),
    ("count_trap", "in{x>2000:p,R} p{m>1000:A,R}"),
    ("count_trap", "in{x>2000:p,R} p{x>1000:R,R}"),
    ("bad_name", "in{1st} 1st{A}"),
    ("bad_name", "in{accepts} accepts{A}"),
    ("bad_name", "in{x<-2147483648:def,R} def{A}"),
    ("overflow_trap", "in{A} {x=2147483647,m=0,a=0,s=0}"),
    ("overflow_trap", "in{A} {x=2147483648,m=0,a=0,s=0}"),
    ("overflow_trap", "in{A} {x=-2147483648,m=0,a=0,s=0}"),
    ("fair_time", lambda run, make_input, clock: 10),
    ("fair_time", lambda run, make_input, clock: math.nan),
    ("my_optimizer", keeping_only_the_tree),
    ("my_optimizer", without_tests_below_one),
    ("my_optimizer", outrunning.sink_jumps),
]
RIGHT = [
    *(edited(*edit) for edit in RIGHT_EDITS),
    ("token_texts", tuple(TOKENS)),
    ("misread_part", "{x=-1,m=2,a=3,s=4}"),
    ("misread_part", "{x=1,m=2,a=3,s=4} # x=9"),
    ("three_verdicts", "r r a"),
    ("hasty_trap", "in{p} p{s>-7:R,A} {x=1,m=1,a=1,s=1} {x=1,m=1,a=1,s=-7}"),
    ("reaching_part", [-5, 838, 2**31 - 1, 2770]),
    ("covering_parts", set(find("covering_parts").answer)),
    ("unreachable", ["older", "old"]),
    ("backward_jump", "in{x<5:p,q} q{r} r{p} p{A}"),
    ("topological_sort", library_sort),
    ("trim_rules", trim_recursively),
    ("trim_trap", "in{x<-5:p,x<0:R,p} p{A}"),
    ("thread_jumps", thread_one_at_a_time),
    ("inline_trap", "in{x<5:p,m<5:A,R} p{R}"),
    ("split_range", split_by_slicing),
    ("count_trap", "in{x<5000:A,R}"),
    ("merge_neighbours", merge_by_deleting),
    ("bad_name", "in{true} true{A}"),
    ("overflow_trap", "in{A} {x=-2147483648,m=-1,a=0,s=0}"),
    ("what_c_sees", np.array([1, 2]).view(np.int32)),
    ("fair_time", median_time),
    ("my_optimizer", lambda system: outrunning.my_optimizer(course.optimize(system))),
]


@pytest.mark.parametrize(("name", "answer"), WRONG, ids=[name for name, _ in WRONG])
def test_a_slip_is_refused(name, answer):
    result = check(name, answer)
    assert result.status == "not yet", result
    assert "NameError" not in result.message  # that would be a slip in this file
    assert result._repr_html_()


@pytest.mark.parametrize(("name", "answer"), RIGHT, ids=[name for name, _ in RIGHT])
def test_another_right_answer_is_accepted(name, answer):
    assert (result := check(name, answer)), result


@pytest.mark.skipif(
    sys.platform == "win32", reason="the C calls write, which it finds only on Unix"
)
def test_c_may_write_to_stderr():
    assert (result := check("emit_functions", emit_and_complain)), result
