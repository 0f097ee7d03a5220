"""Writes a sample of each stored format. Run it in a checkout of the release that the samples are to stand for:

PYTHONPATH=src:. python make_samples.py OUT

In version-2, `features-2-model` was trained on the same shops by the last commit that wrote those features.
"""

import os
import shutil
import string
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import orjson
import tokenizers
import torch
import transformers

from examples.demo_shop import DemoShop
from recipes import generated_jobs, generated_pages

TINY = ["--set=encoder=encoder", "--set=epochs=1", "--set=precision=no", "--set=freeze_words=false"]
DETAILS = ["name", "price", "image", "add_to_cart", "sku", "brand", "description", "specifications"]
PORT = 8391  # a crawl's state and a history name their shop's address


def pagesight(*arguments, status=0):
    done = subprocess.run([sys.executable, "-m", "pagesight", *map(str, arguments)], stdout=subprocess.PIPE)
    assert done.returncode == status
    return done.stdout


def write_labelled_trees(name, recipe, count, **options):
    """Trees read the same on every machine, which rendered pages may not."""
    with tempfile.TemporaryDirectory() as folder:
        rows = list(recipe.generate(Path(folder), count, **options))
        pagesight("render", next(Path(folder).iterdir()), "-o", name)
    with Path(name, "labels.jsonl").open("wb") as file:
        for number, row in enumerate(rows):
            place = {"file": f"{number}.tree.json.gz", "split": "test" if number % 4 == 3 else "train"}
            file.write(orjson.dumps(row | place) + b"\n")


def write_encoder():
    letters = [*string.ascii_lowercase, *string.digits]
    pieces = ["[PAD]", "[UNK]", *letters, *(f"##{letter}" for letter in letters), *string.punctuation]
    backend = tokenizers.Tokenizer(tokenizers.models.WordPiece(dict(zip(pieces, range(999), strict=False))))
    backend.normalizer = tokenizers.normalizers.BertNormalizer()
    backend.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    torch.manual_seed(0)
    size = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **size)).save_pretrained("encoder")
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="[UNK]").save_pretrained("encoder")


def write_taught_lists():
    """The shops' lists and long text under other names, so that they are taught ones."""
    renamed = {"name": "heading", "description": "story", "specifications": "facts"}
    with Path("shops/lists.jsonl").open("wb") as file:
        for row in map(orjson.loads, Path("shops/labels.jsonl").read_bytes().splitlines()):
            if row["kind"] != "other":
                fields = {new: row["fields"][old] for old, new in renamed.items()}
                fields["story"] = fields["story"] and fields["story"] | {"type": "long_text"}
                file.write(orjson.dumps({"file": row["file"], "shop": row["shop"], "fields": fields}) + b"\n")


@contextmanager
def demo_shop():
    with DemoShop(PORT) as shop:
        threading.Thread(target=shop.serve_forever, daemon=True).start()
        yield shop
        shop.shutdown()


def write_waiting_alerts(shop, hasty):
    """For two addresses in one option, at which nothing listens."""
    pages = [f"{shop.url}/products/{product.slug}" for product in shop.products[3:5]]
    alert = f"--alert=json://127.0.0.1:{PORT + 1}/a,json://127.0.0.1:{PORT + 1}/b"
    for _ in range(2):
        pagesight("extract", *pages, "--history", "alerts.db", alert, "--drop=1", *hasty)
        for product in shop.products[3:5]:
            product.price -= 2
    Path("alerts.db.lock").unlink(missing_ok=True)


def write_watched_shop():
    hasty = ["--no-browser", "--host-rate=0"]
    with demo_shop() as shop:
        pagesight("crawl", shop.url, "-o", "crawled.csv", "--max-pages=20", *hasty, status=1)
        pagesight("crawl", shop.url, "--history", "history.db", *hasty)
        shop.products[0].price, shop.products[1].in_stock = 11, False
        pagesight("crawl", shop.url, "--history", "history.db", *hasty)
        Path("changes.jsonl").write_bytes(pagesight("changes", "history.db", "--format=jsonl"))
        write_waiting_alerts(shop, hasty)
        page = f"{shop.url}/products/{shop.products[0].slug}"
        pagesight(
            "correct", page, "name=About us", "sku=none", "currency=CAD", "--corrections=corrections.json", *hasty
        )
    Path("history.db.lock").unlink(missing_ok=True)


def write_samples(out):
    out.mkdir(parents=True)
    os.environ["PYTHONPATH"] = str(Path("src").resolve())
    os.chdir(out)

    write_labelled_trees("jobs", generated_jobs, 12)
    write_labelled_trees("shops", generated_pages, 16, details=True)
    pagesight("train", "jobs/labels.jsonl", "--out", "jobs-model")
    pagesight("train", "shops/labels.jsonl", "--out", "shops-model", *(f"--field={name}" for name in DETAILS))
    write_taught_lists()
    pagesight("train", "shops/lists.jsonl", "--out", "lists-model")
    pagesight("extract", "jobs", "--model", "jobs-model", "-o", "jobs-answers.jsonl")
    pagesight("extract", "shops", "--model", "shops-model", "-o", "shops-answers.jsonl")
    pagesight("extract", "shops", "--model", "lists-model", "-o", "lists-answers.jsonl")

    write_encoder()
    pagesight("table", "wiert-4", "shops/labels.jsonl", "--out", "table", "--row=wiert", *TINY)
    scores = pagesight("explain", "shops/0.tree.json.gz", "--model", "table/wiert", "--json")
    Path("wiert-scores.json").write_bytes(scores)
    shutil.rmtree("encoder")

    pagesight("dataset", "export", "shops/labels.jsonl", "--split=test", "-o", "heed.jsonl")
    pagesight("studio", "studio", "--import", "jobs/labels.jsonl", "--export", "studio/exported.jsonl")
    write_watched_shop()

    # Runs that were begun: two pages, and one that failed.
    Path("begun.csv").write_text("url,note\nshops/0.tree.json.gz,a\nshops/1.tree.json.gz,b\nabsent.html,c\n")
    for file in ("results.jsonl", "results.csv", "results.parquet"):
        pagesight("extract", "begun.csv", "-o", file, status=1)
    for schema in ("zyte", "schema.org"):
        pagesight("extract", "begun.csv", "-o", f"{schema}.jsonl", "--schema", schema, status=1)


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
