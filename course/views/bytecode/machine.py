"""A widget that runs bytecode an instruction at a time, forwards and back."""

from collections.abc import Mapping
from html import escape

import ipywidgets

from course.bytecode import Code
from course.bytecode.dataflow import natural
from course.bytecode.machine import Frame, Machine
from course.errors import plural, require_whole, spell
from course.mini.runtime import Stopped
from course.mini.syntax import Value
from course.mini.testing.samples import show
from course.views.text import Html, marked, problem
from course.views.widgets import Dashboard, Stepper, guarded

MAX_STEPS = 10_000  # going back is running again from the start, which must feel instant
LINES = 22  # in each column


class MachineStepper(Dashboard):
    """Position n shows the machine after n instructions."""

    def __init__(self, code: Code, inputs: Mapping[str, Value] | None, start: int) -> None:
        super().__init__()
        self.code, self.inputs = code, inputs
        machine, self.ending = self._machine(), ""
        try:
            machine.run(until=MAX_STEPS)
            if machine.frames:
                self.ending = f"The stepper stops after {MAX_STEPS:,} instructions."
        except Stopped as error:
            self.ending = f"The next instruction stops the run: {error}"
        self.stepper, self.page = Stepper(machine.steps), ipywidgets.HTML()
        self.stepper.slider.value = min(require_whole("start", start), machine.steps)
        self.children = [self.stepper, self.page]
        self.stepper.slider.observe(guarded(self._show, self.page), "value")
        self._show()

    def _machine(self) -> Machine:
        return Machine(self.code, self.inputs, seconds=1)

    def _show(self) -> None:
        self.page.value = self.still().html

    def still(self) -> Html:
        steps, last = self.stepper.slider.value, self.stepper.slider.max
        machine = self._machine()
        machine.run(until=steps - 1)
        earlier = {id(frame): (frame, dict(frame.registers)) for frame in machine.frames[-2:]}
        old_globals = dict(machine.globals)
        machine.run(until=steps)
        columns: dict[str, list[tuple[str, str]]] = {}  # each line has a mark, or ""
        if machine.frames:
            frame = machine.frames[-1]
            old_registers = earlier[id(frame)][1] if id(frame) in earlier else {}
            columns[frame.function.name] = _listing(frame)
            columns["Registers"] = _values(frame.registers, old_registers)
            columns["Registers"] += [(f"bound: {show(value)}", "") for value in frame.arguments]
            innermost = reversed(machine.frames[-LINES:])
            columns["Call stack"] = [(_call(call), "") for call in innermost]
        if machine.globals:
            columns["Globals"] = _values(machine.globals, old_globals)
        columns["Output"] = [(line, "") for line in machine.output.splitlines()[-LINES:]]
        state = "▶ is next, and ~ has just changed." if machine.frames else "The run has ended."
        heading = f"After {plural(steps, 'instruction')}. {state}"
        ending = self.ending if steps == last else ""
        html = "".join(_column(title, lines) for title, lines in columns.items())
        html = f'<div>{heading}</div><div style="display:flex;flex-wrap:wrap;gap:8px">{html}</div>'
        if ending:
            html += problem(ending)
        text = [heading]
        for title, lines in columns.items():
            text.append(f"{title}: {'; '.join(line for line, _ in lines)}")
        return Html(html, "\n".join([*text, ending]).strip())


def _listing(frame: Frame) -> list[tuple[str, str]]:
    """The stretch of a function around its next instruction."""
    body, lines = frame.function.instructions, []
    first = max(0, min(frame.position - LINES // 2, len(body) - LINES))
    for position, instruction in enumerate(body[first : first + LINES], first):
        indent = "" if instruction.op == "label" else "  "
        lines.append((f"{indent}{instruction}", "path" if position == frame.position else ""))
    return lines


def _values(now: Mapping[str, Value], before: Mapping[str, Value]) -> list[tuple[str, str]]:
    lines = []
    for name in sorted(now, key=natural):
        same = name in before and spell(before[name]) == spell(now[name])
        lines.append((f"{name} = {show(now[name])}", "" if same else "changed"))
    return lines


def _call(frame: Frame) -> str:
    names = [name for name, _ in frame.function.parameters if name in frame.registers]
    values = (f"{name}={show(frame.registers[name])}" for name in names)
    return f"{frame.function.name}({', '.join(values)})"


def _column(title: str, lines: list[tuple[str, str]]) -> str:
    rows = (marked(text[:80], mark) if mark else f"  {escape(text[:80])}" for text, mark in lines)
    body = "\n".join(rows)
    style = f"line-height:1.35;margin:0;max-height:{1.35 * LINES + 1}em;overflow:auto"
    box = "border:1px solid #999;padding:2px 8px;min-width:110px;line-height:1.6"
    return f'<div style="{box}"><b>{escape(title)}</b><pre style="{style}">{body}</pre></div>'


def machine_stepper(
    code: Code, inputs: Mapping[str, Value] | None = None, start: int = 0
) -> MachineStepper:
    """A widget that shows a run: the next instruction, registers, call stack and output."""
    return MachineStepper(code, inputs, start)
