"""Words that stand for a price of nothing."""

import re
from decimal import Decimal

from pagesight.page import Flow, RenderTree
from pagesight.page.tree import per_tree
from pagesight.values.amounts import Amount

FREE = re.compile(
    r"(?<![\w-])(?:free(?: of charge)?|no charge|gr[aá]tis|gratuite?|gratuit[oa]|kostenlos|kostenfrei|frei|ilmainen"
    r"|bezpłatn[ey]|zdarma|ingyenes|ücretsiz|бесплатно|безкоштовно|δωρεάν|miễn phí|مجانا|무료)(?![\w-])|無料|免费|免費",
    re.IGNORECASE,
)
_LONGEST_TEXT = 40  # in a longer one, the word is prose


@per_tree
def free_prices(tree: RenderTree) -> list[Amount]:
    flow = Flow.of(tree)
    found = (
        Amount(Decimal(0), "", word.span(), word.span(), flow.node_at(word.start()))
        for word in FREE.finditer(flow.text)
    )
    return [amount for amount in found if len(flow.text_of(amount.node)) <= _LONGEST_TEXT]
