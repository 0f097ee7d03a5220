"""The styles that need no layout: a browser's defaults, `style` attributes, and the simplest rules of `<style>`."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from selectolax.lexbor import SelectolaxError

from pagesight.tree.css import number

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
_USED = re.compile(r"display\s*:\s*none|line-through|font-size|font-weight|visibility")
_RULE = re.compile(r"([^{}]*)\{([^{}]*)\}|[^{}]*\{|[^{}]*\}")
_MOST_RULES = 150  # each is one search of the document
_LONGEST_SHEET = 50_000  # characters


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
    own = {
        name.strip().lower(): value.replace("!important", "").strip()
        for name, _, value in (declaration.partition(":") for declaration in declarations.split(";"))
    }
    size = number(parent.font_size)
    stated = re.fullmatch(r"([\d.]+)(px|pt|r?em|%)", own.get("font-size", ""))
    units = {"px": 1, "pt": 4 / 3, "rem": 16, "em": size, "%": size / 100}
    size = number(stated[1]) * units[stated[2]] if stated else size * _SCALE.get(tag, 1)
    weight = own.get("font-weight", "bold" if tag in _BOLD else "")
    decoration = own.get("text-decoration", "") + own.get("text-decoration-line", "")
    is_struck = "line-through" in decoration if decoration else tag in ("s", "del", "strike")
    picture = re.search(r"background[^;(]*url\(\W?([^\"')]+)", declarations)
    display = _DISPLAY.get(tag, "inline")
    return Look(
        display if display == "none" else own.get("display", "").lower() or display,
        own.get("visibility") or parent.visibility,
        f"{min(size, 1000):.3g}px",
        weight
        if weight.isdecimal()
        else {"bold": "700", "bolder": "700", "normal": "400"}.get(weight, parent.font_weight),
        "line-through" if is_struck else "none",
        own.get("direction") or parent.direction,
        f'url("{picture[1][:2000]}")' if picture else "none",
    )


def embedded_rules(document: Any) -> dict[int, str]:
    """Declarations by element, in source order. Specificity, and rules inside `@media` and its like, are ignored."""
    sheets = (style for style in document.tags("style") if style.attributes.get("media") in (None, "all", "screen"))
    text = re.sub(r"/\*.*?(\*/|\Z)", "", "".join(style.text() for style in sheets)[:_LONGEST_SHEET], flags=re.DOTALL)
    rules, depth = [], 0
    for rule in _RULE.finditer(text[: text.rfind("}") + 1]):
        if rule[1] is None:
            depth = max(0, depth + (1 if rule[0].endswith("{") else -1))
        elif not depth and _USED.search(rule[2]):
            rules.append((rule[1].rpartition(";")[2], rule[2]))
    found: dict[int, str] = {}
    for selector, declarations in rules[:_MOST_RULES]:
        with suppress(SelectolaxError):
            for node in document.css(selector):
                found[node.mem_id] = f"{found.get(node.mem_id, '')};{declarations}"
    return found
