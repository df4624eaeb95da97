"""Run a student's C in a process of its own, where a crash or a hang cannot hurt the notebook."""

import json
import subprocess
import sys
from collections.abc import Sequence

from course import native
from course.errors import CourseError

SECONDS = 2

# The results are the last line of standard error, after anything that the C prints there.
CHILD = """
import ctypes, json, sys
function = getattr(ctypes.CDLL(sys.argv[1]), sys.argv[2])
function.restype = ctypes.c_bool
results = [function(*row) for row in json.load(sys.stdin)]
print("\\nresults:", json.dumps(results), file=sys.stderr)
"""


def run_isolated(source: str, function: str, rows: Sequence[Sequence[int]]) -> list[bool]:
    """Compile the source, and call its bool function of int arguments on each row."""
    library = native.build(source, ["-O0", "-Werror=return-type"])
    try:
        child = subprocess.run(
            [sys.executable, "-I", "-S", "-c", CHILD, library, function],
            input=json.dumps(rows).encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise CourseError(f"the C was stopped after {SECONDS} seconds; does it loop?") from None
    if b"AttributeError" in child.stderr:
        raise CourseError(f"the C must define the function {function}, and not as static")
    _, finished, results = child.stderr.rpartition(b"\nresults:")
    if child.returncode != 0 or not finished:
        reason = child.stderr.decode(errors="replace").strip().rpartition(": ")[2]
        raise CourseError(f"the C crashed ({reason or f'exit status {child.returncode}'})")
    return list(json.loads(results))
