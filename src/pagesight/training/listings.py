"""Learning a listing's cards, their contents and its next page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.models.forest import Scorer, Table
from pagesight.models.listings.cards import Cards
from pagesight.models.listings.contents import CONTENTS
from pagesight.models.listings.model import NEXT_PAGE, ListingModel, choices, likely_cards
from pagesight.models.listings.options import Options
from pagesight.models.listings.paging import next_options
from pagesight.training.examples import Example
from pagesight.training.fitting import RANKER, Sample, fit_forest, fit_scorer
from pagesight.training.losses import IGNORED, RIGHT, WRONG, Grades
from pagesight.training.runs import Run, sample_of
from pagesight.tree import Flow, RenderTree
from pagesight.tree.address import find_xpath
from pagesight.values import plain
from pagesight.values.links import link_addresses

Label = Mapping[str, Any]  # a page's `items`, each with its `xpath`, `urls`, `name` and `price`; and its `next_page`

_SETTINGS = RANKER | {"num_iterations": 120, "num_leaves": 12, "min_sum_hessian_in_leaf": 0.3, "feature_fraction": 0.2}
_CARDS_OF_A_PAGE = 8  # however long a list is, it counts as this many cards


class Graded(NamedTuple):
    options: Options
    right: NDArray[np.float64]


class _Page(NamedTuple):
    cards: Table
    words: list[NDArray[np.uint32]]
    right: NDArray[np.int8]
    choosing: dict[str, Graded]


def train_listings(
    run: Run, examples: Sequence[Example], labels: Sequence[Label]
) -> tuple[ListingModel, dict[str, float]]:
    """Also gives how each step fares on unseen shops, given that the step before it was right."""
    sample, pages = sample_of(examples, seed=0), run("Finding cards", _describe, examples, labels)
    sizes = [len(page.right) for page in pages]
    weights = [_CARDS_OF_A_PAGE / max(_CARDS_OF_A_PAGE, len(label["items"])) for label in labels]
    right = np.concatenate([page.right for page in pages])
    grades = Grades(np.repeat(np.arange(len(pages)), sizes), right, False, np.repeat(weights, sizes))

    table, words = Table.joined([page.cards for page in pages]), [found for page in pages for found in page.words]
    first_round, first = fit_scorer(table, words, grades, sample, _SETTINGS)
    tables = run("Comparing cards", _with_verdicts, examples, np.split(first, np.cumsum(sizes)[:-1]))
    second_round, second = fit_forest(Table.joined(tables), grades, sample, _SETTINGS)
    found = run("Scoring cards", _share_found, examples, labels, np.split(second, np.cumsum(sizes)[:-1]))

    is_real = np.array([not example.is_made_up for example in examples])
    names = (*CONTENTS, NEXT_PAGE)
    graded = [
        {index: page.choosing[name] for index, page in enumerate(pages) if name in page.choosing} for name in names
    ]
    scorers, accuracies = zip(*run("Choosing", partial(_fit_chooser, sample, is_real), names, graded), strict=True)
    scores = {"cards": float(np.nanmean(found)), **dict(zip(names, accuracies, strict=True))}
    return ListingModel(first_round, second_round, dict(zip(names, scorers, strict=True))), scores


def _describe(example: Example, label: Label) -> _Page:
    tree = example.tree()
    cards, items = Cards(tree), _labelled_cards(tree, label)
    nodes, choosing = np.array(list(items), dtype=np.intp), {}
    for name, find_options in CONTENTS.items() if items and not example.is_made_up else ():
        options, truths = find_options(tree, nodes), list(items.values())
        grades = [_grade(name, value, truths[card]) for value, card in zip(options.values, options.card, strict=True)]
        choosing[name] = Graded(options, np.array(grades, dtype=float))
    if NEXT_PAGE in label:
        options = next_options(tree, nodes)
        choosing[NEXT_PAGE] = Graded(options, _grade_controls(tree, options, label[NEXT_PAGE]))
    # Generated pages teach the next page alone: their cards are too plain.
    right = np.full(len(cards.nodes), IGNORED, np.int8) if example.is_made_up else _grade_cards(tree, cards, items)
    return _Page(cards.table, cards.words, right, choosing)


def _labelled_cards(tree: RenderTree, label: Label) -> dict[int, Label]:
    """By element, in the page's order."""
    found = {find_xpath(tree, item["xpath"]): item for item in label["items"]}
    return {node: found[node] for node in sorted(filter(None, found))}


def _grade_cards(tree: RenderTree, cards: Cards, items: Mapping[int, Label]) -> NDArray[np.int8]:
    """A part of a card that has its address and most of its text would serve too, so it is neither right nor wrong."""
    flow, grades = Flow.of(tree), np.full(len(cards.nodes), WRONG, dtype=np.int8)
    length = np.array(flow.stop)[cards.nodes] - np.array(flow.start)[cards.nodes]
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


def _grade_controls(tree: RenderTree, options: Options, truth: Label | None) -> NDArray[np.float64]:
    labelled = [node for path in (truth["xpaths"] if truth else ()) if (node := find_xpath(tree, path))]
    addresses = set(map(_address, truth["values"] if truth else ()))
    right = [
        any(tree.contains(outer, node) for outer in labelled) or _address(address or "") in addresses
        for node, address in zip(options.candidates.nodes.tolist(), options.values, strict=True)
    ]
    return np.array(right, dtype=float)


def _address(address: str) -> str:
    return unquote(address.partition("#")[0])


def _with_verdicts(example: Example, scores: NDArray[Any]) -> Table:
    return Cards(example.tree()).with_verdicts(scores)


def _share_found(example: Example, label: Label, scores: NDArray[Any]) -> float:
    """F1 of the cards, where one is right if it links to a labelled item."""
    if not label["items"] or example.is_made_up:
        return np.nan
    tree = example.tree()
    cards, wanted = Cards(tree), {_address(item["urls"][0]) for item in label["items"]}
    found = set()
    for card in likely_cards(tree, cards, scores):
        addresses = [_address(link_addresses(tree)[link]) for link in cards.links_in(card)]
        found.add(next((address for address in addresses if address in wanted), addresses[0]))
    return 2 * len(found & wanted) / (len(found) + len(wanted))


def _fit_chooser(
    sample: Sample, is_real: NDArray[np.bool_], name: str, pages: Mapping[int, Graded]
) -> tuple[Scorer, float]:
    """Rivals are the options of one card, so here each card stands where other learners have a page."""
    counts = [int(page.options.card.max(initial=0)) + 1 for page in pages.values()]
    page_of_card, firsts = np.repeat(list(pages), counts), np.cumsum([0, *counts])
    shares = np.repeat(
        [1 if name == NEXT_PAGE else _CARDS_OF_A_PAGE / max(_CARDS_OF_A_PAGE, n) for n in counts], counts
    )
    by_card = Sample(sample.shop[page_of_card], sample.fold[page_of_card], sample.weight[page_of_card] * shares, 0)
    card = np.concatenate([page.options.card + first for page, first in zip(pages.values(), firsts, strict=False)])
    grades = Grades(card, np.concatenate([page.right for page in pages.values()]))

    table = Table.joined([page.options.table for page in pages.values()])
    words = [found for page in pages.values() for found in page.options.words]
    scorer, scores = fit_scorer(table, words, grades, by_card, _SETTINGS)
    by_page = np.split(scores, np.cumsum([len(page.right) for page in pages.values()])[:-1])
    accuracies = np.array(list(map(partial(_share_right, name), pages.values(), by_page)))
    return scorer, float(np.nanmean(accuracies[is_real[list(pages)]]))


def _share_right(name: str, page: Graded, scores: NDArray[Any]) -> float:
    right_values: dict[int, list[Any]] = defaultdict(list)
    for card, value, grade in zip(page.options.card.tolist(), page.options.values, page.right, strict=True):
        if grade != IGNORED:
            right_values[card] += [value] if grade == RIGHT else []
    chosen = choices(name, page.options, scores)
    hits = [chosen[card].value in values if card in chosen else not values for card, values in right_values.items()]
    return float(np.mean(hits)) if hits else np.nan
