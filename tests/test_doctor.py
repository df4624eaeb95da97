import json
import sys

from course.classroom.cli import main


def test_a_healthy_machine(capsys):
    assert main(["doctor"]) == 0
    assert "FAILED" not in capsys.readouterr().out


def test_each_failure_comes_with_its_remedy(tmp_path, monkeypatch, capsys):
    kernel = tmp_path / "kernels" / "python3"
    kernel.mkdir(parents=True)
    code = "import sys; sys.modules['course'] = None; "
    code += "from ipykernel.kernelapp import launch_new_instance; launch_new_instance()"
    command = [sys.executable, "-c", code, "-f", "{connection_file}"]
    spec = {"argv": command, "display_name": "Without the course", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("CC", "no-such-cc")
    assert main(["doctor"]) == 1
    report = capsys.readouterr().out
    assert "ok      draw a graph\nFAILED  compile and call C\n        CC names 'no-such" in report
    assert "FAILED  start a kernel\n        ModuleNotFoundError" in report
    assert "Run: python -m ipykernel install" in report
