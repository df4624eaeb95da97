"""Pictures of one function of bytecode: its graph with facts, its dominators, its registers."""

import colorsys
from collections.abc import Mapping
from html import escape
from typing import Any

import networkx

from course.bytecode import Function, Instruction
from course.bytecode.analyses import liveness
from course.bytecode.dataflow import Solution, natural, show
from course.bytecode.dominance import dominators
from course.bytecode.graph import blocks, listing_graph
from course.bytecode.registers import assignment, interference
from course.errors import CourseError, LimitError
from course.language import Graph
from course.views.pictures import Picture, draw
from course.views.plots import chart, new_figure
from course.views.text import MARKS, Html

MAX_REGISTERS = 40  # in a picture of them
MAX_ROWS = 200  # in a chart of live ranges

# Okabe and Ito's colours, lightened to stand behind black text.
COLOURS = ["#9ad2f2", "#f5c566", "#7fd4b8", "#e5b3d0", "#f7f1a0", "#f0a877", "#c9c9c9", "#ffffff"]


def with_facts(function: Function, facts: Mapping[str, tuple[str, str]]) -> Graph:
    """The function's graph, with a line of facts above and below each block's instructions."""
    graph = listing_graph(function)
    for name, (top, bottom) in facts.items():
        graph.nodes[name]["rows"] = (f"» {top}", *graph.nodes[name]["rows"], f"» {bottom}")
    return graph


def draw_function(function: Function, solution: Solution[Any] | None = None) -> Picture:
    """A function's blocks. Given a solution, each has its facts at the top and at the bottom."""
    names = blocks(function)
    if solution is None:
        return draw(listing_graph(function))
    if not isinstance(solution, Solution) or solution.function != function:
        raise CourseError("give a solution for this same function: solve(function, analysis)")
    facts = {name: (show(solution.at_start(name)), show(solution.at_end(name))) for name in names}
    return draw(with_facts(function, facts))


def draw_dominators(function: Function) -> Picture:
    """The dominator tree: each block dominates all those below it."""
    return draw(dominators(function).tree)


def _registers(function: Function) -> list[str]:
    blocks(function)  # which refuses anything but a function
    if len(function.registers) > MAX_REGISTERS:
        raise LimitError(f"a picture can show at most {MAX_REGISTERS} registers; optimize first")
    return sorted(function.registers, key=natural)


def draw_live_ranges(function: Function) -> Html:
    """A column for each register, filled in beside each instruction after which it is live."""
    registers, live = _registers(function), liveness(function)
    if len(function.instructions) > MAX_ROWS:
        raise LimitError(f"a chart of live ranges can show at most {MAX_ROWS} instructions")
    rows: list[tuple[Instruction | str, frozenset[str]]] = [("(at the start)", live.entry)]
    rows += zip(function.instructions, live.after, strict=True)
    style = "padding:0 8px;line-height:1.5;font-family:monospace;white-space:pre;text-align:"
    bar = f'<td style="{style}center;background:{MARKS["added"][1]};color:#000">●</td>'
    heads = "".join(f'<th style="{style}center">{escape(r)}</th>' for r in registers)
    html = [f'<tr><th style="{style}left">live after</th>{heads}</tr>']
    for instruction, alive in rows:
        cells = "".join(bar if register in alive else "<td></td>" for register in registers)
        html.append(f'<tr><td style="{style}left">{escape(str(instruction))}</td>{cells}</tr>')
    return Html(f"<table>{''.join(html)}</table>", repr(live))


def palette(count: int) -> list[str]:
    """So many different colours. Past the first eight, they go round the colour wheel."""
    wheel = (colorsys.hls_to_rgb(n / count, 0.68 + 0.17 * (n % 2), 0.8) for n in range(count))
    spread = ["#" + bytes(round(255 * part) for part in colour).hex() for colour in wheel]
    return COLOURS[:count] if count <= len(COLOURS) else spread


def draw_interference(function: Function, coloured: bool = False) -> Html:
    """The interference graph. Coloured, each node also names the machine register that it gets."""
    registers, graph = _registers(function), interference(function)
    places: dict[str, Any] = networkx.circular_layout(networkx.empty_graph(registers))
    new = assignment(function) if coloured else {}
    fills, labels = dict.fromkeys(registers, "white"), {name: name for name in registers}
    used = sorted(set(new.values()), key=natural)
    for register, machine_register in new.items():
        fills[register] = palette(len(used))[used.index(machine_register)]
        labels[register] += f"\n→ {machine_register}"
    side = max(3.6, 0.3 * len(registers) + 1)
    axes = (figure := new_figure(side, side)).subplots()
    networkx.draw_networkx_edges(graph, places, ax=axes, edge_color="#444444")
    colours = list(fills.values())
    networkx.draw_networkx_nodes(
        graph, places, registers, ax=axes, node_size=1500, node_color=colours, edgecolors="#444444"
    )
    for register, (x, y) in places.items():
        axes.text(x, y, labels[register], ha="center", va="center", size=9, parse_math=False)
    axes.set(xlim=(-1.25, 1.25), ylim=(-1.25, 1.25))
    axes.set_axis_off()
    words = (f"{' '.join(labels[r].split())} meets {show(set(graph[r]))}" for r in registers)
    return chart(figure, f"Interference graph: {'; '.join(words)}")
