"""What only a running JupyterLab can show."""

import nbformat
from playwright.sync_api import expect

from tests import browser

PRICES = """
from course import mini
from course.exercises import Exercise, check
from course.views import compare, table

before, after = mini.parse("print('$1 <b>or</b> $2')"), mini.parse("print('$3')")
display(compare(before, after))
display(table(["from $4 to $5"], []))
check(Exercise("price", lambda answer: "from $6 to $7", 1, [], ""), 1)
"""
ENDLESS = """
from course import mini

print("looping", flush=True)
mini.run(mini.parse("while True: pass"), max_steps=1e12)
"""
FORMULA = "from IPython.display import HTML; HTML('$x^2$')"


def test_text_between_dollar_signs_is_no_formula(lab, tmp_path):
    browser.notebook(tmp_path, "prices.ipynb", PRICES, FORMULA)
    page = lab("prices.ipynb")
    ours, formula = (page.locator(".jp-OutputArea").nth(cell) for cell in (0, 1))
    formula.locator("mjx-container").wait_for()  # so typesetting has had its chance
    for text in ("$1 <b>or</b> $2", "from $4 to $5", "from $6 to $7"):
        expect(ours).to_contain_text(text)


def test_an_interrupt_spares_the_widget_and_a_restart_makes_a_new_one(lab, tmp_path):
    cells = [
        "import course\nfrom course.views import explorer\nexplorer(course.example())",
        ENDLESS,
    ]
    browser.notebook(tmp_path, "long.ipynb", *cells)
    page = lab("long.ipynb", wait=False)
    second_output = page.locator(".jp-OutputArea").nth(1)
    after = page.locator(".course-player .window").nth(1)

    def interrupt_and_use_the_explorer():
        second_output.get_by_text("looping", exact=True).wait_for()
        page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
        second_output.get_by_text("KeyboardInterrupt").first.wait_for()
        expect(after).not_to_contain_text("qqz")
        page.get_by_role("checkbox", name="inline_workflows").uncheck()
        after.get_by_text("qqz", exact=True).wait_for()

    interrupt_and_use_the_explorer()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.get_by_text("Run the cell to bring it to life")).to_be_visible()
    expect(page.get_by_role("checkbox", name="trim_rules")).to_be_disabled()
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    interrupt_and_use_the_explorer()


WIDGETS = {
    "course.views.explorer(course.example())": "Round 1: trim_rules",
    "course.views.snapshots(['1 + 2', '3'])": "after round 1",
    "machine_stepper(code)": "After 1 instruction",
    "solver_stepper(code['gcd'], LIVENESS)": "Visit 1",
    "stack_stepper(['x', 'sinpi'])": "0.5",
    "pegs([('a', 'c')])": "1 of 1",
    "timeline(towers.main, 2)": "With 3 monks",
    "gallery(depth=2)": None,
    "steering(towers.racy_moves, 1)": None,
    "course.views.draw(course.generate())": None,
}
IMPORTS = """
import course, course.views
from course import bytecode, mini
from course.abbey import towers
from course.bytecode.analyses import LIVENESS
from course.views.abbey import *
from course.views.art import *
from course.views.bytecode import *

code = bytecode.lower(mini.example("gcd"))
"""


def test_every_widget_is_still_there_tomorrow(tmp_path):
    browser.notebook(tmp_path, "all.ipynb", IMPORTS, *WIDGETS)
    with browser.chromium() as chromium:
        with browser.server(tmp_path) as address:
            page = browser.open_notebook(chromium, address("all.ipynb"))
            browser.command(page, "notebook:run-all-cells")
            expect(page.locator(".course-player.live")).to_have_count(len(WIDGETS))
            page.evaluate("jupyterapp.shell.currentWidget.context.save()")
            page.reload()  # the kernel lives on, and so do the widgets
            page.get_by_role("checkbox", name="inline_workflows").uncheck()
            expect(page.locator(".course-player .window").nth(1)).to_contain_text("qqz")
            page.close()
        notebook = nbformat.read(tmp_path / "all.ipynb", 4)
        notebook.cells[0].source += "# which breaks the signature"
        nbformat.write(notebook, tmp_path / "untrusted.ipynb")

        with browser.server(tmp_path) as address:
            page = browser.open_notebook(chromium, address("all.ipynb"))
            for cell, after_a_step in enumerate(WIDGETS.values(), 1):
                output = page.locator(".jp-Cell").nth(cell)
                output.scroll_into_view_if_needed()
                if after_a_step:
                    output.get_by_role("button", name="next ▶").click()
                expect(output.locator(".course-player")).to_contain_text(
                    after_a_step or "Run the cell"
                )
            expect(page.get_by_text("model not found")).to_have_count(0)

            page = browser.open_notebook(chromium, address("untrusted.ipynb"))
            expect(page.get_by_alt_text("Graph before").first).to_be_visible()
            expect(page.get_by_text("This is a still picture").first).to_be_visible()
            expect(page.locator(".course-player")).to_have_count(0)


def test_the_tour_comes_to_life_when_it_is_run_at_once(tmp_path):
    with browser.chromium() as chromium, browser.server(tmp_path) as address:
        page = browser.open_page(chromium, address("00-tour.ipynb"))
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session")
        browser.command(page, "notebook:run-all-cells")
        player = page.locator(".course-player").first
        player.get_by_role("checkbox", name="inline_workflows").uncheck()
        player.get_by_role("button", name="Source").click()
        expect(player.locator(".page")).to_contain_text("+ qqz{")
        expect(player.get_by_role("button", name="inline_workflows: off")).to_be_visible()
