import random
from collections import Counter

import pytest

from course import CourseError, mini
from course.abbey import GET, PUT, TaskError, compile_tasks, explore, run, trace
from course.abbey.dataflow import Call, insert_tees
from course.errors import LimitError, SourceError
from tests.abbey.programs import random_functions

FIB = """
def fib(n: int) -> int:
    if n < 2:
        return n
    return fib(n - 1) + fib(n - 2)
"""


def cpython(text, name, *arguments):
    """The repr of the value, or the type of the exception."""
    exec(text, module := {})
    try:
        return repr(module[name](*arguments))
    except (ArithmeticError, ValueError) as error:
        return type(error)


def assert_same(text, name, *arguments, compiled=None, **options):
    expected = cpython(text, name, *arguments)
    result = trace((compiled or compile_tasks(text))[name], *arguments, **options)
    if isinstance(expected, str):
        assert result.clean, (text, result)
        assert repr(result.value) == expected, text
    else:
        assert type(result.failed[0].error) is expected, text
    uses = Counter((type(step.request), step.request.variable) for step in result.steps)
    assert all(count == 1 for (kind, _), count in uses.items() if kind in (GET, PUT)), text
    return result


def test_generated_programs_agree_with_cpython_under_random_schedules():
    endings = Counter()
    for seed in range(250):
        text, name = random_functions(seed)
        compiled, chance = compile_tasks(text), random.Random(seed)
        for schedule in range(3):
            arguments = 2, chance.randint(-4, 9), chance.randint(-4, 9)
            options = {"seed": schedule, "monks": 1 + schedule}
            endings[assert_same(text, name, *arguments, compiled=compiled, **options).clean] += 1
        found = explore(compiled[name], 1, 3, 4)
        assert (found.complete, found.schedules) == (True, 1)
    assert endings[True] > 500
    assert endings[False] > 20


def test_the_output_is_readable_python_that_stands_alone():
    compiled = compile_tasks(mini.parse(FIB))
    assert repr(compiled).startswith(
        "from course.abbey import CALL, GET, lift, tee\n\n\n"
        "def fib(n, result):\n"
        "    n_1, n_2 = yield CALL(tee, n, new=2)\n"
        "    [t1] = yield CALL(lift(lambda n: n < 2), n_1, new=1)\n"
        "    yield CALL(fib_if_3, t1, n_2, result)\n"
    )
    exec(compiled.source, module := {})
    assert run(module["fib"], 12, threads=True, monks=3).value == 144


def test_independent_calls_overlap():
    small, large = (run(compile_tasks(FIB)["fib"], n) for n in (7, 14))
    assert large.work > 25 * small.work
    assert large.span < 2.5 * small.span


@pytest.mark.parametrize(
    "body",
    [
        "if n > 0:\n        return trap(n)\n    return 0",
        "return trap(n) if n > 0 else 0",
        "return 1 if n > 0 and trap(n) > 0 else 0",
        "return 0 if n == 0 or trap(n) > 0 else 1",
        "return 1 if 0 < n < trap(n) else 0",
        "return 1 if -1 < n < 0 < trap(n) else 0",
        "m = 0\n    if n > 0:\n        m = trap(n)\n    return m + m",
    ],
)
def test_a_branch_starts_its_calls_only_if_it_is_taken(body):
    text = f"def trap(n: int) -> int:\n    return 1 // n\ndef f(n: int) -> int:\n    {body}"
    result = assert_same(text, "f", 0)
    assert "trap" not in {step.task.name for step in result.steps}


def test_other_types_and_functions_without_a_result():
    text = """
def pick(p: bool, s: str) -> str:
    return s if p else "it's\\n\\"CALL\\u2028"
def halve(x: float) -> float:
    return -x / 2 + (1e309 - 1e309 if x > 9.0 else -0.0) ** 1
def probe(n: int):
    if n > 5:
        return
    halve(1 / n)
def nothing():
    pass
"""
    cases = [("pick", False, ""), ("halve", 0.0), ("halve", 10.0), ("nothing",)]
    for name, *arguments in [*cases, ("probe", 9), ("probe", 1), ("probe", 0)]:
        assert_same(text, name, *arguments)


TRAPS = """
def zero(n: int) -> int:
    return 1 // n
def huge(n: int) -> int:
    return int(1e309) if n == 0 else huge(n - 1)
"""


@pytest.mark.parametrize("options", [{}, {"seed": 1, "monks": 3}, {"threads": True, "monks": 2}])
@pytest.mark.parametrize(
    "value",
    [
        "1 // n + g(n - 1)",
        "1 // n + g(n - 1) + g(n - 2)",
        "max(1 + 1 % n, -g(n - 1))",
        "zero(n) + g(n - 1)",
        "1 if 1 // n < g(n - 1) < g(n - 1) else 0",
        "1 if 1 // n < g(n - 1) or g(n - 1) > 0 else 0",
        "int(1e308 * (5 - n) - 1e308 * (5 - n)) + g(n - 1)",
    ],
)
def test_a_failure_that_ends_a_recursion_in_cpython_ends_the_run(value, options):
    text = f"{TRAPS}def g(n: int) -> int: return {value}"
    result = assert_same(text, "g", 3, **options)
    assert result.work < 50_000
    assert "cut short" in repr(result)


def test_a_run_that_was_cut_short_raises_replays_and_is_explored():
    task = compile_tasks("def g(n: int) -> int: return 1 // n + g(n - 1)")["g"]
    with pytest.raises(TaskError, match="1 // n") as caught:
        run(task, 3)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert trace(task, 3, schedule=caught.value.run.schedule).outcome == caught.value.run.outcome
    found = explore(task, 3)
    assert not found.complete
    assert "ZeroDivisionError" in repr(found)


@pytest.mark.parametrize("depth", [0, 900])
def test_all_failures_are_reported_and_the_one_that_cpython_raises_is_first(depth):
    slow = " + ".join(["count(n)"] * 4)
    text = f"""{TRAPS}
def count(n: int) -> int:
    return 0 if n == 0 else count(n - 1)
def f(n: int) -> int:
    return huge({slow}) + zero(0) + zero(0)
"""
    result = assert_same(text, "f", depth)
    assert repr(result).index("OverflowError") < repr(result).index("ZeroDivisionError")
    assert "Also failed, 2 times: compute: ZeroDivisionError" in repr(result)


@pytest.mark.parametrize("spelling", ["{}.-{}", "{}#{}", "{1}{0}", "if%{}%{}", "{}.'{}"])
def test_a_pass_may_call_its_copies_anything(spelling):
    def renamed(calls):
        def rename(names):
            return [spelling.format(*n.split(".")) if "." in n else n for n in names]

        return [Call(c.task, rename(c.inputs), rename(c.outputs)) for c in insert_tees(calls)]

    assert_same(FIB, "fib", 6, compiled=compile_tasks(FIB, insert_tees=renamed))


def test_a_failure_is_kept_even_if_its_value_is_unused_and_quotes_its_line():
    task = compile_tasks("def f(n: int) -> int:\n    m = 7 // n\n    return 1")["f"]
    with pytest.raises(TaskError, match=r"(?s)ZeroDivisionError.*lambda n: 7 // n.*called by f#1"):
        run(task, 0)


@pytest.mark.parametrize(
    ("text", "words", "line"),
    [
        ("def f(n: int):\n    while n > 0:\n        n -= 1", "a while loop", 2),
        ("def f(n: int):\r\n\tif n > 0:\r\n\t\tfor i in range(n): pass", "a for loop", 3),
        ("\ufeffdef f(n: int):\n    print(n)", "print cannot", 2),
        ("def f():\n    global g\n    g = 1", "the global 'g'", 1),
        ("def f() -> int:\n    return g\ng = 1", "the global 'g'", 2),
        ("\n  g = 1\n", "the global 'g'", 2),
        ("u: int", "the global 'u'", 1),
        (FIB + "print(fib(3))", "print cannot", 6),
        (FIB + "fib(3)", "a statement outside a function", 6),
    ],
)
def test_a_refusal_names_the_construct(text, words, line):
    with pytest.raises(SourceError, match=words) as caught:
        compile_tasks(text)
    assert caught.value.line == line
    with pytest.raises(CourseError, match=f"line {line}: {words}"):
        compile_tasks(mini.parse(text))


def test_one_function_can_be_taken_from_a_larger_program():
    text = FIB + "def twice(n: int) -> int:\n    return 2 * fib(n)\nprint(twice(3))"
    assert run(compile_tasks(text, only="twice")["twice"], 10).value == 110
    with pytest.raises(CourseError, match="did you mean 'fib'"):
        compile_tasks(text, only="fob")
    with pytest.raises(CourseError, match="no function is named 'twice'"):
        compile_tasks(text, only="fib")["twice"]
    with pytest.raises(CourseError, match="no function to compile"):
        compile_tasks("# nothing\n")


def test_any_mini_function_is_compiled_or_refused():
    programs = [mini.example(name) for name in mini.examples()]
    compiled = 0
    for program in [*programs, *map(mini.generate, range(30))]:
        for name in program.functions:
            try:
                compiled += bool(compile_tasks(program, only=name).source)
            except CourseError as error:
                assert "cannot be compiled to tasks" in str(error)
    assert compiled > 3


@pytest.mark.parametrize(
    "body",
    [
        "    if n > 3:\n        n = n - g(1)\n" * 1000,
        "".join(f"    if n == {i}:\n        return {i}\n" for i in range(1000)),
        "    n = n + 1\n" * 999,
        "    if n < 0:\n        n = 0\n" + "    elif n == 1:\n        n = g(n)\n" * 55,
        f"    n = 1 if {' and '.join(['g(n) > 0'] * 140)} else 0\n",
        f"    n = 1 if {' <= '.join(['g(n)'] * 250)} else 0\n",
        f"    n = {'g(' * 140}n{')' * 140}\n",
        f"    n = {'g(1) + ' * 140}n\n",
        f"    n = {'g(1) if n < 0 else ' * 140}n\n",
    ],
    ids=range(9),
)
def test_long_and_deep_functions_grow_in_proportion(body):
    text = f"def g(n: int) -> int:\n    return n\ndef f(n: int) -> int:\n{body}    return n"
    compiled = compile_tasks(text)
    assert_same(text, "f", 900, compiled=compiled)
    assert len(compiled.source) < 60 * len(text)


def test_limits():
    with pytest.raises(LimitError, match="nodes is 12001, and the limit is 10,000"):
        compile_tasks("def f(n: int):\n" + "    f(n)\n" * 4_000)
    for value in ("f(n * n)", "n ** 99999999999", "(((((((n ** 9) ** 9) ** 9) ** 9) ** 9) ** 9))"):
        with pytest.raises(CourseError, match="past the limit of 100,000 bits"):
            run(compile_tasks(f"def f(n: int) -> int:\n    return {value}")["f"], 3, max_steps=999)


def test_no_product_within_a_formula_grows_past_the_limit():
    product = "n"
    for _ in range(4):
        product = f"({product}) * ({product})"
    task = compile_tasks(f"def f(n: int) -> int:\n    return ({product}) % 7")["f"]
    assert run(task, 3).value == 3**16 % 7
    with pytest.raises(TaskError, match="past the limit of 100,000 bits"):
        run(task, 2**50_000)


@pytest.mark.parametrize("inputs", [(2.5,), ("3",), (True,), (), (1, 2)])
def test_the_inputs_must_have_the_declared_types(inputs):
    for start in (run, explore):
        with pytest.raises(CourseError, match=r"fib takes \(int\), but was given"):
            start(compile_tasks(FIB)["fib"], *inputs)


@pytest.mark.parametrize("insert_tees", [None, lambda calls: None, lambda calls: ["tee"]])
def test_a_pass_that_gives_no_calls_is_named(insert_tees):
    with pytest.raises(CourseError, match="insert_tees must be"):
        compile_tasks(FIB, insert_tees=insert_tees)
