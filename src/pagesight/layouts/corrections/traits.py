"""What a candidate is like, as a set of traits, and how well another one fits them.

No single trait is needed, so a correction outlives renamed classes, a further wrapper, or a sale's struck price.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from pagesight.fields.facts import key_words
from pagesight.fields.features.measures import count_alike
from pagesight.fields.features.view import PageView
from pagesight.page import RenderTree, Span
from pagesight.page.cards import in_linked_cards
from pagesight.page.naming import Naming, naming_attributes
from pagesight.page.tree import per_tree
from pagesight.ranking.candidates import Candidate

Traits = frozenset[str]

_LEVELS = 7
_WEIGHTS = {
    "called": 8.0,
    "is": 2.0,
    "in": 1.0,
    "path": 1.0,
    "place": 0.7,
    "beside": 0.7,
    "says": 0.7,
    "option": 1.0,
}  # by kind
_OF_NAMES = ("called", "is", "in")
_WORD = re.compile(r"[^\W\d_]{2,}")


def element_traits(tree: RenderTree, node: int, span: Span, *, is_labelled: bool) -> Traits:
    """A control `is_labelled` alike on every page, where a name or a price differs."""
    page, element = PageView.of(tree), tree.element_of(node)
    chain = [element, *tree.ancestors(element)]
    tags, text = [tree.tag[step] for step in chain], page.flow.text
    shared = tree.common_ancestor(page.heading, element)
    lines_before = text[max(0, span[0] - 40) : span[0]].split("\n")
    before = lines_before[-1] if _WORD.search(lines_before[-1]) else " ".join(lines_before[-2:])
    traits = {
        *(f"called {name}" for name in _whole_name(tree, element)),
        *(f"is {name}" for name in _names(tree, element)),
        *(f"in {name}" for step in chain[:_LEVELS] if tree.depth[step] > 1 for name in _names(tree, step)),
        *(f"path {'<'.join(tags[:length])}" for length in (1, 2, 3, 5, len(tags))),
        *(f"path {'>'.join(tags[: -length - 1 : -1])}…" for length in range(4, len(tags), 3)),
        *(f"place {level} {_position(tree, step)}" for level, step in enumerate(chain[:3]) if step),
        f"place up from the heading {tree.depth[page.heading] - tree.depth[shared]} {element >= page.heading}",
        f"place in a card {bool(in_linked_cards(tree)[element])}",
        f"place whole {page.flow.span(element) == span}",
        *(f"beside {word.lower()} _" for word in _WORD.findall(before)[-2:]),
        *(f"beside _ {word.lower()}" for word in _WORD.findall(text[span[1] : span[1] + 30].partition("\n")[0])[:2]),
    }
    if is_labelled:
        traits |= {f"says {word.lower()}" for word in _WORD.findall(page.flow.read(span))[:6]}
    return frozenset(traits)


def option_traits(option: Candidate, *, with_value: bool) -> Traits:
    """Where a fact was found, and under which caption or key."""
    signs = {name for name, amount in option.features.items() if amount == 1 and "earliness" not in name}
    return frozenset(f"option {sign}" for sign in (*option.words, *signs, *([f"= {option.value}"] * with_value)))


def weighed(traits: Traits, rivals: Sequence[Traits]) -> dict[str, float]:
    """The fewer of a page's candidates have a trait, the more it says."""
    counts = Counter(trait for rival in rivals for trait in rival & traits)
    rarity = {
        trait: 0.2 + math.log((1 + len(rivals)) / max(1, counts[trait])) / math.log(2 + len(rivals)) for trait in traits
    }
    return {trait: round(_WEIGHTS[trait.partition(" ")[0]] * rarity[trait], 3) for trait in sorted(traits)}


def fits(tree: RenderTree, weights: Mapping[str, float], candidates: Iterable[Traits]) -> list[float]:
    """The share of the weight that each candidate has. A name that the page lacks was changed, and counts little."""
    present = _all_names(tree)
    kinds = {trait: trait.partition(" ") for trait in weights}
    renamed = {trait for trait, (kind, _, name) in kinds.items() if kind in _OF_NAMES and name not in present}
    total = sum(weight * (0.1 if trait in renamed else 1) for trait, weight in weights.items()) or 1
    return [sum(weights.get(trait, 0) for trait in traits) / total for traits in candidates]


def _names(tree: RenderTree, node: int) -> frozenset[str]:
    return _names_in(tuple(naming_attributes(tree, node, Naming.CORRECTION).values()))


@lru_cache(maxsize=20_000)
def _names_in(values: tuple[str | None, ...]) -> frozenset[str]:
    """Without numbers, which mostly name the product."""
    return frozenset("-".join(key_words(name)) for value in values if value for name in value.split()[:6]) - {""}


@per_tree
def _all_names(tree: RenderTree) -> set[str]:
    named = (node for node, given in enumerate(tree.attributes) if given)
    return {name for node in named for name in (*_names(tree, node), *_whole_name(tree, node))}


def _whole_name(tree: RenderTree, node: int) -> list[str]:
    """Its id, or else all its names together, if it has any."""
    names = _names_in((tree.attributes[node].get("id"),)) or _names(tree, node)
    return [f"{tree.tag[node]} {'+'.join(sorted(names))}"] if names else []


def _position(tree: RenderTree, node: int) -> str:
    return f"{tree.tag[node]} {_earlier_namesakes(tree)[node]}"


@per_tree
def _earlier_namesakes(tree: RenderTree) -> list[int]:
    """By node: how many earlier siblings have its tag."""
    return count_alike(np.array(list(map(hash, zip(tree.parents, tree.tag, strict=True)))))[1].tolist()
