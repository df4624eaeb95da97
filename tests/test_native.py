import errno
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from course import native
from course.native import BuildError


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache é"))
    return tmp_path / "cache é"


def answer(code, *flags):
    return native.load(f"int f(void) {{ return {code}; }}", "int f(void);", flags).f()


def test_changed_code_or_flags_never_run_stale_code(each_compiler):
    assert [answer(1), answer(2), answer(1)] == [1, 2, 1]
    assert [answer("N", "-DN=3"), answer("N", "-DN=4")] == [3, 4]


def test_a_second_build_comes_from_the_cache(monkeypatch):
    first = native.build("int f;")
    monkeypatch.delattr(native, "run_compiler")
    assert native.build("int f;") == first


def test_a_failed_build_shows_the_compilers_message(each_compiler, cache):
    with pytest.raises(BuildError, match=r"(?s)program.c:1.*nonsense"):
        answer("nonsense")
    assert not list(native.cache_folder().iterdir())


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("CC", "no-such-cc")
    with pytest.raises(BuildError, match="no-such-cc"):
        answer(1)


@pytest.mark.parametrize("command", ['"gcc', "gcc '-O2"])
@pytest.mark.parametrize("job", [native.build, native.assembly])
def test_a_malformed_cc_is_a_clear_message(command, job, monkeypatch):
    monkeypatch.setenv("CC", command)
    with pytest.raises(BuildError, match="unset CC"):
        job("int f;")


def test_a_cc_that_is_no_program_is_a_clear_message(tmp_path, monkeypatch):
    (tmp_path / "cc.exe").touch(mode=0o700)
    monkeypatch.setenv("CC", f'"{tmp_path / "cc.exe"}"')
    with pytest.raises(BuildError, match="cannot run the C compiler"):
        native.assembly("int f;")


TALKER = r"""
#include <stdio.h>
void f(int n) {
    printf("%d %s %.2f %lld%*c|", n, "é", 0.5, 1LL << 40, 3000, 'x');
    putchar('!');
    puts("");
    printf("no line end");
}
"""
SAID = f"7 é 0.50 {2**40}{'x':>3000}|!\nno line end"


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"]])
def test_c_prints_in_order_with_python(each_compiler, flags, capsys):
    print("before")
    native.load(TALKER, "void f(int);", flags).f(7)
    print("after")
    assert capsys.readouterr().out == f"before\n{SAID}after\n"


def test_printf_reaches_its_own_cell(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    cells = [
        f"from course import native; c = native.load({TALKER!r}, 'void f(int);')",
        "c.f(7)",
        "",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, kernel_name="python3", coalesce_streams=True).execute()
    assert [[output.text for output in cell.outputs] for cell in notebook.cells] == [[], [SAID], []]


def test_a_students_own_puts_is_theirs(each_compiler):
    source = "int puts(const char *s) { return 77; } int f(void) { return puts(0); }"
    assert native.load(source, "int f(void);").f() == 77


def test_a_damaged_library_is_built_again():
    library = native.build("int f(void) { return 7; }", ())
    library.write_bytes(library.read_bytes()[:200])
    assert answer(7) == 7


unix_only = pytest.mark.skipif(sys.platform == "win32", reason="Unix permissions")


@unix_only
def test_the_cache_is_private():
    library = native.build("int f;")
    assert all(path.stat().st_mode & 0o077 == 0 for path in (library, library.parent))


@unix_only
def test_a_library_that_others_could_write_is_not_trusted():
    genuine, other = (native.build(f"int f(void) {{ return {n}; }}", ()) for n in (8, 9))
    key, content = genuine.name.split("-")[0], other.name.split("-")[1]
    genuine.unlink()
    other.rename(other.with_name(f"{key}-{content}")).chmod(0o666)
    other.parent.chmod(0o777)
    assert answer(8) == 8
    assert other.parent.stat().st_mode & 0o077 == 0


@unix_only
@pytest.mark.parametrize("fault", ["owner", "link", "parent"])
def test_a_folder_that_others_control_is_refused(fault, cache, tmp_path, monkeypatch):
    cache.mkdir()
    if fault == "owner":
        monkeypatch.setattr(os, "getuid", lambda: cache.stat().st_uid + 1)
    elif fault == "link":
        (cache / f"compilers-course-{os.getuid()}").symlink_to(tmp_path)
    else:
        cache.chmod(0o777)
    with pytest.raises(BuildError, match="other users"):
        answer(1)


def test_a_deleted_cache_costs_a_rebuild(cache):
    native.build("int f(void) { return 5; }", ())
    shutil.rmtree(cache)
    assert answer(5) == 5


def test_a_full_disk_is_a_clear_message(monkeypatch):
    def refuse(file):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full, pytest.raises(BuildError, match="free some disk space"):
        full.setattr(os, "fsync", refuse)
        answer(6)
    assert answer(6) == 6


def test_twenty_processes_build_at_once():
    code = """if True:
        import sys
        from course import native
        sys.stdin.read()  # wait for the others
        print(native.load("int f(void) { return %s; }" % sys.argv[1], "int f(void);").f())
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    kernels = [
        subprocess.Popen([sys.executable, "-c", code, str(n % 3)], **pipes) for n in range(20)
    ]
    for kernel in kernels:
        kernel.stdin.close()
    for number, kernel in enumerate(kernels):
        with kernel:
            assert int(kernel.stdout.read()) == number % 3


def test_assembly_keeps_instructions_and_labels(each_compiler):
    text = native.assembly("int f(int x) { return x + 12345; }")
    assert "f:" in text
    assert "ret" in text
    assert ".text" not in text
