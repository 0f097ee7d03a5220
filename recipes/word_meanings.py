"""Distils a multilingual sentence encoder into one small vector for each common word.

Usage: python -m recipes.word_meanings OUT.safetensors
"""

import json
import sys

import numpy as np
import safetensors.numpy
import torch
from transformers import AutoModel, AutoTokenizer

from pagesight.fields.features.lexicon import UNSPACED
from pagesight.ranking.words import word_hash

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SPACED_WORDS, UNSPACED_WORDS, WIDTH = 64_000, 14_000, 80


def common_words(tokenizer) -> list[str]:
    """The encoder's pieces that start a word, as they are most often written, and those of scripts without spaces."""
    pieces = sorted(json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"], key=lambda piece: -piece[1])
    spaced, unspaced = {}, {}
    for piece, _ in pieces:
        if (word := piece.removeprefix("▁")).isalpha():
            if UNSPACED.match(word):
                unspaced.setdefault(word, word)
            elif word != piece:
                spaced.setdefault(word.lower(), word)
    return [*list(spaced.values())[:SPACED_WORDS], *list(unspaced.values())[:UNSPACED_WORDS]]


@torch.inference_mode()
def encode(words: list[str], tokenizer) -> np.ndarray:
    model, found = AutoModel.from_pretrained(ENCODER), []
    for start in range(0, len(words), 500):
        batch = tokenizer(words[start : start + 500], padding=True, return_tensors="pt")
        found.append((model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1))
    return torch.nn.functional.normalize(torch.cat(found)).numpy()


def compress(vectors: np.ndarray) -> np.ndarray:
    """The main directions, partly whitened so that no few of them make all words look alike."""
    vectors = vectors - vectors.mean(axis=0)
    spread, directions = np.linalg.eigh(vectors.T @ vectors)
    small = vectors @ directions[:, -WIDTH:] / spread[-WIDTH:] ** 0.25
    return np.round(127 * small / np.abs(small).max(axis=1, keepdims=True)).astype(np.int8)


if __name__ == "__main__":
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    words = common_words(tokenizer)
    hashes = np.array([word_hash(word.lower()) for word in words], dtype=np.uint32)
    safetensors.numpy.save_file({"hashes": hashes, "vectors": compress(encode(words, tokenizer))}, sys.argv[1])
