"""Size, instructions executed and optimization time: python -m tests.benchmarks.bytecode"""

import io
import platform
import sys
import time
from functools import partial
from importlib import resources
from statistics import geometric_mean

from course.bytecode.rules import as_term

from course import bytecode, mini
from course.bytecode.analyses import LIVENESS
from course.mini.testing.samples import example_names
from course.timing import duration
from course.views import explorer
from course.views.bytecode.machine import MAX_STEPS, machine_stepper
from course.views.bytecode.solver import solver_stepper
from tests.benchmarks.report import print_table
from tests.bytecode import shapes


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


def optimizing_time(program, repeats):
    """At best. Each try starts with fresh code and empty caches."""
    times = []
    for _ in range(repeats):
        as_term.cache_clear()
        bytecode.peephole.candidates.cache_clear()
        code, start = bytecode.lower(program), time.process_time()
        bytecode.optimize(code)
        times.append(time.process_time() - start)
    return min(times)


def figures(text):
    program = mini.parse(text)
    naive = bytecode.lower(program)
    peeped, best = bytecode.optimize(naive, [bytecode.peephole]), bytecode.optimize(naive)
    theirs = cpython_steps(text)
    lengths = [len(peeped) / len(naive), len(best) / len(naive)]
    steps = [bytecode.run(code).steps / theirs for code in (naive, peeped, best)]
    return [len(naive), *lengths, theirs, *steps, optimizing_time(program, 3)]


def report(title, texts):
    rows = {name: figures(text) for name, text in texts.items()}
    rows["**geometric mean**"] = [geometric_mean(each) for each in zip(*rows.values(), strict=True)]
    shorter, ratio, count = (lambda x: f"{1 - x:.1%}"), "{:.3f}".format, "{:,.0f}".format
    forms = [count, shorter, shorter, count, ratio, ratio, ratio, duration]
    header = [title, "naive length", "shorter: peephole", "shorter: all", "CPython executes"]
    header += ["ratio: naive", "ratio: peephole", "ratio: all", "time to optimize"]
    cells = [[name, *(f(x) for f, x in zip(forms, row, strict=True))] for name, row in rows.items()]
    print_table(header, cells)


def without_each_pass(texts):
    naive = [bytecode.lower(mini.parse(text)) for text in texts]
    theirs, rows = list(map(cpython_steps, texts)), []
    for left_out in [None, *bytecode.LANGUAGE.all_passes]:
        chosen = [each for each in bytecode.LANGUAGE.all_passes if each is not left_out]
        codes = [bytecode.optimize(code, chosen) for code in naive]
        length = geometric_mean(len(a) / len(b) for a, b in zip(codes, naive, strict=True))
        steps = geometric_mean(
            bytecode.run(c).steps / n for c, n in zip(codes, theirs, strict=True)
        )
        rows.append([getattr(left_out, "__name__", "nothing"), f"{1 - length:.1%}", f"{steps:.3f}"])
    print_table(["Left out", "shorter", "ratio"], rows)


def scaling():
    rows = []
    for shape in shapes.SHAPES:
        sizes = (20, 275 if shape is shapes.shifting else 200)  # its loop has a fixed part
        programs = [mini.parse(shape(size)) for size in sizes]
        small, large = (len(bytecode.lower(program)) for program in programs)
        quick, slow = (optimizing_time(program, 3) for program in programs)
        growth = [f"{large / small:.1f}×", f"{slow / quick:.1f}×"]
        rows.append([shape.__name__, f"{small:,}", duration(quick), duration(slow), *growth])
    print_table(["Shape", "instructions", "time", "time, larger", "code grows", "time grows"], rows)


def widgets():
    """The kernel's share of a click. The browser's comes on top."""

    def cost(action):
        start = time.process_time()
        action()
        return duration(time.process_time() - start)

    rows = []
    for name in ("newton", "mandelbrot"):
        code = bytecode.lower(mini.example(name))
        machine = machine_stepper(code, start=MAX_STEPS)
        solver, passes = solver_stepper(code.functions[0], LIVENESS), explorer(code)
        box = passes.passes.rows[3][1].children[1]
        clicks = [machine.stepper.previous, solver.stepper.next, passes.stepper.next]
        toggle = partial(setattr, box, "value", False)
        rows.append([name, *(cost(button.click) for button in clicks), cost(toggle)])
    print_table(
        ["Widgets on", "machine step", "solver step", "explorer step", "toggle a pass"], rows
    )


def main():
    print(f"CPython {platform.python_version()}\n")
    examples = {name: mini.example_text(name) for name in example_names()}
    files = sorted(resources.files("course").joinpath("programs/bytecode").iterdir(), key=str)
    later = {f.name[:-5]: f.read_text(encoding="utf-8") for f in files if f.name.endswith(".mini")}
    report("Example", examples)
    report("Written after tuning", later)
    without_each_pass([*examples.values(), *later.values()])
    scaling()
    widgets()


if __name__ == "__main__":
    main()
