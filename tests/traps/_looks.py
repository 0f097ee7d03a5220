"""Made-up goods, and ordinary shop pages for them in three looks. A tiny shop changes only the part that it is about."""

import random
from dataclasses import dataclass
from decimal import Decimal
from html import escape

from _shop import Offer, Request, Response

WORDS = [
    "Moss",
    "Harbour",
    "Ember",
    "Linden",
    "Quarry",
    "Juniper",
    "Tidal",
    "Heather",
    "Copper",
    "Alder",
    "Bracken",
    "Slate",
]
THINGS = [
    "Jug",
    "Lamp",
    "Blanket",
    "Kettle",
    "Stool",
    "Apron",
    "Mirror",
    "Planter",
    "Satchel",
    "Teapot",
    "Doormat",
    "Lantern",
]


@dataclass(frozen=True)
class Good:
    number: int
    name: str
    price: str
    is_in_stock: bool = True

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")


def goods(count: int, seed: int) -> list[Good]:
    chance = random.Random(seed)
    names = chance.sample([f"{word} {thing}" for word in WORDS for thing in THINGS], count)
    return [
        Good(100 + n, name, str(Decimal(chance.randrange(18, 180) * 50) / 100 + Decimal("0.00")))
        for n, name in enumerate(names)
    ]


def offers(stock: list[Good]) -> dict[str, Offer]:
    return {good.name: Offer(good.price, "InStock" if good.is_in_stock else "OutOfStock") for good in stock}


def picture(request: Request) -> Response | None:
    if not request.path.endswith(".svg"):
        return None
    colour = f"hsl({sum(request.path.encode()) * 37 % 360} 40% 60%)"
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="600" height="600"><circle cx="300" cy="300" r="260" fill="{colour}"/></svg>'
    return Response(drawing, content_type="image/svg+xml")


@dataclass(frozen=True)
class Look:
    """The parts are format strings."""

    shop: str
    sign: str
    style: str
    frame_html: str
    card_html: str
    grid_html: str
    product_html: str
    buy_html: str
    sold_out_html: str

    def money(self, amount: str) -> str:
        return f"{self.sign}{amount}"

    def page(self, title: str, body: str, menu: dict[str, str], head: str = "", top: str = "") -> str:
        """`menu` has addresses by label, and `top` goes into the header."""
        links = "".join(f'<li><a href="{escape(address)}">{label}</a></li>' for label, address in menu.items())
        return (
            f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{title} | {self.shop}</title><style>{self.style}</style>{head}</head>'
            f"<body>{self.frame_html.format(shop=self.shop, links=links, top=top, body=body)}</body></html>"
        )

    def card(self, good: Good, address: str) -> str:
        return self.card_html.format(good=good, address=escape(address), price=self.money(good.price))

    def grid(self, title: str, cards: list[str], below: str = "") -> str:
        return self.grid_html.format(title=title, cards="".join(cards), below=below)

    def product(
        self, good: Good, price: str | None = None, options: str = "", buy: str | None = None, below: str = ""
    ) -> str:
        """`price` and `buy` are HTML in place of the usual amount, and of the usual stock line and button."""
        usual = self.buy_html if good.is_in_stock else self.sold_out_html
        about = f"The {good.name} is made in small batches from lasting materials, and is checked by hand before it leaves the workshop."
        shown = self.money(good.price) if price is None else price
        return self.product_html.format(
            good=good, price=shown, options=options, buy=usual if buy is None else buy, about=about, below=below
        )


BASE = "body{font:16px sans-serif;margin:0 40px}ul{list-style:none;display:flex;flex-wrap:wrap;gap:24px;padding:0}button{padding:12px 28px}"

PLAIN = Look(
    "Fernhill Home",
    "$",
    BASE + "header,.product{display:flex;gap:40px;align-items:start}.price{font-size:24px}",
    '<header><a class="logo" href="/">{shop}</a><nav><ul>{links}</ul></nav>{top}<a class="cart" href="/cart">Cart (0)</a></header>'
    "<main>{body}</main><footer><p>Returns are free for 30 days.</p><p>&copy; {shop}</p></footer>",
    '<li class="card"><a href="{address}"><img src="/img/{good.number}.svg" width="240" height="240" alt="{good.name}"><h3>{good.name}</h3></a>'
    '<span class="price">{price}</span></li>',
    '<h1>{title}</h1><ul class="products">{cards}</ul>{below}',
    '<div class="product"><img src="/img/{good.number}.svg" width="520" height="520" alt="{good.name}"><div class="summary"><h1>{good.name}</h1>'
    '<p class="price">{price}</p><form method="post" action="/cart/add">{options}{buy}</form><p class="sku">SKU: FH-{good.number}</p>'
    '<div class="description"><p>{about}</p></div></div></div>{below}',
    '<p class="stock">In stock</p><button type="submit">Add to cart</button>',
    '<p class="stock">Out of stock</p><button type="submit" disabled>Sold out</button>',
)

BOXED = Look(
    "Wren and Wick",
    "£",
    BASE
    + ".row{display:flex;flex-wrap:wrap;gap:28px}.thumb{width:250px;border:1px solid #ddd}.amount{font-size:26px;font-weight:bold}",
    '<div id="top" class="row"><a href="/"><b>{shop}</b></a>{top}<a id="basket" href="/checkout/basket">Basket: 0 items</a></div>'
    '<div id="menu" role="navigation"><ul>{links}</ul></div><div id="content">{body}</div><div id="footer">{shop} Ltd. Prices include VAT.</div>',
    '<div class="thumb"><div class="image"><a href="{address}"><img src="/media/p{good.number}.svg" width="228" height="228" alt="{good.name}"></a></div>'
    '<div class="caption"><h4><a href="{address}">{good.name}</a></h4><p class="cost">{price}</p></div></div>',
    '<h1>{title}</h1><div class="row" id="list">{cards}</div>{below}',
    '<div class="row"><div class="col-left"><img src="/media/p{good.number}.svg" width="500" height="500" alt="{good.name}"></div><div class="col-right">'
    '<h1>{good.name}</h1><div>Product code: WW{good.number}</div><div class="amount">{price}</div><form method="post" action="/checkout/basket">'
    '{options}<label>Qty <input name="quantity" value="1" size="2"></label>{buy}</form></div></div><h2>Description</h2><div id="about">{about}</div>{below}',
    '<div>Availability: In Stock</div><button id="button-basket">Add to Basket</button>',
    '<div>Availability: Out of Stock</div><button id="button-basket" disabled>Add to Basket</button>',
)

SLEEK = Look(
    "Norda Studio",
    "€",
    BASE + ".x1,.x5,.x8{display:flex;flex-wrap:wrap;gap:36px}.x9{font-size:22px}",
    '<header class="x1"><a href="/">{shop}</a><nav aria-label="Main"><ul>{links}</ul></nav>{top}<a href="/cart" aria-label="Cart">Cart</a></header>'
    '<main class="x2">{body}</main><footer class="x3"><small>{shop}. Shipping across Europe.</small></footer>',
    '<article class="x6"><a href="{address}"><figure><img src="/cdn/{good.slug}.svg" width="220" height="220" alt=""></figure>'
    '<div class="x7">{good.name}</div><div>{price}</div></a></article>',
    '<section class="x4"><h1>{title}</h1><div class="x5">{cards}</div>{below}</section>',
    '<section class="x8"><figure><img src="/cdn/{good.slug}.svg" width="540" height="540" alt="{good.name}"></figure><div><h1>{good.name}</h1>'
    '<div class="x9">{price}</div><form method="post" action="/cart/add">{options}{buy}</form><details open><summary>Details</summary><p>{about}</p>'
    "<p>Art. no. N{good.number}</p></details></div></section>{below}",
    '<button name="add">Add to bag</button>',
    '<button name="add" disabled>Sold out</button>',
)
