"""Labelled pages rendered once, with the network off, and kept as saved trees."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum
from pathlib import Path

from pagesight.common.errors import PageError
from pagesight.common.progress import Track, untracked
from pagesight.datasets.labels import LabelError, LabelledPage
from pagesight.extraction.loader import Loader, render_all
from pagesight.fetching.options import VIEWPORT, Fetching
from pagesight.sources import mhtml
from pagesight.tree import storage

PHONE_VIEWPORT = (412, 900)
_SECONDS = 120  # for one page, since one that fails stops the training


class View(StrEnum):
    """One page seen in different ways has the same DOM, and so the same labels."""

    AS_SAVED = "as-saved"
    UNSTYLED = "unstyled"  # without the style sheets and pictures that were saved with it
    PHONE = "phone"
    PLAIN = "plain"  # as `--no-browser` reads it


def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("PAGESIGHT_CACHE") or home / "pagesight")


def tree_folder() -> Path:
    return cache_folder() / f"trees-{storage.VERSION}"


def render_pages(
    pages: Sequence[LabelledPage], view: View = View.AS_SAVED, *, sandbox: bool = True, track: Track = untracked
) -> list[Path]:
    """The saved tree of each page. An interrupted run goes on where it stopped."""
    paths = [page.path if is_saved_tree(page) else _cached_path(page.path, view) for page in pages]
    missing = [(page, path) for page, path in zip(pages, paths, strict=True) if not path.exists()]
    sources = (
        mhtml.without_resources(page.path.read_bytes()) if view == View.UNSTYLED else str(page.path)
        for page, _ in missing
    )
    window = Fetching(viewport=PHONE_VIEWPORT if view == View.PHONE else VIEWPORT)
    loader = Loader(browser=view != View.PLAIN, timeout=_SECONDS, sandbox=sandbox, fetching=window)
    problems = []
    with closing(render_all(loader, sources)) as trees:
        for (page, path), tree in zip(missing, track(trees, len(missing), f"Rendering, {view}"), strict=True):
            if isinstance(tree, PageError):
                problems.append(f"{page.where}: {page.path}: {tree}")
            else:
                storage.save_tree(tree, path)
    if problems:
        raise LabelError(problems)
    return paths


def is_saved_tree(page: LabelledPage) -> bool:
    return page.path.name.endswith(storage.SUFFIX)


def _cached_path(page: Path, view: View) -> Path:
    digest = hashlib.sha256(page.read_bytes()).hexdigest()[:32]
    return tree_folder() / f"{digest}-{view}{storage.SUFFIX}"
