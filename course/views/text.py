"""Text for notebooks: listings, diffs, tables and badges. Whatever goes into HTML is escaped."""

import base64
import difflib
import inspect
import operator
import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import takewhile
from typing import Any

from course.errors import CourseError
from course.language import Judgement

# A mark is a sign, a light fill and a dark ink, so that it never depends on colour alone.
MARKS = {
    "removed": ("−", "#fbd9c4", "#a33c00"),
    "added": ("+", "#cfe6f7", "#005a94"),
    "changed": ("~", "#fdf2b3", "#6b5900"),
    "path": ("▶", "#e6d5f5", "#5b2a91"),
}
BADGES = {
    "proved": ("✓", "#006b4d"),
    "tested": ("○", "#005a94"),
    "refuted": ("✗", "#a33c00"),
    "not decided": ("?", "#595959"),
}
MAX_LISTING_LINES = 3_000


def without_maths(html: str) -> str:
    """HTML for a cell's output. Jupyter would take any text between two $ for a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


@dataclass(frozen=True)
class Html:
    """Something to show in a notebook, with a plain text that stands for it elsewhere."""

    html: str
    text: str

    def _repr_html_(self) -> str:
        return without_maths(self.html)

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Markdown:
    """Markdown, which the notebook renders in its own theme."""

    text: str

    def _repr_markdown_(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text


def listing(code: object, language: str = "c") -> Markdown:
    """Code with its syntax highlighted."""
    text = str(code).rstrip()
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"  # one that the code cannot close
    return Markdown(f"{fence}{language}\n{text}\n{fence}")


def source_of(*definitions: Any) -> Markdown:
    """The real source of functions or classes."""
    try:
        sources = [textwrap.dedent(inspect.getsource(definition)) for definition in definitions]
    except (OSError, TypeError):
        raise CourseError("source_of shows a function or class that is written in Python") from None
    return listing("\n\n".join(sources), "python")


def image(data: bytes, kind: str, alt: str, percent: int = 100) -> str:
    """An image tag, which, unlike inline SVG, shows in a notebook that is not trusted yet."""
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    style = f"max-width:{percent}%;display:inline-block;margin:0;vertical-align:top"
    return f'<img src="{source}" alt="{escape(alt)}" style="{style}">'


def preformatted(text: str) -> str:
    """Text with its spaces kept. Left to itself, JupyterLab would wrap it in mid-word."""
    style = "line-height:1.35;margin:4px 0;white-space:pre-wrap;word-break:normal"
    return f'<pre style="{style}">{escape(text)}</pre>'


def problem(message: str) -> str:
    """A box that draws attention to what went wrong."""
    _, fill, ink = MARKS["removed"]
    style = f"background:{fill};color:#000;border-left:4px solid {ink};padding:6px 10px"
    style += ";margin:4px 0;line-height:1.35;white-space:pre-wrap;font-family:monospace"
    return f'<div role="alert" style="{style}">{escape(message)}</div>'


def badge(judgement: Judgement) -> str:
    """The judge's word on a coloured label, followed by its reason."""
    sign, fill = BADGES[judgement.status]
    style = f"background:{fill};color:#fff;padding:1px 8px;border-radius:9px;white-space:nowrap"
    return f'<b style="{style}">{sign} {judgement.status}</b> {escape(judgement.detail)}'


def marked(text: str, mark: str) -> str:
    """Text on the fill of a mark, after its sign."""
    sign, fill, _ = MARKS[mark]
    return f'<span style="background:{fill};color:#000">{sign} {escape(text)}</span>'


def diff(before: str, after: str) -> str:
    """The new text with what was removed and added. Of a long text, only what is near a change."""
    old, new = before.splitlines(), after.splitlines()
    whole = len(old) < 150 or old == new
    # Comparing takes quadratic time, so only a stretch is compared, from near the first change.
    same = sum(1 for _ in takewhile(bool, map(operator.eq, old, new)))
    first = 0 if whole else max(0, same - 3)
    left_out = max(len(old), len(new)) - first - MAX_LISTING_LINES
    old, new = (text[first : first + MAX_LISTING_LINES] for text in (old, new))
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
                lines += [marked(line, "removed") for line in old[old_start:old_stop]]
                lines += [marked(line, "added") for line in new[new_start:new_stop]]
    lines += [f"  … and {left_out:,} more lines, not compared"] * (left_out > 0)
    style = "line-height:1.35;margin:0;max-height:430px;overflow:auto"
    return f'<pre style="{style}">' + "\n".join(lines) + "</pre>"


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Html:
    """A table. A cell is shown as text, unless it is Html."""
    cells = [list(header), *map(list, rows)]

    def row_html(row: Sequence[object], tag: str) -> str:
        contents = (cell.html if isinstance(cell, Html) else escape(str(cell)) for cell in row)
        style = "padding:2px 12px;text-align:left"
        return "<tr>" + "".join(f'<{tag} style="{style}">{c}</{tag}>' for c in contents) + "</tr>"

    body = "".join(row_html(row, "td") for row in cells[1:])
    html = f"<table><thead>{row_html(cells[0], 'th')}</thead><tbody>{body}</tbody></table>"
    return Html(html, "\n".join(" | ".join(map(str, row)) for row in cells))
