"""Signs of stock whose meaning the model cannot know from one page, and which the shop's other pages show."""

import re

from pagesight.fields.product.availability import declared_states, shown_notices
from pagesight.layouts.paths import Paths, Spot, spot_of
from pagesight.layouts.questions.elements import has_a_working_button
from pagesight.layouts.rules import Rules
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.page.cards import in_linked_cards
from pagesight.page.naming import is_named
from pagesight.products.stock_words import IN_STOCK, STATES
from pagesight.products.subject import Subject
from pagesight.values.controls import is_enabled
from pagesight.values.reading import label

_OF_A_CHOICE = re.compile(r"swatch|size|varia|option|colou?r|choice|select|radio", re.IGNORECASE)
_NEAR = 0.14  # a notice's nearness, which is about 140 characters from the name, the price or the button
_LONGEST = 30  # characters


def is_said_to_be_in_stock(subject: Subject) -> bool:
    """By its markup, one of its variants or a notice."""
    shown = {STATES[kind] for kind, _, measures in shown_notices(subject) if measures["stands alone"]}
    of_variants = {variant.availability for variant in subject.variants.listed}
    return IN_STOCK in {*declared_states(subject.tree, subject.price), *shown, *of_variants}


def plain_notices(subject: Subject) -> dict[Spot, int]:
    """The elements that say "sold out" of this product itself, and which no witness contradicts."""
    tree, found = subject.tree, {}
    for kind, node, measures in shown_notices(subject):
        is_plain = measures["nearness"] >= _NEAR and len(Flow.of(tree).text_of(node)) <= _LONGEST
        if kind in ("sold out", "gone") and is_plain and not measures["is a control"] and not _is_a_choice(tree, node):
            found[spot_of(tree, node)] = node
    return found if found and not (subject.variants.listed or is_said_to_be_in_stock(subject)) else {}


def lacks_its_button(subject: Subject, rules: Rules) -> bool:
    """Whether the button that works on the layout's other pages is hidden, switched off or left out here."""
    tree, button, price = subject.tree, subject.readings.get("add_to_cart"), subject.readings.get("price")
    if not price or (button and is_enabled(tree, button.node)) or not has_a_working_button(rules):
        return False
    offer = tree.up[tree.common_ancestor(subject.readings["name"].node, (button or price).node)]
    inside, shown = slice(offer, tree.ends[offer]), tree.displayed & ~in_linked_cards(tree)
    # The button may wait for a choice, or another one that the model has missed may stand in for it.
    has_choices = (shown & (has_tag(tree, "select") | is_named(tree, _OF_A_CHOICE)))[inside].any()
    others = (shown & has_tag(tree, "button"))[inside].nonzero()[0] + offer
    usual = Paths.of(tree).at_any(rules.places["add_to_cart"])
    is_hidden = bool(usual) and not tree.displayed[usual].any()
    if not is_hidden and (has_choices or (not button and any(label(tree, other) for other in others.tolist()))):
        return False
    return not (subject.variants.listed or is_said_to_be_in_stock(subject))


def _is_a_choice(tree: RenderTree, node: int) -> bool:
    return bool(is_named(tree, _OF_A_CHOICE)[[node, *tree.ancestors(node)][:4]].any())
