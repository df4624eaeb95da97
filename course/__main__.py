"""The `course` command starts here, since an installed launcher remembers the place."""

from course.classroom.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
