"""The MoEEF paper's experiments that train nothing."""

import os
from pathlib import Path
from typing import Annotated

import typer

from pagesight.common.errors import PagesightError
from pagesight.frontends.cli import shared

Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder for the results.")]
Split = Annotated[str, typer.Option(metavar="NAME", help="The split to read.")]


def llm_baseline(
    labels: shared.Labels,
    out: Out,
    endpoint: Annotated[
        str, typer.Option(metavar="URL", help="An OpenAI-compatible API, such as http://127.0.0.1:8080/v1.")
    ],
    llm: Annotated[str, typer.Option(metavar="NAME", help="The model's name at that endpoint.")],
    pages: shared.Pages = None,
    split: Split = "test",
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Only pages in this language.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the N shortest pages that have every field.")
    ] = None,
    window: Annotated[int, typer.Option(min=1, metavar="N", help="The page's tokens in a prompt of text.")] = 1024,
    feature_window: Annotated[int, typer.Option(min=1, metavar="N", help="And in one with their features.")] = 128,
    max_tokens: Annotated[
        int, typer.Option(min=1, metavar="N", help="The longest reply. A model that reasons first needs more.")
    ] = 256,
    timeout: Annotated[float, typer.Option(min=1, metavar="SECONDS", help="How long one reply may take.")] = 600,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Ask an LLM for the spans of name, price and image, with and without hypertext features.

    The pages' text is sent to the endpoint, with PAGESIGHT_LLM_KEY as the key if that is set.
    Replies are kept in DIR, so the same command goes on where it stopped.
    """
    from pagesight.papers.experiments.llm import Endpoint, run_baseline
    from pagesight.papers.experiments.tables import HEED_FIELDS
    from pagesight.training.datasets.hypertext import Hypertext
    from pagesight.training.datasets.labels import primary_language
    from pagesight.training.examples import check_examples

    examples = shared.load_examples(labels, pages, splits=[split], no_sandbox=no_sandbox)
    kinds = check_examples(examples, HEED_FIELDS)
    if language:
        languages = sorted({primary_language(example.page.language) for example in examples})
        wanted = primary_language(language)
        examples = [example for example in examples if primary_language(example.page.language) == wanted]
        if not examples:
            raise PagesightError(f"The split {split} has no page in {language}, only in: {', '.join(languages)}.")
    if limit:
        whole = (example for example in examples if all(map(example.page.fields.get, kinds)))
        examples = sorted(whole, key=lambda example: len(Hypertext.of(example.tree())))[:limit]
        if not examples:
            raise PagesightError(f"--limit takes pages with all of {', '.join(kinds)}, and the split {split} has none.")
    asked = Endpoint(endpoint, llm, os.environ.get("PAGESIGHT_LLM_KEY"), max_tokens, timeout, out / "replies")
    print(run_baseline(asked, {"T": window, "T+V": feature_window}, examples, kinds, out, shared.track))


def figures(
    labels: shared.Labels,
    out: Out,
    pages: shared.Pages = None,
    split: Split = "test",
    model: shared.ModelName = "moeef",
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Draw a MoEEF's router weights by field and language, and a t-SNE of its experts' representations."""
    from pagesight.common.extras import require
    from pagesight.models.store import load_model, read_card

    if (architecture := read_card(model).architecture) != "moeef":
        raise PagesightError(f"The figures are of a MoEEF, and {model} is a {architecture} model.")
    require("figures", "Drawing the figures")
    from pagesight.papers.experiments.figures import draw_figures

    examples = shared.load_examples(labels, pages, splits=[split], no_sandbox=no_sandbox)
    loaded = load_model(model)
    for path in draw_figures(loaded.network, loaded.card.fields, examples, out, shared.track):  # type: ignore[attr-defined]
        print(shared.inert(path).plain)
