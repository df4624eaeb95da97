"""`course export`: the lessons and the manual as a site that loads nothing from anywhere else."""

import io
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx
from sphinx.errors import SphinxError
from sphinx.util.docutils import docutils_namespace

from course.classroom import lessons
from course.classroom.pages import annotate_exercises, link_glossary
from course.classroom.publishing import publish, require_room
from course.classroom.running import run_lesson
from course.errors import CourseError
from course.exercises.catalogue import fill_in

NAME = "Compilers, hands on"
READING_NOTICE = "A copy to read. To run it, use <code>course lab</code>."
SOLUTIONS_NOTICE = "<b>Solutions edition:</b> the answers are filled in."
INDEX = """# {title}

These pages hold the course's lessons, with the results of their cells, and its
[manual](#the-manual). Click a picture to open it, and use an explorer's buttons to step through it.
To change the cells and check your answers, open the notebooks with `course lab`.

## The lessons

{openings}

```{{toctree}}
:caption: Lessons
:hidden:
:glob:
[0-9]*
```

## The manual

```{{toctree}}
:caption: Manual
:titlesonly:
:glob:
docs/*
```
"""
SETTINGS = {
    "extensions": ["myst_nb"],
    "nb_execution_mode": "off",
    "nb_render_markdown_format": "myst",
    "myst_heading_anchors": 4,
    "highlight_language": "none",
    "smartquotes": False,
    "html_theme": "furo",
    "html_static_path": [str(Path(__file__).with_name("static"))],
    "html_css_files": ["site.css"],
    "html_js_files": ["site.js"],
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
    "html_show_search_summary": False,  # a page that was opened as a file may not fetch another
    # A flaw in a text, such as a dead link, stops nothing. Any other warning may be a failed write.
    "suppress_warnings": ["myst", "mystnb", "docutils", "image", "misc.highlighting_failure"],
}


def read_lessons(solutions: bool) -> dict[str, Any]:
    """Each lesson by name, as the site shows it."""
    notebooks = {path.stem: nbformat.read(path, 4) for path in lessons.notebooks()}
    for name, notebook in notebooks.items():
        if solutions and fill_in(notebook):
            print(f"Running {name}", flush=True)
            run_lesson(notebook)
        annotate_exercises(notebook, solutions)
    return notebooks


def sources(notebooks: Mapping[str, Any], title: str) -> dict[str, bytes]:
    """The files that Sphinx reads. The lessons are at the top, and the manual in `docs`."""
    openings = []
    for name, notebook in notebooks.items():
        heading, opening, *_ = notebook.cells[0].source.split("\n\n")
        openings.append(f"**[{heading.removeprefix('# ')}]({name}.ipynb)**\\\n{opening}")
    link_glossary(notebooks)
    files = {"index.md": INDEX.format(title=title, openings="\n\n".join(openings)).encode()}
    for name, notebook in notebooks.items():
        files[f"{name}.ipynb"] = nbformat.writes(notebook).replace("](../docs/", "](docs/").encode()
    for name, data in files_in(lessons.notebooks()[0].parent.with_name("docs")).items():
        files[f"docs/{name}"] = data.replace(b"](../notebooks/", b"](../")
    return files


def files_in(folder: Path) -> dict[str, bytes]:
    files = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def build(files: Mapping[str, bytes], settings: dict[str, Any]) -> dict[str, bytes]:
    """The site that Sphinx makes of these files, in a folder of its own."""
    warnings = io.StringIO()
    with tempfile.TemporaryDirectory() as folder, docutils_namespace():
        source, html, trees = (Path(folder, name) for name in ("source", "html", "trees"))
        for name, data in files.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(data)
        Sphinx(source, None, html, trees, "html", settings, status=None, warning=warnings).build()
        if warnings.getvalue():
            raise SphinxError(warnings.getvalue().strip())
        return files_in(html)


def export_site(folder: Path, solutions: bool = False, overwrite: bool = False) -> Path:
    """Write the site, and return the path of its first page."""
    require_room(folder, ["index.html"], overwrite)  # before the wait, and again after it
    title = f"{NAME}, with solutions" if solutions else NAME
    theme = {"announcement": SOLUTIONS_NOTICE if solutions else READING_NOTICE}
    settings = SETTINGS | {"project": title, "html_title": title, "html_theme_options": theme}
    try:
        site = build(sources(read_lessons(solutions), title), settings)
    except (OSError, SphinxError) as error:
        raise CourseError(f"cannot write a draft of the site: {error}") from None
    publish(site, folder, overwrite)
    return folder / "index.html"
