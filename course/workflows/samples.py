"""Small, awkward programs and parts, for checking passes and back ends: ours and a student's."""

import random
from collections.abc import Sequence

from course.workflows.syntax import (
    ENTRY,
    MAX,
    MIN,
    RATINGS,
    VERDICTS,
    Condition,
    Part,
    Rule,
    System,
    Workflow,
)

NAMES = (ENTRY, "px", "do", "qs", "int", "größe", "x", "a1")


def random_system(
    chance: random.Random,
    size: int = 6,
    thresholds: Sequence[int] = (10, 11, 20, 30),
    names: Sequence[str] = NAMES,
    most_rules: int = 3,
) -> System:
    """Up to `size` workflows, some shared and some unreachable, whose tests often overlap."""
    names = names[: chance.randint(1, size)]
    ratings = chance.sample(RATINGS, chance.randint(1, 4))
    workflows = []
    for position, name in enumerate(names):
        targets = [*VERDICTS, *names[position + 1 :]]
        rules = [
            Rule(
                Condition(chance.choice(ratings), chance.choice("<>"), chance.choice(thresholds)),
                chance.choice(targets),
            )
            for _ in range(chance.choice([0, 1, 1, 2, 2, most_rules]))
        ]
        workflows.append(Workflow(name, rules, chance.choice(targets)))
    chance.shuffle(workflows)
    return System(workflows)


def boundary_parts(chance: random.Random, system: System, count: int) -> list[Part]:
    """Random parts whose ratings lie on or beside the system's thresholds, where bugs live."""
    values = {rating: {1} for rating in RATINGS}
    for workflow in system:
        for rule in workflow.rules:
            near = (rule.condition.threshold + offset for offset in (-1, 0, 1))
            values[rule.condition.rating].update(value for value in near if MIN <= value <= MAX)
    choices = [sorted(values[rating]) for rating in RATINGS]
    return [Part(*map(chance.choice, choices)) for _ in range(count)]
