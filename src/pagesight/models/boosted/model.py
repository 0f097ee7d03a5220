"""Sieve, weigh the words, rank, rank again beside the other fields' choices, and judge the page."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from pagesight.common.errors import PagesightError
from pagesight.common.files import write_atomically
from pagesight.models.boosted import shortlist
from pagesight.models.boosted.features import FEATURE_VERSION
from pagesight.models.boosted.forest import Forest, WordWeights
from pagesight.models.protocol import Candidate, Evidence, ModelCard, Prediction
from pagesight.models.store import WEIGHTS
from pagesight.tree import RenderTree


@dataclass
class BoostedModel:
    card: ModelCard
    sieves: dict[str, Forest]  # by field, like the next three
    words: dict[str, WordWeights]
    first_round: dict[str, Forest]
    second_round: dict[str, Forest]
    judge: Forest | None  # of the page; None if training saw no page of another kind

    def predict(self, tree: RenderTree) -> Prediction:
        lists, scores, _ = self._rank(tree)
        log_odds = self.judge(shortlist.summary(lists, scores)[None])[0] if self.judge else None
        return prediction(list(self.card.fields), lists, scores, log_odds)

    def evidence(self, tree: RenderTree) -> dict[str, list[list[Evidence]]]:
        """For each field's candidates, in the order of `predict`: what moved its score, the weightiest first."""
        lists, scores, inputs = self._rank(tree)
        order, found = shortlist.choose(shortlist.probabilities(scores, lists.present), lists.groups), dict[str, Any]()
        for row, name in enumerate(self.card.fields):
            columns, found[name] = lists.columns[row], []
            for place in order[row][lists.present[row, order[row]]]:
                own = inputs[row][place]
                moved = (self.first_round[name].contributions(own) + self.second_round[name].contributions(own)) / 2
                words, others = np.split(moved[len(columns) :], [shortlist.STANDING_COLUMNS])
                # The first of the second round's columns only repeat the first round's verdict.
                by_field = others[shortlist.STANDING_COLUMNS + 1 :].reshape(len(self.card.fields), -1).sum(axis=1)
                weighed = [*map(Evidence, columns, own.tolist(), moved.tolist())]
                weighed.append(Evidence("its words and class names", None, float(words.sum())))
                weighed += (
                    Evidence(f"its place beside the likeliest {other}", None, float(weight))
                    for other, weight in zip(self.card.fields, by_field, strict=True)
                )
                found[name].append(sorted(weighed, key=lambda evidence: -abs(evidence.weight)))
        return found

    def _rank(self, tree: RenderTree) -> tuple[shortlist.Shortlists, Any, list[Any]]:
        """With each field's input to the second round, which starts with that of the first."""
        names = list(self.card.fields)
        lists = shortlist.make_shortlists(tree, self.card, self.sieves)
        by_words = np.array([list(map(self.words[name], lists.words[row])) for row, name in enumerate(names)])
        own = list(map(np.hstack, zip(lists.features, shortlist.standing(by_words, lists.present), strict=True)))
        first = np.array([self.first_round[name](own[row]) for row, name in enumerate(names)])
        inputs = list(map(np.hstack, zip(own, shortlist.relations(lists, first), strict=True)))
        return lists, (first + [self.second_round[name](inputs[row]) for row, name in enumerate(names)]) / 2, inputs

    def save_weights(self, folder: Path) -> None:
        parts: dict[str, Any] = {"judge": self.judge} if self.judge else {}
        for stage in _STAGES:
            parts |= {f"{stage}.{row}": getattr(self, stage)[name] for row, name in enumerate(self.card.fields)}
        arrays = {
            f"{part}.{own.name}": getattr(value, own.name) for part, value in parts.items() for own in fields(value)
        }
        write_atomically(folder / WEIGHTS, safetensors.numpy.save(arrays))


_STAGES = {"sieves": Forest, "words": WordWeights, "first_round": Forest, "second_round": Forest}


def prediction(names: list[str], lists: shortlist.Shortlists, scores: Any, log_odds: float | None) -> Prediction:
    chances = shortlist.probabilities(scores, lists.present)
    confidence, order = shortlist.by_answer(chances, lists.groups), shortlist.choose(chances, lists.groups)
    candidates = {
        name: [
            Candidate(
                int(lists.nodes[row, place]), float(confidence[row, place]), tuple(lists.spans[row, place].tolist())
            )
            for place in order[row]
            if lists.present[row, place]
        ]
        for row, name in enumerate(names)
    }
    return Prediction(candidates, None if log_odds is None else float(1 / (1 + np.exp(-log_odds))))


def load(folder: Path, card: ModelCard) -> BoostedModel:
    if card.settings["feature_version"] != FEATURE_VERSION:
        raise PagesightError(f"The model in {folder} uses features of a later pagesight. Upgrade pagesight to use it.")
    parts: dict[str, dict[str, Any]] = {}
    for key, array in safetensors.numpy.load_file(folder / WEIGHTS).items():
        part, _, name = key.rpartition(".")
        parts.setdefault(part, {})[name] = array
    stages = {
        stage: {name: kind(**parts[f"{stage}.{row}"]) for row, name in enumerate(card.fields)}
        for stage, kind in _STAGES.items()
    }
    return BoostedModel(card, judge=Forest(**parts["judge"]) if "judge" in parts else None, **stages)
