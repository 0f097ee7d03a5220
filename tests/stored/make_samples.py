"""Writes a sample of each stored format. Run it in a checkout of the release that the samples are to stand for:

PYTHONPATH=src:. python make_samples.py OUT
"""

import os
import shutil
import string
import subprocess
import sys
import tempfile
from pathlib import Path

import orjson
import tokenizers
import torch
import transformers

from recipes import generated_jobs, generated_pages

TINY = ["--set=encoder=encoder", "--set=epochs=1", "--set=precision=no", "--set=freeze_words=false"]


def pagesight(*arguments, status=0):
    done = subprocess.run([sys.executable, "-m", "pagesight", *map(str, arguments)], stdout=subprocess.PIPE)
    assert done.returncode == status
    return done.stdout


def write_labelled_trees(name, recipe, count):
    """Trees read the same on every machine, which rendered pages may not."""
    with tempfile.TemporaryDirectory() as folder:
        rows = list(recipe.generate(Path(folder), count))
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


def write_samples(out):
    out.mkdir(parents=True)
    os.environ["PYTHONPATH"] = str(Path("src").resolve())
    os.chdir(out)

    write_labelled_trees("jobs", generated_jobs, 12)
    write_labelled_trees("shops", generated_pages, 16)
    pagesight("train", "jobs/labels.jsonl", "--out", "jobs-model")
    pagesight("train", "shops/labels.jsonl", "--out", "shops-model", "--field=name", "--field=price", "--field=image")
    pagesight("extract", "jobs", "--model", "jobs-model", "-o", "jobs-answers.jsonl")
    pagesight("extract", "shops", "--model", "shops-model", "-o", "shops-answers.jsonl")

    write_encoder()
    pagesight("table", "wiert-4", "shops/labels.jsonl", "--out", "table", "--row=wiert", *TINY)
    scores = pagesight("explain", "shops/0.tree.json.gz", "--model", "table/wiert", "--json")
    Path("wiert-scores.json").write_bytes(scores)
    shutil.rmtree("encoder")

    pagesight("dataset", "export", "shops/labels.jsonl", "--split=test", "-o", "heed.jsonl")
    pagesight("studio", "studio", "--import", "jobs/labels.jsonl", "--export", "studio/exported.jsonl")

    # Runs that were begun: two pages, and one that failed.
    Path("begun.csv").write_text("url,note\nshops/0.tree.json.gz,a\nshops/1.tree.json.gz,b\nabsent.html,c\n")
    for file in ("results.jsonl", "results.csv", "results.parquet"):
        pagesight("extract", "begun.csv", "-o", file, status=1)
    for schema in ("zyte", "schema.org"):
        pagesight("extract", "begun.csv", "-o", f"{schema}.jsonl", "--schema", schema, status=1)


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]))
