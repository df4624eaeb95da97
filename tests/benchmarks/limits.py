"""How long a costly job takes just under each limit on size, and how long a refusal takes."""

import course
from course import abbey, art, bytecode, mini
from course.errors import CourseError
from course.timing import duration
from tests import shapes
from tests.benchmarks.report import once, print_table
from tests.bytecode import shapes as scripts
from tests.mini.shapes import SHAPES


def workflows(shape, passes=course.PASSES):
    return lambda size: course.optimize(course.parse(shape(size)).system, passes)


def tree_passes(shape):
    return lambda size: mini.optimize(mini.parse(SHAPES[shape](size)))


def bytecode_passes(shape):
    return lambda size: bytecode.optimize(bytecode.lower(mini.parse(shape(size))))


def counting(run):
    return lambda turns: run(mini.parse(f"x = 0\nfor i in range({turns}):\n    x += i"))


def on_the_machine(program):
    return bytecode.run(bytecode.lower(program))


def tasks(calls):
    return abbey.compile_tasks("def f(n: int):\n" + "    f(n)\n" * calls)


# A job, a size within its limit, and one past it.
JOBS = {
    "workflows: a tree": (workflows(shapes.tree), 10_000, 10_001),
    "workflows: a round for each": (
        workflows(shapes.collapsing_chain, course.BASIC_PASSES),
        990,
        1_010,
    ),
    "Mini: a chain of constants": (tree_passes("a chain of constants"), 6_000, 6_300),
    "Mini: a round for each line": (tree_passes("a chain through rules"), 190, 210),
    "Mini: steps of a run": (counting(mini.run), 4_999_000, 5_000_000),
    "bytecode: a long script": (bytecode_passes(scripts.project), 130, 135),
    "bytecode: all values live at once": (bytecode_passes(scripts.crowded), 410, 420),
    "bytecode: steps of a run": (counting(on_the_machine), 620_000, 630_000),
    "art: the deepest picture": (lambda depth: art.render(art.generate(depth)), 14, 15),
    "tasks: calls in a row": (tasks, 3_333, 3_334),
}


def refusal(job, size):
    try:
        job(size)
    except CourseError:
        return
    raise AssertionError(f"a size of {size} was not refused")


def main(tiny):
    rows = []
    for name, (job, within, beyond) in JOBS.items():
        size = 5 if tiny else within
        refused = "" if tiny else duration(once(refusal, job, beyond))
        rows.append([name, f"{size:,}", duration(once(job, size)), refused])
    print_table(["Job", "size", "time", "refusal"], rows)
