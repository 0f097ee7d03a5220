"""From a loaded page to its result. This is the part that takes a processor, and so runs in a worker."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.crawling.visit import Visit
from pagesight.fetching.responses import now
from pagesight.layouts.applying import LayoutChoices, layouts_alike
from pagesight.layouts.checks.witnesses import with_card
from pagesight.layouts.choices import Choices
from pagesight.layouts.corrections.applying import PageCorrections
from pagesight.layouts.corrections.file import Correction
from pagesight.layouts.guide import Guide
from pagesight.layouts.rules import Rules
from pagesight.layouts.teaching import lesson_from
from pagesight.layouts.votes import Misfit
from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import Model, ModelCard
from pagesight.models.store import detail_models, load_model, read_card
from pagesight.page import RenderTree
from pagesight.page.markup import without_markup
from pagesight.page.plain.linked_styles import SheetsMissing
from pagesight.page.rendering import Rendered
from pagesight.page.scripts import refresh_target
from pagesight.products.identity import digest
from pagesight.reading.answers import chosen_candidates
from pagesight.reading.loader import Loaded, rendered
from pagesight.reading.priors import (
    prior_of,
    prior_of_a_notice,
    prior_of_layouts,
    with_its_word_on_being_missing,
    with_prior,
)
from pagesight.reading.records import RecordMaker
from pagesight.reading.wanted import ITEMS, NEXT_PAGE, VARIANTS, WARNINGS, Wanted
from pagesight.record.keys import Failure, Field, PageType
from pagesight.record.product import OFFER_FIELDS
from pagesight.record.result import Result
from pagesight.record.schema import Schema
from pagesight.sources import limits
from pagesight.values.acts import acts
from pagesight.values.addresses import is_web_page

_log = logging.getLogger("pagesight")


_IN_EVERY_RECORD = ("page_type", WARNINGS)


@dataclass(frozen=True)
class Reader:
    model_name: str | os.PathLike[str]
    markup: bool
    min_confidence: float
    corrections: Sequence[Correction] = ()

    @cached_property
    def card(self) -> ModelCard:
        return read_card(self.model_name)

    @cached_property
    def model(self) -> Model:
        return load_model(self.model_name)

    @cached_property
    def details(self) -> dict[str, BoostedModel]:
        return detail_models(self.model)

    @property
    def teacher(self) -> str:
        """Layouts that another model or other corrections have taught are learnt anew."""
        return digest((self.card, self.markup, list(self.corrections))).hex()

    def load(self) -> None:
        """So that a damaged model is reported now, and not for each page."""
        self.details  # noqa: B018

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.model_name, self.markup, self.min_confidence, self.corrections)

    def choose_fields(self, names: Iterable[str] | None) -> tuple[str, ...]:
        """All of the model's, unless some are named. A string is split at its commas."""
        schema = self.card.schema
        offered = (*schema, *([VARIANTS, ITEMS, NEXT_PAGE] if schema.is_product else []))
        if names is None:
            return offered
        asked = {name.strip() for name in (names.split(",") if isinstance(names, str) else names)} - {""}
        if not asked or (unknown := asked - {*offered, *_IN_EVERY_RECORD}):
            cause = f"There is no field {min(unknown)!r}" if asked else "No field is named"
            raise PagesightError(f"{cause}. Give any of: {', '.join(offered)}.")
        return tuple(name for name in (*offered, *_IN_EVERY_RECORD) if name in asked)

    def schema(self, wanted: Collection[str]) -> Schema:
        return self.card.schema.only(wanted)

    def read(self, name: str, page: Loaded, wanted: Wanted) -> Visit:
        try:
            return self._read(name, rendered(page), wanted)
        except SheetsMissing as missing:
            return Visit(Result(source=name, model=self.card.label), missing_sheets=missing.addresses)
        except Exception as error:
            return Visit(self.failed(name, error, wanted.fields))

    def from_a_feed(self, wanted: Collection[str]) -> Result:
        """What all of a feed's records share."""
        return Result(
            source="",
            model=self.card.label,
            page_type=PageType.PRODUCT,
            probability=1.0,
            read_with="feed",
            _schema=self.schema(wanted),
        )

    def failed(self, name: str, error: Exception, wanted: Collection[str]) -> Result:
        if isinstance(error, MemoryError):
            error = limits.out_of_memory()
        if not isinstance(error, PageError):  # one odd page must not end a long run
            _log.error("reading %r failed", name, exc_info=error)
            error = PageError(ErrorCode.INTERNAL, f"a fault in pagesight: {error!r}")
        # The frames hold the page and the error itself, a cycle that would stay until the collector's rare full pass.
        error.__traceback__ = error.__context__ = error.__cause__ = None
        return Result(
            source=name,
            url=error.url and without_credentials(error.url),
            error=Failure(error.code, without_credentials(str(error))),
            fetched_at=now() if error.http_status else None,
            http_status=error.http_status,
            model=self.card.label,
            _schema=self.schema(wanted),
        )

    def _read(self, name: str, page: Rendered, wanted: Wanted) -> Visit:
        limits.check_text(page.tree.text_lengths[page.tree.displayed].sum())
        tree = page.tree if self.markup else without_markup(page.tree)
        maker = RecordMaker(name, page, wanted, self.card, self.details)
        if wanted.guide:
            visit = self._with_guide(maker, tree, wanted.guide)
        else:
            visit, _ = maker.visit(self._models_choices(name, tree, wanted))
        result = _with_picture(self._only_what_is_wanted(visit.result, wanted), page)
        return replace(visit, result=result, refresh=_refresh(page.tree, visit), asks_the_shop=page.asks_the_shop)

    def _with_guide(self, maker: RecordMaker, tree: RenderTree, guide: Guide) -> Visit:
        """By the first of the shop's layouts that fits, or else by the model, which then teaches one."""
        tree, hidden = self._corrections(tree, maker.wanted).on_advice(guide.advice).on_page(tree)
        alike = [] if tree.has_layout else layouts_alike(tree, guide, hidden)
        for rules in filter(guide.may_use, alike):
            with suppress(Misfit):
                recalled = LayoutChoices(tree, rules, self.card, self._corrections(tree, maker.wanted), guide)
                visit, _ = maker.visit(recalled)
                recalled.check(visit.result, guide.card)
                return replace(visit, result=replace(visit.result, layout=rules.name), lessons=(recalled.lesson(),))
        choices = self._models_choices(maker.name, tree, maker.wanted, alike)
        visit, pointed = maker.visit(choices)
        chosen = chosen_candidates(choices.prediction, pointed, tree, self.card)
        lesson = lesson_from(choices, chosen, visit.result, self.card, guide, hidden)
        return replace(visit, lessons=(lesson,) if lesson else ())

    def _models_choices(self, name: str, tree: RenderTree, wanted: Wanted, alike: Sequence[Rules] = ()) -> Choices:
        corrections, prior = self._corrections(tree, wanted), wanted.prior
        prediction = with_its_word_on_being_missing(tree, self.model.predict(tree, self._unwanted(wanted)))
        prior += prior_of_a_notice(tree, prediction)
        if guide := wanted.guide:
            prior += prior_of_layouts(tree, prediction, guide, alike)
            prediction = with_card(tree, prediction, guide.card)
            prediction = guide.advice.on_prediction(tree, prediction, guide.card)
        prediction = corrections.on_prediction(self.card.fields, prediction)
        prior = prior_of(name, tree.url, prior, wanted.is_crawled, corrections)
        return Choices(tree, with_prior(prediction, prior), corrections, guide)

    def _corrections(self, tree: RenderTree, wanted: Wanted) -> PageCorrections:
        return PageCorrections(tree, self.corrections if wanted.corrections is None else wanted.corrections)

    def _unwanted(self, wanted: Wanted) -> list[str]:
        """The pointed fields that no wanted detail needs. The model knows which of them its other choices need."""
        if (
            wanted.is_crawled
            or wanted.guide
            or wanted.is_a_variant
            or not {*OFFER_FIELDS, VARIANTS, "page_type"}.issuperset(wanted.fields)
        ):
            return []
        return [name for name in self.card.fields if name not in wanted.fields]

    def _only_what_is_wanted(self, result: Result, wanted: Wanted) -> Result:
        """Without what is too doubtful, or was only read for a crawl. An item always keeps its address."""
        items = result.items if wanted.is_crawled or ITEMS in wanted.fields else ()
        onward = result.next_page if wanted.is_crawled or NEXT_PAGE in wanted.fields else None
        return replace(
            result,
            fields=self._sure(result.fields),
            items=tuple(replace(item, fields=self._sure(item.fields) | {"url": item.fields["url"]}) for item in items),
            next_page=onward if wanted.is_crawled else self._sure({NEXT_PAGE: onward})[NEXT_PAGE],
        )

    def _sure(self, fields: Mapping[str, Field | None]) -> dict[str, Field | None]:
        return {
            key: found if found and found.confidence >= self.min_confidence else None for key, found in fields.items()
        }


def _refresh(tree: RenderTree, visit: Visit) -> str | None:
    """A page that has an offer or a list is read, wherever it would move on to."""
    has_content = visit.result.error or visit.result.items or visit.found.has_price or visit.result.fields.get("price")
    if has_content or not (target := refresh_target(tree)):
        return None
    is_elsewhere = target.partition("#")[0] != (tree.url or "").partition("#")[0]
    return target if is_elsewhere and is_web_page(target) and not acts(target) else None


def _with_picture(result: Result, page: Rendered) -> Result:
    if not page.screenshot:
        return result
    from pagesight.output.screenshot import annotate

    return replace(result, screenshot=annotate(page.screenshot, result))
