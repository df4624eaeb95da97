"""Values that remember whether they were changed, and the loop that runs to a fixed point."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from course.errors import CourseError

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Edit(Generic[T]):
    """A value and a flag: dirty if something changed it on the way here, clean if not."""

    value: T
    dirty: bool = False

    def __repr__(self) -> str:
        return f"{'Dirty' if self.dirty else 'Clean'}({self.value!r})"

    def map(self, function: Callable[[T], U]) -> "Edit[U]":
        """Apply a plain function to the value, and keep the flag."""
        return Edit(function(self.value), self.dirty)

    def then(self, step: "Callable[[T], Edit[U]]") -> "Edit[U]":
        """Run another step on the value. The result is dirty if either edit is."""
        result = step(self.value)
        return Edit(result.value, dirty=True) if self.dirty else result

    def to_optional(self) -> T | None:
        """The value if it was changed, and None if not."""
        return self.value if self.dirty else None

    @staticmethod
    def from_optional(old: U, new: U | None) -> "Edit[U]":
        """The new value, dirty; or the old one, clean, if there is no new one."""
        return Edit(old) if new is None else Edit(new, dirty=True)


def edits(function: Callable[[T], T | None]) -> Callable[[T], Edit[T]]:
    """Make a step from a function that returns a new value, or None for "nothing to do"."""
    return lambda value: Edit.from_optional(value, function(value))


def compose(*steps: Callable[[T], Edit[T]]) -> Callable[[T], Edit[T]]:
    """One step that runs all of these in order."""

    def run_all(value: T) -> Edit[T]:
        edit = Edit(value)
        for step in steps:
            edit = edit.then(step)
        return edit

    return run_all


def traverse(step: Callable[[T], Edit[U]], items: Iterable[T]) -> Edit[tuple[U, ...]]:
    """Run a step on every item. The result is dirty if any item is."""
    values, dirty = [], False
    for item in items:
        edit = step(item)
        values.append(edit.value)
        dirty = dirty or edit.dirty
    return Edit(tuple(values), dirty)


def iterations(step: Callable[[T], Edit[T]], value: T) -> Iterator[T]:
    """The value, and then what each round of `step` makes of it, until a round is clean."""
    yield value
    while (edit := step(value)).dirty:
        value = edit.value
        yield value


class NoFixedPoint(CourseError):
    """The rounds do not end, or not soon enough."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"no fixed point: {reason}")
        self.reason = reason


def polish(step: Callable[[T], Edit[T]], value: T, max_rounds: int = 1_000) -> T:
    """Repeat `step` until it changes nothing, and return that fixed point."""
    for _ in range(max_rounds):
        edit = step(value)
        if not edit.dirty:
            return value
        value = edit.value
    raise NoFixedPoint(f"it still changes after {max_rounds:,} rounds")
