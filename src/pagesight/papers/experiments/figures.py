"""The MoEEF paper's Figures 4, 5 and 8: the router's weights, and the experts' representations."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib import colormaps
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.manifold import TSNE

from pagesight.common.files import write_atomically
from pagesight.common.progress import Track
from pagesight.papers.experiments.entity_report import language_groups
from pagesight.papers.experiments.report import VERSION
from pagesight.papers.moeef.network import Moeef
from pagesight.papers.neural.tagging import reading_batches
from pagesight.papers.training.encoding import encode_example
from pagesight.training.examples import Example
from pagesight.values import FieldType

_SAMPLES = 16  # entities of each field, for t-SNE
_LETTERS = {"text": "T", "mixed": "M", "hypertext": "V"}
_COLOURS = {"text": "Blues", "mixed": "Greens", "hypertext": "Oranges"}


def draw_figures(
    network: Moeef, kinds: Mapping[str, FieldType], examples: Sequence[Example], out: Path, track: Track
) -> list[Path]:
    experts = [f"{_LETTERS[name]}{n + 1}" for name in network.modalities for n in range(network.settings.experts)]
    languages = language_groups([example.page.language for example in examples])
    weights: dict[str, list[NDArray[Any]]] = {}
    samples: dict[str, list[NDArray[Any]]] = {name: [] for name in kinds}
    for example, language in zip(track(examples, len(examples), "Reading"), languages, strict=True):
        page, sampled = encode_example(network, example, kinds), set()
        for batch in reading_batches(network, page, len(page["ids"]), network.settings.window):
            with torch.inference_mode():
                vote = network.vote(batch)
            weights.setdefault(language, []).append(vote.router.exp().sum(dim=-1).cpu().numpy())
            for name, labels in zip(kinds, batch["labels"][batch["first"]].T == 1, strict=True):
                if labels.any() and name not in sampled:
                    sampled.add(name)
                    samples[name].append(vote.projected[:, :, labels].mean(dim=2).flatten(0, 1).float().cpu().numpy())

    by_language = {language: _shares(batches) for language, batches in sorted(weights.items())}
    overall = _shares([batch for batches in weights.values() for batch in batches])
    data = {
        name: {
            # As many equal experts would have the same entropy.
            "experts in use": round(float(np.exp(-np.sum(overall[row] * np.log(overall[row] + 1e-12)))), 1),
            "weights": {language: shares[row].round(3).tolist() for language, shares in by_language.items()},
        }
        for row, name in enumerate(kinds)
    }
    paths = [out / name for name in ("router.json", "router.png", "experts.png")]
    write_atomically(paths[0], json.dumps({"version": VERSION, "experts": experts, "fields": data}).encode() + b"\n")
    _router(data, experts).savefig(paths[1], dpi=80)
    with_entities = {name: entities for name, entities in samples.items() if entities}
    _representations(with_entities, experts, network).savefig(paths[2], dpi=80)
    return paths


def _shares(sums: Sequence[NDArray[Any]]) -> NDArray[Any]:
    total = np.sum(sums, axis=0, dtype=np.float64)
    return total / total.sum(axis=1, keepdims=True)


def _panels(count: int) -> tuple[Figure, list[Any]]:
    columns = max(1, min(3, count))
    rows = max(1, -(-count // columns))
    figure = Figure(figsize=(4.8 * columns, 3.6 * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _router(data: Mapping[str, Any], experts: Sequence[str]) -> Figure:
    figure, panels = _panels(len(data))
    for panel, (name, routing) in zip(panels, data.items(), strict=True):
        for language, weights in routing["weights"].items():
            panel.plot(experts, weights, marker=".", linewidth=1, label=language)
        panel.set(title=name, ylabel="mean weight", ylim=(0, None))
        panel.tick_params(axis="x", labelsize=7)
    panels[0].legend()
    return figure


def _representations(samples: Mapping[str, list[NDArray[Any]]], experts: Sequence[str], network: Moeef) -> Figure:
    shades = np.linspace(0.4, 0.95, network.settings.experts)
    colours = [colormaps[_COLOURS[name]](shade) for name in network.modalities for shade in shades]
    figure, panels = _panels(len(samples))
    for panel, (name, entities) in zip(panels, samples.items(), strict=True):
        chosen = np.random.default_rng(0).permutation(entities)[:_SAMPLES]  # (entities, experts, width)
        vectors = chosen.reshape(-1, chosen.shape[-1])
        if len(vectors) > 3:
            points = TSNE(perplexity=min(30, len(vectors) - 1), random_state=0).fit_transform(vectors)
            for expert, colour, (x, y) in zip(
                experts, colours, points.reshape(len(chosen), -1, 2).transpose(1, 2, 0), strict=True
            ):
                panel.scatter(x, y, s=12, color=colour)
                panel.annotate(
                    expert, (np.median(x), np.median(y)), fontsize=8, xytext=(5, 5), textcoords="offset points"
                )
        panel.set(title=name, xticks=[], yticks=[])
    return figure
