"""The results of a training's finished stages, from which it goes on after a kill."""

import pickle  # only for the user's own cache, and never in a model's folder
import shutil
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TypeVar

import pagesight
from pagesight.common.files import replacing
from pagesight.training.datasets.cache import cache_folder, source_digest
from pagesight.training.examples import Example, digest, fingerprint

T = TypeVar("T")


class Checkpoints:
    def __init__(self, out: Path, inputs: str):
        """Those of an earlier training into `out` are kept only if its inputs and its code were the same."""
        self._folder = cache_folder() / "training" / digest(str(out.resolve()))
        self._prefix, self._stages = digest(inputs, source_digest(Path(pagesight.__file__).parent)), 0
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file in self._folder.iterdir():
            if not file.name.startswith(self._prefix):
                file.unlink()

    def next(self, stage: str, work: Callable[[], T]) -> T:
        self._stages += 1
        path = self._folder / f"{self._prefix} {self._stages} {stage}"
        if path.exists():
            return pickle.loads(path.read_bytes())
        results = work()
        with replacing(path) as file:
            pickle.dump(results, file, pickle.HIGHEST_PROTOCOL)
        return results

    def remove(self) -> None:
        shutil.rmtree(self._folder)


def examples_digest(examples: Sequence[Example]) -> str:
    """Changes whenever a tree does, or anything that is said of a page."""
    labels = ({name: truth and astuple(truth) for name, truth in example.page.fields.items()} for example in examples)
    return digest(fingerprint(examples, ()), list(examples), list(labels))
