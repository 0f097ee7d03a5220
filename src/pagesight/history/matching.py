"""The same product in several shops: by GTIN, then by brand and MPN, then by name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from pagesight.history.catalogue import Product
from pagesight.products.names import Name, parse_name, sizes_agree
from pagesight.values import plain

# Words that one shop may add without meaning another product. Any other word might, as "refill" or "pro" does.
_DESCRIPTIVE = frozenset(
    parse_name(
        "premium luxury quality classic best natural handmade hand poured made pure fine gift bottle jar tin bag tube"
        " box pouch brand latest model uk us usa eu stock retail packaging unisex professional durable portable"
    ).words
)
_MOST_NAMESAKES = 300  # that share a name's rarest word; more, and the name says too little


class Match(NamedTuple):
    first: Product
    second: Product
    evidence: str


def match_products(products: Sequence[Product]) -> list[Match]:
    """A product has at most one match in each other shop. Where two fit equally well, it has none."""
    names = {product.id: _full_name(product) for product in products}
    taken: set[tuple[int, str]] = set()  # a product, and a shop in which it has its match
    matches: list[Match] = []
    for found in (_by_gtin(products), _by_mpn(products, names), _by_name(products, names)):
        fresh = [match for match in found if match.first.shop != match.second.shop and taken.isdisjoint(_claims(match))]
        rivals = Counter(claim for match in fresh for claim in _claims(match))
        matches += (match for match in fresh if all(rivals[claim] == 1 for claim in _claims(match)))
        taken.update(rivals)
    return matches


def _full_name(product: Product) -> Name:
    """One shop has the brand in the name, and another only in its field."""
    name, brand = parse_name(product.name or ""), parse_name(product.brand or "")
    return name._replace(words=tuple(word for word in brand.words if word not in name.words) + name.words)


def _claims(match: Match) -> tuple[tuple[int, str], ...]:
    return (match.first.id, match.second.shop), (match.second.id, match.first.shop)


def _pairs(keyed: Iterable[tuple[object, Product]]) -> Iterator[tuple[Product, Product]]:
    groups = defaultdict(list)
    for key, product in keyed:
        groups[key].append(product)
    return (pair for group in groups.values() if len(group) <= _MOST_NAMESAKES for pair in combinations(group, 2))


def _by_gtin(products: Sequence[Product]) -> Iterator[Match]:
    for first, second in _pairs((product.gtin.zfill(14), product) for product in products if product.gtin):
        yield Match(first, second, f"GTIN {first.gtin}")


def _by_mpn(products: Sequence[Product], names: dict[int, Name]) -> Iterator[Match]:
    """A shop that sells three in a pack still gives the maker's number of one."""
    keyed = (((plain(one.brand), plain(one.mpn), names[one.id].pack), one) for one in products if one.brand and one.mpn)
    for first, second in _pairs(keyed):
        sized = [names[product.id] for product in (first, second) if names[product.id].sizes]
        if not _differ(first.gtin, second.gtin) and (len(sized) < 2 or sizes_agree(*sized)):
            yield Match(first, second, f"brand {first.brand} and MPN {first.mpn}")


def _by_name(products: Sequence[Product], names: dict[int, Name]) -> Iterator[Match]:
    with_word = defaultdict(list)
    for product in products:
        for word in set(names[product.id].words):
            with_word[word].append(product)
    matched = set()
    for product in products:
        rarest = sorted(set(names[product.id].words), key=lambda word: (len(with_word[word]) < 2, len(with_word[word])))
        namesakes = (with_word[word] for word in rarest[:3] if len(with_word[word]) <= _MOST_NAMESAKES)
        for other in chain.from_iterable(namesakes):
            pair = frozenset((product.id, other.id))
            is_open = other.shop != product.shop and pair not in matched
            if is_open and (evidence := _name_evidence(product, other, names[product.id], names[other.id])):
                matched.add(pair)
                yield Match(product, other, evidence)


def _name_evidence(first: Product, second: Product, name: Name, other: Name) -> str | None:
    if name.pack != other.pack or len(shared := [word for word in name.words if word in other.words]) < 2:
        return None
    if not sizes_agree(name, other) or _differ(first.gtin, second.gtin) or _differ(first.mpn, second.mpn):
        return None
    brands = [set(parse_name(product.brand or "").words) for product in (first, second)]
    if all(brands) and not brands[0] & brands[1] and plain(first.brand) != plain(second.brand):
        return None
    # Two shops both sell a "White Mug". Without a brand or a number, a name must be long to be one product's.
    makers = brands[0] | brands[1]
    if not set(shared) - makers or (len(shared) < 4 and makers.isdisjoint(shared) and "".join(shared).isalpha()):
        return None
    allowed = makers | _DESCRIPTIVE | {plain(product.mpn or "") for product in (first, second)}
    if (_unshared(name, other) | _unshared(other, name)) - allowed:
        return None
    sizes = "".join(f", {kind} agrees" for kind in dict(name.sizes) if kind in dict(other.sizes))
    return f"name ({' '.join(shared)}){sizes}" + f", pack of {name.pack}" * (name.pack > 1)


def _unshared(name: Name, other: Name) -> set[str]:
    """One shop's "WH-1000" or "tea pot" is another's "WH1000" or "teapot"."""
    joined = {word for pair in pairwise(name.words) if "".join(pair) in other.words for word in pair}
    return set(name.words) - set(other.words) - joined - set(map("".join, pairwise(other.words)))


def _differ(code: str | None, other: str | None) -> bool:
    return bool(code and other and plain(code).lstrip("0") != plain(other).lstrip("0"))
