"""The recipe of the teaching guide, through a real nbgrader. CI gives it its own environment."""

import csv
import subprocess
import sys
from copy import deepcopy

import nbformat
import pytest

pytest.importorskip("nbgrader", reason="nbgrader is tested in an environment of its own")

ANSWER = """\
import course
from course.exercises import check

def interpret(system, part):
    ### BEGIN SOLUTION
    return course.accepts(system, part)
    ### END SOLUTION
"""
TEST = 'result = check("interpret", interpret)\nassert result, result'
STUB = "raise NotImplementedError()"
RIGHT = "return course.accepts(system, part)"
SUBMISSIONS = {
    "right": (RIGHT, 5),
    "wrong": ("return True", 0),
    "endless": ("while True: pass", 0),
    "blank": (STUB, 0),
    "warning": (f"import warnings; warnings.warn('oh'); {RIGHT}", 5),
    "stderr": (f"import sys; print(part, file=sys.stderr); {RIGHT}", 5),
    "exit": ("exit()", 0),
    "input": ("input()", 0),
    "asleep": ("import time\n    while True: time.sleep(0.5)", 0),
    "duplicate": (RIGHT, 5),
}


def cell(source, name, **flags):
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    return nbformat.v4.new_code_cell(
        source, metadata={"nbgrader": plain | flags | {"grade_id": name}}
    )


def save(notebook, folder):
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / "work.ipynb")


def test_marks(tmp_path):
    def nbgrader(*arguments):
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=tmp_path, check=True)

    cells = [
        cell(ANSWER, "answer", solution=True),
        cell(TEST, "test", grade=True, locked=True, points=5),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    save(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "source/week2")
    nbgrader("generate_assignment", "week2")
    for student, (code, _) in SUBMISSIONS.items():
        notebook = nbformat.read(tmp_path / "release/week2/work.ipynb", 4)
        assert STUB in notebook.cells[0].source
        notebook.cells[0].source = notebook.cells[0].source.replace(STUB, code)
        if student == "duplicate":
            notebook.cells += deepcopy(notebook.cells)
            notebook.cells[2].id, notebook.cells[3].id = "copy", "another"
        save(notebook, tmp_path / "submitted" / student / "week2")
    with pytest.raises(subprocess.CalledProcessError):
        nbgrader("autograde", "week2", "--student", "duplicate")
    nbgrader("autograde", "week2", "--CheckCellMetadata.enabled=False")
    nbgrader("export")

    rows = csv.DictReader((tmp_path / "grades.csv").read_text().splitlines())
    marks = {row["student_id"]: float(row["score"]) for row in rows}
    assert marks == {student: mark for student, (_, mark) in SUBMISSIONS.items()}
    for student, words in {"wrong": "smallest case", "input": "does not support input"}.items():
        assert words in (tmp_path / "autograded" / student / "week2/work.ipynb").read_text("utf-8")
