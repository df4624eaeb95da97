"""Reading and writing the user's files."""

import subprocess
import sys

import pytest

import course
from course import CourseError, art, bytecode, mini, source
from course.classroom import lessons
from course.classroom.cli import main

MINI = 'größe = 2\nprint("é", größe)\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("language", "text"),
    [
        (course, "in{x<5:größe,R}\ngröße{m>2:A,R}\n"),
        (mini, MINI),
        (bytecode, str(bytecode.lower(mini.parse(MINI)))),
        (art, str(art.generate(3, 1))),
    ],
    ids=["workflows", "mini", "bytecode", "art"],
)
def test_every_loader_reads_what_windows_writes(language, text, encoding, tmp_path):
    (tmp_path / "file").write_text("\ufeff" + text, encoding, newline="\r\n")
    assert str(language.load(tmp_path / "file")) == str(language.parse(text))


def test_standard_input_may_be_utf_16():
    command = [sys.executable, "-m", "course", "solve", "-"]
    assert b"19114" in subprocess.check_output(
        command, input=str(course.example()).encode("utf-16")
    )


@pytest.mark.parametrize("data", ["größe".encode("latin-1"), "größe".encode("utf-16")[:-1]])
def test_other_bytes_are_refused(data, tmp_path):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(CourseError, match="not UTF-8"):
        source.read(tmp_path / "file")


def with_little_room(*arguments):
    """Run the command where no file can grow past 1,000 bytes, and return its complaint."""
    resource = pytest.importorskip("resource")
    result = subprocess.run(
        [sys.executable, "-B", "-m", "course", *map(str, arguments)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    return result.stderr


def test_a_failed_copy_leaves_no_part_of_a_lesson(tmp_path):
    assert with_little_room("lab", tmp_path, "--copy-only").startswith("course: cannot write")
    assert not list(tmp_path.iterdir())
    assert main(["lab", str(tmp_path), "--copy-only"]) == 0
    assert all((tmp_path / p.name).read_bytes() == p.read_bytes() for p in lessons.notebooks())


def test_a_failed_write_keeps_what_it_was_to_replace(tmp_path):
    style = b"main { max-width: 920px; margin: 0 0 80px 270px; }"  # of the first release's site
    (tmp_path / "style.css").write_bytes(style)
    assert "cannot write" in with_little_room("export", tmp_path, "--overwrite")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [style]


def test_a_file_gets_the_usual_permissions_or_keeps_its_own(tmp_path):
    usual, new, private = (tmp_path / name for name in ("usual", "new", "private"))
    usual.touch()
    private.touch(mode=0o600)
    mode = private.stat().st_mode
    source.write_new(new, b"a")
    source.write_new(private, b"b", overwrite=True)
    assert (new.stat().st_mode, private.stat().st_mode) == (usual.stat().st_mode, mode)
