"""A length of time, in minutes."""

import numpy as np

from pagesight.fields.features.measures import count_alike, each
from pagesight.fields.features.view import PageView
from pagesight.fields.parts import Parts
from pagesight.fields.types.value_type import ValueType
from pagesight.ranking.table import Columns
from pagesight.values.durations import durations

_NEAR = 120  # characters


def _features(page: PageView, parts: Parts) -> Columns:
    minutes, starts = each(lambda duration: duration.value, parts.values), parts.spans[:, 0]
    copies, earlier = count_alike(minutes)
    _, line_start, _, _, line_stop, _ = page.words.reach(parts.spans)
    firsts, lasts = np.searchsorted(starts, starts - _NEAR), np.searchsorted(starts, starts + _NEAR)
    nearby = [
        np.delete(minutes[first:last], n - first) for n, (first, last) in enumerate(zip(firsts, lasts, strict=True))
    ]
    pairs = list(zip(minutes, nearby, strict=True))
    return {
        "value": np.log1p(minutes),
        "copies": copies,
        "earlier copies": earlier,
        "words on the line": line_stop - line_start,
        "times nearby": lasts - firsts - 1,
        "longer times nearby": each(lambda pair: (pair[1] > pair[0]).sum(), pairs),
        "is the sum of times nearby": each(
            lambda pair: pair[0] in (pair[1].sum(), *(pair[1][1:] + pair[1][:-1])), pairs
        ),
        "is a clock time": each(lambda text: ":" in text, parts.texts(page.flow)),
    }


TYPE = ValueType(lambda tree, _: Parts.of_values(durations(tree)), _features)
