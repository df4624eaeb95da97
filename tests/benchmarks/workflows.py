"""The workflow compiler's native code, beside gcc and numba."""

import os
from functools import partial
from unittest.mock import patch

import numba
import numpy as np

import course
from course import native
from course.timing import best_time, duration
from tests.benchmarks.report import print_table, puzzle

# The article's function, in the loops that give it the best chance: no checks, nothing to copy.
PEER_LOOPS = """
void verdicts(const int *p, long n, bool *out) {
    for (long i = 0; i < n; i++, p += 4) out[i] = accepts(p[0], p[1], p[2], p[3]);
}
"""
PEER = "article's goto C, gcc -O3 -march=native"


def article(system):
    source = "static _Bool accepts(int, int, int, int);\n" + course.to_c(system) + PEER_LOOPS
    flags = ["-O3", "-march=native"]
    with patch.dict(os.environ, CC="gcc"):
        library = native.load(source, "void verdicts(void*, long, void*);", flags)
    address = native.ffi.from_buffer

    def accepts(parts):
        out = np.empty(len(parts), bool)
        library.verdicts(address(parts), len(parts), address(out))
        return out

    return accepts


def with_numba(system):
    """The tree as nested conditional expressions, which is how one writes it without goto."""

    def expression(name):
        if name not in system:
            return str(name == "A")
        tests = "".join(
            f"{expression(r.target)} if {r.condition} else " for r in system[name].rules
        )
        return f"({tests}{expression(system[name].default)})"

    decide = numba.njit(eval(f"lambda x, m, a, s: {expression('in')}"))

    @numba.njit
    def accepts(parts):
        out = np.empty(len(parts), np.bool_)
        for i in range(len(parts)):
            out[i] = decide(parts[i, 0], parts[i, 1], parts[i, 2], parts[i, 3])
        return out

    return accepts


def ours(system, backend, threads=1):
    return partial(course.compile_system(system, backend).accepts, threads=threads)


def main(tiny):
    system = puzzle(tiny).system
    basic, best = course.optimize(system, course.BASIC_PASSES), course.optimize(system)
    ways = {
        PEER: article(basic),
        "numba": with_numba(best),
        "our `goto`": ours(best, "goto"),
        "our tables": ours(best, "table"),
        f"our tables, {native.cores()} threads": ours(best, "table", threads=None),
    }
    chance = np.random.default_rng(1)
    uniform = chance.integers(1, 4001, (2_000 if tiny else 2_000_000, 4), np.int32)
    skewed = np.where(chance.random((len(uniform), 1)) < 0.95, uniform[0], uniform)
    inputs = {"1 part": uniform[:1], "200": uniform[:200], "2M": uniform, "2M skewed": skewed}
    expected = [course.accepts(system, part) for part in uniform[:2_000].tolist()]
    times = {}
    for name, accepts in ways.items():
        assert accepts(uniform[:2_000]).tolist() == expected, name
        times[name] = [best_time(partial(accepts, p), 9) / len(p) for p in inputs.values()]
    rows = [
        [name, *(f"{duration(t)} ({p / t:.1f}×)" for t, p in zip(row, times[PEER], strict=True))]
        for name, row in times.items()
    ]
    print_table(["Time a part", *inputs], rows)
