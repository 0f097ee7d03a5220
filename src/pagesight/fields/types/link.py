"""The address that a link leads to."""

import re

import numpy as np

from pagesight.common.addresses import host_of
from pagesight.fields.features.measures import count_alike, each
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import Parts, are_visible
from pagesight.fields.types.element import control_features
from pagesight.fields.types.value_type import Search, ValueType
from pagesight.page import RenderTree
from pagesight.ranking.table import Columns


def _parts(tree: RenderTree, _: Search) -> Parts:
    is_visible = are_visible(tree)
    return Parts.of_nodes(
        tree, [link for link in tree.find("a") if is_visible[link] and "href" in tree.attributes[link]]
    )


def _features(page: PageView, parts: Parts) -> Columns:
    addresses = [page.tree.attributes[node]["href"] for node in parts.nodes.tolist()]
    copies, earlier = count_alike(np.array(list(map(hash, addresses))))
    return control_features(page, parts) | {
        "leaves the site": each(lambda address: host_of(address) not in ("", host_of(page.tree.url or "")), addresses),
        "is no web address": each(lambda address: bool(re.match(r"#|(?!https?:)\w+:", address)), addresses),
        "names a file": each(lambda address: bool(re.search(r"\.(pdf|docx?|zip|ics|csv|xlsx?)\b", address)), addresses),
        "address length": each(len, addresses),
        "copies of the address": copies,
        "earlier copies of the address": earlier,
    }


TYPE = ValueType(_parts, _features)
