"""What each page's prediction by folds that never saw its shop says of the model: its scores and its calibration."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from pagesight.models.protocol import ModelCard, Prediction
from pagesight.products.declared_details import marked_pictures
from pagesight.ranking.calibration import EVEN, from_markup, view_of
from pagesight.reading.answers import answer, page_type
from pagesight.record.keys import PageType
from pagesight.training.calibration import Trial, calibrate
from pagesight.training.datasets import scoring
from pagesight.training.datasets.cache import View
from pagesight.training.datasets.labels import Truth
from pagesight.training.examples import Example
from pagesight.training.runs import Run
from pagesight.values.pictures import picture_key


class Outcome(NamedTuple):
    example: Example
    counts: dict[str, scoring.Counts]
    trials: list[Trial]
    found: dict[str, str]


def cross_validate(
    run: Run, card: ModelCard, examples: Sequence[Example], predictions: Sequence[Prediction]
) -> list[Outcome]:
    chosen = [pair for pair in zip(examples, predictions, strict=True) if is_scored(pair[0])]
    outcomes: list[Outcome] = run("Scoring", partial(_outcome, card), *zip(*chosen, strict=True))
    record_outcomes(card, outcomes)
    if page_types := _page_types(card, chosen):
        card.settings["page_types"] = page_types
    return outcomes


def _page_types(card: ModelCard, pages: Iterable[tuple[Example, Prediction]]) -> dict[str, dict[str, int]]:
    """For each type that real pages have, how many of them were taken for each type."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example, predicted in pages:
        labelled = PageType.PRODUCT.value if example.page.is_wanted else example.page.page_type
        if labelled and not example.is_made_up and (found := page_type(card, predicted)):
            counts[labelled][found.value] += 1
    return {labelled: dict(found.most_common()) for labelled, found in sorted(counts.items())}


def is_scored(example: Example) -> bool:
    """A page as it was saved, and a real one also as it is read without a browser."""
    return not example.is_copy or (example.view == View.PLAIN and example.markup and not example.is_made_up)


def record_outcomes(card: ModelCard, outcomes: Sequence[Outcome]) -> None:
    """Adds to the card's scores, and calibrates it."""
    groups: dict[str, list[dict[str, scoring.Counts]]] = {}
    for page in outcomes:
        other_view = "without a browser" if page.example.view == View.PLAIN else "without markup"
        name = other_view if page.example.is_copy else page.example.page.split or "all pages"
        groups.setdefault(f"{name}, cross-validated by site", []).append(page.counts)
    for name, counts in groups.items():
        report, earlier = scoring.report(scoring.total(counts)), card.scores.get(name, {})
        card.scores[name] = earlier | report | earlier
    calibrate(card, (trial for page in outcomes if not page.example.is_made_up for trial in page.trials))


def _outcome(card: ModelCard, example: Example, predicted: Prediction) -> Outcome:
    tree = example.tree()
    fields, _, warnings = answer(tree, card, predicted, raw=True)
    counts, disputed = scoring.score_page(example.page, fields, card.fields), [warning.field for warning in warnings]
    trials = [
        Trial(name, view_of(tree), field.confidence, bool(counts[name].hits), name in disputed)
        for name, field in fields.items()
        if field and name in counts
    ]
    shown = (example.page.fields.get("image") or Truth()).values
    if card.schema.has_role("image") and shown and (marked := marked_pictures(tree)):
        trials.append(
            Trial(from_markup("image"), view_of(tree), EVEN, picture_key(marked[0]) in map(picture_key, shown))
        )
    return Outcome(example, counts, trials, {name: str(field.value) for name, field in fields.items() if field})
