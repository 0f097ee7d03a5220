"""Whether a visit to an address could change a cart, a wish list or a login."""

import re
from functools import lru_cache

from pagesight.values.addresses import parameters, path_of

# Shops also sell these, and file them under the same names.
_HOLDERS = r"cart|basket|bag|panier|carrito|carrinho|carrello|winkelwagen|koszyk|sepet|favou?rites?"
_ACTS = (
    r"(add|remove|delete|move|save)[_-]?(to|from|for)?[_-]?(my)?[_-]?(cart|basket|bag|wish\w*|compare|fav\w+|item|product)"
    r"|(shopping|view|my)[_-]?(cart|basket|bag)|(shopping|my)?[_-]?(cart|basket|bag)[_-]?(add|remove|update)|check-?out"
    r"|buy[_-]?now|(my)?[_-]?wish[_-]?lists?|(product[_-]?)?compare|(log|sign)[_-]?(in|on|out|off|up)|register"
    r"|(my|customer)?[_-]?account|(un)?subscribe|wp-(admin|login)|cdn-cgi|warenkorb|varukorg|kasse|merkzettel|abmelden"
    r"|anmelden|d[ée]connexion|connexion"
)
_HOLDER_STEP, _ACTING_STEP = (re.compile(rf"(?:{names})(\.\w+)?", re.IGNORECASE) for names in (_HOLDERS, _ACTS))
_ACTING_KEY = re.compile(
    rf"{_ACTS}|{_HOLDERS}|add|remove|delete|buy|_wpnonce|form_key|\w*csrf\w*|(my)?logout", re.IGNORECASE
)
_COMMAND_KEY = re.compile(r"action|act|do|task|cmd|route|controller|main_page|dispatch|fnc|op", re.IGNORECASE)
_COMMAND = re.compile(
    rf"(^|[/._-])({_ACTS}|{_HOLDERS}|add|remove|delete|buy|notify)([/._-]|$)|add(to|2)", re.IGNORECASE
)
_VERB = re.compile(
    r"(add|remove|delete|update|change|clear|empty|ajout\w*|supprim\w+|vider|a[nñ]adir|agregar|adicionar|aggiungi"
    r"|toevoegen|dodaj|ekle)(\W.*)?",
    re.IGNORECASE,
)
# Below these, all is for sale.
_GOODS = re.compile(r"products?|produ[kc]te?|p|items?|collections?|(product-)?categor(y|ies)|c|tags?", re.IGNORECASE)


def acts(url: str) -> bool:
    """By its address alone.

    >>> acts("https://shop.example/?add-to-cart=7"), acts("https://shop.example/products/basket")
    (True, False)
    """
    return surely_acts(url) or bool(possible_cart(url))


@lru_cache(maxsize=8192)
def surely_acts(url: str) -> bool:
    """
    >>> surely_acts("https://shop.example/bag/add/7"), surely_acts("https://shop.example/bag/red-tote")
    (True, False)
    """
    for before, step in _steps(url):
        if _ACTING_STEP.fullmatch(step) and not (_GOODS.fullmatch(before) and not re.match("add|remove|compare", step)):
            return True
        if _HOLDER_STEP.fullmatch(before) and _VERB.fullmatch(step):
            return True
    return any(
        _ACTING_KEY.fullmatch(key) or (_COMMAND_KEY.fullmatch(key) and _COMMAND.search(value))
        for key, value in parameters(url)
    )


@lru_cache(maxsize=8192)
def possible_cart(url: str) -> str | None:
    """The path up to a step that names the cart, unless it is a category of baskets or bags.

    >>> possible_cart("https://shop.example/fr/panier/osier"), possible_cart("https://shop.example/c/bag")
    ('/fr/panier', None)
    """
    steps = _steps(url)
    for place, (before, step) in enumerate(steps):
        if _HOLDER_STEP.fullmatch(step) and not _GOODS.fullmatch(before):
            return "/".join(step for _, step in steps[: place + 1])
    return None


def _steps(url: str) -> list[tuple[str, str]]:
    """Each step of its path and its route, after the one before it."""
    steps = (path_of(url) + url.partition("#")[2].lstrip("!")).split("/")
    return list(zip(["", *steps], steps, strict=False))
