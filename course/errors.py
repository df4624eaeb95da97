"""The errors that input can cause, and the wording that they share."""

import difflib
import math
from collections.abc import Iterable
from numbers import Integral


class CourseError(Exception):
    """The base of every error that input can cause. Its message is written for a student."""


class LimitError(CourseError):
    """The work was refused or given up, because it would pass a stated limit."""


class SourceError(CourseError):
    """A mistake at one place in a source text. Lines and columns count from 1."""

    def __init__(self, message: str, text: str, line: int, column: int) -> None:
        super().__init__(message, text, line, column)
        self.message, self.text, self.line, self.column = message, text, line, column

    @classmethod
    def at(cls, message: str, text: str, offset: int) -> "SourceError":
        """The error for the character `text[offset]`."""
        line_start = text.rfind("\n", 0, offset) + 1
        return cls(message, text, text.count("\n", 0, offset) + 1, offset - line_start + 1)

    def __str__(self) -> str:
        line = "".join(self.text.split("\n")[self.line - 1 : self.line])
        start = max(0, self.column - 60)  # of a very long line, show the part that matters
        shown = "".join(c if c.isprintable() else " " for c in line[start : start + 100])
        caret = " " * (self.column - 1 - start) + "^"
        return f"line {self.line}, column {self.column}: {self.message}\n    {shown}\n    {caret}"

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows: the mistake, without a tour of the parser's call stack."""
        return [f"SourceError: {self}"]


def require_whole(name: str, value: object, least: int = 0, most: float = math.inf) -> int:
    """An argument that must be a whole number, Python's or NumPy's, within its limits."""
    if isinstance(value, float) and value.is_integer():  # people write a large limit as 1e8
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise CourseError(f"{name} must be a whole number, {least} or more, not {brief(value)}")
    if int(value) > most:
        raise LimitError(f"{name} is {brief(value)}, and the limit is {most:,}")
    return int(value)


def require_seconds(value: object) -> float:
    """An argument that must be a length of time."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1_000_000:
        raise CourseError(f"seconds must be above 0 and at most 1,000,000, not {brief(value)}")
    return float(value)


def brief(value: object, width: int = 40) -> str:
    """A value, cut short to fit in a message or a picture."""
    try:
        text = spell(value)
    except RecursionError:
        text = f"<a deeply nested {type(value).__name__}>"
    return text if len(text) <= width else text[: width - 1] + "…"


def spell(value: object) -> str:
    """A value's repr. Python refuses to write a huge number in decimal, so that is in hex."""
    if isinstance(value, int) and value.bit_length() > 10_000:
        return hex(value)
    try:
        return repr(value)
    except ValueError:
        if not isinstance(value, list | tuple):
            raise
        return f"{type(value).__name__}({', '.join(map(spell, value))})"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A message's ending that suggests the known name nearest to `name`, if any is near."""
    spellings = {other[:50].lower(): other for other in known}
    near = difflib.get_close_matches(name[:50].lower(), spellings, n=1, cutoff=0.5)
    return f"; did you mean '{spellings[near[0]]}'?" if near else ""


def plural(count: int, noun: str) -> str:
    """'1 rule', '1,200 rules', '2 passes'."""
    ending = "" if count == 1 else "es" if noun.endswith(("s", "x", "ch")) else "s"
    return f"{count:,} {noun}{ending}"


def listed(words: Iterable[str]) -> str:
    """'x', 'x and m', 'x, m and a'."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
