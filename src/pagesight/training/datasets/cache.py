"""Labelled pages rendered once, with the network off, and kept as saved trees."""

import asyncio
import hashlib
import os
from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum
from functools import cache
from pathlib import Path

import turbohtml

import pagesight
from pagesight.common.errors import PageError
from pagesight.common.progress import Track, untracked
from pagesight.fetching.options import VIEWPORT, Fetching
from pagesight.page import storage
from pagesight.reading.loader import Loader, render_all
from pagesight.sources import mhtml
from pagesight.sources.documents import TREE_SUFFIX
from pagesight.training.datasets.labels import LabelError, LabelledPage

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
    paths = [page.path if is_saved_tree(page) else _cached_path(page.path, view, sandbox) for page in pages]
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
    return page.path.name.endswith(TREE_SUFFIX)


def source_digest(*places: Path) -> str:
    """Of the code in these files and folders."""
    files = (file for place in places for file in ([place] if place.is_file() else sorted(place.rglob("*"))))
    code = b"".join(file.read_bytes() for file in files if file.suffix in (".py", ".js"))
    return hashlib.sha256(code).hexdigest()[:12]


def _cached_path(page: Path, view: View, sandbox: bool) -> Path:
    digest = hashlib.sha256(page.read_bytes()).hexdigest()[:32]
    return tree_folder() / _maker(has_browser=view != View.PLAIN, sandbox=sandbox) / f"{digest}-{view}{TREE_SUFFIX}"


@cache
def _maker(*, has_browser: bool, sandbox: bool) -> str:
    """Changes with the code and the parser that make a tree, so that no tree of an earlier one is used."""
    package = Path(pagesight.__file__).parent
    decoding = (package / "sources" / "encoding.py", package / "sources" / "mhtml.py")
    if not has_browser:
        return f"plain-{source_digest(package / 'page' / 'plain', *decoding)}-{turbohtml.__version__}"
    from pagesight.page.browser import chromium

    version = asyncio.run(chromium.version(sandbox=sandbox))
    return f"browser-{source_digest(package / 'page' / 'browser', *decoding)}-{version}"
