"""Pictures and widgets for SSA form."""

from course.views.ssa.building import draw_frontier, phi_stepper, renaming_stepper
from course.views.ssa.optimizing import constants_stepper, draw_def_use, numbering_stepper

__all__ = [
    "constants_stepper",
    "draw_def_use",
    "draw_frontier",
    "numbering_stepper",
    "phi_stepper",
    "renaming_stepper",
]
