"""Slips that students make in the lessons on bytecode, and right answers that are not the model."""

from functools import partial

import networkx

from course.bytecode import Analysis
from course.bytecode.analyses import liveness
from tests.exercises.support import mutant


def written(function):
    def transfer(facts, each):
        return (facts | {each.destination}) - {""}

    start = {register for register, _ in function.parameters}
    return Analysis("forward", start, lambda a, b: a & b, transfer)


def keeping(keep):
    """A removal of dead stores that keeps an instruction with a dead destination if `keep` does."""

    def remove(function):
        pairs = zip(function.instructions, liveness(function).after, strict=True)
        return [i for i, live in pairs if not i.destination or i.destination in live or keep(i)]

    return remove


def impure(instruction):
    return not instruction.is_pure()


def by_equality(function):
    pairs = zip(function.instructions, liveness(function).after, strict=True)
    dead = [each for each, live in pairs if each.is_pure() and each.destination not in live]
    return [each for each in function.instructions if each not in dead]


def until_none_is_dead(function):
    while (kept := tuple(keeping(impure)(function))) != function.instructions:
        function = function.with_instructions(kept)
    return kept


def never_read(function):
    read = {register for each in function.instructions for register in each.reads}
    return [each for each in function.instructions if each.destination in read or impure(each)]


def walk(graph, tail, header):
    found = {header}

    def visit(block):
        if block not in found:
            found.add(block)
            for earlier in list(graph.predecessors(block)):
                visit(earlier)

    visit(tail)
    return found


def dominated(graph, header):
    others = graph.subgraph(set(graph) - {header})
    return set(graph) - networkx.descendants(others, "entry") - {"entry"}


def greedy(graph):
    colours = {}
    for node in list(graph):
        taken = [colours[other] for other in graph[node] if other in colours]
        colour = 0
        while colour in taken:
            colour += 1
        colours[node] = colour
    return colours


writing, walking, colouring = (partial(mutant, each) for each in (written, walk, greedy))
SEARCH = "while colour in taken:\n            colour += 1"
NEGATE = """["lit int %t i'0", "sub int x %t s"] --> """
MAIN = "function <main>() -> void\nlit int a 3\nset int %1 a\n{}\nprint\nret void"
EARLY = "    x = 1\n    for i in range(2):\n        print(x)\n        x = 5"

WRONG = {
    "negation_rule": [
        NEGATE + '["neg int s x"]',
        NEGATE + '["neg int x %t"]',
        NEGATE + '["set int x s"]',
        NEGATE + '["neg int s s", "set int x s"]',
        NEGATE + '["neg int x s", "neg int x x", "neg int x x"]',
        """["lit int %t c", "sub int x %t s"] --> ["neg int x s"]""",
        """["sub int x z s"] --> ["neg int x s"]""",
    ],
    "forward_trap": [
        MAIN.format("add int x %1 a\nbind int x"),
        MAIN.format("add int x a %1\nbind int %1"),
        MAIN.format("add int %1 %1 a\nbind int %1"),
        MAIN.format("add int x %1 b\nbind int %1"),
    ],
    "unread_trap": [
        "x = 1\nx = 2\nprint(x)",
        "x = 0\nwhile x < 3:\n    x += 1\n    print(x)",
        "while True:\n    x = 1",
        "n = 0\ndef show():\n    print(n)\nn = 1\nshow()",
    ],
    "surely_written": [
        writing("a & b", "a | b"),
        writing("a & b", "a"),
        writing("a & b", "b"),
        writing("a & b", "min(a, b, key=len)"),
        writing(' - {""}', ""),
        writing("{each.destination}", "set(each.destination)"),
        writing("{each.destination}", "{each.destination, *each.reads}"),
        writing('{""}', '{"", "$0"}'),
        writing("return (facts", "return facts if each.op == 'call' else (facts"),
        writing("return (facts", "return set() if each.op == 'ret' else (facts"),
        writing("function.parameters", "function.parameters[:1]"),
        writing("register for register, _", "pair for pair"),
        writing('"forward"', '"backward"'),
    ],
    "without_dead_stores": [
        keeping(lambda each: each.op in ("call", "div", "fdiv", "mod")),
        keeping(lambda each: each.op in ("call", "div", "fdiv", "mod", "conv")),
        *(
            keeping(lambda each, op=op: impure(each) and each.op != op)
            for op in ("call", "div", "fdiv", "mod", "conv", "pow", "sign")
        ),
        keeping(lambda each: impure(each) and each.type != "real"),
        keeping(lambda each: impure(each) and (each.op, each.type) != ("conv", "int")),
        keeping(lambda each: each.op not in ("lit", "set")),
        keeping(lambda each: impure(each) or each.op == "getglobal"),
        keeping(lambda each: impure(each) or each.destination.startswith("%")),
        keeping(lambda each: impure(each) or each.destination == "$0"),
        keeping(lambda each: impure(each) or each.type != "int"),
        by_equality,
        never_read,
    ],
    "loop_blocks": [
        walking("list(graph.predecessors(block))", "list(graph.predecessors(block))[:1]"),
        walking("list(graph.predecessors(block))", "list(graph.predecessors(block))[:2]"),
        walking("visit(tail)", "[visit(each) for each in graph.predecessors(tail)]"),
        walking(
            "visit(tail)", "[visit(b) for b in dominated(graph, header) if header in graph[b]]"
        ),
        walking("return found", "return found - {header}"),
        lambda graph, tail, header: dominated(graph, header),
        lambda g, tail, header: {tail} | networkx.ancestors(g, tail) & dominated(g, header),
        lambda g, tail, header: (
            {tail} | networkx.ancestors(g, tail) & networkx.descendants(g, tail)
        ),
        lambda g, tail, header: {tail}.union(*networkx.all_simple_paths(g, header, tail)),
    ],
    "hoist_trap": [
        "for i in range(2):\n    x = 5\n    print(x)",
        "x = 5\nfor i in range(2):\n    print(x)\n    x = 5",
        "x = 1\nfor i in range(2):\n    print(x)\n    x = i",
        "n: int\nif n == 77 and n == 78:\n" + EARLY,
    ],
    "colour_graph": [
        colouring(SEARCH, "colour = max(taken, default=-1) + 1"),
        colouring(SEARCH, "colour = len(set(taken))"),
        colouring(SEARCH, "colour = max(set(range(len(taken) + 1)) - set(taken))"),
        colouring(SEARCH, "colour = min(set(range(32)) - set(taken))"),
        colouring(SEARCH, "for other in taken: colour += other == colour"),
        colouring("while colour", "if colour"),
        colouring("if other in colours", "if colours.get(other)"),
        colouring("colour = 0", "colour = min(taken, default=0)"),
        colouring("list(graph)", "[node for edge in graph.edges for node in edge]"),
        colouring("colours = {}", "colours = {list(graph)[0]: 0}"),
    ],
}
RIGHT = {
    "negation_rule": ["""["lit int zero i'0", "sub int d zero n"] --> ["neg int d n"]"""],
    "forward_trap": [
        MAIN.format("add int x %1 %1\nbind int x"),
        "input int n\n"
        + MAIN.format(
            "add int x %1 a\ngetglobal int m n\nlit int k 77\nne int other m k\n"
            "jmpt other L1\nbind int %1\nlabel L1"
        ),
    ],
    "unread_trap": [
        'x = 0\nwhile x < 3: x += 1\nprint("done")',
        "n: int\nif n > 500:\n" + EARLY,
    ],
    "surely_written": [written],
    "without_dead_stores": [
        keeping(impure),
        until_none_is_dead,
        lambda function: iter(keeping(impure)(function)),
    ],
    "loop_blocks": [walk, lambda *given: sorted(walk(*given))],
    "hoist_trap": [
        "n: int\nif n == 77:\n" + EARLY,
        "a: int\nb: int\nif a == 77 and 40 < b < 42:\n" + EARLY,
        "x = 1\nfor i in range(0):\n    x = 5\nprint(x)",
    ],
    "colour_graph": [
        greedy,
        colouring("colour = 0", "colour = 1"),
        colouring("list(graph)", "sorted(graph, reverse=True)"),
        colouring("list(graph)", "sorted(graph, key=graph.degree)"),
        partial(networkx.greedy_color, strategy="DSATUR"),
    ],
}
