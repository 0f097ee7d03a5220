"""What an address alone says: which others mean the same page, and whether it is safe and worth while to visit."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from pagesight.common.addresses import host_of, is_url

_LONGEST = 2000
# Parameters that say how a visitor came, or which variant to select, and not which page to show.
_IDLE = re.compile(
    r"utm_\w+|gclid|fbclid|msclkid|srsltid|mc_[ce]id|ref_?|_(pos|sid|ss|psq|fid|v|ga|gl)|pr_\w+|(php|j)sess(ion)?id"
    r"|oscsid|zenid|variant|variation_id|attribute_\w+",
    re.IGNORECASE,
)
_VIEWS = re.compile(
    r"(product_list_)?(sort|order)([_-]?(by|dir|order|field))?|(product_list_)?(dir|limit|mode)|srule|per[_-]?(page|row)"
    r"|page_?size|filters?([_.\[].*)?|query_type_.*|facets?|pref[nv]\d|(min|max)[_-]?price|price([_-].*)?|rating_filter"
    r"|shop_view|layout|currency|replytocom|print|share|redirect(_to)?|return_?url|month|year|date|week|day|ical",
    re.IGNORECASE,
)
_ACTS = (
    r"(add|remove|delete|move|save)[_-]?(to|from|for)?[_-]?(my)?[_-]?(cart|basket|bag|wish\w*|compare|fav\w+|item|product)"
    r"|(shopping|view|my)?[_-]?(cart|basket|bag)([_-]?(add|remove|update))?|check-?out|buy[_-]?now|(my)?[_-]?wish[_-]?lists?"
    r"|(product[_-]?)?compare|favou?rites?|(log|sign)[_-]?(in|on|out|off|up)|register|(my|customer)?[_-]?account"
    r"|(un)?subscribe|wp-(admin|login)|cdn-cgi|warenkorb|kasse|merkzettel|abmelden|anmelden|panier|d[ée]connexion"
    r"|connexion|carrito|carrinho|carrello|winkelwagen|varukorg|koszyk|sepet"
)
_ACTING_STEP = re.compile(rf"(?:{_ACTS})(\.\w+)?", re.IGNORECASE)
_ACTING_KEY = re.compile(rf"{_ACTS}|add|remove|delete|buy|_wpnonce|form_key|\w*csrf\w*|(my)?logout", re.IGNORECASE)
_COMMAND_KEY = re.compile(r"action|act|do|task|cmd|route|controller|main_page|dispatch|fnc|op", re.IGNORECASE)
_COMMAND = re.compile(rf"(^|[/._-])({_ACTS}|add|remove|delete|buy|notify)([/._-]|$)|add(to|2)", re.IGNORECASE)
# Below these, "basket" and "bag" are things for sale.
_GOODS = re.compile(r"products?|produ[kc]te?|p|items?|collections?|(product-)?categor(y|ies)|c|tags?", re.IGNORECASE)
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


def parameters(url: str) -> list[tuple[str, str]]:
    """Those that choose a page, sorted."""
    if "?" not in url:
        return []
    pairs = parse_qsl(urlsplit(url).query, keep_blank_values=True)
    return sorted({(key, value) for key, value in pairs if not _IDLE.fullmatch(key)} - {("page", "1")})


def is_home(url: str) -> bool:
    return is_url(url) and not (path_of(url) or parameters(url))


@_remembered
def page_key(url: str) -> str:
    """The same for all spellings of one page's address.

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
    return " ".join([stem_of(url).rpartition("/")[2], *map("=".join, parameters(url))])


@_remembered
def is_web_page(url: str) -> bool:
    return is_url(url) and len(url) <= _LONGEST and bool(host_of(url)) and not _FILE.search(urlsplit(url).path)


@_remembered
def acts(url: str) -> bool:
    """Whether a visit could change a cart, a wish list or a login.

    >>> acts("https://shop.example/?add-to-cart=7"), acts("https://shop.example/products/basket")
    (True, False)
    """
    steps = path_of(url).split("/")
    for before, step in zip(["", *steps], steps, strict=False):
        if _ACTING_STEP.fullmatch(step) and not (_GOODS.fullmatch(before) and not re.match("add|remove|compare", step)):
            return True
    return any(
        _ACTING_KEY.fullmatch(key) or (_COMMAND_KEY.fullmatch(key) and _COMMAND.search(value))
        for key, value in parameters(url)
    )


@_remembered
def is_a_view(url: str) -> bool:
    """Whether it sorts or filters a list, or turns a calendar."""
    return any(_VIEWS.fullmatch(key) for key, _ in parameters(url))
