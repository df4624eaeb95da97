"""What a user waits for: python -m tests.benchmarks.interfaces [INPUT]"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import nbformat

import course
from course.classroom import lessons
from course.classroom.site import run_lesson
from course.exercises import check
from course.exercises.catalogue import all_exercises
from course.timing import best_time, duration
from tests.benchmarks.report import print_table


def once(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def command(*arguments):
    run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
    return duration(best_time(run, 3))


def peak_memory(path):
    text = path.read_text()
    tracemalloc.start()
    puzzle = course.parse(text)
    course.counterexample(puzzle.system, course.optimize(puzzle.system))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def extremes(times):
    ordered = sorted(times, key=times.get)
    worst = ", ".join(f"{name} {duration(times[name])}" for name in ordered[:-4:-1])
    return f"median {duration(times[ordered[len(ordered) // 2]])}; slowest: {worst}"


def main(folder):
    files = [folder / "usual.txt", folder / "large.txt"]
    files[0].write_text(str(course.load(sys.argv[1]) if sys.argv[1:] else course.generate()))
    files[1].write_text(str(course.generate(5500, 2000)))
    options = {
        "solve": [],
        "optimize": [],
        "emit": [],
        "draw": ["-o", folder / "a.svg", "--overwrite"],
    }
    rows = [
        [f"`course {name}`", *(command("-m", "course", name, file, *more) for file in files)]
        for name, more in options.items()
    ]
    rows.append(["memory to parse, optimize and prove", *map(peak_memory, files)])
    print_table(["", "a full-size input", "ten times that"], rows)

    checks = {e.name: once(check, e, e.answer) for e in all_exercises()}
    notebooks = {p.stem: once(run_lesson, nbformat.read(p, 4)) for p in lessons.notebooks()}
    rows = [
        ["`import course`, with Python's start", command("-c", "import course")],
        ["`check`, on a right answer", extremes(checks)],
        ["a notebook, with its kernel's start", extremes(notebooks)],
        ["`course export`", command("-m", "course", "export", folder / "site", "--overwrite")],
    ]
    print_table(["", "time"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
