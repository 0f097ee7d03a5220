"""Where a page's links lead."""

import re

from pagesight.page import RenderTree
from pagesight.page.cards import scripted_links
from pagesight.page.scripts import has_scripts
from pagesight.page.tree import per_tree
from pagesight.values.addresses import is_home, looks_like_a_route
from pagesight.values.image import absolute

_NO_PAGE = re.compile(r"#|$|(?!https?:|file:)[a-z][a-z+.-]*:", re.IGNORECASE)


@per_tree
def link_addresses(tree: RenderTree) -> dict[int, str]:
    """By node, for each link to another page, displayed or not: its whole address. Only a route keeps its fragment."""
    anchors = {link: tree.attributes[link].get("href", "").strip() for link in tree.find("a") + tree.find("area")}
    written = dict(sorted((anchors | scripted_links(tree)).items()))
    whole = {href: whole_address(tree, href) for href in set(written.values())}
    return {link: address for link, href in written.items() if (address := whole[href])}


def whole_address(tree: RenderTree, href: str) -> str | None:
    """None for a link that leads to no other page."""
    page, _, fragment = href.partition("#")
    if fragment and _is_a_route(tree, page, fragment):
        return f"{_document_at(tree, page)}#{fragment}"
    return None if _NO_PAGE.match(href) else (absolute(tree, href) or "").partition("#")[0]


def _document_at(tree: RenderTree, href: str) -> str:
    return ((absolute(tree, href) if href else tree.url) or "").partition("#")[0]


def _is_a_route(tree: RenderTree, page: str, fragment: str) -> bool:
    """A shop of one document draws a page for each fragment. On other documents, a fragment only selects a variant."""
    if not (tree.url and _runs_scripts(tree)) or fragment in ("/", "!", "!/") or fragment in _anchor_names(tree):
        return False
    if not (_document_at(tree, page) == _document_at(tree, "") or is_home(_document_at(tree, page))):
        return False
    return looks_like_a_route(fragment) or "#" in tree.url or is_home(tree.url)


@per_tree
def _runs_scripts(tree: RenderTree) -> bool:
    return has_scripts(tree)


@per_tree
def _anchor_names(tree: RenderTree) -> set[str]:
    named = (tree.attributes[node].get(name, "") for node in tree.having("id", "name") for name in ("id", "name"))
    return {"top", "0", *named}


def related_address(tree: RenderTree, relation: str) -> str | None:
    """That of the first `<link>` with this `rel`."""
    links = (tree.attributes[node] for node in tree.find("link"))
    href = next((link.get("href", "") for link in links if relation in link.get("rel", "").lower().split()), "")
    return absolute(tree, href.strip()) if href.strip() else None
