"""The bytecode optimizer: length, and instructions executed beside CPython's."""

import io
import sys
from functools import partial
from statistics import geometric_mean

from course import bytecode, mini, ssa
from tests.benchmarks.report import print_table
from tests.bytecode.support import all_examples


def cpython_steps(text):
    """The instructions that this CPython executes for a program, as its tracer reports them."""
    steps = 0

    def tracer(frame, event, argument):
        nonlocal steps
        frame.f_trace_opcodes = True
        steps += event == "opcode"
        return tracer

    code, names = compile(text, "program", "exec"), {"print": partial(print, file=io.StringIO())}
    sys.settrace(tracer)
    try:
        exec(code, names)
    finally:
        sys.settrace(None)
    return steps


def figures(texts, optimize):
    naive = [bytecode.lower(mini.parse(text)) for text in texts]
    codes = list(map(optimize, naive))
    length = geometric_mean(len(new) / len(old) for new, old in zip(codes, naive, strict=True))
    ratios = [bytecode.run(c).steps / cpython_steps(t) for c, t in zip(codes, texts, strict=True)]
    return f"{1 - length:.1%}", f"{geometric_mean(ratios):.3f}", f"{max(ratios):.2f}"


def main(tiny):
    texts = list(all_examples().values())
    groups = {"examples": texts[:20], "written after tuning": texts[20:]}
    ways = {
        "naive": lambda code: code,
        "peephole rules": bytecode.peephole,
        "`bytecode.optimize`": bytecode.optimize,
        "`ssa.optimize`": ssa.optimize,
    }
    rows = [
        [f"{len(group)} {title}", way, *figures(group[1:2] if tiny else group, optimize)]
        for title, group in groups.items()
        for way, optimize in ways.items()
    ]
    print_table(["Programs", "Code", "shorter by", "instructions over CPython's", "worst"], rows)
