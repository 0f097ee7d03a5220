"""A product's price, rewritten in one of the ways that hide it or set a rival beside it."""

from decimal import Decimal
from itertools import pairwise

from pagesight.page import Flow, RenderTree
from pagesight.values.amounts import amounts

from .editor import Editor, Labels
from .insertion import Line, Piece

Edited = tuple[RenderTree, Labels]

_KEPT = ("name", "image", "add_to_cart")
_TAX_RATES = (7, 10, 19, 20, 21, 23, 25)
_STEPS = ((1, 10, 50, 100, 500), (1, 5, 10, 25, 50), (1, 12, 48, 144, 576), (1, 3, 6, 12, 24))


def bare_number(editor: Editor) -> Edited:
    """No amount on the page has a sign. It may be an advert, whose button only reaches the seller."""
    flow, is_an_advert = Flow.of(editor.tree), editor.chance(0.5)
    for amount in (amount for amount in amounts(editor.tree) if amount.mark):
        for node in {flow.node_at(amount.span[0]), flow.node_at(amount.span[1] - 1)}:
            editor.rewrite(node, editor.tree.text[node].replace(amount.mark, ""))
    written = editor.money(editor.amount.value, has_a_mark=False)
    ending = editor.pick("", "", ".–", ",-") if written.isdecimal() else ""
    price = Piece(written + ending, editor.pick("loud", "loud", "bold"), is_the_price=True)
    caption = editor.pick(editor.word("price"), editor.word("asking"), editor.word("asking"), "")
    rivals = [
        (editor.word("number"), str(editor.random.randrange(10**4, 10**7))),
        (editor.word("views"), str(editor.random.randrange(5, 900))),
        (editor.word("capacity"), editor.pick("0.75", "0,75", "0.5", "1.5", "0.33")),
    ]
    facts = [(said, Piece(number, editor.pick("plain", "bold"))) for said, number in rivals if editor.chance(0.6)]
    facts.insert(editor.random.randint(0, len(facts)), (caption, price))
    is_stacked = editor.chance(0.4)
    lines = [line for said, value in facts for line in _captioned(said, value, is_stacked=is_stacked)]
    editor.insert(lines, editor.remove_prices(), "before")
    if not is_an_advert:
        return editor.finished(_KEPT, {"regular_price": None}, has_markup=False)
    editor.remove_stock_notices()
    for button in editor.labelled("add_to_cart"):
        editor.write(button, "contact")
    return editor.finished(_KEPT[:2], {"regular_price": None}, has_markup=False)


def in_the_heading(editor: Editor) -> Edited:
    """The name is left unknown, or the model would learn to cut every heading at its second text."""
    editor.remove_prices()
    pieces = [Piece(editor.pick(" ", " ", " – ", " | ")), _price(editor, editor.pick("plain", "plain", "loud", "", ""))]
    editor.insert([Line(pieces)], editor.labelled("name")[0], "inside")
    return editor.finished(_KEPT[1:], {"regular_price": None}, has_markup=editor.chance(0.3))


def without_tax(editor: Editor) -> Edited:
    """The amount without tax is mostly the larger on the page."""
    price, rate = editor.amount.value, editor.pick(*_TAX_RATES)
    looks = editor.pick(("loud", "plain"), ("loud", ""), ("loud", "named"), ("loud", ""), ("plain", "loud"))
    net = Piece(editor.money((price * 100 / (100 + rate)).quantize(price)), looks[0])
    captions = [
        editor.word(key).format(rate) for key in editor.pick(("net_caption", "gross_caption"), ("net", "gross"))
    ]
    return _rivals(editor, (net, captions[0]), (_price(editor, looks[1]), captions[1]))


def with_a_code(editor: Editor) -> Edited:
    code = editor.pick("HELLO", "SAVE", "NEW", "APP", "VIP", "FIRST") + str(editor.pick(5, 10, 15, 20))
    looks = editor.pick(("loud", "plain"), ("loud", ""), ("loud", "named"), ("loud", "loud"), ("bold", "loud"))
    rival = Piece(editor.money(editor.share(0.7, 0.95)), looks[0]), editor.word("with_code").format(code)
    return _rivals(
        editor, rival, (_price(editor, looks[1]), editor.pick(editor.word("no_code"), editor.word("price"), ""))
    )


def for_members(editor: Editor) -> Edited:
    looks = editor.pick(("loud", "plain"), ("loud", "named"), ("loud", "loud"), ("bold", "loud"))
    captions, share = editor.pick(
        (("member_caption", "all_caption"), (0.8, 0.97)), (("plan_caption", "full_caption"), (0.04, 0.3))
    )
    rival = Piece(editor.money(editor.share(*share)), looks[0]), editor.word(captions[0])
    return _rivals(editor, rival, (_price(editor, looks[1]), editor.pick(editor.word(captions[1]), "")))


def starting_at(editor: Editor) -> Edited:
    """With no other price on the page, the lowest is the product's."""
    lines = _captioned(editor.word("as_low_as"), _price(editor, editor.pick("", "plain", "loud")))
    if editor.chance(0.4):
        lines += _captioned(editor.word("plan_caption"), Piece(editor.money(editor.share(0.04, 0.1))))
    editor.insert(lines, editor.remove_prices(), "before")
    return _finished(editor)


def reduced_in_words(editor: Editor) -> Edited:
    """Nothing is struck through, as on a page without its CSS."""
    former, is_stacked = editor.share(1.05, 1.7), editor.chance(0.6)
    rows = [
        (editor.word(editor.pick("was", "was", "price")), Piece(editor.money(former), editor.pick("", "named"))),
        (editor.word("now"), _price(editor, editor.pick("", "named", "loud"))),
        *[(editor.word("save"), Piece(editor.money(former - editor.amount.value)))] * editor.chance(0.5),
    ]
    lines = [line for row in rows for line in _captioned(*row, is_stacked=is_stacked)]
    editor.insert(lines, editor.remove_prices(), "before")
    return editor.finished(_KEPT, {}, has_markup=editor.chance(0.3))


def in_tiers(editor: Editor) -> Edited:
    steps, is_stacked, look = (
        editor.pick(*_STEPS)[: editor.pick(3, 4, 5)],
        editor.chance(0.5),
        editor.pick("", "plain", "named"),
    )
    values = [editor.amount.value, *(editor.share(0.97 - 0.09 * n, 1 - 0.09 * n) for n in range(1, len(steps)))]
    form = editor.pick("{0} – {1}", "{0}–{1}", "{0}+", editor.word("from_quantity"))
    quantities = [*(form.format(low, high - 1) for low, high in pairwise(steps)), f"{steps[-1]}+"]
    prices = [Piece(editor.money(value), look, not place) for place, value in enumerate(values)]
    rows = list(zip(quantities, prices, strict=True))[:: editor.pick(1, 1, 1, -1)]
    rows = [(editor.word("quantity"), Piece(editor.word("price")))] * editor.chance(0.7) + rows
    lines = [line for quantity, price in rows for line in _captioned(quantity, price, is_stacked=is_stacked)]
    if editor.chance(0.2):  # each quantity after its price
        lines = [Line([price, Piece(f" {quantity}")]) for quantity, price in rows]
    elif editor.chance(0.2):  # a row of quantities above a row of prices
        lines = [Line([piece]) for piece in (*map(Piece, quantities), Piece(editor.word("price")), *prices)]
    lowest = Line([Piece(f"{editor.word('as_low_as')} "), Piece(editor.money(values[-1]), "loud")])
    head = editor.pick([lowest], [lowest], [lowest], [], [Line([_price(editor, "loud")])])
    editor.insert([*head, *lines], editor.remove_prices(), "before")
    return _finished(editor)


def with_surcharges(editor: Editor) -> Edited:
    """The surcharges may look more like a price than the price does."""
    look, (before, after) = editor.pick("named", "loud", "bold", "plain"), editor.pick(("", ""), ("(", ")"))
    price = _captioned(editor.pick("", editor.word("price")), _price(editor, editor.pick("", "plain", "loud")))
    lines, is_stacked = [Line([Piece(editor.word("options"), "bold")])] * editor.chance(0.7), editor.chance(0.3)
    for _ in range(editor.random.randint(1, 4)):
        amount = editor.pick("+", "+", "+ ", "+ ", "- ", "-") + editor.money(editor.share(0.04, 0.4))
        lines += _captioned(editor.word("extra"), Piece(before + amount + after, look), is_stacked=is_stacked)
    editor.insert(price + lines if editor.chance(0.7) else lines + price, editor.remove_prices(), "before")
    return _finished(editor)


def on_tiles(editor: Editor) -> Edited:
    """Each size has its price, and the chosen one's is the product's."""
    values = sorted({editor.amount.value, *(editor.share(0.5, 1.9) for _ in range(editor.random.randint(1, 3)))})
    state, (step, unit) = (
        editor.pick("class", "class", "aria-checked", "aria-pressed"),
        editor.pick((250, "ml"), (2, "kg"), (64, "GB")),
    )
    chosen, look, lines = (
        editor.pick("selected", "active", "is-active", "current"),
        editor.pick("loud", "named", "bold", "plain"),
        [],
    )
    for size, value in enumerate(values, 1):
        is_chosen = value == editor.amount.value
        marks = {
            "class": "option",
            state: f"option {chosen * is_chosen}" if state == "class" else str(is_chosen).lower(),
        }
        lines.append(
            Line([Piece(f"{size * step} {unit} ", "plain"), Piece(editor.money(value), look, is_chosen)], marks)
        )
    editor.insert(lines, editor.remove_prices(), "before")
    return _finished(editor)


def free(editor: Editor) -> Edited:
    """Its former price is no price."""
    now = editor.pick(editor.word("free"), editor.word("free"), editor.money(Decimal(0).quantize(editor.amount.value)))
    pieces = [Piece(editor.money(editor.amount.value), "struck"), Piece(" "), Piece(now, editor.pick("loud", "bold"))]
    editor.insert([Line(pieces if editor.chance(0.7) else pieces[::-1])], editor.remove_prices(), "before")
    return editor.finished(_KEPT, {"price": None}, has_markup=False)


def _price(editor: Editor, look: str) -> Piece:
    return Piece(editor.money(editor.amount.value), look, is_the_price=True)


def _captioned(caption: str, value: Piece, *, is_stacked: bool = False) -> list[Line]:
    if is_stacked and caption:
        return [Line([Piece(caption)]), Line([value])]
    return [Line([Piece(f"{caption} "), value])]


def _rivals(editor: Editor, *captioned: tuple[Piece, str]) -> Edited:
    """Each caption stands before, after, above or below its amount."""
    lines = []
    for amount, caption in captioned if editor.chance(0.7) else captioned[::-1]:
        above = _captioned(caption, amount, is_stacked=True)
        forms = [Line([amount, Piece(f" {caption}")])], _captioned(caption, amount), above[::-1]
        lines += editor.pick(*forms, forms[0], *[above] * (not lines))
    editor.insert(lines, editor.remove_prices(), "before")
    return _finished(editor)


def _finished(editor: Editor) -> Edited:
    return editor.finished(_KEPT, {"regular_price": None}, has_markup=editor.chance(0.3))


EDITS = (bare_number, in_the_heading, without_tax, with_a_code, in_tiers, with_surcharges, on_tiles, free)
EDITS += (for_members, starting_at, reduced_in_words, bare_number)
