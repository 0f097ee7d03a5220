"""What the forests see of a candidate.

Models find their features by name. So a feature may be added anywhere, but one that has been released must keep its
name and its meaning.
"""

import numpy as np

from pagesight.candidates.displayed import NUMERIC, Candidates
from pagesight.models.boosted.features import amounts, by_type, context
from pagesight.models.boosted.features.nodes import node_features
from pagesight.models.boosted.features.view import PageView
from pagesight.models.forest import Table
from pagesight.tree import RenderTree
from pagesight.values import FieldType

FEATURE_VERSION = 3  # rises when features are added, so that an earlier release refuses a model that may use them

_BY_TYPE = {
    FieldType.TEXT: by_type.of_text,
    FieldType.MONEY: amounts.of_amount,
    FieldType.NUMBER: amounts.of_amount,
    FieldType.DATE: by_type.of_date,
    FieldType.DURATION: by_type.of_duration,
    FieldType.LINK: by_type.of_link,
    FieldType.IMAGE: by_type.of_image,
    FieldType.ELEMENT: by_type.of_control,
}


def candidate_features(tree: RenderTree, kind: FieldType, candidates: Candidates) -> Table:
    page, by_node = PageView.of(tree), node_features(tree)
    columns = {name: column[candidates.nodes] for name, column in by_node.items()}
    if kind in NUMERIC:  # a split price has the look of its whole part, not of the element around it
        digits = np.array([page.flow.node_at(amount.digits[0]) for amount in candidates.amounts], dtype=np.intp)
        columns |= {name: by_node[name][digits] for name in ("font size", "weight", "struck", "redness", "lightness")}
    columns |= context.place(page, candidates) | context.concepts(page, candidates)
    columns |= _BY_TYPE[kind](page, candidates)
    for name in ("font size", "area"):
        columns[f"{name} against the largest"] = columns[name] / columns[name].max(initial=1)
        columns[f"{name} rank"] = np.searchsorted(np.sort(-columns[name]), -columns[name])
    return Table.of(columns)
