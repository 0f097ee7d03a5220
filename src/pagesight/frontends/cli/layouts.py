from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from pagesight.common.errors import PagesightError
from pagesight.frontends.cli import shared

if TYPE_CHECKING:
    from pagesight.layouts.shop import ShopLayouts


def layouts(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A history, or a crawl's state such as out.csv.crawl.")],
    forget: Annotated[str | None, typer.Option(metavar="HOST", help="Have this shop learnt anew.")] = None,
) -> None:
    """Show the layouts that were learnt of each shop, with an example of each value."""
    from pagesight.crawling.frontier import open_state
    from pagesight.history.database import open_history, reading_history
    from pagesight.layouts.store import LayoutStore
    from pagesight.values.addresses import site_name

    opening = open_state if file.suffix == ".crawl" and file.is_file() else open_history if forget else None
    with closing(opening(file)) if opening else reading_history(file) as database:
        store = LayoutStore(database)
        if forget:
            if not store.forget(site_name(forget) or site_name(f"https://{forget}")):
                raise PagesightError(f"{file} has no layouts of {forget}.")
            shared.messages.print(shared.inert(f"The next run learns {forget} anew."))
            return
        shops = list(store.shops())
    for site, shop in shops:
        _show(site, shop)
    if not shops:
        shared.messages.print(shared.inert(f"{file} has no layouts. `crawl` and `extract --browser auto` learn them."))


def _show(site: str, shop: "ShopLayouts") -> None:
    from pagesight.layouts.telling import findings, headline
    from pagesight.output.tables import plain_table

    console = Console()
    console.print(shared.inert(f"{site}, learnt since {shop.learnt_at[:10]}"), style="bold")
    for finding in findings(shop):
        console.print(shared.inert(f"  {finding}"))
    console.print()
    known = sorted(shop.layouts.values(), key=lambda layout: -layout.pages)
    shown = [layout for layout in known if layout.examples and (layout.witnessed or layout.pages > 1)]
    for layout in shown:
        console.print(shared.inert(headline(layout)))
        rows = [
            {"field": name, "example": value, "place": place} for name, (value, place, _) in layout.examples.items()
        ]
        console.print(plain_table(rows, ("field", "example", "place")))
    if others := [layout for layout in known if layout not in shown and not layout.is_rendered]:
        pages = sum(layout.pages for layout in others)
        console.print(f"Other layouts: {len(others)}, with {pages:,} page{'s' * (pages > 1)} together.\n")
