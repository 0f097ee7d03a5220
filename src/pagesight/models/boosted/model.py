"""Shortlist, weigh the words, rank, rank again beside the other fields' choices, and tell the page's type."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pagesight.common.errors import PagesightError
from pagesight.models.boosted import version_1
from pagesight.models.boosted.features import FEATURE_VERSION
from pagesight.models.boosted.relations import contrasts, relations, summary
from pagesight.models.boosted.shortlist import LENGTH, Shortlists, make_shortlists
from pagesight.models.forest import Forest, Scorer, Table, WordWeights
from pagesight.models.parts import load_parts, save_parts, scorer_in
from pagesight.models.protocol import Candidate, Evidence, ModelCard, Prediction
from pagesight.models.ranking import best_first, by_answer, logistic, probabilities, standing
from pagesight.models.store import WEIGHTS
from pagesight.models.taught.field import TaughtField
from pagesight.models.taught.linear import linear_scores
from pagesight.record.keys import PageType
from pagesight.tree import RenderTree

WANTED = "wanted"  # a page of the kind that the model reads
QUESTIONS = (WANTED, PageType.LISTING, PageType.NOT_FOUND)  # the last two are asked of a page that is not wanted

_STAGES = ("shortlisters", "words", "first_round", "second_round", "page")


@dataclass
class BoostedModel:
    card: ModelCard
    shortlisters: dict[str, Forest]  # by field, like the next three
    words: dict[str, WordWeights]
    first_round: dict[str, Forest]
    second_round: dict[str, Forest]
    page: dict[str, Scorer]  # by question about the whole page; empty if training saw no page of another kind
    taught: dict[str, TaughtField]  # the fields that are no product's

    def predict(self, tree: RenderTree) -> Prediction:
        lists, scores, _ = self._rank(tree)
        described = summary(lists, scores).take(None)
        log_odds = {question: scorer(described, [lists.page_words])[0] for question, scorer in self.page.items()}
        return prediction(lists, scores, log_odds)

    def evidence(self, tree: RenderTree) -> dict[str, list[list[Evidence]]]:
        """For each field's candidates, in the order of `predict`: what moved its score, the weightiest first."""
        lists, scores, tables = self._rank(tree)
        order = best_first(probabilities(scores, lists.present), lists.groups)
        return {
            name: [self._weigh(name, tables[row].take(place)) for place in order[row] if lists.present[row, place]]
            for row, name in enumerate(lists.fields)
        }

    def save_weights(self, folder: Path) -> None:
        parts = {f"{stage}.{name}": part for stage in _STAGES for name, part in getattr(self, stage).items()}
        parts |= {f"{key}.{name}": part for name, field in self.taught.items() for key, part in vars(field).items()}
        save_parts(parts, folder / WEIGHTS)

    def _rank(self, tree: RenderTree) -> tuple[Shortlists, Any, list[Table]]:
        """With each field's input to the second round, which holds that of the first."""
        lists = make_shortlists(tree, self.card, self.shortlisters, self.taught)
        by_words = np.reshape(
            [self.words[name](lists.words[row]) for row, name in enumerate(lists.fields)],
            lists.present.shape,
        )
        worded = standing("words'", by_words, lists.present).beside(contrasts(lists))
        tables = [features.beside(worded.take(row)) for row, features in enumerate(lists.features)]
        first = _scores(self.first_round, tables)
        related = relations(lists, first)
        tables = [table.beside(related.take(row)) for row, table in enumerate(tables)]
        second = _scores(self.second_round, tables)
        return lists, (first + second) / 2, tables

    def _weigh(self, field: str, row: Table) -> list[Evidence]:
        moved = (self.first_round[field].contributions(row) + self.second_round[field].contributions(row)) / 2
        if field in self.taught and (linear := self.taught[field].linear):
            moved = moved + linear.contributions(row)
        weighed, summed = [], defaultdict[str, float](float)
        for column, value, weight in zip(row.columns, row.rows.tolist(), moved.tolist(), strict=True):
            if " @" in column:
                summed[f"its place beside the likeliest {column.partition(' @')[2]}"] += weight
            elif column.startswith("words' "):
                summed["its words and class names"] += weight
            elif not column.startswith("first "):  # these only repeat the first round's verdict
                weighed.append(Evidence(column, value, weight))
        weighed += (Evidence(name, None, weight) for name, weight in summed.items())
        return sorted(weighed, key=lambda evidence: -abs(evidence.weight))


def _scores(forests: dict[str, Forest], tables: list[Table]) -> Any:
    pairs = zip(forests.values(), tables, strict=True)
    return np.reshape([forest(table) + linear_scores(table) for forest, table in pairs], (-1, LENGTH))


def prediction(lists: Shortlists, scores: Any, page_log_odds: dict[str, Any]) -> Prediction:
    chances = probabilities(scores, lists.present)
    confidence, order = by_answer(chances, lists.groups).tolist(), best_first(chances, lists.groups)
    nodes, spans = lists.nodes.tolist(), lists.spans.tolist()
    candidates = {
        name: [
            Candidate(nodes[row][place], confidence[row][place], tuple(spans[row][place]))
            for place in order[row]
            if lists.present[row, place]
        ]
        for row, name in enumerate(lists.fields)
    }
    page_chances = {question: float(logistic(log_odds)) for question, log_odds in page_log_odds.items()}
    return Prediction(candidates, page_chances.pop(WANTED, None), other_types=page_chances)


def load(folder: Path, card: ModelCard) -> BoostedModel:
    if (version := card.settings["feature_version"]) > FEATURE_VERSION:
        raise PagesightError(f"The model in {folder} uses features of a later pagesight. Upgrade pagesight to use it.")
    parts = version_1.load_parts(folder / WEIGHTS, card.fields) if version == 1 else load_parts(folder / WEIGHTS)
    stages = {stage: {name: parts[f"{stage}.{name}"] for name in card.fields} for stage in _STAGES if stage != "page"}
    page = {
        question: scorer_in(parts, f"page.{question}") for question in QUESTIONS if f"page.{question}.forest" in parts
    }
    names = [name for name in card.fields if f"exemplars.{name}" in parts]
    taught = {name: TaughtField(parts[f"exemplars.{name}"], parts[f"linear.{name}"]) for name in names}
    return BoostedModel(card, page=page, taught=taught, **stages)
