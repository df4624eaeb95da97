"""The `course` command."""

import argparse
import io
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import course
from course.classroom import lessons
from course.errors import CourseError, SourceError, listed, plural
from course.workflows.boxes import MAX_STEPS

PASS_SETS = {"all": course.PASSES, "basic": course.BASIC_PASSES, "none": ()}


def lab(options: argparse.Namespace) -> int:
    """Copy the lessons to your own folder, and open them in JupyterLab."""
    folder = Path(options.folder).expanduser()
    copied = lessons.copy_lessons(folder, options.newer)
    print(f"Copied {plural(len(copied), 'lesson')} to {folder}; files there are never overwritten.")
    if outdated := [lesson.name for lesson in lessons.outdated(folder)]:
        print(f"There is a newer version of {listed(outdated)}.")
        print("Run this again with --newer to get each beside your own.")
    if options.copy_only:
        return 0
    tour = folder / lessons.notebooks()[0].name
    first = [f"--LabApp.default_url=/lab/tree/{tour.name}"] if tour in copied else []
    command = [sys.executable, "-m", "jupyterlab", *first, *options.jupyter]
    sys.stdout.flush()
    with subprocess.Popen(command, cwd=folder) as server:
        while True:
            with suppress(KeyboardInterrupt):  # JupyterLab gets it too, and asks before it stops
                return server.wait()


def solve(options: argparse.Namespace) -> None:
    """Print both answers of a puzzle."""
    puzzle = course.load(options.file)
    print(f"total rating of the accepted parts: {course.solve(puzzle)}", flush=True)
    count = course.count_accepted(puzzle.system, max_steps=options.max_steps)
    print(f"accepted combinations of ratings: {count}")


def optimized(options: argparse.Namespace) -> course.Puzzle:
    puzzle = course.load(options.file)
    return course.Puzzle(course.optimize(puzzle.system, PASS_SETS[options.passes]), puzzle.parts)


def optimize(options: argparse.Namespace) -> None:
    """Print the puzzle with its workflows optimized."""
    print(optimized(options))


def emit(options: argparse.Namespace) -> None:
    """Print a whole C program that prints the total rating of the accepted parts."""
    print(course.to_c(optimized(options)), end="")


def draw(options: argparse.Namespace) -> None:
    """Save the control-flow graph as SVG, PNG, PDF or DOT."""
    from course.views import pictures  # here, so that the other commands start quickly

    limit = options.limit or pictures.LIMIT
    picture = pictures.draw(optimized(options), focus=options.focus, limit=limit)
    picture.save(options.output, options.overwrite)
    print(f"Wrote {options.output} {picture.note}".rstrip())


def doctor(options: argparse.Namespace) -> int:
    """Check that everything works on this machine, and say how to mend what does not."""
    from course.classroom.doctor import examine

    return 0 if examine() else 1


def export(options: argparse.Namespace) -> None:
    """Write the whole course as a static site that reads offline."""
    from course.classroom.site import export_site

    index = export_site(Path(options.folder).expanduser(), options.solutions, options.overwrite)
    print(f"Wrote the site. Open {index} in a browser.")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="course", description="A hands-on compilers course.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    sub = {}
    for command in (lab, solve, optimize, emit, draw, doctor, export):
        about = command.__doc__
        sub[command] = commands.add_parser(
            command.__name__, help=about, description=about, allow_abbrev=False
        )
        sub[command].set_defaults(command=command)
    sub[lab].add_argument("folder", nargs="?", default="my-course", metavar="DIR")
    sub[lab].add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    sub[lab].add_argument("--newer", action="store_true", help="add updated lessons beside yours")
    sub[lab].epilog = "Other options, such as --no-browser or --port=9000, go to JupyterLab."
    for command in (solve, optimize, emit, draw):
        sub[command].add_argument("file", metavar="FILE", help="a puzzle, or - for standard input")
    for command, default in ((optimize, "all"), (emit, "all"), (draw, "none")):
        about = f"the passes to run first (default: {default})"
        sub[command].add_argument("--passes", choices=PASS_SETS, default=default, help=about)
    sub[solve].add_argument("--max-steps", type=int, default=MAX_STEPS, help="for counting")
    sub[draw].add_argument("-o", "--output", required=True, metavar="OUT")
    sub[draw].add_argument("--overwrite", action="store_true", help="replace OUT if it exists")
    sub[draw].add_argument("--focus", metavar="NAME", help="the workflow to draw around")
    sub[draw].add_argument(
        "--limit", type=int, metavar="LINES", help="3000 draws a real input whole"
    )
    sub[export].add_argument("folder", metavar="DIR")
    sub[export].add_argument("--solutions", action="store_true", help="fill in the exercises")
    sub[export].add_argument("--overwrite", action="store_true", help="replace an earlier site")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # we read UTF-8, so write it
    parser = make_parser()
    options, others = parser.parse_known_args(arguments)
    if others and options.command is not lab:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    options.jupyter = others
    try:
        status = options.command(options) or 0
        sys.stdout.flush()
    except CourseError as error:
        place = options.file if isinstance(error, SourceError) and options.file != "-" else "course"
        print(f"{place}: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    return status
