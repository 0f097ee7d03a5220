"""What a shop's style sheets say of an offer without a browser: which notices are hidden, and which prices are struck.

Only short texts are hidden. A sheet also hides galleries, tabs and whole pages until a script shows them.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

import turbohtml
from turbohtml import Document, Element
from turbohtml.cssom import StyleSheet

from pagesight.common.addresses import is_url
from pagesight.fetching.options import VIEWPORT
from pagesight.page.plain.styles import names_in, names_needed, selectors_in, specificity

Sheets = Mapping[str, str]  # by address, what `shortened` has left of each

HIDDEN, SHOWN, STRUCK, UNSTRUCK = (
    "display:none",
    "display:inline",
    "text-decoration:line-through",
    "text-decoration:none",
)

_LONGEST_HIDDEN = 400  # characters
_MOST_SHEETS, _MOST_RULES, _MOST_ELEMENTS = 200, 20_000, 2000  # of a page, of a sheet, and that rules decide
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_GROUP = re.compile(r"@(media|supports|layer)\b([^{};]{0,500})\{((?:[^{}]*+\{[^{}]*+\})*+[^{}]*+)\}", re.IGNORECASE)
_WIDTH = re.compile(r"(min-width\s*:|max-width\s*:|width\s*[<>]=?)\s*(\d+(?:\.\d+)?)(px|r?em)")
_NOT_A_DESKTOP = re.compile(
    r"print|speech|\bnot\b|portrait|coarse|hover\s*:\s*none|forced-colors|dark|reduce|ratio|resol"
)
# These rules hold only until the page's scripts have run, or take time by the square of an element's children.
_LEFT_OUT = re.compile(r"no-?js|cloak|:defined|~(?!=)|:nth-|-of-type|:has\(")
_LAST_NAME = re.compile(r"[.#]([\w-]+)[^\s>+~]*$")
_KEPT_IN_SIGHT = "h1, img"
_EMPTY_PAGE = turbohtml.parse("")


class SheetsMissing(Exception):
    def __init__(self, addresses: tuple[str, ...]):
        self.addresses = addresses


class _Rule(NamedTuple):
    selector: str
    effect: str  # one of the four declarations above
    strength: tuple[object, ...]
    names: frozenset[str]  # classes and ids that a page must have for it to match
    subject: str  # one that the element itself must have, if there is any


class _Cascade(NamedTuple):
    effect: str
    selector: str  # of all that have it
    rivals: list[_Rule]  # with it or its opposite, the strongest first
    for_names: dict[str, list[_Rule]]  # those that an element with this class and id could match


def shortened(sheet: str) -> str:
    """The rules that matter in a desktop's window, as a line for each selector. It is quick to send to a worker.

    >>> print(shortened("a{color:red} .old,s{text-decoration:line-through} @media(min-width:900px){.x{display:none}}"))
    3 0 .old
    3 0 s
    1 0 .x
    """
    sheet = _COMMENT.sub("", sheet)
    for _ in range(3):  # groups within groups
        sheet = _GROUP.sub(lambda group: group[3] if group[1] != "media" or _holds(group[2]) else "", sheet)
    lines: list[str] = []
    for rule in StyleSheet(sheet).rules:
        for name in ("display", "text-decoration", "text-decoration-line"):
            if name in rule.style:
                value = rule.style[name].lower()
                effect = (value == "none") if name == "display" else 2 + ("line-through" in value)
                selectors = (" ".join(text.split()) for text in selectors_in(rule.selector_text))
                lines += (f"{effect:d} {rule.style.important(name):d} {text}" for text in selectors)
    return "\n".join(line for line in lines[:_MOST_RULES] if not _LEFT_OUT.search(line))


def hidden_and_struck(document: Document, address: str, sheets: Sheets) -> dict[Element, str]:
    """Declarations by element. Raises `SheetsMissing` if the page links to sheets that are not among these."""
    if not (of_page := _in_order(document, address, sheets)):
        return {}
    found: dict[Element, str] = {}
    for cascade in _cascades(of_page, _names_used(of_page).intersection(names_in(document))):
        for element in document.select(cascade.selector)[:_MOST_ELEMENTS] if cascade.selector else ():
            if (cascade.effect == STRUCK or _may_be_hidden(element)) and _winner(element, cascade) == cascade.effect:
                found[element] = f"{found.get(element, '')};{cascade.effect}"
    return found


@lru_cache(maxsize=64)
def _names_used(sheets: tuple[str, ...]) -> frozenset[str]:
    return frozenset(name for sheet in sheets for rule in _rules(sheet) for name in rule.names)


@lru_cache(maxsize=256)
def _cascades(sheets: tuple[str, ...], present: frozenset[str]) -> list[_Cascade]:
    """For pages with these classes and ids."""
    rules = [rule for sheet in sheets for rule in _rules(sheet) if rule.names <= present]
    ranked, cascades = sorted(rules, key=lambda rule: rule.strength)[::-1], []
    for effect, opposite in ((HIDDEN, SHOWN), (STRUCK, UNSTRUCK)):
        rivals = [rule for rule in ranked if rule.effect in (effect, opposite)]
        selector = ",".join(dict.fromkeys(rule.selector for rule in rivals if rule.effect == effect))
        cascades.append(_Cascade(effect, selector, rivals, {}))
    return cascades


def _holds(query: str) -> bool:
    """
    >>> _holds("screen and (min-width: 48em)"), _holds("(max-width: 749px)"), _holds("print, (width >= 40rem)")
    (True, False, True)
    """

    def fits(bound: re.Match[str]) -> bool:
        pixels = float(bound[2]) * (1 if bound[3] == "px" else 16)
        return (VIEWPORT[0] >= pixels) if "min" in bound[1] or ">" in bound[1] else (VIEWPORT[0] <= pixels)

    choices = query.lower().split(",")
    return any(not _NOT_A_DESKTOP.search(choice) and all(map(fits, _WIDTH.finditer(choice))) for choice in choices)


def _in_order(document: Document, address: str, sheets: Sheets) -> tuple[str, ...]:
    if base := document.select_one("base[href]"):
        address = _joined(address, base.attr("href") or "")
    texts, missing = [], []
    for element in document.select("style, link[rel~=stylesheet i][href], link[as=style][href]")[:_MOST_SHEETS]:
        # A sheet for "print" that changes its own medium once it has loaded is a way to load it late.
        if not (_holds(element.attr("media") or "") or element.attr("onload")):
            continue
        if element.tag == "style":
            texts.append(_embedded(element.text))
        elif (linked := _joined(address, element.attr("href") or "")) in sheets:
            texts.append(sheets[linked])
        elif is_url(linked):
            missing.append(linked)
    if missing:
        raise SheetsMissing(tuple(dict.fromkeys(missing)))
    return tuple(filter(None, texts))


@lru_cache(maxsize=4096)
def _joined(base: str, address: str) -> str:
    with suppress(ValueError):
        return urldefrag(urljoin(base, address.strip())).url
    return ""


@lru_cache(maxsize=256)
def _embedded(sheet: str) -> str:
    return shortened(sheet)


@lru_cache(maxsize=512)
def _rules(sheet: str) -> list[_Rule]:
    return list(_each_rule(sheet))


def _each_rule(sheet: str) -> Iterator[_Rule]:
    for effect, is_important, selector in (line.split(" ", 2) for line in sheet.split("\n")):
        with suppress(ValueError):  # one selector that is not understood would spoil a list of them
            _EMPTY_PAGE.select_one(selector)
            names, last = names_needed(selector), _LAST_NAME.search(selector.lower())
            subject = last[1] if last and last[1] in names else ""
            strength = (is_important, specificity(selector))
            yield _Rule(selector, (SHOWN, HIDDEN, UNSTRUCK, STRUCK)[int(effect)], strength, names, subject)


def _may_be_hidden(element: Element) -> bool:
    if element.tag in ("h1", "img", "svg") or len(text := element.text) > 10 * _LONGEST_HIDDEN:
        return False
    is_short = 0 < len(" ".join(text.split())) <= _LONGEST_HIDDEN or element.tag == "input"
    return is_short and not element.select_one(_KEPT_IN_SIGHT)


def _winner(element: Element, cascade: _Cascade) -> str | None:
    if (names := f"{element.attr('class') or ''} {element.attr('id') or ''}") not in cascade.for_names:
        subjects = {"", *names.lower().split()}
        cascade.for_names[names] = [rule for rule in cascade.rivals if rule.subject in subjects]
    rivals = cascade.for_names[names]
    if all(rule.effect == cascade.effect for rule in rivals):
        return cascade.effect
    return next((rule.effect for rule in rivals if element.matches(rule.selector)), None)
