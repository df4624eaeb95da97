"""`@compiled`: gather a Python function and all that it names into a Mini program, and run that."""

import ast
import builtins
import dis
import inspect
import math
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import update_wrapper
from types import CodeType, FunctionType
from typing import Any

from course import mini
from course.errors import CourseError, SourceError, brief
from course.jit.emitter import Translation
from course.jit.running import Module, positional

ABSENT = object()
IMPORTS = {"math": "import math", "sqrt": "from math import sqrt"}
SQRT = math.sqrt  # as it was before any test put a mock in its place


class Unreadable(CourseError):
    """The text that Python has for a function is not what it runs."""


def outside_names(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if "GLOBAL" in each.opname)
    for inner in code.co_consts:
        yield from outside_names(inner) if isinstance(inner, CodeType) else ()


def holder(function: FunctionType, name: str) -> Any:
    """Where a function finds a name: in a cell of its closure, or else in its globals."""
    if name in (free := function.__code__.co_freevars) and function.__closure__:
        return function.__closure__[free.index(name)]
    return function.__globals__


def look_up(function: FunctionType, name: str) -> Any:
    """What a name means to a function just now."""
    if isinstance(place := holder(function, name), dict):
        return place.get(name, ABSENT)
    with suppress(ValueError):
        return place.cell_contents
    return ABSENT


def type_of(value: Any) -> str | None:
    """Mini's type for a value, going by its first items. The others are checked at each call."""
    if type(value) is list:
        item = type_of(next((each for each in value if each != []), value[0]) if value else 0)
        return item and f"list[{item}]"
    return type(value).__name__ if type(value) in (int, float, bool, str) else None


def identity(value: Any) -> Any:
    """What must stay the same about a name's value, for the C to stay right."""
    function = value.__wrapped__ if type(value) is Compiled else value
    if type(function) is FunctionType:
        return function, function.__code__, function.__defaults__
    if value is math:
        return id(math.sqrt)
    return id(value) if callable(value) else type(value)


def essence(code: CodeType) -> list[Any]:
    """The steps of some code, without those that depend on what stands around its source."""
    around = ("PUSH_NULL", "COPY_FREE_VARS", "LOAD_CLOSURE", "BUILD_TUPLE", "MAKE_FUNCTION")
    steps = [s for s in dis.get_instructions(code) if s.opname not in (*around, "EXTENDED_ARG")]

    def meaning(step: dis.Instruction) -> Any:
        if step.opcode in dis.hasjrel:
            return step.opname, sum(other.offset < step.argval for other in steps)
        if isinstance(step.argval, CodeType):
            return essence(step.argval)
        return repr(step.argval) if step.opname.startswith("LOAD") else (step.opname, step.argrepr)

    return list(map(meaning, steps))


class Gathered:
    """The Mini program for a function: its globals as inputs, itself, and its helpers."""

    def __init__(self, function: FunctionType) -> None:
        self.heading: list[str] = []
        self.lines: list[str] = []
        self.origins: list[tuple[str, int]] = []  # the text that each line came from, and where
        self.watched: list[tuple[FunctionType, str, Any]] = []
        self.meanings: dict[str, Any] = {}
        self.homes: dict[str, FunctionType] = {}  # of each variable, a function that names it
        self.guessed: list[str] = []  # empty lists, which are taken to be for ints
        self.visit(function)
        self.name = function.__name__
        while self.meanings.get(self.name, function) is not function:
            self.name += "_"
        if self.name not in self.meanings:
            self.define(self.name, function)
        self.text = "".join(line + "\n" for line in self.heading + self.lines)

    def visit(self, function: FunctionType) -> None:
        code = function.__code__
        for name in dict.fromkeys([*outside_names(code), *code.co_freevars]):
            value = look_up(function, name)
            self.watched.append((function, name, identity(value)))
            value = value.__wrapped__ if type(value) is Compiled else value
            meaning = holder(function, name) if (kind := type_of(value)) else value
            if name in self.meanings:
                if self.meanings[name] is not meaning:
                    problem = "means something else in another function that is compiled with this"
                    raise refusal(function, name, f"{problem}; rename one of the two")
                continue
            self.meanings[name] = meaning
            if kind:
                self.declare(name, function, kind)
            elif type(value) is FunctionType:
                self.define(name, value)
                self.visit(value)
            elif name in IMPORTS and identity(value) == id(SQRT):
                self.heading.append(IMPORTS[name])
            elif value is ABSENT and name not in vars(builtins):  # the call may define it
                self.homes[name] = function
            elif value is not ABSENT and value is not vars(builtins).get(name, ABSENT):
                problem = f"is a {type(value).__name__}, which is not part of Mini"
                raise refusal(function, name, problem)

    def declare(self, name: str, function: FunctionType, kind: str) -> None:
        """An empty list does not show its type, so that comes from its annotation if it has one."""
        if look_up(function, name) == []:
            written = str(function.__globals__.get("__annotations__", {}).get(name))
            if re.fullmatch(r"list\[[a-z\[\]]+", written):
                kind = written
            else:
                self.guessed.append(name)
        self.heading.append(f"{name}: {kind}")
        self.homes[name] = function

    def define(self, name: str, function: FunctionType) -> None:
        lines, start, node = definition(function)
        own = [line.rstrip("\n") for line in lines[start : start + (node.end_lineno or 0)]]
        own[0] = own[0].lstrip().replace(f"def {node.name}", f"def {name}", 1)
        self.lines += own
        text = "".join(lines)
        self.origins += [(text, start + at) for at in range(1, len(own) + 1)]

    def parse(self) -> mini.Program:
        """The program. A mistake is shown at its place in the cell or the file."""
        try:
            return mini.parse(self.text)
        except SourceError as error:
            if error.line <= len(self.heading):
                raise
            text, line = self.origins[(at := error.line - len(self.heading) - 1)]
            shift = len(text.split("\n")[line - 1]) - len(self.lines[at])
            message = error.message
            for name in (name for name in self.guessed if name in self.lines[at]):
                message += f". '{name}' is empty, so it is a list[int] unless you annotate it"
            raise SourceError(message, text, line, error.column + shift) from None

    def is_current(self) -> bool:
        return all(identity(look_up(owner, name)) == seen for owner, name, seen in self.watched)


def refusal(function: FunctionType, name: str, problem: str) -> SourceError:
    """An error at a place where a function uses a name."""
    lines, start, node = definition(function)
    use: Any = next(
        n for n in ast.walk(node) if name in (getattr(n, "id", ""), *getattr(n, "names", ()))
    )
    return SourceError(
        f"'{name}' {problem}", "".join(lines), start + use.lineno, use.col_offset + 1
    )


def definition(function: FunctionType) -> tuple[list[str], int, ast.FunctionDef]:
    """The lines of a function's cell or file, how many come before its `def`, and its tree."""
    code = function.__code__
    try:
        lines, start = inspect.findsource(code)
    except OSError:
        advice = "define it in a file or a cell without %%time, or use jit.load(text)"
        raise CourseError(f"Python has no source for {code.co_name}; {advice}") from None
    if code.co_name == "<lambda>" or code.co_flags & inspect.CO_COROUTINE:
        raise SourceError("only a plain def is part of Mini", "".join(lines), start + 1, 1)
    with suppress(SyntaxError, StopIteration):
        start = next(at for at in range(start, len(lines)) if lines[at].lstrip().startswith("def "))
        text = "".join(inspect.getblock(lines[start:])).lstrip()
        node = ast.parse(text).body[0]
        for each in (each for each in ast.walk(node) if isinstance(each, ast.Nonlocal)):
            place = start + each.lineno, each.col_offset + 1
            raise SourceError("nonlocal is not part of Mini", "".join(lines), *place)
        fresh = [c for c in compile(text, "", "exec").co_consts if isinstance(c, CodeType)][-1]
        if isinstance(node, ast.FunctionDef) and essence(fresh) == essence(code):
            given = zip(node.args.defaults, function.__defaults__ or (), strict=False)
            literals = (pair for pair in given if isinstance(pair[0], ast.Constant | ast.UnaryOp))
            if all(ast.unparse(each) == repr(value) for each, value in literals):
                return lines, start, node
    raise Unreadable(f"the source of {code.co_name} is not what Python runs")


class Compiled:
    """A function that runs as C. `fallback` says why its last call did not, or is None."""

    __wrapped__: Any  # the function itself

    def __init__(self, function: FunctionType) -> None:
        update_wrapper(self, function)
        self.fallback: str | None = None
        self._turn = threading.RLock()
        self._built: tuple[Any, Gathered, Module] | None = None
        known = {function.__name__, *vars(builtins)}
        if known.issuperset([*outside_names(function.__code__), *function.__code__.co_freevars]):
            with suppress(Unreadable):  # it needs nothing that may yet be defined, so check it now
                if not (alone := Gathered(function)).homes and alone.name not in alone.meanings:
                    alone.parse()

    def _current(self) -> tuple[Gathered, Module]:
        own = identity(self)
        if not (self._built and self._built[0] == own and self._built[1].is_current()):
            gathered = Gathered(self.__wrapped__)
            self._built = own, gathered, Module(gathered.text, gathered.parse())
        return self._built[1:]

    @property
    def c(self) -> Translation:
        """Its C, and the count of its `checks`."""
        return self._current()[1].translation

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        function = self.__wrapped__
        try:
            gathered, module = self._current()
        except (SourceError, Unreadable) as error:
            if isinstance(error, SourceError) and not self._built:
                raise
            self.fallback = str(error)  # it was Mini, until something that it names changed
            return function(*arguments, **keywords)
        if keywords or len(arguments) != function.__code__.co_argcount:
            arguments = positional(function, arguments, keywords)
        with self._turn:
            return self._call(gathered, module, arguments)

    def _call(self, gathered: Gathered, module: Module, arguments: tuple[Any, ...]) -> Any:
        """Lend the module the globals as they are now, and take back those that it assigns."""
        before = {name: look_up(home, name) for name, home in gathered.homes.items()}
        module.variables |= {name: value for name, value in before.items() if value is not ABSENT}
        try:
            return module.call(gathered.name, arguments)
        finally:
            self.fallback = module.fallback
            for name, old in before.items():
                if (new := module.variables.pop(name, ABSENT)) is not old:
                    gathered.homes[name].__globals__[name] = new

    def __reduce__(self) -> str:
        return str(self.__wrapped__.__qualname__)  # it is pickled by name, as a function is

    def __repr__(self) -> str:
        return f"<compiled function {self.__wrapped__.__name__}>"


def compiled(function: Any) -> Compiled:
    """Make a Python function run as C, with the answers that CPython would give."""
    function = function.__wrapped__ if type(function) is Compiled else function
    if type(function) is not FunctionType:
        raise CourseError(f"jit.compiled takes a function made by def, not {brief(function)}")
    return Compiled(function)
