"""`mini.run` beside CPython, on the classics."""

from functools import partial
from statistics import geometric_mean

from course import mini
from course.timing import best_time
from tests.benchmarks.report import print_table

STEPS = 100_000


def large_enough(program, steps):
    """An input at which the program takes at least so many steps."""
    n = 4
    while mini.run(program, {"n": n}).steps < steps:
        n += 1 + n // 4
    return n


def main(tiny):
    ratios = {}
    for name, program in mini.classics().items():
        inputs = {"n": large_enough(program, 1 if tiny else STEPS)}
        code = compile(mini.example_text(name), name, "exec")
        theirs = best_time(partial(exec, code, {**inputs, "print": lambda *_, **__: None}))
        ratios[name] = best_time(partial(mini.run, program, inputs)) / theirs
    best, *_, worst = sorted(ratios, key=ratios.get)
    ends = (f"{ratios[name]:.1f}× ({name})" for name in (best, worst))
    row = ["`mini.run` over CPython", f"{geometric_mean(ratios.values()):.1f}×", *ends]
    print_table(["Time", "geometric mean", "best", "worst"], [row])
