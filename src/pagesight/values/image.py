"""The address of the picture that an element shows, or will show once it is scrolled to."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import quote, urljoin

from pagesight.page import CURRENT_SOURCE, RenderTree
from pagesight.page.css import number
from pagesight.page.tree import per_tree

# Where lazy-loading libraries keep the address until they copy it to `src` or `srcset`.
_LAZY = re.compile(
    r"(data-)?(lazy|original|echo|url|img|image|defer|cfsrc|ks-lazyload)|(data|lazy|nitro)-(.*-)?(src|lazy(load)?)"
)
_PLACEHOLDER = re.compile(
    r"(^|[/_.-])(placeholder|blank|spacer|pixel|transparent|loading|loader|spinner|lazy(load)?|1x1|grey|empty)[\w-]{0,12}\.(gif|png|svg)"
    r"|/(default_?thumb|no[-_]?image)\w*\.",
    re.IGNORECASE,
)
_SRCSET_ENTRY = re.compile(r"[\s,]*(\S*[^\s,])(?:,+|\s+([^,]*))?")
_CSS_URL = re.compile(r'url\("(.+?)"\)')
_NO_FILE = ("data:", "blob:", "about:", "cid:", "javascript:", "#")
_NEEDS_NO_CHANGE = re.compile(r"https?://[\w.-]+(?::\d+)?(?:/(?!\.)[\w.%,=+~@-]+)+/?(?:\?[\w.%,=&+-]+)?", re.ASCII)
_BASE = re.compile(r"(https?://[^/?#]+)((?:/[^/?#.;][^/?#;]*)*)/[^/?#]*(?:\?[^#]*)?")  # its origin and folder
_LONGEST_BLANK = 130  # characters of a `data:` address; blank stand-ins are shorter
_TEMPLATE_WIDTH = re.compile(r"\{width\}|%7Bwidth%7D", re.IGNORECASE)


@per_tree
def _noscripts(tree: RenderTree) -> dict[int, list[int]]:
    """By their parent."""
    found: dict[int, list[int]] = {}
    for node in tree.find("noscript"):
        found.setdefault(tree.parents[node], []).append(node)
    return found


@per_tree
def image_address(tree: RenderTree, element: int) -> str | None:
    """Absolute wherever the page's own address is known. A `data:` address is given only for want of any other."""
    image = next((node for node in range(element, tree.end[element]) if tree.tag[node] == "img"), element)
    if background_address(tree, element):
        image = element
    best = None
    for address in filter(None, map(str.strip, _addresses(tree, image))):
        if not address[:11].lower().startswith(_NO_FILE):
            if not is_placeholder(address):
                best = address
                break
            best = best or address
    if best:
        return absolute(tree, _TEMPLATE_WIDTH.sub("1024", best))
    embedded = tree.attributes[image].get("src", "").strip()
    return embedded if embedded.startswith("data:image/") and len(embedded) > _LONGEST_BLANK else None


@lru_cache(maxsize=4096)
def is_placeholder(address: str) -> bool:
    return bool(_PLACEHOLDER.search(address[:2000]))


def picture_addresses(tree: RenderTree, image: int) -> list[str]:
    """All that an element names, which are often one picture in several sizes."""
    named = (_TEMPLATE_WIDTH.sub("1024", address.strip()) for address in _addresses(tree, image))
    whole = (absolute(tree, address) for address in named if address and not address.lower().startswith(_NO_FILE))
    return list(filter(None, whole))


def background_address(tree: RenderTree, element: int) -> str | None:
    found = _CSS_URL.search(tree.style(element, "background-image"))
    return found[1] if found and tree.tag[element] != "img" else None


def absolute(tree: RenderTree, address: str) -> str | None:
    if _NEEDS_NO_CHANGE.fullmatch(address):
        return address
    base = tree.base_url or ""
    if _NEEDS_NO_CHANGE.fullmatch(simple := _simply_joined(base, address)):
        return simple
    try:
        joined = (
            f"https:{address}" if address.startswith("//") and not base.startswith("http") else urljoin(base, address)
        )
    except ValueError:
        return None
    return quote(re.sub(r"[\t\r\n]", "", joined), safe="%/:?#[]@!$&'()*+,;=~|", errors="replace")


def _simply_joined(base: str, address: str) -> str:
    """Several times quicker than `urljoin`, and the same wherever the result needs no change. A page has hundreds."""
    if not (found := _BASE.fullmatch(base)) or not address or address.startswith(("?", "//")) or ":" in address:
        return ""
    origin, folder = found[1], found[2]
    if address.startswith("/"):
        return origin + address
    while address.startswith("../"):
        address, folder = address[3:], folder.rpartition("/")[0]
    return f"{origin}{folder}/{address}"


def largest_in_srcset(srcset: str) -> str:
    """
    >>> largest_in_srcset("/w_200,h_200/a.jpg 200w, /w_800,h_800/a.jpg 800w,b.jpg 400w")
    '/w_800,h_800/a.jpg'
    """
    entries = _SRCSET_ENTRY.findall(srcset)
    return max(entries, key=lambda entry: number(entry[1], 1))[0] if entries else ""


@lru_cache(maxsize=1024)
def _is_lazy(attribute: str) -> bool:
    return bool(_LAZY.fullmatch(attribute))


def _addresses(tree: RenderTree, image: int) -> Iterator[str]:
    """Best first. `src` is often a stand-in while a lazy attribute is present."""
    attributes, parent = tree.attributes[image], tree.parents[image]
    sources = [tree.attributes[node] for node in tree.children(parent)] if tree.tag[parent] == "picture" else []
    yield from (largest_in_srcset(value) for name, value in attributes.items() if name.endswith("-srcset"))
    yield from (
        value for name, value in attributes.items() if _is_lazy(name) and re.search(r"^[^{\[]*[/.]", value[:300])
    )
    yield largest_in_srcset(attributes.get("srcset", ""))
    yield attributes.get(CURRENT_SOURCE, "")
    yield attributes.get("src", "")
    yield from (largest_in_srcset(source.get("data-srcset") or source.get("srcset", "")) for source in sources)
    yield background_address(tree, image) or ""
    yield from (
        value for name, value in attributes.items() if re.search("zoom|large|full|hires|bg", name) and "/" in value
    )
    for sibling in _noscripts(tree).get(parent, ()):
        yield from re.findall(r"""<img[^>]*\ssrc=["']([^"']+)""", tree.raw_text(sibling).replace("&amp;", "&"))
