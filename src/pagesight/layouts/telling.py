"""What has been learnt of a shop, in words for its user."""

from collections.abc import Iterator

from pagesight.layouts.layout import Layout
from pagesight.layouts.lesson import Options
from pagesight.layouts.shop import ShopLayouts


def headline(layout: Layout) -> str:
    if layout.needs_browser:
        state = f"Its pages need a browser, since their scripts {layout.needs_browser}."
    elif layout.rules().is_ready:
        state = "Pages that fit it are read without the model."
    else:
        state = "It has seen too few pages, so the model still reads them."
    if Options.CONTROLS in layout.revealing:
        state += " Their options are chosen in a browser."
    example = next(iter(layout.examples.values()))[2]
    use = f"{layout.pages:,} reading{'s' * (layout.pages > 1)}, the last on {layout.used_at[:10]}"
    return f"{layout.name}: {use}. {state}\nAn example is {example}"


def findings(shop: ShopLayouts) -> Iterator[str]:
    advice = shop.advice(is_ending=True)
    if advice.idle_notices:
        yield "A notice says that every product is sold out. It counts only where the markup agrees."
    for _, text in sorted(advice.telling_notices):
        yield f"The notice {text!r} means sold out, even beside a button that works."
    for _, text in sorted(advice.idle_names):
        yield f"The text {text!r} is on every product's page, and so is no product's name."
    if advice.prices:
        yield "The price is the one that the cards or the markup state, which the model had overlooked."
    if advice.neighbours:
        yield "Some prices or buttons on a product's page belong to the cards of other products."
    if advice.listings:
        yield "Some pages that look like a product's only list other products."
