"""What an address alone says: which others mean the same page, and whether it is worth a visit."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from pagesight.common.addresses import host_of, is_url

_LONGEST = 2000
_TRACKING = (
    r"utm_\w+|gclid|fbclid|msclkid|srsltid|mc_[ce]id|_(pos|sid|ss|psq|fid|v|ga|gl)|pr_(prod_strat|re[cf]_\w+|seq)"
    r"|(php|j)sess(ion)?id|oscsid|zenid"
)
_SURELY_IDLE = re.compile(_TRACKING, re.IGNORECASE)
# These mostly say how a visitor came, or which variant to select. A crawl finds out for each shop.
_MOSTLY_IDLE = re.compile(rf"{_TRACKING}|ref_?|pr_\w+|variant|variation_id|attribute_\w+", re.IGNORECASE)
_VIEWS = re.compile(
    r"(product_list_)?(sort|order)([_-]?(by|dir|order|field))?|(product_list_)?(dir|limit|mode)|srule|per[_-]?(page|row)"
    r"|page_?size|filters?([_.\[].*)?|query_type_.*|facets?|pref[nv]\d|(min|max)[_-]?price|price([_-].*)?|rating_filter"
    r"|shop_view|layout|currency|replytocom|print|share|redirect(_to)?|return_?url|month|year|date|week|day|ical",
    re.IGNORECASE,
)
_SEARCH_KEYS = ("q", "s", "query", "search", "keyword", "keywords")
_FILE = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|pdf|zip|gz|rar|exe|dmg|docx?|xlsx?|pptx?|csv|txt|mp[34]|webm|mov|css|js|json"
    r"|xml|rss|atom|oembed|ics|woff2?)$|/feed/?$",
    re.IGNORECASE,
)
_INDEX = re.compile(r"/(index|default)\.(html?|php|aspx?)$", re.IGNORECASE)
_EXTENSION = re.compile(r"\.(s?html?|php|aspx?|jsp)$", re.IGNORECASE)

_remembered = lru_cache(maxsize=8192)  # a shop's menus have the same links on every page


def site_name(url: str) -> str:
    return host_of(url).removeprefix("www.")


@_remembered
def path_of(url: str) -> str:
    """
    >>> path_of("https://shop.example/jugs/index.html?page=2"), path_of("https://shop.example/")
    ('/jugs', '')
    """
    return _INDEX.sub("", unquote(urlsplit(url).path).partition(";")[0]).rstrip("/")


def all_parameters(url: str) -> list[tuple[str, str]]:
    """Those that might choose a page, sorted."""
    pairs = parse_qsl(urlsplit(url).query, keep_blank_values=True) if "?" in url else ()
    return sorted({(key, value) for key, value in pairs if not _SURELY_IDLE.fullmatch(key)})


def parameters(url: str) -> list[tuple[str, str]]:
    """Those that choose a page in most shops."""
    return [pair for pair in all_parameters(url) if not _MOSTLY_IDLE.fullmatch(pair[0]) and pair != ("page", "1")]


def looks_like_a_route(fragment: str) -> bool:
    """
    >>> list(map(looks_like_a_route, ["/product/7", "!jugs", "p/7", "item=7", "reviews", "/", ":~:text=jug"]))
    [True, True, True, True, False, False, False]
    """
    return bool(re.match(r"!?/[^/]|![^/]|[\w?-]+[/=].", fragment))


def route_of(url: str) -> str:
    """The fragment by which a script chooses the page, if any. On a home page, one with a number counts too."""
    page, _, fragment = url.partition("#")
    is_numbered = bool(re.search(r"\d", fragment)) and not path_of(page)
    return fragment if looks_like_a_route(fragment) or is_numbered else ""


def is_home(url: str) -> bool:
    """A `ref` with a number may be a product's key."""
    if not is_url(url) or path_of(url) or parameters(url) or route_of(url):
        return False
    return not any(key != "page" and re.search(r"\d", value) for key, value in all_parameters(url))


@_remembered
def page_key(url: str) -> str:
    """The same for all spellings of one page's address, in most shops.

    >>> page_key("http://www.shop.example/jug/?utm_source=mail&id=3#top")
    'shop.example/jug?id=3'
    """
    query = "&".join(f"{key}={value}" for key, value in parameters(url))
    return f"{site_name(url)}{path_of(url)}{'?' * bool(query)}{query}"


def stem_of(url: str) -> str:
    """The path that the pages below this one start with."""
    return _EXTENSION.sub("", path_of(url))


@_remembered
def slug(url: str) -> str:
    """What names a page, on whichever host and in whichever category it is filed.

    >>> slug("https://shop.example/sale/products/jug.html?id=3")
    'jug id=3'
    """
    return " ".join([stem_of(url).rpartition("/")[2], *map("=".join, parameters(url)), *filter(None, [route_of(url)])])


def page_name(key: str) -> str:
    """What is left of a page's key in whichever category it is filed.

    >>> page_name("shop.example/sale/12/jug.html?ref=3"), page_name("shop.example#/jug/7")
    ('12/jug?ref=3', '#/jug/7')
    """
    path, rest = re.match(r"[^/?#]*([^?#]*)(.*)", key, re.DOTALL).groups()  # type: ignore[union-attr]
    *folders, last = _EXTENSION.sub("", path).split("/")
    return "/".join([*filter(str.isdecimal, folders), last]) + rest


def first_step(url: str) -> str:
    return path_of(url)[1:].partition("/")[0]


def shape_of(url: str) -> str:
    """What the addresses of one kind of page have in common. Empty where that is nothing.

    >>> shape_of("https://shop.example/product/jug/print"), shape_of("https://shop.example/?route=review&id=7")
    ('product/*/*', '?id&route=review')
    """
    steps, pairs = path_of(url).split("/")[1:], all_parameters(url)
    query = "&".join(
        f"{key}={value}" if re.fullmatch(r"[a-z_/.]+", value) and len(pairs) > 1 else key for key, value in pairs
    )
    if len(steps) < 2 and not query:
        return ""
    return re.sub(r"\d+", "", "".join(steps[:1])) + "/*" * len(steps[1:]) + "?" * bool(query) + query


@_remembered
def is_web_page(url: str) -> bool:
    return is_url(url) and len(url) <= _LONGEST and bool(host_of(url)) and not _FILE.search(urlsplit(url).path)


@_remembered
def is_a_view(url: str) -> bool:
    """Whether it sorts or filters a list, or turns a calendar."""
    return any(_VIEWS.fullmatch(key) for key, _ in parameters(url))


def is_a_search(url: str) -> bool:
    """Its results may be articles too."""
    return "search" in path_of(url).lower() or any(key in _SEARCH_KEYS for key, _ in parameters(url))
