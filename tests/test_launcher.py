"""`run.py`, and what it asks pip for."""

import shutil
import sysconfig
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

import run
from course.classroom.cli import main

PROJECT = tomllib.loads((run.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """The commands that the launcher runs, in an environment of an earlier release."""
    made = []
    (tmp_path / "installed").write_text("an earlier pyproject.toml")
    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "PYTHON", tmp_path)
    monkeypatch.setattr(run, "call", lambda *words, folder=None: made.append(words) or 0)
    return made


def test_an_upgrade_installs_once_and_prefers_wheels(calls):
    run.main(["--port", "9000"])
    run.main(["lab", "old/my-course"])
    pip, first, second = calls
    assert "--prefer-binary" in pip
    assert first == ("course", "lab", str(run.ROOT / "my-course"), "--port", "9000")
    assert second == ("course", "lab", "old/my-course")


@pytest.mark.parametrize(
    ("system", "depth", "gigabytes", "advice"),
    [
        ("win-arm64", 20, 50, "x64 Python"),
        ("win-amd64", 120, 50, "short path"),
        ("win-amd64", 20, 50, "message above"),
        ("linux-x86_64", 120, 50, "message above"),
        ("linux-x86_64", 20, 0, "disk is nearly full"),
    ],
)
def test_a_failed_installation_names_its_cause(
    system, depth, gigabytes, advice, calls, monkeypatch
):
    monkeypatch.setattr(run, "VENV", Path("x" * depth))
    monkeypatch.setattr(run, "venv", SimpleNamespace(create=lambda *_, **__: None))
    monkeypatch.setattr(run, "call", lambda *words, folder: 1)
    monkeypatch.setattr(sysconfig, "get_platform", lambda: system)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=gigabytes * 10**9))
    with pytest.raises(SystemExit, match=advice):
        run.main([])


@pytest.mark.parametrize(("name", "version"), [("ziglang", "0.15.2"), ("jupyterlab", "4.3.0")])
def test_a_version_that_is_known_to_fail_is_ruled_out(name, version):
    (wanted,) = (r for r in map(Requirement, PROJECT["dependencies"]) if r.name == name)
    assert version not in wanted.specifier


def test_the_entry_point_is_the_command():
    assert EntryPoint("course", PROJECT["scripts"]["course"], "console_scripts").load() is main
