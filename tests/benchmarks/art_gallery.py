"""From a slider's step to the new picture, in Chromium: python -m tests.benchmarks.art_gallery"""

import sys
import tempfile
from pathlib import Path

from tests import browser
from tests.benchmarks.report import print_table
from tests.benchmarks.widgets import latency

CLICK_MOVES_IT = """handle => {
    handle.click = () => handle.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
}"""


def main(tiny=False):
    rows = []
    with tempfile.TemporaryDirectory() as folder, browser.jupyterlab(Path(folder)) as run:
        for depth in (3,) if tiny else (6, 8, 10):
            cell = f"from course.views.art import gallery\ngallery(depth={depth})"
            browser.notebook(Path(folder), f"{depth}.ipynb", cell)
            page = run(f"{depth}.ipynb")
            seed = page.get_by_role("slider").first
            seed.evaluate(CLICK_MOVES_IT)
            rows.append([depth, latency(page, seed, 2 if tiny else 12)])
            page.close()
    print_table(["Depth, in colour", "next seed to picture and graph"], rows)


if __name__ == "__main__":
    main(tiny="--tiny" in sys.argv)
