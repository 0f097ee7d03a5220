"""All of a page's attributes, sorted by their names. One pass over them serves everyone who looks for some."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Attribute:
    """The nodes that have one attribute, in the page's order, and its value on each."""

    nodes: NDArray[np.intp]
    values: list[str]

    def map(self, read: Callable[[str], Any], kind: type) -> NDArray[Any]:
        """A page repeats its values, so each is read once."""
        distinct, places = self._numbered
        return np.fromiter(map(read, distinct), kind, len(distinct)).take(places)

    @cached_property
    def _numbered(self) -> tuple[dict[str, int], NDArray[np.intp]]:
        numbers = dict(zip(dict.fromkeys(self.values), count()))
        return numbers, np.fromiter(map(numbers.__getitem__, self.values), np.intp, len(self.values))


class Attributes(dict[str, Attribute]):
    def __init__(self, by_node: Sequence[Mapping[str, str]]):
        found = defaultdict[str, dict[int, str]](dict)
        for node, attributes in compress(enumerate(by_node), by_node):
            for name in attributes:
                found[name][node] = attributes[name]
        for name, values in found.items():
            self[name] = Attribute(np.fromiter(values, np.intp, len(values)), list(values.values()))

    def __missing__(self, name: str) -> Attribute:
        return Attribute(np.zeros(0, dtype=np.intp), [])
