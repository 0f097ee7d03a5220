"""How large a page may be, and the errors for going past that."""

from pagesight.common.errors import ErrorCode, PageError

MAX_BYTES = 64 * 1024 * 1024
MAX_ELEMENTS = 100_000  # about thirty times a large shop page
MAX_DEPTH = 400  # past 512, Chromium's parser silently flattens the tree


def check_size(size: int, when: str = "") -> None:
    if size > MAX_BYTES:
        raise PageError(ErrorCode.TOO_LARGE, f"the page is over the limit of {MAX_BYTES >> 20} MB{when}")


def check_shape(elements: int, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise PageError(ErrorCode.TOO_DEEP, f"the page's elements nest deeper than the limit of {MAX_DEPTH}")
    if elements > MAX_ELEMENTS:
        raise PageError(ErrorCode.TOO_MANY_NODES, f"the page has more than the limit of {MAX_ELEMENTS:,} elements")
