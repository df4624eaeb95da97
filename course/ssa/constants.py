"""Sparse conditional constant propagation, after Wegman and Zadeck.

Each register has one fact, for the whole function: none yet, one constant, or VARYING. A fact
only ever moves in that direction, and news of it goes straight to the instructions that read it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from course.bytecode import Block, Code, Function, Instruction, each_function
from course.bytecode.analyses import evaluate
from course.bytecode.basic_blocks import ENTRY
from course.bytecode.edges import rewired
from course.bytecode.instructions import jump, lit
from course.terms import Term

VARYING = Term("varying")

Facts: TypeAlias = Mapping[str, Term]  # a literal or VARYING; a register with no fact yet is absent
Meet: TypeAlias = Callable[[list[Term]], Term | None]


class Found(NamedTuple):
    facts: Facts
    reached: set[str]  # the blocks that may run
    visits: int  # to instructions


def meet(facts: list[Term]) -> Term | None:
    """A phi's fact, from those of its operands that have one and whose edges may be taken."""
    if not facts:
        return None
    return facts[0] if all(fact == facts[0] for fact in facts) else VARYING


def find_constants(function: Function, meet: Meet = meet) -> Found:
    """Assume that nothing runs and nothing varies, until an instruction that runs says so."""
    readers = readers_of(function)
    written = {each.destination for each in function.instructions}
    facts = {register: VARYING for register in function.registers if register not in written}
    reached, taken, visits = {ENTRY}, set[tuple[str, str]](), 0
    worklist = [(function[ENTRY], each) for each in reversed(function[ENTRY].instructions)]
    while worklist:
        (block, instruction), visits = worklist.pop(), visits + 1
        if instruction.op == "phi":
            ways = (s for tail, s in instruction.arrivals.items() if (tail, block.name) in taken)
            fact = meet([facts[source] for source in ways if source in facts])
        else:
            fact = fact_of(instruction, facts)
        if fact and fact != facts.get(instruction.destination):
            facts[instruction.destination] = fact
            worklist += [use for use in readers[instruction.destination] if use[0].name in reached]
        for name in open_ways(block, facts) if instruction.operation.directs else ():
            if (block.name, name) not in taken:
                head = function[name]
                news = head.phis if name in reached else head.instructions
                worklist += [(head, each) for each in reversed(news)]
                taken.add((block.name, name))
                reached.add(name)
    return Found(facts, reached, visits)


def readers_of(function: Function) -> dict[str, list[tuple[Block, Instruction]]]:
    """The def-use edges: for each register, the instructions that read it, with their blocks."""
    readers = defaultdict(list)
    for block in function.blocks:
        for instruction in block.instructions:
            for source in instruction.sources:
                readers[source].append((block, instruction))
    return readers


def fact_of(instruction: Instruction, facts: Facts) -> Term | None:
    """What an instruction writes, once each of its sources has a fact."""
    if not instruction.destination or not all(source in facts for source in instruction.sources):
        return None
    known = {source: facts[source] for source in instruction.sources if facts[source] != VARYING}
    return evaluate(instruction, known) or VARYING


def open_ways(block: Block, facts: Facts) -> list[str]:
    """The successors that a block may go to, as far as is known."""
    if len(block.successors) < 2:
        return block.successors
    if (test := facts.get(block.terminator[0].sources[0])) is None:
        return []
    return block.successors if test == VARYING else [block.successors[0 if test.value else 1]]


def propagate_sparsely(code: Code, meet: Meet = meet) -> Code:
    """Put in each constant, settle each test on one, and drop the blocks that then never run.

    Safe, because the facts hold on every path that can be taken. It ends, because each change
    removes an operation, a phi or an edge. Code that is not in SSA form is left alone.
    """

    def one(function: Function) -> Function:
        if not function.is_ssa:
            return function
        facts, reached, _ = find_constants(function, meet)
        return rewired(function, (folded(b, facts) for b in function.blocks if b.name in reached))

    return each_function(one)(code)


def folded(block: Block, facts: Facts) -> Block:
    def known(instructions: Iterable[Instruction]) -> Iterator[Instruction]:
        for each in instructions:
            fact = facts.get(each.destination, VARYING)
            yield each if fact == VARYING or each.op == "set" else lit(each.destination, fact.value)

    body = sorted(known(block.body), key=lambda each: each.op != "phi")  # phis stay at the top
    ways = open_ways(block, facts)
    return block.holding([*body, *([jump(*ways)] if len(ways) == 1 else block.terminator)])
