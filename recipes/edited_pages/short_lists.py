"""A listing that is cut down to its first few cards, so that the teasers around its list outnumber them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pagesight.common.progress import Track
from pagesight.page import RenderTree, storage
from pagesight.page.address import find_xpath
from pagesight.page.markup import without_markup
from pagesight.sources.documents import TREE_SUFFIX
from pagesight.training.datasets.cache import View, render_pages
from pagesight.training.datasets.labels import LabelledPage
from pagesight.training.examples import MADE_UP
from recipes.corpus_labels import NO_PRODUCT

from .editor import Labels

_MOST_LEFT = 4


def generate(
    pages: Sequence[LabelledPage], labels: Mapping[str, Labels], folder: Path, track: Track
) -> Iterator[Labels]:
    """Writes each listing with a browser and without, and yields its row of labels. Its next page is left unknown."""
    pages = [page for page in pages if len(labels.get(page.file, {}).get("items", ())) > _MOST_LEFT]
    for turn, view in enumerate((View.AS_SAVED, View.PLAIN)):
        for number, (page, path) in enumerate(zip(pages, render_pages(pages, view, track=track), strict=True)):
            tree, items = _shortened(storage.load_tree(path), labels[page.file], 1 + (number + 2 * turn) % _MOST_LEFT)
            file = f"edited/short-{number}-{turn}{TREE_SUFFIX}"
            storage.save_tree(tree if (number // _MOST_LEFT + turn) % 2 else without_markup(tree), folder / file)
            row = {"file": file, "split": MADE_UP, "shop": page.shop, "kind": "other", "fields": NO_PRODUCT}
            yield row | {"page_type": "listing", "items": items}


def _shortened(tree: RenderTree, label: Labels, count: int) -> tuple[RenderTree, list[Labels]]:
    """Only later elements go, so the XPaths of those that stay still hold."""
    items = {node: item for item in label["items"] if (node := find_xpath(tree, item["xpath"]))}
    cards, is_kept = sorted(items), np.ones(len(tree), dtype=bool)
    for card in cards[count:]:
        is_kept[card : tree.end[card]] = False
    return _only(tree, is_kept), [items[card] for card in cards[:count]]


def _only(tree: RenderTree, is_kept: np.ndarray) -> RenderTree:
    nodes, numbers = np.flatnonzero(is_kept), (np.cumsum(is_kept) - 1).astype(np.int32)
    has_its_text = is_kept[tree.line_range[:, 0]]
    ranges = tree.line_range[has_its_text]
    ranges[:, 0] = numbers[ranges[:, 0]]
    return replace(
        tree,
        parent=np.where(nodes > 0, numbers[tree.up[nodes]], -1).astype(np.int32),
        **{name: [getattr(tree, name)[node] for node in nodes] for name in ("tag", "text", "attributes")},
        **{name: getattr(tree, name)[nodes] for name in ("shadow", "displayed", "box", "style_ids")},
        line_range=ranges,
        line_box=tree.line_box[has_its_text],
        paint_order=None if tree.paint_order is None else tree.paint_order[nodes],
    )
