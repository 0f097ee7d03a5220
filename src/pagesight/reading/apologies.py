"""Telling a page that apologises for what is not there, however much else it goes on to offer."""

import re

from pagesight.fields.page_type import says_not_found
from pagesight.page import Flow, RenderTree, has_tag
from pagesight.record.keys import APOLOGY, PageWarning
from pagesight.values.wording import Wording

_OPENING = 400  # characters outside menus and links
_LONGEST = 200  # of one notice
_EXCLAMATION = re.compile(r"w?h?oops", re.IGNORECASE)  # both an error and "not found" begin with it
_WITHDRAWN = Wording(
    r"no longer (available|sold|stock|carr|offer|in our|part of|listed)|(is|been|was) discontinued"
    r"|nicht mehr (verfügbar|erhältlich|lieferbar|im sortiment|vorhanden|angeboten)"
    r"|(führen|verkaufen) wir .{0,20}nicht mehr|n.est plus (disponible|en vente|au catalogue)"
    r"|ya no (está disponible|se vende|existe)|(já não|não) está (mais )?disponível"
    r"|non è più (disponibile|in vendita)|niet (meer|langer) (beschikbaar|leverbaar|verkrijgbaar)"
    r"|nie jest już dostępn|(inte|ikke) l[äæe]ng[er]+ (tillgänglig|tilgængelig|tilgjengelig)|больше не (прода|доступ)"
    r"|販売を?終了|已下架"
)


def says_it_is_missing(text: str) -> bool:
    """
    >>> says_it_is_missing("Oops! We cannot find that page."), says_it_is_missing("Oops! Please reload.")
    (True, False)
    """
    return says_not_found(_EXCLAMATION.sub("", text))


def only_exclaims(tree: RenderTree) -> str | None:
    """A page whose "Oops" does not go on to say that something is missing tells of a passing error."""
    text = f"{tree.title}\n{Flow.of(tree).text}"
    found = _EXCLAMATION.search(text)
    return found[0] if found and not (says_it_is_missing(text) or _WITHDRAWN.is_in(text)) else None


def apologies(tree: RenderTree, before: int | None = None) -> tuple[PageWarning, ...]:
    """`before` is the node of a product's name. A question, such as "Can't find your size?", is no apology."""
    flow, in_menus, room = Flow.of(tree), tree.sum_down(has_tag(tree, "a", "header", "nav", "footer")), _OPENING
    for text in (flow.text_of(node) for node in flow.pieces if node < (before or len(tree)) and not in_menus[node]):
        for sentence in re.findall(r"[^.!?。]+[.!?。]?", text[:_LONGEST]):
            if not sentence.endswith("?") and (says_it_is_missing(sentence) or _WITHDRAWN.is_in(sentence)):
                return (PageWarning(APOLOGY, "page_type", f"The page begins with an apology: {sentence.strip()}"),)
        if (room := room - len(text)) <= 0:
            break
    return ()
