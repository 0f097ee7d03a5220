import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pagesight.common.errors import PageError, PagesightError
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, loading, takes
from pagesight.sources.documents import TREE_SUFFIX

if TYPE_CHECKING:
    from pagesight.page import RenderTree
    from pagesight.record.schema import FieldSpec, FieldType
    from pagesight.training.datasets.labelling.known_values import KnownPage

labels = typer.Typer(help="Make labels from what you already have.", no_args_is_help=True, rich_markup_mode=None)

Out = Annotated[Path, typer.Option("--out", "-o", metavar="LABELS.jsonl", help="The file to write.")]
Swde = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that holds groundtruth/ and the verticals.")]
Vertical = Annotated[str, typer.Option(metavar="NAME", help="Such as job, book or auto.")]
PagesASite = Annotated[int | None, typer.Option(min=1, metavar="N", help="Only each site's first N pages.")]

_SHOWN_PATHS = 40
_SWDE_SITES = 10  # in each vertical

Frozen = Sequence[tuple["KnownPage", Path]]  # each page with its saved tree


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
    many: shared.Many = None,
    url_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of pages.")] = None,
) -> None:
    """Match each page's known values to its elements, and report those that are ambiguous or unmatched."""
    from pagesight.training.datasets.labelling.from_csv import read_values

    if out.resolve() == table.resolve():
        raise PagesightError(f"{out} holds the values. Give another file for the output.")
    known = read_values(table, pages or table.parent, url_column)
    settle = partial(_specs, declared=shared.parse_types(types), many=many)
    _write(known, lambda page, _: page, out, settle, {"kind": "table", "name": table.name}, options)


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
    many: shared.Many = None,
) -> None:
    """Match the values in pages' schema.org markup to their elements. Training then hides the markup."""
    from dataclasses import replace

    from pagesight.reading.extractor import Extractor
    from pagesight.training.datasets.labelling.from_markup import marked_values, offered_paths
    from pagesight.training.datasets.labelling.known_values import KnownPage

    paths, declared, offered = shared.parse_pairs(field, "--field"), shared.parse_types(types), Counter[str]()
    with Extractor(**options) as extractor:
        engine = extractor.engine
        requests = list(engine.requests(sources))

    def complete(page: KnownPage, tree: "RenderTree") -> KnownPage:
        offered.update(set(offered_paths(tree)))
        return replace(page, values=marked_values(tree, paths, many or []))

    def settle(frozen: Frozen) -> Mapping[str, "FieldSpec"]:
        found = {name for page, _ in frozen for name in page.values}
        if missing := [f"No page has markup at {path}" for name, path in paths.items() if name not in found] or (
            [] if paths else ["Give --field NAME=PATH"]
        ):
            commonest = ", ".join(sorted(path for path, _ in offered.most_common(_SHOWN_PATHS))) or "none"
            raise PagesightError(f"{missing[0]}. The pages' paths, in any case of letters: {commonest}.")
        return _specs(frozen, declared, many)

    known = [KnownPage(str(request.source), {}, request.name, {"hide_markup": True}) for request in requests]
    _write(known, complete, out, settle, {"kind": "markup", "name": "schema.org"}, options)


@labels.command()
@takes(loading)
def from_swde(options: Options, root: Swde, vertical: Vertical, out: Out, pages_a_site: PagesASite = None) -> None:
    """Match the texts of SWDE's ground truth to elements."""
    from pagesight.training.datasets.labelling.swde import read_swde, swde_specs

    known = read_swde(root, vertical, pages_a_site)
    _write(known, lambda page, _: page, out, lambda _: swde_specs(known), {"kind": "data set", "name": "SWDE"}, options)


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
    from pagesight.papers.experiments.swde import run_protocol
    from pagesight.training.datasets.cache import View
    from pagesight.training.datasets.labelling.swde import read_swde

    known, view = read_swde(root, vertical, pages_a_site), View.PLAIN if no_browser else View.AS_SAVED
    if (sites := len({page.more["shop"] for page in known})) < _SWDE_SITES:
        shared.warn(
            f"{vertical} has {sites} sites here and {_SWDE_SITES} in SWDE. So few say little of new sites, and the"
            " figures do not compare with published ones."
        )
    print(json.dumps(run_protocol(known, seeds, rounds, view=view, sandbox=not no_sandbox, track=shared.track)))


def _write(
    known: Sequence["KnownPage"],
    complete: Callable[["KnownPage", "RenderTree"], "KnownPage"],
    out: Path,
    settle: Callable[[Frozen], Mapping[str, "FieldSpec"]],
    by: Mapping[str, str],
    options: Options,
) -> None:
    """Each page is frozen as a tree beside the labels, since its XPaths hold only for the page as it was read."""
    from pagesight.common.files import replacing
    from pagesight.output.jsonl import json_line
    from pagesight.page.storage import load_tree
    from pagesight.training.datasets.labelling.known_values import Report, label_fields, label_row, relative_to_labels

    frozen, report = list(_freeze(known, complete, out.with_name(f"{out.stem}-pages"), options)), Report()
    specs = settle([(page, tree) for page, tree, _ in frozen])
    trees = shared.track((load_tree(tree) for _, tree, _ in frozen), len(frozen), "Matching")
    found = label_fields([page for page, *_ in frozen], trees, specs, report)
    shared.messages.print(*map(shared.inert, report.lines()), sep="\n")
    if not (report.matched or report.ambiguous):
        raise PagesightError("No value was found on any page, so nothing was written.")
    with replacing(out) as file:
        for (page, tree, url), fields in zip(frozen, found, strict=True):
            if fields:
                file.write(json_line(label_row(page, fields, url, relative_to_labels(tree, out), by)))
    shared.messages.print(
        shared.inert(f"Wrote {out}, with {', '.join(f'{name} ({spec})' for name, spec in specs.items())}")
    )
    if len(frozen) < len(known):
        raise typer.Exit(shared.SOME_FAILED)


def _specs(frozen: Frozen, declared: Mapping[str, "FieldType"], many: list[str] | None) -> dict[str, "FieldSpec"]:
    from pagesight.training.datasets.labelling.column_types import settle_specs

    specs = settle_specs(frozen, declared, many or [])
    for name, spec in specs.items():
        several = sum(len(set(page.values.get(name, ()))) > 1 for page, _ in frozen)
        if several and not spec.has_members:
            shared.warn(
                f"{name} has several values on {several} of the pages, and any one of them counts as right. If they are"
                f" the members of a list, give --many {name}."
            )
    return specs


def _freeze(
    known: Sequence["KnownPage"], complete: Callable[..., "KnownPage"], folder: Path, options: Options
) -> Iterator[tuple["KnownPage", Path, str]]:
    from pagesight.page import storage
    from pagesight.reading.loader import Loader, render_all

    names = shared.FileNames(folder, TREE_SUFFIX)
    with closing(render_all(Loader(**options), (page.source for page in known))) as trees:
        for page, tree in zip(known, shared.track(trees, len(known), "Rendering"), strict=True):
            if isinstance(tree, PageError):
                shared.complain(f"{page.where}: {tree.code}: {tree}")
            else:
                storage.save_tree(tree, path := names.next(page.source))
                yield complete(page, tree), path, tree.url or ""
