import itertools
import math
import types

import pytest

from course import CourseError
from course.abbey import CALL, GET, PUT, explore, towers, trace
from tests.abbey.support import as_task, ending, every_schedule, random_script


@pytest.mark.parametrize(("size", "programs", "revisit"), [(9, 800, True), (15, 250, False)])
def test_pruning_loses_nothing_and_repeats_nothing(size, programs, revisit):
    """Against enumeration: the same outcomes, as short, and one run for each that can differ."""
    racy = 0
    for seed in range(programs):
        script = random_script(seed, size)
        expected, shortest = every_schedule(script, revisit), {}
        for *outcome, steps, _ in expected:
            shortest[tuple(outcome)] = min(steps, shortest.get(tuple(outcome), steps))
        found = explore(as_task(script), 1, budget=10**6)
        assert found.complete
        assert found.schedules == len(expected), script
        lengths = {ending(run): run.work for run in reversed(found.outcomes)}
        assert lengths == shortest, script
        for run in found.outcomes:
            assert trace(as_task(script), 1, schedule=run.schedule).outcome == run.outcome
        racy += len(shortest) > 1
    assert racy > programs / 3


@pytest.mark.parametrize("n", range(6))
def test_the_racy_moves_gives_wrong_values_and_strands_tasks(n):
    found = explore(towers.racy_moves, n)
    assert [(run.value, len(run.stranded)) for run in found.outcomes] == [
        (2**k - 1, n - k) for k in range(n + 1)
    ]
    assert found.schedules == sum(math.perm(n, k) for k in range(n + 1))


@pytest.mark.parametrize(("function", "n"), [(towers.moves, 12), (towers.main, 5)])
def test_the_correct_tasks_have_one_outcome(function, n):
    found = explore(function, n)
    assert (found.complete, found.schedules) == (True, 1)
    assert found.outcomes[0].clean
    assert repr(found).startswith("1 outcome in 1 schedule; no others, unless")


def test_past_a_limit_it_says_how_far_it_got():
    def spin(result):
        yield PUT(result, 1)
        while True:
            pass

    unfinished = {
        "budget of 2,000 steps": explore(towers.racy_moves, 8, budget=2000),
        "longer than the limit": explore(towers.moves, -1),
        "stopped after 0.1 seconds": explore(spin, seconds=0.1),
    }
    for words, found in unfinished.items():
        assert not found.complete
        assert words in repr(found)
        assert "there may be more" in repr(found)
        assert not {"all", "every"} & set(repr(found).split())
    assert unfinished["budget of 2,000 steps"].outcomes


def test_the_budget_is_exact():
    assert explore(towers.f, 1, budget=3).complete
    assert not explore(towers.f, 1, budget=2).complete


def test_tasks_that_depend_on_more_than_the_schedule_are_refused():
    calls = itertools.count()

    def fickle(n, result):
        if next(calls):
            yield PUT(result, 0)
        yield CALL(towers.racy_moves, n, result)

    with pytest.raises(CourseError, match="different things under the same schedule"):
        explore(fickle, 2)


def test_each_run_gets_its_own_inputs():
    def append(items, result):
        (mine := (yield GET(items))).append(0)
        yield CALL(towers.f, result, result)
        yield PUT(result, len(mine))

    assert {run.value for run in explore(append, []).outcomes} == {1, 3}


def test_values_that_python_calls_equal_are_different_outcomes():
    def put(value):
        def task(result):
            yield PUT(result, value)

        return task

    def race(result):
        for value in (1, 1.0, True):
            yield CALL(put(value), result)

    assert {repr(run.value) for run in explore(race).outcomes} == {"1", "1.0", "True"}


def test_an_input_that_cannot_be_copied_is_refused():
    with pytest.raises(CourseError, match="its own copy of the inputs"):
        explore(towers.f, (each for each in "ab"))


def test_a_value_too_deep_for_python_to_print_leaves_the_search_unfinished():
    def nest(result):
        chain = ()
        for _ in range(100_000):
            chain = (chain,)
        yield PUT(result, chain)

    assert "nested too deeply" in repr(explore(nest))


def reader(box, result):
    yield PUT(result, repr((yield GET(box))))


def goes_on_appending(result, box, aside):
    yield CALL(reader, box, result)
    yield PUT(box, mine := [])
    yield PUT(aside, 0)
    mine.append(0)


def shares_a_module(result, box, aside):
    module = types.ModuleType("before")
    yield CALL(reader, box, result)
    yield PUT(box, module)
    yield PUT(aside, 0)
    module.__name__ = "after"


@pytest.mark.parametrize("task", [goes_on_appending, shares_a_module])
def test_nothing_is_claimed_of_tasks_that_share_more_than_variables(task):
    found = explore(task)
    assert len({trace(task, seed=seed).outcome for seed in range(60)}) > len(found.outcomes)
    assert "unless tasks share a list or other state" in repr(found)
    assert not {"all", "every"} & set(repr(found).split())
