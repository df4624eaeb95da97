"""The four layouts of a tree, at the article's depth of 26. That needs 6.4 GB of memory."""

from course.art.experiment import PUBLISHED, experiment
from course.art.layouts import LAYOUTS
from course.timing import duration
from tests.benchmarks.report import print_table


def main(tiny):
    trials, rows = experiment([8 if tiny else 26]), []
    assert len({trial.value for trial in trials}) == 1
    for trial in trials:
        ours, theirs = trials[0].total / trial.total, PUBLISHED["tree"] / PUBLISHED[trial.layout]
        stages = map(duration, (trial.build, trial.evaluate, trial.free))
        rows.append([LAYOUTS[trial.layout], *stages, f"{ours:.1f}×", f"{theirs:.1f}×"])
    print_table(["Layout", "build", "evaluate", "free", "speed-up in all", "the article's"], rows)
