import json
import shutil
import subprocess
from decimal import Decimal
from functools import partial

import lightgbm
import numpy as np
import pytest
from support import COMMAND, DEMO, read_lines, run, wait_until, write_labels

from pagesight import Extractor, Field, PagesightError
from pagesight.common.files import SHIPPED
from pagesight.models.store import load_model
from pagesight.papers.training.recipe import Recipe
from pagesight.ranking.forest import Forest
from pagesight.ranking.table import Table
from pagesight.training.checkpoints import Checkpoints
from pagesight.training.datasets import cache
from pagesight.training.datasets.cache import View, cache_folder, render_pages
from pagesight.training.datasets.labels import Truth, read_labels
from pagesight.training.datasets.scoring import Counts, is_right
from pagesight.training.losses import RIGHT, WRONG, Grades
from pagesight.values import FieldType
from recipes.generated_pages import generate


@pytest.mark.browser
def test_a_model_with_its_own_field_names_from_saved_trees(corpus, tmp_path):
    renamed = {"name": "heading", "price": "cost", "add_to_cart": "action"}
    rows = [row | {"fields": {new: row["fields"][old] for old, new in renamed.items()}} for row in read_lines(corpus)]
    labels, trees, model = write_labels(tmp_path / "labels.jsonl", rows), tmp_path / "trees", tmp_path / "mine"
    assert run("render", corpus.parent, "-o", trees).returncode == 0
    trained = run("train", labels, "--pages", trees, "--out", model)
    assert trained.returncode == 0, trained.stderr
    assert load_model(model).card.settings["pages"] == 36  # not the test split

    record = json.loads(run("extract", DEMO, "--model", model).stdout)
    assert (record["model"], list(record["fields"])) == ("mine@1", ["heading", "cost", "action"])
    scores = json.loads(run("eval", labels, "--pages", trees, "--split", "test", "--model", model, "--json").stdout)
    assert scores["heading"]["pages"] == 12 and scores["mean"] > 0.7


@pytest.mark.browser
def test_eval_counts_misses_inventions_and_unknowns(tmp_path):
    price = {"xpaths": ["/html[1]/body[1]"], "values": ["64.5"]}
    labels = [
        {"price": price},
        {"price": price | {"values": ["79"]}},
        {"price": None},
        {},
        {"currency": {"values": ["GBP"]}},
    ]
    path = write_labels(tmp_path / "labels.jsonl", [{"file": DEMO.name, "fields": fields} for fields in labels])
    scores = json.loads(run("eval", path, "--pages", DEMO.parent, "--json").stdout)
    assert scores["price"] == pytest.approx(
        {"pages": 3, "accuracy": 1 / 3, "precision": 1 / 3, "recall": 1 / 2, "f1": 0.4}
    )
    assert (scores["currency"]["accuracy"], scores["mean"]) == (1, 1 / 3)


@pytest.mark.parametrize(
    ("found", "right"),
    [
        ("/a[2]/span[1]", True),
        ("/a[2]/span[1]/b[1]", True),
        ("/a[2]", True),
        ("", False),
        ("/a[2]/span[11]", False),
        ("/a[1]", False),
    ],
)
def test_an_element_is_right_inside_its_label_or_as_the_link_around_it(found, right):
    field = Field(value="", confidence=1, origin="page", xpath=f"/html[1]/body[1]{found}")
    assert is_right(FieldType.ELEMENT, field, Truth(("/html[1]/body[1]/a[2]/span[1]",))) == right


def test_values_are_compared_by_type():
    assert is_right(FieldType.MONEY, Field(value=Decimal("5.50"), confidence=1, origin="page"), Truth(values=("5.5",)))
    assert is_right(FieldType.TEXT, Field(value="Jug, 1 L", confidence=1, origin="page"), Truth(values=("jug 1l",)))
    assert Counts.of(found=False, hit=False, present=False) == Counts(pages=1, right=1)


def test_every_faulty_line_is_reported_before_training(corpus, tmp_path):
    good = read_lines(corpus)[0]
    lines = [good, good | {"file": "absent.html"}, good | {"fields": {"name": "Jug"}}, ["a list"]]
    labels = write_labels(tmp_path / "labels.jsonl", lines)
    labels.write_text(labels.read_text() + '\n{"file": ')
    done = run("train", labels, "--pages", corpus.parent, "--out", tmp_path / "model")
    problems = done.stderr.decode().splitlines()
    assert done.returncode == 2 and not (tmp_path / "model").exists()
    for problem, (line, cause) in zip(
        problems, [(2, "absent.html is missing"), (3, "field name"), (4, "an object"), (6, "not JSON")], strict=True
    ):
        assert problem.startswith(f"{labels}:{line}: ") and cause in problem


@pytest.mark.browser
@pytest.mark.parametrize("arch", ["boosted", "wiert"])
def test_an_xpath_that_matches_nothing_is_reported(corpus, tmp_path, arch):
    good = read_lines(corpus)[0]
    labels = write_labels(
        tmp_path / "labels.jsonl", [good, good | {"fields": {"name": {"xpaths": ["/html/body/h6[9]"]}}}]
    )
    done = run("train", labels, "--pages", corpus.parent, "--out", tmp_path / "model", "--arch", arch)
    assert done.returncode == 2
    assert f"{labels}:2: the XPath of name matches nothing" in done.stderr.decode()


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_labels_saved_on_windows(corpus, tmp_path, codec):
    (tmp_path / "labels.jsonl").write_bytes(corpus.read_text().replace("\n", "\r\n").encode(codec))
    clean, resaved = (read_labels(path, corpus.parent) for path in (corpus, tmp_path / "labels.jsonl"))
    assert [(page.path, page.fields) for page in resaved] == [(page.path, page.fields) for page in clean]


@pytest.mark.network
@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        (Recipe("absent"), "no architecture 'absent'"),
        (Recipe(changes={"epochs": 1}), "for neural models"),
        (Recipe("wiert", "huge"), "no preset 'huge'"),
        (Recipe("wiert", changes={"colour": "red"}), "no setting 'colour'"),
        (Recipe("wiert", changes={"styles": "maybe"}), "true or false"),
        (Recipe("wiert", changes={"batch": "0"}), "at least 1"),
        (Recipe("wiert", changes={"dropout": "2"}), "below 1"),
    ],
)
def test_a_bad_recipe_says_why(recipe, cause):
    with pytest.raises(PagesightError, match=cause):
        recipe.settings()


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr("pagesight.common.extras.find_spec", lambda name: None)
    with pytest.raises(PagesightError, match=r"pip install '\.\[train\]'"):
        Recipe("wiert").settings()


@pytest.mark.parametrize(
    ("file", "change", "cause"),
    [
        ("model.json", lambda content: content.replace(b'"version": ', b'"version": 9'), "later pagesight"),
        (
            "model.json",
            lambda content: content.replace(b'"feature_version": ', b'"feature_version": 9'),
            "later pagesight",
        ),
        ("model.json", lambda content: content[:50], "damaged"),
        ("weights.safetensors", lambda content: content[:5000], "damaged"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(tmp_path, file, change, cause):
    folder = shutil.copytree(SHIPPED / "default", tmp_path / "model")
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(PagesightError, match=cause):
        Extractor(folder)


def test_a_forest_predicts_as_lightgbm_does_and_finds_its_features_by_name():
    rows = np.random.default_rng(0).normal(size=(3000, 5)).round(1).astype(np.float32)
    booster = lightgbm.train({"verbose": -1, "num_threads": 1}, lightgbm.Dataset(rows, np.sin(rows).prod(axis=1)), 20)
    forest = Forest.from_lightgbm([tree["tree_structure"] for tree in booster.dump_model()["tree_info"]], "abcde")
    assert forest(Table(tuple("abcde"), rows)) == pytest.approx(booster.predict(rows), abs=1e-5)

    rearranged = Table(("new", *"edcba"), np.hstack([rows[:, :1] + 7, rows[:, ::-1]]))
    assert forest(rearranged) == pytest.approx(booster.predict(rows), abs=1e-5)
    with pytest.raises(PagesightError, match="feature 'e' of a later pagesight"):
        forest(Table(tuple("abcd"), rows[:, :4]))


@pytest.mark.parametrize(
    ("are_rivals", "chances"), [(True, [5 / 10, 1 / 10]), (False, [2 / 3, 3 / 4, 1 / 5, 1 / 3, 1 / 4, 1 / 5])]
)
def test_a_loss_and_its_gradient(are_rivals, chances):
    scores = np.log([2, 3, 4.0] * 2)
    pages = np.repeat([0, 1], 3)
    grades = Grades(pages, np.array([RIGHT, RIGHT, *[WRONG] * 4]), pages if are_rivals else None)
    loss, gradient, _ = grades.loss(scores)
    assert loss == pytest.approx(-np.log(chances).sum())
    assert gradient == pytest.approx(
        [(grades.loss(scores + nudge)[0] - loss) / 1e-6 for nudge in 1e-6 * np.eye(6)], abs=1e-4
    )


@pytest.fixture(scope="module")
def untyped(corpus):
    """Labels with a name and a price, which do not say that their pages are products."""
    rows = [{key: row[key] for key in ("file", "shop", "fields")} for row in read_lines(corpus)[:24]]
    return write_labels(corpus.with_name("untyped.jsonl"), rows)


@pytest.mark.browser
def test_a_killed_training_goes_on_to_the_same_weights(untyped, tmp_path):
    command = ["train", untyped, "--field=name", "--field=price", "--out"]
    assert run(*command, tmp_path / "undisturbed").returncode == 0
    stages = partial((cache_folder() / "training").glob, "*/[!.]*")
    with subprocess.Popen([*COMMAND, *command, tmp_path / "killed"]) as process:
        wait_until(lambda: len(list(stages())) >= 3, seconds=120)
        process.kill()
    assert not (tmp_path / "killed" / "weights.safetensors").exists()
    assert run(*command, tmp_path / "killed").returncode == 0 and not list(stages())
    killed, undisturbed = ((tmp_path / name / "weights.safetensors").read_bytes() for name in ("killed", "undisturbed"))
    assert killed == undisturbed


def test_a_finished_stage_is_kept_only_for_the_same_inputs(tmp_path):
    def stage(inputs, result):
        return Checkpoints(tmp_path, inputs).next("Ranking", lambda: result)

    assert [stage("pages", 1), stage("pages", 2), stage("other pages", 3)] == [1, 1, 3]
    Checkpoints(tmp_path, "pages").remove()


def test_a_tree_of_another_parser_is_not_taken_from_the_cache(corpus, monkeypatch):
    pages = read_labels(corpus, corpus.parent)[:1]
    before, again = (render_pages(pages, View.PLAIN) for _ in range(2))
    monkeypatch.setattr("turbohtml.__version__", "99")
    monkeypatch.setattr(cache, "_maker", cache._maker.__wrapped__)
    assert before == again != render_pages(pages, View.PLAIN)


@pytest.mark.browser
def test_a_name_and_a_price_make_no_product(untyped, tmp_path):
    done = run("train", untyped, "--field=name", "--field=price", "--out", tmp_path)
    assert b"give --product" in done.stderr
    record = json.loads(run("extract", DEMO, "--model", tmp_path).stdout)
    assert (list(record["fields"]), record["page_type"], record["warnings"]) == (["name", "price"], None, [])


@pytest.mark.browser
def test_a_products_model_borrows_the_details(untyped, tmp_path):
    assert run("train", untyped, "--field=name", "--field=price", "--product", "--out", tmp_path).returncode == 0
    fields = json.loads(run("extract", DEMO, "--model", tmp_path).stdout)["fields"]
    assert (fields["sku"]["value"], fields["brand"]["value"], "cart" in fields) == ("FF-2041-GRN", "Tarn", False)


@pytest.mark.browser
def test_lists_and_long_text_under_any_names(tmp_path):
    renamed = {"description": ("story", "long_text"), "specifications": ("facts", None), "breadcrumbs": ("path", None)}
    rows = []
    for number, row in enumerate(row for row in generate(tmp_path, 90, details=True) if row["kind"] != "other"):
        labels = {
            new: (label := row["fields"][old]) and label | ({"type": kind} if kind else {})
            for old, (new, kind) in renamed.items()
        }
        rows.append(
            {"file": row["file"], "shop": row["shop"], "split": "test" if number >= 48 else "train", "fields": labels}
        )
    labels, model = write_labels(tmp_path / "labels.jsonl", rows), tmp_path / "model"
    done = run("train", labels, "--out", model)
    assert b"story (long_text), facts (list of pair), path (list of text)" in done.stderr
    scores = json.loads(run("eval", labels, "--split=test", "--model", model, "--json").stdout)
    assert all(scores[name]["f1"] > 0.6 for name in ("story", "facts", "path")), scores


@pytest.mark.browser
@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ({"members": ["Home", ["a", "b"]]}, "each of them a text"),
        ({"members": ["Home"], "type": "pair"}, "a name and its value"),
        ({"members": ["Home"], "containers": "/html"}, '"containers" must be a list'),
        ({"members": ["Nowhere on the page"]}, "No page shows any of the members"),
    ],
)
def test_a_wrong_label_of_a_list_says_why(tmp_path, label, cause):
    labels = write_labels(tmp_path / "labels.jsonl", [{"file": DEMO.name, "fields": {"path": label}}])
    done = run("train", labels, "--pages", DEMO.parent, "--out", tmp_path / "model")
    assert done.returncode == 2 and cause in done.stderr.decode()
