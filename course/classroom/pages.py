"""What a lesson gains as a page of the site: hints or explanations, and the glossary's anchors."""

import re
from collections.abc import Mapping
from typing import Any

from nbformat.v4 import new_output

from course.exercises.catalogue import find

GLOSSARY_ROW = re.compile(r"(?m)^(\| (.+?) \| .+ \| )\[(\d+)\]\(([\w-]+)\.ipynb\) \|$")


def annotate_exercises(notebook: Any, solutions: bool) -> None:
    """Put its explanation, or its hints in place of "Not attempted", under each exercise."""
    names = [cell.metadata.get("exercise") for cell in notebook.cells]
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        cell.outputs = [output for output in cell.outputs if not is_not_attempted(output)]
    for exercise in map(find, filter(None, names)):
        hints = [
            f"<details><summary>Hint {number} of {len(exercise.hints)}</summary>\n\n"
            f"{hint}\n\n</details>"
            for number, hint in enumerate(exercise.hints, 1)
        ]
        text = f"**Explanation.** {exercise.explanation}" if solutions else "\n\n".join(hints)
        stub = notebook.cells[names.index(exercise.name)]
        checks = (cell for cell in cells if re.search(rf'check\(\s*"{exercise.name}"', cell.source))
        next(checks, stub).outputs.append(new_output("display_data", {"text/markdown": text}))


def is_not_attempted(output: Any) -> bool:
    return str(output.get("data", {}).get("text/plain")).startswith("not attempted:")


def link_glossary(notebooks: Mapping[str, Any]) -> None:
    """Lead each row of the glossary to the place where its lesson, given by name, has the term."""

    def linked(row: re.Match[str]) -> str:
        start, terms, number, lesson = row.groups()
        term = re.split("[,(]", terms)[0]
        place = definition(term, notebooks[lesson]) if lesson in notebooks else None
        if place is None:
            return row[0]
        cell, offset = place
        anchor = "-".join(["term", *words(terms)])
        cell.source = f'{cell.source[:offset]}<span id="{anchor}"></span>{cell.source[offset:]}'
        return f'{start}<a href="{lesson}.html#{anchor}">{number}</a> |'

    for notebook in notebooks.values():
        for cell in notebook.cells:
            if "## Glossary" in cell.source:
                cell.source = GLOSSARY_ROW.sub(linked, cell.source)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def definition(term: str, notebook: Any) -> tuple[Any, int] | None:
    """A cell, and an offset in it: the term in bold, or else a form of it in bold or in prose."""
    bold, paragraphs = [], []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            prose = re.sub(r"(?s)(`+).+?\1", lambda code: " " * len(code[0]), cell.source)
            bold += [(cell, found) for found in re.finditer(r"\*\*.+?\*\*", prose)]
            paragraphs += [(cell, found) for found in re.finditer(r"(?m)^[A-Z].*", prose)]
    whole = " ".join(words(term))
    stems = " ".join(rf"{word[:5]}\w*" for word in words(term))  # "shrinking" finds "shrinks"
    for places, pattern in [
        (bold, rf"^{whole}(e?s)?$"),
        (bold, rf"^{stems}$"),
        (bold, rf"\b{stems}"),
        (paragraphs, rf"\b{stems}"),
    ]:
        for cell, found in places:
            if re.search(pattern, " ".join(words(found[0]))):
                return cell, found.start()
    return None
