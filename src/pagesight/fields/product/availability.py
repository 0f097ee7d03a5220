"""The evidence for and against a product's being in stock."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import reduce
from operator import or_

from pagesight.fields import mentions
from pagesight.fields.facts import key_words
from pagesight.fields.features.concepts import CONCEPTS, concepts_of
from pagesight.fields.features.measures import word_set
from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.page import Flow, RenderTree, Span
from pagesight.page.cards import in_linked_cards
from pagesight.page.css import DEFAULT_LINK_COLOUR
from pagesight.products.declared import declared
from pagesight.products.notices import notices
from pagesight.products.stock_words import IN_STOCK, OUT_OF_STOCK, STATES, declared_state, is_of_a_branch, notice_in
from pagesight.products.subject import Subject
from pagesight.products.unshown_prices import says_it_has_no_price
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import MARKUP_DISAGREES, Field, Origin, PageWarning
from pagesight.values.controls import is_enabled
from pagesight.values.reading import label

_KEY = re.compile(r"available(?:forsale)?|in_?stock|availability(?:_?status)?|out_?of_?stock|sold_?out")
_IN_STOCK_KEY = re.compile(r"(?:is_?)?in_?stock")
_CLASS = re.compile(r"(?<![a-z])(?:(in[-_]?stock)|out[-_]?of[-_]?stock|sold[-_]?out|unavailable)")
_BY_RULE = 0.7  # an estimate of the confidence, where too few pages are labelled to learn from
_BEFORE, _AFTER = 250, 700  # characters around the product's name, price and button
_PROSE = 9  # words, from which a line below the button is no notice

Notice = tuple[str, int, dict[str, float]]  # its kind, its element, and how it stands


def _candidates(subject: Subject) -> list[Candidate]:
    """Both states share their features, and each has words of its own."""
    tree, button = subject.tree, subject.readings.get("add_to_cart")
    shown, marked = shown_notices(subject), declared_states(tree, subject.price)
    features = _of_button(subject) | _of_data(subject, marked)
    for kind, _, measures in shown:
        features[f"{kind} notices"] = features.get(f"{kind} notices", 0) + 1
        for name, amount in measures.items():
            features[f"{kind} notice: {name}"] = max(features.get(f"{kind} notice: {name}", 0), amount)
    words = {f"button {word}" for word in key_words(str(button.value))} if button else set()

    options = []
    for state in _possible_states(subject, is_stated=bool(shown or marked or _is_in_stock_by_data(subject))):
        saying = [
            (measures["nearness"], node)
            for kind, node, measures in shown
            if STATES[kind] == state and measures["stands alone"]
        ]
        node = max(saying)[1] if saying else None if state in marked or not button else button.node
        sided = {
            "is out of stock": state == OUT_OF_STOCK,
            "declared": state in marked,
            "only the opposite is declared": bool(marked) and state not in marked,
            "nearness of a notice for it": max(saying, default=[0])[0],
        }
        origin: Origin = "markup" if node is None and state in marked else "page"
        options.append(Candidate(state, node, None, features | sided, origin, {f"{state} {word}" for word in words}))
    return options


def _dispute(subject: Subject, answer: str) -> PageWarning | None:
    """A notice beside the product counts too, although the answer may have overruled it."""
    stated = declared_states(subject.tree, subject.price)
    shown = (answer, _announced_state(subject)) if stated else ()
    if not (other := next((state for state in shown if state and state not in stated), None)):
        return None
    return PageWarning(MARKUP_DISAGREES, "availability", f"The page shows {other}, and its markup says {min(stated)}.")


def _announced_state(subject: Subject) -> str | None:
    """What the notices between the product's name, price and button say, if they agree."""
    states = {
        STATES[kind]
        for kind, _, measures in shown_notices(subject)
        if measures["within the product"] and kind != "later"
    }
    return states.pop() if len(states) == 1 else None


def declared_states(tree: RenderTree, price: Decimal | None) -> set[str]:
    return set(filter(None, map(declared_state, declared(tree).values("availability", price))))


def _possible_states(subject: Subject, *, is_stated: bool) -> tuple[str, ...]:
    """The corpus has too few pages of these kinds to learn them from."""
    button, selected = subject.readings.get("add_to_cart"), subject.variants.selected
    can_be_pressed = button and is_enabled(subject.tree, button.node)
    if selected and not can_be_pressed and OUT_OF_STOCK in (selected.availability, _announced_state(subject)):
        return (OUT_OF_STOCK,)
    is_gone = any(kind == "gone" and measures["within the product"] for kind, _, measures in shown_notices(subject))
    if is_gone and subject.price is None:  # the button is a successor's
        return (OUT_OF_STOCK,)
    if can_be_pressed and subject.price is None and not is_stated and _may_only_ask(subject):
        return ()
    return IN_STOCK, OUT_OF_STOCK


def _may_only_ask(subject: Subject) -> bool:
    """For a quote."""
    name = subject.anchors.get("name")
    return button_that_sells(subject) is None or name is None or says_it_has_no_price(subject.tree, name)


def button_that_sells(subject: Subject) -> int | None:
    """One that fills a cart, and does not ask for a quote."""
    if not ((button := subject.readings.get("add_to_cart")) and is_enabled(subject.tree, button.node)):
        return None
    meanings = _meanings_of(str(button.value))
    return button.node if "cart" in meanings and "enquire" not in meanings else None


def has_any_button_that_sells(tree: RenderTree) -> bool:
    """Of whichever product."""
    controls = (node for tag in ("a", "button", "input") for node in tree.find(tag) if tree.displayed[node])
    return any({"add", "cart"} <= _meanings_of(label(tree, node)) and is_enabled(tree, node) for node in controls)


def _meanings_of(text: str) -> set[str]:
    bits = reduce(or_, map(concepts_of, word_set(text)), 0)
    return {concept for place, concept in enumerate(CONCEPTS) if bits >> place & 1}


def _is_in_stock_by_data(subject: Subject) -> bool:
    flags = mentions.in_json(subject.tree, _IN_STOCK_KEY, subject.name) if subject.price is None else ()
    return {flag.text for flag in flags} == {"true"}


def _of_button(subject: Subject) -> dict[str, float]:
    tree, button = subject.tree, subject.readings.get("add_to_cart")
    links = [tree.attributes[link].get("rel", "") for link in tree.find("link")]
    features: dict[str, float] = {
        "has a price": subject.price is not None,
        "has layout": tree.has_layout,
        # Without its CSS, a page also shows the notices that it keeps hidden for later.
        "has style sheets": any("stylesheet" in rel for rel in links),
        "default links": any(tree.style(link, "color") == DEFAULT_LINK_COLOUR for link in tree.find("a")[:50]),
    }
    if button:
        text = str(button.value)
        features |= {
            "has a button": True,
            "button is enabled": is_enabled(tree, button.node),
            "button's length": len(text),
        }
        features[f"button says {notice_in(text)}"] = True
        features["button asks"] = "?" in text
        features["button fills a cart"] = button_that_sells(subject) is not None
    return features


def _of_data(subject: Subject, marked: set[str]) -> dict[str, float]:
    tree, variants = subject.tree, subject.variants
    features: dict[str, float] = {f"declared {state}": True for state in marked}
    features["has variants"] = bool(variants.listed)  # a button may be disabled only until one is chosen
    if stocked := [variant.availability == IN_STOCK for variant in variants.listed if variant.availability]:
        features |= {"variants in stock": sum(stocked) / len(stocked), "no variant is in stock": not any(stocked)}
    if variants.selected:
        features[f"selected variant is {variants.selected.availability}"] = True
    for mention in mentions.in_json(tree, _KEY, subject.name):
        is_negative = bool(re.search("out", mention.key, re.IGNORECASE))
        state = {"true": not is_negative, "false": is_negative}.get(mention.text, declared_state(mention.text))
        state = {True: IN_STOCK, False: OUT_OF_STOCK}.get(state, state)  # type: ignore[arg-type]
        features[f"json says {state}"] = features.get(f"json says {state}", 0) + 1 + mention.features["near the name"]
    for role, anchor in subject.anchors.items():
        classes = " ".join(tree.attributes[node].get("class", "") for node in (anchor, *tree.ancestors(anchor)))
        if found := _CLASS.search(classes.lower()):
            features[f"class around the {role} says {IN_STOCK if found[1] else OUT_OF_STOCK}"] = True
    return features


def shown_notices(subject: Subject) -> list[Notice]:
    """Those near the product."""
    return subject.remembered(_listed_notices)


def _listed_notices(subject: Subject) -> list[Notice]:
    return list(_notices_near(subject))


def _notices_near(subject: Subject) -> Iterator[Notice]:
    tree, flow = subject.tree, Flow.of(subject.tree)
    spans = [subject.readings[role].span for role in ("name", "price", "add_to_cart") if role in subject.readings]
    if not spans:
        return
    start, stop = min(spans)[0], max(spans)[1]
    for kind, span in notices(tree, start - _BEFORE, stop + _AFTER):
        element, line = tree.element_of(flow.node_at(span[0])), _line_of(flow.text, span)
        if "?" in line or (span[0] > stop and "add_to_cart" in subject.readings and len(line.split()) >= _PROSE):
            continue  # a question, a review or an answer only mentions the words
        if is_of_a_branch(_line_before(flow.text, span), line):
            continue  # it may still be delivered
        around = {tree.tag[outer] for outer in (element, *tree.ancestors(element))}
        distance = min(max(0, span[0] - other[1], other[0] - span[1]) for other in spans)
        # In a list of choices or on a card, it is about one size or another product.
        stands_alone = not (
            around & {"label", "select"} or in_linked_cards(tree)[element] > in_linked_cards(tree)[flow.node_at(start)]
        )
        measures = {
            "nearness": stands_alone / math.log2(2 + distance),
            "stands alone": stands_alone,
            "within the product": stands_alone and start <= span[0] <= stop,
            "is a control": bool(around & {"a", "button", "input"}),
            "fills its line": stands_alone * (span[1] - span[0]) / len(line),
            "shortness": stands_alone / (span[1] - span[0]),
        }
        yield kind, element, measures


def _line_of(text: str, span: Span) -> str:
    stop = text.find("\n", span[1])
    return text[text.rfind("\n", 0, span[0]) + 1 : len(text) if stop < 0 else stop]


def _line_before(text: str, span: Span) -> str:
    *_, above, _ = ["", *text[max(0, span[0] - _BEFORE) : span[0]].split("\n")]
    return above


def _unless_all_variants_are_out(found: Field | None, others: OtherFields) -> Field | None:
    """A button is of no use where every variant is sold out."""
    subject = others.subject
    if found and (found.corrected or found.value == OUT_OF_STOCK):
        return found
    are_all_out = {variant.availability for variant in subject.variants.listed} == {OUT_OF_STOCK}
    if are_all_out and IN_STOCK not in declared_states(subject.tree, subject.price):
        return Field(value=OUT_OF_STOCK, confidence=_BY_RULE, origin="script")
    return found


# Most products are in one state or the other, whether or not a page says so.
FIELD = ProductField(_candidates, needed=0.5, dispute=_dispute, finish=_unless_all_variants_are_out)
