"""The Klarna Product Page Dataset (Hotti et al., 2021), as MHTML or in WTL form."""

import hashlib
import json
import logging
from collections.abc import Collection
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from pagesight.common.errors import ErrorCode, PagesightError
from pagesight.common.files import write_atomically
from pagesight.common.progress import Track, untracked
from pagesight.page import RenderTree, storage
from pagesight.page.address import xpath
from pagesight.reading.loader import Loader, render_all
from pagesight.record import product
from pagesight.record.keys import PageType
from pagesight.sources.documents import TREE_SUFFIX, Source
from pagesight.training.datasets import wtl
from pagesight.training.datasets.cache import tree_folder
from pagesight.training.datasets.labels import LabelledPage, Truth
from pagesight.values import FieldType, plain, read_value

LABEL_ATTRIBUTE = "klarna-ai-label"
FIELDS = {"name": "name", "price": "price", "mainpicture": "image", "addtocart": "add_to_cart", "cart": "cart"}

_SPLITS = ("train", "test")
_ARCHIVES = (".mhtml", ".mht")
# A page that cannot be read had its fields, but no element to learn them from: each is a miss, and none adds a loss.
_LOST: dict[str, Truth | None] = dict.fromkeys(FIELDS.values(), Truth())

_log = logging.getLogger("pagesight")


def read_klarna(
    root: Path,
    splits: Collection[str] = _SPLITS,
    markets: Collection[str] = (),
    *,
    sandbox: bool = True,
    track: Track = untracked,
) -> list[LabelledPage]:
    """Each page as a cached tree from which the labels have been taken out.

    An empty or broken page has an empty tree.
    """
    folders = _page_folders(root, splits, markets)
    paths = [_cached_path(folder) for folder in folders]
    missing = [(folder, path) for folder, path in zip(folders, paths, strict=True) if not _labels_path(path).exists()]
    with closing(render_all(Loader(sandbox=sandbox), (_source(folder) for folder, _ in missing))) as trees:
        for (folder, path), tree in zip(missing, track(trees, len(missing), "Rendering"), strict=True):
            if isinstance(tree, RenderTree):
                tree, labels = _take_labels(tree if _archive(folder) else wtl.with_recorded_layout(tree, folder))
            elif tree.code in (ErrorCode.TIMEOUT, ErrorCode.BROWSER_CRASHED):
                _log.warning("%s: %s. It counts as empty now, and is tried again in the next run.", folder, tree)
                continue
            else:
                tree, labels = RenderTree.empty(), _LOST
            storage.save_tree(tree, path)
            write_atomically(
                _labels_path(path),
                json.dumps({name: truth and asdict(truth) for name, truth in labels.items()}).encode(),
            )

    pages = []
    for folder, path in zip(folders, paths, strict=True):
        fields = _LOST
        if _labels_path(path).exists():
            stored = json.loads(_labels_path(path).read_bytes())
            fields = {
                name: label and Truth(tuple(label["xpaths"]), tuple(label["values"])) for name, label in stored.items()
            }
        else:
            storage.save_tree(RenderTree.empty(), path)
        split, _, site, _ = folder.relative_to(root).parts
        pages.append(LabelledPage(path, fields, shop=site, split=split, where=str(folder), page_type=PageType.PRODUCT))
    return pages


def _page_folders(root: Path, splits: Collection[str], markets: Collection[str]) -> list[Path]:
    found = sorted(folder for split in _SPLITS for folder in root.glob(f"{split}/*/*/*") if folder.is_dir())
    if not found:
        raise PagesightError(
            f"{root} is not a labels file, nor Klarna's data set with pages in {{train,test}}/MARKET/SITE/ID/."
        )
    present, wanted = {folder.parts[-3].upper() for folder in found}, {market.upper() for market in markets}
    if unknown := wanted - present:
        raise PagesightError(f"{root} has no market {min(unknown)}. It has: {', '.join(sorted(present))}.")
    chosen = [
        folder for folder in found if folder.parts[-4] in splits and folder.parts[-3].upper() in (wanted or present)
    ]
    if not chosen:
        raise PagesightError(
            f"{root} has no page in the split {', '.join(splits)}. Klarna's splits are train and test."
        )
    return chosen


def _archive(folder: Path) -> Path | None:
    return next((file for file in sorted(folder.iterdir()) if file.suffix.lower() in _ARCHIVES), None)


def _source(folder: Path) -> Source:
    return str(archive) if (archive := _archive(folder)) else wtl.document(folder)


def _cached_path(folder: Path) -> Path:
    """By name, size and date: reading tens of gigabytes to hash them would take longer than an epoch."""
    files = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(folder.iterdir())]
    return tree_folder() / f"klarna-{hashlib.sha256(repr(files).encode()).hexdigest()[:32]}{TREE_SUFFIX}"


def _labels_path(tree: Path) -> Path:
    return tree.with_suffix(".labels")


def _take_labels(tree: RenderTree) -> tuple[RenderTree, dict[str, Truth | None]]:
    labels: dict[str, Truth | None] = dict.fromkeys(FIELDS.values())
    for node, attributes in enumerate(tree.attributes):
        if name := FIELDS.get(plain(attributes.get(LABEL_ATTRIBUTE, ""))):
            kind = product.POINTED_AT[name]
            reading = read_value(tree, kind, node) if kind in (FieldType.TEXT, FieldType.MONEY) else None
            earlier = labels[name] or Truth()
            labels[name] = Truth(
                (*earlier.xpaths, xpath(tree, node)), (*earlier.values, *([str(reading.value)] if reading else []))
            )
    unlabelled = [
        {name: value for name, value in attributes.items() if name != LABEL_ATTRIBUTE} for attributes in tree.attributes
    ]
    return replace(tree, attributes=unlabelled), labels
