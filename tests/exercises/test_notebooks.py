"""The lessons with their solutions filled in. nbval runs them as they are."""

import nbformat
import pytest

from course.classroom import lessons
from course.classroom.running import run_lesson
from course.exercises.catalogue import all_exercises, fill_in


def exercises_in(notebook):
    return [cell.metadata["exercise"] for cell in notebook.cells if "exercise" in cell.metadata]


def checks_in(notebook):
    """What each `check` cell shows."""
    cells = [cell for cell in notebook.cells if cell.source.startswith('check("')]
    return [cell.outputs[-1].data["text/plain"] for cell in cells]


def test_each_exercise_is_in_one_lesson_and_unsolved():
    notebooks = [nbformat.read(path, 4) for path in lessons.notebooks()]
    names = [name for notebook in notebooks for name in exercises_in(notebook)]
    assert sorted(names) == sorted(exercise.name for exercise in all_exercises())
    assert len(set(names)) == len(names)
    shown = [text.partition(":")[0] for notebook in notebooks for text in checks_in(notebook)]
    assert shown == ["not attempted"] * len(names)


@pytest.mark.parametrize("path", lessons.notebooks()[1:-1], ids=lambda path: path.stem)
def test_a_lesson_runs_with_its_solutions(path):
    notebook = nbformat.read(path, 4)
    fill_in(notebook)
    run_lesson(notebook)
    results = checks_in(notebook)
    assert len(results) == len(exercises_in(notebook))
    assert all(text.startswith("right") for text in results), results
