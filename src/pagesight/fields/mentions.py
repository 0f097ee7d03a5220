"""The places in which a page states a short fact, such as a code or a brand. Each generator has a name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from urllib.parse import parse_qsl, unquote, urlsplit

from pagesight.page import SEAM, Flow, RenderTree, Span
from pagesight.page.embedded import embedded_texts
from pagesight.page.markup import canonical_address
from pagesight.page.naming import Naming, test_for
from pagesight.page.tree import per_tree
from pagesight.record.keys import Origin

ORIGINS: Mapping[str, Origin] = {  # of each generator, in the order in which a value's place is chosen
    "caption": "page",
    "named element": "page",
    "text": "page",
    "label": "page",
    "markup": "markup",
    "variant": "script",
    "json": "script",
    "attribute": "script",
    "form": "form",
    "address": "address",
    "context": "page",
}

_MOST = 60  # from one generator
_LONGEST_SCRIPTS = 1_500_000  # characters, together
_NEAR_LENGTH = 24  # characters of a text that are looked for, since scripts may shorten or escape the rest
_JSON_VALUE = (
    r"""\\?["']?\s*[:=]\s*(?:\{[^{}]{0,80}?name\\?["']\s*:\s*)?(?:\\?(["'])(.{1,80}?)\\?\2|([\d.]+|true|false)\b)"""
)
_LINE = re.compile(r"[^\n]+")
_KEY_START = re.compile(r"\w*$")
_AFTER_CAPTION = rf"[-–.:：#№(\[\s{SEAM}]{{0,8}}"


@dataclass(frozen=True)
class Mention:
    generator: str
    key: str  # what the page calls the value: a caption, a property, the name of an input
    text: str
    node: int | None = None  # an element, where it has a place
    features: Mapping[str, float] = field(default_factory=dict)


def after_captions(tree: RenderTree, caption: re.Pattern[str]) -> Iterator[Mention]:
    """The rest of the line after each caption, or the next line, also in closed tabs. The pattern is in lower case."""
    flow, gap = Flow.whole(tree), re.compile(_AFTER_CAPTION)
    for found in islice(caption.finditer(lower_text(tree)), _MOST):
        start = skipped.end() if (skipped := gap.match(flow.text, found.end())) else found.end()
        line_start, between = flow.text.rfind("\n", 0, found.start()) + 1, flow.text[found.end() : start]
        is_part_of_a_word = bool(re.fullmatch("[a-z]{2}", lower_text(tree)[found.end() - 1 : found.end() + 1]))
        if not is_part_of_a_word and (text := flow.text[start : start + 200].partition("\n")[0]):
            features = {
                "caption starts its line": found.start() == line_start,
                "caption has a colon": bool({":", "："} & set(between)),
                "caption is on the line above": "\n" in between,
            }
            key = flow.text[max(line_start, found.start() - 20) : found.end()]
            yield Mention("caption", key, text, tree.element_of(flow.node_at(start)), features)


@per_tree
def in_named_elements(tree: RenderTree, name: re.Pattern[str]) -> list[Mention]:
    """The short texts of elements whose class or id has the name."""
    flow, by_names = Flow.whole(tree), _nodes_by_names(tree)
    nodes = sorted((node, names) for names in filter(test_for(name), by_names) for node in by_names[names])
    found = (Mention("named element", names, flow.text_of(node), node) for node, names in nodes[: 5 * _MOST])
    return list(islice((mention for mention in found if len(mention.text) <= 80), _MOST))


def in_json(tree: RenderTree, key: re.Pattern[str], near: str = "") -> Iterator[Mention]:
    """Values whose keys end with the lower-case pattern. `near` is a text that the right one is likely near."""
    entry, found = re.compile(f"({key.pattern}){_JSON_VALUE}"), []
    text, lower = _scripts(tree)
    near = near[:_NEAR_LENGTH].lower()
    for match in islice(entry.finditer(lower), 10 * _MOST):
        start = _KEY_START.search(text, max(0, match.start() - 20), match.start())
        name = text[start.start() if start else match.start() : match.end(1)]
        is_near = bool(near) and lower.find(near, max(0, match.start() - 600), match.end() + 600) >= 0
        value = _unescaped(text[slice(*match.span(3 if match[3] else 4))])
        found.append(Mention("json", name, value, None, {"near the name": is_near}))
    return _with_rivals(found)


def in_forms(tree: RenderTree, name: re.Pattern[str]) -> Iterator[Mention]:
    inputs = ((node, tree.attributes[node]) for node in tree.find("input"))
    named = ((node, f"{given.get('name', '')} {given.get('id', '')}", given) for node, given in inputs)
    hidden = [
        Mention("form", key.strip(), given["value"], node)
        for node, key, given in named
        if given.get("type") == "hidden" and given.get("value") and name.search(key.lower())
    ]
    return _with_rivals(hidden)


def in_attributes(tree: RenderTree, name: re.Pattern[str]) -> Iterator[Mention]:
    by_name = tree.by_attribute
    found = sorted((node, key) for key in filter(name.search, by_name) for node in by_name[key].nodes[:_MOST].tolist())
    return _with_rivals([Mention("attribute", key, tree.attributes[node][key], node) for node, key in found])


def in_address(tree: RenderTree) -> Iterator[Mention]:
    """Each part of the path, under the name of the part before it, and each parameter."""
    for address in dict.fromkeys(filter(None, [tree.url, canonical_address(tree)])):
        try:
            parts = urlsplit(address)
        except ValueError:
            continue
        steps = unquote(parts.path).strip("/").split("/")[-6:]
        for place, (before, step) in enumerate(zip(["", *steps], steps, strict=False), 1):
            features = {"steps from the path's end": len(steps) - place + 1}
            yield Mention("address", f"/{before[:12]}/", re.sub(r"\.\w{1,5}$", "", step), None, features)
        yield from (Mention("address", key, value) for key, value in parse_qsl(parts.query)[:10])


def lines_around(tree: RenderTree, span: Span, before: int, after: int) -> Iterator[Span]:
    """The lines of the whole text that lie within so many characters of a span."""
    text = Flow.whole(tree).text
    start = text.rfind("\n", 0, max(0, span[0] - before)) + 1
    for line in _LINE.finditer(text, start):
        if line.start() > span[1] + after:
            return
        yield line.span()


@per_tree
def lower_text(tree: RenderTree) -> str:
    """The whole text in lower case, which patterns search several times faster than they ignore case."""
    return _lower(Flow.whole(tree).text)


def _with_rivals(mentions: list[Mention]) -> Iterator[Mention]:
    """A key with many different values belongs to a list of other products, or of variants. Its first few are kept."""
    values = Counter(key for key, _ in {(mention.key, mention.text) for mention in mentions})
    earlier = Counter[str]()
    for mention in mentions:
        earlier[mention.key] += 1
        if earlier[mention.key] <= 4 and len(mention.text) <= 200:
            features = {"share of its key": 1 / values[mention.key], "first of its key": earlier[mention.key] == 1}
            yield replace(mention, features={**mention.features, **features})


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # the only letter that grows in lower case, which would shift every offset


def _unescaped(text: str) -> str:
    text = re.sub(r"\\+u([\da-fA-F]{4})", lambda found: chr(int(found[1], 16)), text).replace("\\", "")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@per_tree
def _scripts(tree: RenderTree) -> tuple[str, str]:
    text = "\n".join(embedded_texts(tree))[:_LONGEST_SCRIPTS]
    return text, _lower(text)


@per_tree
def _nodes_by_names(tree: RenderTree) -> dict[str, list[int]]:
    found = defaultdict[str, list[int]](list)
    for attribute in map(tree.by_attribute.__getitem__, Naming.FACT):
        for node, names in zip(attribute.nodes.tolist(), attribute.values, strict=True):
            found[names[:120].lower()].append(node)
    return found
