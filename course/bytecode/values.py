"""Two passes that avoid working out a value that a register holds already."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from course.bytecode.basic_blocks import ENTRY
from course.bytecode.code import Function
from course.bytecode.dominance import dominators
from course.bytecode.instructions import Instruction, copy
from course.bytecode.verifier import each_function

COMMUTATIVE = ("add", "mul", "eq", "ne")  # not min or max, which tell 0.0 from -0.0 by position


def recipe(instruction: Instruction, operands: Sequence[int | str]) -> Instruction:
    """What an instruction works out from these operands, in a form that can be looked up."""
    ordered = sorted(operands) if instruction.op in COMMUTATIVE else operands
    return instruction._replace(destination="", sources=tuple(map(str, ordered)))


@dataclass
class Numbering:
    """A number for each value. A register is overwritten, but a number keeps its meaning."""

    fresh: Iterator[int] = field(default_factory=count)
    numbers: dict[Hashable, int] = field(default_factory=dict)  # of a register, or of a recipe
    loaded: dict[Instruction, int] = field(default_factory=dict)  # of a recipe that reads memory
    homes: dict[int, str] = field(default_factory=dict)  # where each was put; it may be gone

    def copy(self) -> "Numbering":
        return Numbering(self.fresh, dict(self.numbers), dict(self.loaded), dict(self.homes))

    def number(self, instruction: Instruction) -> int:
        """The number of the value that an instruction gives: a new one, unless it has been seen."""
        operands = [self.numbers.setdefault(name, next(self.fresh)) for name in instruction.sources]
        if instruction.op == "set":
            return operands[0]
        if not instruction.is_repeatable:
            return next(self.fresh)
        if instruction.operation.reads:
            return self.loaded.setdefault(recipe(instruction, operands), next(self.fresh))
        return self.numbers.setdefault(recipe(instruction, operands), next(self.fresh))

    def store(self, instruction: Instruction) -> None:
        """Forget what a write to memory may change, and remember what it is known to leave."""
        self.loaded = {key: n for key, n in self.loaded.items() if not instruction.disturbs(key)}
        if instruction.op == "setglobal":
            (source,) = instruction.sources
            number = self.numbers.setdefault(source, next(self.fresh))
            self.loaded[instruction._replace(op="getglobal", sources=())] = number
            self.homes.setdefault(number, source)

    def visit(self, instruction: Instruction) -> list[Instruction]:
        """Take note of an instruction, and return it, or a copy or nothing if that will do."""
        if instruction.operation.writes:
            self.store(instruction)
        if not (destination := instruction.destination):
            return [instruction]
        number = self.number(instruction)
        if self.numbers.get(destination) == number:
            return []
        if self.numbers.get(self.homes.get(number)) != number:
            self.homes[number] = destination
        self.numbers[destination] = number
        if instruction.op in ("set", "lit") or self.homes[number] == destination:
            return [instruction]
        return [copy(instruction.operation.gives, destination, self.homes[number])]


@each_function
def number_values(function: Function) -> Function:
    """Replace a repeated computation by a copy of its first result.

    This is local value numbering, except that a block with one way in carries on from the block
    before. Safe, because equal operations on equal values give equal results, and if the first had
    failed we would not be here. It ends, because each change leaves one computation fewer.
    """
    at_end: dict[str, Numbering] = {}
    result = []
    for block in function.blocks:
        match function.predecessors[block.name]:
            case [only] if only in at_end:
                table = at_end[block.name] = at_end[only].copy()
            case _:
                table = at_end[block.name] = Numbering()
        result.append(block.holding(new for old in block.instructions for new in table.visit(old)))
    return function.with_blocks(result)


@each_function
def share_values(function: Function) -> Function:
    """Reuse a literal or a result from a block that always runs earlier.

    Only registers that are written in one place take part. In SSA form that is all of them, and
    this is global value numbering. Safe, because such a register holds that value wherever its
    block dominates. It ends, because each change removes a computation or moves a read to a
    register that got its value earlier.
    """
    tree, result = dominators(function), dict(function.by_name)
    writes = Counter([*dict(function.parameters), *(e.destination for e in function.instructions)])
    settled = {name: ENTRY for name, _ in function.parameters if writes[name] == 1}  # and where
    results: dict[Instruction, str] = {}
    originals: dict[str, str] = {}  # of settled registers that are copies of settled ones

    def is_settled(register: str, block: str) -> bool:
        return register in settled and tree.dominates(settled[register], block)

    def shared(instruction: Instruction, block: str) -> Instruction:
        known = [source for source in instruction.sources if is_settled(source, block)]
        instruction = instruction.reading({name: originals.get(name, name) for name in known})
        destination = instruction.destination
        once, steady = writes[destination] == 1, len(known) == len(instruction.sources)
        if steady and (instruction.operator or (instruction.op == "lit" and once)):
            key = recipe(instruction, instruction.sources)
            if is_settled(results.get(key, ""), block):
                instruction = copy(instruction.operation.gives, destination, results[key])
            elif once:
                results[key] = destination
        if once and destination:
            settled[destination] = block
            if steady and instruction.op == "set":
                originals[destination] = instruction.sources[0]
        return instruction

    for name in tree.order:
        result[name] = result[name].holding(shared(e, name) for e in result[name].instructions)
    return function.with_blocks(result.values())
