"""The products that a crawl has found in one shop, each once."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pagesight.common.addresses import without_credentials
from pagesight.crawling.following import Follower
from pagesight.crawling.frontier import Frontier
from pagesight.crawling.scope import Scope
from pagesight.crawling.shop import Shop
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Visit
from pagesight.products.identity import card_identities, digest, likeness_across_editions
from pagesight.record.keys import VARIANTS_FAILED, VARIANTS_INCOMPLETE, Item, PageType
from pagesight.record.result import Result, item_result
from pagesight.values.addresses import site_name

_SURE = 0.9  # the chance that a page without a price shows a product
_CREDIBLE = 0.3  # the chance that a card is an item


class _Product(NamedTuple):
    result: Result
    signs: list[bytes]  # two that share one are the same product
    likeness: bytes | None  # and so are two of different editions that share this
    edition: tuple[int, str]  # its number and language


class Catalogue:
    def __init__(self, frontier: Frontier, shop: Shop, scope: Scope, follower: Follower):
        self._frontier, self._shop, self._scope, self._follower = frontier, shop, scope, follower
        self._pending: dict[str, list[bytes]] = {}  # by page that is held back, the signs of its products
        self._pending_signs = Counter[bytes]()

    def foresee(self, task: Task, visit: Visit) -> bool:
        """Whether a page has new products, although its record may yet change."""
        products = self._products(task, visit)
        plain = (one for one in products if one.result.fields.get("price") or (one.result.probability or 1) >= _SURE)
        has_any = any(self._pending_signs.keys().isdisjoint(one.signs) and self._is_new(one) for one in plain)
        self.forget(task)
        self._pending[task.key] = [sign for product in products for sign in product.signs]
        self._pending_signs.update(self._pending[task.key])
        return has_any

    def forget(self, task: Task) -> None:
        for sign in self._pending.pop(task.key, ()):
            self._pending_signs[sign] -= 1
            if not self._pending_signs[sign]:
                del self._pending_signs[sign]

    def add(self, task: Task, visit: Visit) -> list[Result]:
        """Gives a final page's new products."""
        new = []
        for product in self._products(task, visit):
            self._follower.totals.note_product(
                self._follower.key(_address(product.result)), len(product.result.variants)
            )
            if self._is_new(product):
                new.append(product.result)
                self._frontier.keep(product.result)
                self._note_missing_variants(product.result)
                alike = [product.likeness, digest((product.likeness, product.edition))] if product.likeness else []
                self._frontier.has_any_new(self._shop.sites[0], alike)
            self._frontier.has_any_new(self._shop.sites[0], product.signs)
        self._shop.products += len(new)
        return new

    def add_records(self, records: Iterable[Result]) -> list[Result]:
        """Of a feed, which has each product once. Their pages need no visit."""
        new = []
        for record in records:
            key = self._follower.key(record.source)
            self._frontier.strike(key)
            self._follower.totals.note_product(key, len(record.variants))
            if self._frontier.has_any_new(self._shop.sites[0], [digest(key)]):
                new.append(record)
                self._frontier.keep(record)
        self._shop.products += len(new)
        return new

    def _note_missing_variants(self, product: Result) -> None:
        if code := next(filter(product.has_warning, (VARIANTS_FAILED, VARIANTS_INCOMPLETE)), None):
            count, example = self._shop.warned.get(code, (0, without_credentials(_address(product))))
            self._shop.warned[code] = count + 1, example

    def _is_new(self, product: _Product) -> bool:
        if any(map(self._has_seen, product.signs)):
            return False
        is_alike = product.likeness and self._has_seen(product.likeness)
        return not is_alike or self._has_seen(digest((product.likeness, product.edition)))

    def _has_seen(self, sign: bytes) -> bool:
        return self._frontier.has_seen(self._shop.sites[0], sign)

    def _products(self, task: Task, visit: Visit) -> list[_Product]:
        """The wanted ones."""
        result, edition = visit.result, (task.edition, visit.bearings.language[:2])
        products = []
        if result.page_type == PageType.PRODUCT:
            as_a_card = card_identities(_address(result), result.fields) if self._scope.listings_only else ()
            original = self._follower.editions.original_of(visit.bearings)
            signs = [*visit.identities, *as_a_card, *map(self._sign_of, filter(None, [original]))]
            products = [_Product(result, signs, visit.likeness, edition)]
        elif self._scope.listings_only and self._shop.product_shapes is None:
            cards = (item_result(result, item) for item in credible(result.items))
            products = [
                _Product(
                    card,
                    [*card_identities(_address(card), card.fields)],
                    likeness_across_editions(card.fields.get),
                    edition,
                )
                for card in cards
            ]
        return [
            product._replace(signs=[self._sign_of(address), *product.signs])
            for product in products
            if site_name(address := _address(product.result)) in self._shop.sites and self._scope.wants_product(address)
        ]

    def _sign_of(self, url: str) -> bytes:
        return digest(self._follower.key(url))


def credible(items: Iterable[Item]) -> list[Item]:
    """The others are opened too, but only their pages can tell whether they are products."""
    return [item for item in items if item.probability >= _CREDIBLE]


def _address(product: Result) -> str:
    return product.url or product.source
