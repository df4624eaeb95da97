from itertools import islice

import pytest

from course.edit import Edit, NoFixedPoint, compose, edits, iterations, polish, traverse

halve = edits(lambda n: n // 2 if n % 2 == 0 else None)
third = edits(lambda n: n // 3 if n % 3 == 0 else None)


def test_the_flag_is_the_or_of_the_steps():
    assert repr([halve(6), halve(3)]) == "[Dirty(3), Clean(3)]"
    assert halve(6).then(halve) == halve(3).then(third).map(lambda n: n * 3) == Edit(3, True)
    assert [compose(halve, third)(n) for n in (12, 5)] == [Edit(2, True), Edit(5)]
    assert traverse(halve, [1, 2]) == traverse(halve, [2, 1]) == Edit((1, 1), True)
    assert traverse(halve, [1]) == Edit((1,))


def test_optionals():
    assert [halve(n).to_optional() for n in (0, 3)] == [0, None]
    assert [Edit.from_optional(1, new) for new in (0, None)] == [Edit(0, True), Edit(1)]


def test_iterations_are_lazy_and_start_with_the_input():
    assert list(iterations(halve, 12)) == [12, 6, 3]
    assert list(islice(iterations(edits(lambda n: n + 1), 0), 3)) == [0, 1, 2]


def test_the_cap_counts_the_round_that_finds_nothing_to_do():
    count_up = edits(lambda n: n + 1 if n < 5 else None)
    assert polish(count_up, 0, max_rounds=6) == 5
    with pytest.raises(NoFixedPoint, match="after 5 rounds"):
        polish(count_up, 0, max_rounds=5)
