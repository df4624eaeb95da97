"""Into SSA form: put phis where the writes of a register meet, and give each write a name."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import replace
from typing import TypeAlias

import networkx

from course.bytecode import Block, Code, Function, Instruction, cfg, each_function
from course.bytecode.analyses import liveness
from course.bytecode.basic_blocks import ENTRY, unused_names
from course.bytecode.dominance import Dominators, dominators
from course.bytecode.graph import reverse_postorder
from course.bytecode.instructions import phi

Frontiers: TypeAlias = Mapping[str, Set[str]]
Names: TypeAlias = dict[str, str]  # for each old register, the new one that holds its value


def frontiers(graph: networkx.DiGraph[str], parent: Mapping[str, str]) -> Frontiers:
    """For each block, those where its dominance ends: it dominates a way in, but not every way.

    From each predecessor of a join, walk up the dominator tree as far as the join's own parent.
    """
    found: dict[str, set[str]] = {block: set() for block in graph}
    for join in parent:
        for runner in graph.predecessors(join):
            while runner != parent[join]:
                found[runner].add(join)
                runner = parent[runner]
    return found


def phi_blocks(frontiers: Frontiers, writers: Set[str]) -> set[str]:
    """Where the writes in these blocks meet other values. A phi is a write too, so this spreads."""
    found, worklist = set[str](), list(writers)
    while worklist:
        for block in frontiers[worklist.pop()]:
            if block not in found:
                found.add(block)
                worklist.append(block)
    return found


def build(
    code: Code,
    dominators: Callable[[Function], Dominators] = dominators,
    frontiers: Callable[[networkx.DiGraph[str], Mapping[str, str]], Frontiers] = frontiers,
    phi_blocks: Callable[[Frontiers, Set[str]], Set[str]] = phi_blocks,
) -> Code:
    """The code in SSA form, without the blocks that nothing reaches."""

    def one(function: Function) -> Function:
        if function.is_ssa:
            return function
        reached = set(reverse_postorder(function))
        function = function.with_blocks(each for each in function.blocks if each.name in reached)
        tree = dominators(function)
        borders = frontiers(cfg(function).copy(), dict(tree.parent))
        merged = needing_phis(function, lambda writers: phi_blocks(borders, writers))
        return renamed(function, tree, merged)

    return each_function(one)(code)


def needing_phis(function: Function, meet: Callable[[set[str]], Set[str]]) -> dict[str, list[str]]:
    """For each block, the registers that need a phi: their writes meet there, and they are live."""
    writers: dict[str, set[str]] = defaultdict(set)
    for block in function.blocks:
        for instruction in block.instructions:
            writers[instruction.destination].add(block.name)
    live, found = liveness(function), {name: list[str]() for name in function.by_name}
    for register in function.registers:
        for name in meet(writers[register]):
            if register in live.at_start(name):
                found[name].append(register)
    return found


def renamed(function: Function, tree: Dominators, merged: Mapping[str, list[str]]) -> Function:
    """Walk down the dominator tree. A block starts with the names that its parent ends with."""
    fresh, unset = new_names(function)
    at_end: dict[str, Names] = {}
    phis: dict[str, Names] = {}
    bodies: dict[str, list[Instruction]] = {}
    for block in tree.order:
        phis[block] = {register: next(fresh[register]) for register in merged[block]}
        names = (unset if block == ENTRY else at_end[tree.parent[block]]) | phis[block]
        bodies[block] = []
        for instruction in function[block].instructions:
            sources = tuple(names[register] for register in instruction.reads)
            if written := instruction.destination:
                names[written] = written = next(fresh[written])
            bodies[block].append(instruction._replace(destination=written, sources=sources))
        at_end[block] = names
    arrivals = {
        new: {tail: at_end[tail][old] for tail in function.predecessors[block]}
        for block in tree.order
        for old, new in phis[block].items()
    }
    types = phi_types(function, bodies, arrivals)
    blocks = (
        Block(
            name,
            (*(phi(types[new], new, arrivals[new]) for new in phis[name].values()), *bodies[name]),
        )
        for name in function.by_name
    )
    return replace(function, blocks=tuple(blocks), is_ssa=True)


def new_names(function: Function) -> tuple[dict[str, Iterator[str]], Names]:
    """The names for each register's writes, x.1, x.2 and so on; and its name before the first.

    That is a parameter's own name, and x.0 for any other, which nothing writes. A register that is
    written in one place, and never read before, has no need of a new name.
    """
    taken, parameters = set(function.registers), dict(function.parameters)
    writes = Counter([*parameters, *(each.destination for each in function.instructions)])
    fresh, unset = {}, {}
    for register in function.registers:
        is_single = writes[register] == 1 and register not in liveness(function).entry
        fresh[register] = iter([register]) if is_single else unused_names(register, taken)
        unset[register] = register if register in parameters else f"{register}.0"
        while unset[register] in taken - parameters.keys():  # in code that has left SSA form
            unset[register] += ".0"
    return fresh, unset


def phi_types(
    function: Function, bodies: Mapping[str, list[Instruction]], arrivals: Mapping[str, Names]
) -> dict[str, str]:
    """A phi has the type of its operands, some of which may be phis that come later."""
    types = dict(function.parameters)
    types |= {each.destination: each.operation.gives for body in bodies.values() for each in body}
    flows = [(source, new) for new in arrivals for source in arrivals[new].values()]
    while news := {
        new: types[source] for source, new in flows if source in types and new not in types
    }:
        types |= news
    return types
