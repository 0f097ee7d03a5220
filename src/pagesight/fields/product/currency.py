"""The currencies that a price could be in, as ISO 4217."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from urllib.parse import urlsplit

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from pagesight.fields import mentions
from pagesight.fields.facts import merge
from pagesight.fields.mentions import Mention
from pagesight.fields.product.declaration import OtherFields, ProductField
from pagesight.page import Flow, RenderTree
from pagesight.page.markup import Markup, canonical_address
from pagesight.products.declared import declared
from pagesight.products.subject import Subject
from pagesight.ranking.candidates import Candidate
from pagesight.record.keys import Field
from pagesight.values import plain
from pagesight.values.amounts import amount_in, amounts
from pagesight.values.currency_marks import CODES, currencies_of

_CODE = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])")
_KEY = re.compile(r"currency(?:_?code)?|active")
_GENERIC_DOMAINS = ("co", "io", "me", "tv", "cc", "ai", "fm")  # sold to anyone, anywhere
_STRONG_SIGNS = ("markup", "json", "context: most named", "context: of the address", "context: of the region")
_WORLD_CURRENCIES = ("USD", "EUR", "GBP")  # that templates declare, whatever the shop sells in

_WORLD_LANGUAGES = ("en", "es", "fr", "pt", "ar")  # which alone point to no currency


def _candidates(subject: Subject) -> list[Candidate]:
    tree, price = subject.tree, subject.readings.get("price")
    if not (amount := price and amount_in(tree, price.span)):
        return []
    usual = Counter(other.mark for other in amounts(tree) if other.mark and not other.mark.isalpha()).most_common(1)
    mark = amount.mark or (usual[0][0] if usual else "")
    meanings, stated = currencies_of(mark), [code.upper() for code in declared(tree).values("currency", amount.value)]
    found = [
        *(Mention("text", "", code) for code in meanings[:1] if len(meanings) == 1),
        *(Mention("markup", "", code) for code in stated),
        *(mention for mention in mentions.in_json(tree, _KEY) if mention.text in CODES),
        *_context(tree),
        *(Mention("context", "", code) for code in meanings[:1]),
    ]
    options = merge(tree, [(mention.text, mention) for mention in found if mention.text in _in_use()], {})
    if not mark and tree.language.lower() in _WORLD_LANGUAGES:
        options = [option for option in options if not _is_only_the_languages(option.value, found)]
    local = {code for code in stated if code in _in_use() and code not in (*meanings, *_WORLD_CURRENCIES)}
    fitting = {*meanings, *(code for code in local if _is_written(code, mark))}
    for option in options:
        rivals = [other for other in options if other is not option and other.value in fitting]
        option.features |= {
            "has a mark": bool(amount.mark),
            "the page has a mark": bool(mark),
            "fits the mark": option.value in fitting,
            "is the mark's likeliest": meanings[:1] == (option.value,),
            "meanings of the mark": len(meanings),
            "the mark is a code": mark.upper() in CODES,
            "the mark has letters": any(map(str.isalpha, mark)),
            "is a world currency": option.value in _WORLD_CURRENCIES,
            "a local currency is declared": any(
                code != option.value and code not in _WORLD_CURRENCIES for code in stated
            ),
            **{f"a rival has {name}": any(name in rival.features for rival in rivals) for name in _STRONG_SIGNS},
        }
    return options


def _signs(subject: Subject) -> list[tuple[str, Mention]]:
    """Within one shop, the same mark beside the same markup is the same currency."""
    tree, price = subject.tree, subject.readings.get("price")
    if not (amount := price and amount_in(tree, price.span)):
        return []
    stated = [code.upper() for code in declared(tree).values("currency", amount.value)]
    stored = [mention.text for mention in mentions.in_json(tree, _KEY) if mention.text in CODES]
    meanings, key = currencies_of(amount.mark), " ".join([amount.mark, *sorted({*stated, *stored})])
    found = {
        "text": meanings if len(meanings) == 1 else (),
        "markup": stated,
        "json": stored,
        "context": [*meanings, *(code for _, code in _of_territories(tree))],
    }
    return [(code, Mention(generator, f"{code} {key}", code)) for generator, codes in found.items() for code in codes]


def _is_only_the_languages(code: object, found: list[Mention]) -> bool:
    return all("of the language" in mention.features for mention in found if mention.text == code)


@cache
def _in_use() -> frozenset[str]:
    """With the few former ones that the table of signs has, as old pages do."""
    by_territory = get_global("territory_currencies").values()
    return CODES | {code for listed in by_territory for code, _, until, is_tender in listed if is_tender and not until}


@lru_cache(maxsize=1024)
def _is_written(code: str, mark: str) -> bool:
    """Whether a country that uses the currency writes it with this mark, or for a bare `$`, with one that has it."""
    likely, signs = get_global("likely_subtags"), set()
    for territory in get_global("all_currencies")[code]:
        with suppress(UnknownLocaleError, ValueError):
            language = likely.get(f"und_{territory}", "en").partition("_")[0]
            signs.add(Locale.parse(f"{language}_{territory}").currency_symbols.get(code, code))
    return bool(mark) and any(
        sign == mark or plain(sign) == plain(mark) != "" or (mark == "$" and "$" in sign) for sign in signs
    )


def _context(tree: RenderTree) -> Iterator[Mention]:
    named = Counter(code for code in _CODE.findall(Flow.of(tree).text) if code in CODES).most_common(2)
    if len(named) == 1 or (named and named[0][1] > named[1][1]):  # a menu names each currency once
        yield Mention("context", "", named[0][0], None, {"most named": named[0][1]})
    yield from (Mention("context", "", code, None, {f"of the {sign}": True}) for sign, code in _of_territories(tree))


def _of_territories(tree: RenderTree) -> Iterator[tuple[str, str]]:
    for sign, territory in _territories(tree):
        for code, _, until, is_tender in get_global("territory_currencies").get(territory, ()):
            if is_tender and until is None:
                yield sign, code


def _territories(tree: RenderTree) -> Iterator[tuple[str, str]]:
    """Each with what points to it."""
    for address in (tree.url or "", canonical_address(tree) or ""):
        try:
            parts = urlsplit(address)
        except ValueError:
            continue
        if found := re.match(r"/[a-z]{2}[-_]([a-z]{2})(/|$)", parts.path, re.IGNORECASE):
            yield "address", found[1].upper()
        if (domain := (parts.hostname or "").rpartition(".")[2]) not in _GENERIC_DOMAINS or ".com.co" in parts.netloc:
            yield "address", "GB" if domain == "uk" else domain.upper()
    locales = [re.split("[-_]", locale) for locale in (tree.language, Markup.of(tree).meta.get("og:locale", ""))]
    yield from (("region", locale[-1].upper()) for locale in locales if len(locale) > 1)
    likely = get_global("likely_subtags")
    yield from (("language", likely.get(locale[0].lower(), "").rpartition("_")[2]) for locale in locales)
    text = Flow.of(tree).text
    if re.search("[ぁ-ヿ]", text):
        yield "script", "JP"
    elif re.search("[一-鿿]", text):
        yield "script", "CN"


def _of_a_price_in_data(others: OtherFields) -> Field | None:
    tree, price = others.subject.tree, others.field("price")
    if not price or price.origin == "page":
        return None
    stated = {code.upper() for code in declared(tree).values("currency")}
    codes = (stated or {mention.text for mention in mentions.in_json(tree, _KEY)}) & _in_use()
    return Field(value=min(codes), confidence=price.confidence, origin=price.origin) if len(codes) == 1 else None


FIELD = ProductField(_candidates, _signs, implied=_of_a_price_in_data)
