"""The groups of elements with which a shopper picks a variant: drop-downs, radio buttons, buttons, swatches, links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from pagesight.page import Flow, RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.values import Reading
from pagesight.values.controls import CHOICE_STATES
from pagesight.values.links import link_addresses

OPTION_WORDS = re.compile(
    r"varia[nt]|swatch|option|(?<![a-z])(sizes?|colou?rs?|colori[s]?|couleurs?|tailles?|tallas?|taglia|tamanho|cor|maat|maten"
    r"|kleur|größe|groesse|farbe|storlek|färg|rozmiar|kolor|beden|renk|flavou?r|material|finish|length|weight|capacity|volume"
    r"|formato?|inhalt|menge|gewicht|ausführung|contenance|dimensions?|tamaño|размер|цвет|màu|kích)(?![a-z])|サイズ|カラー|颜色",
    re.IGNORECASE,
)

_OF_AN_OPTION = re.compile(r"data-(\w*value|option|size|colou?r|varia|attribute|swatch)")
_OTHER_USES = re.compile(r"share|social|breadcrumb|(?<![a-z])tabs?(?![a-z])|guide|chart|thumb|gallery|tags?\b", re.I)
_AFTER_THE_NAME = re.compile(r"\s*[-–—,:/(|]\s*")
_REACH, _LONGEST_LABEL, _LEVELS = 800, 120, 3  # characters, twice, and steps up to a group's element


def option_groups(tree: RenderTree, name: Reading, button: int | None) -> Iterator[list[int]]:
    """Those from the product's name to its button, and to the end of the button's form."""
    span = _offer_range(tree, name.node, button)
    native = defaultdict[object, list[int]](list)
    for node in span:
        if (group := _native_group(tree, node)) is not None:
            native[group].append(node)
    yield from native.values()
    taken = {outer for nodes in native.values() for node in nodes for outer in (node, *islice(tree.ancestors(node), 2))}
    taken |= {
        outer for nodes in native.values() for outer in tree.ancestors(nodes[0]) if outer in span and outer != button
    }
    pressable = [node for node in span if node not in taken and node != button and _is_pressable(tree, node)]
    yield from _drawn_groups(
        tree, [node for node in pressable if not _is_inside_any(tree, node, taken)], str(name.value)
    )


def select_of(tree: RenderTree, node: int) -> int:
    return next((outer for outer in tree.ancestors(node) if tree.tag[outer] == "select"), node)


def without_the_name(label: str, name: str) -> str:
    """
    >>> without_the_name("Ember Jug, Small", "Ember Jug"), without_the_name("Ember Jug Lid", "Ember Jug")
    ('Small', 'Ember Jug Lid')
    """
    joint = label.casefold().startswith(name.casefold()) and _AFTER_THE_NAME.match(label, len(name))
    return label[joint.end() :].removesuffix(")" * ("(" in joint[0])) if joint else label


def _offer_range(tree: RenderTree, name: int, button: int | None) -> range:
    """A page that only lists its variants has no button."""
    if button is None:
        flow = Flow.of(tree)
        return range(name, max(name, flow.node_at(flow.stop[name] + _REACH)))
    form = next((outer for outer in tree.ancestors(button) if tree.tag[outer] == "form"), button)
    return range(*sorted((name, button if tree.contains(form, name) else int(tree.end[form]))))


def _native_group(tree: RenderTree, node: int) -> object:
    attributes = tree.attributes[node]
    if tree.tag[node] == "option":
        return select_of(tree, node)
    if attributes.get("type") == "radio":
        return attributes.get("name", "")
    if attributes.get("role") != "tab" and attributes.keys() & CHOICE_STATES:
        size = tree.ends[node] - node
        holds_others = (outer for outer in tree.ancestors(node) if tree.ends[outer] - outer > 2 * size)
        return next(holds_others, 0)
    return None


def _is_pressable(tree: RenderTree, node: int) -> bool:
    """Never a button that would send its form."""
    given, tag = tree.attributes[node], tree.tag[node]
    if not (given or tag == "button") or tag in ("input", "select", "label", "form"):
        return False
    if not (tree.displayed[node] or (tag == "li" and tree.displayed[tree.parents[node]])):  # a script may show it
        return False
    if tag == "button":
        return given.get("type") == "button" or all(tree.tag[outer] != "form" for outer in tree.ancestors(node))
    is_marked = given.get("role") in ("option", "radio", "button") or "onclick" in given or "tabindex" in given
    return tag == "a" or is_marked or any(map(_OF_AN_OPTION.match, given)) or "swatch" in given.get("class", "")


def _is_inside_any(tree: RenderTree, node: int, taken: set[int]) -> bool:
    return any(
        tree.tag[outer] == "label" or (outer in taken and tree.tag[outer] != "form" and _is_small(tree, outer))
        for outer in islice(tree.ancestors(node), 2)
    )


def _is_small(tree: RenderTree, node: int) -> bool:
    return tree.ends[node] - node < 8


def _drawn_groups(tree: RenderTree, pressable: list[int], name: str) -> Iterator[list[int]]:
    """Alike elements side by side, which a caption, their names or their labels show to be options."""
    flow = Flow.of(tree)
    pairs = zip(pressable, [*pressable[1:], len(tree)], strict=False)
    innermost = [node for node, following in pairs if not tree.contains(node, following)]
    members = [
        node
        for node in innermost
        if flow.lengths[node] <= _LONGEST_LABEL and not in_linked_cards(tree)[node] > _is_a_swatch(tree, node)
    ]
    groups = defaultdict[tuple[int, str], list[int]](list)
    for node in members:
        around = list(islice(tree.ancestors(node), _LEVELS))
        holds_others = (outer for outer in around if sum(tree.contains(outer, other) for other in members) > 1)
        groups[next(holds_others, around[0]), tree.tag[node]].append(node)
    for (holder, _), nodes in groups.items():
        named_after = [node for node in nodes if without_the_name(flow.text_of(node), name) != flow.text_of(node)]
        if linked := [node for node in named_after if node in link_addresses(tree)]:
            yield linked
        elif len(options := _with_the_current(tree, holder, nodes)) > 1 and _is_of_options(tree, holder, options):
            yield options


def _is_a_swatch(tree: RenderTree, node: int) -> bool:
    """One with a picture and a link passes for a card, but has no price."""
    return not any(map(str.isdecimal, Flow.of(tree).text_of(tree.parents[node])))


def _with_the_current(tree: RenderTree, holder: int, nodes: list[int]) -> list[int]:
    """Among links, the option that is shown may be no link."""
    if not all(node in link_addresses(tree) for node in nodes):
        return nodes
    flow = Flow.of(tree)
    others = (child for child in tree.children(holder) if not any(tree.contains(child, node) for node in nodes))
    marked = (other for other in others if re.search("active|current|selected", str(tree.attributes[other])))
    return sorted([*nodes, *(other for other in marked if 0 < flow.lengths[other] <= _LONGEST_LABEL)])


def _is_of_options(tree: RenderTree, holder: int, nodes: list[int]) -> bool:
    flow, urls = Flow.of(tree), [url for node in nodes if (url := link_addresses(tree).get(node))]
    if len(set(urls)) < len(urls):
        return False
    named = (nodes[0], tree.parents[nodes[0]], holder, tree.parents[holder])
    names = " ".join(
        f"{key} {value[:100]}"
        for node in named
        for key, value in tree.attributes[node].items()
        if key != "href" and (key in ("class", "id", "aria-label", "role") or key.startswith("data-"))
    )
    caption = flow.text[max(0, flow.start[nodes[0]] - 40) : flow.start[nodes[0]]].strip().rpartition("\n")[2]
    is_captioned = OPTION_WORDS.search(caption) and len(caption) < 35
    have_values = all(any(map(_OF_AN_OPTION.match, tree.attributes[node])) for node in nodes)
    return bool(is_captioned or have_values or OPTION_WORDS.search(names)) and not _OTHER_USES.search(names)
