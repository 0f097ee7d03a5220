"""The currency of a price, as ISO 4217."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlsplit

from babel.core import get_global

from pagesight.products.declared import declared
from pagesight.products.fact import Fact
from pagesight.tree import Flow, RenderTree
from pagesight.tree.markup import Markup, canonical_address
from pagesight.values.amounts import Amount, amounts
from pagesight.values.currency_marks import CODES, currencies_of

_CODE = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])")
_IN_SCRIPT = re.compile(r"""[cC]urrency(?:_?[cC]ode)?["']?\s*[:=]\s*(?:\{\s*"active":\s*)?["']([A-Z]{3})["']""")
_GENERIC_DOMAINS = ("co", "io", "me", "tv", "cc", "ai", "fm")  # sold to anyone, anywhere


def currency_of(tree: RenderTree, amount: Amount) -> Fact | None:
    """The mark beside the price decides. Where it is shared, like `$`, or absent, the page's context does."""
    options = currencies_of(amount.mark)
    if len(options) == 1:
        return Fact(options[0], 0.99, "page")
    for code in map(str.upper, declared(tree).values("currency", amount.value)):
        if code in (options or get_global("all_currencies")):
            return Fact(code, 0.98, "markup")
    if not options:
        marks = Counter(other.mark for other in amounts(tree) if other.mark and not other.mark.isalpha())
        options = currencies_of(marks.most_common(1)[0][0]) if marks else ()
        if len(options) == 1:
            return Fact(options[0], 0.9, "page")
    fitting = (fact for fact in _context(tree) if fact.value in options or (not options and fact.origin == "script"))
    return next(fitting, Fact(options[0], 0.7, "page") if options else None)


def _context(tree: RenderTree) -> Iterator[Fact]:
    """Currencies that the page suggests, the strongest sign first."""
    for script in tree.find("script"):
        yield from (Fact(code, 0.95, "script") for code in _IN_SCRIPT.findall(tree.raw_text(script)) if code in CODES)
    named = Counter(code for code in _CODE.findall(Flow.of(tree).text) if code in CODES).most_common(2)
    if len(named) == 1 or (named and named[0][1] > named[1][1]):  # a menu names each currency once
        yield Fact(named[0][0], 0.85, "page")
    for territory in _territories(tree):
        for code, _, until, is_tender in get_global("territory_currencies").get(territory, ()):
            if is_tender and until is None:
                yield Fact(code, 0.85, "page")


def _territories(tree: RenderTree) -> Iterator[str]:
    for address in (tree.url or "", canonical_address(tree) or ""):
        try:
            parts = urlsplit(address)
        except ValueError:
            continue
        if found := re.match(r"/[a-z]{2}[-_]([a-z]{2})(/|$)", parts.path, re.IGNORECASE):
            yield found[1].upper()
        if (domain := (parts.hostname or "").rpartition(".")[2]) not in _GENERIC_DOMAINS or ".com.co" in parts.netloc:
            yield "GB" if domain == "uk" else domain.upper()
    locales = [re.split("[-_]", locale) for locale in (tree.language, Markup.of(tree).meta.get("og:locale", ""))]
    yield from (locale[-1].upper() for locale in locales if len(locale) > 1)
    likely = get_global("likely_subtags")
    yield from (likely.get(locale[0].lower(), "").rpartition("_")[2] for locale in locales)
    text = Flow.of(tree).text
    if re.search("[ぁ-ヿ]", text):
        yield "JP"
    elif re.search("[一-鿿]", text):
        yield "CN"
