import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from pagesight.common.errors import PagesightError
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, learning, loading, reading, takes
from pagesight.frontends.cli.watching import watching
from pagesight.frontends.cli.writing import Destination, for_cluster, writing


@takes(writing, watching, reading, learning, loading, fetching)
def extract(
    options: Options,
    sources: shared.Sources,
    items: Annotated[
        bool, typer.Option("--items", help="In place of a listing's record, write one for each of its items.")
    ] = False,
    unordered: Annotated[
        bool, typer.Option("--unordered", help="Let hosts take turns, and write each record when it is ready.")
    ] = False,
    url_column: Annotated[str | None, typer.Option(metavar="NAME", help="A CSV's column of pages.")] = None,
    base_url: shared.BaseUrl = None,
    allow_network: shared.AllowNetwork = False,
) -> None:
    """Find the product, a listing's items, or the fields that a model was taught, on each page.

    Prints a table on a terminal, and otherwise one JSON line a page, in the order given.
    A page that fails gets an error record, and the run goes on.
    The exit status is 0 if all pages were read, 1 if some failed, and 2 for wrong usage.

    Example: `pagesight extract urls.csv saved/ -o products.parquet --resume --unordered`
    """
    from pagesight.layouts.audits import told
    from pagesight.output.batch.summary import Summary
    from pagesight.reading.extractor import Extractor
    from pagesight.record.result import item_result
    from pagesight.sources.backlog import Backlog
    from pagesight.sources.documents import check_base_url
    from pagesight.sources.named_sites import NamedSites

    check_base_url(base_url)
    destination: Destination = options.pop("destination").beside(options["watch"])
    options["allow_network"] = allow_network
    if items and options["fields"]:
        options["fields"] += ",items"
    watch = options.pop("watch")
    with ExitStack() as stack:
        if watch:
            stack.enter_context(watch.telling_of_failure(sources))
            options["fields"] = watch.fields(options["fields"])
        engine = stack.enter_context(Extractor(**options)).engine
        if items:
            engine.warn_if_blind_to_listings()
        requests = _unless_output(engine.requests(sources, url_column), sources, destination.path)
        backlog = stack.enter_context(closing(Backlog(requests)))
        file, pages = destination.open(stack, engine.schema, backlog.columns), len(backlog)
        recording = watch and watch.begin(stack, engine, backlog, resume=destination.resume)
        named, failed_earlier = NamedSites(), 0
        for request in backlog if recording else ():
            named.note_page(request)
        if destination.resume:
            failed_earlier = file.resume(backlog, retry_failed=destination.retry_failed, has_items=items)
        if file.has_fewer_columns:
            shared.warn(
                f"{destination.path} was begun by an earlier release and keeps its columns. For the newer fields, begin"
                " another file."
            )
        summary = Summary(pages - len(backlog), failed_earlier)
        tutors = engine.tutors([recording.layouts] if recording else [])
        if destination.ray:
            from pagesight.frontends.cluster import results_from_cluster

            remote = for_cluster(options) | {"base_url": base_url}
            results = results_from_cluster(backlog, destination.ray_address, engine.schema, not unordered, remote)
        else:
            results = (engine.by_turns if unordered else engine.in_order)(backlog, base_url, tutors)
        stack.enter_context(closing(results))  # type: ignore[type-var]
        for result in stack.enter_context(closing(shared.track(destination.shown(results), len(backlog), "Reading"))):
            summary.add(result)
            written = [item_result(result, item) for item in result.items] if items and result.items else [result]
            for found in written if recording else ():
                recording.add(found)
            if destination.takes_records:
                file.write(*(found.to_dict() for found in written))
        file.finish()
        read_again = partial(engine.read_again, named=named, guide=tutors.second_opinion if tutors else None)
        is_settled = not recording or watch.finish(recording, read_again)
    if pages > 1 or destination.resume or summary.has_failures:
        shared.messages.print(*map(shared.inert, summary.lines()), sep="\n")
    if pages > 1 and tutors and tutors.counts:
        shared.messages.print(told(tutors.counts).capitalize())
    if summary.has_failures or not is_settled:
        raise typer.Exit(shared.SOME_FAILED)


def _unless_output(requests: Iterator[Any], sources: list[str], output: Path | None) -> Iterator[Any]:
    target = output.resolve() if output and output.is_file() else None

    def check(source: str) -> None:
        if target and os.path.exists(source) and target.samefile(source):  # noqa: PTH110 (a URL may be too long a path)
            raise PagesightError(f"{output} is one of the sources. Give another file for the output.")

    list(map(check, sources))
    for request in requests:
        check(request.source)
        yield request
