import json
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import by_id, invoke, read_lines, run, shipped, shop, values

from pagesight import Extractor, PagesightError
from pagesight.models.protocol import ModelCard
from pagesight.page.address import xpath
from pagesight.papers.baselines.w2ner import decode, relations
from pagesight.papers.experiments.entity_scores import tally_page
from pagesight.papers.experiments.llm import Endpoint, parse_reply
from pagesight.papers.moeef import experts
from pagesight.papers.neural.model import NeuralModel, build_network
from pagesight.papers.training.recipe import Recipe
from pagesight.reading.answers import answer
from pagesight.training.datasets.hypertext import FEATURES, GROUPS, Hypertext
from pagesight.training.datasets.labels import LabelledPage, Truth
from pagesight.values import FieldType

KINDS = {"name": FieldType.TEXT, "price": FieldType.MONEY, "image": FieldType.IMAGE}


@pytest.fixture
def build(tiny_encoders):
    def network(arch="moeef", **changes):
        torch.manual_seed(0)
        settings = Recipe(arch, changes={"encoder": tiny_encoders["Bert"], **changes}).settings()
        return build_network(arch, settings, list(KINDS)).eval()

    return network


@pytest.fixture(scope="module")
def text(render):
    return Hypertext.of(render(shop()))


def batch_of(network, text, entities=([(3, 5)], [], None)):
    page = network.encode_text(text, entities)
    return network.collate([(page, (0, 20)), (page, (20, 33))])


def test_the_router_sums_to_one_and_the_vote_is_equation_3(build, text):
    network = build()
    batch = batch_of(network, text)
    vote = network.vote(batch)
    alpha, p = vote.router.exp(), vote.experts.exp()
    assert alpha.shape == (3, 18, batch["first"].sum())
    torch.testing.assert_close(alpha.sum(dim=1), torch.ones_like(alpha[:, 0]))
    by_hand = sum(alpha[:, expert, :, None] * p[:, expert] for expert in range(18))
    torch.testing.assert_close(vote.final.exp(), by_hand)
    torch.testing.assert_close(network.probabilities(batch), by_hand[..., 1].T)


def test_each_expert_sees_its_own_modality_through_its_own_projector():
    mixture, h = experts.Mixture(8, 3, 2, 2, projector=4, hidden=4), torch.randn(3, 5, 8)
    before = mixture(h)
    changed = lambda after: (after.experts != before.experts).any(dim=(0, 2, 3)).tolist()  # noqa: E731
    assert before.projected.shape == (3, 2, 5, 8)
    assert changed(mixture(h * torch.tensor([1, 2, 1])[:, None, None])) == [False, False, True, True, False, False]
    with torch.no_grad():
        mixture.projectors[0].weight[2, 0] += 1
    assert changed(mixture(h)) == [False, False, False, False, True, False]


def test_the_three_inputs(build, text):
    network = build()
    batch, modalities = batch_of(network, text), network.modalities
    before = network.represent(batch, modalities)
    for name, expected in (("ids", [True, True, False]), ("buckets", [False, True, True])):
        after = network.represent(batch | {name: torch.zeros_like(batch[name])}, modalities)
        assert (after != before).any(dim=(1, 2, 3)).tolist() == expected


@pytest.mark.parametrize("group", GROUPS)
def test_the_hypertext_embedding_sums_the_groups_that_are_left(build, group):
    embedding = build(features=",".join(GROUPS.keys() - {group})).hypertext
    values = torch.ones(1, 1, 20, dtype=torch.long)
    rows = [embedding.starts[place] + 1 for place, name in enumerate(FEATURES) if name not in GROUPS[group]]
    torch.testing.assert_close(embedding(values)[0, 0], sum(embedding.tables[row] for row in rows))


def test_the_losses_against_values_worked_out_by_hand():
    p = torch.tensor([[0.9, 0.2, 0.5], [0.6, 0.4, 0.5]])  # two experts, three tokens
    alpha = torch.tensor([[0.75, 0.5, 1], [0.25, 0.5, 0]])
    projected = torch.tensor([[[[2.0, 0], [1, 0], [1, 0]], [[0, 3], [1, 1], [-1, 0]]]])
    vote = experts.Vote(projected, torch.stack([1 - p, p], dim=-1).log()[None], alpha.log()[None])
    labels, windows = torch.tensor([[1, 0, -1]]), torch.ones(3, 1)
    assert experts.expert_loss(vote, labels) == pytest.approx(-math.log(0.9 * 0.8 * 0.6 * 0.6) / 2)
    assert experts.final_loss(vote, labels) == pytest.approx(-math.log(0.825 * 0.7))
    assert experts.orthogonal_loss(vote, windows) == pytest.approx(math.sqrt(0 + 2 * 0.5 + 2 * 1))
    assert experts.balance_loss(vote, windows) == pytest.approx((0.75 / 1.5) ** 2)


def test_the_total_loss(build, text):
    network = build()
    terms = network(batch_of(network, text))
    assert terms.keys() == {"expert", "final", "loss"}
    torch.testing.assert_close(terms["loss"], 0.8 * terms["expert"] + 0.2 * terms["final"])
    network = build(orthogonal_weight=1, balance_weight=0.5)
    more = network(batch_of(network, text))
    torch.testing.assert_close(more["loss"], terms["loss"] + more["orthogonal"] + 0.5 * more["balance"])
    assert network(batch_of(network, text, [None] * 3))["expert"] == 0


@pytest.mark.parametrize("prune", [False, True])
def test_a_span_across_a_windows_edge(build, render, monkeypatch, prune):
    name = " ".join("defghijklmnopqrstuvw")
    tree = render(f"<p>a b c</p><h1>{name}</h1><p>$<b>9</b>.50</p>")
    network = build(window=5, prune=prune)
    page = network.encode_text(Hypertext.of(tree), [[(3, 23)], [(23, 26)], []])
    monkeypatch.setattr(network, "probabilities", lambda batch: batch["labels"][batch["first"]].float())
    card = ModelCard("oracle", "moeef", KINDS, dict.fromkeys(KINDS, 0.5))
    prediction = NeuralModel(card, network).predict_encoded(tree, page)
    assert prediction.entities == {"name": [(3, 23)], "price": [(23, 26)], "image": []}
    found = answer(tree, card, prediction).fields
    assert (found["name"].value, found["name"].xpath) == (name, "/html[1]/body[1]/h1[1]")
    assert (str(found["price"].value), found["image"]) == ("9.50", None)


def test_pruning_keeps_the_ends_of_a_menu(build, render):
    text = Hypertext.of(
        render("a" + "".join(f"<li><a href=/>{n}</a>" for n in range(60)) + "<h1><a href=/>jug</a></h1>")
    )
    page = build().encode_text(text, [None] * 3)
    assert [text.tokens[row] for row in page["rows"][page["first"]]] == [
        "a",
        *map(str, (*range(8), *range(52, 60))),
        "jug",
    ]


def test_w2ner_relations_and_their_decoding():
    labels = torch.tensor([0, 1, 1, 1, 0, 1])[None, :, None]
    grid = relations(labels)
    cells = {tuple(place): grid[0, *place, 0].item() for place in grid[0, :, :, 0].nonzero().tolist()}
    assert cells == {(1, 2): 1, (2, 3): 1, (3, 1): 2, (5, 5): 2}
    probabilities, present = torch.nn.functional.one_hot(grid, 3).float(), torch.ones(1, 6, dtype=torch.bool)
    assert decode(probabilities, present).flatten().tolist() == [0, 1, 1, 1, 0, 1]
    probabilities[0, 2, 3, 0, 1] = 0.25
    assert decode(probabilities, present).flatten().tolist() == [0, 0.25, 0.25, 0.25, 0, 1]


def test_tallies_by_token_and_by_span(render, tmp_path):
    tree = render("<p>a b</p><h1 id=name>c d e</h1>")
    page = LabelledPage(tmp_path, {"name": Truth((xpath(tree, by_id(tree, "name")),)), "price": None}, "oakum")
    assert tally_page(page, tree, {"name": [(0, 1), (3, 5)], "price": [(0, 2)], "image": [(0, 1)]}, KINDS) == {
        "token": {"name": [2, 3, 3], "price": [0, 2, 0]},
        "span": {"name": [0, 2, 1], "price": [0, 1, 0]},
    }


@pytest.mark.parametrize("changes", [{"modalities": "sound"}, {"modalities": ""}, {"features": "x"}, {"window": 513}])
def test_a_wrong_setting_is_named(build, changes):
    with pytest.raises(PagesightError, match=next(iter(changes))):
        build(**changes)


def test_the_paper_preset_takes_two_steps_on_the_real_encoder(text):
    settings = Recipe("moeef", "paper").settings()
    assert (settings.window, settings.batch, settings.epochs, settings.learning_rate) == (512, 96, 5, 1e-5)
    network = shipped(lambda: build_network("moeef", replace(settings, dropout=0), list(KINDS)))
    name = text.tokens.index("Walnut")
    page = network.encode_text(text, [[(name, name + 3)], [], []])
    batch, optimizer = (
        network.collate([(page, (0, len(page["ids"])))]),
        torch.optim.AdamW(network.parameters(), 1e-5, fused=True),
    )
    losses = []
    for _ in range(2):
        (loss := network(batch)["loss"]).backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    assert len(network.encoder.encoder.layer) == 12 and losses[1] < losses[0]


def test_a_table_and_the_figures(corpus, tiny_encoders, tmp_path):
    settings = (f"encoder={tiny_encoders['Bert']}", "epochs=1", "visits=1", "precision=no")
    changes = [f"--set={setting}" for setting in settings]
    printed = invoke("table", "moeef-1", corpus, "--out", tmp_path, "--row=moeef", "--row=base-t", *changes)
    moeef, base = json.loads((tmp_path / "moeef-1.json").read_text())["rows"]
    assert list(moeef["span"]["fields"]) == ["name", "price", "image"]
    assert base["token"]["difference"]["value"] == pytest.approx(
        base["token"]["f1"]["value"] - moeef["token"]["f1"]["value"], abs=2e-4
    )
    assert "| Base(T) †: price |" in printed
    [epoch] = read_lines(tmp_path / "base-t" / "metrics.jsonl")
    assert f"| Base(T) † | {epoch['steps']} |" in printed

    invoke("figures", corpus, "--model", tmp_path / "moeef", "--out", tmp_path)
    router = json.loads((tmp_path / "router.json").read_text())
    assert np.sum(list(router["fields"]["price"]["weights"].values()), axis=1) == pytest.approx(1, abs=0.01)
    assert all((tmp_path / name).read_bytes().startswith(b"\x89PNG") for name in ("router.png", "experts.png"))


@pytest.mark.parametrize("reply", ["", "(1, 2)", "[(2, 1)]", "[(1, 10)]", "[(1, 2)", "Sure: [(1, 2)]", "[(-1, 2)]"])
def test_a_malformed_reply(reply):
    assert parse_reply(reply, 10) is None


def test_the_llm_baseline_scores_replies_and_keeps_them(site, tmp_path):
    (tmp_path / "a.html").write_text("<h1>Stone Jug</h1><p>$5</p><img src=a.jpg>")
    fields = {
        name: {"xpaths": [f"/html/body/{tag}"]} for name, tag in (("name", "h1"), ("price", "p"), ("image", "img"))
    }
    (tmp_path / "labels.jsonl").write_text(json.dumps({"file": "a.html", "split": "test", "fields": fields}))

    def complete(body):
        prompt = json.loads(body)["messages"][0]["content"]
        reply = "[(0, 1)]" if "font_size" in prompt else "[(0, 0)]" if "product's name" in prompt else "No idea."
        return json.dumps({"choices": [{"message": {"content": reply}}]})

    site.add("/v1/chat/completions", complete)
    command = ["llm-baseline", tmp_path / "labels.jsonl", "--llm", "mock", "--out", tmp_path]
    done = run(*command, "--endpoint", f"{site.url}/wrong")
    assert done.returncode == 2 and b"labels.jsonl:1, with T: " in done.stderr and b"HTTP 404" in done.stderr
    with pytest.raises(PagesightError, match="no page in fr, only in: undeclared"):
        invoke(*command, "--endpoint", f"{site.url}/v1", "--language=fr")
    assert invoke(*command, "--endpoint", f"{site.url}/v1") == invoke(*command, "--endpoint", f"{site.url}/v1")
    assert site.requests.count("/v1/chat/completions") == 6
    plain, with_features = (row["fields"] for row in json.loads((tmp_path / "moeef-3.json").read_text())["rows"])
    assert plain["name"]["token"] == {"precision": 1, "recall": 0.5, "f1": 0.6667}
    assert (plain["price"]["malformed"], plain["price"]["token"]["recall"]) == (1, 0)
    assert (plain["name"]["span"]["f1"], with_features["name"]["span"]["f1"]) == (0, 1)

    invoke(*command, "--endpoint", f"{site.url}/v1", "--feature-window=2")
    assert site.requests.count("/v1/chat/completions") == 6 + 2 * 3


def test_a_rate_limit_is_waited_out_and_a_refusal_is_reported_without_the_key(site, tmp_path):
    endpoint = Endpoint(site.url, "mock", "key-0123", 9, 5, tmp_path)
    reply = json.dumps({"choices": [{"message": {"content": "[]"}}]})
    site.add("/chat/completions", status=429, headers={"Retry-After": 1}, then=reply)
    assert endpoint.ask("a") == "[]"
    first, second = site.times_of("/chat/completions")
    assert second - first >= 1

    site.add("/chat/completions", "key-0123 may not send so much", status=400)
    with pytest.raises(PagesightError, match=r"HTTP 400: \.\.\. may not"):
        endpoint.ask("b")
    assert len(site.requests) == 3


def test_a_reply_in_parts_is_joined_and_one_cut_off_before_its_answer_is_not_kept(site, tmp_path):
    def reply(content, reason):
        return json.dumps({"choices": [{"message": {"content": content}, "finish_reason": reason}]})

    endpoint, parts = Endpoint(site.url, "mock", None, 9, 5, tmp_path), [{"text": "[(1,"}, {"text": " 2)]"}]
    site.add("/chat/completions", reply(None, "length"), then=reply(parts, "stop"))
    with pytest.raises(PagesightError, match="Raise --max-tokens"):
        endpoint.ask("a")
    assert endpoint.ask("a") == "[(1, 2)]"


def test_the_shipped_moeef():
    with shipped(lambda: Extractor("moeef", markup=False)) as extractor:
        result, blank = extractor.extract(shop().encode()), extractor.extract(b"<div><div></div></div>")
    expected = {"name": "Walnut Salad Bowl", "price": "46.00", "currency": "USD", "image": "/bowl.jpg"}
    assert values(result).items() >= expected.items()
    assert set(values(blank).values()) == {None}
