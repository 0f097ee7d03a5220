"""Stock that a history of version 1 may have wrong: any button that sells made it "in stock", even a neighbour's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pagesight.history.gathering import Gathering
from pagesight.history.ledger import Ledger
from pagesight.products.stock_words import OUT_OF_STOCK


def withhold_unproven_sell_outs(gathering: Gathering, ledger: Ledger) -> Iterator[tuple[str, str]]:
    """A sold-out page that has such a button may have been the same at its last reading. Gives each shop's warning."""
    withheld = defaultdict[str, list[str]](list)
    for product, seen in gathering:
        if product and seen.is_sold_out_beside_a_button and ledger.is_as_version_1_left_it(product):
            differences = ledger.differences(product, seen)
            if sell_outs := [(found.kind, found.variant) for found in differences if found.after == OUT_OF_STOCK]:
                gathering.keep(replace(seen, misread=(*seen.misread, *sell_outs)), product)
                withheld[seen.shop].append(seen.url)
    for shop, urls in sorted(withheld.items()):
        told = (
            f"Sold-out products that an earlier release may have misread as in stock: {len(urls):,}, such as {urls[0]}"
        )
        yield shop, f"{told}. The history now has them as sold out, and reports no change."
