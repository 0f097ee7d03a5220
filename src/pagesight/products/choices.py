"""The controls with which a shopper picks a variant, and the choices that each offers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from pagesight.page import CHECKED, SEAM, Flow, RenderTree
from pagesight.page.address import selector
from pagesight.page.tree import per_tree
from pagesight.products.option_groups import option_groups, select_of, without_the_name
from pagesight.products.option_labels import read_label
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.values import Reading
from pagesight.values.acts import acts
from pagesight.values.addresses import is_web_page, page_key
from pagesight.values.controls import is_chosen, is_enabled, radio_labels
from pagesight.values.links import link_addresses
from pagesight.values.wording import Wording

Step = Mapping[str, str]  # as the record has it

_PROMPT = Wording(
    r"select|choose|pick|wähl|chois|sélection|selecci|selecio|escolh|elig|scegli|kies|välj|vælg|wybierz|vyberte|seçin"
    r"|выбер|選択|选择|^-|^default title$|^chọn|^other amount"
)
_NOT_AN_OPTION = Wording(
    r"guide|chart|tabelle|^clear$|^reset|^more$|^[+−×]$|(add|move) to|wish ?list|compare|buy|notify|cart$|basket$|share"
)
_NOT_A_CHOICE = Wording(
    r"rating|country|currency|locale|language|sort|(?<![a-z])tabs?(?![a-z])|ship|deliver"
    r"|warrant|payment|instal|slide|search|selling.plan|purchase.option|(?<![a-z])store"
)
_QUANTITY = Wording(r"qty|quant|menge|anzahl|cantidad|aantal")
_PREFIX = re.compile(
    r"^(?:attribute_(?:pa_)?|options?\[|(?:please )?(?:select|choose)(?: an?| your)? )|\]$", re.IGNORECASE
)
_SOLD_OUT_NAME = re.compile(r"sold[-_]?out|out[-_]?of[-_]?stock|no[-_]?stock", re.IGNORECASE)
_CURRENT_NAME = re.compile(r"(?:^|[\s_-])(?:active|selected|current|checked)(?:\s|$)")
_LONGEST_LABEL, _MOST_CONTROLS = 60, 4


@dataclass(frozen=True)
class Choice:
    label: str
    is_chosen: bool
    node: int
    price: Decimal | None = None
    surcharge: Decimal | None = None
    stock_status: str | None = None  # as it says itself
    is_enabled: bool = True
    key: str = ""  # what the form sends for it
    url: str | None = None
    percentage: Decimal | None = None  # of the product's price, as a surcharge

    @property
    def is_sold_out(self) -> bool:
        return self.stock_status == OUT_OF_STOCK or not self.is_enabled


@dataclass(frozen=True)
class Control:
    name: str  # such as "Size"
    choices: list[Choice]
    prompt: int | None = None  # the option that chooses nothing

    @property
    def is_of_links(self) -> bool:
        return any(choice.url for choice in self.choices)


def controls_of(tree: RenderTree, name: Reading, button: int | None) -> tuple[list[Control], Control | None]:
    """With any that lists whole combinations beside them.

    Links to other pages count only alone. Beside sizes they are colours, each a product with sizes of its own.
    """
    found = list(filter(None, (_control(tree, nodes, str(name.value)) for nodes in option_groups(tree, name, button))))
    controls = _without_copies(tree, found)
    master = next((one for one in found if all(" / " in choice.label for choice in one.choices)), None)
    here = page_key(tree.url or "").partition("?")[0]
    on_this_page = [
        control
        for control in controls
        if all(page_key(choice.url).partition("?")[0] == here for choice in control.choices if choice.url)
    ]
    return sorted((on_this_page or controls[:1])[:_MOST_CONTROLS], key=lambda control: control.choices[0].node), master


def step_to(tree: RenderTree, node: int) -> Step | None:
    """What chooses an option in a browser. A radio button is often hidden behind its label."""
    if tree.tag[node] == "option":
        value = tree.attributes[node].get("value", " ".join(tree.raw_text(node).split()))
        path = selector(tree, select_of(tree, node))
        return {"action": "select", "selector": path, "value": value} if path else None
    path = selector(tree, _labels_of_radios(tree).get(node, node))
    return {"action": "click", "selector": path} if path else None


def _control(tree: RenderTree, nodes: list[int], product: str) -> Control | None:
    holder = select_of(tree, nodes[0])
    name = _name(tree, holder)
    purpose = " ".join([name, *(tree.attributes[holder].get(key, "") for key in ("name", "id", "aria-label"))])
    found = {node: _choice(tree, node, product) for node in nodes}
    choices = {choice.label: choice for choice in found.values() if choice}
    counts_up = list(choices)[:3] == ["1", "2", "3"] and not name
    is_a_quantity = _QUANTITY.is_in(purpose) and next(iter(choices), "").isdecimal()  # and not "250 g"
    if not choices or counts_up or is_a_quantity or _NOT_A_CHOICE.is_in(purpose):
        return None
    return Control(name, list(choices.values()), nodes[0] if holder != nodes[0] and not found[nodes[0]] else None)


def _choice(tree: RenderTree, node: int, product: str) -> Choice | None:
    label, given, url = read_label(_label(tree, node)), tree.attributes[node], link_addresses(tree).get(node)
    name = without_the_name(label.name, product) if url else label.name
    is_native = tree.tag[node] in ("option", "input")
    if not 0 < len(name) <= _LONGEST_LABEL or _PROMPT.is_in(name) or (not is_native and _NOT_AN_OPTION.is_in(name)):
        return None
    if "hidden" in given or "display:none" in given.get("style", "").replace(" ", "") * (tree.tag[node] == "option"):
        return None
    if url and (acts(url) or not is_web_page(url)):
        return None
    around = (node, _labels_of_radios(tree).get(node, node), *([] if is_native else [tree.parents[node]]))
    classes = " ".join(tree.attributes[element].get("class", "") for element in around)
    is_current = not is_native and (
        _CURRENT_NAME.search(classes) or "aria-current" in given or (url and url == tree.url)
    )
    status = label.stock_status or (OUT_OF_STOCK if _SOLD_OUT_NAME.search(classes) else None)
    return Choice(
        name,
        is_chosen(tree, node) or bool(is_current),
        node,
        label.price,
        label.surcharge,
        status,
        "disabled" not in given if is_native else is_enabled(tree, node),
        given.get("value") or given.get("data-value", ""),
        url,
        label.percentage,
    )


def _label(tree: RenderTree, node: int) -> str:
    attributes = tree.attributes[node]
    if tree.tag[node] == "option":
        return tree.raw_text(node) if attributes.get("value") != "" or CHECKED not in attributes else ""
    label = _labels_of_radios(tree).get(node, node)
    inside = (tree.attributes[part] for part in (node, *range(label, min(tree.ends[label], label + 5))))
    names = (given.get(name, "") for given in inside for name in ("aria-label", "title", "alt", "data-value", "value"))
    return Flow.of(tree).text_of(label) or next(filter(str.strip, names), "")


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


def _without_copies(tree: RenderTree, controls: list[Control]) -> list[Control]:
    """Shops repeat a control for screen readers, and keep a hidden one that lists every combination."""

    def order(control: Control) -> tuple[bool, bool]:
        first = control.choices[0]
        pressed = _labels_of_radios(tree).get(first.node, select_of(tree, first.node))
        return " / " in first.label, not tree.displayed[pressed]

    kept: list[Control] = []
    for control in sorted(controls, key=order):
        parts = _parts(control)
        twin = next((other for other in kept if _parts(other) == parts), None)
        is_another = twin and not any(order(control)) and control.name and twin.name not in ("", control.name)
        if twin and not (twin.name or is_another):
            kept[kept.index(twin)] = replace(twin, name=control.name)
        elif is_another or not parts <= {part for other in kept for part in _parts(other)}:
            kept.append(control)
    return kept


def _parts(control: Control) -> set[str]:
    return {part.casefold() for choice in control.choices for part in choice.label.split(" / ")}
