"""Running a student's Python: stop it if it never ends, hold its output, and find its bad line."""

import builtins
import ctypes
import os
import site
import sys
import sysconfig
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from types import SimpleNamespace

from course.errors import LimitError

LIBRARIES = (
    os.path.dirname(__file__) + os.sep,
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
)

# The functions in which a thread waits for a person: at a prompt, in pdb, in JupyterLab's debugger.
PAUSES = {"held_output.<locals>.ask", "Kernel.raw_input", "Pdb.interaction", "PyDB.do_wait_suspend"}
KEPT_CHARACTERS = 10_000


def _quote(frames: Iterable[traceback.FrameSummary]) -> str:
    for frame in frames:
        if frame.line and not frame.filename.startswith(LIBRARIES):
            return f"\n  in {frame.name}, line {frame.lineno}:\n    {frame.line}"
    return ""


def student_line(error: BaseException) -> str:
    """A message's ending that quotes the last line before `error` that is not a library's."""
    return _quote(reversed(traceback.extract_tb(error.__traceback__)))


def definition_line(function: object) -> str:
    """A message's ending that quotes the first line of a function, unless it is a library's."""
    if (code := getattr(function, "__code__", None)) is None:
        return ""
    return _quote([traceback.FrameSummary(code.co_filename, code.co_firstlineno, code.co_name)])


def describe(error: BaseException) -> str:
    """An exception's type and message, and the student's line that caused it."""
    return f"{type(error).__name__}: {error}{student_line(error)}"


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextmanager
def no_exit() -> Iterator[None]:
    """Make an ordinary error of `sys.exit()`, and of the `exit()` that shuts a kernel down."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    try:
        with (
            _replaced(shell, "ask_exit", sys.exit) if hasattr(shell, "ask_exit") else nullcontext()
        ):
            yield
    except SystemExit as stop:
        error = RuntimeError("exit() would end Python itself; to leave a function, use return")
        raise error.with_traceback(stop.__traceback__) from None


@contextmanager
def held_output() -> Iterator[SimpleNamespace]:
    """Keep the end of all that is printed in `.text`, and show it only before a prompt.

    The streams are changed, not replaced, since a logger or a debugger keeps the one it first saw.
    """
    held, show, read = SimpleNamespace(text=""), sys.stdout.write, builtins.input

    def hold(text: str) -> int:
        held.text = (held.text + text)[-KEPT_CHARACTERS:]
        return len(text)

    def ask(prompt: object = "") -> str:
        with _replaced(sys.stdout, "write", show):
            show(held.text)
            held.text = ""
            return read(prompt)

    with (
        _replaced(sys.stdout, "write", hold),
        _replaced(sys.stderr, "write", hold),
        _replaced(builtins, "input", ask),
    ):
        yield held


class _OutOfTime(BaseException):
    """Not an Exception, so that an `except Exception` inside the endless loop lets it through."""


def raise_in(thread: threading.Thread, exception: type[BaseException]) -> None:
    """Have the interpreter raise an exception in another thread, at its next line of Python."""
    identity = ctypes.c_ulong(thread.ident or 0)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, ctypes.py_object(exception))


def _is_paused(thread: threading.Thread) -> bool:
    stack = traceback.walk_stack(sys._current_frames()[thread.ident or 0])
    return any(frame.f_code.co_qualname in PAUSES for frame, _ in stack)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise LimitError if the Python code in the `with` block runs for longer than this.

    A signal would do only on Unix and in the main thread, and widgets may run in another.
    So a second thread asks the interpreter to raise an exception in this one, again and again
    in case a bare `except` swallows it. Time spent waiting for a person does not count.
    """
    watched, finished = threading.current_thread(), threading.Event()

    def watch() -> None:
        left, last = seconds, time.monotonic()
        while not finished.wait(min(left, 0.05) if left > 0 else 0.2):
            now = time.monotonic()
            if not _is_paused(watched) and (left := left - (now - last)) <= 0:
                raise_in(watched, _OutOfTime)
            last = now

    watcher = threading.Thread(target=watch, daemon=True)
    vars(watcher)["pydev_do_not_trace"] = True  # or a debugger pauses it too, and it sees no pause
    watcher.start()
    try:
        try:
            with no_exit():
                yield
        finally:
            finished.set()
            watcher.join()
    except _OutOfTime as error:
        message = f"stopped after {seconds:g} seconds; is there an endless loop?"
        notes = getattr(error, "__notes__", [])
        raise LimitError("\n".join([message + student_line(error), *notes])) from None
