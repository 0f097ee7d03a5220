"""From a user's right value to a correction."""

from collections.abc import Sequence
from dataclasses import replace

from pagesight.common.addresses import without_credentials
from pagesight.common.errors import PagesightError
from pagesight.fields.features.view import PageView
from pagesight.fields.product.declaration import product_field
from pagesight.fields.types.element import CONTROLS
from pagesight.layouts.corrections.applying import (
    BY_VALUE,
    PageCorrections,
    described_candidates,
    notice_saying,
    offer_paths,
    path_of,
    template_of,
    traits_of,
)
from pagesight.layouts.corrections.file import PAGE_TYPE, SOLD_OUT, Correction
from pagesight.layouts.corrections.traits import option_traits, weighed
from pagesight.layouts.paths import Paths
from pagesight.models.protocol import Prediction
from pagesight.page import RenderTree
from pagesight.page.address import find_xpath
from pagesight.page.markup import site_of
from pagesight.ranking.candidates import Candidate
from pagesight.ranking.decoders import Choice, one_of
from pagesight.reading.answers import answer
from pagesight.reading.details import PageDetails, split_rating
from pagesight.reading.reader import Reader
from pagesight.record.keys import PageType
from pagesight.record.schema import FieldType
from pagesight.values import plain, read_value
from pagesight.values.currency_marks import CODES
from pagesight.values.image import image_address
from pagesight.values.spellings import shows


def learn_correction(reader: Reader, tree: RenderTree, page: str, field: str, value: str | None) -> Correction:
    """None says that the page has no such value. Raises where the page does not show it."""
    card, host = reader.model.card, site_of(tree)
    if not host:
        raise PagesightError("The page does not say which shop it is from. Give its address with --base-url.")
    offered = [*card.fields, *(name for name in reader.details if not card.schema[name].has_members)]
    if field not in (offered := [*offered, *[PAGE_TYPE, SOLD_OUT] * card.schema.is_product]):
        raise PagesightError(f"{field!r} cannot be corrected. Give any of: {', '.join(offered)}.")
    prediction = replace(reader.model.predict(tree), probability=None)  # the user knows what kind of page it is
    begun = Correction(host, field, value, without_credentials(page), {})
    if field == PAGE_TYPE:
        return _type_correction(begun, tree, prediction)
    if field in card.fields:
        return element_correction(begun, tree, card.fields[field], prediction)
    corrected = PageCorrections(tree, reader.corrections).on_prediction(card.fields, prediction)
    subject = PageDetails(tree, card, reader.details, answer(tree, card, corrected), 1).subject
    if field == SOLD_OUT:
        if not value:
            raise PagesightError("sold_out needs the text that means so. `pagesight corrections --remove` removes one.")
        if notice_saying(subject, value) is None:
            raise PagesightError(f"The page does not show {value!r} near the product's name, price or button.")
        return begun
    return _fact_correction(begun, tree, one_of(reader.details[field].rank_fact(field, subject)))


def element_correction(begun: Correction, tree: RenderTree, kind: FieldType, prediction: Prediction) -> Correction:
    """Of several places that show the value, the one that the model likes best is meant, or else the nearest.

    An XPath in place of the value says which.
    """
    ranking, described = prediction.candidates.get(begun.field, ()), described_candidates(tree, kind)
    if begun.value is None:
        if not ranking:
            raise PagesightError(f"pagesight finds no {begun.field} on this page, so there is nothing to correct.")
        meant = ranking[0]
    elif begun.value.startswith("/html"):
        meant = _at_xpath(begun, tree, [candidate for candidate, _ in described])
    else:
        is_it, page = shows(tree, kind, begun.value), PageView.of(tree)
        scores = {(candidate.node, candidate.span): candidate.score for candidate in ranking}
        order = {key: -place for place, key in enumerate(scores)}

        def merit(candidate: Candidate) -> tuple[float, ...]:
            node, _ = candidate.place
            is_pressed = kind == FieldType.ELEMENT and tree.tag[node] in (*CONTROLS, "input")
            is_as_typed = kind == FieldType.IMAGE and image_address(tree, node) == begun.value
            area = tree.box[node, 2:].prod() if kind == FieldType.IMAGE else 0  # not its thumbnail
            distance = abs(page.flow.start[node] - page.flow.start[page.heading])
            return is_pressed or is_as_typed, area, order.get(candidate.place, -99), -distance

        readings = ((candidate, read_value(tree, kind, *candidate.place)) for candidate, _ in described)
        if not (places := [candidate for candidate, reading in readings if reading and is_it(reading)]):
            raise _not_shown(begun)
        meant = max(places, key=merit)
    rivals = [traits for _, traits in described]
    instead_of = weighed(traits_of(tree, kind, ranking[0]), rivals) if ranking and begun.value else {}
    element, path = tree.element_of(meant.place[0]), path_of(tree, meant)
    names = {field: path for field, path in offer_paths(tree, prediction).items() if field == "name"}
    return replace(
        begun,
        traits=weighed(traits_of(tree, kind, meant), rivals),
        instead_of=instead_of,
        paths=names | {begun.field: path},
        earlier=sum(node < element and tree.displayed.item(node) for node in Paths.of(tree).at(path)),
        template=template_of(tree),
    )


def _at_xpath(begun: Correction, tree: RenderTree, candidates: Sequence[Candidate]) -> Candidate:
    """The element itself, or else the first candidate inside it."""
    element = find_xpath(tree, begun.value or "")
    inside = [one for one in candidates if element is not None and tree.contains(element, one.place[0])]
    if not inside:
        raise PagesightError(
            f"The page has no possible {begun.field} at {begun.value}. `pagesight explain` lists them."
        )
    return min(inside, key=lambda candidate: candidate.node != element)


def _type_correction(begun: Correction, tree: RenderTree, prediction: Prediction) -> Correction:
    page_type = begun.value or PageType.OTHER.value
    if page_type not in (others := [kind.value for kind in PageType if kind != PageType.PRODUCT]):
        advice = "For a product's page that is not taken for one, correct its name and its price"
        raise PagesightError(f"A page's type can be corrected to {', '.join(others)}, not {page_type!r}. {advice}.")
    return replace(begun, value=page_type, paths=offer_paths(tree, prediction), template=template_of(tree))


def _fact_correction(begun: Correction, tree: RenderTree, choice: Choice) -> Correction:
    options, field, value = choice.candidates, begun.field, begun.value
    if value is None:
        if not (chosen := choice.best(product_field(field).needed)):
            raise PagesightError(f"pagesight finds no {field} on this page, so there is nothing to correct.")
        meant = [chosen]
    else:
        meant = [option for option in options if plain(split_rating(option.value)["value"]) == plain(value)]
    if meant:
        rivals = [option_traits(option, with_value=field in BY_VALUE) for option in options]
        traits = weighed(rivals[options.index(meant[0])], rivals)
        return replace(
            begun, value=value and str(split_rating(meant[0].value)["value"]), traits=traits, is_element=False
        )
    if field == "currency" and str(value).upper() in CODES:
        return replace(begun, value=str(value).upper(), is_element=False)
    if field in ("sku", "gtin", "mpn", "brand"):  # no generator knows this place, but it may be a text on the page
        return element_correction(begun, tree, FieldType.TEXT, Prediction({}))
    raise _not_shown(begun)


def _not_shown(begun: Correction) -> PagesightError:
    if begun.field == "availability":
        return PagesightError(
            f'Nothing on the page is known to mean {begun.value!r}. Give sold_out="TEXT" for a notice.'
        )
    return PagesightError(
        f"The page does not show {begun.value!r} as a possible {begun.field}. Type it as the page has it, or give"
        " its absolute XPath. See `pagesight explain` for what pagesight can find there."
    )
