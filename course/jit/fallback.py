"""What happens when the bet is lost: CPython runs the source, with a limit on its lists."""

import ast
import builtins
import linecache
from collections.abc import Callable
from typing import Any

import psutil  # type: ignore[import-untyped]

from course.errors import LimitError
from course.jit.ranges import ARENA
from course.mini.front.reader import Reader


class Allowance:
    """Refuses the items of lists, once the process has grown by as much as the arena holds."""

    def __init__(self) -> None:
        self.unweighed, self.at_first = 0, 0

    def items(self, count: Any) -> Any:
        self.unweighed += max(count, 0) if isinstance(count, int) and count < 2**63 else 0
        if self.unweighed > 100_000:
            size = psutil.Process().memory_info().rss
            self.at_first = self.at_first or size
            if size - self.at_first + 8 * self.unweighed > ARENA:
                raise LimitError(f"the lists need more than the limit of {ARENA // 2**20} MB")
            self.unweighed = 0
        return count

    def item(self, value: Any) -> Any:
        self.unweighed += 1
        if self.unweighed > 100_000:
            self.items(0)
        return value


def _through(guard: str, node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(guard, ast.Load()), [node], []), node)


class Source:
    """A program as CPython runs it. Whatever makes a list longer asks the allowance first."""

    def __init__(self, text: str, variables: dict[str, Any], show: Callable[..., None]) -> None:
        reader = Reader(text)
        tree = ast.Module(reader.python(), [])
        ast.increment_lineno(tree, reader.line(ast.Pass(lineno=0)))  # indented text gains a line
        for node in list(ast.walk(tree)):
            match node:
                case ast.BinOp(ast.List(), ast.Mult()):
                    node.right = _through("<items>", node.right)
                case ast.BinOp(_, ast.Mult(), ast.List()):
                    node.left = _through("<items>", node.left)
                case ast.ListComp():
                    node.elt = _through("<item>", node.elt)
                case ast.Call(ast.Attribute(_, "append"), [item]):
                    node.args = [_through("<item>", item)]
        self.body, self.variables = ast.fix_missing_locations(tree).body, variables
        self.file, self.allowance = f"<mini {hash(text):x}>", Allowance()
        linecache.cache[self.file] = 0, None, text.splitlines(True), self.file  # for tracebacks
        guards = {"<items>": self.allowance.items, "<item>": self.allowance.item}
        variables["__builtins__"] = {**vars(builtins), **guards, "print": show}
        kinds = ast.FunctionDef | ast.Import | ast.ImportFrom
        self.declarations: list[ast.stmt] = [each for each in self.body if isinstance(each, kinds)]

    def execute(self, body: list[ast.stmt]) -> None:
        exec(compile(ast.Module(body, []), self.file, "exec", dont_inherit=True), self.variables)

    def call(self, name: str, arguments: Any) -> Any:
        self.allowance.unweighed = self.allowance.at_first = 0
        return self.variables[name](*arguments)
