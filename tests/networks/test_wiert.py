import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import by_id, shop

from pagesight.page import WIERT_STYLES
from pagesight.papers.neural import tagging
from pagesight.papers.neural.model import build_network
from pagesight.papers.neural.tags import TAGS
from pagesight.papers.wiert import objectives
from pagesight.papers.wiert.network import COMPACT, PAPER
from pagesight.papers.wiert.objectives import UNKNOWN, Relation
from pagesight.papers.wiert.serialise import TokenType, serialise, tag_token
from pagesight.papers.wiert.styles import PROPERTIES, StyleEmbedding, style_values

PAGE = """<div id=card><h1 id=name>Blue   jug</h1><img id=photo width=9 height=9><p hidden>not shown</p>
<div id=wrapper><p id=line>now <b id=price>38</b></p></div></div>
<span id=gap></span><svg id=icon><path d="M0 0h9"/></svg>"""


def written(tree, **options):
    """The tokens spelt out, with whole words for word pieces."""
    words = []

    def tokenise(texts):
        return [[words.append(word) or len(words) - 1 for word in text.split()] for text in texts]

    tokens = serialise(tree, tokenise, **options)
    forms = {TokenType.START: "<{}>", TokenType.END: "</{}>", TokenType.SELF_CLOSING: "<{}/>"}
    spelt = [
        forms[kind].format(TAGS[token_id % len(TAGS)]) if kind else words[token_id]
        for kind, token_id in zip(tokens.types, tokens.ids, strict=True)
    ]
    return " ".join(spelt), tokens


def test_a_worked_serialisation(render):
    tree = render(PAGE)
    text, tokens = written(tree)
    assert text == (
        "<html> <body> <div> <h1> Blue jug </h1> <img/> <div> <p> now <b> 38 </b> </p> </div> </div>"
        " <span> </span> <svg> <path> </path> </svg> </body> </html>"
    )
    assert tokens.elements[3:7].tolist() == [by_id(tree, "name")] * 4  # text and end tokens take their element's style


def test_pruning_keeps_a_stand_in_for_every_element(render):
    tree = render(PAGE)
    text, tokens = written(tree, prune=True, text_limit=1)
    assert (
        text
        == "<html> <body> <div> <h1> Blue </h1> <img/> <p> now <b> 38 </b> </p> </div> <svg> </svg> </body> </html>"
    )
    assert tokens.merged[by_id(tree, "wrapper")] == by_id(tree, "line")
    assert tokens.merged[by_id(tree, "icon") + 1] == by_id(tree, "icon")


def test_pruning_keeps_a_line_through_the_text(render):
    tree = render('<p>Was <span style="text-decoration: line-through"><span id=old>$50</span></span> <b id=now>$38')
    column = [css_property.style for css_property in PROPERTIES].index("text-decoration-line")
    lines = style_values(tree, passes_strike_down=True)[:, column]
    assert by_id(tree, "old") in written(tree, prune=True)[1].elements
    assert lines[by_id(tree, "old")] == PROPERTIES[column].place("line-through") != lines[by_id(tree, "now")]


FRAGMENTS = st.recursive(
    st.sampled_from(["text ", "<img>", "<br>", "<i hidden>x</i>"]),
    lambda inner: st.builds(
        "<{0}>{1}</{0}>".format,
        st.sampled_from(["div", "span", "b", "x-y", "svg"]),
        st.lists(inner, max_size=3).map("".join),
    ),
    max_leaves=12,
)


@given(FRAGMENTS, st.booleans())
def test_tags_always_nest(render, html, prune):
    tree = render(f"<body>{html}")
    _, tokens = written(tree, prune=prune)
    stack, seen = [], []
    for kind, element in zip(tokens.types, tokens.elements.tolist(), strict=True):
        if kind in (TokenType.START, TokenType.SELF_CLOSING):
            seen.append(element)
            stack += [element] * int(kind == TokenType.START)
        else:
            assert element == (stack.pop() if kind == TokenType.END else stack[-1])
    assert not stack
    assert {tokens.merged.get(node, node) for node in np.flatnonzero(tree.displayed & tree.is_element)} == set(seen)


@given(st.integers(0, 300), st.integers(1, 50), st.integers(0, 49))
def test_segments_are_adjacent_disjoint_and_within_the_limit(length, size, first):
    found = tagging.segments(length, size, first % size)
    assert [place for start, stop in found for place in range(start, stop)] == list(range(length))
    assert all(0 < stop - start <= size for start, stop in found)


@given(st.lists(st.integers(0, 299), max_size=4), st.integers(1, 400), st.integers(0, 3), st.integers(0, 99))
def test_sampling_never_drops_a_label(labelled, size, negatives, seed):
    found = tagging.sample_segments(labelled, 300, size, negatives, np.random.default_rng(seed))
    assert all(any(start <= place < stop for start, stop in found) for place in labelled)
    assert sum(not any(start <= place < stop for place in labelled) for start, stop in found) <= negatives


def test_rinp_labels_on_a_known_tree(render):
    tree = render(PAGE)
    nodes = np.array([by_id(tree, name) for name in ("card", "name", "wrapper", "line", "price", "gap")])
    targets = [[by_id(tree, "line")], [by_id(tree, "price"), by_id(tree, "wrapper")], [], None]
    itself, above, below, other = Relation
    assert objectives.relation_labels(tree, nodes, targets).T.tolist() == [
        [above, other, above, itself, below, other],
        [above, other, itself, above, itself, other],
        [other] * 6,
        [UNKNOWN] * 6,
    ]


def test_int_merges_an_unknown_field_into_none():
    allowed = tagging.allowed_classes(np.array([5, 6, 7]), [[5, 7], None])
    assert allowed.tolist() == [[True, False, False], [False, True, True], [True, False, False]]
    logits = torch.tensor([[0.5, 0.2, 0.3], [0.1, 0.3, 0.6], [0.25, 0.25, 0.5]]).log().requires_grad_()
    assert tagging.tagging_loss(logits, torch.from_numpy(allowed)).item() == pytest.approx(-math.log(0.5 * 0.9 * 0.25))
    nothing_known = torch.from_numpy(tagging.allowed_classes(np.array([5, 6, 7]), [None, None]))
    assert tagging.tagging_loss(logits, nothing_known).item() == pytest.approx(0, abs=1e-6)


def test_rinp_and_ttc_against_worked_values():
    logits = torch.tensor([[0.1, 0.2, 0.3, 0.4, 0.7, 0.1, 0.1, 0.1], [0.25] * 4 + [0.1, 0.1, 0.2, 0.6]]).log()
    labels = torch.tensor([[1, 0], [UNKNOWN, 3]])
    assert objectives.rinp_loss(logits, labels).item() == pytest.approx(-math.log(0.2 * 0.7 * 0.6))
    assert objectives.ttc_loss(logits[:, :4], torch.tensor([3, 0])).item() == pytest.approx(-math.log(0.4 * 0.25))


def network_and_batch(render, encoder, preset=COMPACT, **changes):
    tree = render(shop())
    network = build_network("wiert", replace(preset, encoder=encoder, dropout=0, **changes), ["name", "price"])
    page = network.encode(tree, [tree.find("h1"), None])
    return network, page, network.collate([(page, (0, len(page["types"])))])


def test_the_whole_loss_with_heads_that_know_nothing(render, tiny_encoders):
    network, page, batch = network_and_batch(render, tiny_encoders["Bert"])
    for head in (network.int_head, network.rinp_head, network.ttc_head):
        for parameter in head.parameters():
            parameter.data.zero_()
    elements, tokens = len(page["nodes"]), len(page["types"])
    int_loss = math.log(3) + (elements - 1) * math.log(3 / 2)  # the price is unknown
    expected = int_loss + 0.2 * elements * math.log(4) + 0.1 * tokens * math.log(4)
    assert network(batch)["loss"].item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("off", ["int", "rinp", "ttc"])
def test_each_objective_can_be_switched_off(render, tiny_encoders, off):
    network, _, batch = network_and_batch(render, tiny_encoders["Bert"], **{f"{off}_weight": 0})
    network(batch)["loss"].backward()
    learning = {name for name in ("int", "rinp", "ttc") if getattr(network, f"{name}_head")[0].weight.grad is not None}
    assert learning == {"int", "rinp", "ttc"} - {off}


@pytest.mark.parametrize("styles", [True, False])
def test_styles_are_concatenated_after_the_encoder(render, tiny_encoders, styles):
    network, _, batch = network_and_batch(render, tiny_encoders["Bert"], styles=styles)
    before, after = network.represent(batch), network.represent(batch | {"styles": 0 * batch["styles"]})
    assert before.shape[-1] == 32 + styles * 8 * 31
    assert torch.equal(before[..., :32], after[..., :32])
    assert torch.equal(before, after) != styles


def test_table_1s_styles_as_values_intervals_and_channels(render):
    assert list(dict.fromkeys(css_property.style for css_property in PROPERTIES)) == list(WIERT_STYLES)
    assert len(PROPERTIES) == 19 + 3 * 4
    looks = [
        "font-size:17px",
        "font-size:18px",
        "font-size:18.5px",
        "font-size:17px;background:#f000",
        "font-size:17px;font-style:italic",
    ]
    tree = render("".join(f'<p style="{look}">x' for look in looks))
    first, *others = style_values(tree)[tree.find("p")]
    differing = [[PROPERTIES[column].style for column in np.flatnonzero(other != first)] for other in others]
    assert differing == [[], ["font-size"], ["background-color"], ["font-style"]]
    embedding = StyleEmbedding(2)
    highest = torch.tensor([css_property.size - 1 for css_property in PROPERTIES])
    assert (embedding.starts + highest + 1).tolist() == [
        *embedding.starts[1:].tolist(),
        embedding.tables.num_embeddings,
    ]


def test_tag_tokens_start_as_the_words_of_their_names(render, tiny_encoders):
    network, _, _ = network_and_batch(render, tiny_encoders["Bert"])
    words, vocabulary = network.pretrained.words.weight, network.pretrained.tokenizer.get_vocab()
    for kind in (TokenType.START, TokenType.END, TokenType.SELF_CLOSING):
        assert torch.allclose(
            network.tags.weight[tag_token("h1", kind)], (words[vocabulary["h"]] + words[vocabulary["##1"]]) / 2
        )


def test_the_paper_preset_has_the_papers_settings():
    schedule = (PAPER.first_stage_epochs, PAPER.epochs, PAPER.batch, PAPER.learning_rate, PAPER.decay, PAPER.anneal)
    assert schedule == (2, 30, 16, 5e-5, 0.85, False)
    assert (PAPER.segment, PAPER.prune, PAPER.text_limit, PAPER.negatives, PAPER.hints) == (4096, False, 0, -1, False)


def test_bigbird_keeps_its_block_sparse_attention_on_a_short_page(render, tiny_encoders):
    network, page, batch = network_and_batch(render, tiny_encoders["BigBird"], PAPER)
    network.train()(batch)["loss"].backward()
    attention = network.encoder.encoder.layer[0].attention.self
    assert len(page["types"]) < batch["types"].shape[1] == 4096
    assert type(attention).__name__ == "BigBirdBlockSparseAttention"
    assert attention.query.weight.grad.abs().sum() > 0 and network.pretrained.words.weight.grad.abs().sum() > 0
