"""The styles that need no layout: a browser's defaults, `style` attributes, and the simplest rules of `<style>`.

turbohtml parses the rules and matches their selectors. Its own cascade works out every property of every element,
which takes longer than all the rest of reading a page.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, filterfalse, islice
from typing import Any, NamedTuple

from turbohtml import Document, Element
from turbohtml.convert import css_specificity
from turbohtml.cssom import StyleDeclaration, StyleSheet

from pagesight.page.css import number

_DISPLAY = {
    **dict.fromkeys(
        "html body address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure"
        " footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend main menu nav ol p pre search section summary"
        " ul".split(),
        "block",
    ),
    **dict.fromkeys(
        "head script style link meta title template noscript noframes datalist option optgroup param source track area"
        " base rp defs symbol desc metadata".split(),
        "none",
    ),
    **dict.fromkeys(("button", "input", "select", "textarea"), "inline-block"),
    **dict.fromkeys(("td", "th"), "table-cell"),
    **dict.fromkeys(("thead", "tbody", "tfoot"), "table-row-group"),
    **{"li": "list-item", "table": "table", "tr": "table-row", "caption": "table-caption", "slot": "contents"},
}
_SCALE = {"h1": 2, "h2": 1.5, "h3": 1.17, "h5": 0.83, "h6": 0.67, "small": 0.83, "sub": 0.83, "sup": 0.83, "big": 1.2}
_BOLD = frozenset("b strong th h1 h2 h3 h4 h5 h6".split())
_USED = frozenset(("display", "visibility", "text-decoration", "text-decoration-line", "font-size", "font-weight"))
_SELECTOR = re.compile(r"(?:[^,(\[]|\([^)]*\)+|\[[^\]]*\])+")  # one of a list
_NEVER_MATCHES = re.compile(r"(?<!\\):(?:hover|focus|active|before|after)[^()\]]*$")  # nobody points at the page
_NAME = re.compile(r"[.#]([\w-]+)")
_MOST_RULES = 300  # each is one search of the document
_FEW_SELECTORS = 8  # which take less time to try than to sort out
_LONGEST_SHEET, LONGEST_STYLE = 50_000, 3000  # characters
_OF_SIBLINGS = re.compile(r"~(?!=)|:nth-|-of-type|:has\(")  # each takes time by the square of an element's children
_WIDEST = 300  # children of one element, for such selectors to be applied


class _Selector(NamedTuple):
    text: str
    declarations: str
    names: frozenset[str]


class Look(NamedTuple):
    """Computed values, in the order of `NAMES`."""

    display: str = "block"
    visibility: str = "visible"
    font_size: str = "16px"
    font_weight: str = "400"
    text_decoration_line: str = "none"
    direction: str = "ltr"
    background_image: str = "none"


NAMES = tuple(name.replace("_", "-") for name in Look._fields)


@lru_cache(maxsize=20_000)
def look_of(tag: str, declarations: str, parent: Look) -> Look:
    style = StyleDeclaration.parse(declarations)  # in which the last of a property wins, or an important one
    given = {name.lower(): style[name] for name in style}
    size = number(parent.font_size)
    stated = re.fullmatch(r"([\d.]+)(px|pt|r?em|%)", given.get("font-size", ""))
    units = {"px": 1, "pt": 4 / 3, "rem": 16, "em": size, "%": size / 100}
    size = number(stated[1]) * units[stated[2]] if stated else size * _SCALE.get(tag, 1)
    weight = given.get("font-weight", "bold" if tag in _BOLD else "")
    decoration = given.get("text-decoration", "") + given.get("text-decoration-line", "")
    is_struck = "line-through" in decoration if decoration else tag in ("s", "del", "strike")
    picture = re.search(r"background[^;(]*url\(\W?([^\"')]+)", declarations)
    display = _DISPLAY.get(tag, "inline")
    return Look(
        display if display == "none" else given.get("display", "").lower() or display,
        given.get("visibility") or parent.visibility,
        f"{min(size, 1000):.3g}px",
        weight
        if weight.isdecimal()
        else {"bold": "700", "bolder": "700", "normal": "400"}.get(weight, parent.font_weight),
        "line-through" if is_struck else "none",
        given.get("direction") or parent.direction,
        f'url("{picture[1][:2000]}")' if picture else "none",
    )


def embedded_rules(document: Document) -> dict[Element, str]:
    """Declarations by element, the weakest first, as the cascade orders them. Rules inside `@media` are left out."""
    sheets = filter(_applies, document.iter_elements("style"))
    rules = islice((rule for style in sheets for rule in _rules(style.text[:_LONGEST_SHEET])), _MOST_RULES)
    selectors = [selector for rule in rules for selector in rule]
    present = names_in(document) if len(selectors) > _FEW_SELECTORS else None
    selectors = [selector for selector in selectors if present is None or selector.names <= present]
    of_siblings = [selector for selector in selectors if _OF_SIBLINGS.search(selector.text)]
    if of_siblings and document.select_one(f":nth-child({_WIDEST + 1})"):
        selectors = [selector for selector in selectors if selector not in of_siblings]
    found: dict[Element, str] = {}
    for selector in sorted(selectors, key=lambda selector: specificity(selector.text)):
        with suppress(ValueError):
            for node in document.select(selector.text):
                found[node] = f"{found.get(node, '')};{selector.declarations}"[-LONGEST_STYLE:]
    return found


def _applies(sheet: Element) -> bool:
    is_inert = any(isinstance(outer, Element) and outer.tag == "template" for outer in sheet.ancestors)
    return not is_inert and sheet.attr("media") in (None, "all", "screen")


@lru_cache(maxsize=256)
def _rules(sheet: str) -> list[list[_Selector]]:
    """Those that set a style which is used. A shop's pages share their sheets."""
    if not any(map(sheet.lower().__contains__, _USED)):
        return []
    used = (rule for rule in StyleSheet(sheet).rules if not _USED.isdisjoint(rule.style))
    return [list(_selectors(rule.selector_text, rule.style.text)) for rule in islice(used, _MOST_RULES)]


def _selectors(listed: str, declarations: str) -> Iterator[_Selector]:
    return (_Selector(text, declarations, names_needed(text)) for text in selectors_in(listed))


def selectors_in(listed: str) -> Iterator[str]:
    return filterfalse(_NEVER_MATCHES.search, _SELECTOR.findall(listed))


def names_needed(selector: str) -> frozenset[str]:
    """Classes and ids that a page must have for it to match."""
    needed = "" if "\\" in selector else selector.lower().partition("(")[0].partition("[")[0]
    return frozenset(_NAME.findall(needed))


@lru_cache(maxsize=4096)
def specificity(selector: str) -> Any:
    with suppress(ValueError):
        return tuple(max(css_specificity(selector)))
    return ()


@lru_cache(maxsize=1)
def names_in(document: Document) -> set[str]:
    """Its classes and ids, in lower case. Most of a sheet's rules ask for others, being for other pages."""
    values: Any = document.xpath("//@class"), document.xpath("//@id")
    return set(" ".join(set(chain(*values))).lower().split())
