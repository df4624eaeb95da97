"""Three passes that each put one analysis to use, an instruction at a time."""

from collections.abc import Iterator
from dataclasses import replace

from course.bytecode import analyses
from course.bytecode.analyses import COPIES, LIVENESS, Registers, evaluate, live_before, truth
from course.bytecode.basic_blocks import Block
from course.bytecode.code import Function
from course.bytecode.dataflow import fixed_point
from course.bytecode.instructions import Instruction, jump, lit
from course.bytecode.verifier import each_function


@each_function
def propagate_constants(function: Function) -> Function:
    """Replace an operation or a conditional jump whose operands are known by its outcome.

    Safe, because the operands have those values on every path, and an operation that would fail
    is left to fail. It ends, because each change removes an operation or a `jmpt`.
    """
    known = analyses.constants(function)

    def folded(block: Block) -> Iterator[Instruction]:
        for instruction, constants in known.facts_before(block):
            if instruction.operator and (result := evaluate(instruction, constants)):
                yield lit(instruction.destination, result.value)
            elif instruction.op != "jmpt" or truth(constants, instruction.sources[0]) is None:
                yield instruction
            elif truth(constants, instruction.sources[0]):
                yield jump(instruction.argument)
                return

    return function.with_blocks(block.holding(folded(block)) for block in function.blocks)


@each_function
def propagate_copies(function: Function) -> Function:
    """Read the original instead of its copy, in the hope that the copy is then dead.

    Safe, because on every path neither has been written since the copy was made. It ends,
    because each change moves a read to a register that got its value earlier.
    """
    known = fixed_point(function, COPIES)
    return function.with_blocks(
        block.holding(each.reading(copies) for each, copies in known.facts_before(block))
        for block in function.blocks
    )


@each_function
def remove_dead_code(function: Function) -> Function:
    """Drop each pure instruction whose result is never needed.

    A read by an instruction that goes does not count as a need, so a whole chain goes at once, and
    so does a counter that only feeds itself. Safe, because a pure instruction does nothing but
    write its destination. It ends, because the code gets shorter.
    """
    known = analyses.constants(function)
    pairs = (pair for block in function.blocks for pair in known.facts_before(block))
    impure = {instruction for instruction, constants in pairs if not instruction.is_pure(constants)}

    def matters(instruction: Instruction, needed: Registers) -> bool:
        return instruction.destination in needed or instruction in impure

    def needed_before(needed: Registers, instruction: Instruction) -> Registers:
        return live_before(needed, instruction) if matters(instruction, needed) else needed

    needs = fixed_point(function, replace(LIVENESS, transfer=needed_before))
    return function.with_blocks(
        block.holding(each for each, needed in needs.facts_after(block) if matters(each, needed))
        for block in function.blocks
    )
