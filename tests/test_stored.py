"""What each release stored still opens, whole. `stored/make_samples.py` wrote the samples, in that release."""

import csv
import json
import shutil

import pytest
from pyarrow import parquet
from shops import Shop, running
from support import ROOT, Site, invoke, read_lines, run

from pagesight import Extractor
from pagesight.training.datasets.load import load_pages

SAMPLES = ROOT / "tests" / "stored"
MODELS = [(folder.parent.name, folder.name.removesuffix("-model")) for folder in sorted(SAMPLES.glob("*/*-model"))]

in_the_second_release = pytest.mark.parametrize("stored", ["version-2"], indirect=True)


@pytest.fixture(params=["version-1", "version-2"])
def stored(request, tmp_path, monkeypatch):
    """A copy of one release's samples, as the working directory."""
    folder = shutil.copytree(SAMPLES / request.param, tmp_path / "stored")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def shop():
    """The one that the samples' crawl, history and corrections are of, as it was at the last run."""
    with running(Shop(8391)) as shop:
        shop.products[0].price, shop.products[1].in_stock = 11, False
        yield shop


def answers(record, names):
    fields = record["fields"]
    return {name: fields[name] and (fields[name]["value"], fields[name].get("xpath")) for name in names}


def confidences(record, names):
    return [record["fields"][name]["confidence"] for name in names if record["fields"][name]]


@pytest.mark.parametrize(("stored", "kind"), MODELS, indirect=["stored"])
def test_a_taught_model_gives_the_answers_that_it_gave(stored, kind):
    card = json.loads((stored / f"{kind}-model" / "model.json").read_bytes())
    taught = [*card["fields"], *card.get("details", ())]
    with Extractor(f"{kind}-model", browser=False) as extractor:
        for before in read_lines(stored / f"{kind}-answers.jsonl"):
            now = extractor.extract(before["source"]).to_dict()
            assert now.keys() >= before.keys() and list(now["fields"]) == list(before["fields"])
            assert answers(now, taught) == answers(before, taught)
            assert now["probability"] == pytest.approx(before["probability"], abs=0.01)
            if card["version"] > 1:  # confidence has been calibrated since
                steady = [name for name in taught if name != "brand"]  # which now has further candidates
                assert confidences(now, steady) == pytest.approx(confidences(before, steady), abs=0.002)


@pytest.mark.network
def test_a_network_gives_the_scores_that_it_gave(stored):
    before = json.loads((stored / "wiert-scores.json").read_bytes())["fields"]
    now = json.loads(invoke("explain", "shops/0.tree.json.gz", "--model", "table/wiert", "--json"))["fields"]
    assert list(now) == list(before)
    for name in ("name", "price", "image"):
        scores = [candidate["score"] for candidate in before[name]["candidates"]]
        assert scores and [candidate["score"] for candidate in now[name]["candidates"]] == pytest.approx(
            scores, abs=2e-3
        )


def rows_of(path):
    if path.suffix == ".parquet":
        return parquet.read_table(path).to_pylist()
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


@pytest.mark.parametrize(
    ("file", "schema"),
    [
        ("results.jsonl", "pagesight"),
        ("results.csv", "pagesight"),
        ("results.parquet", "pagesight"),
        ("zyte.jsonl", "zyte"),
        ("schema.org.jsonl", "schema.org"),
    ],
)
def test_a_begun_run_resumes(stored, file, schema):
    before = rows_of(stored / file)
    with (stored / "begun.csv").open("a") as pages:
        pages.write("shops/2.tree.json.gz,d\n")
    done = run("extract", "begun.csv", "-o", file, "--schema", schema, "--resume")
    *kept, added = rows_of(stored / file)
    assert [{key: row[key] for key in old} for row, old in zip(kept, before, strict=True)] == before, done.stderr
    name = read_lines(stored / "shops" / "labels.jsonl")[2]["fields"]["name"]["values"][0]
    assert (added["fields"]["name"]["value"] if "fields" in added else added["name"]) == name
    assert added.get("pagesight", added)["source"] == "shops/2.tree.json.gz"


def test_a_parquet_run_that_was_killed_resumes(stored):
    rows = parquet.read_table(stored / "results.parquet").to_pylist()
    (stored / "killed.parquet.journal").write_text(json.dumps(rows[0], default=str) + "\n")
    run("extract", "begun.csv", "-o", "killed.parquet", "--resume")
    first, *others = rows_of(stored / "killed.parquet")
    assert (first, len(others)) == (rows[0], 2)


def test_a_new_file_starts_with_the_columns_and_types_that_it_had(stored):
    run("extract", "begun.csv", "-o", "new.parquet")
    before, now = (list(parquet.read_schema(stored / file)) for file in ("results.parquet", "new.parquet"))
    assert now[: len(before)] == before


@pytest.mark.parametrize("file", ["jobs/labels.jsonl", "shops/labels.jsonl", "heed.jsonl"])
def test_labels_are_read(stored, file):
    rows, pages = read_lines(stored / file), load_pages(stored / file)
    assert len(pages) == len(rows)
    for row, page in zip(rows, pages, strict=True):
        given = {name: label.get("values", []) for name, label in row["fields"].items() if label}
        assert {name: list(truth.values) for name, truth in page.fields.items() if truth} == given


def test_a_studio_keeps_its_labels(stored):
    invoke("studio", "studio", "--export", "studio/again.jsonl")
    assert read_lines(stored / "studio" / "again.jsonl") == read_lines(stored / "studio" / "exported.jsonl")


def test_a_studio_knows_a_page_that_it_has(stored):
    before = sorted((stored / "studio" / "pages").iterdir())
    (tree, *_) = (page for page in before if page.name.endswith(".tree.json.gz"))
    invoke("studio", "studio", "--add", tree, "--export", "studio/again.jsonl")
    assert sorted((stored / "studio" / "pages").iterdir()) == before


@pytest.mark.network
def test_a_tables_finished_rows_are_kept(stored):
    settings = ["--set=encoder=encoder", "--set=epochs=1", "--set=precision=no", "--set=freeze_words=false"]
    before = json.loads((stored / "table" / "wiert-4.json").read_bytes())["rows"]
    (stored / "table" / "wiert-4.json").unlink()
    invoke("table", "wiert-4", "shops/labels.jsonl", "--out", "table", "--row=wiert", *settings)
    assert json.loads((stored / "table" / "wiert-4.json").read_bytes())["rows"] == before


@in_the_second_release
def test_a_begun_crawl_resumes(stored, shop):
    before = rows_of(stored / "crawled.csv")
    done = run("crawl", shop.url, "-o", "crawled.csv", "--resume", "--no-browser", "--host-rate=0")
    now = rows_of(stored / "crawled.csv")
    assert done.returncode == 0, done.stderr
    assert [{key: row[key] for key in before[0]} for row in now[: len(before)]] == before
    assert sorted(row["sku"] for row in now) == [product.sku for product in shop.products]
    assert not {row["url"].removeprefix(shop.url) for row in before} & set(shop.requests)


@in_the_second_release
def test_a_history_keeps_its_changes_and_goes_on(stored, shop):
    assert invoke("changes", "history.db", "--format=jsonl") == (stored / "changes.jsonl").read_text()
    shop.products[2].price = 99
    run("crawl", shop.url, "--history", "history.db", "--no-browser", "--host-rate=0")
    changes = map(json.loads, invoke("changes", "history.db", "--format=jsonl").splitlines())
    assert [(change["name"], change["after"]) for change in changes] == [(shop.products[2].name, "99.00")]


@in_the_second_release
def test_a_sell_out_that_the_earlier_release_could_not_have_seen_is_no_change(stored, shop):
    def sell_out(product, *, has_related):
        product.in_stock = False
        related = f'<h2>You may also like</h2><ul class="grid">{"".join(map(shop.card, shop.products[20:23]))}</ul>'
        shop.overrides[shop.path_of(product)] = shop.product_page(product).replace(
            "</main>", f"{related * has_related}</main>"
        )

    def crawl():
        told = run("crawl", shop.url, "--history", "history.db", "--no-browser", "--host-rate=0").stderr.decode()
        changes = map(json.loads, invoke("changes", "history.db", "--format=jsonl").splitlines())
        return [(change["name"], change["after"]) for change in changes], "may have misread as in stock: 1," in told

    plain, beside_buttons, later = (shop.products[number] for number in (2, 3, 6))
    sell_out(plain, has_related=False)
    sell_out(beside_buttons, has_related=True)
    assert crawl() == ([(plain.name, "OutOfStock")], True)
    sell_out(later, has_related=True)
    assert crawl() == ([(later.name, "OutOfStock")], False)


@in_the_second_release
def test_alerts_that_were_waiting_arrive_with_their_date(stored, shop):
    site, before = Site(port=8392), (stored / "alerts.db").read_bytes()
    received = {path: [] for path in ("/a", "/b")}
    for path, messages in received.items():
        site.add(path, lambda body, messages=messages: messages.append(json.loads(body)["message"]) or "")
    changes = invoke("changes", "alerts.db", "--since=2020-01-01").splitlines()
    assert len(changes) == 4 and (stored / "alerts.db").read_bytes() == before
    alert = "--alert=json://127.0.0.1:8392/a,json://127.0.0.1:8392/b"
    invoke("extract", f"{shop.url}/products/{shop.products[9].slug}", "--history=alerts.db", alert, "--no-browser")
    site.stop()
    assert received["/a"] == received["/b"] and len(received["/a"]) == 2
    assert all(message.startswith(f"Seen on {json.loads(changes[-1])['at'][:10]}: ") for message in received["/a"])


@in_the_second_release
def test_corrections_still_apply(stored, shop):
    with Extractor(browser=False, corrections="corrections.json") as extractor:
        fields = extractor.extract(f"{shop.url}/products/{shop.products[5].slug}").fields
    assert (fields["name"].value, fields["currency"].value, fields["sku"]) == ("About us", "CAD", None)
