"""From what was chosen on a page, by the model or by a layout, to its record."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import ErrorCode
from pagesight.crawling.leads import find_leads
from pagesight.crawling.visit import Visit
from pagesight.layouts.choices import Choices
from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import ModelCard, Prediction
from pagesight.page import RenderTree
from pagesight.page.blocking import refusal
from pagesight.page.rendering import Rendered
from pagesight.products.identity import page_identities
from pagesight.reading.answers import Answer, answer, chance_of_its_kind, page_type
from pagesight.reading.details import PageDetails
from pagesight.reading.need_for_browser import count_found, doubt_about
from pagesight.reading.wanted import ITEMS, NEXT_PAGE, VARIANTS, WARNINGS, Wanted
from pagesight.record.keys import MIN_PROBABILITY, Failure, PageType
from pagesight.record.result import Result


@dataclass(frozen=True)
class RecordMaker:
    name: str
    page: Rendered
    wanted: Wanted
    card: ModelCard
    details: Mapping[str, BoostedModel]

    def visit(self, choices: Choices) -> tuple[Visit, Answer]:
        pointed, result = answer(choices.tree, self.card, choices.prediction), self._blank_result()
        if failure := _block_page(self.page.tree, choices.prediction, pointed):
            return Visit(replace(result, error=failure)), pointed
        result = self._with_pointed_fields(result, choices.prediction, pointed)
        return _with_links(self._with_content(result, choices, pointed), self.page, pointed, self.wanted), pointed

    def _blank_result(self) -> Result:
        page = self.page
        return Result(
            source=self.name,
            url=page.tree.url and without_credentials(page.tree.url),
            fetched_at=page.tree.fetched_at,
            http_status=page.tree.http_status,
            model=self.card.label,
            transferred=page.transferred,
            read_with="browser" if page.tree.has_layout else "html",
            _schema=self.card.schema.only(self.wanted.fields),
        )

    def _with_pointed_fields(self, result: Result, prediction: Prediction, pointed: Answer) -> Result:
        return replace(
            result,
            page_type=page_type(self.card, prediction),
            probability=None if prediction.probability is None else round(prediction.probability, 3),
            fields={name: pointed.fields.get(name) for name in result._schema},
        )

    def _with_content(self, result: Result, choices: Choices, pointed: Answer) -> Visit:
        """A product's details, or a listing's items."""
        tree, wanted = choices.tree, self.wanted
        if (chance := chance_of_its_kind(choices.prediction)) >= MIN_PROBABILITY:
            return self._with_details(result, PageDetails(tree, self.card, self.details, pointed, chance, choices))
        needs_items = wanted.checks_need_for_browser or wanted.is_crawled or {ITEMS, NEXT_PAGE} & set(wanted.fields)
        if result.page_type == PageType.LISTING and needs_items:
            from pagesight.reading.listing import Listing  # a product's page does not pay for it

            listing = Listing(choices, self.details)
            items = listing.items(only_lead_on=bool(wanted.guide and not wanted.guide.needs_items))
            result = replace(result, items=items, next_page=listing.next_page())
        return Visit(result)

    def _with_details(self, result: Result, details: PageDetails) -> Visit:
        schema, wanted = self.card.schema, self.wanted
        result = replace(
            result,
            fields={name: details.field(name) for name in result.fields},
            variants=details.subject.variants.listed if schema.is_product and VARIANTS in wanted.fields else (),
            warnings=details.warnings(schema if WARNINGS in wanted.fields else result.fields),
        )
        if not wanted.is_crawled:
            return Visit(result)
        return Visit(
            result, identities=page_identities(result.url or "", details.field, details.subject.variants.listed)
        )


def _block_page(tree: RenderTree, prediction: Prediction, pointed: Answer) -> Failure | None:
    has_offer = (prediction.probability or 0) >= MIN_PROBABILITY and pointed.fields.get("price", True)
    sign = None if has_offer else refusal(tree)
    return Failure(ErrorCode.BLOCKED, f"this is a block page: {sign}") if sign else None


def _with_links(visit: Visit, page: Rendered, pointed: Answer, wanted: Wanted) -> Visit:
    """Whether a browser might show more, and for a crawl, where the page leads."""
    tree, result = page.tree, visit.result
    if wanted.checks_need_for_browser or wanted.is_crawled:
        found = count_found(tree, pointed.fields.get("price"), result.items)
        visit = replace(visit, found=found, doubt=doubt_about(tree, result.page_type, found, result.next_page))
    if wanted.is_crawled:
        leads = find_leads(tree, result.items, result.next_page, page.growth.links)
        visit = replace(visit, leads=leads, is_cut_short=page.growth.is_cut_short)
    return visit
