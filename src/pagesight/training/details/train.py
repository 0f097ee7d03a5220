"""Trains whichever details a model is to learn."""

from collections.abc import Sequence

from pagesight.common.errors import PagesightError
from pagesight.datasets.cache import View
from pagesight.models import ModelCard, Prediction
from pagesight.models.details.lists import ListModel
from pagesight.models.forest import Scorer
from pagesight.training.boosted.validation import Outcome
from pagesight.training.details.facts import train_facts
from pagesight.training.details.lists import train_lists
from pagesight.training.details.pages import PointedPage
from pagesight.training.examples import Example
from pagesight.training.runs import Run, sample_of


def train_details(
    run: Run, card: ModelCard, names: Sequence[str], examples: Sequence[Example], predictions: Sequence[Prediction]
) -> tuple[dict[str, Scorer | ListModel], list[Outcome]]:
    sample = sample_of(examples, card.settings["seed"])
    pages = [PointedPage(index, *pair) for index, pair in enumerate(zip(examples, predictions, strict=True))]
    pages = [page for page in pages if page.example.view != View.PHONE]  # details lean little on layout
    if untaught := [name for name in names if not any(page.teaches(name) and page.truth(name) for page in pages)]:
        raise PagesightError(f"No page teaches {untaught[0]}. Labels that hide the markup need --augment.")
    lists = [name for name in names if card.schema[name].has_members]
    models: dict[str, Scorer | ListModel] = {}
    outcomes: list[Outcome] = []
    for train, chosen in ((train_facts, [name for name in names if name not in lists]), (train_lists, lists)):
        if chosen:
            learnt, scored = train(run, card, chosen, pages, sample)
            models |= learnt
            outcomes += scored
    return models, outcomes
