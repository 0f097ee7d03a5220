"""Read a web page the way a person sees it.

The names here, `pagesight.ray` and `pagesight.scrapy` are the public interface.
Every other submodule is internal and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pagesight.common.errors import ErrorCode, PagesightError
from pagesight.fetching.options import Fetching
from pagesight.record.keys import Failure, Field, Item, PageWarning, Variant
from pagesight.record.result import Result, to_dataframe

if TYPE_CHECKING:
    from pagesight.history.changes import Change, changes
    from pagesight.reading.extractor import Extractor, extract

__all__ = [
    "Change",
    "ErrorCode",
    "Extractor",
    "Failure",
    "Fetching",
    "Field",
    "Item",
    "PageWarning",
    "PagesightError",
    "Result",
    "Variant",
    "changes",
    "extract",
    "to_dataframe",
]


def __getattr__(name: str) -> Any:
    """Loads the browser driver and the model only when they are asked for, so that `--help` is quick."""
    if name in ("Extractor", "extract"):
        return getattr(import_module("pagesight.reading.extractor"), name)
    if name in ("Change", "changes"):
        return getattr(import_module("pagesight.history.changes"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("pagesight")
    raise AttributeError(f"module 'pagesight' has no attribute {name!r}")
