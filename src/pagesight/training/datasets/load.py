"""Any supported data set, told by what its path holds."""

from collections.abc import Collection
from pathlib import Path

from pagesight.common.errors import PagesightError
from pagesight.common.progress import Track, untracked
from pagesight.training.datasets import heed
from pagesight.training.datasets.klarna import read_klarna
from pagesight.training.datasets.labels import LabelledPage, read_labels

TEST = "test"


def load_pages(
    labels: Path,
    folder: Path | None = None,
    *,
    splits: Collection[str] = (),
    skip: Collection[str] = (),
    markets: Collection[str] = (),
    sandbox: bool = True,
    track: Track = untracked,
) -> list[LabelledPage]:
    """The given splits, or all but those to skip. `folder` is where a labels file's pages are, by default beside it."""
    if labels.is_dir():
        return read_klarna(
            labels,
            splits or [split for split in ("train", TEST) if split not in skip],
            markets,
            sandbox=sandbox,
            track=track,
        )
    if markets:
        raise PagesightError("--market is for Klarna's data set. A labels file has splits instead.")
    return read_labels(labels, folder or labels.parent, splits, skip=skip, other_formats={heed.FORMAT: heed.heed_page})
