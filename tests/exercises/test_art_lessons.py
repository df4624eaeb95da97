import itertools
import math

import numpy as np
import pytest

from course import art
from course.exercises import fast_pictures, flat_trees
from course.exercises.catalogue import find
from course.terms import subterms
from tests.art.test_language import LIBM
from tests.exercises.support import assert_judged, mutant


def test_flat_trees():
    compile_to_stack, machine = flat_trees.compile_to_stack, flat_trees.stack_machine
    wrong = {
        "pool_by_hand": [
            (art.to_pool(art.parse(flat_trees.TARGET)), "8 nodes"),
            ([*flat_trees.FIVE_NODES[:4], ("thresh", 0, 1, 2, 3)], "stands for `thresh(x, y"),
            (["x", "y"], "comma"),
        ],
        "compile_to_stack": [
            (mutant(compile_to_stack, "*program, expr.op", "expr.op, *program"), "cannot run"),
            (mutant(compile_to_stack, "in expr.args", "in expr.args[::-1]"), "computes"),
        ],
        "stack_machine": [
            (mutant(machine, "reversed(operands)", "operands"), "thresh"),
            (mutant(machine, "stack.pop() for", "stack.pop(0) for"), "smallest case"),
        ],
        "stack_overflow": [
            ("thresh(thresh(x, x, x, x), x, x, x)", "room for 4"),
            ("thresh(x, x, x, thresh(x, x, x, x * x))", "depth is 3"),
        ],
        "fastest_to_evaluate": [("stack", "as few nodes"), ("pool", "Answer")],
    }
    assert_judged(flat_trees, wrong)


def test_fast_pictures():
    prune, distance = fast_pictures.prune, fast_pictures.distance_operator
    wrong = {
        "left_per_pixel": [(3, "y * y"), (6, "all of them")],
        "ends_trap": [
            ((0, 0.5), "is right"),
            ((0.75, 0.25), "in that order"),
            ((0, 2), "two numbers"),
        ],
        "prune": [
            (mutant(prune, "a.high < b.low", "a.high <= b.low"), "changes the value"),
            (mutant(prune, "a.high < b.low", "a.low < b.low"), "changes the value"),
            (mutant(prune, "a.low >= b.high", "a.low > b.high"), "leaves a thresh"),
            (mutant(prune, "prune(arg, xs, ys) for", "arg for"), "leaves a thresh"),
        ],
        "distance_operator": [
            (mutant(distance, "value, bounds)", "value)"), "wider"),
            (mutant(distance, "abs(a - b) - 1", "abs(a - b)"), "between -1 and 1"),
            (mutant(distance, "abs(a - b) - 1", "max(a - b, b - a) - 1"), "maximum(a, b)"),
            (mutant(distance, "maximum(-low, high)", "high"), "must hold every value"),
        ],
    }
    assert_judged(fast_pictures, wrong)


def in_cpython(expr, x, y):
    return eval(str(expr), {**LIBM, "x": x, "y": y})


def test_the_model_compiler_and_machine_agree_with_cpython():
    for expr in flat_trees.expressions():
        value = flat_trees.stack_machine(flat_trees.compile_to_stack(expr), 0.31, -0.77)
        assert value == pytest.approx(in_cpython(expr, 0.31, -0.77), abs=1e-9)


def test_the_model_pool_spells_its_target():
    texts = []
    for op, *operands in find("pool_by_hand").answer:
        parts = [texts[index] for index in operands]
        texts.append(
            " * ".join(parts) if op == "*" else f"{op}({', '.join(parts)})" if parts else op
        )
    assert texts[-1] == flat_trees.TARGET


def test_the_model_overflow_needs_seven_places():
    def needs(expr):
        return max([1, *(waiting + needs(arg) for waiting, arg in enumerate(expr.args))])

    assert needs(art.parse(find("stack_overflow").answer)) == 7


def test_the_predictions_agree_with_the_renderer():
    plain = {"share": False, "hoist": False, "batch": False, "prune": False}
    expr = art.parse("avg(sinpi(cospi(x)), y) * cospi(y * y)")
    per_pixel = art.work(expr, **plain | {"hoist": True}).mean()
    assert round(per_pixel) == find("left_per_pixel").answer
    deep = art.generate(10, seed=1)
    visited, in_stack = (
        art.work(deep, 16, **plain).mean(),
        sum(bool(n.args) for n in subterms(deep)),
    )
    assert find("fastest_to_evaluate").answer == ("tree" if visited < in_stack else "stack")


def test_the_model_trap_holds_a_higher_sine_than_its_ends():
    low, high = find("ends_trap").answer
    sines = [math.sin(math.pi * a) for a in np.linspace(low, high, 11)]
    assert max(sines) > max(sines[0], sines[-1]) + 0.1


def test_the_model_prune_keeps_the_values_that_cpython_finds():
    dice = np.random.default_rng(0)
    for seed in range(100):
        expr, corner = art.generate(4, 1000 + seed), dice.uniform(-1, 0.8, 2)
        xs, ys = (art.Interval(low, low + 0.2) for low in corner)
        pruned = fast_pictures.prune(expr, xs, ys)
        for x, y in corner + dice.uniform(0, 0.2, (4, 2)):
            assert in_cpython(pruned, x, y) == in_cpython(expr, x, y)


def test_the_model_distance_has_the_bounds_that_enumeration_finds():
    operator = fast_pictures.distance_operator()
    ranges = [range(a, b + 1) for a, b in itertools.combinations_with_replacement(range(-4, 5), 2)]
    for one, other in itertools.product(ranges, repeat=2):
        values = [math.dist([a / 4], [b / 4]) - 1 for a in one for b in other]
        intervals = [art.Interval(each[0] / 4, each[-1] / 4) for each in (one, other)]
        assert operator.bounds(*intervals) == (min(values), max(values))
        assert operator.value(one[0] / 4, other[0] / 4) == values[0]
