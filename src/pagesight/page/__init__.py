"""`RenderTree`, what follows from it alone, and the two ways to make one: `browser` and `plain`."""

from pagesight.page.flow import SEAM, Flow, Span, has_tag
from pagesight.page.tree import BUTTON_TYPES, CHECKED, CURRENT_SOURCE, STYLES, TEXT, WIERT_STYLES, RenderTree, Shadow

__all__ = [
    "BUTTON_TYPES",
    "CHECKED",
    "CURRENT_SOURCE",
    "SEAM",
    "STYLES",
    "TEXT",
    "WIERT_STYLES",
    "Flow",
    "RenderTree",
    "Shadow",
    "Span",
    "has_tag",
]
