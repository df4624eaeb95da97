"""The lessons' notebooks, and a student's own copies of them."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from course.source import make_folder, write_new


def notebooks() -> list[Path]:
    """The lessons, in order. A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).parent.parent
    folder = (
        package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    )
    return sorted(folder.glob("*.ipynb"))


def edition(notebook: Mapping[str, Any]) -> str:
    """A digest of a lesson's text and code. It is stored in the lesson, and so in every copy."""
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:8]


def stored_edition(path: Path) -> str | None:
    """The edition that a file was copied from, or None if it is not one of our lessons."""
    try:
        return str(json.loads(path.read_bytes())["metadata"]["course_edition"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def newer_name(lesson: Path) -> str:
    return f"{lesson.stem}-new-{stored_edition(lesson)}.ipynb"


def outdated(folder: Path) -> list[Path]:
    """The lessons of which the folder has only another edition."""
    return [
        lesson
        for lesson in notebooks()
        if stored_edition(folder / lesson.name) != stored_edition(lesson)
        and not os.path.lexists(folder / newer_name(lesson))
    ]


def copy_lessons(folder: Path, newer: bool = False) -> list[Path]:
    """Copy the lessons that the folder lacks, and return the new files. No other is touched.

    With `newer`, an outdated lesson's new edition is added too, under another name.
    """
    make_folder(folder)
    copied = []

    def copy(lesson: Path, name: str) -> None:
        write_new(folder / name, lesson.read_bytes())
        copied.append(folder / name)

    for lesson in notebooks():
        if not os.path.lexists(folder / lesson.name):
            copy(lesson, lesson.name)
    for lesson in outdated(folder) if newer else ():
        copy(lesson, newer_name(lesson))
    return copied
