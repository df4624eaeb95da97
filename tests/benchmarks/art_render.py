"""The renderer against NumPy and numba."""

import functools
import itertools
import math
import statistics
import time

import numba
import numpy as np

from course import art
from course.art import operators
from course.art.flat import to_pool
from course.art.symbols import Symbol, Tape
from course.timing import best_time
from tests.benchmarks.report import print_table

SIZE = 512
NUMPY = {
    "sinpi": lambda a: np.sin(np.pi * a),
    "cospi": lambda a: np.cos(np.pi * a),
    "*": np.multiply,
    "avg": lambda a, b: (a + b) / 2,
    "thresh": lambda a, b, c, d: np.where(a < b, c, d),
}
SPELLINGS = {
    "x": "x",
    "y": "y",
    "sinpi": "sinpi({})",
    "cospi": "cospi({})",
    "*": "({} * {})",
    "avg": "(({} + {}) / 2)",
    "thresh": "({2} if {0} < {1} else {3})",
}
KERNEL = """
def kernel(size):
    picture = np.empty((size, size), np.uint8)
    for row in range(size):
        y = row / size
        for column in range(size):
            x = column / size
            {body}
            picture[row, column] = np.uint8(np.int32(127.5 + 127.5 * value))
    return picture
"""


def pictures(count):
    """The first seeds whose expressions of depth 8 have 400 to 600 nodes."""
    exprs = (art.generate(8, seed) for seed in itertools.count())
    return list(itertools.islice((expr for expr in exprs if 400 <= expr.size <= 600), count))


def with_numpy(expr):
    """x is a row and y a column, so broadcasting hoists. An array is freed after its last use."""
    steps, pool, values = np.arange(SIZE) / SIZE, art.share(expr), {}
    last_use = {operand: index for index, node in enumerate(pool) for operand in node[1:]}
    for index, (op, *operands) in enumerate(pool):
        leaf = steps[None, :] if op == "x" else steps[:, None]
        values[index] = NUMPY[op](*map(values.get, operands)) if operands else leaf
        for operand in {operand for operand in operands if last_use[operand] == index}:
            del values[operand]
    return (127.5 + 127.5 * np.broadcast_to(values[index], (SIZE, SIZE))).astype(np.uint8)


def nested(expr):
    """One expression, in which a thresh evaluates only the arm that it takes."""
    return SPELLINGS[expr.op].format(*map(nested, expr.args))


def straight(expr):
    """A line for each distinct subtree, which leaves no branch to hinder the vectorizer."""
    names, lines = [], {}
    for op, *operands in to_pool(expr):
        text = SPELLINGS[op].format(*[names[index] for index in operands])
        names.append(lines.setdefault(text, f"v{len(lines)}"))
    return "; ".join(
        [*(f"{name} = {text}" for text, name in lines.items()), f"value = {names[-1]}"]
    )


def polynomial(formula):
    """Our own sine or cosine, step for step, as a function that numba can compile."""
    tape, body = Tape(), []
    result = formula(Symbol("a", tape))
    for destination, sign, (a, b, *arms) in tape.steps:
        text = f"{arms[0]} if {a} {sign} {b} else {arms[1]}" if arms else f"{a} {sign} {b}"
        body.append(f"{destination} = {text}")
    names = {}
    exec("\n    ".join(["def function(a):", *body, f"return {result.name}"]), names)
    return numba.njit(names["function"])


LIBM = {
    "sinpi": numba.njit(lambda a: math.sin(math.pi * a)),
    "cospi": numba.njit(lambda a: math.cos(math.pi * a)),
}
POLYNOMIAL = {"sinpi": polynomial(operators.sinpi), "cospi": polynomial(operators.cospi)}


def with_numba(expr, functions):
    """The faster of the two spellings, and the seconds that numba took to compile it."""
    found = []
    for body in (f"value = {nested(expr)}", straight(expr)):
        names = {"np": np, **functions}
        exec(KERNEL.format(body=body), names)
        start = time.perf_counter()
        kernel = numba.njit("uint8[:, ::1](int64)", error_model="numpy")(names["kernel"])
        seconds = time.perf_counter() - start
        found.append((functools.partial(kernel, SIZE), seconds))
    return min(found, key=lambda pair: best_time(pair[0], 2))


def milliseconds(seconds):
    return f"{1000 * seconds:,.{2 if seconds < 0.01 else 0}f}"


def against_the_libraries(exprs):
    names = ["`art.render`", "NumPy, broadcasting", "numba, libm", "numba, our polynomial"]
    times, compiling, differing = ({name: [] for name in names} for _ in range(3))
    for expr in exprs:
        ways = [
            (functools.partial(art.render, expr, SIZE, threads=1), 0),
            (functools.partial(with_numpy, expr), 0),
            with_numba(expr, LIBM),
            with_numba(expr, POLYNOMIAL),
        ]
        right = art.render_plainly(expr, SIZE)
        for name, (run, seconds) in zip(names, ways, strict=True):
            times[name].append(best_time(run))
            compiling[name].append(seconds)
            differing[name].append(np.mean(run() != right))
    assert not any(differing[names[0]] + differing[names[3]])
    rows = []
    for name in names:
        ratios = sorted(np.divide(times[name], times[names[0]]))
        rows.append(
            [
                name,
                milliseconds(statistics.median(times[name])),
                f"{statistics.median(ratios):.1f}×",
                f"{ratios[0]:.1f}× to {ratios[-1]:.1f}×",
                milliseconds(statistics.median(compiling[name])) if "numba" in name else "",
                f"{np.mean(differing[name]):.3%}",
            ]
        )
    header = ["", "median ms", "our lead, median", "range", "+ ms to compile", "bytes that differ"]
    print_table(header, rows)


def main(tiny):
    against_the_libraries([art.generate(2)] if tiny else pictures(12))
