"""Whatever an answer does in a real kernel, `check` gives a verdict and the kernel lives."""

import time
from itertools import count

import pytest
from jupyter_client.manager import start_new_kernel

LIMIT = 1  # seconds; a person in these tests thinks for longer
PRELUDE = f"""
import logging, pdb, sys, time, warnings
from sys import stderr
import course, course.views
from course.exercises import Exercise, check
from course.exercises.judges import agrees
logging.basicConfig()
DOUBLE = Exercise("double", lambda f: agrees(f, lambda n: 2 * n, [dict(n=21)]), abs, [], "")
object.__setattr__(DOUBLE, "seconds", {LIMIT})
"""


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    run(client, PRELUDE)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run(kernel, code, typed=None):
    """What a cell shows, by kind. `typed` are a slow person's replies; without, there is nobody."""
    shown = {"stdout": "", "stderr": "", "prompts": []}

    def collect(message):
        content = message["content"]
        if message["msg_type"] == "stream":
            shown[content["name"]] += content["text"]
        elif message["msg_type"] == "execute_result":
            shown["result"] = content["data"]["text/plain"]

    def reply(message):
        shown["prompts"].append(message["content"]["prompt"])
        time.sleep(1.5 * LIMIT * (len(shown["prompts"]) == 1))
        kernel.input(typed.pop(0))

    options = {"output_hook": collect, "stdin_hook": reply, "allow_stdin": typed is not None}
    outcome = kernel.execute_interactive(code, timeout=60, **options)["content"]
    assert outcome["status"] == "ok", outcome
    assert not outcome["payload"]  # such as the request to shut down
    return shown


def cell(line, exercise="DOUBLE"):
    return f"def answer(n):\n    {line}\n    return 2 * n\ncheck({exercise}, answer)"


@pytest.mark.parametrize(
    "line",
    ["warnings.warn('oh')", "print(n, file=sys.stderr)", "stderr.write('oh')", "logging.error(n)"],
)
def test_a_right_answer_leaves_nothing_on_stderr(kernel, line):
    shown = run(kernel, cell(line))
    assert (shown["result"][:5], shown["stderr"]) == ("right", "")
    assert run(kernel, "print('back', file=sys.stderr)")["stderr"] == "back\n"


@pytest.mark.parametrize("exercise", ["DOUBLE", "'trim_rules'"])
@pytest.mark.parametrize(
    "line", ["exit()", "quit()", "sys.exit(1)", "raise BaseException", "input()"]
)
def test_an_answer_that_leaves_is_wrong_at_that_line(kernel, line, exercise):
    result = run(kernel, cell(line, exercise))["result"]
    assert result.startswith("not yet")
    assert f"line 2:\n    {line}" in result


def test_exit_works_again_after_a_check(kernel):
    run(kernel, cell("exit()"))
    assert run(kernel, "get_ipython().ask_exit.__name__")["result"] == "'ask_exit'"


@pytest.mark.parametrize(
    "line",
    [
        "while True: time.sleep(0.3)",
        "while True:\n        try: input()\n        except Exception: 0",
    ],
)
def test_a_loop_that_waits_for_nobody_is_stopped(kernel, line):
    assert "endless loop" in run(kernel, cell(line))["result"]


def test_a_prompt_is_seen_and_may_wait(kernel):
    shown = run(kernel, cell("print('n is', n); n = int(input('again? '))"), ["21"])
    assert (shown["stdout"], shown["prompts"]) == ("n is 21\n", ["again? "])
    assert shown["result"].startswith("right")


def test_the_limit_holds_again_after_a_prompt(kernel):
    assert "endless loop" in run(kernel, cell("input()\n    while True: pass"), [""])["result"]


def test_pdb_is_seen_and_may_wait(kernel):
    line = "pdb.set_trace()"
    shown = run(kernel, cell(line), ["p n * 1000", "continue"])
    assert "answer" in shown["stdout"]
    assert "21000" in shown["stdout"]
    assert shown["result"].startswith("right")
    assert run(kernel, cell(line))["result"].startswith("not yet")


def test_quitting_pdb_ends_the_check(kernel):
    shown = run(kernel, cell("pdb.set_trace()", "'trim_rules'"), ["quit"])
    assert "left the debugger" in shown["result"]


@pytest.mark.parametrize(("line", "marks"), [("n += 0", [{"line": 2}]), ("breakpoint()", [])])
def test_jupyterlabs_debugger_may_wait(kernel, line, marks):
    numbers = count(1)

    def request(command, **arguments):
        content = {"type": "request", "seq": next(numbers), "command": command}
        message = kernel.session.msg("debug_request", content | {"arguments": arguments})
        kernel.control_channel.send(message)
        return kernel.control_channel.get_msg(timeout=60)["content"].get("body")

    def wait_for(key, value):
        while (content := kernel.get_iopub_msg(timeout=60)["content"]).get(key) != value:
            pass
        return content

    code = cell(line).replace("check(", "result = check(")
    request("initialize", adapterID="python", pathFormat="path", linesStartAt1=True)
    request("attach")
    path = request("dumpCell", code=code)["sourcePath"]
    request("setBreakpoints", source={"path": path}, breakpoints=marks)
    request("configurationDone")
    kernel.execute(code)
    thread = wait_for("event", "stopped")["body"]["threadId"]
    time.sleep(2 * LIMIT)
    request("continue", threadId=thread)
    kernel.get_shell_msg(timeout=60)
    request("disconnect", restart=False, terminateDebuggee=False)
    assert run(kernel, "result")["result"].startswith("right")
