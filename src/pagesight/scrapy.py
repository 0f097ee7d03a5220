"""pagesight in Scrapy: a reader for your own spider, and a ready spider for whole shops."""

from pagesight.common.extras import require

require("scrapy", "pagesight.scrapy")

from pagesight.frontends.scrapy_reader import Pagesight  # noqa: E402
from pagesight.frontends.scrapy_spider import ShopSpider  # noqa: E402

__all__ = ["Pagesight", "ShopSpider"]
