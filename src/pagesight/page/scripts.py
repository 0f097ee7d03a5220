"""What a page would do by itself in a browser: run scripts, or move on to another address."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

import turbohtml

from pagesight.page.flow import Flow
from pagesight.page.tree import RenderTree

_SCRIPT_TYPE = re.compile(r"|module|.*(java|ecma)script|text/babel", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*(\d{0,9})[\d.]*[;,\s]*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.IGNORECASE)
_LONGEST_WAIT = 15  # seconds. A later refresh ends a session or shows the next slide, unless the page is only a door
_DOOR = 400  # characters


def has_scripts(tree: RenderTree) -> bool:
    kinds = (tree.attributes[script].get("type", "").strip() for script in tree.find("script"))
    return any(map(_SCRIPT_TYPE.fullmatch, kinds))


def refresh_target(tree: RenderTree) -> str | None:
    """Where a meta refresh leads."""
    is_a_door = len(Flow.of(tree).text) <= _DOOR
    for content in _refreshes(tree, is_a_door=is_a_door):
        found = _REFRESH.match(content)
        address = (found[2] or found[3] or found[4] or "").strip() if found else ""
        if found and address and (is_a_door or int(found[1] or 0) <= _LONGEST_WAIT):
            with suppress(ValueError):
                return urljoin(tree.base_url or "", address)
    return None


def _refreshes(tree: RenderTree, *, is_a_door: bool) -> Iterator[str]:
    """One in <noscript> counts only on a door without scripts. Anywhere else, it leads to an apology."""
    metas = [tree.attributes[node] for node in tree.find("meta")]
    for node in tree.find("noscript") if is_a_door and not (tree.has_layout or has_scripts(tree)) else ():
        inside = turbohtml.parse(tree.raw_text(node)).select("meta")
        metas += ({name: meta.attr(name) or "" for name in ("http-equiv", "content")} for meta in inside)
    return (meta.get("content", "") for meta in metas if meta.get("http-equiv", "").strip().lower() == "refresh")
