"""What a crawl never presses or sends: anything that buys, subscribes, votes, logs in or sends a message."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

from pagesight.page.rendering import Intent
from pagesight.values.acts import surely_acts
from pagesight.values.addresses import page_key, path_of

# In a form that JavaScript reads too.
RISKY_WORDS = (
    r"(?<![a-z])(cart(?![a-z])|basket(?![a-z])|checkout|buy|purchase|reorder|(un)?subscri|newsletter|sign.?(up|in|out)"
    r"|log.?(in|out|on|off)|regist|vot(e|ing|ar|er)(?![a-z])|poll|survey|quiz|rat(e|ing)s?(?![a-z])|stars?(?![a-z])|review"
    r"|comment|contact|message|send|[ei]nquir|wish.?list|coupon|donat|join|account|warenkorb|kasse|kaufen|anmeld"
    r"|abonn|abstimm|umfrage|bewert|senden|absenden|panier(?![a-z])|acheter|inscri|connexion|sondage|envoyer|carrito"
    r"|comprar|suscri|encuesta|enviar|carrello|acquista|iscriv|sondaggio|winkelwagen|afreken|aanmeld|inschrij|verstuur)"
)
_RISKY = re.compile(RISKY_WORDS, re.IGNORECASE)
# In a class or a field's name, "order" is that of columns or of a list.
_ORDERING = re.compile(r"(?<![a-z])(orders?(?![a-z]|.?by)|bestell|commande|pedido|ordine|club|step(?![a-z]))", re.I)
_COMMANDS = ("action", "act", "do", "task", "cmd", "route", "wc-ajax", "operationName", "__EVENTTARGET")
_BUYING_FIELD = re.compile(r"add|.*add.?to.?(cart|basket|bag).*|buy.?now", re.IGNORECASE)
_WORDPRESS_AJAX = "/wp-admin/admin-ajax.php"  # which serves visitors too


def has_a_risky_name(names: str) -> bool:
    """
    >>> has_a_risky_name("btnAddToCart"), has_a_risky_name("pager order-2 justify-start")
    (True, False)
    """
    return bool(_RISKY.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", names)))


def has_risky_words(text: str) -> bool:
    return has_a_risky_name(text) or bool(_ORDERING.search(text))


def forbids(intent: Intent, page: str, method: str, url: str, body: str) -> bool:
    """Whether to stop a request that a press has sent.

    >>> [forbids(Intent.PAGE, "https://a.test/bag", "POST", f"https://a.test/{path}", "") for path in ("bag", "poll")]
    [False, True]
    """
    sent = parse_qsl(f"{urlsplit(url).query}&{body[:100_000]}")
    if any(has_risky_words(value) for key, value in sent if key in _COMMANDS) or re.search(r'"\s*mutation\b', body):
        return True
    if intent == Intent.CHOOSE and any(_BUYING_FIELD.fullmatch(key) for key, _ in sent):
        return True
    is_the_page = page_key(url) == page_key(page)
    if not is_the_page and surely_acts(url.replace(_WORDPRESS_AJAX, "/")):
        return True
    if method in ("GET", "HEAD", "OPTIONS"):
        return False
    if intent == Intent.LOOK:
        return not re.search(r'"query"\s*:', body)  # GraphQL asks by POST
    return path_of(url) != path_of(page) and has_risky_words(unquote(urlsplit(url).path))
