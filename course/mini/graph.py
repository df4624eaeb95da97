"""A program as a graph that can be drawn."""

from collections import Counter
from collections.abc import Hashable

import networkx

from course.language import Graph
from course.mini.syntax import Block, Program, expressions, lines
from course.terms import Term


def caption(term: Term) -> str:
    """What a picture calls one node."""
    match term:
        case Term("call", value=name):
            return f"{name}()"
        case Term("comprehension", value=variable):
            return f"for {variable}"
        case Term("chain", value=comparisons):
            return " ".join(comparisons)
    return {"neg": "-", "if": "if else"}.get(term.op, term.op) if term.args else repr(term)


def tree(program: Program) -> Graph:
    """A box of source lines for each body, and beside each line the trees of its expressions.

    A node is known by its statement's line and its way down from there, so that it is still the
    same node after a pass has changed or removed others. The way names the operators that it
    passes, since the operands of a new operator are not the old ones, changed.
    """
    graph: Graph = networkx.MultiDiGraph(entry="program")

    def add_term(term: Term, node: tuple[Hashable, ...]) -> None:
        graph.add_node(node, title=caption(term), function=node[0])
        for place, arg in enumerate(term.args):
            add_term(arg, child := (*node, term.op, place))
            graph.add_edge(node, child)

    def add_body(title: str, body: Block) -> None:
        rows, seen = list(lines(body)), Counter[int]()
        edges = []
        for row, (_, statement) in enumerate(rows):
            if statement:
                seen[statement.line] += 1
                for place, term in enumerate(expressions(statement)):
                    if term.args:
                        add_term(term, node := (title, statement.line, seen[statement.line], place))
                        edges.append((title, node, {"row": row}))
        graph.add_node(title, rows=tuple(text for text, _ in rows), function=title)
        graph.add_edges_from([("program", title, {}), *edges])

    graph.add_node("program")
    for name, function in program.functions.items():
        add_body(f"def {name}", function.body)
    add_body("top level", program.main)
    return graph
