"""One made-up shop: its language, its look, and the parts that its pages share."""

import random
from decimal import ROUND_UP, Decimal
from urllib.parse import quote

from recipes.elements import Element, element

from .locales import DECLARED_ONLY, LOCALES

_SYLLABLES = "ka lo mi ren tor sa vi nu del bo fen ar ix um qua zel".split()
_CLASSES = {
    "price": "price product-price price-current amount sale-price pdp__price cost",
    "old": "old-price price--compare was regular-price list-price strike",
    "name": "title product-title product_name heading pdp__name",
    "add": "btn add-to-cart btn-primary product-form__submit cta buy",
    "cart": "cart minicart header-cart icon-link basket",
    "card": "card product-card tile item grid__item",
    "related": "related recommendations upsell carousel grid",
    "photo": "main-image gallery__image photo hero product-img",
}


class Shop:
    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.locale = self.pick(*(DECLARED_ONLY if self.chance(0.08) else LOCALES))
        self.facts: dict[str, object] = {}  # the labels of its page that have no element
        self.shows_prices = True
        self._words = {key: self.pick(*options) for key, options in self.locale.words.items()}
        self.name = self.made_up_word()
        self.has_css = self.chance(0.8)
        self.is_sparse = self.chance(0.4)  # its pages have little but what they must
        self._alignment = self.pick("", "", "", "", "max-width:640px;margin:auto;text-align:center")
        self.accent = f"hsl({self.between(0, 359)} {self.between(0, 80)}% {self.between(10, 45)}%)"
        self.text_size = self.between(13, 17)
        self.margin = self.pick(16, 24, 48, 80, 140)
        self._naming = self.pick("meaningful", "meaningful", "hashed", "inline", "inline")
        self._classes: dict[str, str] = {}
        self._rules: dict[str, str] = {}
        self._price_form = self.pick(*["whole"] * 7, "sign apart", "raised", "pieces")
        self._has_cents = bool(self.locale.decimal) and self.chance(0.75)
        self._embeds_pictures = self.chance(0.3)
        self._picture_format = self.pick("jpg", "jpg", "png", "webp", "svg")

    def pick(self, *options):
        return self.random.choice(options)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def word(self, key: str) -> str:
        return self._words[key]

    def made_up_word(self) -> str:
        return "".join(self.random.sample(_SYLLABLES, self.between(2, 3))).title()

    def good(self) -> str:
        return self.pick(*self.locale.words["goods"])

    def product_name(self) -> str:
        parts = [self.made_up_word(), self.good()]
        self.random.shuffle(parts)
        return " ".join(
            [*parts, self.pick("", "", "", "Pro", "500 ml", "XL", f"{self.between(2, 990)}", "2.5 kg")]
        ).strip()

    def prose(self, words: int) -> str:
        return (
            " ".join(self.pick(self.made_up_word(), self.made_up_word(), self.good()).lower() for _ in range(words))
            + "."
        )

    def part(self, role: str, css: str, tag: str, *children: Element | str | None, **attributes: str) -> Element:
        """An element whose look is given by a telling class, a hashed one or an inline style, as this shop does it."""
        css = self._rules.setdefault(role, css)
        if self._naming == "inline":
            return element(tag, *children, **attributes, **({"style": css} if self.has_css and css else {}))
        if role not in self._classes:
            name = self.pick(*_CLASSES.get(role, role).split())
            telling = self._naming == "meaningful" and name not in self._classes.values()
            self._classes[role] = name if telling else "".join(self.random.sample("bcdfghjklmnpqrstvwxz", 5))
        return element(tag, *children, **attributes, **{"class": self._classes[role]})

    def amount(self) -> Decimal:
        whole = int(10 ** self.random.uniform(0.7, 3.4)) * self.locale.scale
        return Decimal(
            f"{whole}.{self.pick('00', '00', '99', '95', '50', self.between(10, 99))}" if self._has_cents else whole
        )

    def share_of(self, amount: Decimal, low: float, high: float) -> Decimal:
        return (amount * Decimal(self.random.uniform(low, high))).quantize(amount, ROUND_UP)

    def money(self, amount: Decimal) -> str:
        digits = f"{amount:,}".translate({ord(","): self.locale.group, ord("."): self.locale.decimal})
        return self.locale.pattern.format(digits)

    def money_parts(self, amount: Decimal) -> list[Element | str]:
        before, after = self.locale.pattern.split("{}")
        digits = self.money(amount).removeprefix(before).removesuffix(after)
        if self._price_form == "whole":
            return [self.money(amount)]
        middle: list[Element | str] = [digits]
        if self._has_cents and self._price_form == "raised":
            middle = [digits[:-3], element("sup", digits[-2:])]
        elif self._has_cents and self._price_form == "pieces":
            middle = [element("span", piece) for piece in (digits[:-3], digits[-3], digits[-2:])]
        return [*([element("span", before)] if before else []), *middle, *([element("span", after)] if after else [])]

    def picture(self, role: str, width: int, height: int, alt: str = "") -> Element:
        content = f'<desc>{self.between(0, 9999)}</desc><rect width="100%" height="100%" fill="tan"/>'
        drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{content}</svg>'
        if self._embeds_pictures:
            return self.part(role, "", "img", src="data:image/svg+xml," + quote(drawing), alt=alt)
        address = (
            f"https://cdn.example/{self.pick('img', 'media', 'p')}/{self.between(10000, 99999)}.{self._picture_format}"
        )
        return self.part(role, "", "img", src=address, alt=alt, width=str(width), height=str(height))

    def button(self, text: str, role: str = "add") -> Element:
        fill = f"background:{self.accent};color:#fff" if role == "add" else f"background:#fff;color:{self.accent}"
        padding = f"{self.between(6, 16)}px {self.between(14, 90)}px"
        css = f"display:inline-block;margin:8px 8px 8px 0;padding:{padding};border:1px solid;{fill}"
        if (tag := self.pick(*["button"] * 6, "a", "input")) == "input":
            return self.part(role, css, tag, type="submit", value=text)
        return self.part(role, css, tag, text, **({"href": "#"} if tag == "a" else {}))

    def header(self) -> Element:
        count = self.pick("", " (0)", " 2", f" {self.money(self.amount() * 0)}")
        address = self.pick("/cart", "/cart", "/basket", "/checkout/cart", "#", "/c")
        if self.chance(0.25):
            icon = element("svg", width="24", height="24")
            cart = self.part("cart", "", self.pick("a", "button"), icon, aria_label=self.word("cart"))
        else:
            cart = self.part("cart", "", "a", self.word("cart") + count, href=address)
        menu = [
            element("a", self.good(), href=f"/c/{n}")
            for n in range(self.pick(0, 2, 3, 5, 8) * self.chance(0.5 if self.is_sparse else 1))
        ]
        tools = [element("a", self.word(key), href=f"/{key}") for key in ("search", "account") if self.chance(0.5)]
        tools.insert(
            self.pick(0, 9, 9, 9), cart.labelled("cart") if self.chance(0.92 if self.shows_prices else 0.2) else ""
        )
        logo_css = f"font-size:{self.between(16, 34)}px;font-weight:700;margin:0"
        drawn = self.picture("wordmark", self.between(90, 260), self.between(30, 90), self.pick(self.name, "", "logo"))
        wordmark = self.pick(self.name, self.name, drawn)
        logo = self.part(
            "logo", logo_css, self.pick("div", "div", "div", "span", "h1"), element("a", wordmark, href="/")
        )
        groups = [
            logo,
            self.part("menu", "display:flex;gap:18px", "nav", *menu),
            self.part("tools", "display:flex;gap:16px", "div", *tools),
        ]
        padding = f"{self.between(8, 28)}px {self.margin}px"
        css = f"display:flex;justify-content:space-between;align-items:center;gap:20px;padding:{padding}"
        return self.part(
            "header",
            css,
            self.pick("header", "header", "div"),
            *(groups if self.chance(0.7) else [logo, *menu, *tools]),
        )

    def cards(self, count: int) -> Element:
        width, with_buttons, heading = self.between(140, 300), self.chance(0.35), self.pick("h2", "h3", "div", "p")
        cards, with_ratings = [], self.chance(0.3)
        for _ in range(count):
            name, price = self.product_name(), self.amount()
            old = self.part(
                "old", "text-decoration:line-through;color:#777", "span", self.money(self.share_of(price, 1.1, 1.6))
            )
            cards.append(
                self.part(
                    "card",
                    f"width:{width}px",
                    "div",
                    self.picture("thumb", width, width, self.pick(name, "")),
                    self.part(
                        "caption",
                        "font-size:1em",
                        heading,
                        element("a", name, href=f"/products/{self.between(1, 999)}"),
                    ),
                    element(
                        "div",
                        old if self.chance(0.15) else None,
                        " ",
                        self.part("card-price", "font-weight:600", "span", *self.money_parts(price)),
                    )
                    if self.shows_prices
                    else None,
                    self.button(self.word("add")) if with_buttons and self.shows_prices else None,
                    element("p", self.word("sold_out")) if self.chance(0.04) else None,
                    element("div", self._stars()) if with_ratings else None,
                )
            )
        return self.part("related", "display:flex;flex-wrap:wrap;gap:20px", "div", *cards)

    def _stars(self) -> str:
        rating, count = self.between(30, 50) / 10, self.between(2, 300)
        return self.pick(
            f"★★★★☆ ({count})", f"{rating} ({count} {self.word('reviews')})", f"{rating} {self.word('out_of')} 5"
        )

    def page(self, title: str, content: list[Element | None], head: list[Element], layout: str = "") -> Element:
        offer = self.word("shipping").format(self.money(self.amount()))
        banner = self.part(
            "announcement", f"background:{self.accent};color:#fff;text-align:center;padding:8px", "div", offer
        )
        notice = self.part(
            "consent",
            self.pick(
                "position:fixed;inset:20% 25%;background:#eee;padding:40px",
                "position:fixed;inset:auto 0 0;background:#eee;padding:20px",
            ),
            "div",
            element(self.pick("h1", "h2", "p"), self.word("cookies")),
            element(
                "p",
                self.prose(12),
                " ",
                self.word("monthly").format(self.money(self.amount())) if self.chance(0.3) else "",
            ),
            self.button(self.word("accept")),
        )
        links = [
            element("p", element("a", self.pick(*self.locale.words["news"]), href="/info"))
            for _ in range(self.pick(0, 0, 3, 9))
        ]
        body = [
            banner if self.chance(0.35) else None,
            self.header() if self.chance(0.95) else None,
            self.part(
                "content",
                f"padding:20px {self.margin}px;{layout};{self._alignment}",
                self.pick("main", "main", "div"),
                *content,
            ),
            self.part(
                "footer", "padding:30px;color:#666", "footer", *links, f"© {self.between(2015, 2026)} {self.name}"
            )
            if self.chance(0.4 if self.is_sparse else 0.9)
            else None,
        ]
        if self.chance(0.15):
            body.insert(self.pick(0, 9), notice)
        rules = "".join(f".{name}{{{self._rules[role]}}}" for role, name in self._classes.items())
        links_css = self.pick("", "a{color:inherit;text-decoration:none}")
        style = (
            element("style", f"body{{margin:0;font:{self.text_size}px/1.4 sans-serif}}{links_css}{rules}")
            if self.has_css
            else None
        )
        title = self.pick(
            f"{title} – {self.name}", f"{title} | {self.name}", f"{self.name}: {title}", title, title, self.name
        )
        return element(
            "html",
            element("head", element("meta", charset="utf-8"), element("title", title), style, *head),
            element("body", *body),
            lang=self.locale.tag,
            dir="rtl" if self.locale.tag == "ar" else "ltr",
        )
