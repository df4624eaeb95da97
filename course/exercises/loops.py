"""Lesson 14: loops and registers."""

import random
from collections.abc import Iterator
from itertools import combinations, pairwise
from numbers import Integral
from typing import Any

import networkx

from course import bytecode
from course.bytecode import Function, each_function
from course.bytecode.loops import Loop, contents, hoist
from course.bytecode.registers import interference
from course.errors import plural
from course.exercises.bytecode_cases import functions
from course.exercises.checker import Exercise, Wrong
from course.exercises.judges import attempt, prediction, report, require
from course.exercises.traps import FROM_MINI, breaks_working_code


def loop_blocks(graph: Any, tail: str, header: str) -> set[str]:
    found, waiting = {header}, [tail]
    while waiting:
        block = waiting.pop()
        if block not in found:
            found.add(block)
            waiting += graph.predecessors(block)
    return found


def tangled_graph(seed: int) -> Any:
    """Blocks that jump anywhere, even to themselves, in an order that means nothing."""
    chance = random.Random(seed)
    blocks = [f"L{number}" for number in chance.sample(range(1, 10), 1 + seed % 8)]
    edges = [("entry", blocks[0])]
    edges += [(block, head) for block in blocks for head in chance.choices(blocks, k=2)]
    return networkx.DiGraph(edges)


def back_edges(whole: Any) -> Iterator[tuple[Any, str, str]]:
    """Each edge whose head dominates its tail, beside the part of the graph that can be reached."""
    graph = whole.copy()
    graph.remove_nodes_from(set(whole) - networkx.descendants(whole, "entry") - {"entry"})
    for tail, head in graph.edges:
        avoiding_head = networkx.restricted_view(graph, [], graph.in_edges(head))
        if not networkx.has_path(avoiding_head, "entry", tail):
            yield graph, tail, head


def judge_loop(find: Any) -> str:
    def on_edges(edges: list[tuple[str, str]], tail: str, header: str) -> Any:
        return find(networkx.DiGraph(edges), tail, header)  # a report can show edges, not a graph

    graphs = [*map(bytecode.cfg, functions()), *map(tangled_graph, range(80))]
    cases = [case for graph in graphs for case in back_edges(graph)]
    for graph, tail, header in sorted(cases, key=lambda case: len(case[0].edges)):
        case = {"edges": list(graph.edges), "tail": tail, "header": header}
        actual = attempt(on_edges, **case)
        require(actual, (set, frozenset, list, tuple), "a set of the names of blocks")
        if set(actual) != (expected := loop_blocks(graph, tail, header)):
            message, found = "It is wrong for this back edge.", sorted(actual, key=str)
            raise Wrong(report(message, **case, expected=sorted(expected), actual=found))
    return f"It finds the loop of each of {plural(len(cases), 'back edge')}."


def unchanging(function: Function, loop: Loop, gone: set[int]) -> Iterator[int]:
    """The positions of the pure instructions whose operands the loop never writes."""
    inside = contents(function, loop)
    written = {instruction.destination for instruction in inside.values()}
    for position, instruction in inside.items():
        if position in gone or instruction.operation.reads or instruction.operation.allocates:
            continue
        if instruction.is_pure() and written.isdisjoint(instruction.sources):
            yield position


@each_function
def hoist_eagerly(function: Function) -> Function:
    """Hoist whatever cannot fail, and has the same operands in every turn."""
    return hoist(function, unchanging)


def colour_graph(graph: Any) -> dict[str, int]:
    colours: dict[str, int] = {}
    for node in graph:
        taken = {colours[neighbour] for neighbour in graph[node] if neighbour in colours}
        colours[node] = min(set(range(len(taken) + 1)) - taken)
    return colours


def graphs_to_colour() -> list[Any]:
    """Those of real functions, a path, a large clique and some by chance. The smallest first."""
    registers = [f"%{number}" for number in range(1, 41)]
    graphs = [interference(function) for function in functions()]
    graphs += [networkx.Graph(pairwise(registers)), networkx.Graph(combinations(registers, 2))]
    for seed in range(60):
        numbered = networkx.gnp_random_graph(3 + seed % 12, 0.4, seed)
        graphs.append(networkx.relabel_nodes(numbered, dict(enumerate(registers))))
    return sorted(graphs, key=lambda graph: len(graph) + len(graph.edges))


def fault_in_colours(graph: Any, colours: dict[str, Any]) -> str | None:
    """A colouring that is not greedy in any order passes, if it is as thrifty as a greedy one."""
    for node in graph:
        if not isinstance(colours.get(node), Integral):
            return f"`{node}` has no colour. Each node needs a whole number."
    for node in colours:
        if node not in graph:
            return f"`{node}` has a colour, but is no node of the graph."
    for a, b in graph.edges:
        if colours[a] == colours[b]:
            return f"`{a}` and `{b}` interfere, but have the same colour."
    used, enough = set(colours.values()), set(colour_graph(graph).values())
    for node in graph if len(used) > len(enough) else ():
        lowest = min(used - {colours[neighbour] for neighbour in graph[node]})
        if lowest < colours[node]:
            return (
                f"It uses {len(used)} colours, where {len(enough)} would do. `{node}` has the "
                f"colour {colours[node]}, though none of its neighbours has {lowest}."
            )
    return None


def judge_colours(colour: Any) -> str:
    def on_edges(nodes: list[str], edges: list[tuple[str, str]]) -> Any:
        graph: Any = networkx.empty_graph(nodes)
        graph.add_edges_from(edges)
        return colour(graph)

    graphs = graphs_to_colour()
    for graph in graphs:
        case = {"nodes": list(graph), "edges": list(graph.edges)}
        colours = attempt(on_edges, **case)
        require(colours, dict, "a dict from each register to a number")
        if fault := fault_in_colours(graph, colours):
            raise Wrong(report(fault, **case, actual=colours))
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
