"""The MoEEF paper's zero-shot baseline (Table 3 and Appendix B), against an OpenAI-compatible endpoint."""

import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import numpy as np

from pagesight.common.errors import PagesightError
from pagesight.common.files import write_atomically
from pagesight.common.progress import Track
from pagesight.fetching.hosts import LONGEST_WAIT
from pagesight.fetching.responses import status_error
from pagesight.page import Span
from pagesight.papers.experiments import markdown
from pagesight.papers.experiments.entity_scores import UNITS, precision_recall_f1, tally_page
from pagesight.papers.experiments.report import VERSION, save_report
from pagesight.training.datasets.hypertext import FEATURES, Hypertext
from pagesight.training.examples import Example, digest
from pagesight.values import FieldType

_MEANINGS = {"name": "the main product's name", "price": "the main product's price", "image": "the main product image"}
_PAPER = {"T": {"price": 0.011, "name": 0.046, "image": 0.073}, "T+V": {"price": 0.105, "name": 0.342, "image": 0.172}}
_PAIR = r"[(\[]\s*(\d{1,9})\s*,\s*(\d{1,9})\s*[)\]]"
_REPLY = re.compile(rf"(?:```\w*)?\s*\[\s*(?:{_PAIR}\s*,?\s*)*\]\s*(?:```)?")
_GOING_ON = "The replies so far are kept for the next run. --window and --feature-window make the prompts shorter."
_TRIES = 5  # of a request that meets a rate limit or a passing fault


@dataclass(frozen=True)
class Endpoint:
    url: str  # up to and including /v1
    model: str
    key: str | None
    max_tokens: int
    timeout: float
    replies: Path  # kept, so that a run can go on and nothing is paid for twice

    def ask(self, prompt: str) -> str:
        path = self.replies / f"{digest(self.model, self.max_tokens, prompt)}.json"
        if not path.exists():
            write_atomically(path, json.dumps(self._complete(prompt)).encode())
        return json.loads(path.read_bytes())

    def _complete(self, prompt: str) -> str:
        for attempt in range(1, _TRIES + 1):
            response = self._post(prompt)
            refusal = status_error(response.status_code, "", response.headers, self.url)
            if not refusal or refusal.retry_after is None or refusal.retry_after > LONGEST_WAIT or attempt == _TRIES:
                break
            time.sleep(refusal.retry_after or 2 ** (attempt - 1))
        try:
            choice = response.raise_for_status().json()["choices"][0]
            content = choice["message"]["content"] or ""
            reply = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        except (httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError):
            said = (response.text.replace(self.key, "...") if self.key else response.text)[:300]
            raise PagesightError(f"The endpoint gave no completion, but HTTP {response.status_code}: {said}") from None
        if not reply and choice.get("finish_reason") == "length":
            raise PagesightError(f"The model used all {self.max_tokens} tokens before it answered. Raise --max-tokens.")
        return reply

    def _post(self, prompt: str) -> httpx2.Response:
        body = {"model": self.model, "messages": [{"role": "user", "content": prompt}]}
        try:
            return httpx2.post(
                f"{self.url.rstrip('/')}/chat/completions",
                json=body | {"temperature": 0, "max_tokens": self.max_tokens},
                headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
                timeout=self.timeout,
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise PagesightError(f"The endpoint did not answer: {type(error).__name__}: {error}") from error


def prompt(text: Hypertext, window: Span, field: str, *, hypertext: bool) -> str:
    """The question comes last, so that a server can reuse its work on the page for each field."""
    shown = slice(*window)
    parts = [
        f"This is part of a web page. Spaces separate its tokens, which count from 0.\n{' '.join(text.tokens[shown])}"
    ]
    if hypertext:
        vectors = "\n".join(",".join(map(str, vector)) for vector in text.features[shown].tolist())
        parts.append(f"Each line below describes one token, in the same order, by {', '.join(FEATURES)}.\n{vectors}")
    parts.append(
        f"Which tokens are {_MEANINGS.get(field, f'the {field}')}? Answer with nothing but a list of the first and last"
        " position of each occurrence, such as [(3, 7), (20, 20)], or [] if there is none."
    )
    return "\n\n".join(parts)


def parse_reply(reply: str, length: int) -> list[Span] | None:
    """None for a malformed reply, or one that points outside the window.

    >>> parse_reply("[(3, 7), (9,9)]", 10), parse_reply("[]", 10), parse_reply("It is 3 to 7.", 10)
    ([(3, 8), (9, 10)], [], None)
    """
    if not _REPLY.fullmatch(reply.strip()):
        return None
    spans = [(int(first), int(last) + 1) for first, last in re.findall(_PAIR, reply)]
    return spans if all(start < stop <= length for start, stop in spans) else None


def run_baseline(
    endpoint: Endpoint,
    windows: Mapping[str, int],
    examples: Sequence[Example],
    kinds: Mapping[str, FieldType],
    out: Path,
    track: Track,
) -> str:
    """Writes moeef-3.json and moeef-3.md, and returns the Markdown. `windows` has a prompt's tokens for T and T+V."""
    rows = [_row(endpoint, examples, kinds, inputs, window, track) for inputs, window in windows.items()]
    data = {"version": VERSION, "table": "moeef-3", "model": endpoint.model, "pages": len(examples), "rows": rows}
    lines = [
        [
            f"{row['inputs']}: {name}",
            *(" / ".join(f"{figure:.3f}" for figure in scores[unit].values()) for unit in UNITS),
            f"{scores['malformed']} of {scores['replies']}",
            str(_PAPER[row["inputs"]].get(name, "")),
        ]
        for row in rows
        for name, scores in row["fields"].items()
    ]
    header = ["inputs and field", *(f"by {unit}" for unit in UNITS), "malformed replies", "paper's F1 (other data)"]
    sizes = " and ".join(f"{window:,} for {inputs}" for inputs, window in windows.items())
    method = f"`{endpoint.model}` on {len(examples)} pages. Page tokens in a prompt: {sizes}."
    opening = ["# MoEEF's Table 3: a zero-shot LLM", "", method]
    return save_report(out / "moeef-3", data, opening, {"Precision / recall / F1": markdown.table(header, lines)})


def _row(
    endpoint: Endpoint,
    examples: Sequence[Example],
    kinds: Mapping[str, FieldType],
    inputs: str,
    window: int,
    track: Track,
) -> dict[str, Any]:
    fields = {name: {"replies": 0, "malformed": 0} for name in kinds}
    tallies = []
    for example in track(examples, len(examples), f"Asking with {inputs}"):
        tree = example.tree()
        text, found = Hypertext.of(tree), {name: list[Span]() for name in kinds}
        for start in range(0, len(text), window):
            stop = min(len(text), start + window)
            for name in kinds:
                try:
                    reply = endpoint.ask(prompt(text, (start, stop), name, hypertext=inputs == "T+V"))
                except PagesightError as error:
                    raise PagesightError(f"{example.page.where}, with {inputs}: {error}\n{_GOING_ON}") from error
                spans = parse_reply(reply, stop - start)
                found[name] += [(start + first, start + last) for first, last in spans or ()]
                fields[name]["replies"] += 1
                fields[name]["malformed"] += spans is None
        tallies.append(tally_page(example.page, tree, found, kinds))
    scores = {
        name: {unit: _scores([page[unit].get(name, [0, 0, 0]) for page in tallies]) for unit in UNITS} for name in kinds
    }
    results = {name: counts | scores[name] for name, counts in fields.items()}
    return {"inputs": inputs, "window": window, "fields": results}


def _scores(tallies: Sequence[Sequence[int]]) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in precision_recall_f1(np.sum(tallies, axis=0)).items()}
