"""Crawls a shop, and yields an item for each product page.

scrapy runspider examples/spider.py -a start=https://shop.example/ -O products.csv
"""

import re
from urllib.parse import urljoin

import scrapy
from scrapy.linkextractors import LinkExtractor

from pagesight.scrapy import Pagesight


class ShopSpider(scrapy.Spider):
    name = "shop"
    custom_settings = {"ROBOTSTXT_OBEY": True}  # noqa: RUF012

    def __init__(self, start, **options):
        super().__init__(start_urls=[start], **options)
        self.links = LinkExtractor(allow=f"^{re.escape(urljoin(start, '/'))}")

    @classmethod
    def from_crawler(cls, crawler, *arguments, **options):
        spider = super().from_crawler(crawler, *arguments, **options)
        spider.pagesight = Pagesight(crawler)
        return spider

    async def start(self):
        yield scrapy.Request(self.start_urls[0])  # Scrapy's default would fetch it again if a page links to it

    async def parse(self, response):
        result = await self.pagesight.extract(response)
        if result.error:
            self.logger.warning("%s: %s", result.source, result.error.message)
            return
        if result.page_type == "product":
            yield self.pagesight.item(result)
        for request in response.follow_all(self.links.extract_links(response)):
            yield request
