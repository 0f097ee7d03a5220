"""The candidates of a short fact, such as a brand: each possible value, with the evidence of all its mentions."""

import math
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from pagesight.fields.mentions import ORIGINS, Mention
from pagesight.page import Flow, RenderTree
from pagesight.page.cards import in_linked_cards
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.words import bag_of
from pagesight.values import plain

_KEY_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|[#№/]")
_PRIORITY = {generator: place for place, generator in enumerate(ORIGINS)}
_MOST_MENTIONS = 12  # of one value, whose places are looked at


def merge(
    tree: RenderTree,
    mentions: Iterable[tuple[Any, Mention]],
    anchors: Mapping[str, int],
    identity: Callable[[Any], Hashable] = plain,
) -> list[Candidate]:
    """From pairs of a value and its mention. `anchors` are elements that the right value is likely to be near."""
    by_value: dict[Hashable, list[tuple[Any, Mention]]] = {}
    for value, mention in mentions:
        by_value.setdefault(identity(value), []).append((value, mention))
    options = [_option(tree, found, anchors) for found in by_value.values()]
    for generator in ORIGINS:
        rivals = [option for option in options if generator in option.features]
        for place, option in enumerate(rivals, 1):
            option.features[f"{generator}: earliness"] = 1 / place
        for option in options if rivals else ():
            option.features[f"{generator}: values"] = len(rivals)
    return options


def fact_shortlist(candidates: Sequence[Candidate]) -> Shortlist:
    """They are few, so all are kept."""
    return Shortlist(candidates, None, [(bag_of(candidate.words),) for candidate in candidates])


def key_words(key: str) -> list[str]:
    """
    >>> key_words("productID-2 #")
    ['product', 'id', '#']
    """
    return [word.lower() for word in _KEY_WORD.findall(key)]


def _option(tree: RenderTree, found: list[tuple[Any, Mention]], anchors: Mapping[str, int]) -> Candidate:
    features: dict[str, float] = {"generators": len({mention.generator for _, mention in found})}
    words: set[str] = set()
    placed = []
    for index, (value, mention) in enumerate(found):
        features[mention.generator] = features.get(mention.generator, 0) + 1
        place = _place(tree, mention.node, anchors) if mention.node is not None and index < _MOST_MENTIONS else {}
        for name, amount in (*mention.features.items(), *place.items()):
            key = f"{mention.generator}: {name}"
            features[key] = max(features.get(key, amount), amount)
        last = key_words(mention.key)[-6:]
        words.update(
            last, (f"{mention.generator} {word}" for word in last), [f"{mention.generator}={' '.join(last[-2:])}"]
        )
        rank = _PRIORITY[mention.generator], -place.get("displayed", 0), -place.get("nearness to the name", 0)
        placed.append((rank, index, value, mention))
    *_, value, best = min(placed)
    origin = ORIGINS[best.generator]
    return Candidate(value, best.node if origin == "page" else None, features=features, origin=origin, words=words)


def _place(tree: RenderTree, node: int, anchors: Mapping[str, int]) -> dict[str, float]:
    flow, around = Flow.whole(tree), {tree.tag[outer] for outer in (node, *tree.ancestors(node))}
    features = {
        "displayed": float(tree.displayed[node]),
        "outside links": "a" not in around,
        "outside menus": not around & {"nav", "header", "footer", "aside"},
        "outside linked cards": not in_linked_cards(tree)[node],
        "in a table": bool(around & {"table", "dl"}),
    }
    for name, anchor in anchors.items():
        distance = flow.start[node] - flow.start[anchor]
        features[f"nearness to the {name}"] = 1 / math.log2(2 + abs(distance))
        features[f"after the {name}"] = distance >= 0
        features[f"kinship with the {name}"] = 1 / (
            1 + tree.depth[anchor] - tree.depth[tree.common_ancestor(anchor, node)]
        )
    return features
