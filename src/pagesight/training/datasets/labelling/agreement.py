"""Which of the elements that show a value is meant, by what the other pages agree on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pagesight.fields.taught.exemplars import Exemplars
from pagesight.fields.taught.views import Views

_ROUNDS = 3
_SHARPNESS = 2.0  # of the step from a likeness to a chance
_NEARLY = 0.25  # of the likeliest copy's chance, from which another is kept too
_MOST_PAGES = 300  # that vote


def agreed_copies(name: str, pages: Sequence[Views]) -> list[list[int]]:
    """For each page, places among its copies, the likeliest first.

    Each copy votes with its chance of being meant, which then follows its likeness to the field's name and to the
    copies of the other pages.
    """
    chances, voters = [np.full(len(page.lengths), 1 / len(page.lengths)) for page in pages], pages[:_MOST_PAGES]
    for _ in range(_ROUNDS if pages else 0):
        exemplars = replace(
            Exemplars.none(name),
            vectors=np.concatenate([page.vectors for page in voters]),
            lengths=np.concatenate([page.lengths for page in voters]),
            shares=np.concatenate(chances[: len(voters)]),
            origins=np.repeat(np.arange(len(voters)), [len(page.lengths) for page in voters]),
            usual=np.concatenate([page.vectors for page in voters]).mean(axis=0) / 2,
        )
        for origin, page in enumerate(pages):
            if len(page.lengths) > 1:
                columns = exemplars.without(origin).likeness(page)
                likeness = sum(column for title, column in columns.items() if "nearest" not in title)
                odds = np.exp(_SHARPNESS * (likeness - np.max(likeness)))
                chances[origin] = odds / odds.sum()
    return [[place for place in np.argsort(-page).tolist() if page[place] >= _NEARLY * page.max()] for page in chances]
