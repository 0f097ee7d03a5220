"""Options and manners that the commands share."""

import re
import sys
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar
from urllib.parse import urlsplit

import typer
from rich.console import Console

from pagesight.common.addresses import is_url
from pagesight.common.errors import PagesightError
from pagesight.output.text import inert

if TYPE_CHECKING:
    from pagesight.training.examples import Example
    from pagesight.values import FieldType

T = TypeVar("T")

SOME_FAILED, WRONG_USAGE = 1, 2

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE",
        help="An http(s) URL; a saved page (.html, .htm, .html.gz, .mhtml, .mht) or"
        " tree; a directory of these; a list (.txt, .csv), sitemap or WARC file; or - for standard input.",
        show_default=False,
    ),
]
Labels = Annotated[
    Path,
    typer.Argument(
        metavar="LABELS.jsonl",
        help="Labels or a HEED file, one page a line; or the folder of Klarna's data set.",
        show_default=False,
    ),
]
Pages = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Where the labels' files are, as pages or saved trees. By default, beside the labels."
    ),
]
Markets = Annotated[
    list[str] | None, typer.Option(metavar="CODE", help="A market of Klarna's data set, such as US; may be repeated.")
]
Splits = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Use only this split; may be repeated.")]
Many = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD", help="This field's values are the members of a list; may be repeated."),
]
Types = Annotated[
    list[str] | None,
    typer.Option(
        "--type",
        metavar="FIELD=TYPE",
        help="One of text, money, number, date, duration, image, link and element, or for labels with members also"
        " long_text, pair and named_link; may be repeated. Otherwise it is inferred.",
    ),
]
Preset = Annotated[
    str, typer.Option(metavar="NAME", help="A neural model's settings: compact, for a CPU; assisted; or paper.")
]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Change one of the preset's settings; may be repeated."),
]
Seed = Annotated[int, typer.Option(min=0, help="Of all randomness in training.")]
ModelName = Annotated[str, typer.Option(metavar="NAME|DIR", help="A shipped model's name, or a model's folder.")]
NoMarkup = Annotated[bool, typer.Option("--no-markup", help="Ignore JSON-LD, microdata, meta tags and embedded JSON.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="The address of a saved page.")]
AllowNetwork = Annotated[bool, typer.Option("--allow-network", help="Let saved HTML load what it links to.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="How long one page may take.")]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Turn Chromium's sandbox off. Only for pages that you trust.")
]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")]

messages = Console(stderr=True, soft_wrap=True, highlight=False)


def complain(message: str) -> None:
    messages.print(inert(message, "red"))


def warn(message: str) -> None:
    messages.print(inert(f"Warning: {message}", "yellow"))


def announce(url: str) -> None:
    messages.print(f"Listening at {url}")


def parse_pairs(pairs: list[str] | None, option: str) -> dict[str, str]:
    if wrong := [pair for pair in pairs or [] if "=" not in pair]:
        raise PagesightError(f"{option} takes NAME=VALUE, not {wrong[0]!r}.")
    return {name.strip(): value.strip() for name, _, value in (pair.partition("=") for pair in pairs or [])}


def parse_changes(changes: list[str] | None, minutes: float | None) -> dict[str, Any]:
    return {**parse_pairs(changes, "--set"), **({} if minutes is None else {"minutes": minutes})}


def parse_types(types: list[str] | None) -> dict[str, "FieldType"]:
    from pagesight.training.datasets.labels import field_type

    try:
        return {name: field_type(name, written) for name, written in parse_pairs(types, "--type").items()}
    except ValueError as error:
        raise PagesightError(f"--type: {error}") from error


def track(items: Iterable[T], total: int, description: str) -> Generator[T, None, None]:
    """A progress bar on standard error, if that is a terminal. Tables printed meanwhile go above it."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.progress import MofNCompleteColumn, Progress

    columns: list[Any] = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(*columns, console=messages, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total, description=description)


def load_examples(
    labels: Path,
    folder: Path | None,
    *,
    splits: list[str] | None = None,
    skip: Sequence[str] = (),
    markets: list[str] | None = None,
    augment: bool = False,
    no_sandbox: bool,
) -> list["Example"]:
    from pagesight.training.datasets.load import load_pages
    from pagesight.training.examples import make_examples

    sandbox = not no_sandbox
    pages = load_pages(
        labels, folder, splits=splits or [], skip=skip, markets=markets or [], sandbox=sandbox, track=track
    )
    return make_examples(pages, augment=augment, sandbox=sandbox, track=track)


class FileNames:
    """Names for the files made from sources: recognisable, safe, and different for each page of a run."""

    def __init__(self, folder: Path, suffix: str):
        if folder.is_file():
            raise PagesightError(f"{folder} is a file, and a directory is needed.")
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._suffix = folder, suffix
        self._taken: set[str] = set()

    def next(self, source: str, inside: Path = Path()) -> Path:
        from pagesight.sources.documents import STANDARD_INPUT, stem

        if is_url(source):
            address = urlsplit(source)
            base = re.sub(r"[^\w-]+", "-", f"{address.hostname}{address.path}", flags=re.ASCII).strip("-")[:120]
        else:
            base = "stdin" if source == STANDARD_INPUT else stem(Path(source))
        name, copy = inside / base, 1
        while str(name).casefold() in self._taken:
            copy += 1
            name = inside / f"{base}-{copy}"
        self._taken.add(str(name).casefold())
        return self._folder / f"{name}{self._suffix}"
