"""One process for the C of many programs, since starting one takes longer than all the rest."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from course import native
from course.errors import CourseError
from course.jit import Outcome
from course.jit.border import FLAGS, RUNTIME
from course.jit.emitter import Translation

SERVER = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
from course.jit.apart import attempts
replies, sys.stdout, reply = sys.stdout.buffer, sys.stderr, "ready"
while True:
    pickle.dump(reply, replies)
    replies.flush()
    (reply,) = attempts(*pickle.load(sys.stdin.buffer))
"""


def build(translation: Translation) -> Path:
    return native.build(RUNTIME + translation.text, FLAGS)


class Apart(ExitStack):
    """Runs C in a process that starts when it is needed, and lasts until `close`."""

    child: Any = None

    def run(self, translation: Translation, inputs: Mapping[str, Any], seconds: float) -> Outcome:
        """A run that loses its bet has no output: nothing here falls back."""
        build(translation)  # here, to report the C compiler's complaints
        if not self.child or self.child.returncode is not None:
            command, pipe = [sys.executable, "-I", "-c", SERVER], subprocess.PIPE
            child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            self.child = self.enter_context(child)
            self.callback(child.kill)
            self._ask(sys.path)
        timer = threading.Timer(seconds, self.child.kill)
        timer.start()
        try:
            return Outcome(*self._ask((translation, [inputs])))
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            if timer.finished.is_set():
                raise CourseError(f"the C was stopped after {seconds:g} seconds") from None
            raise CourseError("the C crashed") from None
        finally:
            timer.cancel()

    def _ask(self, question: object) -> Any:
        pickle.dump(question, self.child.stdin)
        self.child.stdin.flush()
        return pickle.load(self.child.stdout)
