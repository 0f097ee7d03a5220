"""Features of how the fields' choices stand to each other. A name that ends in `@price` is about that field's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.models.boosted.shortlist import Shortlists
from pagesight.models.forest import Table
from pagesight.models.ranking import best_first, by_answer, probabilities, standing

# What the decision about the page sees of each field's choice.
_TELLING = (
    *("in a card", "in a linked card", "leads away", "repeats", "top", "area", "h1", "text 2 up", "text 4 up", "words"),
    *("digits", "ends a sentence", "title precision", "title recall", "heading recall", "declared", "copies", "form"),
    *("declared name precision", "pictures with this text", "copies in any size", "product above", "listing above"),
)
_CHOICE_FEATURES = ("in a chosen tile", "in the chosen option")
_NEAR = 200  # characters
_CLOSENESS = ("steps up", "elements around both", "text after", "distance")


def contrasts(lists: Shortlists) -> Table:
    """Whether a candidate is in a chosen option beside another in an unchosen one, or the other way round.

    Tabs and slides are chosen too, so that says much more than either state alone. (fields, LENGTH, columns)
    """
    states = np.zeros(lists.present.shape)
    for row, table in enumerate(lists.features):
        states[row] = np.sign(table.rows[:, [table.columns.index(name) for name in _CHOICE_FEATURES]].sum(axis=1))
    starts = lists.spans[..., 0]
    is_near = np.abs(starts[..., :, None] - starts[..., None, :]) < _NEAR
    are_rivals = is_near & (lists.groups[..., :, None] != lists.groups[..., None, :])
    has_opposite = (are_rivals & (states[..., :, None] * states[..., None, :] < 0)).any(axis=-1)
    return Table.of({"chosen among options": states * has_opposite})


def relations(lists: Shortlists, scores: NDArray[Any]) -> Table:
    """Where each candidate stands in relation to the last round's choice for every field. (fields, LENGTH, columns)"""
    chances = probabilities(scores, lists.present)
    columns = {"first chance of its answer": by_answer(chances, lists.groups)}
    for row, place in enumerate(best_first(chances, lists.groups)[:, 0]):
        related = {"chance": np.full(scores.shape, chances[row, place]), **_beside(lists, row, place)}
        columns |= {f"{name} @{lists.fields[row]}": column for name, column in related.items()}
    return standing("first", scores, lists.present).beside(Table.of(columns))


def summary(lists: Shortlists, scores: NDArray[Any]) -> Table:
    """What the decision about the whole page sees: how clear each field's choice is, and where the choices stand."""
    chances = probabilities(scores, lists.present)
    best = np.arange(len(scores)), best_first(chances, lists.groups)[:, 0]
    by_field = {
        "score": np.where(lists.present, scores, -20)[best],
        "chance": by_answer(chances, lists.groups)[best],
        "font size": lists.font_sizes[best],
        "width": lists.boxes[best][:, 2],
        **dict(zip(lists.telling.columns, lists.telling.rows[best].T, strict=True)),
    }
    columns = {
        f"{measure} @{name}": value
        for measure, values in by_field.items()
        for name, value in zip(lists.fields, values, strict=True)
    }
    around = _beside(lists, 0, best[1][0]) if lists.fields else {}  # the first field, which is the page's subject
    for row, name in enumerate(lists.fields):
        features = dict(zip(lists.features[row].columns, lists.features[row].rows[best[1][row]], strict=True))
        columns |= {f"{feature} @{name}": features[feature] for feature in _TELLING if feature in features}
        columns |= {f"{relation} the first @{name}": around[relation][best][row] for relation in _CLOSENESS}
    return Table.of(columns).beside(lists.page_features)


def _beside(lists: Shortlists, row: int, place: int) -> dict[str, Any]:
    chain = [anchor := int(lists.nodes[row, place])]
    while chain[-1]:
        chain.append(int(lists.parent[chain[-1]]))
    steps = ((chain <= lists.nodes[..., None]) & (lists.nodes[..., None] < lists.end[chain])).argmax(axis=-1)
    shared = np.array(chain)[steps]
    box, corners, sizes = lists.boxes[row, place], lists.boxes[..., :2], lists.boxes[..., 2:]
    gaps = np.maximum(corners - box[:2] - box[2:], box[:2] - corners - sizes).clip(0)
    amount, unknown = lists.amounts[row, place], np.full(steps.shape, -1)
    return {
        "steps up": steps,
        "steps up against the fewest": steps - np.where(lists.present, steps, 99).min(axis=-1, keepdims=True),
        "steps down": lists.depth[lists.nodes] - lists.depth[shared],
        "elements around both": lists.shown_before[lists.end[shared] - 1] - lists.shown_before[shared],
        "elements after": lists.shown_before[lists.nodes] - lists.shown_before[anchor],
        "text after": lists.spans[..., 0] - lists.spans[row, place, 0],
        "below": lists.boxes[..., 1] - box[1],
        "gap beside": gaps[..., 0],
        "distance": np.hypot(gaps[..., 0], gaps[..., 1]),
        "amount against": lists.amounts / amount if amount else unknown,
        "font size against": lists.font_sizes - lists.font_sizes[row, place] if amount else unknown,
    }
