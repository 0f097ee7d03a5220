"""Crawls a shop with Scrapy, and yields an item for each product.

scrapy runspider examples/spider.py -a start=https://shop.example/ -O products.csv
"""

from pagesight.scrapy import ShopSpider


class Spider(ShopSpider):
    name = "example"
    custom_settings = {"ROBOTSTXT_OBEY": True, "CONCURRENT_REQUESTS_PER_DOMAIN": 2}  # noqa: RUF012
