import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import safetensors.torch
import torch
from support import (
    COMMAND,
    DEMO,
    assert_a_stuck_worker_is_ended,
    invoke,
    read_lines,
    run,
    shipped,
    shop,
    values,
    wait_until,
)

from pagesight import Extractor, PagesightError
from pagesight.models import BOOSTED
from pagesight.models.store import load_model
from pagesight.page import RenderTree
from pagesight.papers.architectures import ARCHITECTURES, TAGGERS
from pagesight.papers.baselines.graphs import neighbour_mean
from pagesight.papers.experiments.outcomes import outcome
from pagesight.papers.neural.model import build_network
from pagesight.papers.neural.page_decision import page_probability, signs
from pagesight.papers.training.recipe import Recipe, train
from pagesight.papers.training.validation import Outcome, hold_out, summarise
from pagesight.ranking.candidates import Candidate
from pagesight.training.datasets.cache import View
from pagesight.training.datasets.labels import read_labels
from pagesight.training.examples import check_examples, make_examples

FIELDS = {"name": "text", "price": "money"}


@pytest.fixture(scope="module")
def examples(corpus):
    return make_examples(read_labels(corpus, corpus.parent, ["train"]))


@pytest.fixture
def few(examples):
    """Three product pages, with themselves as the validation pages."""
    learn = examples[:3]
    return [*learn, *(replace(example, page=replace(example.page, shop="copies", split="dev")) for example in learn)]


def fit(arch, examples, folder, encoder, preset="compact", **changes):
    fields = {name: kind for name, kind in check_examples(examples).items() if name in FIELDS}
    return train(Recipe(arch, preset, {"encoder": encoder, "precision": "no", **changes}), examples, fields, folder)


def weights(folder):
    return safetensors.torch.load_file(folder / "weights.safetensors")


@pytest.mark.parametrize("arch", [name for name in ARCHITECTURES if name != BOOSTED])
def test_each_network_overfits_a_few_pages_and_is_the_same_once_loaded(arch, few, tiny_encoders, tmp_path):
    changes = {"epochs": 50, "patience": 0, "batch": 1, "learning_rate": 3e-3, "new_rate_factor": 1, "decay": 1}
    changes |= {"first_stage_epochs": 40, "epochs": 15} if arch == "freedom-ext" else {}
    changes |= {"epochs": 6, "visits": 8} if arch in TAGGERS else {}
    model = fit(arch, few, tmp_path, tiny_encoders["Bert"], **changes)
    loaded = load_model(tmp_path)
    assert loaded.card == model.card
    for example in few[:3]:
        assert outcome(loaded, example.page, example.tree())["accuracy"] == {"name": True, "price": True}
        assert loaded.predict(example.tree()) == model.predict(example.tree())
    assert loaded.predict(RenderTree.empty()).candidates == {"name": [], "price": []}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["metrics.jsonl", "model.json", "weights.safetensors"]


@pytest.mark.parametrize(("arch", "encoder"), [("wiert", "BigBird"), ("markuplm", "MarkupLM")])
def test_a_paper_preset_trains_and_its_folder_holds_the_whole_encoder(arch, encoder, few, tiny_encoders, tmp_path):
    source = shutil.copytree(tiny_encoders[encoder], tmp_path / "source")
    model = fit(arch, few, tmp_path / "model", source, "paper", epochs=1, batch=2, first_stage_epochs=1)
    shutil.rmtree(source)
    assert load_model(tmp_path / "model").predict(few[0].tree()) == model.predict(few[0].tree())


@pytest.mark.parametrize("arch", ["wiert", "moeef"])
def test_the_assisted_preset_takes_its_steps_and_is_the_same_once_loaded(arch, few, tiny_encoders, tmp_path):
    model = fit(arch, few, tmp_path, tiny_encoders["Bert"], "assisted", steps=7, batch=2)
    assert sum(epoch["steps"] for epoch in read_lines(tmp_path / "metrics.jsonl")) == 7
    assert model.card.settings["training"]["ended_by"] == "steps"
    assert load_model(tmp_path).predict(few[0].tree()) == model.predict(few[0].tree())


def test_a_network_that_overruns_its_time_is_ended(few, tiny_encoders, tmp_path):
    fit("wiert", few, tmp_path, tiny_encoders["Bert"], steps=1)
    assert_a_stuck_worker_is_ended(tmp_path)


def test_the_decision_about_a_page_is_learnt_from_its_best_scores():
    def page_signs(score):
        return signs({"price": [Candidate(node=0, score=score)]})

    outcomes = [Outcome({}, None, page_signs(score), score > 0.5) for score in (0.02, 0.1, 0.8, 0.95) * 6]
    weights = summarise(outcomes, [])["page_decision"]
    assert page_probability(weights, page_signs(0.05)) < 0.5 < page_probability(weights, page_signs(0.9))
    assert not summarise(outcomes[:8], [])["page_decision"]


@pytest.mark.parametrize(("right_scores", "threshold"), [((0.9, 0.6), 0.1), ((0.9, 0.02), 0.01), ((0.9, 0.002), 0.001)])
def test_a_low_threshold_is_taken_only_where_it_gains_a_page(right_scores, threshold):
    outcomes = [Outcome({"price": (score, True, True)}, None, signs({}), True) for score in right_scores]
    assert summarise(outcomes, ["price"])["thresholds"] == {"price": threshold}


def test_the_papers_schedule(few, tiny_encoders, tmp_path, monkeypatch):
    from pagesight.papers.training.loop import _Run

    encoders, validate = [], _Run._validate

    def record(self, losses):
        encoders.append(self.network.encoder.encoder.layer[0].output.dense.weight.clone())
        validate(self, losses)

    monkeypatch.setattr(_Run, "_validate", record)
    model = fit("wiert", few, tmp_path, tiny_encoders["Bert"], "paper", segment=256, epochs=3, batch=4)
    log = read_lines(tmp_path / "metrics.jsonl")
    assert [entry["stage"] for entry in log] == [1, 1, 2, 2, 2]
    assert [entry["learning_rate"] for entry in log] == pytest.approx([5e-5 * 0.85**epoch for epoch in (0, 1, 0, 1, 2)])
    pretrained = safetensors.torch.load_file(f"{tiny_encoders['Bert']}/model.safetensors")[
        "encoder.layer.0.output.dense.weight"
    ]
    assert [torch.equal(encoder, pretrained) for encoder in encoders] == [True, True, False, False, False]
    assert model.card.scores["validation"]["mean"] == max(entry["validation"]["mean"] for entry in log[2:])


def test_the_best_epoch_is_kept_not_the_last(few, tiny_encoders, tmp_path, monkeypatch):
    fit("gcn-gru", few, tmp_path / "short", tiny_encoders["Bert"], epochs=2, patience=0)
    means = iter([0.2, 0.9, 0.3, 0.4])
    summary = "pagesight.papers.training.validation.summarise"
    monkeypatch.setattr(summary, lambda *_: {"thresholds": dict.fromkeys(FIELDS, 0.1), "scores": {"mean": next(means)}})
    model = fit("gcn-gru", few, tmp_path / "long", tiny_encoders["Bert"], patience=2)
    assert model.card.settings["training"].items() >= {"epochs": 4, "best_epoch": 2, "ended_by": "patience"}.items()
    torch.testing.assert_close(weights(tmp_path / "long"), weights(tmp_path / "short"))


def test_mixed_precision_learns_within_a_time_limit(few, tiny_encoders, tmp_path):
    model = fit("wiert", few, tmp_path, tiny_encoders["Bert"], precision="bf16", batch=2, epochs=3, learning_rate=3e-3)
    first, *_, last = read_lines(tmp_path / "metrics.jsonl")
    assert last["loss"] < first["loss"] and all(weight.dtype != torch.bfloat16 for weight in weights(tmp_path).values())
    model = fit("wiert", few, tmp_path, tiny_encoders["Bert"], epochs=10**6, minutes=0.002)
    assert model.card.settings["training"]["ended_by"] == "minutes"


def test_a_diverged_training_saves_no_model(few, tiny_encoders, tmp_path):
    with pytest.raises(PagesightError, match="diverged"):
        fit("base", few, tmp_path, tiny_encoders["Bert"], epochs=1, batch=1, learning_rate=1e6)
    assert not list(tmp_path.iterdir())


def test_a_network_without_a_browser_warns_unless_it_has_seen_such_pages(few, tiny_encoders, tmp_path, caplog):
    plain = [*few, replace(few[0], view=View.PLAIN, is_copy=True)]
    for name, examples in (("drawn", few), ("plain", plain)):
        fit("base", examples, tmp_path / name, tiny_encoders["Bert"], epochs=1)
        Extractor(tmp_path / name, browser=False).close()
    [warning] = [record.message for record in caplog.records if record.name == "pagesight"]
    assert "drawn@1 has only seen pages in a browser" in warning


def test_a_tenth_of_the_shops_is_held_out(examples):
    learn, held = hold_out(examples[:30], seed=0)
    assert (len(learn), len(held)) == (27, 3)
    assert not {example.page.shop for example in learn} & {example.page.shop for example in held}


@pytest.fixture(scope="module")
def arguments(corpus, examples, tiny_encoders):
    changes = {"encoder": tiny_encoders["Bert"], "precision": "no", "epochs": 4, "batch": 8, "dropout": 0.1}
    return ["train", str(corpus), "--arch", "wiert", *(f"--set={name}={value}" for name, value in changes.items())]


@pytest.fixture(scope="module")
def undisturbed(arguments, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    invoke(*arguments, "--set=accumulation=2", "--out", folder)
    return weights(folder)


def test_a_killed_run_resumes_to_the_same_weights(arguments, undisturbed, tmp_path):
    command = [*arguments, "--set=accumulation=2", "--out", str(tmp_path)]
    with subprocess.Popen([*COMMAND, *command]) as training:
        wait_until((tmp_path / "metrics.jsonl").exists, 120)
        training.kill()
    assert not (tmp_path / "model.json").exists()
    first_epoch = read_lines(tmp_path / "metrics.jsonl")[0]
    with pytest.raises(PagesightError, match="other settings"):
        invoke(*command, "--seed=1")
    invoke(*command)
    assert read_lines(tmp_path / "metrics.jsonl")[0] == first_epoch  # with its time, so it was not run again
    torch.testing.assert_close(weights(tmp_path), undisturbed)


def test_two_processes_learn_what_one_does_with_accumulation(arguments, undisturbed, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [*launcher, "-m", "pagesight", *arguments, "--out", tmp_path], capture_output=True, env=environment, timeout=300
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count(b"Saved the model") == 1
    torch.testing.assert_close(weights(tmp_path), undisturbed, atol=2e-4, rtol=0)


def test_neighbours_are_the_parent_and_the_children():
    h, parents = torch.tensor([[1.0], [10.0], [100.0], [1000.0], [7.0]]), torch.tensor([-1, 0, 1, 0, -1])
    assert neighbour_mean(h, parents).flatten().tolist() == [505, 50.5, 10, 1, 0]


def test_the_tree_lstm_against_its_recursive_definition(tiny_encoders):
    settings = Recipe("lstm-bu", changes={"encoder": tiny_encoders["Bert"], "width": 4}).settings()
    network, parents, x = build_network("lstm-bu", settings, ["name"]), [-1, 0, 1, 1, 0, -1, 5], torch.randn(7, 4)

    def state(node):
        children = [state(child) for child, parent in enumerate(parents) if parent == node]
        gates, forget = network.from_input(x[node]).split([12, 4])
        i, o, u = (gates + network.from_children(sum((h for h, _ in children), torch.zeros(4)))).chunk(3)
        c = i.sigmoid() * u.tanh() + sum((forget + network.forget(h)).sigmoid() * c for h, c in children)
        return o.sigmoid() * c.tanh(), c

    torch.testing.assert_close(
        network.embed(x, torch.tensor(parents)), torch.stack([state(node)[0] for node in range(7)])
    )


def test_a_table_is_written_and_not_run_twice(corpus, examples, tiny_encoders, tmp_path):
    command = [
        "table",
        "wiert-4",
        corpus,
        "--out",
        tmp_path,
        f"--set=encoder={tiny_encoders['Bert']}",
        "--set=epochs=1",
        "--set=precision=no",
    ]
    with pytest.raises(PagesightError, match=r"folder \./absent does not exist"):
        invoke(*command, "--set=encoder=./absent")
    invoke(*command, "--row=wiert")
    trained = (tmp_path / "wiert" / "weights.safetensors").stat().st_mtime_ns
    printed = invoke(*command)
    assert (tmp_path / "wiert" / "weights.safetensors").stat().st_mtime_ns == trained
    assert printed.strip() == (tmp_path / "wiert-4.md").read_text().strip()
    assert "| without RINP † |" in printed
    rows = json.loads((tmp_path / "wiert-4.json").read_text())["rows"]
    assert [row["paper"] for row in rows] == [0.826, 0.819, 0.813, 0.819]
    for figures in (row["exact"] for row in rows):
        of_fields = [figures[name]["value"] for name in ("name", "price", "image", "add_to_cart", "cart")]
        assert figures["mean"]["value"] == pytest.approx(sum(of_fields) / 5, abs=1e-3)


def test_an_encoder_that_cannot_be_downloaded_is_named(tmp_path):
    done = run("extract", DEMO, "--model", "wiert", env=os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"})
    assert done.returncode == 2
    assert b"hf download sentence-transformers/" in done.stderr and b"Traceback" not in done.stderr


def test_the_shipped_wiert():
    with shipped(lambda: Extractor("wiert", markup=False)) as extractor:
        result = extractor.extract(shop().encode())
    expected = {"name": "Walnut Salad Bowl", "price": "46.00", "add_to_cart": "Add to cart", "cart": "Cart"}
    assert values(result).items() >= expected.items()
    assert (result.model, result.page_type) == ("wiert@2", "product")


@pytest.mark.parametrize("name", ["wiert", "moeef"])
def test_a_shipped_network_needs_no_browser_and_finds_no_product_in_an_article(name, caplog):
    article = """<title>Oiling wood - Oakum</title><h1>How to oil a wooden bowl</h1>
    <p>Rub the oil in with a cloth, and leave it overnight. A bottle costs about $12.00 and lasts for years.</p>"""
    with shipped(lambda: Extractor(name, browser=False, markup=False)) as extractor:
        product, other = extractor.extract(shop().encode()), extractor.extract(article.encode())
    assert values(product).items() >= {"name": "Walnut Salad Bowl", "price": "46.00", "image": "/bowl.jpg"}.items()
    assert (other.page_type, values(other)["name"], values(other)["price"]) == ("other", None, None)
    assert "only seen pages in a browser" not in caplog.text


def test_asking_a_network_for_items_gets_a_warning():
    shipped(lambda: load_model("wiert"))
    assert b"does not recognise listings" in run("extract", DEMO, "--model", "wiert", "--no-browser", "--items").stderr
