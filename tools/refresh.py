"""Run lessons and save them with their outputs: python tools/refresh.py [NOTEBOOK...]

Use this instead of saving from JupyterLab, so that every cell has run once, in order, and the
notebook says which edition it is.
"""

import sys
from pathlib import Path

import nbformat

from course.classroom import lessons
from course.classroom.running import run_lesson

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def refresh(path):
    notebook = nbformat.read(path, as_version=4)
    run_lesson(notebook)
    notebook.metadata = nbformat.from_dict(METADATA | {"course_edition": lessons.edition(notebook)})
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or lessons.notebooks()):
        refresh(path)
        print(f"{path.name}: {path.stat().st_size // 1000} kB")
