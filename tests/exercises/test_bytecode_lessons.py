from course import bytecode
from course.bytecode.analyses import liveness
from course.bytecode.loops import dominators
from course.exercises import check, dataflow, loops, peepholes, registers
from tests.bytecode.support import lowered
from tests.exercises.support import assert_judged, mutant


def test_peepholes():
    harmless = "function <main>() -> void\nlit int a 1\nset int %1 a\nadd int x %1 a\nret void"
    wrong = {
        "negation_rule": [
            ("""["lit int %t i'0", "sub int x s %t"] --> ["neg int x s"]""", "refuted"),
            ("""["lit int %t i'0", "sub int x s %t"] --> ["set int x s"]""", "just one `neg`"),
            ('["lit int %t 0", "sub int x %t s"] --> ["neg int x s"]', "i'2"),
        ],
        "negation_trap": [
            (-0.0, "both `0.0 - n`"),
            (float("nan"), "both `0.0 - n`"),
            (0, "a float"),
        ],
        "forward_trap": [
            (harmless, ""),
            (harmless.replace("lit int a 1", ""), "a holds no value"),
            ("print(1)", "function"),
        ],
        "overlap_values": [([6, 6], "first source"), ([13, 6], "Item 1")],
    }
    assert_judged(peepholes, wrong)
    assert check("forward_trap", harmless.replace("x %1 a", "x %1 %1"))


def test_the_overlap_is_what_the_machine_does():
    window = "set int %1 a\nadd int x %1 %1"
    lines = ["lit int a 3", "lit int %1 10", window, "bind int x", "print", "ret void"]
    old = bytecode.parse("\n".join(["function <main>() -> void", *lines]))
    sides = old, peepholes.forward_anywhere(old)
    assert check("overlap_values", [int(bytecode.run(side).output) for side in sides])


def test_dataflow():
    written, stores = dataflow.surely_written, dataflow.without_dead_stores
    above, solver = dataflow.live_above, dataflow.worklist_solver
    wrong = {
        "live_above": [
            (lambda live, each: (live | set(each.reads)) - {each.destination}, "smallest case"),
            (mutant(above, ".reads", ".sources"), "ret int"),
        ],
        "worklist_solver": [
            (mutant(solver, "worklist.append(neighbour)", "pass"), "not right"),
            (mutant(solver, "analysis.merge(facts[neighbour], news)", "facts[neighbour]"), "enter"),
            (
                mutant(
                    solver,
                    "neighbour not in facts or merged != facts[neighbour]",
                    "merged != facts.get(neighbour, analysis.start)",
                ),
                "not right",
            ),
            (mutant(solver, "completed(function, analysis, facts)", "facts"), "`completed"),
        ],
        "unread_trap": [("x = 1\nx = 2\nprint(x)", ""), ("print(x)", "x")],
        "live_by_hand": [(["n"], "`total`"), (["total", "n", "digit"], "writes `digit`")],
        "surely_written": [
            (mutant(written, "frozenset.intersection", "frozenset.union"), "Just before"),
            (mutant(written, '"forward", parameters', '"forward", frozenset()'), "expected: ['n']"),
            (lambda function: frozenset(), "an `Analysis"),
        ],
        "without_dead_stores": [
            (mutant(stores, "not instruction.is_pure()", "not instruction.destination"), ""),
            (mutant(stores, ".after", ".before"), ""),
            (lambda function: function.instructions, "it stays"),
        ],
    }
    assert_judged(dataflow, wrong)


def test_loops():
    find, dominate, choose = loops.loop_blocks, loops.find_dominators, loops.choose_invariants
    wrong = {
        "find_dominators": [
            (mutant(dominate, "frozenset.intersection", "frozenset.union"), "wrong about"),
            (mutant(dominate, "{head.name}", "{tail.name}"), "wrong about"),
            (mutant(dominate, "{head.name}", "{head}"), "wrong about"),
            (mutant(dominate, '{"entry"}', ""), "about entry"),
            (mutant(dominate, "return passed | {head.name}", "pass"), "returned None"),
        ],
        "choose_invariants": [
            (
                mutant(choose, "other.disturbs(instruction)", "instruction.disturbs(other)"),
                "memory",
            ),
            (mutant(choose, " or not instruction.is_repeatable", ""), "new list"),
            (mutant(choose, "instruction not in safe or ", ""), "may fail"),
            (mutant(choose, " and instruction.destination not in live", ""), "live at the header"),
            (mutant(choose, "== 1", ">= 1"), "only write"),
            (mutant(choose, "for each in body], []", "for each in set(body)], []"), "is not"),
            (mutant(choose, "staying.remove(instruction.destination)", "pass"), "could leave too"),
            (mutant(choose, "return chosen", "return chosen[::-1]"), "still writes"),
        ],
        "join_dominators": [(["entry", "L1", "L1.1"], "itself"), (["L1.2", "L4"], "avoids")],
        "loop_blocks": [
            (mutant(find, "predecessors", "successors"), "back edge"),
            (lambda graph, tail, header: {tail, header}, "expected"),
        ],
        "hoist_trap": [
            ("for i in range(2):\n    x = 5\n    print(x)", ""),
            ("u: int\nfor i in range(u):\n    print(1 // u)", ""),
        ],
    }
    assert_judged(loops, wrong)


def test_registers():
    build, colour, aside = registers.build_interference, registers.colour_graph, registers.set_aside
    wrong = {
        "gap_neighbours": [(["a", "b", "total"], "last time"), (["best"], "just *after*")],
        "build_interference": [
            (mutant(build, "live.after", "live.before"), ""),
            (mutant(build, "after - copied", "after"), "could share"),
            (mutant(build, '== "set"', '!= ""'), "interfere"),
            (mutant(build, "(parameters | live.entry)", "live.entry"), "interfere"),
            (mutant(build, " - {instruction.destination}", ""), "itself"),
            (mutant(build, "empty_graph(function.registers)", "Graph()"), "nodes"),
        ],
        "set_aside": [
            (mutant(aside, "graph.copy()", "graph"), "changes the graph"),
            (mutant(aside, "< k", "<= k"), "still has"),
            (mutant(aside, "while easy", "if easy"), "can go too"),
            (mutant(aside, "return stack", "return stack[::-1]"), "still has"),
        ],
        "colour_graph": [
            (lambda graph: dict.fromkeys(graph, 0), "same colour"),
            (lambda graph: {node: n for n, node in enumerate(graph)}, "would do"),
            (mutant(colour, "for node in graph:", "for node, _ in graph.edges:"), "no colour"),
        ],
    }
    assert_judged(registers, wrong)


def test_the_predictions_are_what_the_package_finds():
    code = lowered("def f(a: int, b: int, c: int) -> int:\n    return a * b + c * 2")
    assert check("naive_length", len(code["f"]))
    loop = "def f(n: int) -> int:\n    total = 0\n    while n > 0:\n"
    digits = "        digit = n % 10\n        total += digit\n        n //= 10\n    return total"
    assert check(
        "live_by_hand", liveness(bytecode.peephole(lowered(loop + digits))["f"]).at_start("L1")
    )
    arms = "        if n % 2 == 0:\n            n //= 2\n        else:\n            n = 3 * n + 1\n"
    tree = dominators(lowered(f"{loop}{arms}        total += 1\n    return total")["f"])
    assert check("join_dominators", [block for block in tree.order if tree.dominates(block, "L3")])
