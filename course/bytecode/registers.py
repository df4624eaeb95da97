"""Register allocation: let values that are never needed at the same time share a register."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

import networkx

from course.bytecode.analyses import liveness
from course.bytecode.code import Function
from course.bytecode.instructions import RESULT
from course.bytecode.verifier import each_function, outside_ssa


def interference(function: Function) -> networkx.Graph[str]:
    """A node for each register, and an edge between two that must not be the same one.

    Writing a register destroys what it held, so it interferes with all that are live just then.
    A copy's source is the exception, since the two hold the same value.
    """
    live, parameters = liveness(function), dict(function.parameters).keys()
    writes = [(register, live.entry.union(parameters)) for register in parameters]  # by the call
    for instruction, alive in zip(function.instructions, live.after, strict=True):
        if instruction.destination:
            copied = instruction.sources if instruction.op == "set" else ()
            writes.append((instruction.destination, alive.difference(copied)))
    graph: networkx.Graph[str] = networkx.empty_graph(function.registers)
    for written, others in writes:
        graph.add_edges_from((written, other) for other in sorted(others - {written}))
    return graph


def coalesce(function: Function, graph: networkx.Graph[str]) -> dict[str, str]:
    """Merge the two ends of each copy in the graph, unless they interfere.

    Returns the node that now stands for each register.
    """
    node = {register: register for register in graph}
    for instruction in function.instructions:
        if instruction.op == "set":
            lost, kept = node[instruction.destination], node[instruction.sources[0]]
            if lost != kept and not graph.has_edge(lost, kept):
                graph.add_edges_from((kept, neighbour) for neighbour in graph[lost])
                graph.remove_node(lost)
                node = {register: kept if old == lost else old for register, old in node.items()}
    return node


def assignment(function: Function) -> dict[str, str]:
    """The machine register for each of a function's registers. Neighbours get different colours."""
    graph = interference(function)
    node = coalesce(function, graph)
    colour = networkx.greedy_color(graph, strategy="largest_first")
    names = {colour[node[RESULT]]: RESULT} if RESULT in node else {}
    numbers = count(1)
    for register in function.registers:
        if colour[node[register]] not in names:
            names[colour[node[register]]] = f"${next(numbers)}"
    return {register: names[colour[node[register]]] for register in function.registers}


@each_function
@outside_ssa
def allocate_registers(function: Function) -> Function:
    """Rename the registers to as few as a colouring finds, and drop the copies made needless.

    Safe, because two registers share a name only if neither is written while the other is live.
    It ends, because a function with only machine registers is left alone.
    """
    if all(register.startswith("$") for register in function.registers):
        return function
    return renamed(function, assignment(function))


@each_function
@outside_ssa
def coalesce_copies(function: Function) -> Function:
    """Give both ends of a copy one register where they do not interfere, and drop the copy.

    It is safe as allocation is. It ends, because each change removes an instruction.
    """
    node = coalesce(function, interference(function))
    result = {node[RESULT]: RESULT} if RESULT in node else {}
    return renamed(function, {old: result.get(new, new) for old, new in node.items()})


def renamed(function: Function, new: dict[str, str]) -> Function:
    blocks = []
    for block in function.blocks:
        instructions = (instruction.renamed(new) for instruction in block.instructions)
        blocks.append(block.holding(each for each in instructions if not each.is_idle_copy))
    parameters = tuple((new[register], kind) for register, kind in function.parameters)
    return replace(function, parameters=parameters, blocks=tuple(blocks))
