"""What a page would do by itself in a browser: run scripts, or move on to another address."""

import re
from urllib.parse import urljoin

from pagesight.page.tree import RenderTree

_SCRIPT_TYPE = re.compile(r"|module|.*(java|ecma)script|text/babel", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.IGNORECASE)
_LONGEST_WAIT = 15  # seconds. A later refresh ends a session or shows the next slide


def has_scripts(tree: RenderTree) -> bool:
    kinds = (tree.attributes[script].get("type", "").strip() for script in tree.find("script"))
    return any(map(_SCRIPT_TYPE.fullmatch, kinds))


def refresh_target(tree: RenderTree) -> str | None:
    """Where a meta refresh soon leads."""
    for given in (tree.attributes[node] for node in tree.find("meta")):
        found = given.get("http-equiv", "").strip().lower() == "refresh" and _REFRESH.match(given.get("content", ""))
        if found and int(found[1]) <= _LONGEST_WAIT:
            try:
                return urljoin(tree.base_url or "", (found[2] or found[3] or found[4] or "").strip())
            except ValueError:
                return None
    return None
