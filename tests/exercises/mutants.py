"""Plant one mistake at a time in each model solution, and see that `check` refuses it.

    python -m tests.exercises.mutants [LESSON_OR_EXERCISE ...]

A mutant that is still a right answer is listed in `harmless/LESSON.toml`, under its exercise's
name and with the reason; what follows " :: " in its description will do as its key. Any other that
is accepted is printed, and makes the exit status 1.
"""

import ast
import copy
import importlib
import inspect
import re
import sys
import tomllib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from course.exercises import check
from course.exercises.catalogue import LESSONS

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.BitOr: [ast.BitAnd],
    ast.BitAnd: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
WORDS = {"min": "max", "max": "min", "any": "all", "all": "any", "reversed": "list"}
WORDS |= {"<": ">", ">": "<", "+": "-", "-": "+", "*": "+", "A": "R", "R": "A"}
WORDS |= {"int": "float", "float": "int"}


def changed(node, **fields):
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def variants(node):
    """What a slip of the pen or of the mind may have put in this node's place."""
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield from (changed(node, op=op()) for op in OPERATORS.get(type(node.op), ()))
            yield from [node.left, node.right] if isinstance(node, ast.BinOp) else ()
            yield from getattr(node, "values", ())
        case ast.Compare(ops=[first, *rest]):
            yield from (changed(node, ops=[op(), *rest]) for op in OPERATORS[type(first)])
        case ast.UnaryOp():
            yield node.operand
        case ast.IfExp():
            yield from [node.body, node.orelse]
        case ast.If():
            yield from (changed(node, test=ast.Constant(truth)) for truth in (True, False))
        case ast.While():
            yield ast.If(node.test, node.body, [])
        case ast.comprehension(ifs=[_, *rest]):
            yield changed(node, ifs=rest)
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield from [ast.Constant(number + 1), ast.Constant(number - 1)]
        case ast.Constant(str(word)) if word in WORDS:
            yield ast.Constant(WORDS[word])
        case ast.Name(word) if word in WORDS:
            yield changed(node, id=WORDS[word])
        case ast.Call(args=[first, second, *rest]):
            yield changed(node, args=[second, first, *rest])
        case ast.Tuple(elts=[_, _, *_]) | ast.List(elts=[_, *_]) | ast.Set(elts=[_, _, *_]):
            for index in range(len(node.elts)):
                yield changed(node, elts=node.elts[:index] + node.elts[index + 1 :])
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Return | ast.Break | ast.Continue) or (
        isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant)
    ):
        yield ast.Pass()


def code_mutants(source):
    """Pairs of a description and the source with one node replaced."""
    tree = ast.parse(source)
    hints = [node.annotation for node in ast.walk(tree) if isinstance(node, ast.AnnAssign)]
    in_hints = {node for hint in hints for node in ast.walk(hint)}
    for node in ast.walk(tree):
        for variant in () if node in in_hints else variants(node):
            old, new = (ast.unparse(each).strip().partition("\n")[0] for each in (node, variant))
            line = source.splitlines()[getattr(node, "lineno", 1) - 1].strip()
            yield f"{line} :: {old} => {new}", ast.unparse(copy.deepcopy(tree, {id(node): variant}))


def text_mutants(text):
    """The same for an answer in quotes: one token is changed, or one line is left out."""
    for token in re.finditer(r"\d+|\w+|\S", text):
        word = token.group()
        others = [int(word) + 1, int(word) - 1] if word.isdigit() else WORDS.get(word, "").split()
        for other in others:
            yield f"{text[: token.start()]}{other}{text[token.end() :]}"
    for line in re.finditer(r".*\S.*\n", text):
        yield text[: line.start()] + text[line.end() :]


def mutants(exercise, names):
    """Pairs of a description and an answer. `names` are those that the solution may use."""
    if isinstance(exercise.answer, str):
        yield from ((text, text) for text in text_mutants(exercise.answer))
        return
    for description, source in code_mutants(exercise.source):
        scope = dict(names)
        try:
            exec(source, scope)
            answer = scope[exercise.name]
        except Exception:  # the student would have seen this before calling `check`
            continue
        yield description, answer


def hunt(job):
    """How many mutants an exercise has, how many are harmless, and the others that it accepts."""
    lesson, index = job
    module = importlib.import_module(f"course.exercises.{lesson}")
    exercise = replace(module.EXERCISES[index], seconds=0.4 * module.EXERCISES[index].seconds)
    assert (result := check(exercise, exercise.answer)), result  # or a refusal would mean nothing
    listed = Path(__file__).with_name("harmless") / f"{lesson}.toml"
    harmless = tomllib.loads(listed.read_text("utf-8")) if listed.exists() else {}
    home = inspect.getmodule(exercise.answer) if inspect.isfunction(exercise.answer) else module
    tried = list(mutants(exercise, vars(home)))
    accepted = [description for description, answer in tried if check(exercise, answer)]
    keys = set(harmless.get(exercise.name, {}))
    wrong = [each for each in accepted if not {each, each.rpartition(" :: ")[2]} & keys]
    return exercise.name, len(tried), len(accepted) - len(wrong), wrong


def main(chosen):
    jobs = [
        (lesson, index)
        for lesson in LESSONS
        for index, each in enumerate(
            importlib.import_module(f"course.exercises.{lesson}").EXERCISES
        )
        if not chosen or {lesson, each.name} & set(chosen)
    ]
    tried = harmless = accepted = 0
    with ProcessPoolExecutor() as pool:
        for name, count, right, wrong in pool.map(hunt, jobs):
            tried, harmless, accepted = tried + count, harmless + right, accepted + len(wrong)
            print("".join(f"{name} accepts {each!r}\n" for each in wrong), end="", flush=True)
    print(f"{tried} mutants: {harmless} are still right, and {accepted} others are accepted")
    return bool(accepted)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
