"""Changes to a labelled page's tree: texts are rewritten or hidden, and new lines go in at one place."""

import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from pagesight.page import TEXT, Flow, RenderTree
from pagesight.page.address import find_xpath, xpath
from pagesight.page.markup import without_markup
from pagesight.products.notices import notices
from pagesight.training.datasets.labels import LabelledPage
from pagesight.values.amounts import Amount, amounts
from recipes.generated_pages.locales import LOCALES

from .insertion import Insertion, Line
from .phrases import phrases_in

Labels = dict[str, Any]
OFFER = ("price", "regular_price", "add_to_cart")

_AROUND_A_PRICE = 40  # characters that belong to its block


class Editor:
    def __init__(self, page: LabelledPage, tree: RenderTree, seed: str):
        self.page, self.tree, self.random = page, tree, random.Random(f"{page.file} {seed}")
        self._text, self._displayed = list(tree.text), tree.displayed.copy()
        language = (page.language or tree.language)[:2].lower()
        locale = next((locale for locale in LOCALES if locale.tag[:2] == language), LOCALES[0])
        self._words = locale.words | phrases_in(language)
        self._insertion: Insertion | None = None

    @property
    def has_an_offer(self) -> bool:
        return all(self.labelled(name) for name in ("name", "price", "add_to_cart"))

    @property
    def has_a_plain_price(self) -> bool:
        """One that is no option's, and stands apart from the name and the button."""
        tree, price = self.tree, self.labelled("price")[0]
        around = (
            f"{tree.tag[node]} {tree.attributes[node].get('class', '')}" for node in (price, *tree.ancestors(price))
        )
        others = self.labelled("name", "add_to_cart")
        is_apart = not any(tree.contains(other, price) or tree.contains(price, other) for other in others)
        return bool(self.amount) and is_apart and not any(re.match(r"(label|button) |\w+ tile", one) for one in around)

    @cached_property
    def amount(self) -> Amount | None:
        """The price's."""
        price, wanted = self.labelled("price")[0], set(map(Decimal, self.page.fields["price"].values))
        return next(
            (one for one in amounts(self.tree) if one.value in wanted and self.tree.contains(price, one.node)), None
        )

    def labelled(self, *names: str) -> list[int]:
        paths = (path for name in names if (truth := self.page.fields.get(name)) for path in truth.xpaths)
        return [node for path in paths if (node := find_xpath(self.tree, path)) is not None]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, *options: Any) -> Any:
        return self.random.choice(options)

    def word(self, key: str) -> str:
        return self.random.choice(self._words[key])

    def share(self, low: float, high: float) -> Decimal:
        """Of the price, with as many decimals."""
        price = self.amount.value
        return max(Decimal(1), price * Decimal(self.random.uniform(low, high))).quantize(price)

    def money(self, value: Decimal, *, has_a_mark: bool = True) -> str:
        """As the page writes its price."""
        flow, amount = Flow.of(self.tree), self.amount
        digits = flow.read(amount.digits)
        point = found[1] if (found := re.search(r"([.,])\d{1,2}$", digits)) else "."
        group = found[1] if (found := re.search(r"\d(\D)\d{3}(?!\d)", digits)) else ""
        written = f"{value:,f}".translate(str.maketrans({",": group, ".": point}))
        before, after = flow.text[amount.span[0] : amount.digits[0]], flow.text[amount.digits[1] : amount.span[1]]
        return f"{before}{written}{after}".replace("\u2063", "").replace("\n", " ") if has_a_mark else written

    def remove(self, nodes: Iterable[int], keeping: Iterable[int] = ()) -> None:
        spared = {
            outer for node in keeping for outer in (*self.tree.ancestors(node), *range(node, self.tree.end[node]))
        }
        for inner in {inner for node in nodes for inner in range(node, self.tree.end[node])} - spared:
            self._text[inner], self._displayed[inner] = "", False

    def remove_stock_notices(self) -> None:
        flow = Flow.of(self.tree)
        start = flow.start[self.labelled("name")[0]]
        self.remove(flow.node_at(span[0]) for _, span in notices(self.tree, start - 300, start + 3000))

    def copies_of_the_prices(self) -> list[int]:
        shown = [
            Decimal(value) for name in OFFER[:2] if (truth := self.page.fields.get(name)) for value in truth.values
        ]
        return [
            one.node for one in amounts(self.tree) if one.value in shown and self.tree.end[one.node] - one.node < 20
        ]

    def remove_prices(self) -> int:
        """Gives the block that the price stood in."""
        tree, flow, block = self.tree, Flow.of(self.tree), self.labelled("price")[0]
        others, longest = self.labelled("name", "image", "add_to_cart"), flow.lengths[block] + _AROUND_A_PRICE
        for outer in tree.ancestors(block):
            if flow.lengths[outer] > longest or any(tree.contains(outer, other) for other in others):
                break
            block = outer
        self.remove([block, *self.labelled(*OFFER[:2]), *self.copies_of_the_prices()], keeping=others)
        return block

    def texts_in(self, element: int) -> list[int]:
        inside = range(element, self.tree.end[element])
        return [node for node in inside if self._text[node].strip() and self.tree.tag[node] == TEXT]

    def write(self, element: int, phrase: str) -> None:
        """Replaces its text with one of the language's phrases."""
        texts = self.texts_in(element)
        for node in texts:
            self._text[node] = self.word(phrase) if node == texts[0] else ""

    def rewrite(self, node: int, text: str) -> None:
        self._text[node] = text

    def insert(self, lines: Sequence[Line], beside: int, place: str = "after") -> None:
        """`place` is "before", "after" or "inside", at its end."""
        loud = self.tree.element_of(Flow.of(self.tree).node_at(self.amount.digits[0])) if self.amount else beside
        self._insertion = Insertion(lines, beside, place, loud, self.labelled("price")[0])

    def finished(
        self, kept: Sequence[str], more: Mapping[str, Any], *, has_markup: bool = True
    ) -> tuple[RenderTree, Labels]:
        """`kept` are the labels that still hold. An inserted price takes the place of the page's."""
        tree, insertion = replace(self.tree, text=self._text, displayed=self._displayed), self._insertion
        nodes = {name: self.labelled(name) for name in kept}
        if insertion:
            tree, moved, price = insertion.into(tree)
            nodes = {name: list(map(moved, before)) for name, before in nodes.items()} | (
                {"price": price} if price else {}
            )
        fields = {
            name: {"xpaths": [xpath(tree, node) for node in found], "values": self.page.fields[name].values}
            for name, found in nodes.items()
            if found
        }
        return tree if has_markup else without_markup(tree), {"page_type": "product", "fields": {**fields, **more}}
