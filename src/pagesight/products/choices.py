"""The drop-downs and radio buttons with which a shopper picks a variant."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from pagesight.page import CHECKED, SEAM, Flow, RenderTree
from pagesight.page.tree import per_tree
from pagesight.products.stock_words import SOLD_OUT
from pagesight.values.controls import CHOICE_STATES, is_chosen, radio_labels
from pagesight.values.currency_marks import MARK
from pagesight.values.numbers import parse_number
from pagesight.values.wording import Wording

_PROMPT = Wording(
    r"select|choose|pick|wähl|chois|sélection|selecci|selecio|escolh|elig|scegli|kies|välj|vælg|wybierz|vyberte|seçin"
    r"|выбер|選択|选择|^-|^default title$"
)
_NOT_A_CHOICE = Wording(
    r"qty|quant|menge|anzahl|cantidad|aantal|rating|country|currency|locale|language|sort|(?<![a-z])tabs?(?![a-z])|ship|deliver"
    r"|warrant|payment|instal|slide|search|selling.plan|purchase.option|(?<![a-z])store"
)
_NUMBER = r"\d(?:[\d.,' ]*\d)?"
_AMOUNT = re.compile(
    rf"(?P<extra>\+ ?)?(?:(?P<before>{_NUMBER}) ?)?(?:{MARK.pattern})(?(before)| ?(?P<after>{_NUMBER}))"
)
_PREFIX = re.compile(
    r"^(?:attribute_(?:pa_)?|options?\[|(?:please )?(?:select|choose)(?: an?| your)? )|\]$", re.IGNORECASE
)
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Choice:
    label: str
    is_chosen: bool
    price: Decimal | None = None
    is_sold_out: bool = False
    key: str = ""  # what the form sends for it


@dataclass(frozen=True)
class Control:
    name: str  # such as "Size"
    choices: list[Choice]


def controls_between(tree: RenderTree, name: int, button: int) -> list[Control]:
    """Those from the product's name to its button, and to the end of the button's form."""
    form = next((outer for outer in tree.ancestors(button) if tree.tag[outer] == "form"), button)
    last = button if tree.contains(form, name) else int(tree.end[form])
    groups: dict[object, list[int]] = {}
    for node in range(*sorted((name, last))):
        if (group := _group_of(tree, node)) is not None:
            groups.setdefault(group, []).append(node)
    controls = [control for nodes in groups.values() if (control := _control(tree, nodes))]
    return list(_without_copies(controls))[:4]


def _group_of(tree: RenderTree, node: int) -> object:
    attributes = tree.attributes[node]
    if tree.tag[node] == "option":
        return _select_of(tree, node)
    if attributes.get("type") == "radio":
        return attributes.get("name", "")
    if attributes.get("role") != "tab" and attributes.keys() & CHOICE_STATES:
        return next(
            outer
            for outer in tree.ancestors(node)
            if not outer or tree.end[outer] - outer > 2 * (tree.end[node] - node)
        )
    return None


def _select_of(tree: RenderTree, node: int) -> int:
    return next((outer for outer in tree.ancestors(node) if tree.tag[outer] == "select"), node)


def _control(tree: RenderTree, nodes: list[int]) -> Control | None:
    holder = _select_of(tree, nodes[0])
    name = _name(tree, holder)
    purpose = " ".join([name, *(tree.attributes[holder].get(key, "") for key in ("name", "id", "aria-label"))])
    choices = {choice.label: choice for node in nodes if (choice := _choice(tree, node))}
    counts_up = list(choices)[:3] == ["1", "2", "3"] and not name
    return (
        Control(name, list(choices.values()))
        if choices and not counts_up and not _NOT_A_CHOICE.is_in(purpose)
        else None
    )


def _choice(tree: RenderTree, node: int) -> Choice | None:
    text = " ".join(_label(tree, node).split())
    amount = _AMOUNT.search(text) if any(map(str.isdecimal, text)) else None
    price = parse_number(amount["after"] or amount["before"]) if amount and not amount["extra"] else None
    bare = SOLD_OUT.removed_from(_AMOUNT.sub("", text) if amount else text)
    label = re.sub(r"(?:\(\s*\)|[-–—:,\s])+$", "", bare).strip()
    if not 0 < len(label) <= _LONGEST_LABEL or _PROMPT.is_in(label):
        return None
    is_sold_out = SOLD_OUT.is_in(text) or "disabled" in tree.attributes[node]
    return Choice(label, is_chosen(tree, node), price, is_sold_out, tree.attributes[node].get("value", ""))


def _label(tree: RenderTree, node: int) -> str:
    attributes = tree.attributes[node]
    if tree.tag[node] == "option":
        return tree.raw_text(node) if attributes.get("value") != "" or CHECKED not in attributes else ""
    label = _labels_of_radios(tree).get(node, node)
    return Flow.of(tree).text_of(label) or attributes.get("aria-label") or attributes.get("value", "")


@per_tree
def _labels_of_radios(tree: RenderTree) -> dict[int, int]:
    return {radio: label for label, radio in radio_labels(tree).items()}


def _name(tree: RenderTree, control: int) -> str:
    """Its caption, which is the short text before it, or else what its attributes call it."""
    flow, attributes = Flow.whole(tree), tree.attributes[control]
    earlier = (node for tag in ("select", "h1") for node in tree.find(tag) if node < control)
    start = max([flow.start[control] - 80, *(flow.stop[node] for node in earlier), 0])
    line = flow.text[start : flow.start[control]].strip().rpartition("\n")[2]
    caption = re.split(rf"[:：*{SEAM}]", line.strip(SEAM))[0].strip()
    label = attributes.get("aria-label", "") if tree.tag[control] == "select" else ""
    names = (label, caption, attributes.get("name", ""))
    return next((_PREFIX.sub("", name) for name in names if re.fullmatch(r"[^\d.!?]{2,30}", name)), "")


def _without_copies(controls: list[Control]) -> Iterator[Control]:
    """Shops repeat a control for screen readers, and keep a hidden one that lists every combination."""
    seen: set[str] = set()
    for control in sorted(controls, key=lambda control: " / " in control.choices[0].label):
        parts = {part for choice in control.choices for part in choice.label.split(" / ")}
        if not parts <= seen:
            yield control
        seen |= parts
