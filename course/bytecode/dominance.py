"""One block dominates another if every path from the entry to the other goes through it."""

from __future__ import annotations

from operator import and_

import networkx

from course.bytecode.basic_blocks import ENTRY, Block
from course.bytecode.code import Function, remembered
from course.bytecode.dataflow import Analysis, fixed_point
from course.bytecode.graph import reverse_postorder

Blocks = frozenset[str]


def entering(passed: Blocks, tail: Block, head: Block) -> Blocks:
    """A path that takes an edge has been through the block at its head, too."""
    return passed | {head.name}


DOMINANCE: Analysis[Blocks] = Analysis(
    "forward", frozenset([ENTRY]), and_, lambda passed, instruction: passed, edge=entering
)


class Dominators:
    """The dominators of each block that can be reached, and the tree that they make."""

    def __init__(self, function: Function, analysis: Analysis[Blocks] = DOMINANCE) -> None:
        solution, reached = fixed_point(function, analysis), set(reverse_postorder(function))
        self.of = {name: solution.at_start(name) for name in function.by_name if name in reached}
        # The nearest of a block's other dominators is the one that has the most of its own.
        self.parent = {
            name: max(above - {name}, key=lambda other: len(self.of[other]))
            for name, above in self.of.items()
            if name != ENTRY
        }
        self.tree: networkx.DiGraph[str] = networkx.DiGraph(direction="TB")
        self.tree.add_node(ENTRY)
        self.tree.add_edges_from((parent, name) for name, parent in self.parent.items())
        self.order = list(networkx.dfs_preorder_nodes(self.tree, ENTRY))

    def dominates(self, first: str, second: str) -> bool:
        """A block dominates itself. One that cannot be reached is dominated by none."""
        return first in self.of.get(second, ())

    def __repr__(self) -> str:
        return "\n".join(f"{parent} dominates {child}" for parent, child in self.tree.edges)


@remembered
def dominators(function: Function) -> Dominators:
    """Which blocks of a function dominate which."""
    return Dominators(function)
