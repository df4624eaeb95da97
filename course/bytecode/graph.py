"""Basic blocks, a function's control-flow graph, and the way back to a list of instructions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise

import networkx

from course.bytecode.code import ENTRY, Code, Function, remembered
from course.bytecode.instructions import FINAL, JUMPS, Instruction, jump, label
from course.language import Graph

Blocks = dict[str, list[Instruction]]


@remembered
def blocks(function: Function) -> dict[str, range]:
    """The positions of each block's instructions, by the block's name.

    A block starts at a label, and after a jump or a `ret`. One without a label is named after the
    last that has one: L2.1, L2.2. The entry never has a label, so nothing jumps back to it.
    """
    starts, body = {ENTRY: 0}, function.instructions
    names = unused_names(ENTRY, function.labels)
    for position, instruction in enumerate(body):
        if instruction.op == "label":
            starts[instruction.argument] = position
            names = unused_names(instruction.argument, function.labels)
        elif position and body[position - 1].op in ("jmp", "jmpt", "ret"):
            starts[next(names)] = position
    spans = pairwise([*starts.values(), len(body)])
    return {name: range(*span) for name, span in zip(starts, spans, strict=True)}


def body_of(function: Function, block: str) -> list[Instruction]:
    """The instructions of a block, without its label."""
    span = blocks(function)[block]
    body = function.instructions[span.start : span.stop]
    return [instruction for instruction in body if instruction.op != "label"]


def targets(block: Iterable[Instruction]) -> list[str]:
    """Where the jumps among some instructions go."""
    return [instruction.argument for instruction in block if instruction.op in JUMPS]


def unused_names(stem: str, taken: Mapping[str, object]) -> Iterator[str]:
    """Names for new blocks."""
    return (name for number in count(1) if (name := f"{stem}.{number}") not in taken)


@remembered
def cfg(function: Function) -> networkx.DiGraph[str]:
    """A node for each block, and an edge to each block that may run straight after it."""
    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(blocks(function))
    for name, block in explicit_blocks(function).items():
        graph.add_edges_from((name, target) for target in targets(block[-2:]))
    return graph


def explicit_blocks(function: Function) -> Blocks:
    """Each block without its label, and with a `jmp` wherever it would fall into the next.

    So every one ends in `jmp` or `ret`, and a pass is free to put them in any order.
    """
    explicit = {name: body_of(function, name) for name in blocks(function)}
    for name, following in pairwise(explicit):
        if not explicit[name] or explicit[name][-1].op not in FINAL:
            explicit[name].append(jump(following))
    return explicit


def assemble(explicit: Mapping[str, Sequence[Instruction]]) -> Iterator[Instruction]:
    """Put blocks end to end, with no `jmp` to the very next block and no label that is not used."""
    following = dict(pairwise(explicit))
    bodies = {
        name: block[:-1] if block[-1] == jump(following.get(name, "")) else block
        for name, block in explicit.items()
    }
    used = {target for body in bodies.values() for target in targets(body[-2:])}
    for name, body in bodies.items():
        if name in used:
            yield label(name)
        yield from body


def listing_graph(subject: Code | Function) -> Graph:
    """The graph to draw: every block with its instructions."""
    graph: Graph = networkx.MultiDiGraph(direction="TB", nouns=("block", "instruction"))
    for function in subject if isinstance(subject, Code) else [subject]:
        prefix = f"{function.name}: " if isinstance(subject, Code) else ""
        for name in blocks(function):
            body = body_of(function, name)
            graph.add_node(prefix + name, rows=tuple(map(repr, body)), function=function.name)
            for head in cfg(function)[name]:
                outcome = ""
                if len(cfg(function)[name]) == 2:
                    outcome = " true" if body[-1].argument == head else " false"
                graph.add_edge(prefix + name, prefix + head, label=outcome)
    return graph
