"""How a part of a page resembles those that were labelled, and the field's name."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pagesight.fields.taught.meanings import WIDTH, meaning_of, unit
from pagesight.fields.taught.views import VIEWS, Views, name_words

LIKE = "like"  # starts the name of each feature that rises with the resemblance


@dataclass(frozen=True)
class Exemplars:
    """One field's labelled parts."""

    vectors: NDArray[np.float16]  # (exemplars, VIEWS, WIDTH)
    lengths: NDArray[np.float32]
    shares: NDArray[np.float32]  # how much each counts
    origins: NDArray[np.uint32]  # the same for those of one site
    usual: NDArray[np.float32]  # (VIEWS, WIDTH): the mean of all candidates, right or wrong
    name: NDArray[np.float32]  # (words, WIDTH)

    @classmethod
    def none(cls, name: str = "") -> Self:
        """Only the field's name is known."""
        words = np.array(list(map(meaning_of, name_words(name))), dtype=np.float32).reshape(-1, WIDTH)
        empty, usual = np.zeros(0, dtype=np.float32), np.zeros((len(VIEWS), WIDTH), dtype=np.float32)
        return cls(np.zeros((0, *usual.shape), dtype=np.float16), empty, empty, empty.astype(np.uint32), usual, words)

    def without(self, origin: int) -> Self:
        """In training, a page is compared with other sites alone, as a new page will be."""
        kept = self.origins != origin
        arrays = {name: getattr(self, name)[kept] for name in ("vectors", "lengths", "shares", "origins")}
        return replace(self, **arrays)

    def likeness(self, views: Views) -> dict[str, NDArray[Any]]:
        shares, columns = self.shares / max(1e-6, self.shares.sum()), dict[str, NDArray[Any]]()
        for view, title in enumerate(VIEWS):
            exemplars, vectors = self.vectors[:, view].astype(np.float32), views.vectors[:, view]
            nearness = (vectors @ exemplars.T).clip(0)
            telling = unit(shares @ exemplars - self.usual[view] * shares.sum())
            columns |= {
                f"{LIKE} the nearest {title}": nearness.max(axis=1, initial=0) ** 2,
                f"{LIKE} many a {title}": np.sqrt(nearness**3 @ shares),
                f"{LIKE} the telling {title}": vectors @ telling,
            }
            if view < len(views.places):
                columns[f"{LIKE} a telling word, in its {title}"] = views.best_words(view, telling[None])
                columns[f"{LIKE} the field's name, in its {title}"] = views.best_words(view, self.name) ** 2
        columns[f"{LIKE} many a length"] = np.exp(-4 * (views.lengths[:, None] - self.lengths) ** 2) @ shares
        return columns
