"""The HTTP service."""

import asyncio
import base64
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.datastructures import UploadFile

import pagesight
from pagesight.common.errors import ErrorCode, PagesightError
from pagesight.frontends.service.admission import Admission, Limits, Metrics
from pagesight.frontends.service.pages import as_content, read_for_caller
from pagesight.frontends.service.records import Record
from pagesight.output.jsonl import json_line
from pagesight.reading.engine import Engine
from pagesight.record.keys import as_json
from pagesight.record.result import FORMS, Result
from pagesight.sources.documents import check_base_url
from pagesight.sources.encoding import decode

_PLAYGROUND = Path(__file__).with_name("playground")
_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
_STATUS = {  # for any other error, 422: what was sent is no page
    **dict.fromkeys((ErrorCode.FORBIDDEN_ADDRESS, ErrorCode.DISALLOWED), 403),
    **dict.fromkeys((ErrorCode.BLOCKED, ErrorCode.HTTP_ERROR, ErrorCode.CONNECTION_FAILED), 502),
    **dict.fromkeys((ErrorCode.HOST_UNAVAILABLE, ErrorCode.NOT_SHOWN, ErrorCode.OUTAGE, ErrorCode.LOGIN), 502),
    **dict.fromkeys((ErrorCode.INTERNAL, ErrorCode.BROWSER_CRASHED), 500),
    ErrorCode.TOO_LARGE: 413,
    ErrorCode.TIMEOUT: 504,
}
_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Record, "description": "The record, unless `schema`, or `fields` in a GET, asks for another form."},
    **{status: {"model": Record, "description": "The page could not be read."} for status in (403, 422, 502, 504)},
    401: {"description": "The API key is missing or wrong."},
    413: {"description": "The body or the page is too large."},
    429: {"description": "The queue is full. Try again after `Retry-After` seconds."},
}


FormName = Literal["pagesight", "row", "zyte", "schema.org"]
Form = Annotated[
    FormName,
    Query(alias="schema", description="The form of the answer: the record, a flat row, or another vocabulary."),
]


class Page(BaseModel):
    """Give `url` or `html`. With both, `url` is the HTML's address and is not fetched."""

    model_config = ConfigDict(extra="forbid")

    url: str | None = None
    html: str | None = None
    base_url: str | None = Field(default=None, description="The address of `html` or of a file.")
    screenshot: bool = Field(default=False, description="Add `screenshot`: a PNG with the fields outlined, in Base64.")
    fields: list[str] | str | None = Field(default=None, description="Read only these fields.")
    form: FormName | None = Field(default=None, alias="schema", description="The form of the answer.")


_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}
_BODIES = {
    "application/json": {"schema": Page.model_json_schema()},
    "multipart/form-data": {
        "schema": {
            "type": "object",
            "properties": {"file": _FILE, **dict.fromkeys(("base_url", "fields", "schema"), _TEXT)},
        }
    },
    "text/html": {"schema": _FILE},
}


def create_app(engine: Engine, limits: Limits) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await asyncio.to_thread(engine.close)

    # FastAPI's own documentation pages would load their scripts from the internet.
    app = FastAPI(title="pagesight", version=pagesight.__version__, docs_url=None, redoc_url=None, lifespan=lifespan)
    metrics = Metrics()
    app.add_middleware(Admission, limits=limits, metrics=metrics)
    app.mount("/playground", StaticFiles(directory=_PLAYGROUND))

    async def read(
        page: str | bytes, base_url: str | None, fields: list[str], schema: str, *, screenshot: bool = False
    ) -> Result:
        try:
            check_base_url(base_url)
            wanted = engine.reader.choose_fields(fields) if fields else ()
            if schema in ("zyte", "schema.org") and not engine.schema.is_product:
                raise PagesightError(f"The schema {schema} describes a product, and this model has other fields.")
        except PagesightError as error:
            raise HTTPException(422, str(error)) from error
        try:
            result = await read_for_caller(engine, page, base_url=base_url, screenshot=screenshot, wanted=wanted)
        except PagesightError as error:
            raise HTTPException(503, str(error), {"Retry-After": "10"}) from error
        metrics.pages.labels(result.error.code if result.error else "ok").inc()
        return result

    @app.post("/extract", responses=_RESPONSES, openapi_extra={"requestBody": {"required": True, "content": _BODIES}})
    async def extract(
        request: Request,
        base_url: str | None = None,
        screenshot: bool = False,
        fields: Annotated[
            list[str] | None, Query(description="Read only these fields, such as `price,variants`.")
        ] = None,
        form: Form = "pagesight",
    ) -> Response:
        """Read a URL, HTML, or a saved page that is uploaded or sent as the body."""
        asked, content = await _read_body(request)
        content = as_content(asked.html) if asked.html is not None else content
        if content is None and not asked.url:
            raise HTTPException(422, "Give url, html or a file.")
        base_url = asked.base_url or base_url or (None if content is None else asked.url)
        page = asked.url or "" if content is None else content
        form = asked.form or form
        result = await read(
            page, base_url, _names(asked.fields or fields), form, screenshot=screenshot or asked.screenshot
        )
        return _answer(result, form)

    @app.get("/extract", responses=_RESPONSES)
    async def watch(
        request: Request,
        url: str,
        fields: Annotated[
            list[str] | None, Query(description="Give only these fields' values, such as `price,availability`.")
        ] = None,
        form: Form = "pagesight",
    ) -> Response:
        """Read a URL. With `fields`, the answer changes only when those values do, which suits a page watcher."""
        if stray := request.query_params.keys() - {"url", "fields", "schema"}:
            raise HTTPException(
                422, f"There is no parameter {min(stray)!r}. If it is the page's, percent-encode the url."
            )
        result = await read(url, None, names := _names(fields), form)
        if result.error or not names or form != "pagesight":
            return _answer(result, form)
        record = result.to_dict()
        values = record | {name: found and found["value"] for name, found in record["fields"].items()}
        return _json({name: values[name] for name in names})

    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """The process is alive."""
        return {"status": "ok"}

    @app.get("/readyz", responses={503: {"description": "The browser does not start."}})
    def readiness() -> dict[str, str]:
        """The model is loaded and the browser is running."""
        try:
            engine.start()
        except PagesightError as error:
            raise HTTPException(503, str(error), {"Retry-After": "10"}) from error
        return {"status": "ready"}

    @app.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def playground() -> FileResponse:
        return FileResponse(_PLAYGROUND / "index.html", headers={"Content-Security-Policy": _POLICY})

    return app


async def _read_body(request: Request) -> tuple[Page, bytes | None]:
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if kind == "multipart/form-data":
            async with request.form(max_files=1, max_fields=8, max_part_size=1 << 30) as form:
                file = next((value for value in form.values() if isinstance(value, UploadFile)), None)
                texts = {name: value for name, value in form.items() if value is not file}
                return Page.model_validate(texts), await file.read() if file else None
        body = await request.body()
        # curl calls any body a form unless it is told otherwise.
        if kind == "application/json" or (kind == "application/x-www-form-urlencoded" and body.startswith(b'{"')):
            return Page.model_validate_json(body), None
        if kind == "application/x-www-form-urlencoded" and body.startswith((b"url=", b"html=")):
            return Page.model_validate(dict(await request.form(max_part_size=1 << 30))), None
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False, include_context=False)) from error
    charset = request.headers.get("content-type", "")
    return Page(), as_content(decode(body, content_type=charset)) if "charset" in charset.lower() else body or None


def _names(fields: str | list[str] | None) -> list[str]:
    listed = fields if isinstance(fields, str) else ",".join(fields or ())
    return [name.strip() for name in listed.split(",") if name.strip()]


def _answer(result: Result, form: str) -> Response:
    picture = {"screenshot": base64.b64encode(result.screenshot).decode()} if result.screenshot else {}
    return _json(as_json(FORMS[form](result)) | picture, _STATUS.get(result.error.code, 422) if result.error else 200)


def _json(content: dict[str, Any], status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    return Response(json_line(content), status, headers, "application/json")
