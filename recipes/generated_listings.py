"""Generated listings, for the ways to a next page that the corpus has few of: buttons, languages, and last pages."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# By language: next, previous, load more, and what opens a long text or a filter.
WORDS = {
    "en": ("Next", "Previous", "Load more|Show more products|View more|Load 24 more", "Read more|Show more"),
    "de": ("Weiter", "Zurück", "Mehr laden|Weitere Artikel anzeigen", "Mehr anzeigen"),
    "fr": ("Suivant", "Précédent", "Charger plus|Voir plus de produits", "Voir plus"),
    "es": ("Siguiente", "Anterior", "Cargar más|Mostrar más", "Ver más"),
    "it": ("Successivo", "Precedente", "Carica altri|Mostra di più", "Mostra altro"),
    "nl": ("Volgende", "Vorige", "Laad meer|Meer tonen", "Toon meer"),
    "sv": ("Nästa", "Föregående", "Visa fler|Ladda fler", "Visa mer"),
    "pl": ("Następna", "Poprzednia", "Załaduj więcej", "Pokaż więcej"),
    "ru": ("Вперёд", "Назад", "Показать ещё|Загрузить ещё", "Показать больше"),
    "ja": ("次へ", "前へ", "もっと見る|さらに表示", "もっと見る"),
}
PAGES = ("?page={}", "?p={}", "/list/page/{}/", "/list-{}.html", "/list/{}", "/index-a{}f.html")
MAIN = "/html[1]/body[1]/main[1]"


def generate(folder: Path, count: int) -> Iterator[dict[str, Any]]:
    """Writes each page, and yields its row of labels."""
    (folder / "generated").mkdir(parents=True, exist_ok=True)
    for seed in range(count):
        dice, file = random.Random(seed), f"generated/listing-{seed}.html"
        language, cards = dice.choice([*WORDS, "en", "en"]), dice.choice((5, 8, 12, 24))
        controls, leading_on = dice.choice((_pager, _button))(dice, language)
        (folder / file).write_text(_page(dice, language, cards, controls), encoding="utf-8")
        items = [{"xpath": f"{MAIN}/ul[1]/li[{place + 1}]"} for place in range(cards)]
        onward = {"xpaths": [f"{MAIN}/div[2]/{step}" for step in leading_on], "values": []} if leading_on else None
        yield {"file": file, "language": language, "items": items, "next_page": onward}


def _page(dice: random.Random, language: str, cards: int, controls: str) -> str:
    unfold = f"<button>{dice.choice(WORDS[language][3].split('|'))}</button>"
    filters = f'<aside class="{dice.choice(("filters", "side"))}"><p>Colour</p>{unfold}</aside>' * dice.randrange(2)
    slider = '<div class="swiper"><img src="b.jpg"><button class="swiper-next">›</button></div>' * dice.randrange(2)
    text = f"<section><p>{'Words about the range. ' * dice.randrange(8, 30)}</p>{unfold}</section>" * dice.randrange(2)
    listed = "".join(f'<li><a href="/item-{n}"><img src="{n}.jpg">Item {n}</a> ${n + 9}.00</li>' for n in range(cards))
    main = f"<h1>Range</h1><div>{filters}{slider}</div><ul>{listed}</ul>{controls}{text}"
    return f'<!DOCTYPE html><html lang="{language}"><meta charset="utf-8"><body><main>{main}</main></body></html>'


def _button(dice: random.Random, language: str) -> tuple[str, list[str]]:
    if dice.random() < 0.25:
        return "<div></div>", []
    tag, address = dice.choice((("button", ""), ("button", ""), ("a", ' href="#"'), ("a", ' href="?page=2"')))
    name = dice.choice(("btn", "button primary", "load-more", "js-more", ""))
    count = "<p>24 / 130</p>" * dice.randrange(2)
    label = dice.choice(WORDS[language][2].split("|"))
    return f'<div>{count}<{tag} class="{name}"{address}>{label}</{tag}></div>', [f"{tag}[1]"]


def _pager(dice: random.Random, language: str) -> tuple[str, list[str]]:
    last, address = dice.randint(2, 6), dice.choice(PAGES)
    current = dice.choice((1, last, dice.randint(1, last)))
    onward, back = dice.choice((WORDS[language][:2], ("›", "‹"), ("»", "«"), ("→", "←")))
    has_numbers, has_arrows = dice.choice(((True, True), (True, False), (False, True)))
    links = [(current - 1, back)] * (has_arrows and current > 1)
    links += [(number, str(number)) for number in range(1, last + 1) if has_numbers]
    links += [(current + 1, onward)] * (has_arrows and current < last)
    mark = dice.choice((' class="active"', ' aria-current="page"', ' class="current"'))
    html = "".join(f'<a href="{address.format(page)}"{mark * (page == current)}>{text}</a> ' for page, text in links)
    steps = [f"a[{place}]" for place, (page, _) in enumerate(links, 1) if page == current + 1]
    return f'<div class="{dice.choice(("pagination", "pager", "links", ""))}">{html}</div>', steps
