"""Putting a site into a folder that may hold an earlier site, and other people's files."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from course.errors import CourseError
from course.source import make_folder, write_new

# A site lists its files with their digests, so a page that somebody has edited is no longer ours.
RECORD, HEADING = "site-files.txt", "# The files that `course export` wrote, and may replace."


def contents(file: Path) -> bytes:
    """Nothing, for anything but a file that can be read."""
    try:
        return file.read_bytes()
    except OSError:
        return b""


def entry(name: str, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}  {name}"


def earlier_site(folder: Path) -> dict[str, bytes]:
    """The files in this folder that an export wrote, by name."""
    heading, *entries = contents(folder / RECORD).decode(errors="replace").split("\n")
    listed = (line.partition("  ")[2] for line in entries if heading == HEADING)
    inside = (name for name in listed if not Path(name).anchor and ".." not in name)
    found = {name: contents(folder / name) for name in inside}
    return {name: data for name, data in found.items() if entry(name, data) in entries}


def require_room(folder: Path, names: list[str], overwrite: bool) -> None:
    """Raise an error unless files of these names may be written."""
    ours = set(earlier_site(folder))
    if contents(folder / RECORD).startswith(HEADING.encode()):
        ours.add(RECORD)
    for name in [*names, RECORD]:
        file = folder / name
        if os.path.lexists(file) and name not in ours:
            raise CourseError(
                f"{file} is not part of an earlier site, as {RECORD} lists it; "
                "move it, or use a new folder"
            )
    if ours and not overwrite:
        raise CourseError(f"{folder} holds a site already; use a new folder, or --overwrite")


def publish(files: Mapping[str, bytes], folder: Path, overwrite: bool) -> None:
    """Write the files, and delete what is left of an earlier site, which may hold solutions."""

    def record(*sites: Mapping[str, bytes]) -> None:
        entries = {entry(name, data) for site in sites for name, data in site.items()}
        write_new(folder / RECORD, "\n".join([HEADING, *sorted(entries), ""]).encode(), True)

    require_room(folder, list(files), overwrite)
    earlier = earlier_site(folder)
    for name in files:
        make_folder((folder / name).parent)
    record(earlier, files)  # if a write fails, the next export still knows the files of both
    for name, data in files.items():
        write_new(folder / name, data, overwrite=name in earlier)
    for name in earlier.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
    record(files)
    if not os.path.lexists(folder / ".nojekyll"):
        write_new(folder / ".nojekyll", b"")  # or GitHub Pages leaves out the folder _static
