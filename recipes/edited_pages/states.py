"""A product on sale, turned into a catalogue's, one that cannot be bought, one that only seems so, or "not found"."""

from pagesight.page import Flow, RenderTree
from pagesight.values.amounts import amounts

from .editor import OFFER, Editor, Labels
from .insertion import Line, Piece

Edited = tuple[RenderTree, Labels]

_IN_STOCK, _OUT_OF_STOCK = ({"availability": {"values": [state]}} for state in ("InStock", "OutOfStock"))


def catalogue(editor: Editor) -> Edited:
    tree = editor.tree
    editor.remove_stock_notices()
    priced = [amount.node for amount in amounts(tree) if amount.mark and tree.end[amount.node] - amount.node < 20]
    buying = [*editor.labelled(*OFFER, "cart"), *tree.find("button"), *tree.find("input"), *tree.find("select")]
    editor.remove([*priced, *buying], keeping=editor.labelled("name", "image"))
    return editor.finished(("name", "image"), dict.fromkeys([*OFFER, "availability"]), has_markup=False)


def sold_out(editor: Editor) -> Edited:
    """Its markup still says that it is in stock, and related products keep their prices and buttons."""
    (button, *other_buttons), (price, *_) = editor.labelled("add_to_cart"), editor.labelled("price")
    editor.remove_stock_notices()
    editor.remove(other_buttons)
    if editor.chance(0.5):
        editor.write(button, "sold_out")
        return editor.finished(("name", "image", "cart", "price"), _OUT_OF_STOCK)
    gone = [button, *editor.copies_of_the_prices(), *editor.labelled(*OFFER)]
    editor.remove(gone, keeping=[price, *editor.labelled("name")])
    editor.write(price, editor.pick("sold_out", "gone", "soon"))
    return editor.finished(("name", "image", "cart"), _OUT_OF_STOCK | dict.fromkeys(OFFER))


def only_in_stores(editor: Editor) -> Edited:
    editor.remove_stock_notices()
    for button in editor.labelled("add_to_cart"):
        editor.write(button, "find_store")
    editor.insert(
        [Line([Piece(editor.word("stores"), editor.pick("", "bold"))])], _line_of_the_button(editor), "before"
    )
    return editor.finished(("name", "image", "price"), _OUT_OF_STOCK | {"add_to_cart": None}, has_markup=False)


def notice_beside_the_button(editor: Editor) -> Edited:
    """Without its CSS, a page shows such notices whatever its stock, so there the label is unknown."""
    editor.remove_stock_notices()
    notice = Line([Piece(editor.word(editor.pick("sold_out", "sold_out", "gone")), editor.pick("", "bold"))])
    editor.insert([notice], _line_of_the_button(editor), "before")
    is_told = editor.page.kind != "bare" and (editor.tree.has_layout or editor.page.kind != "styled")
    return editor.finished(("name", "image", "price"), _OUT_OF_STOCK if is_told else {}, has_markup=editor.chance(0.5))


def stray_words(editor: Editor) -> Edited:
    """A review or an answer speaks of being sold out."""
    words = [Piece(editor.word("sold_out"), editor.pick("bold", "plain")), Piece(f" {editor.word('stray')}")]
    editor.insert([Line([Piece(editor.word("questions"), "bold")]), Line(words)], _line_of_the_button(editor))
    return editor.finished(("name", "image", "price", "add_to_cart"), _IN_STOCK, has_markup=editor.chance(0.3))


def not_found(editor: Editor) -> Edited:
    """The shop's frame stays, and the product's name gives way to the message."""
    tree, name, flow = editor.tree, editor.labelled("name")[0], Flow.of(editor.tree)
    frame = editor.labelled("cart") or [flow.pieces[0]]
    content = [outer for outer in (name, *tree.ancestors(name)) if not tree.contains(outer, frame[0])][-1:]
    editor.remove([*content, *editor.labelled(*OFFER, "image")], keeping=[name])
    for element in (name, *tree.find("title")[:1]):
        editor.write(element, "missing")
    edited, row = editor.finished((), dict.fromkeys(["name", "image", *OFFER]), has_markup=False)
    return edited, row | {"kind": "other", "page_type": "not_found"}


def _line_of_the_button(editor: Editor) -> int:
    """The outermost element that has little more text."""
    button, lengths = editor.labelled("add_to_cart")[0], Flow.of(editor.tree).lengths
    return [node for node in (button, *editor.tree.ancestors(button)) if lengths[node] <= lengths[button] + 10][-1]
