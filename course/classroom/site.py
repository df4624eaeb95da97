"""`course export`: the lessons as a static site. Its pages load nothing from anywhere else."""

import os
import re
import subprocess
import tempfile
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from nbconvert.filters.markdown import markdown2html
from pygments.formatters import HtmlFormatter

from course.classroom import lessons
from course.errors import CourseError
from course.exercises.catalogue import fill_in
from course.source import make_folder, write_new

NAME = "Compilers, hands on"
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="style.css">
<nav aria-label="Lessons"><a class="home" href="index.html">{name}</a>{links}</nav>
<main><p class="still">This is a copy to read. To run the cells, change the passes and do the
exercises, open the notebooks with <code>course lab</code>.</p>{body}</main>
</html>
"""


def run_lesson(notebook: Any) -> None:
    """Run a notebook in place, and keep of each widget only the frames that it saves."""
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(notebook, timeout=120, record_timing=False, coalesce_streams=True)
        client.execute(cwd=folder, stderr=subprocess.DEVNULL)
    notebook.metadata.pop("widgets", None)


def is_ours(file: Path) -> bool:
    """Did an export write this? Every release's pages and styles have these words."""
    marks = (b'<nav aria-label="Lessons"><a class="home"', b"920px; margin: 0 0 80px 270px;")
    return file.is_file() and any(mark in file.read_bytes() for mark in marks)


def earlier_pages(folder: Path) -> set[str]:
    """The lessons' pages of the site that is in this folder, by its own index."""
    index = folder / "index.html"
    text = index.read_text(encoding="utf-8", errors="replace") if is_ours(index) else ""
    return {
        name for name in re.findall(r'href="(\d+-[\w-]+\.html)"', text) if is_ours(folder / name)
    }


def export_site(folder: Path, solutions: bool = False, overwrite: bool = False) -> Path:
    """Write a page for each lesson and an index, and return the path of the index."""
    notebooks = {f"{path.stem}.html": nbformat.read(path, 4) for path in lessons.notebooks()}
    for name in ("index.html", "style.css", *notebooks):
        file = folder / name
        if os.path.lexists(file) and not is_ours(file):
            raise CourseError(
                f"{file} is not part of an earlier site; move it, or use a new folder"
            )
        if os.path.lexists(file) and not overwrite:
            raise CourseError(f"{file} exists already; use a new folder, or --overwrite")
    make_folder(folder)

    exporter = HTMLExporter(template_name="basic", exclude_anchor_links=True)
    exporter.exclude_input_prompt = exporter.exclude_output_prompt = True
    titles, bodies, index = {}, {}, [f"<h1>{NAME}{', with solutions' * solutions}</h1>"]
    for name, notebook in notebooks.items():
        heading, opening, *_ = notebook.cells[0].source.split("\n\n")
        titles[name] = escape(heading.removeprefix("# "))
        index.append(f'<h3><a href="{name}">{titles[name]}</a></h3>{markdown2html(opening)}')
        if solutions and fill_in(notebook):
            print(f"Running {heading.removeprefix('# ')}", flush=True)
            run_lesson(notebook)
        body, _ = exporter.from_notebook_node(notebook)
        bodies[name] = re.sub(r'(href="\d\d-[\w-]+)\.ipynb', r"\1.html", body)

    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    files = {"style.css": style + HtmlFormatter().get_style_defs(".highlight")}
    for name, body in (bodies | {"index.html": "\n".join(index)}).items():
        links = "".join(
            f'<a href="{other}" aria-current="{"page" if other == name else "false"}">{title}</a>'
            for other, title in titles.items()
        )
        files[name] = PAGE.format(title=titles.get(name, NAME), name=NAME, links=links, body=body)
    stale = earlier_pages(folder) - set(files)  # under old numbers, and perhaps with solutions
    for name, text in files.items():
        write_new(folder / name, text.encode(), overwrite)
    for name in stale:
        (folder / name).unlink()
    return folder / "index.html"
