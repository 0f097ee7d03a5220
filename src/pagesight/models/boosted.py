"""The default model: a ranker for each step of each field. It needs no PyTorch."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pagesight.fields.assembly import assemble
from pagesight.fields.displayed import DisplayedPool
from pagesight.fields.facts import fact_shortlist
from pagesight.fields.lists import ListPool
from pagesight.fields.page_type import QUESTIONS, WANTED, Overview, overview_of, page_shortlist
from pagesight.fields.product.declaration import product_field
from pagesight.fields.product.price import favouring_the_freer
from pagesight.fields.relations import both_rounds, second_round
from pagesight.fields.taught.field import Taught, TaughtPool
from pagesight.fields.types.value_type import Search
from pagesight.models.protocol import Evidence, ModelCard, Prediction
from pagesight.models.weights_file import WEIGHTS, Key, Step, Weights, save_weights
from pagesight.page import RenderTree
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.chances import logistic
from pagesight.ranking.decoders import one_of
from pagesight.ranking.ranker import WORDS, Ranker, Ranking, Shortlister, pruned
from pagesight.ranking.table import Table
from pagesight.values import FieldType, Reading


@dataclass
class BoostedModel:
    card: ModelCard
    rankers: dict[Key, Ranker] = field(default_factory=dict)
    pruners: dict[Key, Shortlister] = field(default_factory=dict)  # pointed fields of one type share theirs
    taught: dict[str, Taught] = field(default_factory=dict)  # the fields that are no product's

    def predict(self, tree: RenderTree, unwanted: Collection[str] = ()) -> Prediction:
        overview = overview_of(tree)
        pointed = self._pointed(tree, overview, set(unwanted) - set(self.landmarks))
        page = page_shortlist({name: pointed[name] for name in self.landmarks}, overview)
        asked = (question for question in QUESTIONS if (Step.PAGE, question) in self.rankers)
        found = prediction(pointed, {question: self.rankers[Step.PAGE, question](page) for question in asked})
        return replace(found, candidates={name: found.candidates.get(name, []) for name in self.card.fields})

    def rank_fact(self, name: str, subject: Subject) -> Ranking:
        find = product_field(name).candidates
        return self.rankers[Step.FACT, name](fact_shortlist(find(subject) if find else []))

    def gather(self, name: str, tree: RenderTree, readings: Mapping[str, Reading]) -> Candidate | None:
        """A list or a long text, beside the values that have been pointed at."""
        if not (pool := self.list_pool(name, tree, readings)).members:
            return None
        containers = self.rankers[Step.CONTAINERS, name](pool)
        return assemble(pool, self.rankers[Step.MEMBERS, name](pool.likely_members(containers)))

    def pointed_pools(self, tree: RenderTree, skipped: Collection[str] = ()) -> dict[str, DisplayedPool]:
        longest_text = self.card.settings["longest_text"]
        by_type: dict[FieldType, DisplayedPool] = {}
        pools: dict[str, DisplayedPool] = {}
        for name, kind in self.card.fields.items():
            if name in skipped:
                continue
            if name in self.taught:
                pools[name] = TaughtPool.for_field(tree, kind, longest_text, self.taught[name])
                continue
            if kind not in by_type:
                pool = DisplayedPool.of(tree, kind, Search(longest_text))
                if kind == FieldType.IMAGE and not self.card.settings.get("joins_picture_sizes", True):
                    pool = replace(pool, joins_copies=False)
                by_type[kind] = pruned(pool, self.pruners.get((Step.FIRST, kind)))
            pools[name] = by_type[kind]
        return pools

    def list_pool(self, name: str, tree: RenderTree, readings: Mapping[str, Reading]) -> ListPool:
        # A former price and the shop's cart say nothing of where a product's parts are.
        fields = (field for field in self.card.fields if self.card.schema[field].role not in ("regular_price", "cart"))
        anchors = tuple((field, readings[field].node if field in readings else None) for field in fields)
        exemplars = self.taught[name].exemplars if name in self.taught else None
        pool = ListPool(tree, self.card.schema[name].type, anchors, exemplars)
        return pruned(pool, self.pruners.get((Step.CONTAINERS, name)))

    def evidence(self, tree: RenderTree) -> dict[str, list[list[Evidence]]]:
        """For each field's candidates, in the order of `predict`: what moved its score, the weightiest first."""
        pointed = self._pointed(tree, overview_of(tree))
        return {
            name: [
                weighed(ranking.inputs, row, self._moves(name, ranking.inputs, row)) for row in one_of(ranking).places
            ]
            for name, ranking in pointed.items()
        }

    def fact_evidence(self, name: str, ranking: Ranking, row: int) -> list[Evidence]:
        return weighed(ranking.inputs, row, self.rankers[Step.FACT, name].forest.contributions(ranking.inputs, row))

    def settled(self, first: Mapping[str, Ranking], second: Mapping[str, Ranking]) -> dict[str, Ranking]:
        """Each pointed field's ranking, from those of the two rounds."""
        rankings = both_rounds(first, second)
        # An earlier model's page types count on its prices' scores as they were.
        if self.card.schema.has_role("price") and "price" in rankings and self.card.settings["feature_version"] >= 5:
            rankings["price"] = favouring_the_freer(rankings["price"])
        return rankings

    def save_weights(self, folder: Path) -> None:
        save_weights(Weights(self.rankers, self.pruners, self.taught), folder / WEIGHTS)

    @property
    def landmarks(self) -> list[str]:
        """The fields from whose choices the second round and the page's type measure."""
        return self.card.settings.get("landmarks", list(self.card.fields))

    def _pointed(self, tree: RenderTree, overview: Overview, skipped: Collection[str] = ()) -> dict[str, Ranking]:
        first = {name: self.rankers[Step.FIRST, name](pool) for name, pool in self.pointed_pools(tree, skipped).items()}
        again = second_round(first, overview.outline, self.landmarks)
        return self.settled(first, {name: self.rankers[Step.SECOND, name](one) for name, one in again.items()})

    def _moves(self, name: str, inputs: Table, row: int) -> Any:
        moved = (
            sum(self.rankers[step, name].forest.contributions(inputs, row) for step in (Step.FIRST, Step.SECOND)) / 2
        )
        linear = self.taught[name].linear if name in self.taught else None
        return moved + linear.contributions(inputs, row) if linear else moved


def prediction(pointed: Mapping[str, Ranking], of_page: Mapping[str, Ranking]) -> Prediction:
    chances = {question: float(logistic(ranking.scores[0])) for question, ranking in of_page.items()}
    candidates = {name: one_of(ranking).candidates for name, ranking in pointed.items()}
    return Prediction(candidates, chances.pop(WANTED, None), other_types=chances)


def weighed(inputs: Table, row: int, moves: Any) -> list[Evidence]:
    """Features that a reader could not tell apart are summed."""
    reasons, summed = [], defaultdict[str, float](float)
    for column, value, weight in zip(inputs.columns, inputs.rows[row].tolist(), moves.tolist(), strict=True):
        if " @" in column:
            summed[f"its place beside the likeliest {column.partition(' @')[2]}"] += weight
        elif column.startswith(WORDS):
            summed["its words and class names"] += weight
        elif not column.startswith(("first score", "first chance")):  # these only repeat the first round's verdict
            reasons.append(Evidence(column, value, weight))
    reasons += (Evidence(name, None, weight) for name, weight in summed.items())
    return sorted(reasons, key=lambda reason: -abs(reason.weight))
