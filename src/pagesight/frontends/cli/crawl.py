import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagesight.common.databases import remove_database
from pagesight.common.errors import PagesightError
from pagesight.common.files import write_atomically
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, learning, loading, reading, takes
from pagesight.frontends.cli.watching import Watch, watching
from pagesight.frontends.cli.writing import Destination, for_cluster, writing
from pagesight.output.jsonl import json_line

if TYPE_CHECKING:
    from pagesight.crawling.scheduler import Scheduler
    from pagesight.crawling.scope import Scope
    from pagesight.crawling.summary import ShopSummary
    from pagesight.history.recording import Recording
    from pagesight.reading.engine import Engine

Shops = Annotated[
    list[str],
    typer.Argument(metavar="SHOP", help="A home page, one category's page, or a .txt or .csv list of these."),
]


@takes(writing, watching, reading, learning, loading, fetching)
def crawl(
    options: Options,
    shops: Shops,
    listings_only: Annotated[
        bool, typer.Option("--listings-only", help="Take each product from its card, and do not open its page.")
    ] = False,
    no_feeds: Annotated[
        bool, typer.Option("--no-feeds", help="Do not use the catalogue that a shop's platform publishes.")
    ] = False,
    max_pages: Annotated[int | None, typer.Option(metavar="N", help="The most pages to open in each shop.")] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="REGEX", help="Only products whose address has this; may be repeated.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="REGEX", help="Never open an address that has this; may be repeated.")
    ] = None,
    url_column: Annotated[str | None, typer.Option(metavar="NAME", help="A CSV's column of shops.")] = None,
    summary_file: Annotated[
        Path | None, typer.Option("--summary", metavar="FILE", help="Write each shop's summary to this JSON file.")
    ] = None,
) -> None:
    """Find all of a shop's products from its home page, and write a record for each.

    Pages are rendered only where their HTML is not enough. The crawl's state is kept in FILE.crawl, for --resume.
    The exit status is 0 if every shop's crawl is complete, 1 if not or if an alert could not be sent,
    and 2 for wrong usage.

    Example: `pagesight crawl https://shop.example/ -o products.csv`
    """
    from pagesight.crawling.scope import Scope
    from pagesight.reading.extractor import Extractor

    destination: Destination = options.pop("destination").beside(options["watch"])
    watch = options.pop("watch")
    with ExitStack() as stack:
        if watch:
            stack.enter_context(watch.telling_of_failure(shops))
            options["fields"] = watch.fields(options["fields"])
        starts = [start for shop in shops for start in _listed(shop, url_column, destination.path)]
        scope = Scope.of(starts, max_pages, include or (), exclude or (), listings_only, not no_feeds)
        if summary_file:
            _check_summary_file(summary_file, [destination.path, watch and watch.history, *shops])
        engine = stack.enter_context(Extractor(**options)).engine
        file = destination.open(stack, engine.schema)
        recording = watch and watch.begin(stack, engine, resume=False)  # a resumed crawl gives all its products again
        scheduler = engine.scheduler(
            scope, _state_file(destination), recording, only_watches=not destination.takes_records and bool(watch)
        )
        stack.callback(scheduler.close)
        if destination.retry_failed:
            scheduler.retry_failed()
        if not scheduler.waiting:
            shared.warn("This crawl had already ended, so nothing is fetched. Leave out --resume to crawl again.")
        if destination.ray:
            from pagesight.frontends.cluster import crawl_on_cluster

            products = stack.enter_context(crawl_on_cluster(scheduler, destination.ray_address, for_cluster(options)))
        else:
            products = engine.crawl(scheduler)
        stack.enter_context(closing(products))
        with _progress(scheduler):
            # The state has each product once. The file is written anew from it, so a kill can leave nothing amiss.
            for product in destination.shown(products):
                if recording:
                    recording.add(product, found_from=scheduler.start_of(product))
                if destination.takes_records:
                    file.write(product.to_dict())
        if any(summary.products for summary in products.summaries) or not destination.has_content:
            file.finish()
        else:
            shared.warn(f"No product was found, so {destination.path} is left as it was.")
        shared.messages.print(*map(shared.inert, products.summaries), sep="\n")
        if summary_file:
            _write_summaries(summary_file, products.summaries)
        is_settled = not recording or _finish(watch, recording, engine, scheduler, scope)
    if not all(summary.is_complete for summary in products.summaries):
        if destination.is_file and any(summary.errors or not summary.has_ended for summary in products.summaries):
            further = " with a higher --max-pages" * bool(max_pages)
            shared.messages.print(
                f"--resume{further} goes on from here, and --retry-failed also tries failed pages again."
            )
        raise typer.Exit(shared.SOME_FAILED)
    if not is_settled:
        raise typer.Exit(shared.SOME_FAILED)


def _finish(watch: Watch, recording: "Recording", engine: "Engine", scheduler: "Scheduler", scope: "Scope") -> bool:
    read_again = partial(engine.read_again, named=scheduler.named, guide=scheduler.second_opinion)
    summaries = scheduler.summaries()
    ended = [summary.start for summary in summaries if summary.has_ended and not summary.is_refused]
    recording.revisit(ended, scope.wants_product, scheduler.has_dropped, partial(read_again, as_crawled=True))
    return watch.finish(recording, read_again, summaries)


def _listed(shop: str, url_column: str | None, output: Path | None) -> list[str]:
    from pagesight.sources.lists import read_list
    from pagesight.sources.requests import is_list

    if not is_list(shop):
        return [shop]
    if output and output.exists() and output.samefile(shop):
        raise PagesightError(f"{output} is one of the sources. Give another file for the output.")
    return [address for address, _ in read_list(Path(shop), url_column)]


def _check_summary_file(path: Path, others: Iterable[Path | str | None]) -> None:
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise PagesightError(f"The summary cannot be written to {path}. Give a file in a folder that exists.")
    if path.resolve() in (Path(other).resolve() for other in others if other):
        raise PagesightError(
            f"{path} is the output, the history or a list of shops. Give another file for the summary."
        )


def _write_summaries(path: Path, summaries: "Iterable[ShopSummary]") -> None:
    from pagesight.crawling.summary import VERSION

    write_atomically(path, json_line({"version": VERSION, "shops": [summary.to_dict() for summary in summaries]}))


def _state_file(destination: Destination) -> Path | None:
    if not (destination.path and destination.is_file):
        return None
    output, state = destination.path, Path(f"{destination.path}.crawl")
    if not destination.resume:
        remove_database(state)
    elif not state.exists() and output.exists() and output.stat().st_size:
        raise PagesightError(f"{output} cannot be resumed without {state}. Give another file, or leave out --resume.")
    return state


@contextmanager
def _progress(scheduler: "Scheduler") -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.live import Live

    def counts() -> str:
        products, pages = sum(shop.products for shop in scheduler.shops), sum(shop.pages for shop in scheduler.shops)
        return f"{products:,} products found, {pages:,} pages read, {scheduler.waiting:,} waiting"

    with Live(console=shared.messages, get_renderable=counts, transient=True, redirect_stdout=False):
        yield
