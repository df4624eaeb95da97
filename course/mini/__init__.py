"""Mini, a typed subset of Python. A Mini program prints exactly what CPython prints for it.

The language
    syntax, printing    the tree, laid out in its docstring, and its way back to text
    reader, parser      text to tree, by way of Python's `ast`
    definitions         nothing is used before it is defined
    types               `scopes(program)[function name or None]` gives a Scope, with `variables`,
                        `is_local(name)`, `type_of(term)` and `operator(term)`
    operators           OPERATORS[op, operand types]: result type, Python's meaning, `may_fail`
    interpreter         `run`
    runtime             the output, limits and errors of a run, which bytecode shares
    samples, generator  programs to try things on
Passes
    editing, effects, bits    what every pass needs
    constants, dead_code
    judge, trials       testing a step, by running both programs
    shrinking           finding a small program on which it goes wrong
    optimizer, graph    the list of passes, and what the explorer draws
Rewrite rules
    notation            text to rules
    rewriting, hazards, explaining    applying them, safely, and saying why not
    proof, formulas     proving them with Z3
"""

from course.mini.constants import fold_constants, propagate_constants
from course.mini.dead_code import remove_dead_assignments, remove_dead_branches
from course.mini.explaining import explain
from course.mini.generator import generate, generate_text
from course.mini.interpreter import run
from course.mini.notation import load_rules, parse_rule, parse_rules
from course.mini.operators import OPERATORS
from course.mini.optimizer import LANGUAGE, PASSES, RULES, find_fault, optimize, statistics, trace
from course.mini.parser import expression, load, parse, verify
from course.mini.proof import prove
from course.mini.rewriting import Rule, Rules
from course.mini.runtime import Run, RunError, RunLimit
from course.mini.samples import example, example_text, examples
from course.mini.syntax import Program
from course.mini.types import scopes

__all__ = [
    "LANGUAGE",
    "OPERATORS",
    "PASSES",
    "RULES",
    "Program",
    "Rule",
    "Rules",
    "Run",
    "RunError",
    "RunLimit",
    "example",
    "example_text",
    "examples",
    "explain",
    "expression",
    "find_fault",
    "fold_constants",
    "generate",
    "generate_text",
    "load",
    "load_rules",
    "optimize",
    "parse",
    "parse_rule",
    "parse_rules",
    "propagate_constants",
    "prove",
    "remove_dead_assignments",
    "remove_dead_branches",
    "run",
    "scopes",
    "statistics",
    "trace",
    "verify",
]
