"""Features that only one type of value has."""

import re
from collections import Counter
from collections.abc import Mapping
from urllib.parse import unquote

import numpy as np

from pagesight.common.addresses import host_of
from pagesight.models.boosted.candidates import Candidates, has_tag
from pagesight.models.boosted.features.measures import Columns, count_alike, each, overlaps, word_set
from pagesight.models.boosted.features.view import PageView
from pagesight.tree import css
from pagesight.values.dates import dates

_DIGIT = re.compile(r"\d")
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
        "lines": each(lambda span: page.flow.text.count("\n", *span), candidates.spans.tolist()),
    }


def of_image(page: PageView, candidates: Candidates) -> Columns:
    attributes = [page.tree.attributes[node] for node in candidates.nodes]
    alts = [word_set(own.get("alt", "") or own.get("title", "")) for own in attributes]
    files = [_file_name(own.get("data-src") or own.get("src", "")) for own in attributes]
    declared_files = [_file_name(address).rpartition(".")[0] for address in page.declared.values("image")[:8]]
    copies, earlier = count_alike(np.array(list(map(hash, files))))
    area = page.tree.box[candidates.nodes, 2:].prod(axis=1)
    # Without its pictures a page has no sizes, but addresses often name one.
    stated = each(lambda own: css.number(own.get("width", "")[:9], -1), attributes)
    asked = each(_width_in_address, attributes)
    return {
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
        "sources": each(lambda own: (own.get("srcset") or own.get("data-srcset", "")).count(","), attributes),
        "pictures after the heading": np.arange(len(files)) - np.searchsorted(candidates.nodes, page.heading),
        "earlier with this alt": count_alike(np.array(list(map(hash, alts))))[1],
        "lazy": each(lambda own: own.get("loading") == "lazy", attributes),
        "copies": copies,
        "earlier copies": earlier,
        "against the largest before": area / np.maximum.accumulate(np.append(1, area))[:-1],
        "earlier of this size": count_alike(area)[1],
        "earlier with the title": np.cumsum(overlaps("", alts, page.title)[" precision"] > 0.6),
    }


def of_control(page: PageView, candidates: Candidates) -> Columns:
    tree, nodes = page.tree, candidates.nodes
    texts = _texts(page, candidates)
    copies, earlier = count_alike(np.array(list(map(hash, texts))))
    controls = has_tag(tree, "a", "button", "input") & tree.displayed
    return {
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


def of_date(page: PageView, candidates: Candidates) -> Columns:
    days = each(lambda own: own.value.toordinal(), dates(page.tree))
    copies, earlier = count_alike(days)
    _, line_start, first, last, line_stop, _ = page.words.reach(candidates.spans)
    return {
        "earlier dates": np.searchsorted(np.sort(days), days),
        "later dates": len(days) - np.searchsorted(np.sort(days), days, "right"),
        "days after the previous": np.diff(days, prepend=days[:1]),
        "days before the next": np.diff(days, append=days[-1:]),
        "dates after the heading": np.cumsum(candidates.nodes >= page.heading),
        "is a time element": has_tag(page.tree, "time")[page.element[candidates.nodes]],
        "copies": copies,
        "earlier copies": earlier,
        "words before on the line": first - line_start,
        "words after on the line": line_stop - last,
    }


def of_link(page: PageView, candidates: Candidates) -> Columns:
    addresses = [page.tree.attributes[node]["href"] for node in candidates.nodes.tolist()]
    copies, earlier = count_alike(np.array(list(map(hash, addresses))))
    return of_control(page, candidates) | {
        "leaves the site": each(lambda own: host_of(own) not in ("", host_of(page.tree.url or "")), addresses),
        "is no web address": each(lambda own: bool(re.match(r"#|(?!https?:)\w+:", own)), addresses),
        "names a file": each(lambda own: bool(re.search(r"\.(pdf|docx?|zip|ics|csv|xlsx?)\b", own)), addresses),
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
