"""Random art: a tiny language of pictures, four layouts of its trees, and a fast renderer."""

from course.art.evaluator import evaluate, render_plainly
from course.art.flat import from_pool, from_stack, run_pool, run_stack, to_pool, to_stack
from course.art.generator import generate, generate_colour
from course.art.images import save
from course.art.intervals import bounds
from course.art.operators import Interval, Operator
from course.art.optimizer import LANGUAGE
from course.art.parser import load, parse
from course.art.renderer import render, work
from course.art.sharing import share, simplify
from course.art.symbols import choose, clamp, maximum, minimum
from course.art.syntax import Expr

__all__ = [
    "LANGUAGE",
    "Expr",
    "Interval",
    "Operator",
    "bounds",
    "choose",
    "clamp",
    "evaluate",
    "from_pool",
    "from_stack",
    "generate",
    "generate_colour",
    "load",
    "maximum",
    "minimum",
    "parse",
    "render",
    "render_plainly",
    "run_pool",
    "run_stack",
    "save",
    "share",
    "simplify",
    "to_pool",
    "to_stack",
    "work",
]
