import itertools
import math
import random
import shutil
import subprocess
import sys
import time
import tracemalloc
from operator import eq, ge, gt, le, lt, ne

import numpy as np
import pytest

from course import CourseError, art
from course.art import Interval, Operator, choose, emit, maximum, renderer
from course.art.evaluator import value_at
from course.art.recordings import record
from course.errors import LimitError

NAMES = ("share", "hoist", "batch", "prune")
SETTINGS = [dict(zip(NAMES, on, strict=True)) for on in itertools.product([False, True], repeat=4)]
OFF = SETTINGS[0]
AWKWARD = [
    "x",
    "y",
    "thresh(x, x, x, y)",
    "thresh(x, y, cospi(x), y)",
    "thresh(y, x, cospi(x), y)",
    "thresh(sinpi(x), cospi(x), x, cospi(x))",
    "thresh(x * y * sinpi(x), x * (y * sinpi(x)), x, cospi(y))",  # a tie, but for rounding
    "thresh(sinpi(avg(x, y)), cospi(x * x), cospi(y), x)",
    "avg(thresh(x, y, x * y, x), thresh(y, x, x * y, x * y * y)) * (x * y)",
    "thresh(sinpi(x), cospi(y), sinpi(x * y), y) * thresh(sinpi(x), cospi(y), sinpi(x * y), y)",
]


def assert_all_agree(expr, size, settings=SETTINGS):
    plain = art.render_plainly(expr, size)
    for setting in settings:
        assert np.array_equal(art.render(expr, size, **setting), plain), (expr, size, setting)


def test_pixels_are_the_evaluators():
    expr = art.generate(5, 23)
    greys = [
        [int(127.5 + 127.5 * art.evaluate(expr, column / 21, row / 21)) for column in range(21)]
        for row in range(21)
    ]
    assert art.render(expr, 21).tolist() == art.render_plainly(expr, 21).tolist() == greys
    assert art.render(expr).shape == (512, 512)
    assert art.render(expr).dtype == np.uint8


def test_every_combination_gives_the_same_bytes(compiler):
    for text, size in itertools.product(AWKWARD, [1, 17, 64]):
        assert_all_agree(art.parse(text), size)
    for seed in range(48):
        assert_all_agree(art.generate(seed % 8, seed), [15, 33, 48][seed % 3])


def test_pictures_of_several_patches(compiler):
    for seed in range(24):  # tiles are small here, so the bounds decide much
        assert_all_agree(art.generate(5, seed), [256, 257, 300][seed % 3], [{}, {"share": False}])
    assert_all_agree(art.generate(4, 23), 530)


def test_colour():
    exprs = art.generate_colour(5, 2)
    expected = np.dstack([art.render_plainly(expr, 40) for expr in exprs])
    assert np.array_equal(art.render(exprs, 40), expected)


def test_slices_and_threads_change_nothing(monkeypatch):
    expr = art.generate(6, 23)
    plain, work = art.render_plainly(expr, 300), art.work(expr, 300)
    monkeypatch.setattr(renderer, "SLICE", 200)
    assert np.array_equal(art.render(expr, 300, threads=3), plain)
    assert np.array_equal(art.work(expr, 300), work)


@pytest.mark.parametrize(
    ("text", "switches", "operators"),
    [
        ("sinpi(x * y) * sinpi(y * x)", {}, 5),
        ("sinpi(x * y) * sinpi(y * x)", {"share": True}, 3),
        ("sinpi(x * y) * sinpi(y * x)", {"share": True, "batch": True}, 3),
        ("sinpi(x) * cospi(y)", {"batch": True}, 3),
        ("sinpi(x) * cospi(y)", {"hoist": True}, 1 + 2 / 256),
        ("thresh(x * y, cospi(y), x * x, y)", {}, 4),
        ("thresh(x * y, cospi(y), x * x, y)", {"batch": True}, 4),
        ("thresh(x * y, cospi(y), x * x, y)", {"prune": True}, 1),
        ("thresh(cospi(y), x * y, y, x * x)", {"prune": True, "batch": True}, 1),
    ],
)
def test_each_switch_saves_what_it_should_in_the_first_tile(text, switches, operators):
    assert art.work(art.parse(text), 256, **OFF | switches)[0, 0] == operators


def test_bounds_hold_every_value():
    dice, steps = random.Random(0), np.linspace(0, 1, 9)
    for seed in range(600):
        expr = art.generate(1 + seed % 5, seed)
        ends = [dice.choice([dice.uniform(-1, 1), dice.randrange(-4, 5) / 4]) for _ in range(4)]
        xs, ys = sorted(ends[:2]), sorted(ends[2:])
        x, y = (np.clip(low + (high - low) * steps, low, high) for low, high in (xs, ys))
        values, (low, high) = value_at(expr, x[None], y[:, None]), art.bounds(expr, xs, ys)
        assert -1 <= low <= values.min() <= values.max() <= high <= 1, (expr, xs, ys)


@pytest.mark.parametrize("text", ["sinpi(x)", "cospi(x)"])
def test_bounds_allow_for_the_wobble_of_the_polynomial(text):
    for start in np.linspace(-0.99, 0.99, 200):
        x = start + np.arange(20) * abs(np.spacing(start))
        values = value_at(art.parse(text), x, 0)
        low, high = art.bounds(art.parse(text), (x[0], x[-1]), (0, 0))
        assert low <= values.min() <= values.max() <= high < low + 1e-12


def test_a_large_picture_needs_little_other_memory():
    expr = art.generate(8, 23)
    art.render(expr, 1)
    tracemalloc.start()
    pixels = art.render(expr, 4096, threads=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * pixels.nbytes
    assert np.array_equal(pixels[::64, ::64], art.render_plainly(expr, 64))


def test_progress_shows_only_for_a_large_job(monkeypatch, capsys):
    monkeypatch.setattr(renderer, "QUIET_SECONDS", 0)
    art.render(art.generate(8, 23), 512)
    assert capsys.readouterr() == ("", "")
    art.render(art.generate_colour(8, 23), 1500)
    assert "drawing 100%" in capsys.readouterr().err


def test_an_interrupt_stops_the_other_slices(monkeypatch):
    library, calls = emit.load("render.c", renderer.DECLARATIONS, emit.BUILT_IN), []

    class Counting:
        scratch_bytes = library.scratch_bytes

        def render(self, *arguments):
            calls.append(library.render(*arguments))

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(emit, "load", lambda *_: Counting())
    monkeypatch.setattr("tqdm.tqdm.update", interrupt)
    with pytest.raises(KeyboardInterrupt):
        art.render(art.generate(8, 23), 8192, batch=False, threads=2)
    finished = len(calls)
    time.sleep(0.1)
    assert 0 < len(calls) == finished <= 32  # of 512


@pytest.mark.parametrize(
    "arguments",
    [{"size": 0}, {"size": 1.5}, {"size": 10**6}, {"threads": 0}, {"expr": "x"}, {"expr": []}],
)
def test_bad_arguments(arguments):
    with pytest.raises(CourseError):
        art.render(**{"expr": art.parse("x")} | arguments)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gcc"), reason="needs Linux's gcc")
def test_the_c_has_no_memory_errors(tmp_path):
    """Under AddressSanitizer, with a scratch area of just the size that it asks for."""
    calls = []
    for expr, share in itertools.product(
        [*map(art.parse, AWKWARD), art.generate(7, 23)], [False, True]
    ):
        for hoist in (False, True):
            fields = renderer.encode(expr, renderer.Options(share, hoist))
            numbers = ", ".join(map(str, fields))
            calls.append(f"run((int32_t[]){{{numbers}}}, {len(fields) // 6}, {int(hoist)});")
    main = """
    #include <stdlib.h>
    void run(void *pool, int count, bool hoist) {
        for (int on = 0; on < 4; on++) {
            int size = on == 3 ? 257 : 17, tiles = on == 3 ? 1024 : 256;
            void *scratch = malloc(scratch_bytes(count)), *picture = malloc(size * size);
            void *work = malloc(4 * (size / 16 + 1) * (size / 16 + 1));
            render(pool, count, hoist, on & 1, on & 2, size, 0, tiles, scratch, picture, work);
            free(scratch), free(picture), free(work);
        }
    }
    """
    source = emit.expanded("render.c") + main + f"int main(void) {{ {' '.join(calls)} }}"
    flags = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    command = ["gcc", "-no-pie", *flags, "-x", "c", "-", "-o", tmp_path / "check"]
    subprocess.run(command, input=source, text=True, check=True)
    subprocess.run([tmp_path / "check"], env={"ASAN_OPTIONS": "detect_leaks=0"}, check=True)


def test_operators_of_ones_own():
    extra = [
        Operator("double", 3, lambda a, b, c: choose(a == b, -c, (0.5 * a + abs(b) - c) / 3)),
        Operator("größte", 2, maximum, lambda a, b: Interval(a.low, maximum(a.high, b.high))),
        Operator("half", 1, lambda a: 0.5),
    ]
    for seed in range(12):
        expr = art.generate(4, seed, extra)
        assert_all_agree(expr, 40)
    assert art.parse(str(expr), extra) == expr
    assert_all_agree(art.Expr("avg", (art.parse("half(x)", extra), art.parse("y"))), 20)
    with pytest.raises(CourseError, match="no operator"):
        art.parse("half(x)")


def test_bounds_that_are_wrong_where_no_test_looks_are_not_used():
    def rule(a):
        return Interval(a.low, choose(a.low == 1 / 16, a.low, a.high))

    text = "thresh(y, same(x), cospi(x), sinpi(y))"
    assert_all_agree(art.parse(text, [Operator("same", 1, lambda a: a, rule)]), 256)


def random_formula(seed):
    """Each step takes its operands from the parameters, some constants and the earlier steps."""

    def formula(a, b):
        dice, values = random.Random(seed), [a, b]
        for _ in range(1 + seed % 6):
            p = dice.choice(values)
            q, r, s = dice.choices([*values, -0.5, 0.0, 0.3], k=3)
            test = dice.choice([lt, le, gt, ge, eq, ne])(p, q)
            steps = [
                p + q,
                q - p,
                p * q,
                p / -3,
                -p,
                abs(p),
                choose(test, r, s),
                choose(test, p, q),
            ]
            values.append(dice.choice(steps))
        return values[-1]

    return formula


def test_a_recording_has_the_formulas_values_and_its_bounds_hold_them():
    for seed in range(400):
        formula, dice = random_formula(seed), random.Random(seed)
        recording = record(formula, 2)
        for _ in range(12):
            # Round numbers make the two sides of a comparison touch.
            ends = [dice.choice([-1, -0.5, 0, 0.3, 1, dice.uniform(-1, 1)]) for _ in range(4)]
            xs, ys = Interval(*sorted(ends[:2])), Interval(*sorted(ends[2:]))
            low, high = recording.safe_bounds()(xs, ys)
            for point in itertools.product([*xs, sum(xs) / 2], [*ys, sum(ys) / 2]):
                assert -1 <= low <= recording(*point) == art.clamp(formula(*point)) <= high <= 1


def test_the_renderer_prunes_by_bounds_that_it_worked_out():
    extra = [Operator("lighter", 2, maximum), Operator("darker", 2, art.minimum)]
    xs, ys = (0.125, 0.5), (0.25, 0.75)
    assert art.bounds(art.parse("lighter(x, y)", extra), xs, ys) == (0.25, 0.75)
    assert art.bounds(art.parse("darker(x, y)", extra), xs, ys) == (0.125, 0.5)
    expr = art.parse("thresh(lighter(x * y, cospi(y)), darker(x, y), sinpi(x * y), y)", extra)
    assert art.work(expr).mean() < art.work(expr, prune=False).mean() / 2
    assert_all_agree(expr, 256)


def test_the_judge_takes_an_operator_that_is_constant():
    half = art.parse("half(x)", [Operator("half", 1, lambda a: 0.5)])
    assert art.LANGUAGE.judge(half, art.parse("x")).status == "refuted"


def test_the_plain_renderer_needs_little_memory_for_a_deep_expression():
    expr = art.parse("thresh(x * y, x * x, y * y, " * 149 + "x" + ")" * 149)
    tracemalloc.start()
    plain = art.render_plainly(expr, 500)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert np.array_equal(plain, art.render(expr, 500))
    with pytest.raises(LimitError, match="nodes times pixels"):
        art.render_plainly(expr, 2048)


@pytest.mark.parametrize(
    ("switches", "words"), [({"blocks": False}, "no switch 'blocks'"), ({"prune": "no"}, "True or")]
)
def test_bad_switches(switches, words):
    with pytest.raises(CourseError, match=words):
        art.work(art.parse("x"), **switches)


@pytest.mark.parametrize("spike", [lambda a: -7.0, lambda a: a * 1e308 * 1e308 * 0])
def test_a_value_that_escapes_where_no_test_looks_is_clamped(spike):
    extra = [Operator("f", 1, lambda a: choose(a == 3 / 64, spike(a), a))]
    expr = art.parse("thresh(avg(f(x), y * y), cospi(y), f(x), y)", extra)
    assert_all_agree(expr, 64)
    assert abs(art.evaluate(art.parse("f(x)", extra), 3 / 64, 0)) == 1
    assert art.Expr("avg", (expr, art.parse("f(y)", extra))).size == expr.size + 3


def test_a_formula_whose_bounds_could_overflow_gets_the_widest():
    def value(a):
        huge = (a - a) * 1e308 * 1e308  # always 0, but its bounds are infinite
        return huge * maximum(a, 0) - a  # and 0 times those is NaN

    expr = art.parse("f(x)", [Operator("f", 1, value)])
    assert art.bounds(expr, (-0.5, -0.25), (0, 0)) == (-1, 1)


def test_a_table_made_by_hand_cannot_bring_in_unchecked_bounds():
    table = {**art.parse("x").operators, "f": Operator("f", 1, abs, lambda a: a)}
    with pytest.raises(CourseError, match="checked table"):
        art.from_stack(["x", "f"], table)
    with pytest.raises(CourseError, match="checked table"):
        art.Expr("f", (art.parse("x"),), operators=table)


def test_a_picture_that_does_not_fit_is_refused(monkeypatch):
    def refuse(*_):
        raise MemoryError

    monkeypatch.setattr(np, "empty", refuse)
    with pytest.raises(LimitError, match="268 MB"):
        art.render(art.parse("x"), 16_384)


def test_an_expression_keeps_the_formula_that_it_was_made_with():
    scale = 0.5
    extra = [Operator("dim", 1, lambda a: scale * a)]
    before = art.parse("dim(x)", extra)
    scale = 0.25
    after = art.parse("dim(x)", extra)
    assert (art.evaluate(before, 1, 0), art.evaluate(after, 1, 0)) == (0.5, 0.25)
    assert_all_agree(before, 20, [{}])
    assert_all_agree(after, 20, [{}])
    with pytest.raises(CourseError, match="two different operators"):
        art.Expr("avg", (before, after))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (("f", 2, max), "use choose"),
        (("f", 1, lambda a: a if a < 0 else -a), "use choose"),
        (("f", 1, math.sin), "may use only"),
        (("f", 1, np.sin), "may use only"),
        (("f", 2, lambda a: a), "may use only"),
        (("f", 1, abs, lambda a: None), "must be an Interval"),
        (("f", 2, lambda a, b: a / b), "only by a constant"),
        (("f", 1, lambda a: "a); abort("), "finite number"),
        (("f", 1, lambda a: a * math.inf), "finite number"),
        (("f", 1, lambda a: sum([a] * 10**6)), "at most 200 steps"),
        (("f", 2, lambda a, b: a + b), "between -1 and 1"),
        (("f", 1, abs, lambda a: a), "must hold every value"),
        (("f", 1, lambda a: a * 10**5000), "finite number"),
        (("f", 1, abs, lambda a: 1 / 0), "ZeroDivisionError"),
        (("f", 5, lambda *a: a[0]), "1 to 4 operands"),
        (("avg", 2, maximum), "not taken"),
        (("f()", 2, maximum), "one-word name"),
    ],
)
def test_mistakes_in_an_operator(fields, words):
    with pytest.raises(CourseError, match=words):
        art.parse("x", [Operator(*fields)])
