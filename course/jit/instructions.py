"""The C for one instruction that computes. Its registers already have their names in C."""

import math
from collections.abc import Callable
from typing import TypeAlias

from course.bytecode import Instruction
from course.jit.ranges import LARGEST, SMALLEST

Emitter: TypeAlias = Callable[[Instruction, bool], str]

SYMBOLS = {
    "add": "+", "sub": "-", "mul": "*", "div": "/", "and": "&", "or": "|", "xor": "^",
    "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!=",
}  # fmt: skip

# The value of an operation, where its check has passed or is needless. The sources are a and b.
VALUES = {
    **{op: f"{{a}} {symbol} {{b}}" for op, symbol in SYMBOLS.items()},
    "set": "{a}",
    "neg": "-{a}",
    "not": "!{a}",
    "invert": "~{a}",
    "min": "{b} < {a} ? {b} : {a}",
    "max": "{b} > {a} ? {b} : {a}",
    "sqrt": "__builtin_sqrt({a})",
    "len": "{a}->length",
    "load": "ITEMS({T}, {a})[{b}]",
    "pop": "ITEMS({T}, {a})[--{a}->length]",
    "abs int": "{a} < 0 ? -{a} : {a}",
    "div int": "(double){a} / {b}",
    "fdiv int": "(Unsigned){a} / {b}",
    "mod int": "(Unsigned){a} % {b}",
    "shl int": "(Unsigned){a} << {b}",
    "shr int": "{a} >> {b}",
    "sign int": "1",
    "conv int": "(Int){a}",
    "conv real": "(double){a}",
    "abs real": "__builtin_fabs({a})",
    "fdiv real": "real_floor_divide({a}, {b})",
    "mod real": "real_modulo({a}, {b})",
}

# An operation with its check. The destination is x, and $ stands for its line from VALUES.
_DIVISOR = "LOSE_IF({b} == 0, ZERO_DIVISOR);\n"
_COUNT = 'LOSE_IF({b} < 0, "a shift is by a negative count");\n'
CHECKED = {
    **{
        f"{op} int": f"LOSE_IF(__builtin_{op}_overflow({{a}}, {{b}}, &{{x}}), OVERFLOW);"
        for op in ("add", "sub", "mul")
    },
    **dict.fromkeys(("neg int", "abs int"), "LOSE_IF({a} == SMALLEST, OVERFLOW);\n$"),
    **dict.fromkeys(("div real", "fdiv real", "mod real"), _DIVISOR + "$"),
    "div int": _DIVISOR
    + 'LOSE_IF(!FITS_A_REAL({a}) || !FITS_A_REAL({b}), "an int is too long to divide");\n$',
    "fdiv int": _DIVISOR
    + "LOSE_IF({a} == SMALLEST && {b} == -1, OVERFLOW);\n{x} = floor_divide({a}, {b});",
    "mod int": _DIVISOR + "{x} = modulo({a}, {b});",
    "shl int": _COUNT + "LOSE_IF({b} > 63, OVERFLOW);\n$\nLOSE_IF({x} >> {b} != {a}, OVERFLOW);",
    "shr int": _COUNT + "{x} = {a} >> ({b} < 63 ? {b} : 63);",
    "sign int": 'LOSE_IF({a} == 0, "the step of a range is zero");\n{x} = {a} > 0 ? 1 : -1;',
    "pow int": "LOSE_IF(power_overflows({a}, {b}, &{x}), OVERFLOW);",
    "pow real": "{x} = python.pow({a}, {b});\n"
    'LOSE_IF(!__builtin_isfinite({x}), "a power is not finite");',
    "conv int": "LOSE_IF(!(-0x1p63 <= {a} && {a} < 0x1p63), OVERFLOW);\n$",
    "sqrt": 'LOSE_IF({a} < 0, "a negative number has no square root");\n$',
    "load": "{x} = ITEMS({T}, {a})[CHECKED({a}, {b})];",
    "store": "ITEMS({T}, {a})[CHECKED({a}, {b})] = {c};",
    "pop": 'LOSE_IF({a}->length == 0, "a list is empty");\n$',
}

STATEMENTS = {
    "store": "ITEMS({T}, {a})[{b}] = {c};",
    "append": "APPEND({T}, {a}, {b});",
    "fill": "{x} = OR_LOSE(new_list({b}, sizeof({T}), {nested}));\nSPEND({x}->length);\n"
    "for (int k = 0; k < {x}->length; k++) ITEMS({T}, {x})[k] = {a};",
}


def c_type(kind: str) -> str:
    """A str is an Int too: its place in a table that Python keeps."""
    return (
        "List *" if kind.startswith("list") else {"real": "double", "bool": kind}.get(kind, "Int")
    )


def row(table: dict[str, str], instruction: Instruction) -> str:
    """An instruction's entry in one of the tables, or "" if it has none."""
    return table.get(f"{instruction.op} {instruction.type}") or table.get(instruction.op, "")


def emit_instruction(instruction: Instruction, checked: bool = True) -> str:
    """C statements that do what the instruction does, or else lose the bet.

    If `checked` is false, the instruction has been shown to need no check: see `is_safe`.
    """
    op, kind, x, sources, value = instruction
    item, nested = c_type(kind), int(kind.startswith("list"))
    if op == "lit":
        fits = kind != "int" or SMALLEST <= value <= LARGEST
        return f"{x} = {c_literal(value)};" if fits else "LOSE_IF(true, OVERFLOW);"
    if op == "new":
        made = f"{x} = OR_LOSE(new_list({len(sources)}, sizeof({item}), {nested}));"
        stores = (f"ITEMS({item}, {x})[{at}] = {each};" for at, each in enumerate(sources))
        return "\n".join([made, *stores])
    if kind == "mixed":
        return f"{x} = EXACTLY({sources[0]}, {SYMBOLS[op]}, {sources[1]});"
    plain = row(STATEMENTS, instruction) or f"{{x}} = {row(VALUES, instruction)};"
    template = (checked and row(CHECKED, instruction).replace("$", plain)) or plain
    return template.format(x=x, T=item, nested=nested, **dict(zip("abc", sources, strict=False)))


def c_literal(value: float) -> str:
    if isinstance(value, int):
        return "SMALLEST" if value == SMALLEST else str(value).lower()
    if math.isnan(value):
        return '__builtin_nan("")'
    return repr(value).replace("inf", "__builtin_inf()")
