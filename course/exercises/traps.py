"""Exercises whose answer is a program that a careless pass gets wrong."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from course import bytecode, mini
from course.bytecode.optimizer import TRIALS
from course.exercises.checker import Wrong
from course.exercises.judges import breaks, require
from course.language import Language, P, Pass
from course.mini.testing.judge import search

# A trap may be set for a single input, or make a loop endless. The usual judges miss both.
MINI = replace(mini.LANGUAGE, judge=lru_cache(maxsize=1)(search))
BYTECODE = replace(bytecode.LANGUAGE, judge=lru_cache(maxsize=1)(TRIALS.search))
FROM_MINI = replace(BYTECODE, parse=lambda text: bytecode.lower(mini.parse(text)))


def breaks_working_code(language: Language[P], wrong: Pass[P]) -> Callable[[Any], str]:
    """Like `breaks`, but it says so if the program is stuck or endless before the pass runs."""

    def judge(text: Any) -> str:
        require(text, str, "the text of a program, in quotes")
        program = language.parse(text)
        if (judgement := language.judge(program, wrong(program))).status == "not decided":
            raise Wrong(f"The runs before and after cannot be compared: {judgement.detail}.")
        return breaks(language, wrong)(text)

    return judge
