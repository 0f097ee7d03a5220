"""From what was chosen on a page, by the model or by a layout, to its record."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pagesight.common.addresses import is_url, without_credentials
from pagesight.common.errors import ErrorCode
from pagesight.crawling.clues.bearings import bearings_of
from pagesight.crawling.clues.extents import extent_of, links_onward, priced_cards
from pagesight.crawling.clues.leads import find_leads
from pagesight.crawling.visit import Extent, Hindrance, Visit
from pagesight.fields.product.availability import has_any_button_that_sells
from pagesight.layouts.choices import Choices
from pagesight.models.boosted import BoostedModel
from pagesight.models.protocol import ModelCard, Prediction
from pagesight.page import Flow, RenderTree
from pagesight.page.blocking import refusal
from pagesight.page.outages import outage
from pagesight.page.rendering import Rendered
from pagesight.page.scripts import has_scripts
from pagesight.products.feeds import feed_of
from pagesight.products.identity import likeness_across_editions, page_identities
from pagesight.products.picker import Picker
from pagesight.products.stock_words import OUT_OF_STOCK
from pagesight.products.variant_offers import inheriting, with_stock_of_variants
from pagesight.products.variants import with_steps
from pagesight.reading.answers import Answer, answer, chance_of_its_kind, page_type
from pagesight.reading.apologies import apologies, only_exclaims, says_it_is_missing
from pagesight.reading.details import PageDetails
from pagesight.reading.need_for_browser import count_found, doubt_about, is_short, pagers_of
from pagesight.reading.wanted import ITEMS, NEXT_PAGE, VARIANTS, WARNINGS, Wanted
from pagesight.record.keys import MIN_PROBABILITY, VARIANTS_INCOMPLETE, Failure, PageType, PageWarning
from pagesight.record.result import Result
from pagesight.values.acts import acts
from pagesight.values.addresses import is_home, path_of

_OF_AN_OFFER = ("price", "regular_price", "stock_status", "sku", "gtin")
_UNSURE = PageWarning(
    VARIANTS_INCOMPLETE, "variants", "Only choosing them would tell which combinations the shop sells."
)


@dataclass(frozen=True)
class RecordMaker:
    name: str
    page: Rendered
    wanted: Wanted
    card: ModelCard
    details: Mapping[str, BoostedModel]

    def visit(self, choices: Choices) -> tuple[Visit, Answer]:
        pointed, result = answer(choices.tree, self.card, choices.prediction), self._blank_result()
        if failure := _login(self.name, self.page.tree, pointed) or _failure(
            self.page.tree, choices.prediction, pointed, page_type(self.card, choices.prediction)
        ):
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
            visit = self._with_details(result, PageDetails(tree, self.card, self.details, pointed, chance, choices))
            name = pointed.readings.get("name") if self.card.schema.is_product else None
            warnings = (*visit.result.warnings, *(apologies(tree, name.node) if name else ()))
            return replace(visit, result=replace(visit.result, warnings=warnings))
        if self.card.schema.is_product and result.page_type != PageType.NOT_FOUND:
            result = replace(result, warnings=apologies(tree))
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
            warnings=details.warnings(schema if WARNINGS in wanted.fields else result.fields),
        )
        if (stock := result.fields.get("availability")) and stock.value == OUT_OF_STOCK:
            result = replace(result, _is_sold_out_beside_a_button=has_any_button_that_sells(details.subject.tree))
        visit = self._with_variants(result, details) if schema.is_product else Visit(result)
        if not wanted.is_crawled:
            return visit
        return replace(
            visit,
            identities=page_identities(result.url or "", details.field, details.subject.variants.listed),
            likeness=likeness_across_editions(details.field),
            bearings=bearings_of(self.page.tree, result, details.field),
        )

    def _with_variants(self, result: Result, details: PageDetails) -> Visit:
        """Without scripts, choosing an option changes nothing, so each has the product's offer."""
        tree, are_wanted = details.subject.tree, VARIANTS in self.wanted.fields
        if not (are_wanted or {"availability", "stock_status"} & result.fields.keys()):
            return Visit(result)
        variants, runs_scripts = details.subject.variants, has_scripts(tree)
        listed = with_steps(tree, variants) if are_wanted else variants.listed
        needs_a_picker = self.wanted.is_a_variant or variants.is_open
        picker = (
            Picker.of(details.subject, {name: details.field(name) for name in _OF_AN_OFFER}) if needs_a_picker else None
        )
        if picker and not (runs_scripts or picker.has_links):
            listed = inheriting(listed, picker.price, picker.stock_status)
        if not variants.is_selected_by_address:
            result = with_stock_of_variants(result, listed)
        if not are_wanted:
            return Visit(result)
        is_unsure = runs_scripts and len(variants.controls) > 1 and any(one.origin == "form" for one in listed)
        result = replace(result, variants=listed, warnings=(*result.warnings, *[_UNSURE] * is_unsure))
        return Visit(result, picker=picker, has_scripts=runs_scripts)


def _login(asked: str, tree: RenderTree, pointed: Answer) -> Failure | None:
    """Many pages have a form to log in, so it counts only at the end of a redirect to an address that says so."""
    reached = tree.url or ""
    if not is_url(asked) or path_of(asked) == path_of(reached) or pointed.fields.get("price") or not acts(reached):
        return None
    fields = (tree.attributes[node].get("type") for node in tree.find("input") if tree.displayed[node])
    return Failure(ErrorCode.LOGIN, "it redirects to a login") if "password" in fields else None


def _failure(tree: RenderTree, prediction: Prediction, pointed: Answer, kind: PageType | None) -> Failure | None:
    """For a page that stands in for the one that was asked for."""
    if (prediction.probability or 0) >= MIN_PROBABILITY and pointed.fields.get("price", True):
        return None
    if sign := refusal(tree):
        return Failure(ErrorCode.BLOCKED, f"this is a block page: {sign}")
    if (words := outage(tree)) and priced_cards(tree):
        words = None
    if kind == PageType.NOT_FOUND:
        words = words or only_exclaims(tree)
    if not words or says_it_is_missing(Flow.of(tree).text):
        return None
    return Failure(ErrorCode.OUTAGE, f"the shop is under maintenance, or has failed: it says {words!r}")


def _with_links(visit: Visit, page: Rendered, pointed: Answer, wanted: Wanted) -> Visit:
    """Whether a browser might show more, and for a crawl, where the page leads."""
    tree, result = page.tree, visit.result
    if wanted.is_crawled:
        cart = pointed.readings.get("cart")
        visit = replace(
            visit,
            leads=find_leads(tree, result, cart.node if cart else None, page.finds.links),
            bearings=visit.bearings if visit.identities else bearings_of(tree, result, result.fields.get),
            extent=_extent(page, result),
            feed=feed_of(tree) if wanted.is_start else None,
            is_cut_short=page.finds.is_cut_short,
        )
    if wanted.checks_need_for_browser or wanted.is_crawled:
        found = count_found(tree, pointed.fields.get("price"), result.items)
        has_little = result.page_type != PageType.PRODUCT and not result.items and is_short(tree)
        visit = replace(
            visit, found=found, has_scripts=has_scripts(tree), is_short=has_little, has_a_heading=_has_a_heading(tree)
        )
        visit = replace(visit, doubt=doubt_about(tree, visit))
    return visit


def _extent(page: Rendered, result: Result) -> Extent | None:
    tree, onward = page.tree, result.next_page
    items = {str(link.value) for item in result.items if (link := item.fields["url"])}
    may_be_a_list = result.page_type in (PageType.OTHER, PageType.LISTING) and not items and not is_home(tree.url or "")
    cards = priced_cards(tree) if may_be_a_list else ()
    if not (items or cards):
        return None
    controls = [] if onward and onward.value else pagers_of(tree, onward)
    is_doubtful = page.finds.was_stopped or (controls and not any(pager.is_safe for pager in controls))
    return extent_of(tree, items or cards)._replace(
        leads_on=bool(controls or onward or (cards and links_onward(tree))),
        hindrance=Hindrance.DOUBT if is_doubtful else Hindrance.FAILURE if page.finds.has_failed else None,
        cards=cards,
    )


def _has_a_heading(tree: RenderTree) -> bool:
    return any(Flow.of(tree).lengths[heading] for tag in ("h1", "h2") for heading in tree.find(tag))
