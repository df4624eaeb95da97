"""What a user waits for, on input of the usual size and of ten times that."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import nbformat

import course
from course import bytecode, mini, ssa
from course.classroom import lessons
from course.classroom.running import run_lesson
from course.exercises import check
from course.exercises.catalogue import all_exercises
from course.timing import best_time, duration
from tests.benchmarks.report import once, print_table, puzzle
from tests.bytecode.shapes import project


def command(*arguments):
    run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
    return duration(best_time(run, 2))


def extremes(times):
    ordered = sorted(times, key=times.get)
    median, worst = times[ordered[len(ordered) // 2]], ordered[-1]
    return f"median {duration(median)}; slowest {duration(times[worst])} ({worst})"


def main(tiny):
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, "usual.txt"), Path(scratch, "large.txt")][: 2 - tiny]
        for file, content in zip(files, [puzzle(tiny), course.generate(5500, 2000)], strict=False):
            file.write_text(str(content))
        options = {"solve": [], "optimize": [], "draw": ["-o", f"{scratch}/a.svg", "--overwrite"]}
        rows = [
            [f"`course {name}`", *(command("-m", "course", name, file, *more) for file in files)]
            for name, more in options.items()
        ]
    programs = [mini.parse(project(size)) for size in (8, 80)[: 2 - tiny]]
    rows.append(["`mini.optimize`", *(duration(once(mini.optimize, p)) for p in programs)])
    for name, optimize in {"bytecode": bytecode.optimize, "ssa": ssa.optimize}.items():
        codes = map(bytecode.lower, programs)
        rows.append([f"`{name}.optimize`", *(duration(once(optimize, code)) for code in codes)])
    print_table(["", "usual size", "ten times that"], rows)

    few = slice(1 if tiny else None)
    checks = {e.name: once(check, e, e.answer) for e in list(all_exercises())[few]}
    notebooks = {p.stem: once(run_lesson, nbformat.read(p, 4)) for p in lessons.notebooks()[few]}
    rows = [
        ["`import course`, with Python's start", command("-c", "import course")],
        ["`check`, on a right answer", extremes(checks)],
        ["a notebook, with its kernel's start", extremes(notebooks)],
    ]
    print_table(["", "time"], rows)
