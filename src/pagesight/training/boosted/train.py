"""The stages of the default model, each trained on what the one before it gives for unseen shops."""

import multiprocessing
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagesight.common.progress import Track
from pagesight.datasets.labels import NOT_A_PRODUCT
from pagesight.extraction.loader import cores
from pagesight.models import ModelCard, Prediction
from pagesight.models.architectures import BOOSTED
from pagesight.models.boosted import shortlist
from pagesight.models.boosted.candidates import LONGEST_TEXT
from pagesight.models.boosted.features import FEATURE_VERSION, PageFeatures
from pagesight.models.boosted.forest import Forest
from pagesight.models.boosted.model import BoostedModel, prediction
from pagesight.training.boosted import fitting
from pagesight.training.boosted.targets import IGNORED, RIGHT, WRONG, grade
from pagesight.training.boosted.validation import MADE_UP, Judged, cross_validate
from pagesight.training.examples import Example
from pagesight.values import FieldType

FOLDS = 5
THRESHOLD = 0.3  # chosen by cross-validation on the corpus's train and dev splits

_SIEVE_NEGATIVES = 50  # a page and field
_MADE_UP_WEIGHT = 0.5
_MAX_WORKERS = 8

Fields = Mapping[str, FieldType]


def train_boosted(
    examples: Sequence[Example], fields: Fields, *, name: str, seed: int, track: Track
) -> tuple[BoostedModel, list[Judged]]:
    """Also gives how each page fared in cross-validation."""
    card = ModelCard(name, BOOSTED, dict(fields), dict.fromkeys(fields, THRESHOLD))
    card.settings = {"feature_version": FEATURE_VERSION, "seed": seed, "pages": sum(not e.is_copy for e in examples)}
    card.settings["longest_text"] = _longest_text(examples, fields)
    workers = min(_MAX_WORKERS, cores(), 1 + len(examples) // 20)
    for_sieves = [example for index, example in enumerate(examples) if not example.is_copy or index % 3 == 0]
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        run = partial(_run, pool, track)
        sampled = run("Describing pages", partial(_sample_for_sieves, card, seed), for_sieves)
        tables = [
            [np.concatenate(part) for part in zip(*(page[row] for page in sampled), strict=True)]
            for row in range(len(fields))
        ]
        sieves = dict(
            zip(
                fields,
                run("Learning to shortlist", partial(fitting.fit_sieve, seed=seed), *zip(*tables, strict=True)),
                strict=True,
            )
        )
        del sampled, tables
        lists, grades = zip(*run("Shortlisting", partial(_graded_shortlists, card, sieves), examples), strict=True)
        model, predictions = fit_rankers(run, card, sieves, examples, lists, np.stack(grades, axis=1), seed)
        has_folds = len({example.page.shop for example in examples}) > 1
        return model, cross_validate(run, card, examples, predictions) if has_folds else []


def fit_rankers(
    run: Callable[..., list[Any]],
    card: ModelCard,
    sieves: dict[str, Forest],
    examples: Sequence[Example],
    lists: Sequence[shortlist.Shortlists],
    grades: NDArray[np.int8],
    seed: int,
) -> tuple[BoostedModel, list[Prediction]]:
    """`grades` is (fields, pages, candidates). Also returns each page's prediction by folds that never saw its shop."""
    names, sample = list(card.fields), _sample(examples, seed)
    present = np.stack([page.present for page in lists], axis=1)

    def fit(stage: str, learner: Callable[..., Any], inputs: Sequence[Any]) -> tuple[dict[str, Any], NDArray[Any]]:
        fitted, scores = zip(*run(stage, partial(learner, sample=sample), inputs, grades), strict=True)
        return dict(zip(names, fitted, strict=True)), np.array(scores)

    words, by_words = fit(
        "Weighing words", fitting.fit_words, [[page.words[row] for page in lists] for row in range(len(names))]
    )
    own = [
        np.dstack([[page.features[row] for page in lists], standing])
        for row, standing in enumerate(shortlist.standing(by_words, present))
    ]
    first_round, first = fit("Ranking", fitting.fit_ranker, own)
    related = np.stack([shortlist.relations(page, first[:, index]) for index, page in enumerate(lists)], axis=1)
    second_round, second = fit(
        "Ranking again", fitting.fit_ranker, [np.dstack(pair) for pair in zip(own, related, strict=True)]
    )
    scores = ((first + second) / 2).swapaxes(0, 1)

    is_wanted = np.array([example.page.kind != NOT_A_PRODUCT for example in examples])
    judge: Forest | None = None
    log_odds: Any = [None] * len(examples)
    if not is_wanted.all():
        judge, log_odds = fitting.fit_judge(np.array(list(map(shortlist.summary, lists, scores))), is_wanted, sample)
    model = BoostedModel(card, sieves, words, first_round, second_round, judge)
    return model, list(map(partial(prediction, names), lists, scores, log_odds))


def _run(pool: Executor, track: Track, stage: str, work: Callable[..., Any], *inputs: Sequence[Any]) -> list[Any]:
    count = len(inputs[0])
    return list(track(pool.map(work, *inputs, chunksize=1 + count // 100), count, stage))


def _sample(examples: Sequence[Example], seed: int) -> fitting.Sample:
    """A shop's pages resemble each other, so together they count as the square root of their number."""
    _, shop = np.unique([example.page.shop for example in examples], return_inverse=True)
    pages = Counter(example.page.shop for example in examples if not example.is_copy)
    views = Counter(example.page.path for example in examples)
    weight = np.array([pages[example.page.shop] ** -0.5 / views[example.page.path] for example in examples])
    weight *= [_MADE_UP_WEIGHT if example.page.split == MADE_UP else 1 for example in examples]
    fold = np.random.default_rng(seed).permutation(shop.max() + 1)[shop] % FOLDS
    return fitting.Sample(shop, fold, weight / weight.mean(), seed)


def _sample_for_sieves(
    card: ModelCard, seed: int, example: Example
) -> list[tuple[NDArray[np.float32], NDArray[np.bool_]]]:
    tree, random = example.tree(), np.random.default_rng(seed)
    described = shortlist.describe(PageFeatures(tree), card)
    samples = []
    for name, kind in card.fields.items():
        candidates, rows = described[kind]
        grades = grade(example, tree, name, kind, candidates.nodes, candidates.spans)
        kept = np.append(
            np.flatnonzero(grades == RIGHT), random.permutation(np.flatnonzero(grades == WRONG))[:_SIEVE_NEGATIVES]
        )
        samples.append((rows[kept], grades[kept] == RIGHT))
    return samples


def _graded_shortlists(
    card: ModelCard, sieves: Mapping[str, Forest], example: Example
) -> tuple[shortlist.Shortlists, NDArray[np.int8]]:
    tree = example.tree()
    lists = shortlist.make_shortlists(tree, card, sieves)
    grades = np.full(lists.present.shape, IGNORED, dtype=np.int8)
    for row, (name, kind) in enumerate(card.fields.items()):
        present = lists.present[row]
        grades[row, present] = grade(example, tree, name, kind, lists.nodes[row, present], lists.spans[row, present])
    return lists, grades


def _longest_text(examples: Sequence[Example], fields: Fields) -> int:
    texts = [name for name, kind in fields.items() if kind == FieldType.TEXT]
    labels = (example.page.fields.get(name) for example in examples for name in texts)
    lengths = [len(value) for truth in labels if truth for value in truth.values]
    return max(LONGEST_TEXT, 2 * int(np.percentile(lengths or [0], 95)))
