"""All of a page's attributes, sorted by their names. One pass over them serves everyone who looks for some."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Attribute(NamedTuple):
    """The nodes that have one attribute, in the page's order, and its value on each."""

    nodes: NDArray[np.intp]
    values: list[str]

    def map(self, read: Callable[[str], Any]) -> list[Any]:
        """A page repeats its values, so each is read once."""
        found = {value: read(value) for value in dict.fromkeys(self.values)}
        return list(map(found.__getitem__, self.values))


class Attributes(dict[str, Attribute]):
    def __init__(self, by_node: Sequence[Mapping[str, str]]):
        counts, given = np.fromiter(map(len, by_node), np.intp, len(by_node)), list(filter(None, by_node))
        names, nodes = list(chain.from_iterable(given)), np.arange(len(by_node)).repeat(counts)
        values = np.fromiter(chain.from_iterable([attributes.values() for attributes in given]), object, len(names))
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        named = np.fromiter(map(numbers.__getitem__, names), np.min_scalar_type(len(numbers)), len(names))
        order, stops = named.argsort(kind="stable"), np.bincount(named).cumsum().tolist()
        nodes, in_order = nodes.take(order), values.take(order).tolist()
        for name, start, stop in zip(numbers, [0, *stops], stops, strict=False):
            self[name] = Attribute(nodes[start:stop], in_order[start:stop])

    def __missing__(self, name: str) -> Attribute:
        return Attribute(np.zeros(0, dtype=np.intp), [])
