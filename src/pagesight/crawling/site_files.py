"""The leads in robots.txt and in sitemaps, and the entries of a feed's page."""

import json
import re
from dataclasses import replace
from urllib.parse import urljoin

from pagesight.common.addresses import host_of
from pagesight.common.errors import ErrorCode, PagesightError
from pagesight.crawling.clues.leads import is_harmless
from pagesight.crawling.task import Task
from pagesight.crawling.visit import Kind, Lead, Visit
from pagesight.products.feeds import PLATFORMS
from pagesight.products.feeds.platform import MALFORMED, Feed
from pagesight.record.keys import Failure
from pagesight.record.result import Result
from pagesight.sources.sitemaps import sitemap_entries
from pagesight.values.addresses import route_of

_SITEMAP_LINE = re.compile(r"^\W*sitemap\s*:\s*(https?://[^\s\[]+|/\S+)", re.IGNORECASE | re.MULTILINE)


def read_site_file(task: Task, content: bytes) -> Visit:
    """It has only leads, and an error if the file breaks off."""
    result, leads = Result(source=task.url, model=""), []
    if task.feed:
        return _read_feed(task.feed, result, content)
    if task.kind == Kind.ROBOTS:
        named = _SITEMAP_LINE.findall(content.decode(errors="replace"))
        leads = [Lead(urljoin(task.url, address), Kind.SITEMAP) for address in named]
    else:
        try:
            for is_sitemap, address in sitemap_entries(task.url, content):
                page = address if route_of(address) else address.partition("#")[0]
                leads.append(Lead(page, Kind.SITEMAP if is_sitemap else Kind.IN_SITEMAP))
        except PagesightError as error:
            result = replace(result, error=Failure(ErrorCode.UNREADABLE, str(error)))
    safe = (lead for lead in leads if (is_harmless(lead) if lead.kind.is_page else host_of(lead.url)))
    return Visit(result, leads=tuple(safe))


def _read_feed(feed: Feed, result: Result, content: bytes) -> Visit:
    platform = PLATFORMS[feed.platform]
    try:
        data = json.loads(content, parse_float=str)
        if result.source == platform.claims_address(feed.root):
            return Visit(result, claims=platform.claims(data))
        return Visit(result, entries=tuple(platform.entries(feed.root, data)))
    except MALFORMED as error:
        return Visit(replace(result, error=Failure(ErrorCode.UNREADABLE, f"it is malformed: {error!s:.100}")))
