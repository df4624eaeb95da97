"""From a click to the new picture, in Chromium: python -m tests.benchmarks.widgets [INPUT]"""

import argparse
import statistics
import tempfile
from pathlib import Path

from course.timing import duration
from tests import browser
from tests.benchmarks.report import print_table

IMPORTS = "import course\nfrom course import bytecode, mini\nfrom course.views import explorer\n"
GRAPHS = ".course-player .panes"

# Timed inside the page, until the frame with the change has been painted.
CLICK = """(control, watched) => new Promise(resolve => {
    const start = performance.now();
    const painted = () => setTimeout(() => resolve((performance.now() - start) / 1000));
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(painted);
    }).observe(document.querySelector(watched), {childList: true, subtree: true});
    control.click();
})"""


def latency(page, control, clicks, watched=GRAPHS):
    """The median and the worst of some clicks."""
    times = []
    for _ in range(clicks):
        page.wait_for_timeout(500)
        times.append(control.evaluate(CLICK, watched))
    return f"{duration(statistics.median(times))}, worst {duration(max(times))}"


def main(tiny=False, file=None):
    large = f"course.load({str(file.resolve())!r})" if file else "course.generate()"
    programs = {  # each with the pass to toggle
        "workflows, the example": ("course.example()", "inline_workflows"),
        "workflows, full-size": (large, "inline_workflows"),
        "Mini, calendar": ("mini.example('calendar')", "propagate_constants"),
        "bytecode, newton": ("bytecode.lower(mini.example('newton'))", "hoist_invariants"),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder, browser.jupyterlab(Path(folder)) as run:
        for name, (program, toggled) in list(programs.items())[: 1 if tiny else None]:
            browser.notebook(Path(folder), f"{len(rows)}.ipynb", f"{IMPORTS}explorer({program})")
            page = run(f"{len(rows)}.ipynb")
            page.locator(".course-player.live").wait_for()
            box = page.get_by_role("checkbox", name=toggled)
            toggle = latency(page, box, 2 if tiny else 10)
            # The toggles came first, so these steps are not among the frames that the cell saved.
            changes = page.locator(".step:enabled:not([data-status='no change'])").count() - 1
            step = latency(page, page.get_by_role("button", name="next ▶"), 1 if tiny else changes)
            rows.append([name, step, toggle])
            page.close()
    print_table(["Explorer", "next step", "toggle a pass"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="a real puzzle, not a generated one")
    parser.add_argument("--tiny", action="store_true", help="only see that the benchmark runs")
    main(**vars(parser.parse_args()))
