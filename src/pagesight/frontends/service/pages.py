"""What a remote caller may ask to have read: a web address or a page's own content, and never a local file."""

import asyncio
from collections.abc import Collection

from pagesight.common.addresses import is_url, without_credentials
from pagesight.common.errors import ErrorCode, PageError
from pagesight.reading.engine import Engine
from pagesight.record.result import Result
from pagesight.sources.requests import as_request


async def read_for_caller(
    engine: Engine,
    page: str | bytes,
    *,
    base_url: str | None = None,
    screenshot: bool = False,
    wanted: Collection[str] = (),
) -> Result:
    if isinstance(page, str) and not is_url(page := page.strip()):
        code = ErrorCode.FORBIDDEN_ADDRESS if page.lower().startswith("file:") else ErrorCode.BAD_URL
        error = PageError(code, "only addresses that start with http:// or https:// are read")
        return engine.failed(without_credentials(page), error)
    return await asyncio.wrap_future(engine.submit(as_request(page), base_url, screenshot=screenshot, fields=wanted))


def as_content(html: str) -> bytes:
    """With a byte-order mark, which overrules any encoding that the text itself declares."""
    return html.removeprefix("\ufeff").encode("utf-8-sig", errors="replace")
