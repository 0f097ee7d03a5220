"""How large a page may be, and the errors for going past that."""

from pagesight.common.errors import ErrorCode, PageError

MAX_BYTES = 64 * 1024 * 1024
MAX_ELEMENTS = 100_000  # about thirty times a large shop page
MAX_DEPTH = 400  # past 512, Chromium's parser silently flattens the tree
MAX_ATTRIBUTES = 2000  # of one element; parsers compare each with all before it
MAX_TEXT = 4_000_000  # displayed characters
MAX_MEMORY = 800 * 1024 * 1024  # for one page, so that a job stays within 1 GB


def out_of_memory() -> PageError:
    return PageError(ErrorCode.TOO_LARGE, f"the page needs more than the limit of {MAX_MEMORY >> 20} MB of memory")


def check_text(length: int) -> None:
    if length > MAX_TEXT:
        raise PageError(ErrorCode.TOO_LARGE, f"the page shows more than the limit of {MAX_TEXT:,} characters")


def check_attributes(count: int) -> None:
    if count > MAX_ATTRIBUTES:
        raise PageError(ErrorCode.TOO_MANY_NODES, f"an element has over the limit of {MAX_ATTRIBUTES:,} attributes")


def check_size(size: int, when: str = "") -> None:
    if size > MAX_BYTES:
        raise PageError(ErrorCode.TOO_LARGE, f"the page is over the limit of {MAX_BYTES >> 20} MB{when}")


def check_shape(elements: int, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise PageError(ErrorCode.TOO_DEEP, f"the page's elements nest deeper than the limit of {MAX_DEPTH}")
    if elements > MAX_ELEMENTS:
        raise PageError(ErrorCode.TOO_MANY_NODES, f"the page has more than the limit of {MAX_ELEMENTS:,} elements")
