"""What a data set holds, as in the MoEEF paper's appendix: its languages, lengths and entity positions."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from pagesight.training.datasets.labels import primary_language

_BOUNDS = (200, 400, 800, 1000, 2000, 4000)


def statistics(rows: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Of HEED rows. An entity's position is that of its first token."""
    pages: Counter[str] = Counter()
    shops: dict[str, set[str]] = {}
    lengths: list[int] = []
    positions: dict[str, list[int]] = {}
    for row in rows:
        pages[language := primary_language(row["language"])] += 1
        shops.setdefault(language, set()).add(row["shop"])
        lengths.append(len(row["tokens"]))
        for name, label in row["fields"].items():
            for start, _ in label["spans"] if label else ():
                positions.setdefault(name, []).append(start)
    return {
        "pages": len(lengths),
        "shops": len(set().union(*shops.values())),
        "languages": {name: {"pages": count, "shops": len(shops[name])} for name, count in pages.most_common()},
        "lengths": _spread(lengths),
        "positions": {name: _spread(starts) for name, starts in positions.items()},
    }


def _spread(values: list[int]) -> dict[str, float]:
    shares = {f"under {bound}": round(float(np.mean(np.less(values, bound))), 3) for bound in _BOUNDS}
    return {"count": len(values), "mean": round(float(np.mean(values))), "median": round(np.median(values)), **shares}
