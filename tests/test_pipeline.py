from dataclasses import replace
from functools import partial
from itertools import pairwise

import pytest

import course
from course import Condition, Rule, System, Workflow, bytecode, mini, pipeline
from course.edit import NoFixedPoint
from course.errors import LimitError
from course.guard import time_limit
from course.pipeline import PassError

EXAMPLE = course.example().system


def with_entry(system, rules):
    return System(Workflow("in", rules, w.default) if w.name == "in" else w for w in system)


def add_test(system):
    return with_entry(system, [Rule(Condition("x", "<", 0), "A"), *system["in"].rules])


def remove_test(system):
    return with_entry(system, [rule for rule in system["in"].rules if rule.condition.threshold])


def double(system):
    return with_entry(system, system["in"].rules * 2)


def drift(system):
    first, *rest = system["in"].rules
    moved = Condition("s", "<", first.condition.threshold + 1)
    return with_entry(system, [Rule(moved, first.target), *rest])


def test_every_step_is_recorded():
    steps = course.trace(EXAMPLE, iter(course.BASIC_PASSES))
    assert [step.name for step in steps] == ["trim_rules", "thread_jumps", "inline_workflows"] * 3
    assert [step.changed for step in steps] == [True] * 5 + [False] * 4
    assert all(one.after is following.before for one, following in pairwise(steps))
    assert steps[0].before is EXAMPLE
    assert steps[-1].after == course.optimize(EXAMPLE, course.BASIC_PASSES)
    assert course.trace(EXAMPLE, []) == []


@pytest.mark.parametrize(
    ("guilty", "words"),
    [
        ([add_test, remove_test], "coming back, because of add_test and remove_test\n"),
        ([double], "growing, because of double\n"),
        ([drift], "rounds, because of drift\n"),
    ],
)
def test_the_passes_to_blame_are_named(guilty, words):
    with pytest.raises(NoFixedPoint, match=words):
        course.optimize(EXAMPLE, [*course.BASIC_PASSES, *guilty])


def test_rounds_need_not_shrink_the_program():
    def drift_a_while(system):
        return drift(system) if system["in"].rules[0].condition.threshold < 1351 + 80 else system

    assert course.trace(EXAMPLE, [drift_a_while])[-1].round == 81


def test_passes_are_summed_up_by_their_first_line():
    assert pipeline.summary_of(partial(course.PASSES[0])).startswith("Drop a workflow's last test")
    assert "\n" not in pipeline.summary_of(course.PASSES[0])
    assert pipeline.summary_of(add_test) == ""


def test_a_step_that_changes_nothing_has_no_notes():
    def idle(system):
        return system

    idle.notes = lambda system: ["did much"]
    assert course.trace(EXAMPLE, [idle])[0].notes == ()


@pytest.mark.parametrize("passes", [None, 3, ["trim_rules"]])
def test_passes_must_be_a_list_of_functions(passes):
    with pytest.raises(course.CourseError, match="a list of functions"):
        course.optimize(EXAMPLE, passes)


def test_a_failing_pass_is_reported_with_its_line():
    def careless(system):
        return system["nowhere"]

    def forgetful(system):
        System(system)

    with pytest.raises(PassError, match=r'(?s)careless raised KeyError.*return system\["nowhere"'):
        course.optimize(EXAMPLE, [careless])
    with pytest.raises(PassError, match=r"(?s)forgetful returned None.*def forgetful"):
        course.optimize(EXAMPLE, [forgetful])


def test_a_pass_that_exits_is_an_ordinary_failure():
    def quitter(system):
        raise SystemExit

    with pytest.raises(PassError, match=r"quitter raised .*use return"):
        course.optimize(EXAMPLE, [quitter])


def test_an_endless_loop_is_stopped_even_if_it_catches_exceptions():
    def stubborn():
        try:
            while True:
                pass
        except BaseException:
            while True:
                abs(1)

    with pytest.raises(LimitError, match=r"(?s)endless loop.*in stubborn"), time_limit(0.05):
        stubborn()


def test_the_pass_that_spoils_a_program_gets_the_blame_and_not_the_next():
    def keep_main(code):
        return replace(code, functions=(code[bytecode.MAIN],))

    code = bytecode.lower(mini.example("gcd"))
    with pytest.raises(PassError, match="keep_main returned a program that is not valid"):
        bytecode.optimize(code, [keep_main, bytecode.peephole])
