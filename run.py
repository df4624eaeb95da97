"""Start the course. This needs nothing but Python 3.11 or newer.

python run.py           open the lessons in JupyterLab
python run.py lab DIR   go on with your lessons in DIR, such as an earlier release's my-course
python run.py test      run the tests and the notebooks (further options go to pytest)
python run.py COMMAND   run any other `course` command, such as: solve input.txt
"""

import contextlib
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LONGEST_PATH = 160  # of the files that are installed, from .venv down


def call(*arguments: str, folder: "Path | None" = None) -> int:
    """Run a module in the course's environment. It deals with Ctrl+C by itself."""
    with subprocess.Popen([str(PYTHON), "-m", *arguments], cwd=folder) as process:
        while True:
            with contextlib.suppress(KeyboardInterrupt):
                return process.wait()


def likely_cause() -> str:
    """Why pip may have failed on this machine, and what to do about it."""
    system = sysconfig.get_platform()
    if shutil.disk_usage(ROOT).free < 1_500_000_000:
        return "The disk is nearly full. Free 1.5 GB, and run this again."
    if system == "win-arm64":
        return (
            "Graphviz is not packaged for an ARM Python on Windows. Install the x64 Python, "
            "which runs there too, delete .venv, and run this with that Python."
        )
    if system.startswith("win") and len(str(VENV)) + LONGEST_PATH >= 260:
        return (
            "Windows limits a path to 260 characters. Move this folder to a short path, such as "
            "C:\\course, delete .venv, and run this again."
        )
    return "The message above says why. Mend that, and run this again."


def install(extras: str) -> None:
    """Make .venv and install the course in it, unless that was done for this pyproject.toml."""
    stamp = VENV / f"installed{extras}"
    wanted = f"{ROOT}\n{(ROOT / 'pyproject.toml').read_text(encoding='utf-8')}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    if not PYTHON.exists() or not any(VENV.glob("installed*")):
        print("Making a private Python environment in .venv.", file=sys.stderr)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt", clear=not PYTHON.exists())
    print("Installing the course there: about 1 GB and a minute or two, once.", file=sys.stderr)
    # On an older system the newest release of a package may be source alone, to be compiled.
    pip = ["pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary"]
    if call(*pip, "--editable", f".{extras}", folder=ROOT) != 0:
        sys.exit(f"The installation failed. {likely_cause()}")
    stamp.write_text(wanted, encoding="utf-8")


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"The course needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if arguments[:1] == ["test"]:
        install("[test]")
        return call("pytest", "-n", "auto", "--dist", "loadfile", *arguments[1:], folder=ROOT)
    install("")
    if not arguments or arguments[0].startswith("-"):
        arguments = ["lab", str(ROOT / "my-course"), *arguments]
    return call("course", *arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}\n{likely_cause()}")
