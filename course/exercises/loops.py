"""Lesson 14: loops and registers."""

from collections.abc import Iterator
from typing import Any

import networkx

from course import bytecode, mini
from course.bytecode import Function, Instruction, each_function
from course.bytecode.loops import Loop, contents, dominators, hoist
from course.bytecode.registers import interference
from course.errors import plural
from course.exercises.checker import Exercise, Wrong
from course.exercises.dataflow import FROM_MINI, samples
from course.exercises.judges import attempt, prediction, report, require
from course.exercises.peepholes import breaks_working_code


def functions() -> list[Function]:
    """Functions with loops of many kinds, the smallest first."""
    names = ["gcd", "collatz", "triples", "fizzbuzz", "primes"]
    codes = [*samples(), *(bytecode.lower(mini.example(name)) for name in names)]
    return sorted((function for code in codes for function in code), key=len)


def loop_blocks(graph: Any, tail: str, header: str) -> set[str]:
    found, waiting = {header}, [tail]
    while waiting:
        block = waiting.pop()
        if block not in found:
            found.add(block)
            waiting += graph.predecessors(block)
    return found


def judge_loop(find: Any) -> str:
    cases = [(networkx.DiGraph([("entry", "L1"), ("L1", "L1"), ("L1", "L2")]), "L1", "L1")]
    for function in functions():
        graph, tree = bytecode.cfg(function), dominators(function)
        cases += [(graph, tail, head) for tail, head in graph.edges if tree.dominates(head, tail)]
    for graph, tail, header in cases:
        actual = attempt(find, graph=graph.copy(), tail=tail, header=header)
        require(actual, (set, frozenset, list, tuple), "a set of the names of blocks")
        if set(actual) != (expected := loop_blocks(graph, tail, header)):
            message = f"It is wrong for the back edge from {tail} to {header}."
            found = sorted(actual, key=str)
            raise Wrong(
                report(message, edges=list(graph.edges), expected=sorted(expected), actual=found)
            )
    return f"It finds the loop of each of {plural(len(cases), 'back edge')}."


def unchanging(function: Function, loop: Loop, gone: set[int]) -> Iterator[int]:
    """The positions of the pure instructions whose operands the loop never writes."""
    inside = contents(function, loop)
    written = {instruction.destination for instruction in inside.values()}
    for position, instruction in inside.items():
        if position in gone or instruction.op == "getglobal":
            continue
        if instruction.is_pure() and written.isdisjoint(instruction.sources):
            yield position


@each_function
def hoist_eagerly(function: Function) -> Iterator[Instruction]:
    """Hoist whatever cannot fail, and has the same operands in every turn."""
    return hoist(function, unchanging)


def colour_graph(graph: Any) -> dict[str, int]:
    colours: dict[str, int] = {}
    for node in graph:
        taken = {colours[neighbour] for neighbour in graph[node] if neighbour in colours}
        colours[node] = min(set(range(len(taken) + 1)) - taken)
    return colours


def judge_colours(colour: Any) -> str:
    graphs = [interference(function) for function in functions()]
    for graph in graphs:
        colours, edges = attempt(colour, graph=graph.copy()), list(graph.edges)
        require(colours, dict, "a dict from each register to a number")
        if missing := [node for node in graph if node not in colours]:
            raise Wrong(report(f"{missing[0]} has no colour.", nodes=list(graph), actual=colours))
        if clashes := [(a, b) for a, b in edges if colours[a] == colours[b]]:
            message = f"{' and '.join(clashes[0])} interfere, but have the same colour."
            raise Wrong(report(message, edges=edges, actual=colours))
        enough = 1 + max(degree for _, degree in graph.degree)
        if (used := len(set(colours.values()))) > enough:
            message = f"It uses {used} colours, where {enough} would do."
            raise Wrong(report(message, edges=edges, actual=colours))
    return f"It colours all {plural(len(graphs), 'graph')}, with no clash and no great waste."


EXERCISES = [
    Exercise(
        "join_dominators",
        prediction(
            {"entry", "L1", "L1.1", "L3"},
            "Either arm of the `if` can be avoided, but the test before them cannot.",
            "For each other block, look for a path from the entry to L3 that avoids it.",
            {
                ("entry", "L1", "L1.1"): "Nearly. Every block also dominates itself.",
                (
                    "entry",
                    "L1",
                    "L1.1",
                    "L1.2",
                    "L4",
                    "L3",
                ): "A path needs only one arm of the `if`.",
            },
        ),
        ["entry", "L1", "L1.1", "L3"],
        ["Cover one block with your finger. Can you still get from `entry` to `L3`?"],
        "One of `L1.2` and `L4` must run before `L3`, but neither of them is on *every* path. So "
        "the nearest dominator of a join is the block where the paths parted.",
    ),
    Exercise(
        "loop_blocks",
        judge_loop,
        loop_blocks,
        [
            "Walk backward from the tail, with `graph.predecessors(block)` "
            "and a list of blocks to do.",
            "Put the header in the set before you start. Then the walk stops there by itself.",
        ],
        "The walk cannot escape from the loop, because the header dominates the tail: every way "
        "back to the entry leads through it. That holds even if the tail is the header.",
    ),
    Exercise(
        "hoist_trap",
        breaks_working_code(FROM_MINI, hoist_eagerly),
        """
x = 1
for i in range(2):
    print(x)
    x = 5
""",
        [
            "`x = 5` has no operands at all, so it will be hoisted. When is that too early?",
            "Let the loop read the old value first, or skip the assignment altogether.",
        ],
        "The *value* is invariant, but the *register* is not. Its old value is live at the header: "
        "the first turn reads it here, and the code after a loop that never runs may read it too.",
    ),
    Exercise(
        "colour_graph",
        judge_colours,
        colour_graph,
        [
            "`for node in graph` gives the nodes, and `graph[node]` a node's neighbours.",
            "Collect the colours of the neighbours that have one. "
            "Take the least number not among them.",
        ],
        "This greedy colouring never needs more colours than one more than the largest number of "
        "neighbours. The order of the nodes decides how close it comes to the best.",
    ),
]
