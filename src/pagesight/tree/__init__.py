"""The central type: one page as the browser drew it."""

from pagesight.tree.flow import SEAM, Flow, Span, has_tag
from pagesight.tree.tree import BUTTON_TYPES, CHECKED, CURRENT_SOURCE, STYLES, TEXT, WIERT_STYLES, RenderTree, Shadow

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
