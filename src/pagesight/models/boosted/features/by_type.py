"""Features that only one type of value has."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pagesight.candidates.displayed import Candidates, date_candidates
from pagesight.common.addresses import host_of
from pagesight.models.boosted.concepts import CONCEPTS
from pagesight.models.boosted.features.measures import Columns, count_alike, each, overlaps, word_set
from pagesight.models.boosted.features.view import PageView
from pagesight.tree import css, has_tag
from pagesight.tree.cards import in_linked_cards
from pagesight.tree.markup import canonical_address
from pagesight.values.dates import dates
from pagesight.values.durations import durations
from pagesight.values.image import image_address, is_placeholder
from pagesight.values.pictures import asked_width, picture_key

_NEAR = 120  # characters
_DIGIT = re.compile(r"\d")
_CART_PAGE = re.compile(r"(?i)[/=](cart|basket|bag|warenkorb|panier|carrito|carrinho|carrello|koszyk)(\.\w+|/)?$")
_ASKED_WIDTH = re.compile(
    r"(?:width|wid|size|\Ww|_w|_[SU][XYL])[=_:-]?(\d{2,4})(?!\d)|(?<![a-z\d])(\d{2,4})x", re.IGNORECASE
)


def of_text(page: PageView, candidates: Candidates) -> Columns:
    texts = _texts(page, candidates)
    words = list(map(word_set, texts))
    alts = Counter(page.tree.attributes[node].get("alt", "").strip().casefold() for node in page.tree.find("img"))
    title, lower = page.tree.title.casefold(), [text.casefold() for text in texts]
    slug = word_set(unquote((page.tree.url or "").partition("?")[0].split("/", 3)[-1]))
    copies, earlier = count_alike(np.array(list(map(hash, lower))))
    return {
        **overlaps("title", words, page.title),
        **overlaps("declared name", words, page.declared_name),
        **overlaps("address", words, slug),
        "place in the title": each(title.find, lower),
        "pictures with this text": each(alts.__getitem__, lower),
        "copies": copies,
        "earlier copies": earlier,
        "words": each(len, words),
        "digits": each(lambda text: len(_DIGIT.findall(text)) / max(1, len(text)), texts),
        "ends a sentence": each(lambda text: text.endswith((".", ":", "!", "?")), texts),
        "whole element": page.length[candidates.nodes] == page.length[page.element[candidates.nodes]],
        "is the heading": page.length[candidates.nodes]
        / max(1, page.length[page.heading])
        * ((page.heading <= candidates.nodes) & (candidates.nodes < page.tree.end[page.heading])),
        "share of the title": each(lambda text: len(text) / len(title) if text and text in title else 0, lower),
        "lines": each(lambda span: page.flow.text.count("\n", *span), candidates.spans.tolist()),
    }


def of_image(page: PageView, candidates: Candidates) -> Columns:
    attributes = [page.tree.attributes[node] for node in candidates.nodes]
    alts = [word_set(image.get("alt", "") or image.get("title", "")) for image in attributes]
    files = [_file_name(image.get("data-src") or image.get("src", "")) for image in attributes]
    declared_files = [_file_name(address).rpartition(".")[0] for address in page.declared.values("image")[:8]]
    copies, earlier = count_alike(np.array(list(map(hash, files))))
    area = page.tree.box[candidates.nodes, 2:].prod(axis=1)
    # Without its pictures a page has no sizes, but addresses often name one.
    stated = each(lambda image: css.number(image.get("width", "")[:9], -1), attributes)
    asked = each(_width_in_address, attributes)
    return _among_copies(page, candidates, area) | {
        "width in the address": asked,
        "width in the address against the next ones": each(
            lambda n: asked[n] / max(1, asked[n : n + 12].max()), range(len(asked))
        ),
        "named as a stand-in": each(
            lambda file: bool(re.search(r"thumb|logo|icon|load|blank|default|placeholder|small", file)), files
        ),
        "has an address": each(bool, files),
        **overlaps("title", alts, page.title),
        **overlaps("heading", alts, word_set(page.flow.text_of(page.heading)[:300])),
        **overlaps("file and title", list(map(word_set, files)), page.title),
        "words": each(len, alts),
        "declared": each(
            lambda file: next(
                (8 - n for n, stem in enumerate(declared_files) if _is_like(file, stem)),
                0 if declared_files else -1,
            ),
            files,
        ),
        "photograph": each(
            lambda file: (
                2 * bool(re.search(r"\.(jpe?g|webp|avif)", file))
                + (".png" in file)
                - bool(re.search(r"\.(svg|gif)", file))
            ),
            files,
        ),
        "stated width": stated,
        "stated width against the largest": stated / max(1, stated.max(initial=1)),
        "sources": each(lambda image: (image.get("srcset") or image.get("data-srcset", "")).count(","), attributes),
        "pictures after the heading": np.arange(len(files)) - np.searchsorted(candidates.nodes, page.heading),
        "earlier with this alt": count_alike(np.array(list(map(hash, alts))))[1],
        "lazy": each(lambda image: image.get("loading") == "lazy", attributes),
        "copies": copies,
        "earlier copies": earlier,
        "against the largest before": area / np.maximum.accumulate(np.append(1, area))[:-1],
        "earlier of this size": count_alike(area)[1],
        "earlier with the title": np.cumsum(overlaps("", alts, page.title)[" precision"] > 0.6),
    }


def _among_copies(page: PageView, candidates: Candidates, area: NDArray[Any]) -> Columns:
    """A gallery shows each picture in several sizes. The main one is the largest copy of its first picture."""
    addresses = [image_address(page.tree, node) or "" for node in candidates.nodes.tolist()]
    keys, widths = list(map(picture_key, addresses)), each(asked_width, addresses)
    _, first, group = np.unique(np.array(list(map(hash, keys))), return_index=True, return_inverse=True)
    copies, earlier = count_alike(group)

    def against_the_largest_copy(sizes: NDArray[Any]) -> NDArray[Any]:
        largest = np.ones(len(first))
        np.maximum.at(largest, group, sizes)
        return sizes / largest[group]

    declared_keys = [picture_key(address) for address in page.declared.values("image")[:8]]
    is_repeated = np.zeros(len(keys), dtype=bool)
    is_repeated[first] = copies[first] > 1
    return {
        "width asked for": widths,
        "width against its largest copy": np.where(copies > 1, against_the_largest_copy(widths), 2),
        "area against its largest copy": np.where(copies > 1, against_the_largest_copy(area), 2),
        "copies in any size": copies,
        "earlier copies in any size": earlier,
        "repeated pictures before its first copy": np.cumsum(is_repeated)[first[group]] - is_repeated[first[group]],
        "is a declared picture": each(lambda key: 8 - declared_keys.index(key) if key in declared_keys else 0, keys),
        "is only a stand-in": each(lambda address: not address or is_placeholder(address), addresses),
    }


def of_control(page: PageView, candidates: Candidates) -> Columns:
    tree, nodes = page.tree, candidates.nodes
    texts = _texts(page, candidates)
    copies, earlier = count_alike(np.array(list(map(hash, texts))))
    controls = has_tag(tree, "a", "button", "input") & tree.displayed
    return _among_controls(page, candidates) | {
        **{f"is {tag}": has_tag(tree, tag)[nodes] for tag in ("a", "button", "input", "img", "li")},
        "submits": each(
            lambda node: tree.attributes[node].get("type") in ("submit", "image", "button"), nodes.tolist()
        ),
        "acts": each(
            lambda node: "onclick" in tree.attributes[node] or tree.attributes[node].get("role") == "button",
            nodes.tolist(),
        ),
        "controls inside": (tree.sum_up(controls) - controls)[nodes],
        "icons inside": tree.sum_up(has_tag(tree, "svg", "i", "::before"))[nodes],
        "fields nearby": tree.sum_up(has_tag(tree, "input", "select"))[page.up[page.up[nodes]]],
        "has a number": each(lambda text: any(map(str.isdecimal, text)), texts),
        "copies": copies,
        "earlier copies": earlier,
    }


def _among_controls(page: PageView, candidates: Candidates) -> Columns:
    """Whether another control says more plainly what this one might do, and whether it comes first."""
    tree, nodes, shown = page.tree, candidates.nodes, page.words.shown_concepts
    first, last = np.searchsorted(page.words.offsets, candidates.spans.T)
    says, named = shown[last] > shown[first], page.named_before[tree.end[nodes]] > page.named_before[nodes]
    add, cart = CONCEPTS.index("add"), CONCEPTS.index("cart")
    is_eligible = has_tag(tree, "a", "button", "input")[nodes] & ~in_linked_cards(tree)[nodes]
    adds = is_eligible & says[:, add] & says[:, cart] & (nodes > page.heading)
    opens = is_eligible & (says | named)[:, cart] & ~(says | named)[:, add]
    return {
        "other controls that add to the cart": adds.sum() - adds,
        "earlier controls that add to the cart": np.cumsum(adds) - adds,
        "other controls of the cart": opens.sum() - opens,
        "earlier controls of the cart": np.cumsum(opens) - opens,
        "leads to the cart": each(
            lambda node: bool(_CART_PAGE.search(tree.attributes[node].get("href", "")[:200])), nodes.tolist()
        ),
        "asks a question": each(
            lambda stop: page.flow.text[stop - 1 : stop] in ("?", "？"), candidates.spans[:, 1].tolist()
        ),
    }


def of_date(page: PageView, candidates: Candidates) -> Columns:
    whole = {date.span: date for date in dates(page.tree)}
    found = date_candidates(page.tree, widely=len(candidates) > len(whole))
    days = each(lambda date: date.value.toordinal(), found)
    copies, earlier = count_alike(days)
    address = canonical_address(page.tree) or page.tree.url or ""
    _, line_start, first, last, line_stop, _ = page.words.reach(candidates.spans)
    return {
        "earlier dates": np.searchsorted(np.sort(days), days),
        "later dates": len(days) - np.searchsorted(np.sort(days), days, "right"),
        "days after the previous": np.diff(days, prepend=days[:1]),
        "days before the next": np.diff(days, append=days[-1:]),
        "dates after the heading": np.cumsum(candidates.nodes >= page.heading),
        "is a time element": has_tag(page.tree, "time")[page.element[candidates.nodes]],
        "has its year": each(lambda date: date.span in whole, found),
        "is in the address": each(lambda date: bool(re.search(f"{date.value:%Y.?%m}", address)), found),
        "copies": copies,
        "earlier copies": earlier,
        "words before on the line": first - line_start,
        "words after on the line": line_stop - last,
    }


def of_duration(page: PageView, candidates: Candidates) -> Columns:
    minutes, starts = each(lambda duration: duration.value, durations(page.tree)), candidates.spans[:, 0]
    copies, earlier = count_alike(minutes)
    _, line_start, _, _, line_stop, _ = page.words.reach(candidates.spans)
    firsts, lasts = np.searchsorted(starts, starts - _NEAR), np.searchsorted(starts, starts + _NEAR)
    nearby = [
        np.delete(minutes[first:last], n - first) for n, (first, last) in enumerate(zip(firsts, lasts, strict=True))
    ]
    pairs = list(zip(minutes, nearby, strict=True))
    return {
        "value": np.log1p(minutes),
        "copies": copies,
        "earlier copies": earlier,
        "words on the line": line_stop - line_start,
        "times nearby": lasts - firsts - 1,
        "longer times nearby": each(lambda pair: (pair[1] > pair[0]).sum(), pairs),
        "is the sum of times nearby": each(
            lambda pair: pair[0] in (pair[1].sum(), *(pair[1][1:] + pair[1][:-1])), pairs
        ),
        "is a clock time": each(lambda text: ":" in text, _texts(page, candidates)),
    }


def of_link(page: PageView, candidates: Candidates) -> Columns:
    addresses = [page.tree.attributes[node]["href"] for node in candidates.nodes.tolist()]
    copies, earlier = count_alike(np.array(list(map(hash, addresses))))
    return of_control(page, candidates) | {
        "leaves the site": each(lambda address: host_of(address) not in ("", host_of(page.tree.url or "")), addresses),
        "is no web address": each(lambda address: bool(re.match(r"#|(?!https?:)\w+:", address)), addresses),
        "names a file": each(lambda address: bool(re.search(r"\.(pdf|docx?|zip|ics|csv|xlsx?)\b", address)), addresses),
        "address length": each(len, addresses),
        "copies of the address": copies,
        "earlier copies of the address": earlier,
    }


def _texts(page: PageView, candidates: Candidates) -> list[str]:
    return [page.flow.read(span) for span in candidates.spans.tolist()]


def _is_like(file: str, stem: str) -> bool:
    """Shops serve one picture in many sizes, under names that differ after an underscore."""
    return len(stem) > 3 and (stem in file or file.rpartition(".")[0].partition("_")[0] == stem.partition("_")[0])


def _width_in_address(attributes: Mapping[str, str]) -> float:
    address = (attributes.get("data-src") or attributes.get("src", ""))[:400]
    found = None if address.startswith("data:") else _ASKED_WIDTH.search(address)
    return int(found[1] or found[2]) if found else -1


def _file_name(address: str) -> str:
    return "" if address.startswith("data:") else unquote(address.partition("?")[0].rpartition("/")[2]).lower()
