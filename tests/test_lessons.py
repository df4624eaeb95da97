"""The lessons as files: in the repository, and as a site."""

import re
from html.parser import HTMLParser

import nbformat
import pytest

from course.classroom import lessons
from course.classroom.cli import main


@pytest.mark.parametrize("path", lessons.notebooks(), ids=lambda path: path.stem)
def test_a_lesson_was_saved_by_the_refresh_tool(path):
    notebook = nbformat.read(path, 4)
    assert lessons.stored_edition(path) == lessons.edition(notebook)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert "widget-view" not in path.read_text(encoding="utf-8")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], path.read_text(encoding="utf-8")
        self.feed(self.text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))


def test_the_site_is_whole_and_needs_no_network(tmp_path):
    assert main(["export", str(tmp_path)]) == 0
    for lesson in lessons.notebooks():
        page = Page(tmp_path / f"{lesson.stem}.html")
        images = [found for tag, found in page.tags if tag == "img"]
        assert len(images) == lesson.read_text(encoding="utf-8").count("<img src")
        assert all(image["src"].startswith("data:") and image["alt"] for image in images)
        assert "script" not in dict(page.tags)
        for link in (found["href"] for _, found in page.tags if "href" in found):
            assert (tmp_path / link.partition("#")[0]).exists(), link
    assert main(["export", str(tmp_path)]) == 1
    assert main(["export", str(tmp_path), "--overwrite"]) == 0


@pytest.fixture
def one_lesson(monkeypatch):
    parsing = lessons.notebooks()[1:2]
    monkeypatch.setattr(lessons, "notebooks", lambda: parsing)


@pytest.mark.parametrize("name", ["index.html", "style.css", "01-parsing.html"])
def test_an_export_replaces_no_file_of_anyone_elses(name, tmp_path, one_lesson):
    (tmp_path / name).write_text("<h1>My department</h1>")
    assert main(["export", str(tmp_path), "--overwrite"]) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["<h1>My department</h1>"]


def test_an_export_replaces_the_first_releases_site(tmp_path, one_lesson):
    page = """<nav aria-label="Lessons"><a class="home" href="index.html">Compilers, hands on</a>
    <a href="01-parsing.html"></a><a href="08-fixed-points.html"></a><a href="15-tasks.html"></a>"""
    kept = {"15-tasks.html": "rewritten by the lecturer", "08-my-own-copy.html": page}
    site = dict.fromkeys(["index.html", "01-parsing.html", "08-fixed-points.html"], page)
    site["style.css"] = "main { max-width: 920px; margin: 0 0 80px 270px; padding: 0 24px; }"
    for name, text in (site | kept).items():
        (tmp_path / name).write_text(text)
    assert main(["export", str(tmp_path), "--overwrite"]) == 0
    found = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert set(found) == {"index.html", "style.css", "01-parsing.html", *kept}
    assert {name for name, text in found.items() if text == (site | kept)[name]} == set(kept)


def test_the_edition_with_solutions(tmp_path, one_lesson):
    assert main(["export", str(tmp_path), "--solutions"]) == 0
    text = Page(tmp_path / "01-parsing.html").text
    assert (text.count("✓ Right"), text.count("Not attempted")) == (4, 0)


def test_each_term_of_the_glossary_is_in_the_lesson_that_it_names():
    prose = {
        path.name: " ".join(cell.source for cell in nbformat.read(path, 4).cells).lower()
        for path in lessons.notebooks()
    }
    glossary = prose["24-what-next.ipynb"].partition("## glossary")[2]
    entries = re.findall(r"(?m)^\| (.+?) \| .+ \| \[\d+\]\((.+)\) \|$", glossary)
    assert len(entries) > 100
    assert entries == sorted(entries)
    for terms, lesson in entries:
        for word in re.findall(r"\w+", terms):
            assert word[:5] in prose[lesson], (terms, lesson)
