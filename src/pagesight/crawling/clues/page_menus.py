"""Drop-downs that list a listing's pages."""

import re
from itertools import islice

from pagesight.fields.listing.next_page import PAGER_WORDS, number_in, pager_names
from pagesight.page import CHECKED, RenderTree
from pagesight.page.tree import per_tree

_NAMED_A_PAGE = re.compile(r"pag(e|in)|\bp\b|\bpg\b|seite|strona|sayfa", re.IGNORECASE)
_OF_THE_LAST = re.compile(r" ?(/|[^\W\d]+) ?\d+$")  # in "2 of 5"


@per_tree
def page_menus(tree: RenderTree) -> dict[int, list[int]]:
    """Each with its options, which count up from 1. One for a quantity does too, but is not named for pages."""
    menus = {}
    for menu in tree.find("select"):
        options = [node for node in range(menu, tree.ends[menu]) if tree.tag[node] == "option"]
        counts_up = all(_number_of(tree, option) == number for number, option in enumerate(options, 1))
        if len(options) > 1 and counts_up and _is_for_pages(tree, menu, options[-1]):
            menus[menu] = options
    return menus


def option_after(tree: RenderTree, options: list[int], presses: int) -> int | None:
    """A page that a script has drawn anew may not have its own number selected."""
    current = next((number for number, option in enumerate(options) if CHECKED in tree.attributes[option]), 0)
    return next(iter(options[max(current, presses) + 1 :]), None)


def _number_of(tree: RenderTree, option: int) -> int:
    text = " ".join(tree.raw_text(option).split())
    return number_in(text) or number_in(_OF_THE_LAST.sub("", text))


def _is_for_pages(tree: RenderTree, menu: int, option: int) -> bool:
    names = [tree.attributes[menu].get(name, "") for name in ("name", "id", "class", "aria-label")]
    said = " ".join([*names, tree.raw_text(option), tree.attributes[option].get("value", "")])
    around = pager_names(tree, islice(tree.ancestors(menu), 3))
    is_named = _NAMED_A_PAGE.search(said) or PAGER_WORDS["paging"].search(around)
    return bool(is_named) and not PAGER_WORDS["filtering"].search(" ".join(names))
