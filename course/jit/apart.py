"""Run C that may be wrong in a process of its own, where a crash or a hang harms nothing."""

import copy
import pickle
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from course import native
from course.bytecode import MAIN
from course.errors import CourseError
from course.jit.border import FLAGS, RUNTIME, Library, Lost
from course.jit.emitter import Translation
from course.mini import RunLimit

CHILD = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from course.jit.apart import attempts
results = attempts(*pickle.load(sys.stdin.buffer))
sys.stdout.buffer.write(pickle.dumps(results))
"""


class Outcome(NamedTuple):
    """What a whole program printed, and how it ran."""

    output: str
    fallback: str | None  # why the bet was lost, or None if the C ran to the end
    seconds: float  # of the processor's time, in the C

    def __repr__(self) -> str:
        note = f"\n<run by CPython, since {self.fallback}>" if self.fallback else ""
        return (self.output.removesuffix("\n") or "<no output>") + note


def attempts(translation: Translation, cases: Sequence[Mapping[str, Any]]) -> list[Outcome]:
    """Run the C on each choice of inputs. Where it loses the bet, there is no output."""
    library, outcomes = Library(translation), []
    for inputs in cases:
        variables, began = copy.deepcopy(dict(inputs)), time.thread_time()
        try:
            (_, output), why = library.call(MAIN, (), variables), None
        except Lost as lost:
            output, why = "", str(lost)
        outcomes.append(Outcome(output, why, time.thread_time() - began))
    return outcomes


def attempts_apart(
    translation: Translation, cases: Sequence[Mapping[str, Any]], seconds: float = 10
) -> list[Outcome]:
    """The same, in another process."""
    native.build(RUNTIME + translation.text, FLAGS)  # here, to report the C compiler's complaints
    work = pickle.dumps(sys.path) + pickle.dumps((translation, cases))
    try:
        command = [sys.executable, "-I", "-c", CHILD]
        child = subprocess.run(command, input=work, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise RunLimit(f"the C was stopped after {seconds:g} seconds; does it loop?") from None
    if child.returncode:
        last = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CourseError(f"the C crashed ({last or f'exit status {child.returncode}'})")
    return list(pickle.loads(child.stdout))
