import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import course
from course import Condition, CourseError, Rule, System, Workflow, source
from course.errors import LimitError, SourceError
from course.workflows import parser
from tests.workflows.support import EXTREME, systems

EXAMPLE = str(course.example())


def test_printing_parses_back():
    for system in systems(200, size=8, thresholds=EXTREME):
        again = course.parse(str(system)).system
        assert again == system
        assert str(again) == str(system)


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE.replace("\n", "\r\n"),
        EXAMPLE.replace("\n", " # note {\r"),
        "\ufeff" + EXAMPLE + "\n\n\n",
        EXAMPLE.replace(",", "\t,\u00a0").replace("{", " {\n  ").replace("<", " < "),
        EXAMPLE.replace("\n\n", "\n").replace("x=", "X=+"),
    ],
)
def test_files_as_people_save_them(text, tmp_path):
    (tmp_path / "input.txt").write_bytes(text.encode())
    assert course.load(tmp_path / "input.txt") == course.example()


def test_two_spellings_of_an_accent_are_one_name():
    text = "in{größe}\n" + unicodedata.normalize("NFD", "größe{A}")
    assert str(course.parse(text)) == "in{größe}\ngröße{A}"


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("in{x<5:pz,R}\npx{A}", 1, 8, "did you mean 'px'?"),
        ("in{x<5:a,R}", 1, 8, "did you mean 'A'?"),
        ("in{x<=5:A,R}", 1, 5, "write x<6"),
        ("in{x>=5:A,R}", 1, 5, "write x>4"),
        ("in{x<5:A,R\npx{A}", 1, 11, "expected '}'"),
        ("in{x<5.5:A,R}", 1, 6, "a whole number"),
        ("in{x<5:A,}", 1, 10, "a rule of 'in'"),
        ("in{aa}\naa{bb}\nbb{x<1:A,aa}", 3, 10, "aa -> bb -> aa"),
        ("in{A}\nlost{lost}", 2, 6, "lost -> lost"),
        ("\nIn{A}", 2, 1, "is it 'In'?"),
        ("in{A}\nA{R}", 2, 1, "is a verdict"),
        ("in{A}\n\nin{R}", 3, 1, "on line 1"),
        ("in{A}\n?", 2, 1, "a workflow or a part"),
        ("in{A}\n{x=1}", 2, 5, "m, a and s"),
        ("in{x<2147483648:A,R}", 1, 6, "out of range"),
        ("in{x<" + "9" * 5000 + ":A,R}", 1, 6, "out of range"),
    ],
)
def test_errors_point_at_the_mistake(text, line, column, words):
    with pytest.raises(SourceError) as caught:
        course.parse(text)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert words in caught.value.message


def test_the_caret_stands_under_the_mistake_in_a_long_line():
    with pytest.raises(SourceError) as caught:
        course.parse("in{" + "x<5:A,\t" * 100 + "q<5:A,R}")
    _, line, caret = str(caught.value).split("\n")
    assert line[caret.index("^")] == "q"


@settings(max_examples=500)
@given(st.integers(0, len(EXAMPLE)), st.integers(0, 9), st.text("{}<>=:,#-xAin5 \n\0é", max_size=4))
def test_damaged_text_parses_or_is_a_source_error(start, length, insert):
    try:
        puzzle = course.parse(EXAMPLE[:start] + insert + EXAMPLE[start + length :])
    except SourceError as error:
        assert str(error).endswith("^")
    else:
        assert course.parse(str(puzzle)) == puzzle


def test_too_many_workflows_are_refused(monkeypatch):
    monkeypatch.setattr(parser, "MAX_WORKFLOWS", 2)
    assert len(course.parse("in{p} p{A}").system) == 2
    with pytest.raises(LimitError, match="limit of 2"):
        course.parse("in{p} p{q} q{A}")


def test_too_many_rules_are_refused(monkeypatch):
    monkeypatch.setattr(parser, "MAX_RULES", 3)
    assert len(course.parse("in{x<1:p,R} p{x<2:A,R}").system) == 2
    with pytest.raises(LimitError, match="limit of 3"):
        course.parse("in{x<1:p,R} p{x<2:A,x<3:A,R}")


def test_unreadable_files(tmp_path):
    (tmp_path / "wide.txt").write_text(EXAMPLE + "# é", encoding="latin-1")
    (tmp_path / "huge.txt").write_text(" " * (source.MAX_CHARACTERS + 1))
    with pytest.raises(CourseError, match="not UTF-8"):
        course.load(tmp_path / "wide.txt")
    with pytest.raises(CourseError, match="cannot read"):
        course.load(tmp_path / "missing.txt")
    with pytest.raises(LimitError):
        course.load(tmp_path / "huge.txt")


@pytest.mark.parametrize(
    "build",
    [
        lambda: Condition("x", "<=", 5),
        lambda: Condition("x", "<", 2**31),
        lambda: Condition("x", "<", "0) evil("),
        lambda: Rule("x<5", "A"),
        lambda: Workflow("a b", [], "A"),
        lambda: course.load(None),
        lambda: course.load("in{A}\0"),
        lambda: Workflow(None, [], "A"),
        lambda: Workflow("in", ["x<5:A"], "R"),
        lambda: course.generate(workflows=5.5),
        lambda: course.count_accepted(course.example().system, max_steps="many"),
        lambda: course.counterexample(*[course.example().system] * 2, max_steps="many"),
        lambda: course.optimize(course.example().system, ["trim_rules"]),
        lambda: System([Workflow("in", [], "gone")]),
        lambda: System([Workflow("in", [], "A")] * 2),
        lambda: System(["in{A}"]),
        lambda: course.Puzzle(course.example().system, [(1, 2, 3, 4.0)]),
        lambda: course.optimize(course.example()),
        lambda: course.solve(course.example().system),
    ],
)
def test_invalid_values_cannot_be_built(build):
    with pytest.raises(CourseError):
        build()
