"""A studio's folder: its database, its frozen pages, and its model."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pagesight.common.background import BackgroundLoop, in_order
from pagesight.common.errors import ErrorCode, PageError, PagesightError
from pagesight.common.files import write_atomically
from pagesight.fetching.responses import now
from pagesight.frontends.studio.quality import Rules
from pagesight.frontends.studio.store import Store
from pagesight.page import RenderTree, storage
from pagesight.page.blocking import refusal
from pagesight.page.markup import site_of
from pagesight.page.rendering import Handling, Picture, Rendered
from pagesight.reading.loader import Loader
from pagesight.sources.documents import TREE_SUFFIX, LivePage
from pagesight.sources.requests import Request

_load_tree = lru_cache(maxsize=32)(storage.load_tree)


class Added(NamedTuple):
    page: str
    is_new: bool


class Project:
    def __init__(self, folder: Path, loader: Loader):
        if folder.is_file():
            raise PagesightError(f"{folder} is a file, and a directory is needed.")
        (folder / "pages").mkdir(parents=True, exist_ok=True)
        self.folder, self.model_folder = folder, folder / "model"
        self.store = Store(folder / "studio.sqlite", self.tree)
        self._loader, self._loop = loader, BackgroundLoop()

    @property
    def rules(self) -> Rules:
        return Rules(**self.store.setting("rules") or {})

    def tree_path(self, page: str) -> Path:
        return self.folder / "pages" / f"{page}{TREE_SUFFIX}"

    def picture_path(self, page: str) -> Path:
        return self.folder / "pages" / f"{page}.png"

    def tree(self, page: str) -> RenderTree:
        return _load_tree(self.tree_path(page))

    def download(self, page: LivePage) -> bytes:
        return self._loop.submit(self._loader.network.download(page)).result()

    def add_pages(self, requests: Iterable[Request]) -> Iterator[tuple[Request, Added | PageError]]:
        """Each page, or why it failed. It is rendered this once; the studio shows only its tree and picture."""

        async def load(request: Request) -> Any:
            return await self._loader.load(request.opened(), handling=Handling(Picture.UNCOVERED))

        def start(request: Request) -> Any:
            return self._loop.submit(load(request))

        with closing(in_order(start, requests, 2 * self._loader.jobs)) as loadings:
            for request, loading in loadings:
                try:
                    yield request, self._freeze(request, loading.result())
                except PageError as error:
                    yield request, error

    def describe(self, page: str, site: str | None, more: Mapping[str, Any]) -> None:
        writing = "UPDATE pages SET site = coalesce(?, site), more = json_patch(more, ?) WHERE id = ?"
        self.store.run(writing, site, json.dumps(more), page)

    def close(self) -> None:
        self._loop.close(self._loader.close)

    def _freeze(self, request: Request, rendered: Rendered) -> Added:
        tree, picture = rendered.tree, rendered.screenshot
        if not tree.has_layout:
            raise PageError(ErrorCode.EMPTY, "the page has no layout to click on")
        if tree.fetched_at and (sign := refusal(tree)):
            raise PageError(ErrorCode.BLOCKED, f"this is a block page: {sign}")
        # The same page, added twice, is one page.
        content = ascii((tree.url, tree.parent.tolist(), tree.tag, tree.text))
        page = hashlib.sha256(content.encode()).hexdigest()[:12]
        if not picture and isinstance(request.source, str):  # another studio keeps it beside the tree
            beside = Path(request.source.removesuffix(TREE_SUFFIX) + ".png")
            picture = beside.read_bytes() if beside.is_file() else None
        if not self.tree_path(page).exists():
            if picture:
                write_atomically(self.picture_path(page), picture, durable=True)
            storage.save_tree(tree, self.tree_path(page), durable=True)
        site = site_of(tree) or page
        name = request.name.encode(errors="replace").decode()
        adding = "INSERT INTO pages VALUES (?, ?, ?, ?, '{}', ?, 0) ON CONFLICT DO UPDATE SET removed = 0"
        changed = self.store.run(f"{adding} WHERE removed RETURNING id", page, name, site, tree.title, now())
        return Added(page, is_new=bool(changed))
