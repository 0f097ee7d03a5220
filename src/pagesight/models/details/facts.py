"""A product's single facts, each chosen among its options and "none of these"."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.options import Option
from pagesight.models.details.assembly import Scored
from pagesight.models.forest import WORD_SCORE, Scorer, Table
from pagesight.models.lexicon import hashed
from pagesight.models.protocol import Evidence
from pagesight.models.ranking import probabilities
from pagesight.products.availability import availability_options
from pagesight.products.brands import brand_options
from pagesight.products.currency import currency_options
from pagesight.products.identifiers import barcode_options, code_options
from pagesight.products.ratings import rating_options, review_count_options
from pagesight.products.subject import Subject

OPTIONS: dict[str, Callable[[Subject], list[Option]]] = {  # by role
    "currency": currency_options,
    "availability": availability_options,
    "sku": code_options,
    "gtin": barcode_options,
    "brand": brand_options,
    "mpn": code_options,
    "rating": rating_options,
    "review_count": review_count_options,
}
# An option's chance against that of "none". Most products are in one state or the other, whether or not a page says so.
_NEEDED = {"availability": 0.5}


def rank(scorer: Scorer, options: Sequence[Option]) -> list[Scored]:
    """The likeliest first."""
    return ranked(options, scorer(*inputs(options, scorer.forest.columns)))


def ranked(options: Sequence[Option], scores: NDArray[np.float32]) -> list[Scored]:
    return sorted(map(Scored, options, probabilities(scores).tolist()), key=lambda scored: -scored.score)


def choose(role: str, ranking: Sequence[Scored]) -> Scored | None:
    """The likeliest option, unless "none of these" is likelier."""
    chance_of_none = 1 - sum(scored.score for scored in ranking)
    return ranking[0] if ranking and ranking[0].score >= chance_of_none * _NEEDED.get(role, 1) else None


def evidence(scorer: Scorer, option: Option) -> list[Evidence]:
    """What moved an option's score, the weightiest first."""
    row = scorer.inputs(*inputs([option], scorer.forest.columns)).take(0)
    weighed = map(Evidence, row.columns, row.rows.tolist(), scorer.forest.contributions(row).tolist())
    return sorted(weighed, key=lambda reason: -abs(reason.weight))


def inputs(options: Sequence[Option], columns: Sequence[str]) -> tuple[Table, list[NDArray[np.uint32]]]:
    names = tuple(name for name in columns if name != WORD_SCORE)
    rows = np.array([[option.features.get(name, 0) for name in names] for option in options], dtype=np.float32)
    return Table(names, rows.reshape(len(options), len(names))), [hashed(option.words) for option in options]
