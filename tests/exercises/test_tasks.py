import math
from collections import Counter

from course.abbey import CALL, GET, PUT, compile_tasks, run, trace
from course.abbey.dataflow import Call, insert_tees
from course.abbey.towers import racy_moves
from course.exercises import check, tasks
from course.exercises.catalogue import find
from tests.exercises.support import assert_judged, mutant


def in_a_loop(n, result):
    one = two = 1
    for _ in range((yield GET(n))):
        one, two = two, one + two
    yield PUT(result, one)


def shares_n(n, result, one, two):
    height = yield GET(n)
    if height < 2:
        yield PUT(result, 1)
        return
    for less, answer in ((1, one), (2, two)):
        yield PUT(n, height - less)
        yield CALL(shares_n, n, answer)
    yield PUT(result, (yield GET(one)) + (yield GET(two)))


def plain_function(n, result):
    return 1 if n < 2 else 2


def test_every_exercise():
    first, second = "yield CALL(stairs, n_1, one)", "yield CALL(stairs, n_2, two)"
    in_turn = f"{first}; yield PUT(one, (yield GET(one)))"
    copy = 'f"{variable}.{number + 1}"'
    wrong = {
        "failing_schedule": [
            ([1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 4, 6, 6, 0], "gives the caller 0"),
            ([1, 1, 1], "the schedule ends after 3 steps"),
            ([0], "caller#0 waits to GET"),
            ("1, 1", "a list of task numbers"),
        ],
        "stairs": [
            (in_a_loop, "a second monk would have little to do"),
            (mutant(tasks.stairs, first, in_turn), "a second monk would have little to do"),
            (shares_n, "Do tasks race for something?"),
            (mutant(tasks.stairs, "n_2, two)", "n_1, two)"), "but one schedule ends like this"),
            (mutant(tasks.stairs, second, "CALL(stairs, n_2, two)"), "For n=2"),
            (mutant(tasks.stairs, "stairs, n_1", "stairs, height - 1"), "plain value 1"),
            (mutant(tasks.stairs, "PUT(result, 1)", "PUT(result, height)"), "should be 1"),
            (mutant(tasks.stairs, "height < 2", "height == 0"), "Does it ever end?"),
            (plain_function, "it has no yield"),
            (mutant(tasks.stairs, "yield GET(n)", "GET(n)"), "write `yield GET(...)`"),
            (mutant(tasks.stairs, "height < 2", "n < 2"), "write `yield GET(...)`"),
        ],
        "fewest_ticks": [((150, 6), "each needs the one before"), ((50, 50), "four monks")],
        "insert_tees": [
            (lambda calls: calls, "'x' is still read twice"),
            (lambda calls: None, "a list of calls"),
            (lambda calls: [Call("tee", "x", "ab")], "are lists"),
            (lambda calls: [], "no longer the same"),
            (mutant(insert_tees, "in call.inputs)", "in set(call.inputs))"), "read twice"),
            (mutant(insert_tees, "> 1", "> 0"), "needed only for two copies"),
            (mutant(insert_tees, "(uses[variable])", "(uses[variable] + 1)"), "Nobody reads"),
            (mutant(insert_tees, copy, 'f"copy.{number}"'), "filled twice"),
            (mutant(insert_tees, 'append(Call("tee"', 'insert(0, Call("tee"'), "used before"),
        ],
    }
    assert_judged(tasks, wrong)


def test_other_right_answers_pass_and_work_in_the_compiler():
    def with_tuples(calls):
        return [Call(c.task, tuple(c.inputs), tuple(c.outputs)) for c in insert_tees(calls)]

    assert check("insert_tees", with_tuples)
    text = "def stairs(n: int) -> int:\n    return 1 if n < 2 else stairs(n - 1) + stairs(n - 2)"
    compiled = compile_tasks(text, insert_tees=with_tuples)["stairs"]
    assert run(compiled, 8).value == 34
    assert check("stairs", compiled)


def test_the_model_stairs_counts_the_orders_of_ones_and_twos():
    for n in range(13):
        ways = sum(math.comb(n - twos, twos) for twos in range(n // 2 + 1))
        assert run(tasks.stairs, n, seed=n, monks=3).value == ways
    assert run(tasks.stairs, 12, threads=True, monks=3).value == ways


def test_the_model_schedule_lets_two_of_three_doublings_finish():
    steps = trace(racy_moves, 3, schedule=find("failing_schedule").answer).steps
    assert [step.request.value for step in steps if isinstance(step.request, PUT)][-3:] == [0, 1, 3]
    assert steps[-1].task.name == "caller"


def test_the_fewest_ticks_can_be_reached_by_twelve_chains_of_fifty_steps():
    def ticks(monks):
        chains, tick = [50] * 12, 0
        while any(chains):
            chains.sort(reverse=True)
            chains[:monks] = [max(left - 1, 0) for left in chains[:monks]]
            tick += 1
        return tick

    assert find("fewest_ticks").answer == (ticks(4), ticks(100))


def test_the_model_tees_keep_every_value_when_a_read_empties_its_variable():
    def values(calls, read):
        known = {name: name for name in tasks.VARIABLES}
        for call in calls:
            operands = [read(known, name) for name in call.inputs]
            for place, name in enumerate(call.outputs):
                known[name] = operands[0] if call.task == "tee" else (call.task, place, operands)
            if call.task != "tee":
                yield call.task, operands

    for calls in tasks.call_lists():
        after = insert_tees(calls)
        assert list(values(after, dict.pop)) == list(values(calls, dict.get))
        uses = Counter(name for call in calls for name in call.inputs)
        assert len(after) - len(calls) == sum(count > 1 for count in uses.values())
