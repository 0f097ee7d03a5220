"""Where a page's links lead."""

import re

from pagesight.page import RenderTree
from pagesight.page.tree import per_tree
from pagesight.values.image import absolute

_NO_PAGE = re.compile(r"#|$|(?!https?:|file:)[a-z][a-z+.-]*:", re.IGNORECASE)


@per_tree
def link_addresses(tree: RenderTree) -> dict[int, str]:
    """By node, for each link to another page, displayed or not: its whole address, without a fragment."""
    written = {
        link: tree.attributes[link].get("href", "").strip() for link in sorted(tree.find("a") + tree.find("area"))
    }
    whole = {href: absolute(tree, href) for href in set(written.values()) if not _NO_PAGE.match(href)}
    return {link: address.partition("#")[0] for link, href in written.items() if (address := whole.get(href))}


def related_address(tree: RenderTree, relation: str) -> str | None:
    """That of the first `<link>` with this `rel`."""
    links = (tree.attributes[node] for node in tree.find("link"))
    href = next((link.get("href", "") for link in links if relation in link.get("rel", "").lower().split()), "")
    return absolute(tree, href.strip()) if href.strip() else None
