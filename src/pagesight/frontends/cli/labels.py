import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pagesight.common.errors import PageError, PagesightError
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, loading, takes

if TYPE_CHECKING:
    from pagesight.datasets.labelling.known_values import KnownPage
    from pagesight.tree import RenderTree

labels = typer.Typer(help="Make labels from what you already have.", no_args_is_help=True, rich_markup_mode=None)

Out = Annotated[Path, typer.Option("--out", "-o", metavar="LABELS.jsonl", help="The file to write.")]
Swde = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that holds groundtruth/ and the verticals.")]
Vertical = Annotated[str, typer.Option(metavar="NAME", help="Such as job, book or auto.")]
PagesASite = Annotated[int | None, typer.Option(min=1, metavar="N", help="Only each site's first N pages.")]

_SHOWN_PATHS = 40
_SAMPLE = 20  # pages


@labels.command()
@takes(loading, fetching)
def from_csv(
    options: Options,
    table: Annotated[Path, typer.Argument(metavar="VALUES.csv", help="A column of pages, and one for each field.")],
    out: Out,
    pages: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the files are. By default, beside it.")
    ] = None,
    types: shared.Types = None,
    url_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of pages.")] = None,
) -> None:
    """Match each page's known values to its elements, and report those that are ambiguous or unmatched."""
    from pagesight.datasets.labelling.from_csv import read_values

    if out.resolve() == table.resolve():
        raise PagesightError(f"{out} holds the values. Give another file for the output.")
    known = read_values(table, pages or table.parent, url_column)
    _write(known, lambda page, _: page, out, types, {"kind": "table", "name": table.name}, options)


@labels.command()
@takes(loading, fetching)
def from_markup(
    options: Options,
    sources: shared.Sources,
    out: Out,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=PATH", help="Such as company=JobPosting.hiringOrganization.name; may be repeated."),
    ] = None,
    types: shared.Types = None,
) -> None:
    """Match the values in pages' schema.org markup to their elements. Training then hides the markup."""
    from dataclasses import replace

    from pagesight.datasets.labelling.from_markup import marked_values, offered_paths
    from pagesight.datasets.labelling.known_values import KnownPage
    from pagesight.extraction.engine import Engine

    paths, offered = shared.parse_pairs(field, "--field"), Counter[str]()
    with Engine(**options) as engine:
        requests = list(engine.requests(sources))

    def complete(page: KnownPage, tree: "RenderTree") -> KnownPage:
        offered.update(set(offered_paths(tree)))
        return replace(page, values=marked_values(tree, paths))

    def check(found: set[str]) -> None:
        if missing := [f"No page has markup at {path}" for name, path in paths.items() if name not in found] or (
            [] if paths else ["Give --field NAME=PATH"]
        ):
            commonest = ", ".join(sorted(path for path, _ in offered.most_common(_SHOWN_PATHS))) or "none"
            raise PagesightError(f"{missing[0]}. The pages' paths, in any case of letters: {commonest}.")

    known = [KnownPage(str(request.source), {}, request.name, {"hide_markup": True}) for request in requests]
    _write(known, complete, out, types, {"kind": "markup", "name": "schema.org"}, options, check)


@labels.command()
@takes(loading)
def from_swde(options: Options, root: Swde, vertical: Vertical, out: Out, pages_a_site: PagesASite = None) -> None:
    """Match the texts of SWDE's ground truth to elements."""
    from pagesight.datasets.labelling.swde import read_swde

    known = read_swde(root, vertical, pages_a_site)
    types = [f"{name}=text" for name in {name for page in known for name in page.values}]
    _write(known, lambda page, _: page, out, types, {"kind": "data set", "name": "SWDE"}, options)


def swde(
    root: Swde,
    vertical: Vertical,
    seeds: Annotated[int, typer.Option(metavar="K", help="The number of sites to train on.")] = 3,
    rounds: Annotated[int | None, typer.Option(min=1, metavar="N", help="By default, one for each site.")] = None,
    pages_a_site: PagesASite = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only parse the pages.")] = False,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Run SWDE's protocol of K seed sites with the default architecture, and print page-level F1 as JSON."""
    from pagesight.datasets.cache import View
    from pagesight.datasets.labelling.swde import read_swde
    from pagesight.papers.experiments.swde import run_protocol

    known, view = read_swde(root, vertical, pages_a_site), View.PLAIN if no_browser else View.AS_SAVED
    print(json.dumps(run_protocol(known, seeds, rounds, view=view, sandbox=not no_sandbox, track=shared.track)))


def _write(
    known: Sequence["KnownPage"],
    complete: Callable[["KnownPage", "RenderTree"], "KnownPage"],
    out: Path,
    types: list[str] | None,
    by: Mapping[str, str],
    options: Options,
    check: Callable[[set[str]], None] = lambda _: None,
) -> None:
    """Each page is frozen as a tree beside the labels, since its XPaths hold only for the page as it was read."""
    from pagesight.common.files import replacing
    from pagesight.datasets.labelling.known_values import Report, label_row, relative_to_labels
    from pagesight.datasets.labelling.matching import are_shown_as_money, type_of_values
    from pagesight.output.jsonl import json_line
    from pagesight.tree.storage import load_tree
    from pagesight.values import FieldType

    declared, report = shared.parse_types(types), Report()
    frozen = list(_freeze(known, complete, out.with_name(f"{out.stem}-pages"), options))
    names = dict.fromkeys(name for page, _ in frozen for name in page.values)
    check(set(names))
    if unknown := declared.keys() - names.keys():
        raise PagesightError(f"There is no field {min(unknown)!r} to give a type. There are: {', '.join(names)}.")
    kinds = {name: type_of_values(value for page, _ in frozen for value in page.values.get(name, ())) for name in names}
    for name in (name for name in names if kinds[name] == FieldType.NUMBER):
        known_numbers = (
            (load_tree(tree), value) for page, tree in frozen[:_SAMPLE] for value in page.values.get(name, ())
        )
        kinds[name] = FieldType.MONEY if are_shown_as_money(known_numbers) else FieldType.NUMBER
    kinds |= declared
    rows = [label_row(page, load_tree(tree), relative_to_labels(tree, out), kinds, by, report) for page, tree in frozen]
    shared.messages.print(*map(shared.inert, report.lines()), sep="\n")
    if not any(any(row["fields"].values()) for row in rows):
        raise PagesightError("No value was found on any page, so nothing was written.")
    with replacing(out) as file:
        file.writelines(json_line(row) for row in rows if row["fields"])
    shared.messages.print(
        shared.inert(f"Wrote {out}, with {', '.join(f'{name} ({kind})' for name, kind in kinds.items())}")
    )
    if len(frozen) < len(known):
        raise typer.Exit(shared.SOME_FAILED)


def _freeze(
    known: Sequence["KnownPage"], complete: Callable[..., "KnownPage"], folder: Path, options: Options
) -> Iterator[tuple["KnownPage", Any]]:
    from pagesight.extraction.loader import Loader, render_all
    from pagesight.tree import storage

    names = shared.FileNames(folder, storage.SUFFIX)
    with closing(render_all(Loader(**options), (page.source for page in known))) as trees:
        for page, tree in zip(known, shared.track(trees, len(known), "Rendering"), strict=True):
            if isinstance(tree, PageError):
                shared.complain(f"{page.where}: {tree.code}: {tree}")
            else:
                storage.save_tree(tree, path := names.next(page.source))
                yield complete(page, tree), path
