"""What the trainer needs to teach a listing's cards, their contents and its next page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.listing.cards import Cards
from pagesight.fields.listing.contents import CONTENTS, chosen_contents
from pagesight.fields.listing.next_page import NEXT_PAGE, next_page_shortlist
from pagesight.models.weights_file import CARDS, CARDS_AGAIN, Key, Step
from pagesight.page import Flow, RenderTree
from pagesight.page.address import find_xpath
from pagesight.ranking.candidates import Shortlist
from pagesight.ranking.ranker import Ranking
from pagesight.training.examples import Example
from pagesight.training.fitting import RANDOM_SPLITS, RANKER
from pagesight.training.losses import IGNORED, RIGHT, WRONG
from pagesight.training.trainer import Graded, Lesson, Trainer
from pagesight.values import plain
from pagesight.values.links import link_addresses

Label = Mapping[str, Any]  # a page's `items`, each with its `xpath`, `urls`, `name` and `price`; and its `next_page`

_SETTINGS = RANKER | {"num_iterations": 120, "num_leaves": 12, "min_sum_hessian_in_leaf": 0.3, "feature_fraction": 0.2}
_OF_NEXT_PAGES = Lesson(_SETTINGS, second_opinions=[_SETTINGS | RANDOM_SPLITS | {"num_iterations": 250}])
_OF_CARDS = _OF_NEXT_PAGES._replace(are_rivals=False)
_CARDS_OF_A_PAGE = 8  # however long a list is, it counts as this many cards


def learn_listings(trainer: Trainer, labels: Sequence[Label]) -> dict[str, float]:
    """Gives how each step fares on unseen shops, given that the step before it was right."""
    examples, run = trainer.examples, trainer.run

    def lesson_for(key: Key) -> Lesson:
        if key[1] == NEXT_PAGE:
            return _OF_NEXT_PAGES
        return _OF_CARDS if key[1] in (CARDS, CARDS_AGAIN) else Lesson(_SETTINGS)

    graded = run("Finding cards", _graded, examples, labels)
    first = trainer.learn_rankers("Ranking cards and their contents", dict(enumerate(graded)), lesson_for).values()
    again = run("Comparing cards", _graded_again, examples, graded, [page[CARDS] for page in first])
    second = trainer.learn_rankers("Ranking cards again", dict(enumerate(again)), lesson_for).values()
    found = run("Scoring cards", _share_found, examples, labels, [page[CARDS_AGAIN] for page in second])

    shares = {CARDS: found} | {name: list[float]() for name in (*CONTENTS, NEXT_PAGE)}
    for example, page, rankings in zip(examples, graded, first, strict=True):
        for name in (name for name in rankings if name != CARDS and _is_scored(example)):
            shares[name].append(_share_right(name, rankings[name], page[Step.LISTING, name].right))
    return {name: round(float(np.nanmean(of_pages)), 3) for name, of_pages in shares.items()}


def _is_scored(example: Example) -> bool:
    return not (example.is_made_up or example.is_copy)


def _graded(example: Example, label: Label) -> dict[Key, Graded]:
    tree = example.tree()
    cards, items = Cards(tree), _labelled_cards(tree, label)
    nodes, truths = np.array(list(items), dtype=np.intp), list(items.values())
    weight = _CARDS_OF_A_PAGE / max(_CARDS_OF_A_PAGE, len(label["items"]))
    # Generated pages teach the next page alone: their cards are too plain.
    right = np.full(len(cards.nodes), IGNORED, np.int8) if example.is_made_up else _grade_cards(tree, cards, items)
    graded = {CARDS: Graded(cards.shortlist, right, weight)}
    for name, find in CONTENTS.items() if items and not example.is_made_up else ():
        shortlist = find(tree, nodes)
        of_cards = zip(shortlist.candidates, shortlist.contest_numbers, strict=True)
        graded[name] = Graded(
            shortlist, np.array([_grade(name, one.value, truths[card]) for one, card in of_cards], float), weight
        )
    if NEXT_PAGE in label:
        controls = next_page_shortlist(tree, nodes)
        graded[NEXT_PAGE] = Graded(controls, _grade_controls(tree, controls, label[NEXT_PAGE]))
    return {(Step.LISTING, name): one for name, one in graded.items()}


def _graded_again(example: Example, graded: Mapping[Key, Graded], first: Ranking) -> dict[Key, Graded]:
    shortlist = Cards(example.tree()).second_round(first)
    return {(Step.LISTING, CARDS_AGAIN): graded[Step.LISTING, CARDS]._replace(shortlist=shortlist)}


def _labelled_cards(tree: RenderTree, label: Label) -> dict[int, Label]:
    """By element, in the page's order."""
    found = {find_xpath(tree, item["xpath"]): item for item in label["items"]}
    return {node: found[node] for node in sorted(filter(None, found))}


def _grade_cards(tree: RenderTree, cards: Cards, items: Mapping[int, Label]) -> NDArray[np.int8]:
    """A part of a card that has its address and most of its text would serve too, so it is neither right nor wrong."""
    flow, grades = Flow.of(tree), np.full(len(cards.nodes), WRONG, dtype=np.int8)
    length = flow.lengths[cards.nodes]
    for card in items:
        card_length = flow.stop[card] - flow.start[card]
        is_inside = (card <= cards.nodes) & (cards.nodes < tree.end[card])
        is_around = (cards.nodes < card) & (card < tree.end[cards.nodes])
        grades[(is_inside & (length > card_length / 2)) | (is_around & (length < 1.3 * card_length))] = IGNORED
        grades[np.flatnonzero((is_inside | is_around) & (length == card_length))[:1]] = RIGHT
    return grades


def _grade(name: str, value: Any, item: Label) -> float:
    if name == "url":
        return _address(value) in map(_address, item["urls"])
    if name not in item:
        return IGNORED
    values = item[name]["values"] if item[name] else []
    return value in map(Decimal, values) if name == "price" else plain(value) in map(plain, values)


def _grade_controls(tree: RenderTree, controls: Shortlist, truth: Label | None) -> NDArray[np.float64]:
    labelled = [node for path in (truth["xpaths"] if truth else ()) if (node := find_xpath(tree, path))]
    addresses = set(map(_address, truth["values"] if truth else ()))
    right = [
        any(tree.contains(outer, node) for outer in labelled) or _address(address or "") in addresses
        for node, address in ((control.place[0], control.value) for control in controls.candidates)
    ]
    return np.array(right, dtype=float)


def _address(address: str) -> str:
    return unquote(address.partition("#")[0])


def _share_found(example: Example, label: Label, ranking: Ranking) -> float:
    """F1 of the cards, where one is right if it links to a labelled item."""
    if not (label["items"] and _is_scored(example)):
        return np.nan
    tree = example.tree()
    cards, wanted = Cards(tree), {_address(item["urls"][0]) for item in label["items"]}
    found = set()
    for card in cards.likely(ranking):
        addresses = [_address(link_addresses(tree)[link]) for link in cards.links_in(card)]
        found.add(next((address for address in addresses if address in wanted), addresses[0]))
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def _share_right(name: str, ranking: Ranking, grades: NDArray[Any]) -> float:
    right_values: dict[int, list[Any]] = defaultdict(list)
    for card, one, grade in zip(
        ranking.shortlist.contest_numbers.tolist(), ranking.shortlist.candidates, grades, strict=True
    ):
        if grade != IGNORED:
            right_values[card] += [one.value] if grade == RIGHT else []
    chosen = chosen_contents(name, ranking)
    hits = [chosen[card].value in values if card in chosen else not values for card, values in right_values.items()]
    return float(np.mean(hits)) if hits else np.nan
