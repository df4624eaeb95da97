"""CPython as the judge of Mini."""

import copy
import io
from functools import partial

from course import mini

INPUTS = {"u": 5, "v": -0.0, "w": True}  # for programs generated with inputs=True


def cpython(text, inputs=None):
    """What CPython prints for a text, and the name of the exception that stops it, if any."""
    output = io.StringIO()
    try:
        exec(text, {"print": partial(print, file=output), **copy.deepcopy(inputs or {})})
    except (ArithmeticError, ValueError, LookupError, AssertionError, RuntimeError) as error:
        return output.getvalue(), type(error).__name__
    return output.getvalue(), None


def interpreted(program, inputs=None):
    """The same pair, from Mini's interpreter."""
    try:
        return mini.run(program, inputs).output, None
    except mini.RunError as error:
        return error.output, error.kind


def generated(seed):
    """The text of a random program, and its inputs. Every other one has some."""
    return mini.generate_text(seed, inputs=bool(seed % 2)), INPUTS if seed % 2 else None


def disagreement(text, inputs=None):
    """The first stage at which a program stops doing what CPython does with its text, if any.

    The stages are the front end, every step of the trace, each pass on its own, and `optimize`. At
    each, both CPython and our interpreter run the printed program.
    """
    expected, program = cpython(text, inputs), mini.parse(text)
    stages = [("the front end", program)]
    stages += [(repr(step), step.after) for step in mini.trace(program) if step.changed]
    stages += [(function.__name__, function(program)) for function in mini.PASSES]
    stages += [("optimize", mini.optimize(program))]
    for name, version in stages:
        source = str(version)
        if not expected == cpython(source, inputs) == interpreted(mini.parse(source), inputs):
            return name
    return None
