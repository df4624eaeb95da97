import bisect

import course
from course import Condition, System
from course.exercises import (
    control_flow,
    emitting_c,
    interpreting,
    outrunning,
    parsing,
    passes,
    proving,
)
from course.workflows import passes as built_in
from course.workflows.interpreter import holds
from tests.exercises.support import assert_judged, mutant


def test_parsing():
    def trusting(tokens):
        low, _, rating, _, high = (tokens.take().text for _ in range(5))
        return Condition(rating.lower(), ">", int(low)), Condition(rating.lower(), "<", int(high))

    wrong = {
        "token_texts": [(["qs", "{", "s", ">", "-", "34"], "ten"), ("qs", "of type list")],
        "parse_between": [
            (mutant(parsing.parse_between, '">", low', '"<", low'), "x>1, x<9"),
            (trusting, "ValueError"),
            (mutant(parsing.parse_between, "expect", "skip"), "SourceError"),
        ],
        "misread_part": [("{x=1,m=2,a=3,s=4}", "same way"), ("{s=1,m=2,a=3,x=4}", "same way")],
        "climb": [
            (mutant(parsing.climb, "expect", "skip"), "must also refuse"),
            (mutant(parsing.climb, '0 if operator == "**" else 1', "1"), "**"),
            (mutant(parsing.climb, '0 if operator == "**" else 1', "0"), "expected"),
        ],
    }
    assert_judged(parsing, wrong)


def test_interpreting():
    def recursive(system, part, name="in"):
        if name not in system:
            return name == "A"
        taken = (rule.target for rule in system[name].rules if holds(rule.condition, part))
        return recursive(system, part, next(taken, system[name].default))

    wrong = {
        "three_verdicts": [("ARA", "tried first"), ("RRR", "below 10")],
        "interpret": [
            (interpreting.hasty_accepts, "smallest case"),
            (mutant(interpreting.interpret, "break", "pass"), "smallest case"),
            (recursive, "call stack"),
        ],
        "hasty_trap": [("in{x<5:A,R} {x=5,m=1,a=1,s=1}", "right"), ("in{x>5:A,R}", "Add a part")],
        "reaching_part": [((1, 1, 1716, 1351), "another way"), ((1, 1, 2000, 1), "another way")],
        "covering_parts": [
            (course.example().parts, "No part takes the rule '"),
            (interpreting.COVERING[1:], "24 of"),
        ],
    }
    assert_judged(interpreting, wrong)


def test_control_flow():
    wrong = {
        "jump_edges": [
            (lambda system: set(control_flow.jump_edges(system)), "expected"),
            (lambda system: [(w.name, t) for w in system for t in w.targets], "expected"),
        ],
        "unreachable": [({"old"}, "ever run"), (["odd", "old", "older"], "edges lead there")],
        "backward_jump": [
            (str(course.example()), "no jump goes backward"),
            ("in{p} p{in}", "cycle"),
        ],
        "topological_sort": [
            (mutant(control_flow.topological_sort, "else None", "else order"), "has a cycle"),
            (
                lambda graph: (order := control_flow.topological_sort(graph)) and order[::-1],
                "backward",
            ),
        ],
    }
    assert_judged(control_flow, wrong)


def test_passes():
    wrong = {
        "trim_rules": [
            (lambda system: system, "still leads"),
            (passes.trim_anywhere, "meaning"),
            (mutant(built_in.trim_rules, "while rules", "if rules"), "still leads"),
        ],
        "trim_trap": [("in{x<5:A,A}", "gets this program right"), ("in{x<5:A,x>9:R,A}", "right")],
        "thread_jumps": [
            (lambda system: System(system), "still there"),
            (mutant(built_in.thread_jumps, " and workflow.name != ENTRY", ""), "named 'in'"),
            (mutant(built_in.thread_jumps, "reversed(system.order)", "system"), "has that name"),
        ],
        "inline_trap": [("in{p} p{m<5:A,R}", "right"), ("in{x<5:p,A} p{m<5:A,R}", "right")],
        "rounds_needed": [(4, "done"), (2, "by hand")],
    }
    assert_judged(passes, wrong)


def test_proving():
    wrong = {
        "split_range": [
            (mutant(proving.split_range, "threshold + 1", "threshold"), "expected"),
            (mutant(proving.split_range, "min(cut, values.stop)", "cut"), "expected"),
        ],
        "small_count": [(50, "twice"), (56, "Sketch")],
        "count_trap": [(str(course.example()), "Both count"), ("in{x<5:A,x<9:A,R}", "Both count")],
        "merge_neighbours": [
            (lambda system: system, "could still be one"),
            (mutant(proving.merge_neighbours, 'if one.operator == "<" else min', ""), "meaning"),
        ],
    }
    assert_judged(proving, wrong)


def test_emitting_c():
    emit = emitting_c.emit_functions
    wrong = {
        "bad_name": [("in{x} x{A}", "accepts this"), ("in{main} main{A}", "accepts this")],
        "emit_functions": [
            (mutant(emit, "reversed(system.order)", "system.order"), "compiler failed"),
            (lambda system: emit(system).replace("x<", "x<="), "wrong verdict"),
            (lambda system: emit(system).replace("accepts(int", "run(int"), "must define"),
            (course.to_c, "no goto"),
        ],
        "overflow_trap": [
            (str(course.example()), "fits"),
            ("in{R} {x=2147483647,m=1,a=0,s=0}", "fits"),
        ],
        "what_c_sees": [([1, 2, 3, 4], "conversion"), ((0, 1, 0, 2), "low half")],
    }
    assert_judged(emitting_c, wrong)


def test_outrunning():
    def each_word_nonzero(tables, part):
        pairs = zip(tables, part, strict=True)
        return all(words[bisect.bisect(edges, value) - 1] for (edges, words), value in pairs)

    wrong = {
        "faster_order": [("same", "same time"), ("shuffled", "guess")],
        "look_up": [
            (each_word_nonzero, "expected"),
            (mutant(outrunning.look_up, "bisect_right", "bisect_left"), "expected"),
        ],
        "fair_time": [
            (mutant(outrunning.fair_time, "min(times)", "sum(times) / 7"), "first run"),
            (mutant(outrunning.fair_time, "run(data)", "run(make_input())"), "making the input"),
            (mutant(outrunning.fair_time, "run(data)", "run(None)"), "seen before"),
        ],
        "my_optimizer": [(course.optimize, "against"), (passes.trim_anywhere, "keep the meaning")],
    }
    assert_judged(outrunning, wrong)
