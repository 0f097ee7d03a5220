"""Pages that are edited into the kinds that the corpus lacks, each in its language and markup."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from pagesight.common.progress import Track
from pagesight.page import RenderTree, storage
from pagesight.page.address import find_xpath
from pagesight.sources.documents import TREE_SUFFIX
from pagesight.training.datasets.cache import View, render_pages
from pagesight.training.datasets.labels import LabelledPage
from pagesight.training.examples import MADE_UP
from pagesight.values.amounts import amounts

from . import prices, states
from .editor import Editor, Labels

Edit = Callable[[Editor], tuple[RenderTree, Labels]]

_OF_STATES = (
    (states.catalogue, states.sold_out),
    (states.sold_out, states.not_found),
    (states.catalogue,),
    (states.catalogue, states.sold_out),
)
_OF_OFFERS = (*prices.EDITS, states.only_in_stores, states.stray_words, states.notice_beside_the_button)


def generate(
    real: Sequence[LabelledPage], made_up: Sequence[LabelledPage], folder: Path, track: Track
) -> Iterator[Labels]:
    """Writes each edited page, and yields its row of labels.

    One page of each shop is taken, for a few edits in turn. Every third is read without a browser.
    """
    real, made_up = _one_of_each_shop(real), _one_of_each_shop(made_up)
    chosen = [*real, *made_up]
    views = [render_pages(chosen, view, track=track) for view in (View.AS_SAVED, View.AS_SAVED, View.PLAIN)]
    for number, page in enumerate(track(chosen, len(chosen), "Editing pages")):
        tree = storage.load_tree(views[number % 3][number])
        count = 4 if number < len(real) else 2
        edits: list[Edit] = [_OF_OFFERS[(count * number + turn) % len(_OF_OFFERS)] for turn in range(count)]
        for edit in [*edits, *(_OF_STATES[number % 4] if number < len(real) else ())]:
            editor = Editor(page, tree, edit.__name__)
            if editor.has_an_offer and (edit not in prices.EDITS or editor.has_a_plain_price):
                edited, row = edit(editor)
                if _shows_its_price(edited, row):
                    storage.save_tree(edited, folder / (file := f"edited/{number}-{edit.__name__}{TREE_SUFFIX}"))
                    yield {"file": file, "split": MADE_UP, "shop": page.shop, "language": page.language, **row}


def _one_of_each_shop(pages: Sequence[LabelledPage]) -> list[LabelledPage]:
    whole = (page for page in pages if all(map(page.fields.get, ("name", "price", "add_to_cart", "availability"))))
    return list({page.shop: page for page in whole if "InStock" in page.fields["availability"].values}.values())


def _shows_its_price(tree: RenderTree, row: Labels) -> bool:
    """An amount may read otherwise once it is rewritten."""
    if not (label := row["fields"].get("price")):
        return True
    node = find_xpath(tree, label["xpaths"][0])
    inside = (amount.value for amount in amounts(tree) if node is not None and tree.contains(node, amount.node))
    return not set(map(Decimal, label["values"])).isdisjoint(inside)
