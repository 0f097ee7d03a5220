"""Saved trees: gzipped JSON with one list for each column."""

import gzip
from dataclasses import fields
from pathlib import Path

import numpy as np
import orjson

from pagesight.common.errors import ErrorCode, PageError
from pagesight.common.files import write_atomically
from pagesight.page.tree import RenderTree
from pagesight.sources.documents import TREE_FORMAT

VERSION = 1

_ARRAYS = {  # each column's type, and the shape of one row
    "parent": (np.int32, ()),
    "shadow": (np.int8, ()),
    "displayed": (np.bool_, ()),
    "box": (np.float32, (4,)),
    "line_range": (np.int32, (3,)),
    "line_box": (np.float32, (4,)),
}


def save_tree(tree: RenderTree, path: Path, *, durable: bool = False) -> None:
    columns = {column.name: getattr(tree, column.name) for column in fields(tree) if column.init}
    content = orjson.dumps({"format": TREE_FORMAT, "version": VERSION, **columns}, option=orjson.OPT_SERIALIZE_NUMPY)
    write_atomically(path, gzip.compress(content, compresslevel=3, mtime=0), durable=durable)


def load_tree(path: Path) -> RenderTree:
    return parse_tree(gzip.decompress(path.read_bytes()))


def parse_tree(content: bytes) -> RenderTree:
    try:
        stored = orjson.loads(content)
        if stored["version"] > VERSION:
            message = f"the tree has format version {stored['version']}, and this pagesight reads up to {VERSION}"
            raise PageError(ErrorCode.BAD_TREE, f"{message}: upgrade pagesight")
        paint_order = stored.setdefault("paint_order", None)  # optional
        columns = {column.name: stored[column.name] for column in fields(RenderTree) if column.init}
        for name, (kind, row) in {**_ARRAYS, "style_ids": (np.int32, (len(stored["style_names"]),))}.items():
            columns[name] = np.array(columns[name], dtype=kind).reshape(-1, *row)
        if paint_order is not None:
            columns["paint_order"] = np.array(paint_order, dtype=np.int32).reshape(len(columns["tag"]))
        tree = RenderTree(**{**columns, "viewport": tuple(columns["viewport"])})
    except (ValueError, KeyError, TypeError) as error:
        raise PageError(ErrorCode.BAD_TREE, f"the saved tree is damaged: {error!r}") from error
    by_node = (tree.parent, tree.text, tree.attributes, tree.shadow, tree.displayed, tree.box, tree.style_ids)
    if not len(tree) or any(len(column) != len(tree) for column in by_node):
        raise PageError(ErrorCode.BAD_TREE, "the saved tree is damaged: its columns differ in length")
    if (tree.parent >= np.arange(len(tree))).any():
        raise PageError(ErrorCode.BAD_TREE, "the saved tree is damaged: its nodes are not in preorder")
    return tree
