"""The lesson of a page that the model has read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pagesight.layouts.checks.evidence import evidence_of
from pagesight.layouts.checks.witnesses import WITNESSES, testimony
from pagesight.layouts.choices import Choices
from pagesight.layouts.guide import Guide
from pagesight.layouts.lesson import Lesson, Scripts
from pagesight.layouts.parts import parts_of
from pagesight.layouts.paths import layout_name
from pagesight.layouts.questions.cards import currency_votes, listing_votes
from pagesight.layouts.questions.details import detail_votes
from pagesight.layouts.questions.elements import element_votes, fields_by_element
from pagesight.layouts.questions.prices import PRICES, price_votes
from pagesight.layouts.votes import NO, YES, Vote
from pagesight.models.protocol import ModelCard
from pagesight.page import RenderTree
from pagesight.page.scripts import has_scripts
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import Field, PageType
from pagesight.record.result import Result
from pagesight.values import plain

Places = Mapping[str, Sequence[int]]

_LONGEST_EXAMPLE = 80  # characters
_WITHOUT_A_PLACE = {
    "page": "",
    "markup": "the markup",
    "script": "a script's data",
    "form": "a form",
    "address": "the address",
    "feed": "the feed",
}


def lesson_from(
    choices: Choices,
    pointed: Mapping[str, Candidate | None],
    result: Result,
    card: ModelCard,
    guide: Guide,
    hidden: frozenset[int],
) -> Lesson | None:
    """None for a page that teaches nothing. A page from a browser has only evidence, since layouts read plain HTML."""
    tree, name, is_product = choices.tree, pointed.get("name"), result.page_type == PageType.PRODUCT
    if (
        result.error
        or not result.page_type
        or (is_product and not (name and name.node is not None and choices.subject))
    ):
        return None
    layout = layout_name(tree, result.page_type, _anchor(choices, name if is_product else None))
    evidence = evidence_of(choices.subject, result.fields, guide.card, hidden) if choices.subject else None
    lesson = Lesson(layout, result.page_type, is_from_the_model=True, is_rendered=tree.has_layout, evidence=evidence)
    if not is_product:
        lesson = replace(lesson, title=plain(" ".join([tree.title, *map(tree.raw_text, tree.find("h1")[:1])])[:300]))
    if tree.has_layout:
        return lesson
    places = rules.places if (rules := guide.layout(layout)) else {}
    votes = [*_pointed_votes(tree, pointed, result, card, guide, places), *votes_on_details(choices, card, places)]
    if choices.listed:
        votes += listing_votes(tree, choices.listed, places)
        votes += currency_votes(choices.currencies)
    descriptions = [vote.place for vote in votes if vote.field == "description" and vote.place is not None]
    return replace(
        lesson,
        votes=() if choices.corrections.warnings else votes,
        fields=list(choices.ranked),
        corrected=list(choices.corrections.corrected),
        parts=parts_of(tree, {*places.get("description", ()), *descriptions}, hidden, with_cards=not is_product).all,
        probability=result.probability or 0,
        scripts=Scripts.UNCHECKED if has_scripts(tree) else Scripts.NONE,
        examples=_examples(result),
    )


def votes_on_details(choices: Choices, card: ModelCard, places: Places) -> Iterator[Vote]:
    for field, chosen in choices.ranked.items():
        assert choices.subject
        yield from detail_votes(choices.subject, field, card.schema[field], chosen, places)


def _anchor(choices: Choices, name: Candidate | None) -> int:
    if name:
        return choices.tree.element_of(name.place[0])
    return next(iter([*(choices.listed.cards if choices.listed else ()), *choices.tree.find("h1")]), 0)


def _pointed_votes(
    tree: RenderTree,
    pointed: Mapping[str, Candidate | None],
    result: Result,
    card: ModelCard,
    guide: Guide,
    places: Places,
) -> Iterator[Vote]:
    is_product = result.page_type == PageType.PRODUCT
    for field in fields_by_element(card, is_product=is_product):
        yield from element_votes(tree, field, card.fields[field], pointed[field], places.get(field, ()))
    if is_product and (name := pointed["name"]):
        witnesses = dict(testimony(tree, guide.card, result.fields))
        yield from (Vote(WITNESSES, witness, YES if agrees else NO) for witness, agrees in witnesses.items())
        is_borne_out = any(agrees for witness, agrees in witnesses.items() if witness.endswith("price"))
        yield from price_votes(tree, name.place[0], list(map(pointed.get, PRICES)), is_borne_out=is_borne_out)


def _examples(result: Result) -> dict[str, list[str]]:
    shown: dict[str, Field | None] = dict(result.items[0].fields if result.items else result.fields)
    return {
        name: [_shortly(field.value), field.selector or _WITHOUT_A_PLACE[field.origin], result.url or ""]
        for name, field in (shown | {"next_page": result.next_page}).items()
        if field
    }


def _shortly(value: object) -> str:
    if isinstance(value, list):
        return f"{len(value)}, such as {_shortly(value[0])}" if value else ""
    said = ": ".join(map(str, filter(None, value.values()))) if isinstance(value, dict) else str(value or "")
    return " ".join(said.split())[:_LONGEST_EXAMPLE]
