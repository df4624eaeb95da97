"""Pictures that only Mini has."""

from course.views.mini.pictures import draw_lists, draw_scopes, draw_term

__all__ = ["draw_lists", "draw_scopes", "draw_term"]
