"""The judge: how many of the built-in passes' steps it proves, and how soon."""

import time
from collections import Counter
from statistics import median

from course import bytecode, mini, ssa
from course.bytecode.judging import judge, judge_trees
from tests.benchmarks.report import print_table
from tests.bytecode.support import all_examples


def changes(trace):
    return [(step.before, step.after) for step in trace if step.changed]


def in_ssa(program):
    built = ssa.build(code := bytecode.lower(program))
    steps = changes(trace := bytecode.trace(built, ssa.PASSES))
    return [(code, built), *steps, (trace[-1].after, ssa.leave(trace[-1].after))]


WAYS = {
    "bytecode passes": (judge, lambda program: changes(bytecode.trace(bytecode.lower(program)))),
    "SSA: in, passes, out": (judge, in_ssa),
    "Mini's passes": (judge_trees, lambda program: changes(mini.trace(program))),
    "`optimize` as one step": (
        judge,
        lambda p: [(code := bytecode.lower(p), bytecode.optimize(code))],
    ),
}


def figures(its_judge, pairs):
    verdicts, times = Counter(), []
    for before, after in pairs:
        start = time.process_time()
        verdicts[its_judge(before, after).status] += 1
        times.append(1000 * (time.process_time() - start))
    assert not verdicts["refuted"]
    share = f"{verdicts['proved']} ({verdicts['proved'] / len(pairs):.1%})"
    return len(pairs), share, f"{median(times):.0f}", f"{max(times):,.0f}"


def main(tiny):
    groups = {
        "examples": list(map(mini.parse, all_examples().values())),
        "classics": list(mini.classics().values()),
        "generated": [mini.generate(seed) for seed in range(100, 110)],
    }
    rows = []
    for title, programs in [("example", [mini.example()])] if tiny else groups.items():
        for way, (its_judge, steps_of) in WAYS.items():
            if pairs := [pair for program in programs for pair in steps_of(program)]:
                rows.append([f"{len(programs)} {title}", way, *figures(its_judge, pairs)])
    print_table(["Programs", "Steps of", "steps", "proved", "median, ms", "worst, ms"], rows)
