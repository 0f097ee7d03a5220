"""Real product pages, edited into kinds that the corpus lacks: a catalogue's, a sold-out product's, and "not found"."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from pagesight.common.progress import Track
from pagesight.page import TEXT, Flow, RenderTree, storage
from pagesight.page.address import find_xpath
from pagesight.page.markup import without_markup
from pagesight.products.notices import notices
from pagesight.sources.documents import TREE_SUFFIX
from pagesight.training.datasets.cache import View, render_pages
from pagesight.training.datasets.labels import LabelledPage, read_labels
from pagesight.values.amounts import amounts

from .generated_pages.locales import LOCALES

Labels = dict[str, Any]
_OFFER = ("price", "regular_price", "add_to_cart")


class Editor:
    """No node is added or removed, so the labels' XPaths still hold."""

    def __init__(self, page: LabelledPage, tree: RenderTree):
        self.page, self.tree, self.random = page, tree, random.Random(page.file)
        self._text, self._displayed = list(tree.text), tree.displayed.copy()
        self._words = next((locale for locale in LOCALES if locale.tag[:2] == page.language[:2]), LOCALES[0]).words

    def labelled(self, *names: str) -> list[int]:
        paths = (path for name in names if (truth := self.page.fields.get(name)) for path in truth.xpaths)
        return [node for path in paths if (node := find_xpath(self.tree, path)) is not None]

    def kept(self, *names: str) -> Labels:
        truths = {name: truth for name in names if (truth := self.page.fields.get(name))}
        return {name: {"xpaths": truth.xpaths, "values": truth.values} for name, truth in truths.items()}

    def remove(self, nodes: Iterable[int], keeping: Iterable[int] = ()) -> None:
        spared = {
            outer for node in keeping for outer in (*self.tree.ancestors(node), *range(node, self.tree.end[node]))
        }
        for inner in {inner for node in nodes for inner in range(node, self.tree.end[node])} - spared:
            self._text[inner], self._displayed[inner] = "", False

    def write(self, element: int, phrase: str) -> None:
        """Replaces its text with one of the language's phrases."""
        texts = [
            node
            for node in range(element, self.tree.end[element])
            if self._text[node].strip() and self.tree.tag[node] == TEXT
        ]
        for node in texts:
            self._text[node] = self.random.choice(self._words[phrase]) if node == texts[0] else ""

    def edited(self) -> RenderTree:
        return replace(self.tree, text=self._text, displayed=self._displayed)

    def remove_stock_notices(self) -> None:
        flow = Flow.of(self.tree)
        start = flow.start[self.labelled("name")[0]]
        self.remove(flow.node_at(span[0]) for _, span in notices(self.tree, start - 300, start + 3000))


def catalogue(editor: Editor) -> tuple[RenderTree, Labels]:
    tree = editor.tree
    editor.remove_stock_notices()
    priced = [amount.node for amount in amounts(tree) if amount.mark and tree.end[amount.node] - amount.node < 20]
    buying = [*editor.labelled(*_OFFER, "cart"), *tree.find("button"), *tree.find("input"), *tree.find("select")]
    editor.remove([*priced, *buying], keeping=editor.labelled("name", "image"))
    fields = editor.kept("name", "image") | dict.fromkeys([*_OFFER, "availability"])
    return without_markup(editor.edited()), {"page_type": "product", "fields": fields}


def sold_out(editor: Editor) -> tuple[RenderTree, Labels]:
    """Its markup still says that it is in stock, and related products keep their prices and buttons."""
    tree, (button, *other_buttons), (price, *_) = editor.tree, editor.labelled("add_to_cart"), editor.labelled("price")
    fields = editor.kept("name", "image", "cart") | {"availability": {"values": ["OutOfStock"]}}
    editor.remove_stock_notices()
    editor.remove(other_buttons)
    if editor.random.random() < 0.5:
        editor.write(button, "sold_out")
        return editor.edited(), {"page_type": "product", "fields": fields | editor.kept("price")}
    shown = [Decimal(value) for name in _OFFER[:2] if (truth := editor.page.fields.get(name)) for value in truth.values]
    copies = [
        amount.node for amount in amounts(tree) if amount.value in shown and tree.end[amount.node] - amount.node < 20
    ]
    editor.remove([button, *copies, *editor.labelled(*_OFFER)], keeping=[price, *editor.labelled("name")])
    editor.write(price, editor.random.choice(["sold_out", "gone", "soon"]))
    return editor.edited(), {"page_type": "product", "fields": fields | dict.fromkeys(_OFFER)}


def not_found(editor: Editor) -> tuple[RenderTree, Labels]:
    """The shop's frame stays, and the product's name gives way to the message."""
    tree, name, flow = editor.tree, editor.labelled("name")[0], Flow.of(editor.tree)
    frame = editor.labelled("cart") or [flow.pieces[0]]
    content = [outer for outer in (name, *tree.ancestors(name)) if not tree.contains(outer, frame[0])][-1:]
    editor.remove([*content, *editor.labelled(*_OFFER, "image")], keeping=[name])
    for element in (name, *tree.find("title")[:1]):
        editor.write(element, "missing")
    fields = dict.fromkeys(["name", "image", *_OFFER])
    return without_markup(editor.edited()), {"kind": "other", "page_type": "not_found", "fields": fields}


def generate(labels: Path, folder: Path, track: Track) -> Iterator[Labels]:
    """Writes each edited page, and yields its row of labels.

    One page of each shop is taken, for two edits in turn. Every third is read without a browser.
    """
    pages = read_labels(labels, folder, skip=["test"])
    whole = (page for page in pages if all(map(page.fields.get, ("name", "price", "add_to_cart", "availability"))))
    chosen = list({page.shop: page for page in whole if "InStock" in page.fields["availability"].values}.values())
    views = [render_pages(chosen, view, track=track) for view in (View.AS_SAVED, View.AS_SAVED, View.PLAIN)]
    for number, page in enumerate(chosen):
        tree = storage.load_tree(views[number % 3][number])
        for edit in ((catalogue, sold_out), (sold_out, not_found), (catalogue,), (catalogue, sold_out))[number % 4]:
            editor = Editor(page, tree)
            if all(editor.labelled(name) for name in ("name", "price", "add_to_cart")):
                edited, row = edit(editor)
                file = f"edited/{number}-{edit.__name__}{TREE_SUFFIX}"
                storage.save_tree(edited, folder / file)
                yield {"file": file, "split": "generated", "shop": page.shop, "language": page.language, **row}
