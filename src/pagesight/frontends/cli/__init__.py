"""The `pagesight` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import gc
import os
import re
import signal
import sqlite3
import sys
from typing import Annotated

import typer

import pagesight
from pagesight.common.background import YOUNG_OBJECTS
from pagesight.frontends.cli.correct import correct, list_corrections
from pagesight.frontends.cli.crawl import crawl
from pagesight.frontends.cli.dataset import dataset
from pagesight.frontends.cli.eval import evaluate
from pagesight.frontends.cli.explain import explain
from pagesight.frontends.cli.extract import extract
from pagesight.frontends.cli.history import alerts, changes, compare, import_, report
from pagesight.frontends.cli.labels import labels, swde
from pagesight.frontends.cli.layouts import layouts
from pagesight.frontends.cli.papers import figures, llm_baseline
from pagesight.frontends.cli.render import render
from pagesight.frontends.cli.serve import mcp, serve
from pagesight.frontends.cli.setup import setup
from pagesight.frontends.cli.shared import WRONG_USAGE, complain
from pagesight.frontends.cli.studio import studio
from pagesight.frontends.cli.table import table
from pagesight.frontends.cli.train import train
from pagesight.frontends.cli.writing import LOCAL_RAY

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(extract)
app.command()(crawl)
app.command()(changes)
app.command()(report)
app.command()(compare)
app.command()(alerts)
app.command("import")(import_)
app.command()(correct)
app.command("corrections")(list_corrections)
app.command()(layouts)
app.command()(explain)
app.command()(serve)
app.command()(mcp)
app.command()(setup)
app.command()(render)
app.command("eval")(evaluate)
app.command()(train)
app.command()(studio)
app.add_typer(labels, name="labels")
app.command()(swde)
app.command()(table)
app.command()(figures)
app.command()(llm_baseline)
app.add_typer(dataset, name="dataset")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"pagesight {pagesight.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Read a web page the way a person sees it: a product's name, price, image, add-to-cart button and cart."""


def with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out.

    >>> with_ray_address(["--ray", "urls.txt", "--ray", "head:6379", "--ray"])
    ['--ray=local', 'urls.txt', '--ray', 'head:6379', '--ray=local']
    """
    address = re.compile(r"auto|local|ray://.+|[\w.-]+:\d+")
    return [
        f"--ray={LOCAL_RAY}" if argument == "--ray" and not address.fullmatch(after) else argument
        for argument, after in zip(arguments, [*arguments[1:], ""], strict=False)
    ]


def main() -> None:
    # The matrices here are small, and idle BLAS threads would take cores from the browser.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(YOUNG_OBJECTS)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that the browser is closed
    try:
        app(with_ray_address(sys.argv[1:]), prog_name="pagesight")
    except pagesight.PagesightError as error:
        complain(str(error))
        sys.exit(WRONG_USAGE)
    except sqlite3.OperationalError as error:
        complain(f"A database cannot be written: {error}. Is its disk, or that of the temporary folder, full?")
        sys.exit(WRONG_USAGE)
    except sqlite3.DatabaseError as error:
        complain(f"The history or the crawl's state is damaged: {error}.")
        sys.exit(WRONG_USAGE)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(WRONG_USAGE)
