"""One address that a crawl is to open."""

from collections.abc import Mapping
from typing import NamedTuple

from pagesight.common.addresses import without_credentials
from pagesight.crawling.visit import Kind
from pagesight.layouts.guide import Guide
from pagesight.products.feeds.platform import Feed
from pagesight.record.keys import Variant
from pagesight.sources.documents import Session
from pagesight.sources.requests import Request


class Task(NamedTuple):
    key: str
    shop: int
    url: str
    kind: Kind
    since_new: int  # pages on the way here since the last that showed anything new
    edition: int = 0
    label: str = ""  # of its link, if a product's page or a listing had that
    guide: Guide | None = None
    gets_headers: bool = True
    session: Session = Session.JOINS
    conditions: Mapping[str, str] = {}  # headers, with which the shop may answer that nothing has changed
    feed: Feed | None = None  # of which it is a page
    variants: tuple[Variant, ...] = ()  # as a trusted feed has them

    @property
    def is_repeat(self) -> bool:
        return bool(self.guide and self.guide.is_repeat)

    @property
    def request(self) -> Request:
        return Request(
            self.url,
            without_credentials(self.url),
            gets_headers=self.gets_headers,
            session=self.session,
            conditions=self.conditions,
        )
