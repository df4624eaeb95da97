"""What the benchmarks share."""

import os
import time
from pathlib import Path

import course


def print_table(header, rows):
    """A Markdown table, ready for the benchmark page."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def once(function, *arguments):
    """The seconds that one call takes."""
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def puzzle(tiny):
    """The first real input, if COURSE_REAL_INPUTS names a folder of them, or else one like it."""
    if tiny or not (folder := os.environ.get("COURSE_REAL_INPUTS")):
        return course.example() if tiny else course.generate(seed=11)
    return course.load(min(Path(folder).glob("*.txt")))
