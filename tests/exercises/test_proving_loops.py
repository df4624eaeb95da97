from course import bytecode, mini
from course.bytecode.proofs import running, symbols
from course.bytecode.proofs.prover import prove
from course.exercises import check, proving_loops
from course.exercises.proving_loops import generalize_states, symbolic_value
from tests.bytecode import hunt
from tests.exercises.support import assert_judged, mutant

PAIR = "a.normal, b.normal"
WRONG = {
    "symbolic_value": [
        (mutant(symbolic_value, "instruction.operation.gives", "instruction.type"), "of type"),
        (
            mutant(symbolic_value, "instruction.sources", "instruction.sources[::-1]"),
            "not the term",
        ),
        (mutant(symbolic_value, " {instruction.type}", ""), "is named 'add int'"),
        (lambda instruction, registers: instruction.argument, "should be a term"),
    ],
    "which_equal": [(["i", "j", "k"], "first time"), (["i", "k", "total"], "what is it now")],
    "generalize_states": [
        (mutant(generalize_states, PAIR, "key, key"), "forgets"),
        (mutant(generalize_states, PAIR, "b.normal, 0"), "claims too much"),
        (mutant(generalize_states, "a.normal is b.normal", "a is b"), "forgets"),
        (
            mutant(generalize_states, "a.normal is b.normal", "repr(a.normal) == repr(b.normal)"),
            "too much",
        ),
        (mutant(generalize_states, " and a.type == second[key].type", ""), "one type"),
        (mutant(generalize_states, '"?", a.type', '"?", "int"'), "must have the type"),
        (lambda first, second: first, "claims too much"),
    ],
    "needle": [
        ("n: int\nprint(abs(n))", "must see nothing wrong"),
        ("n: int\nif n == 861:\n    print(abs(n))", "it says proved"),
        ("def f(n: int):\n    print(abs(n))", "no functions"),
    ],
}


def test_the_checks():
    assert_judged(proving_loops, WRONG)


def test_right_answers_written_another_way():
    assert check("symbolic_value", running.value_of)
    assert check("generalize_states", symbols.generalize)
    assert check("needle", "n: int\nif -500 < n < -400:\n    print(abs(n))")


def test_the_solutions_make_a_prover_that_works_and_that_runs_cannot_fault():
    def their_prove(before, after, generalize=generalize_states):
        return prove(before, after, symbolic_value, generalize)

    for step in bytecode.trace(bytecode.lower(mini.example("gcd"))):
        assert not their_prove(step.before, step.after)
    counts, false = hunt.hunt(range(20), their_prove)
    assert counts["proved"] and not false
