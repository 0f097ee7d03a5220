"""Telling one picture in many sizes from different pictures, by their addresses."""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|avif|gif)(?![a-z])", re.IGNORECASE)

_SMALL = "thumb|thumbnail|thumbs|tn|tiny|mini|pico|icon|small|sm|compact|cart"
_MEDIUM = "medium|med|md|grande|home|normal|regular"
_LARGE = "large|lg|big|xl|xxl|xlarge|zoom|full|master|original|orig|thickbox|max"
# What a server adds to a file's name for one size of it.
_SIZE_MARK = re.compile(
    rf"[-_.@](?:\d{{2,4}}wx\d{{2,4}}h|\d{{2,4}}x[\da-fn]{{0,8}}|tn\d+|\d{{3,4}}-\d{{3,4}}|x\d{{2,4}}|[1-4]x|[wh]_?\d{{2,4}}|\d{{2,4}}(?:w|px)|{_SMALL}|{_MEDIUM}|{_LARGE}"
    r"|crop_\w+|scaled|default|progressive|fullxfull)(?![a-z\d])"
)
_ONLY_A_SIZE = re.compile(
    rf"(?:[a-z]-[a-z]\d+|[a-z]{{0,2}}\d{{0,4}}(?:x\d*)?|{_SMALL}|{_MEDIUM}|{_LARGE}|image|picture|f_auto.*)?"
)
_SIZE_FOLDER = re.compile(rf"(?:\d+x\d*\w*|.*[,=:].*|[wh]_?\d+|{_SMALL}|{_MEDIUM}|{_LARGE})?")
_WRAPPED = re.compile(r"[?&](?:url|src|source|image|img|file|path)=([^&]+)")
_WIDTH = re.compile(
    r"(?:width|wid|size|maxheight|sw|[/?&,_-]w|_[su][xyls]|s-l)[=_:-]?(\d{2,4})(?!\d)|(?<![a-z\d])(\d{2,4})w?x|_x(\d{2,4})(?!\d)"
)
_NAMED_WIDTHS = [
    (re.compile(rf"(?<![a-z])(?:{words})(?![a-z])"), width)
    for words, width in ((_LARGE, 1000), (_MEDIUM, 400), (_SMALL, 100))
]
_UNSCALED = 1500  # an address that asks for no size is taken for the original


@lru_cache(maxsize=20_000)
def picture_key(address: str) -> str:
    """The same for each size, format and host of a picture.

    >>> [picture_key(address) for address in ("//a.example/jug_200x.jpg?v=1", "/x/jug-600x600.webp", "/jug/large.jpg")]
    ['jug', 'jug', 'jug']
    """
    if address.startswith("data:"):
        return address
    address = unquote(wrapped[1] if (wrapped := _WRAPPED.search(address)) else address).lower()
    path, _, query = address.partition("?")
    path = re.sub(r"/(\d{2,4})/\1$", "", path)  # a square size
    *folders, file = path.rstrip("/").split("/")
    if file.endswith((".php", ".aspx", ".ashx", ".jsp")):  # a program, which is told the picture
        return re.sub(r"(?:^|&)(?:w|h|width|height|size|q|quality)=[^&]*", "", query)
    name = _SIZE_MARK.sub("", re.split(rf"\._|{PICTURE_FILE.pattern}", file)[0])
    if not _ONLY_A_SIZE.fullmatch(name):
        return name
    folder = next((_SIZE_MARK.sub("", part) for part in reversed(folders) if not _SIZE_FOLDER.fullmatch(part)), "")
    is_a_number = re.fullmatch(r"[a-z]{0,2}\d{0,4}", name)  # of a picture among its folder's
    return f"{folder}/{name}" if name and is_a_number else folder


@lru_cache(maxsize=20_000)
def asked_width(address: str) -> int:
    """A guess at the picture's width in pixels, good enough to order its sizes.

    >>> [asked_width(address) for address in ("/jug.jpg?width=320", "/thumbs/jug.jpg", "/jug.jpg")]
    [320, 100, 1500]
    """
    path = re.sub(r"^\w+://[^/]*", "", address[:600].lower())
    if widths := _WIDTH.findall(path):
        return int("".join(widths[-1]))
    return next((width for words, width in _NAMED_WIDTHS if words.search(path)), _UNSCALED)


def distinct_pictures(addresses: Iterable[str]) -> list[str]:
    """Each once, at its largest, where it first stands."""
    largest: dict[str, str] = {}
    for address in addresses:
        key = picture_key(address)
        largest[key] = max(largest.get(key, address), address, key=asked_width)
    return list(largest.values())
