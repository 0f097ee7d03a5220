"""The `pagesight` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import signal
import sys
from typing import Annotated

import typer

import pagesight
from pagesight.cli.dataset import dataset
from pagesight.cli.eval import evaluate
from pagesight.cli.extract import extract
from pagesight.cli.papers import figures, llm_baseline
from pagesight.cli.render import render
from pagesight.cli.setup import setup
from pagesight.cli.shared import WRONG_USAGE, complain
from pagesight.cli.table import table
from pagesight.cli.train import train

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(extract)
app.command()(setup)
app.command()(render)
app.command("eval")(evaluate)
app.command()(train)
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


def main() -> None:
    # The matrices here are small, and idle BLAS threads would take cores from the browser.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that the browser is closed
    try:
        app(prog_name="pagesight")
    except pagesight.PagesightError as error:
        complain(str(error))
        sys.exit(WRONG_USAGE)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(WRONG_USAGE)
