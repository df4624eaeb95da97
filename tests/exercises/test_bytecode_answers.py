"""Answers that students give in the lessons on bytecode, and other judges of the models."""

import itertools
from functools import partial

import networkx
import pytest

from course import bytecode, mini
from course.bytecode import Analysis
from course.bytecode.analyses import liveness
from course.exercises import check, dataflow, loops
from course.exercises.catalogue import find
from tests.bytecode.support import executed, lowered, tangle
from tests.exercises.support import mutant
from tests.exercises.test_mini_answers import numbered
from tests.mini.support import cpython, generated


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


@pytest.mark.parametrize(("name", "number"), numbered(WRONG))
def test_a_slip_is_refused(name, number):
    assert check(name, WRONG[name][number]).status == "not yet"


@pytest.mark.parametrize(("name", "number"), numbered(RIGHT))
def test_another_right_answer_is_accepted(name, number):
    assert (result := check(name, RIGHT[name][number])), result


def test_a_report_shows_a_graph_that_can_be_typed():
    for name in ("loop_blocks", "colour_graph"):
        assert "edges:    [" in check(name, lambda *given: 1 // 0).message


@pytest.mark.parametrize("seed", range(30))
def test_the_model_passes_keep_what_cpython_prints(seed):
    text, inputs = generated(seed)
    code = lowered(f"{text}\nnegated = 0 - count\nprint(negated)")
    expected = cpython(f"{text}\nprint(0 - count)", inputs)
    negate = bytecode.peephole_pass(find("negation_rule").answer)
    assert executed(negate(bytecode.peephole(code)), inputs) == expected
    assert executed(bytecode.each_function(dataflow.without_dead_stores)(code), inputs) == expected


def printed_early(code):
    try:
        return bytecode.run(code, max_steps=1_000).output
    except mini.RunLimit as limit:
        return limit.output


def test_the_model_traps_change_what_cpython_prints():
    traps = {"unread_trap": dataflow.drop_unread, "hoist_trap": loops.hoist_eagerly}
    for name, wrong in traps.items():
        text = find(name).answer
        expected, _ = cpython(text)
        assert bytecode.run(lowered(text)).output == expected
        assert not printed_early(wrong(lowered(text))).startswith(expected)


def tangled_functions():
    return [tangle(seed)[bytecode.MAIN] for seed in range(25)] + loops.functions()


def test_a_register_is_surely_written_if_no_path_avoids_its_writers():
    for function in tangled_functions():
        graph, spans = bytecode.cfg(function), bytecode.blocks(function)
        facts = bytecode.solve(function, dataflow.surely_written(function))
        for register in {each.destination for each in function.instructions} - {""}:
            writers = [
                block
                for block, span in spans.items()
                if any(function.instructions[at].destination == register for at in span)
            ]
            cut = networkx.restricted_view(graph, [], graph.out_edges(writers))
            for block in networkx.descendants(graph, "entry"):
                is_given = register in dict(function.parameters)
                is_sure = is_given or not networkx.has_path(cut, "entry", block)
                assert (register in facts.at_start(block)) == is_sure


def test_the_back_edges_and_their_loops_are_those_that_networkx_finds():
    for graph in map(loops.tangled_graph, range(100, 300)):
        parents = networkx.immediate_dominators(graph, "entry")
        tree = networkx.DiGraph((parent, block) for block, parent in parents.items())
        edges = [(a, b) for a, b in graph.edges if a in tree and networkx.has_path(tree, b, a)]
        found = list(loops.back_edges(graph))
        assert {(tail, header) for _, tail, header in found} == set(edges)
        for part, tail, header in found:
            inside = networkx.restricted_view(part, [], part.in_edges(header))
            expected = networkx.ancestors(inside, tail) | {tail, header}
            assert loops.loop_blocks(part, tail, header) == expected


def test_the_colours_are_those_of_networkx_in_the_same_order():
    for size, seed in itertools.product(range(15), range(10)):
        graph = networkx.gnp_random_graph(size, 0.5, seed)
        assert loops.colour_graph(graph) == networkx.greedy_color(graph, lambda g, colours: list(g))
