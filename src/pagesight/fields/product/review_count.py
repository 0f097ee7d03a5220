"""The number of reviews. It stands beside the rating, whose module finds both."""

from pagesight.fields.facts import merge
from pagesight.fields.mentions import Mention
from pagesight.fields.product.declaration import ProductField
from pagesight.fields.product.rating import review_counts
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate

_MOST = 40


def _above_zero(subject: Subject) -> list[tuple[int, Mention]]:
    return [(count, mention) for count, mention in review_counts(subject) if count]


def _candidates(subject: Subject) -> list[Candidate]:
    found = review_counts(subject)
    options = merge(subject.tree, _above_zero(subject), subject.anchors)[:_MOST]
    for option in options:
        option.features |= {
            "count": option.value,
            "no reviews": sum(not count and mention.features.get("near the name", 0) for count, mention in found),
            "share of the largest": option.value / max(other.value for other in options),
        }
    return options


FIELD = ProductField(_candidates, _above_zero)
