from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from pagesight.common.errors import PageError, PagesightError
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, loading, takes

_NONE = ("none", "null")


@takes(loading, fetching)
def correct(
    options: Options,
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A URL, or a saved page.")],
    values: Annotated[
        list[str], typer.Argument(metavar="FIELD=VALUE", help="The right value, its absolute XPath, or none.")
    ],
    corrections: Annotated[Path, typer.Option(metavar="FILE", help="The file to add them to.")],
    model: shared.ModelName = "default",
    base_url: shared.BaseUrl = None,
) -> None:
    """Give a page's right value. With --corrections, its like is then preferred on the shop's other pages.

    `page_type=listing` or `page_type=other` says that pages like this one show no product.
    `sold_out="TEXT"` says that this text means so.

    Example: `pagesight correct https://shop.example/jug price=459 --corrections shops.json`
    """
    from pagesight.layouts.corrections.file import PAGE_TYPE, SOLD_OUT, read_corrections, write_corrections
    from pagesight.output.tables import result_table
    from pagesight.page.rendering import Rendered
    from pagesight.reading.correcting import learn_correction
    from pagesight.reading.loader import Loader, render_all
    from pagesight.reading.reader import Reader
    from pagesight.reading.wanted import Wanted
    from pagesight.sources.documents import check_base_url
    from pagesight.sources.requests import as_request

    check_base_url(base_url)
    given, known = shared.parse_pairs(values, "correct"), read_corrections(corrections) if corrections.exists() else []
    if empty := [field for field, value in given.items() if not value.strip()]:
        raise PagesightError(f"{empty[0]} has no value. If the page has none, give {empty[0]}=none.")
    with closing(render_all(Loader(**options), [source], base_url)) as trees:
        tree, name = next(trees), as_request(source).name
    if isinstance(tree, PageError):
        raise PagesightError(f"{name}: {tree.code}: {tree}")
    for field, value in given.items():
        # A page may have several texts that mean "sold out".
        replaced = [one for one in known if (one.page, one.field) == (name, field)]
        known = [one for one in known if one not in replaced or (field == SOLD_OUT and one.value != value)]
        reader = Reader(model, True, 0, known)
        known.append(learn_correction(reader, tree, name, field, None if value.lower() in _NONE else value))
    write_corrections(corrections, known)
    shown = ["availability" if field == SOLD_OUT else field for field in given]
    result = Reader(model, True, 0, known).read(name, Rendered(tree), Wanted(reader.choose_fields(shown))).result
    if given.keys() != {PAGE_TYPE}:
        Console().print(result_table(result))
    if PAGE_TYPE in given:
        shared.warn(
            "Pages that are made like this one no longer give products. Check that the shop's real ones still do."
        )
    if result.page_type not in (None, "product") and PAGE_TYPE not in given:
        shared.warn("The page is still not taken for a product's. Correct both its name and its price.")
    shared.messages.print(shared.inert(f"Saved for {known[-1].host}. Give --corrections {corrections} to use it."))


def list_corrections(
    corrections: Annotated[Path, typer.Argument(metavar="FILE", help="The file of corrections.")],
    remove: Annotated[str | None, typer.Option(metavar="HOST", help="Remove this shop's corrections.")] = None,
    field: Annotated[str | None, typer.Option(metavar="NAME", help="With --remove: only this field's.")] = None,
) -> None:
    """List the corrections in a file, or remove some."""
    from pagesight.layouts.corrections.file import read_corrections, write_corrections
    from pagesight.output.tables import plain_table
    from pagesight.values.addresses import site_name

    known = read_corrections(corrections)
    if remove:
        host = site_name(remove) or site_name(f"https://{remove}")
        kept = [one for one in known if one.host != host or field not in (None, one.field)]
        if len(kept) == len(known):
            raise PagesightError(f"{corrections} has no correction {f'of {field} ' if field else ''}for {remove}.")
        write_corrections(corrections, kept)
        shared.messages.print(f"Removed {len(known) - len(kept)}, and kept {len(kept)}.")
        known = kept
    rows = (vars(one) | {"value": one.value or "none"} for one in known)
    Console().print(plain_table(rows, ("host", "field", "value", "page")))
