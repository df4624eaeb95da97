"""Changing the edges of a graph. Each phi keeps one operand for each edge into its block."""

from collections.abc import Collection, Iterable

from course.bytecode.basic_blocks import JUMPS, Block, unused_names
from course.bytecode.code import Function
from course.bytecode.instructions import Instruction, jump, phi


def rewired(function: Function, blocks: Iterable[Block]) -> Function:
    """The function with blocks that have lost some edges. Their phis' operands go with them."""
    blocks = list(blocks)
    edges = {(block.name, head) for block in blocks for head in block.successors}

    def trimmed(old: Instruction, head: str) -> Instruction:
        kept = {tail: source for tail, source in old.arrivals.items() if (tail, head) in edges}
        return phi(old.type, old.destination, kept)

    return function.with_blocks(
        block.holding(trimmed(e, block.name) if e.op == "phi" else e for e in block.instructions)
        for block in blocks
    )


def interposed(
    function: Function, tails: Collection[str], head: str, role: str, before: str
) -> tuple[Function, str]:
    """Lead the edges from some tails to a head through a new block, which stands before another.

    Gives the function and the new block's name. Where several edges meet, it has phis of its own.
    """
    name, temporaries = (
        next(unused_names(f"{head}.{role}", function.by_name)),
        function.temporaries(),
    )
    merges, phis = [], []
    for old in function[head].phis:
        moved = {tail: old.arrivals[tail] for tail in tails}
        if len(moved) > 1:
            merges.append(phi(old.type, next(temporaries), moved))
        arrival = merges[-1].destination if merges else moved.popitem()[1]
        others = {tail: source for tail, source in old.arrivals.items() if tail not in tails}
        phis.append(phi(old.type, old.destination, others | {name: arrival}))
    result = []
    for block in function.blocks:
        if block.name == before:
            result.append(Block(name, (*merges, jump(head))))
        if block.name == head:
            block = block.holding([*phis, *block.instructions[len(phis) :]])
        result.append(redirected(block, head, name) if block.name in tails else block)
    return function.with_blocks(result), name


def redirected(block: Block, old: str, new: str) -> Block:
    """The block, with its jumps to one successor sent to another, which must have no phis."""
    return block.holding(
        each._replace(argument=new) if each.op in JUMPS and each.argument == old else each
        for each in block.instructions
    )
