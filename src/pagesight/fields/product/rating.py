"""The numbers on a page that could be the product's average rating, or its number of reviews."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from pagesight.fields import mentions
from pagesight.fields.facts import merge
from pagesight.fields.mentions import Mention
from pagesight.fields.product.declaration import ProductField
from pagesight.page import SEAM, Flow, RenderTree
from pagesight.products.declared import text_of
from pagesight.products.declared_details import declared_ratings, rating_and_count
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.values.numbers import parse_machine_number

_REVIEWS = (
    r"review|rating|votes?\b|bewertung|rezension|avis\b|évaluation|opini|reseña|valoraci|calificaci|recensi|avalia|coment"
    r"|beoordel|omdöme|betyg|anmeldel|arvostel|ocen|recenz|hodnocen|értékel|vélemény|yorum|değerlendirme|отзыв|оцен[ко]|відгук"
    r"|đánh giá|nhận xét|ulasan|レビュー|口コミ|评价|評價|评论|리뷰|후기|تقييم|ביקורות|αξιολογ|รีวิว"
)
_STARS = r"stars?\b|stern|étoile|estrel|stell[ae]|sterren|stjärn|gwiazd|звезд|★|☆"
_OUT_OF = rf"[\s{SEAM}]*(?:/|out of|of|von|sur|de|su|van|av|af|z|na|из|з|trên)[\s{SEAM}]*"
_SCORE = re.compile(
    rf"(?<![\w.,/-])(?P<value>\d{{1,2}}(?:[.,]\d{{1,4}})?)(?:{_OUT_OF}(?P<best>5|10)(?:[.,]0+)?)?(?![\d%/]|[.,]\d)"
)
_WHOLE = r"\d{1,3}(?:[.,\xa0 ]\d{3})+|\d{1,7}"
_COUNT = re.compile(rf"(?<![\d.,/])(?:{_WHOLE})(?![\d%/]|[.,]\d)")
_TELLING = re.compile(f"{_REVIEWS}|{_STARS}|rated|noté")
_AFTER_COUNT = re.compile(rf"[\s{SEAM})+]*(?:[^\W\d]+ )?\w{{0,7}}?(?:{_REVIEWS})")
_BEFORE_COUNT = re.compile(rf"(?:{_REVIEWS})\w*(?: [^\W\d]+)?[ {SEAM}:(\[]*$")
_NAMED = re.compile(r"rating|review|stars?(?![a-z])|score|bewertung|avali|ocen")
_IN_CLASS = re.compile(r"(?:rating|stars?|rate)[-_a-z]{0,8}?(\d)(?:[-_.]?(\d))?(?![\da-z])")
_WIDTH = re.compile(r"width: ?(\d{2,3}(?:\.\d{1,9})?)%")
_RATING_KEY = re.compile(r"rating(?:_?value|_?average)?|average_?score|stars")
_COUNT_KEY = re.compile(
    r"(?:reviews?|ratings?)[-_]?(?:count|total|number)|(?:total|number[-_]?of|num)[-_]?(?:reviews|ratings)"
)
_DIGIT = re.compile(r"\d")
_MOST_LINES, _MOST = 50, 40

Rating = tuple[Decimal, Decimal]  # its value, and the top of its scale


def _on_their_scales(subject: Subject) -> list[tuple[Rating, Mention]]:
    return [(rating, mention) for rating, mention in _ratings(subject) if 0 < rating[0] <= rating[1]]


def _candidates(subject: Subject) -> list[Candidate]:
    found = _on_their_scales(subject)
    options = merge(subject.tree, found, subject.anchors, lambda rating: round(rating[0], 1))[:_MOST]
    counts = [
        mention
        for _, mention in review_counts(subject)
        if mention.generator == "text" and mention.features["near the name"]
    ]
    for option in options:
        value, best = option.value
        option.features |= {
            "share of the best": float(value / best),
            "is whole": value == int(value),
            "counts near the name": sum(mention.text != "0" for mention in counts),
            "no reviews": sum(mention.text == "0" for mention in counts),
        }
    return options


def _ratings(subject: Subject) -> Iterator[tuple[Rating, Mention]]:
    tree = subject.tree
    yield from _declared_ratings(tree)
    for mention in _short_texts(subject):
        yield from _written_ratings(mention)
    for mention in mentions.in_named_elements(tree, _NAMED):
        yield from _drawn_ratings(tree, mention)
    in_json = mentions.in_json(tree, _RATING_KEY, subject.name)
    for mention in (*mentions.in_attributes(tree, _RATING_KEY), *in_json):
        if re.fullmatch(r"\d(?:\.\d{1,16})?", mention.text):
            yield _on_scale(Decimal(mention.text[:4]), None), mention


def _declared_ratings(tree: RenderTree) -> Iterator[tuple[Rating, Mention]]:
    for item, is_the_products in declared_ratings(tree):
        value, count = rating_and_count(item)
        best = parse_machine_number(text_of(item, ("bestrating",)))
        features = {"of the product": is_the_products, "has reviews": bool(count), "has none": count == 0}
        if value and value <= 100:
            yield _on_scale(value, best), Mention("markup", "", "", None, features)


def _written_ratings(line: Mention) -> Iterator[tuple[Rating, Mention]]:
    for found in _SCORE.finditer(line.text):
        value = Decimal(found["value"].replace(",", "."))
        before, after = line.text[: found.start()][-14:], line.text[found.end() :][:14]
        signs = {
            "has a scale": bool(found["best"]),
            "has decimals": not found["value"].isdecimal(),
            "before stars": bool(re.search(_STARS, after)),
        }
        more = {"before reviews": bool(_AFTER_COUNT.match(after)), "share of its line": len(found[0]) / len(line.text)}
        if value <= 10 and (any(signs.values()) or found[0] == line.text):
            yield _on_scale(value, found["best"]), _with(line, signs | more, f"{before} {after}")
    if re.search("[★☆]{5}", line.text):
        yield _on_scale(Decimal(line.text.count("★")), 5), _with(line, {"drawn in stars": True}, "")


def _drawn_ratings(tree: RenderTree, element: Mention) -> Iterator[tuple[Rating, Mention]]:
    """Style sheets draw stars from a class such as `rating-45`, or from the width of a bar."""
    if digits := _IN_CLASS.search(element.key):
        yield _on_scale(Decimal(f"{digits[1]}.{digits[2] or 0}"), 5), _with(element, {"in a class": True}, element.key)
    elif width := _WIDTH.search(tree.attributes[element.node or 0].get("style", "")):
        yield _on_scale(round(Decimal(width[1]) / 20, 1), 5), _with(element, {"in a width": True}, element.key)


def review_counts(subject: Subject) -> list[tuple[int, Mention]]:
    return subject.remembered(_counts)


def _counts(subject: Subject) -> list[tuple[int, Mention]]:
    return list(_each_count(subject))


def _each_count(subject: Subject) -> Iterator[tuple[int, Mention]]:
    tree = subject.tree
    for item, is_the_products in declared_ratings(tree):
        for key in ("reviewcount", "ratingcount"):
            if _COUNT.fullmatch(text := text_of(item, (key,))):
                yield _whole(text), Mention("markup", key, text, None, {"of the product": is_the_products})
    for mention in _short_texts(subject):
        text = _SCORE.sub(lambda score: "★" if score["best"] else score[0], mention.text)  # or its 5 would join a count
        for found in _COUNT.finditer(text):
            before, after = text[: found.start()][-24:], text[found.end() :][:32]
            features = {
                "before reviews": bool(_AFTER_COUNT.match(after)),
                "after reviews": bool(_BEFORE_COUNT.search(before)),
                "in brackets": before.rstrip(f" {SEAM}").endswith(("(", "[", "（")),
            }
            if any(features.values()) or found[0] == mention.text:
                yield _whole(found[0]), replace(_with(mention, features, f"{before[-14:]} {after[:18]}"), text=found[0])
    for mention in (*mentions.in_attributes(tree, _COUNT_KEY), *mentions.in_json(tree, _COUNT_KEY, subject.name)):
        if _COUNT.fullmatch(mention.text):
            yield _whole(mention.text), mention


def _short_texts(subject: Subject) -> list[Mention]:
    """In lower case: the lines and labels that speak of reviews or stand in a rating, and the lines near the name."""
    return subject.remembered(_read_short_texts)


def _read_short_texts(subject: Subject) -> list[Mention]:
    tree, flow, text = subject.tree, Flow.whole(subject.tree), mentions.lower_text(subject.tree)
    near = set(mentions.lines_around(tree, subject.name_span, 60, 300))
    telling = {
        line
        for found in islice(_TELLING.finditer(text), _MOST_LINES)
        for line in mentions.lines_around(tree, found.span(), 6, 2)
    }
    named = [mention.node for mention in mentions.in_named_elements(tree, _NAMED) if mention.text and mention.node]
    in_ratings = {line for node in named for line in mentions.lines_around(tree, flow.span(node), 0, -1)}
    found = []
    for start, stop in sorted(near | telling | in_ratings):
        if stop - start <= 100 and (number := re.search(r"[\d★]", text[start:stop])):
            features = {
                "near the name": (start, stop) in near,
                "by review words": (start, stop) in telling,
                "in a rating": (start, stop) in in_ratings,
            }
            node = tree.element_of(flow.node_at(start + number.start()))
            found.append(Mention("text", tree.attributes[node].get("class", ""), text[start:stop], node, features))
    return [*found, *islice(_labels(tree), _MOST_LINES)]


def _labels(tree: RenderTree) -> Iterator[Mention]:
    """What stars that are only drawn say to a screen reader."""
    for node in tree.having("aria-label", "title", "alt"):
        attributes = tree.attributes[node]
        label = attributes.get("aria-label") or attributes.get("title") or attributes.get("alt")
        if label and len(label) <= 100 and _DIGIT.search(label) and _TELLING.search(label.lower()):
            yield Mention("label", attributes.get("class", ""), label.lower(), node)


def _with(mention: Mention, features: Mapping[str, float], context: str) -> Mention:
    return replace(mention, key=f"{mention.key[-30:]} {context}", features={**mention.features, **features})


def _on_scale(value: Decimal, best: Decimal | str | int | None) -> Rating:
    """A page that names no scale means the usual one that holds the value."""
    return value, Decimal(int(best or next((top for top in (5, 10) if value <= top), 100)))


def _whole(text: str) -> int:
    return int(re.sub(r"\D", "", text))


FIELD = ProductField(_candidates, _on_their_scales)
