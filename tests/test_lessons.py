"""The lessons as files: in the repository, in a student's folder, and as a site."""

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


def test_an_upgrade_adds_lessons_and_leaves_the_students_alone(tmp_path, capsys):
    folder, (tour, first, second, third, *_) = tmp_path / "my cöurse", lessons.notebooks()
    lab = ["lab", str(folder), "--copy-only"]
    assert main(lab) == 0
    assert (folder / tour.name).read_bytes() == tour.read_bytes()

    for lesson, edition in ((tour, lessons.stored_edition(tour)), (first, "older")):
        worked = nbformat.read(lesson, 4)
        worked.cells[1].source, worked.metadata.course_edition = "my answer", edition
        nbformat.write(worked, folder / lesson.name)
    (folder / second.name).unlink()
    (folder / third.name).write_text("not even a notebook")
    theirs = {path: path.read_bytes() for path in folder.iterdir()}
    capsys.readouterr()

    assert main(lab) == 0
    assert f"newer version of {first.name} and {third.name}." in capsys.readouterr().out
    assert (folder / second.name).read_bytes() == second.read_bytes()
    for copies in (2, 0):
        assert main([*lab, "--newer"]) == 0
        assert re.fullmatch(f"Copied {copies} lessons.*\n", capsys.readouterr().out)
    assert (folder / lessons.newer_name(first)).read_bytes() == first.read_bytes()
    assert all(path.read_bytes() == content for path, content in theirs.items())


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


def test_the_edition_with_solutions(tmp_path, monkeypatch):
    parsing = lessons.notebooks()[1:2]
    monkeypatch.setattr(lessons, "notebooks", lambda: parsing)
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
