"""A student's solver, dominators, invariants, graph and colouring, at work in the real passes."""

from functools import partial

import networkx
import pytest

from course import CourseError, bytecode, ssa
from course.bytecode import Analysis
from course.bytecode.analyses import agreed, liveness
from course.bytecode.dataflow import completed, flow, starting_facts
from course.bytecode.dominance import Dominators
from course.bytecode.loops import hoistable
from course.bytecode.passes import (
    allocate_registers,
    hoist_invariants,
    propagate_constants,
    propagate_copies,
    remove_dead_code,
)
from course.bytecode.registers import greedy_colours
from course.exercises import check
from course.exercises.bytecode_cases import mazes
from course.exercises.dataflow import worklist_solver
from course.exercises.loops import choose_invariants, find_dominators
from course.exercises.registers import build_interference, colour_graph, graphs_to_colour, set_aside
from course.views.bytecode import draw_colouring, draw_lattice, draw_loops
from tests.bytecode.support import executed, lowered, main, tangle
from tests.mini.support import cpython, generated

SOLVING = (propagate_constants, propagate_copies, remove_dead_code)
LOOP = "k = 2\nfor i in range(3):\n    print(i + k * k)"


@pytest.mark.parametrize("seed", range(15))
def test_the_model_stages_keep_what_cpython_prints(seed):
    text, inputs = generated(seed)
    passes = [partial(each, solver=worklist_solver) for each in SOLVING]
    passes += [partial(hoist_invariants, dominators=find_dominators, hoistable=choose_invariants)]
    code = bytecode.optimize(lowered(text), passes)
    code = allocate_registers(code, interference=build_interference, colour=colour_graph)
    assert executed(code, inputs) == cpython(text, inputs)


@pytest.mark.parametrize("seed", range(15))
def test_they_do_what_the_packages_own_do_in_ssa_form_too(seed):
    for code in tangle(seed), ssa.build(tangle(seed)):
        for each in SOLVING:
            assert each(code, solver=worklist_solver) == each(code)
        assert hoist_invariants(code, find_dominators, choose_invariants) == hoist_invariants(code)


def test_each_pass_uses_the_stage_that_it_is_given():
    def mine(*arguments):
        raise LookupError

    stages = [(each, "solver") for each in SOLVING]
    stages += [(hoist_invariants, "dominators"), (hoist_invariants, "hoistable")]
    stages += [(allocate_registers, "interference"), (allocate_registers, "colour")]
    for each, keyword in stages:
        with pytest.raises(LookupError):
            each(lowered(LOOP), **{keyword: mine})


def test_a_wrong_stage_is_refused():
    for stages, words in [
        ({"colour": lambda graph: dict.fromkeys(graph, 0)}, "interfere, but would share"),
        ({"interference": lambda function: networkx.Graph()}, "interfere, but would share"),
        ({"colour": lambda graph: {}}, "no colour"),
        ({"colour": lambda graph: None}, "no colour"),
    ]:
        with pytest.raises(CourseError, match=words):
            allocate_registers(lowered(LOOP), **stages)
    with pytest.raises(CourseError, match="no instruction of the loop"):
        hoist_invariants(lowered(LOOP), hoistable=lambda body, live, safe: [3])


def sweeping(function, analysis):
    facts, earlier = starting_facts(function, analysis), None
    while facts != earlier:
        earlier = dict(facts)
        for block in earlier:
            for other, news in flow(function, analysis, block, facts[block]).items():
                facts[other] = analysis.merge(facts.get(other, news), news)
    return completed(function, analysis, facts)


def dominators_in_place(function):
    def edge(passed, tail, head):
        passed.add(head.name)
        return passed

    return Dominators(
        function, Analysis("forward", {"entry"}, set.intersection, lambda f, i: f, edge=edge)
    )


def until_none_can_leave(body, live, safe):
    while more := hoistable(body, live, safe):
        yield from more
        body = [each for each in body if each not in more]


def one_at_a_time(graph, k):
    for node in sorted(graph, reverse=True):
        if graph.degree(node) < k:
            return [node, *one_at_a_time(graph.subgraph(set(graph) - {node}).copy(), k)]
    return []


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        (
            "live_above",
            lambda live, each: {r for r in live if r != each.destination} | {*each.reads},
        ),
        ("worklist_solver", sweeping),
        ("find_dominators", dominators_in_place),
        ("choose_invariants", until_none_can_leave),
        ("set_aside", one_at_a_time),
    ],
)
def test_another_right_answer_is_accepted(name, answer):
    assert (result := check(name, answer)), result


def test_the_model_dominators_are_those_of_networkx():
    for function in mazes():
        parents = networkx.immediate_dominators(bytecode.cfg(function), "entry")
        assert find_dominators(function).parent == {b: p for b, p in parents.items() if b != p}


def test_a_register_is_live_if_some_path_reads_it_before_it_is_written():
    for function in mazes():
        solution = worklist_solver(function, bytecode.analyses.LIVENESS)
        assert solution.before == liveness(function).before
        for register in function.registers:
            graph = bytecode.cfg(function).copy()
            graph.add_node("read")
            for block in function.blocks:
                if first := next((e for e in block.instructions if register in e.registers), None):
                    graph.remove_edges_from(list(graph.out_edges(block.name)))
                    graph.add_edges_from([(block.name, "read")] * (register in first.reads))
            live = {name for name in function.by_name if register in solution.at_start(name)}
            assert live == networkx.ancestors(graph, "read")


def test_the_colours_and_the_core_are_those_of_networkx():
    for graph in graphs_to_colour():
        assert greedy_colours(graph) == networkx.greedy_color(graph, "largest_first")
        assert set(graph) - set(set_aside(graph, 3)) == set(networkx.k_core(graph, 3))


def test_a_lattice_is_closed_under_its_merge_and_has_only_the_smallest_steps():
    cube = draw_lattice(map(frozenset, ["", "a", "b", "c"]), frozenset.union).sides[0].graph
    assert (len(cube), len(cube.edges), networkx.dag_longest_path_length(cube)) == (9, 13, 4)
    flat = draw_lattice([{"x": 1}, {"x": 2}], agreed).sides[0].graph
    assert set(flat.predecessors("{}")) == {"{x=1}", "{x=2}"}
    with pytest.raises(CourseError, match="at most"):
        draw_lattice([1, 2], int.__add__)
    with pytest.raises(CourseError, match="no merge"):
        draw_lattice([1, 2], lambda first, second: second)


def test_the_pictures_of_loops_and_of_a_colouring():
    graph = draw_loops(main("lit bool c False; label A; jmpt c A")["<main>"]).sides[0].graph
    rows = {name: rows for name, rows in graph.nodes(data="rows") if rows}
    assert rows == {"A": ("header", "back edge to A")}
    pair = networkx.Graph([("p", "q")])
    assert "q gets colour 0; p gets colour 1" in draw_colouring(pair, {"q": 0, "p": 1}).text
    with pytest.raises(CourseError, match="each node"):
        draw_colouring(pair, {"p": 0})
