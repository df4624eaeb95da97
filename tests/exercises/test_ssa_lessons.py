from collections import defaultdict
from functools import partial

import networkx
import pytest

from course import bytecode, mini, ssa
from course.bytecode.passes import share_values
from course.bytecode.values import recipe
from course.exercises import check, ssa_form, ssa_passes
from course.ssa import constants
from course.ssa.constants import VARYING, first_facts, meet
from tests.bytecode.support import executed, lowered, tangle
from tests.exercises.support import assert_judged, mutant


def frontiers_by_definition(graph, parent):
    def above(block):
        return {block} | (above(parent[block]) if block in parent else set())

    found = defaultdict(set)
    for tail, head in graph.edges:
        for block in above(tail) - (above(head) - {head}):
            found[block].add(head)
    return found


def phis_in_rounds(frontiers, writers):
    found = frozenset()
    while (more := found.union(*(frontiers[block] for block in writers | found))) != found:
        found = more
    return found


def phis_by_using_up(frontiers, writers):
    found = set()
    while writers:
        frontier = frontiers[writers.pop()]
        while frontier:
            found.add(block := frontier.pop())
            writers.add(block)
    return found


def sequence_by_saving_a_destination(copies, spare):
    steps = []
    while copies:
        read = {source for target, source in copies.items() if target != source}
        target = next((each for each in copies if each not in read), None)
        if target:
            steps.append([target, copies.pop(target)])
        else:
            steps.append([spare, saved := max(copies)])
            copies = {t: spare if s == saved else s for t, s in copies.items()}
    return steps


def fact(instruction, facts, fact_of):
    if instruction.op == "phi":
        return meet([facts[source] for source in instruction.sources if source in facts])
    return fact_of(instruction, facts)


def constants_in_sweeps(function, fact_of, way=1):
    facts, earlier = first_facts(function), None
    while facts != earlier:
        earlier = dict(facts)
        for each in function.instructions[::way]:
            if found := fact(each, facts, fact_of):
                facts[each.destination] = found
    return facts


def constants_from_a_queue(function, fact_of):
    facts, queue = first_facts(function), list(function.instructions)
    for each in queue:
        if (found := fact(each, facts, fact_of)) not in (None, facts.get(each.destination)):
            facts[each.destination] = found
            queue += [use for use in function.instructions if each.destination in use.sources]
    return facts


def leaders_by_recursion(blocks, tree):
    leaders = {}

    def walk(block, table):
        for each in blocks[block]:
            key = recipe(each.reading(leaders))
            leader = key.sources[0] if each.op == "set" else table.get(key, each.destination)
            leaders[each.destination], table = leader, table | {key: leader}
        for child in tree.tree[block]:
            walk(child, table)

    walk("entry", {})
    return leaders


OTHER_ANSWERS = {
    "frontiers": frontiers_by_definition,
    "phi_blocks": phis_in_rounds,
    "sequence": sequence_by_saving_a_destination,
    "sparse_constants": constants_from_a_queue,
    "find_leaders": leaders_by_recursion,
    "sharing_trap": "a = [0]\nb = [0]\na[0] = 1\nprint(b)",
}


@pytest.mark.parametrize("name", OTHER_ANSWERS)
def test_a_right_answer_written_another_way(name):
    assert (result := check(name, OTHER_ANSWERS[name])), result


def test_slips_in_building_and_leaving():
    frontiers, place, order = ssa_form.frontiers, ssa_form.phi_blocks, ssa_form.sequence
    wrong = {
        "frontier_by_hand": [(["F"], "strictly"), (["B", "E", "F"], "E is a join")],
        "frontiers": [
            (
                lambda *case: {block: found - {block} for block, found in frontiers(*case).items()},
                "its own",
            ),
            (lambda graph, parent: dict(frontiers_by_definition(graph, parent)), "no entry"),
        ],
        "phi_blocks": [
            (mutant(place, "worklist.append(block)", "pass"), "A phi is a write too"),
            (mutant(place, "= set()", "= set(writers)"), "wrong for this case"),
            (phis_by_using_up, "as it was"),
        ],
        "sequence": [
            (lambda copies, spare: list(copies.items()), "should end with"),
            (lambda copies, spare: [(s, t) for t, s in order(copies, spare)], "It writes"),
            (lambda copies, spare: [(f"{t}!", s) for t, s in copies.items()], "nor the spare"),
            (lambda copies, spare: order(copies, "spare"), "nor the spare"),
            (lambda copies, spare: [*copies.items()] * 2, "0 steps would do"),
        ],
    }
    assert_judged(ssa_form, wrong)


def test_slips_in_optimizing():
    find, leaders = ssa_passes.sparse_constants, ssa_passes.find_leaders
    waiting = "meet([facts.get(source, constants.VARYING) for source in instruction.sources])"
    hopeful = "meet([facts[source] for source in instruction.sources if source in facts])"
    wrong = {
        "sparse_constants": [
            (constants_in_sweeps, "only the readers"),
            (partial(constants_in_sweeps, way=-1), "only the readers"),
            (mutant(find, hopeful, waiting.replace("constants", "ssa.constants")), "is wrong"),
        ],
        "edge_that_stays_shut": [(["L1.2", "L3"], "no run"), (["L1", "L2"], "Suppose")],
        "find_leaders": [
            (
                mutant(leaders, "dict(tables[tree.parent[block]])", "tables['entry']"),
                "not have run",
            ),
            (mutant(leaders, "in tree.order", "in blocks"), "KeyError"),
            (mutant(leaders, "recipe(known)", "recipe(instruction)"), "is wrong"),
        ],
        "sharing_trap": [("xs = [1]\nprint(len(xs), len(xs))", ""), ("print(x)", "x")],
    }
    assert_judged(ssa_passes, wrong)


def test_the_model_of_sparse_constants_finds_what_sweeping_finds():
    for function in ssa_passes.cases():
        expected = constants_in_sweeps(function, constants.fact_of)
        assert ssa_passes.sparse_constants(function, constants.fact_of) == expected


def test_the_predictions_are_what_the_package_finds():
    edges = [("entry", "A"), *map(tuple, ["AB", "AF", "BC", "BD", "CE", "DE", "DF", "EB"])]
    frontiers = networkx.dominance_frontiers(networkx.DiGraph(edges), "entry")
    assert check("frontier_by_hand", frontiers["B"])
    loop = "while a > 0:\n    if x != 1:\n        x = 2\n    a -= x"
    drain = ssa_passes.in_ssa(f"x = 1\n{loop}\nreturn x * 10")
    opened = {(visit.block, head) for visit in constants.visits(drain) for head in visit.opened}
    reached = {head for _, head in opened}
    (shut,) = (edge for edge in set(bytecode.cfg(drain).edges) - opened if edge[0] in reached)
    assert check("edge_that_stays_shut", shut)
    assert ssa_passes.sparse_constants(drain, constants.fact_of)["$0"] == VARYING


def test_the_other_answers_compile_lists_calls_and_tangles():
    codes = [*map(tangle, range(25)), *(lowered(mini.example_text(n)) for n in mini.classics())]
    theirs = [
        partial(ssa.propagate_sparsely, find=constants_from_a_queue),
        partial(share_values, find=leaders_by_recursion),
    ]
    for code in codes:
        inputs = {name: 4 for name, _ in code.inputs}
        form = ssa.build(code, frontiers=frontiers_by_definition, phi_blocks=phis_in_rounds)
        assert form == ssa.build(code)
        form = bytecode.optimize(form, [*theirs, bytecode.passes.propagate_copies])
        left = ssa.leave(form, sequence=sequence_by_saving_a_destination)
        assert executed(left, inputs) == executed(code, inputs)
