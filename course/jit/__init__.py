"""From SSA form to C, called in this process. The C bets on 64 bits; if it loses, CPython runs.

instructions, emitter, runtime.h    the C for one instruction, for a program, and under them both
ranges, counting                    which checks are needless, and which can be made before a loop
border, apart, fallback             calling the C here, or in another process; running the source
running, decorator                  `run` and `load`; `compiled`
"""

from course.jit.apart import Outcome
from course.jit.decorator import compiled
from course.jit.emitter import translate
from course.jit.instructions import emit_instruction
from course.jit.ranges import Range, Ranges, is_safe
from course.jit.running import load, optimized, run

__all__ = [
    "Outcome",
    "Range",
    "Ranges",
    "compiled",
    "emit_instruction",
    "is_safe",
    "load",
    "optimized",
    "run",
    "translate",
]
