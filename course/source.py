"""The user's files, and the one clean form of source text that every parser reads."""

import io
import json
import os
import secrets
import shutil
import unicodedata
from contextlib import suppress
from importlib import resources
from pathlib import Path

from course.errors import CourseError, LimitError, brief

MAX_CHARACTERS = 10_000_000


class WriteError(CourseError):
    """A file could not be written, and is as it was."""


def clean(text: str) -> str:
    """The text without a byte order mark, with plain line ends and one spelling of each accent."""
    if not isinstance(text, str):
        raise CourseError(f"expected source text in a string, not a {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)


def read(path: str | os.PathLike[str]) -> str:
    """The text of a UTF-8 or UTF-16 file, or of standard input for "-", to just past the limit."""
    try:
        with open(
            0 if path == "-" else os.path.expanduser(path), "rb", closefd=path != "-"
        ) as file:
            encoding = json.detect_encoding(file.peek())
            return io.TextIOWrapper(file, encoding, newline="").read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise CourseError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise CourseError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    except (TypeError, ValueError):
        raise CourseError(f"expected the name of a file, not {brief(path)}") from None


def write_new(path: str | os.PathLike[str], data: bytes, overwrite: bool = False) -> None:
    """Write all of a file, or none. One that exists may be a student's work, so it is kept."""
    draft = Path(path).parent / f".{secrets.token_hex(8)}.part"
    try:
        with open(draft, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # a network disk may say only now that it is full
        if not overwrite:
            Path(path).touch(exist_ok=False)  # of two writers, only one gets the name
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    except FileExistsError:
        raise WriteError(f"{path} exists already; choose another name, or overwrite it") from None
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def make_folder(path: str | os.PathLike[str]) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise CourseError(f"cannot make the folder {path}: {error.strerror}") from None


def bundled(name: str) -> str:
    """The text of one of the files in `course/programs`."""
    return resources.files("course").joinpath("programs", name).read_text(encoding="utf-8")
