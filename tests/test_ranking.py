"""The one ranker, and what its trainer does with many pages."""

from decimal import Decimal

import numpy as np
import pytest
from support import shop

from pagesight.models.protocol import Prediction
from pagesight.models.store import default_model
from pagesight.page.plain.parser import parse
from pagesight.ranking.candidates import Candidate, Shortlist
from pagesight.ranking.decoders import one_of_each
from pagesight.ranking.ranker import Ranking
from pagesight.ranking.table import Table
from pagesight.reading.answers import answer
from pagesight.sources.opening import open_source
from pagesight.training.fitting import MANY_PAGES, RANKER, STUDENT, Sample, fit_forest
from pagesight.training.losses import Grades


def tree_of(html):
    return parse(open_source(html.encode()))


def test_copies_of_an_answer_add_up_and_each_contest_has_its_own_winner():
    candidates = [Candidate(value) for value in "aabc"]
    shortlist = Shortlist(candidates, None, answers=np.array([0, 0, 1, 2]), contests=np.array([0, 0, 0, 1]))
    first, second = one_of_each(Ranking(shortlist, None, np.log([2, 3, 4, 0.25]))).values()
    assert [(one.value, round(one.score, 2)) for one in first.candidates] == [("a", 0.5), ("a", 0.5), ("b", 0.4)]
    assert (first.best().value, first.places[0], second.best(), second.best(needed=0.2).value) == ("a", 1, None, "c")


def test_a_candidate_without_a_node_can_be_the_answer():
    card = default_model().card
    embedded = Candidate(Decimal("12.50"), origin="script", score=0.9)
    prediction = Prediction({name: [embedded] if name == "price" else [] for name in card.fields}, 1)
    price = answer(tree_of(shop(price="")), card, prediction).fields["price"]
    assert (price.value, price.origin, price.xpath) == (Decimal("12.50"), "script", None)


def test_pruning_keeps_the_product_among_hundreds_of_candidates():
    cards = "".join(f'<li><a href="/p/{n}"><img src="/{n}.jpg">Spoon {n}</a> ${n}.25</li>' for n in range(100, 400))
    tree = tree_of(shop().replace("<main>", f"<nav><ul>{cards}</ul></nav><main>"))
    model = default_model()
    assert max(map(len, model.pointed_pools(tree).values())) <= 50
    fields = answer(tree, model.card, model.predict(tree)).fields
    found = [str(fields[name].value) for name in ("name", "price", "image", "add_to_cart")]
    assert found == ["Walnut Salad Bowl", "46.00", "/bowl.jpg", "Add to cart"]


@pytest.mark.parametrize(("pages", "trees"), [(MANY_PAGES, 50), (MANY_PAGES - 1, 5 * 40)])
def test_with_many_pages_one_small_forest_stands_for_the_folds(pages, trees):
    def contests(seed):
        """Of six rivals each. The right one has the largest sum of two of its features."""
        rows = np.random.default_rng(seed).random((pages * 6, 4), dtype=np.float32)
        return Table(tuple("abcd"), rows), rows[:, :2].sum(axis=1).reshape(-1, 6).argmax(axis=1)

    (table, best), page = contests(0), np.arange(pages).repeat(6)
    grades = Grades(page, (np.arange(6) == best[:, None]).ravel().astype(float), page)
    sample = Sample(np.arange(pages), np.arange(pages) % 5, np.ones(pages), seed=0)
    forest, _ = fit_forest(
        table,
        grades,
        sample,
        RANKER | {"num_iterations": 40, "feature_fraction": 1},
        student=STUDENT | {"num_iterations": 50},
    )
    unseen, best = contests(1)
    assert len(forest.roots) == trees
    assert np.mean(forest(unseen).reshape(-1, 6).argmax(axis=1) == best) > 0.8
