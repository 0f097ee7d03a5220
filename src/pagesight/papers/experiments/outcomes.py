"""A model's outcome on each labelled page, by two measures, and intervals for their means."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pagesight.models.protocol import Model
from pagesight.page import RenderTree
from pagesight.page.address import find_xpath
from pagesight.papers.experiments.entity_scores import precision_recall_f1, tally_page
from pagesight.reading.answers import answer
from pagesight.training.datasets.labels import LabelledPage
from pagesight.training.datasets.scoring import score_page

_RESAMPLES = 2000

Outcome = dict[str, Any]  # the page's shop and kind, and by measure and field whether it was right


def outcome(model: Model, page: LabelledPage, tree: RenderTree) -> Outcome:
    """`accuracy` is of the value given, or of rightly giving none.

    `exact` is the WIERT paper's predictive accuracy: the top-scoring node is the labelled node itself. It is over all
    product pages, so one that lacks the field counts as a miss.
    """
    prediction, kinds = model.predict(tree), model.card.fields
    counts = score_page(page, answer(tree, model.card, prediction).fields, kinds)
    exact = {}
    for name, truth in page.fields.items():
        if name in kinds and page.is_wanted:
            labelled = [find_xpath(tree, path) for path in (truth.xpaths if truth else ())]
            exact[name] = any(tree.element_of(top.node or 0) in labelled for top in prediction.candidates[name][:1])
    return {
        "shop": page.shop,
        "kind": page.kind,
        "accuracy": {name: bool(counts[name].right) for name in kinds if name in counts},
        "exact": exact,
        "language": page.language,
        **({} if prediction.entities is None else tally_page(page, tree, prediction.entities, kinds)),
    }


class Bootstrap:
    """Means over pages, with whole shops drawn again, since a shop's pages succeed and fail together.

    Every model meets the same draws, so that differences between models are paired.
    """

    def __init__(self, shops: Sequence[str]):
        self._shops = {shop: index for index, shop in enumerate(sorted(set(shops)))}
        count = len(self._shops)
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
        self._draws = np.vstack([np.ones(count), draws])  # the first is the sample itself

    def means(self, outcomes: Sequence[Outcome], measure: str, fields: Sequence[str]) -> dict[str, Any]:
        """For each field that was scored, and as `mean` over them: the figure, followed by its resamples."""
        found = {}
        for name in fields:
            scored = [(self._shops[page["shop"]], page[measure][name]) for page in outcomes if name in page[measure]]
            if scored:
                shops, right = np.array(scored).T
                hits, pages = (self._draws @ np.bincount(shops, weights, len(self._shops)) for weights in (right, None))
                found[name] = hits / np.where(pages, pages, np.nan)
        return found | {"mean": np.mean(list(found.values()), axis=0)} if found else {}

    def entity_scores(self, outcomes: Sequence[Outcome], unit: str, fields: Sequence[str]) -> dict[str, Any]:
        """Precision, recall and F1 over all entities of these fields: each figure, followed by its resamples."""
        tallies = np.zeros((len(self._shops), 3))
        for page in outcomes:
            for name in page[unit].keys() & set(fields):
                tallies[self._shops[page["shop"]]] += page[unit][name]
        return precision_recall_f1(self._draws @ tallies)


def interval(resampled: Any) -> Mapping[str, float]:
    """The figure with its 95% percentile interval."""
    low, high = np.nanpercentile(resampled[1:], (2.5, 97.5))
    return {"value": round(float(resampled[0]), 4), "low": round(float(low), 4), "high": round(float(high), 4)}
