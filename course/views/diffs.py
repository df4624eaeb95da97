"""What changed between two texts, line by line and word by word."""

import difflib
import operator
import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import takewhile

from course.views.text import MARKS, marked_html

MAX_LINES = 3_000
MAX_MARKED = 4_000  # characters; in longer texts, no words are marked


def marked_words(text: str, other: str, mark: str) -> str:
    """The text as HTML, with a fill and a line on each stretch that the other text lacks."""
    if len(text) + len(other) > MAX_MARKED:
        return escape(text)
    own, others = (re.findall(r"[\w.%$]+|\s|\S", each) for each in (text, other))
    tag = "del" if mark == "removed" else "ins"  # struck out or underlined, for want of colour
    style = f"background:{MARKS[mark][1]};color:#000;font-weight:bold"
    parts = []
    for kind, start, stop, *_ in difflib.SequenceMatcher(None, own, others, False).get_opcodes():
        part = escape("".join(own[start:stop]))
        parts.append(
            part
            if kind == "equal"
            else re.sub(".+", rf'<{tag} style="{style}">\g<0></{tag}>', part)
        )
    return "".join(parts)


def _hunk(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Some lines that went, and those that came instead."""
    for own, other, mark in ((old, new, "removed"), (new, old, "added")):
        if len(own) == len(other):
            lines = [marked_words(*pair, mark) for pair in zip(own, other, strict=True)]
        elif own and other:
            lines = marked_words("\n".join(own), "\n".join(other), mark).split("\n")
        else:
            lines = [escape(line) for line in own]
        yield from (marked_html(line, mark) for line in lines)


def diff(before: str, after: str) -> str:
    """The new text with what was removed and added. Of a long text, only what is near a change."""
    old, new = before.splitlines(), after.splitlines()
    whole = len(old) < 150 or old == new
    # Comparing takes quadratic time, so only a stretch is compared, from near the first change.
    same = sum(1 for _ in takewhile(bool, map(operator.eq, old, new)))
    first = 0 if whole else max(0, same - 3)
    left_out = max(len(old), len(new)) - first - MAX_LINES
    old, new = (text[first : first + MAX_LINES] for text in (old, new))
    matcher = difflib.SequenceMatcher(None, old, new)
    lines = []
    for group in [matcher.get_opcodes()] if whole else matcher.get_grouped_opcodes():
        lines += [] if whole else [f"  … line {first + group[0][3] + 1}"]
        for tag, old_start, old_stop, new_start, new_stop in group:
            if tag == "equal":
                lines += [f"  {escape(line)}" for line in new[new_start:new_stop]]
            elif left_out > 0 and new_start > 3 and new_stop == len(new):
                break  # this difference may be only an effect of where the stretch was cut off
            else:
                lines += _hunk(old[old_start:old_stop], new[new_start:new_stop])
    lines += [f"  … and {left_out:,} more lines, not compared"] * (left_out > 0)
    return '<pre style="line-height:1.35;margin:0">' + "\n".join(lines) + "</pre>"
