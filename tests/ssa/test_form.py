"""The parts of SSA form, each against its definition."""

import random
from itertools import product

import networkx
import pytest

from course import bytecode, ssa
from course.bytecode import MAIN
from course.bytecode.loops import dominators
from course.bytecode.passes import (
    hoist_invariants,
    inline_calls,
    lay_out_blocks,
    rotate_loops,
    share_values,
    thread_jumps,
)
from course.errors import CourseError, SourceError
from course.ssa.building import frontiers
from course.ssa.leaving import sequence
from tests.bytecode.support import body, executed, lowered, main


def in_ssa(text):
    return bytecode.parse(f"ssa function <main>() -> void; {text}; ret void".replace(";", "\n"))


@pytest.mark.parametrize("seed", range(100))
def test_dominators_and_frontiers_agree_with_networkx(seed):
    chance = random.Random(seed)
    labels = [f"B{number}" for number in range(chance.randint(1, 12))]
    blocks = (
        f"label {b}; jmpt c {chance.choice(labels)}; jmp {chance.choice(labels)}" for b in labels
    )
    function = main(";".join(blocks))[MAIN]
    tree = dominators(function)
    graph = bytecode.cfg(function).subgraph(tree.order)
    theirs = networkx.immediate_dominators(graph, "entry")
    assert tree.parent == {block: parent for block, parent in theirs.items() if block != "entry"}
    assert frontiers(graph, tree.parent) == networkx.dominance_frontiers(graph, "entry")


def test_every_parallel_copy_of_four_registers():
    for sources in product("abcde", repeat=4):
        copies, held = dict(zip("abcd", sources, strict=True)), {name: name for name in "abcde"}
        for target, source in (pairs := sequence(copies, "spare")):
            held[target] = held[source]
        assert {target: held[target] for target in copies} == copies
        assert len(pairs) <= 6


START = "lit int one 1; lit int two 2; lit int five 5; label L"
COUNT = "add int n.2 n.1 one; lt int c n.2 five; jmpt c L"


@pytest.mark.parametrize(
    ("text", "output"),
    [
        (f"{START}; phi int n.1 entry:one L:n.2; {COUNT}; bind int n.1; print", "4\n"),  # lost copy
        (
            f"{START}; phi int n.1 entry:one L:n.2; phi int a entry:one L:b;"
            f"phi int b entry:two L:a; {COUNT}; bind int a; bind int b; print",
            "2 1\n",
        ),
        (  # an unset value goes round through two phis
            f"{START}; phi int n.1 entry:one L:n.2; phi int a entry:a.0 L:n.1;"
            f"phi int b entry:b.0 L:a; {COUNT}; bind int b; print",
            "2\n",
        ),
        (  # the way in is through a block with no instructions
            "lit int a 1; lit int b 2; lit bool c False; jmpt c J; label E; label J;"
            "phi int x entry:a E:b; bind int x; print",
            "2\n",
        ),
    ],
)
def test_a_classic_trap(text, output):
    code = in_ssa(text)
    for version in (code, ssa.leave(code), ssa.optimize(code)):
        assert executed(version) == (output, None)


def test_phis_stand_only_where_a_value_is_live():
    code = ssa.build(lowered("u: int\nx = y = 0\nif u > 0:\n    x = y = u\nprint(x)"))
    assert [phi.destination for block in code[MAIN].blocks for phi in block.phis] == ["x.3"]


def test_what_may_be_unset_is_not_read_early():
    guarded = "jmpt c M; neg int y x; bind int y; print; label M; lt int d n n; jmpt d L"
    code = main(f"lit int n 1; lit bool c True; jmpt c L; lit int x 1; label L; {guarded}")
    assert executed(hoist_invariants(ssa.build(code))) == ("", None)


def test_constants_go_round_a_loop_and_decide_its_branches():
    loop = "for i in range(u):\n    if x != 1:\n        x = 2\n        print('never')"
    code = ssa.propagate_sparsely(ssa.build(lowered(f"u: int\nx = 1\n{loop}\nprint(x + 1)")))
    assert "never" not in body(code)
    assert "add" not in body(code).rpartition("label")[2]


def test_values_are_shared_through_a_variable_that_is_assigned_twice():
    text = "u: int\nu += 1\nprint(u * u)\nwhile u * u < 9:\n    pass"
    passes = [bytecode.passes.propagate_copies, share_values]
    assert body(bytecode.optimize(lowered(text), passes)).count("mul") == 2
    assert body(bytecode.optimize(ssa.build(lowered(text)), passes)).count("mul") == 1


def test_some_passes_leave_ssa_form_alone():
    code = ssa.build(lowered("def f(n: int):\n    while n > 0:\n        n -= 1\nf(3)"))
    others = [inline_calls, bytecode.peephole, rotate_loops, thread_jumps, lay_out_blocks]
    assert bytecode.optimize(code, [*others, *bytecode.LANGUAGE.last_passes]) == code


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("lit int a 1; lit int a 2", "written twice"),
        ("neg int b a; lit int a 1", "does not dominate"),
        ("jmpt c L; lit int a 1; label L; neg int b a", "does not dominate"),
        ("jmpt c L; label M; lit int a 1; label L; phi int b entry:a M:a", "does not dominate"),
        ("lit int a 1; jmpt c L; label M; label L; phi int b M:a", "an operand for entry and M"),
        ("lit int a 1; label L; neg int c a; phi int b entry:a", "at the top"),
        ("lit str a 'x'; label L; phi int b entry:a", "of type str"),
        ("lit int a 1; label L; phi int b entry a", "expected ':'"),
    ],
)
def test_broken_ssa_form_is_refused(text, words):
    with pytest.raises(SourceError, match=words):
        in_ssa(text)


def test_only_ssa_form_has_phis_and_named_results():
    for text in ("label L; phi int b entry:a; ret int", "ret int a"):
        with pytest.raises(SourceError, match="ssa function"):
            main("", f"function f(int a) -> int; {text}".replace(";", "\n"))
    with pytest.raises(SourceError, match="names its result"):
        main("", "ssa function f() -> int\nlit int $0 1\nret int")


def test_a_register_in_which_two_types_meet_is_refused():
    code = main(
        "lit bool p True; lit int x 1; jmpt p A; lit real x 2.5; label A; bind real x; print"
    )
    with pytest.raises(CourseError, match="type int and of type real meet in x,"):
        ssa.build(code)


def test_the_entry_can_have_no_phi():
    with pytest.raises(SourceError, match="no phi"):
        in_ssa("phi int x")
