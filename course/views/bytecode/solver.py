"""A widget that steps the dataflow solver, and asks for each block's facts before it shows them."""

from html import escape
from itertools import islice
from typing import Any

import ipywidgets

from course.bytecode import Analysis, Function
from course.bytecode.dataflow import show, slip_proof, visits
from course.bytecode.graph import blocks
from course.errors import listed, plural
from course.guard import time_limit
from course.views.bytecode.pictures import with_facts
from course.views.pictures import Picture, draw
from course.views.text import Html, table
from course.views.viewer import Viewer
from course.views.widgets import Dashboard, Stepper, guarded

MAX_VISITS = 500
SECONDS = 5


class SolverStepper(Dashboard):
    """Position n shows the facts after n visits, and asks about the next."""

    def __init__(self, function: Function, analysis: Analysis[Any]) -> None:
        super().__init__()
        with time_limit(SECONDS):
            self.visits = list(islice(visits(function, slip_proof(analysis)), MAX_VISITS))
        self.function, self.forward = function, analysis.direction == "forward"
        self.stepper = Stepper(len(self.visits))
        self.message, self.last, self.question = (ipywidgets.HTML() for _ in range(3))
        self.guess = ipywidgets.Text(
            placeholder="your prediction, such as  a, b", layout={"flex": "1"}
        )
        self.reveal = ipywidgets.Button(description="Check and show")
        self.viewer = Viewer(self.picture(0))
        asking = ipywidgets.HBox([self.guess, self.reveal])
        self.children = [self.stepper, self.message, self.last, self.question, asking, self.viewer]
        self.stepper.slider.observe(guarded(self._show, self.message), "value")
        self.reveal.on_click(guarded(self._check, self.message))
        self._show()

    def picture(self, position: int) -> Picture:
        facts = dict.fromkeys(blocks(self.function), ("not visited", "not visited"))
        for visit in self.visits[:position]:
            facts[visit.block] = self._ends(show(visit.facts[0]), show(visit.facts[-1]))
        path = []
        for visit in self.visits[position : position + 1]:
            facts[visit.block] = self._ends(show(visit.facts[0]), "?")
            rows = with_facts(self.function, facts).nodes[visit.block]["rows"]
            path = [(visit.block, len(rows) - 1 if self.forward else 0)]
        return draw(with_facts(self.function, facts), path)

    def _ends(self, arriving: str, leaving: str) -> tuple[str, str]:
        """The same two, as the facts at the top and at the bottom."""
        return (arriving, leaving) if self.forward else (leaving, arriving)

    def _show(self) -> None:
        position = self.stepper.slider.value
        self.viewer.show(self.picture(position))
        self.guess.value, self.last.value = "", "No block has been visited yet."
        if position:
            visit = self.visits[position - 1]
            news = "which is news" if visit.changed else "as before"
            self.last.value = escape(
                f"Visit {position}: {visit.block} gave {show(visit.facts[-1])}, {news}. "
                f"Worklist: {', '.join(visit.worklist) or 'empty'}."
            )
        self.guess.disabled = self.reveal.disabled = position == len(self.visits)
        self.question.value = f"<b>{escape(self._question(position))}</b>"

    def _question(self, position: int) -> str:
        if position < len(self.visits):
            visit, (entering, leaving) = self.visits[position], self._ends("top", "bottom")
            arrival = f"Next is {visit.block}, with {show(visit.facts[0])} at its {entering}."
            return f"{arrival} What holds at its {leaving}?"
        if self.visits[-1].worklist:
            return f"The facts still change after {MAX_VISITS} visits."
        return f"The worklist is empty: a fixed point, after {plural(position, 'visit')}."

    def _check(self) -> None:
        expected = _members(show(self.visits[self.stepper.slider.value].facts[-1]))
        guessed, spaced = self.guess.value, any(" " in member for member in expected)
        given = _members(guessed if spaced else ",".join(guessed.replace(" = ", "=").split()))
        self.stepper.move(+1)
        faults = []
        if missing := sorted(expected - given):
            faults.append(f"you left out {listed(missing)}")
        if extra := sorted(given - expected):
            faults.append(f"it does not include {listed(extra)}")
        if guessed.strip() or not expected:
            reply = f"✗ Not quite: {', and '.join(faults)}." if faults else "✓ Right."
            self.last.value = f"<b>{escape(reply)}</b> {self.last.value}"

    def still(self) -> Html:
        rows = [
            [number, v.block, show(v.facts[0]), show(v.facts[-1]), ", ".join(v.worklist) or "empty"]
            for number, v in enumerate(self.visits, 1)
        ]
        ends = (f"at its {end}" for end in self._ends("top", "bottom"))
        log = table(["visit", "block", *ends, "worklist afterwards"], rows)
        picture = self.picture(len(self.visits))
        return Html(log.html + picture._repr_html_(), f"{log.text}\n{picture!r}")


def _members(text: str) -> set[str]:
    """The members of a set of facts as it is shown or typed, with or without its braces."""
    return {" ".join(member.split()) for member in text.strip("{} ").split(",")} - {""}


def solver_stepper(function: Function, analysis: Analysis[Any]) -> SolverStepper:
    """A widget that shows each visit of the solver, after you have had a chance to predict it."""
    return SolverStepper(function, analysis)
