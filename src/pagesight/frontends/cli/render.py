from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from pagesight.common.errors import PageError
from pagesight.frontends.cli import shared
from pagesight.frontends.cli.options import Options, fetching, loading, takes
from pagesight.sources.documents import TREE_SUFFIX


@takes(loading, fetching)
def render(
    options: Options,
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE", help="A URL, a saved page, or a directory of them.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "--out", "-o", metavar="DIR", help="The folder to save the trees in.")
    ],
    base_url: shared.BaseUrl = None,
    allow_network: shared.AllowNetwork = False,
) -> None:
    """Save each page's render tree, which `extract`, `eval` and `train` read without a browser.

    A directory's trees keep its layout. The path of each tree is printed.
    """
    from pagesight.common.addresses import without_credentials
    from pagesight.page import storage
    from pagesight.reading.loader import Loader, render_all
    from pagesight.sources.documents import check_base_url
    from pagesight.sources.opening import expand

    check_base_url(base_url)
    pages = [
        (page, Path(page).parent.relative_to(source) if page != source else Path())
        for source in sources
        for page in expand([source])
    ]
    loader = Loader(**options, allow_network=allow_network)
    names, failed = shared.FileNames(output, TREE_SUFFIX), False
    with closing(render_all(loader, (page for page, _ in pages), base_url)) as trees:
        for (page, inside), tree in zip(pages, shared.track(trees, len(pages), "Rendering"), strict=True):
            if isinstance(tree, PageError):
                shared.complain(f"{without_credentials(page)}: {tree.code}: {tree}")
                failed = True
            else:
                storage.save_tree(tree, path := names.next(page, inside))
                print(shared.inert(path).plain, flush=True)
    if failed:
        raise typer.Exit(shared.SOME_FAILED)
