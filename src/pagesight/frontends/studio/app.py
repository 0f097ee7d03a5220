"""The studio's web server. Its routes serve its own page, and are no public interface."""

import io
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import Body, Depends, FastAPI, Header, HTTPException, Request, Response, UploadFile
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from pagesight.common.addresses import is_url
from pagesight.common.errors import PageError, PagesightError
from pagesight.frontends.studio.actions import retrace
from pagesight.frontends.studio.exporting import LABELS, label_rows, write_bundle
from pagesight.frontends.studio.fields import define_field, read_spec
from pagesight.frontends.studio.importing import import_labels
from pagesight.frontends.studio.label import REFERENCE, RULING
from pagesight.frontends.studio.labelling import Labelling
from pagesight.frontends.studio.learning import Learner
from pagesight.frontends.studio.page_view import Click
from pagesight.frontends.studio.project import Added, Project
from pagesight.frontends.studio.qualification import QUALIFICATION, QUALIFIED, SPAM
from pagesight.frontends.studio.quality import Rules
from pagesight.frontends.web import is_foreign
from pagesight.output.jsonl import json_line
from pagesight.sources import limits, requests

_WEB = Path(__file__).with_name("web")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def _labeller(x_labeller: Annotated[str, Header()] = "") -> str:
    if not (name := unquote(x_labeller).strip()[:60]):
        raise HTTPException(400, "Give your name first.")
    return name


Who = Annotated[str, Depends(_labeller)]
Sent = Body(embed=True)


def create_app(project: Project) -> FastAPI:
    app, store = FastAPI(openapi_url=None), project.store
    labelling, learner = Labelling(project), Learner(project)
    qualification = labelling.qualification

    @app.middleware("http")
    async def same_origin_only(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        is_link = request.url.path == "/" and request.headers.get("sec-fetch-mode") == "navigate"
        if is_foreign({"host": request.headers.get("host", "")} if is_link else request.headers, loopback=True):
            return JSONResponse({"detail": "The studio answers only its own page."}, 403)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(PagesightError)
    def refuse(_: Request, error: PagesightError) -> Response:
        return JSONResponse({"detail": str(error)}, 400)

    def existing(page: str) -> str:
        if not store.run("SELECT 1 FROM pages WHERE id = ? AND NOT removed", page):
            raise HTTPException(404, "This page has been removed, or never was there.")
        return page

    def qualified(author: Who) -> str:
        if qualification.standing(author).stage != QUALIFIED:
            raise PagesightError("Pass the tests first.")
        return author

    def add(asked: Iterable[requests.Request]) -> dict[str, Any]:
        found = list(project.add_pages(asked))
        pages = [page for _, page in found if isinstance(page, Added)]
        added = [page.page for page in pages if page.is_new]
        failed = [f"{request.name}: {why}" for request, why in found if isinstance(why, PageError)]
        learner.guess(added)
        return {"added": added, "present": len(pages) - len(added), "failed": failed}

    def retraced(author: str, *, is_undo: bool) -> Any:
        if (step := retrace(store, author, is_undo=is_undo)) and step.what == "change":
            learner.guess(store.pages())
        return step and step._asdict()

    page_id, member = Depends(existing), Depends(qualified)

    @app.get("/api/overview")
    def overview(author: Who) -> Any:
        return labelling.overview(author)

    @app.post("/api/urls", dependencies=[member])
    def add_url(url: Annotated[str, Sent]) -> Any:
        if not is_url(url := url.strip()):
            raise PagesightError("An address starts with http:// or https://.")
        return add([requests.as_request(url)])

    @app.post("/api/files", dependencies=[member])
    def add_file(file: UploadFile) -> Any:
        return add([requests.Request(file.file.read(limits.MAX_BYTES + 1), file.filename or "upload")])

    @app.post("/api/fields")
    def set_field(
        author: Annotated[str, member],
        name: Annotated[str, Sent],
        type: Annotated[str, Sent],
        was: Annotated[str | None, Sent] = None,
    ) -> int:
        """Gives the number of its labels that do not fit its type."""
        if was is None and name.strip() in store.fields():
            raise PagesightError(f"There already is a field {name}. Its ✎ changes it.")
        define_field(store, name.strip(), read_spec(type), was, author)
        learner.guess(store.pages())
        return store.count_unfitting(name.strip())

    @app.post("/api/fields/remove")
    def remove_field(author: Annotated[str, member], name: Annotated[str, Sent]) -> None:
        store.remove_field(name, author)

    @app.get("/api/pages/{page}")
    def open_page(author: Who, page: Annotated[str, page_id]) -> Response:
        return Response(json_line(labelling.open(author, page)), media_type="application/json")

    @app.get("/pictures/{page}.png")
    def picture(page: Annotated[str, page_id]) -> Response:
        return FileResponse(project.picture_path(page))

    @app.post("/api/pages/{page}/label")
    def label(
        author: Who,
        page: Annotated[str, page_id],
        field: Annotated[str, Sent],
        node: Annotated[int | None, Sent] = None,
        point: Annotated[tuple[float, float] | None, Sent] = None,
        reading: Annotated[int, Sent] = 0,
        other: Annotated[int | None, Sent] = None,
        toggles: Annotated[bool, Sent] = False,
        members: Annotated[tuple[int, ...], Sent] = (),
        ruling: Annotated[bool, Sent] = False,
    ) -> Any:
        labelling.label(author, page, field, Click(node, point, reading, other, toggles, members), ruling=ruling)
        return labelling.answers(author, page)

    @app.get("/api/pages/{page}/answers")
    def answers(author: Who, page: Annotated[str, page_id]) -> Any:
        return labelling.answers(author, page)

    @app.post("/api/pages/{page}/ruling")
    def rule(author: Annotated[str, member], page: Annotated[str, page_id], field: Annotated[str, Sent]) -> None:
        labelling.confirm_ruling(author, page, field)

    @app.post("/api/pages/{page}/reopen", dependencies=[member])
    def reopen(page: Annotated[str, page_id], field: Annotated[str, Sent]) -> None:
        store.withdraw(RULING, page, field)

    @app.post("/api/pages/{page}/done")
    def done(author: Who, page: Annotated[str, page_id], seen: Annotated[dict[str, Any] | None, Sent] = None) -> None:
        if qualification.standing(author).stage == QUALIFICATION and page == qualification.known_page(author):
            qualification.hand_in(author, page)
        else:
            labelling.accept_guesses(author, page, seen or {})

    @app.post("/api/pages/{page}/known")
    def make_known(author: Annotated[str, member], page: Annotated[str, page_id]) -> None:
        labelling.make_known(author, page)

    @app.post("/api/pages/{page}/unknown", dependencies=[member])
    def unmark_known(page: Annotated[str, page_id]) -> None:
        store.withdraw(REFERENCE, page)

    @app.post("/api/pages/{page}/site", dependencies=[member])
    def set_site(page: Annotated[str, page_id], site: Annotated[str, Sent]) -> None:
        store.run("UPDATE pages SET site = ? WHERE id = ?", site.strip() or page, page)

    @app.post("/api/pages/{page}/remove", dependencies=[member])
    def remove_page(page: Annotated[str, page_id]) -> None:
        store.run("UPDATE pages SET removed = 1 WHERE id = ?", page)

    @app.post("/api/pages/{page}/restore", dependencies=[member])
    def restore_page(page: str) -> None:
        store.run("UPDATE pages SET removed = 0 WHERE id = ?", page)

    @app.post("/api/undo")
    def undo(author: Who) -> Any:
        return retraced(author, is_undo=True)

    @app.post("/api/redo")
    def redo(author: Who) -> Any:
        return retraced(author, is_undo=False)

    @app.post("/api/spam")
    def answer_spam_item(author: Who, right: Annotated[bool, Sent]) -> None:
        if qualification.standing(author).stage == SPAM:
            qualification.answer_spam_item(author, right)

    @app.get("/api/team", dependencies=[member])
    def team() -> Any:
        return labelling.team()

    @app.post("/api/team/rules")
    def set_rules(author: Annotated[str, member], given: dict[str, Any]) -> int:
        """Gives the number of labels that were settled, and now wait for more labellers."""
        try:
            rules = Rules(**{name: type(usual)(given.get(name, usual)) for name, usual in asdict(Rules()).items()})
        except (TypeError, ValueError) as error:
            raise PagesightError("Each rule needs a number.") from error
        known = {reference.page for reference in qualification.references() if reference.xpaths}
        needed, settled = max(rules.known_pages, rules.spam_items > 0), labelling.settled()
        if rules.enabled and len(known) < needed:
            raise PagesightError(f"The tests need {needed} known pages, and there are {len(known)}. Mark more with K.")
        qualification.let_pass(author)  # or they would lock themselves out
        store.save_setting("rules", asdict(rules))
        return len(settled - labelling.settled())

    @app.post("/api/team/retest", dependencies=[member])
    def retest(name: Annotated[str, Sent]) -> None:
        qualification.start_again(name)

    @app.post("/api/training", dependencies=[member])
    def train() -> None:
        learner.start_training(labelling.verdicts())

    @app.get("/api/training", dependencies=[member])
    def training() -> Any:
        return {"stage": learner.stage, "failure": learner.failure, "report": store.setting("training")}

    @app.get("/labels.jsonl")
    def export() -> Response:
        rows = label_rows(project, labelling.verdicts(), project.folder / LABELS)
        return Response(b"".join(map(json_line, rows)), media_type="application/jsonl")

    @app.get("/labels.zip")
    def export_with_pages() -> Response:
        write_bundle(project, labelling.verdicts(), bundle := io.BytesIO())
        return Response(bundle.getvalue(), media_type="application/zip")

    @app.post("/api/import")
    def import_(author: Annotated[str, member], file: UploadFile) -> Any:
        """Unless it is a ZIP file with its pages, they must be in the studio's folder."""
        with tempfile.TemporaryDirectory() as folder:
            with (copy := Path(folder, Path(file.filename or "").name or "labels.jsonl")).open("wb") as target:
                shutil.copyfileobj(file.file, target)
            try:
                count = import_labels(project, copy, project.folder, author)
            except PagesightError as error:
                said = str(error).replace(str(copy), copy.name)
                hint = "a ZIP file from Export brings its pages"
                raise PagesightError(said.replace("--pages says where paths start", hint)) from error
        learner.guess(store.pages())
        return count

    guessed = {row["page"] for row in store.run("SELECT page FROM guesses")}
    learner.guess(page for page in store.pages() if page not in guessed)
    app.mount("/", StaticFiles(directory=_WEB, html=True))
    return app
