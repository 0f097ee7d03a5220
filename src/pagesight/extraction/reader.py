"""From a loaded page to its result. This is the part that takes a processor, and so may run in a worker."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

from pagesight.common.addresses import is_url, without_credentials
from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.corrections.applying import PageCorrections
from pagesight.corrections.file import Correction
from pagesight.crawling.addresses import is_home
from pagesight.crawling.identity import page_identities
from pagesight.crawling.leads import find_leads
from pagesight.extraction.answers import answer, chance_of_its_kind, page_type
from pagesight.extraction.details import PageDetails
from pagesight.extraction.loader import Loaded, Unparsed
from pagesight.extraction.need_for_browser import doubt_about, haul_of
from pagesight.fetching.responses import now
from pagesight.models import Model, Prediction, load_model
from pagesight.models.calibration import log_odds
from pagesight.models.details.store import Detail, load_details
from pagesight.models.ranking import logistic
from pagesight.record.clues import Clues
from pagesight.record.keys import MIN_PROBABILITY, Failure, Field, PageType
from pagesight.record.result import Result
from pagesight.record.schema import Schema
from pagesight.render import Rendered
from pagesight.render.blocking import refusal
from pagesight.sources import limits
from pagesight.tree import RenderTree
from pagesight.tree.markup import without_markup

_log = logging.getLogger("pagesight")


VARIANTS, ITEMS, NEXT_PAGE, WARNINGS = "variants", "items", "next_page", "warnings"  # may be asked for like fields

_PLAINLY = 0.9
_CORRECTED_PRIOR = 5.0  # log odds, for a page that has its name and price where a corrected product had them
_HOME_PRIOR = -4.0  # a home page that features a product is not its page
_IN_EVERY_RECORD = ("page_type", WARNINGS)


class Order(NamedTuple):
    """What to read from one page."""

    fields: Collection[str]
    is_gauged: bool = False  # also whether a browser might show more
    is_crawled: bool = False  # also its leads, and its product's identities
    prior: float = 0  # log odds that it shows a product, from the link that led to it


@dataclass(frozen=True)
class Reader:
    model_name: str | os.PathLike[str]
    markup: bool
    min_confidence: float
    corrections: Sequence[Correction] = ()

    @cached_property
    def model(self) -> Model:
        return load_model(self.model_name)

    @cached_property
    def details(self) -> dict[str, Detail]:
        return load_details(self.model_name)

    def load(self) -> None:
        """So that a damaged model is reported now, and not for each page."""
        self.model, self.details  # noqa: B018

    def __reduce__(self) -> tuple[Any, ...]:
        return Reader, (self.model_name, self.markup, self.min_confidence, self.corrections)

    def choose_fields(self, names: Iterable[str] | None) -> tuple[str, ...]:
        """All of the model's, unless some are named. A string is split at its commas."""
        schema = self.model.card.schema
        offered = (*schema, *([VARIANTS, ITEMS, NEXT_PAGE] if schema.is_product else []))
        if names is None:
            return offered
        asked = {name.strip() for name in (names.split(",") if isinstance(names, str) else names)} - {""}
        if not asked or (unknown := asked - {*offered, *_IN_EVERY_RECORD}):
            cause = f"There is no field {min(unknown)!r}" if asked else "No field is named"
            raise PagesightError(f"{cause}. Give any of: {', '.join(offered)}.")
        return tuple(name for name in (*offered, *_IN_EVERY_RECORD) if name in asked)

    def schema(self, wanted: Collection[str]) -> Schema:
        return self.model.card.schema.only(wanted)

    def read(self, name: str, page: Loaded, order: Order) -> Result:
        try:
            return self._read(name, page.render() if isinstance(page, Unparsed) else page, order)
        except Exception as error:
            return self.failed(name, error, order.fields)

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
            model=self.model.card.label,
            _schema=self.schema(wanted),
        )

    def _read(self, name: str, page: Rendered, order: Order) -> Result:
        limits.check_text(sum(map(len, compress(page.tree.text, page.tree.displayed.tolist()))))
        tree, card = page.tree if self.markup else without_markup(page.tree), self.model.card
        corrections = PageCorrections(tree, self.corrections)
        prediction = corrections.on_prediction(card.fields, self.model.predict(tree))
        is_known_layout = {"name", "price"} <= corrections.corrected
        prior = order.prior + _CORRECTED_PRIOR * is_known_layout
        prediction = _with_prior(prediction, _HOME_PRIOR if _has_led_home(name, tree.url, order) else prior)
        pointed, schema = answer(tree, card, prediction), self.schema(order.fields)
        result = Result(
            source=name,
            url=tree.url and without_credentials(tree.url),
            fetched_at=tree.fetched_at,
            http_status=tree.http_status,
            model=card.label,
            transferred=page.transferred,
            read_with="browser" if tree.has_layout else "html",
            _schema=schema,
        )
        has_offer = (prediction.probability or 0) >= MIN_PROBABILITY and pointed.fields.get("price", True)
        if not has_offer and (sign := refusal(page.tree)):
            return replace(result, error=Failure(ErrorCode.BLOCKED, f"this is a block page: {sign}"))

        probability = None if prediction.probability is None else round(prediction.probability, 3)
        fields = {field: pointed.fields.get(field) for field in schema}
        result = replace(result, page_type=page_type(card, prediction), probability=probability, fields=fields)
        if (chance := chance_of_its_kind(prediction)) >= MIN_PROBABILITY:
            result = self._with_details(
                result, PageDetails(tree, card, self.details, pointed, chance, corrections), order
            )
        elif result.page_type == PageType.LISTING:
            result = self._with_listing(result, tree, order)
        if order.is_gauged or order.is_crawled:
            result = _with_clues(result, page, pointed.fields.get("price"), order)
        return _with_picture(self._as_ordered(result, order), page)

    def _with_details(self, result: Result, details: PageDetails, order: Order) -> Result:
        schema, wanted = self.model.card.schema, order.fields
        result = replace(
            result,
            fields={field: details.field(field) for field in result.fields},
            variants=details.subject.variants.listed if schema.is_product and VARIANTS in wanted else (),
            warnings=details.warnings(schema if WARNINGS in wanted else result.fields),
        )
        if not order.is_crawled:
            return result
        identities = page_identities(
            result.url or "",
            lambda name: details.field(name) if name in schema else None,
            details.subject.variants.listed,
        )
        return replace(result, _clues=Clues(identities=identities))

    def _with_listing(self, result: Result, tree: RenderTree, order: Order) -> Result:
        if not (order.is_gauged or order.is_crawled or {ITEMS, NEXT_PAGE} & set(order.fields)):
            return result
        from pagesight.extraction.listing import Listing  # a product's page does not pay for it

        listing = Listing(tree, self.details)
        return replace(result, items=listing.items, next_page=listing.next_page)

    def _as_ordered(self, result: Result, order: Order) -> Result:
        """Without what is too doubtful, or was only read for the clues. An item always keeps its address."""
        items = result.items if order.is_crawled or ITEMS in order.fields else ()
        onward = result.next_page if order.is_crawled or NEXT_PAGE in order.fields else None
        return replace(
            result,
            fields=self._sure(result.fields),
            items=tuple(replace(item, fields=self._sure(item.fields) | {"url": item.fields["url"]}) for item in items),
            next_page=onward if order.is_crawled else self._sure({NEXT_PAGE: onward})[NEXT_PAGE],
        )

    def _sure(self, fields: Mapping[str, Field | None]) -> dict[str, Field | None]:
        return {
            key: found if found and found.confidence >= self.min_confidence else None for key, found in fields.items()
        }


def _has_led_home(asked: str, reached: str | None, order: Order) -> bool:
    """A removed product often redirects there. But a home page that a user names may be a shop of one product."""
    return is_home(reached or "") and (order.is_crawled or (is_url(asked) and not is_home(asked)))


def _with_prior(prediction: Prediction, prior: float) -> Prediction:
    """A page that looks like a listing or says "not found" is that, whatever led to it."""
    if not prior or prediction.probability is None or max(prediction.other_types.values(), default=0) >= _PLAINLY:
        return prediction
    return replace(prediction, probability=float(logistic(log_odds(prediction.probability) + prior)))


def _with_clues(result: Result, page: Rendered, price: Field | None, order: Order) -> Result:
    haul, tree = haul_of(page.tree, price, result.items), page.tree
    clues = replace(result._clues, haul=haul, doubt=doubt_about(tree, result.page_type, haul, result.next_page))
    if order.is_crawled:
        leads = find_leads(tree, result.items, result.next_page, page.growth.links)
        clues = replace(clues, leads=leads, is_cut_short=page.growth.is_cut_short)
    return replace(result, _clues=clues)


def _with_picture(result: Result, page: Rendered) -> Result:
    if not page.screenshot:
        return result
    from pagesight.output.screenshot import annotate

    return replace(result, screenshot=annotate(page.screenshot, result))
