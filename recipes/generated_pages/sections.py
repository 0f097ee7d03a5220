"""A product's trail, gallery, description and specifications, among sections that are none of them."""

from recipes.elements import Element, element

from .shop import Shop


def trail(shop: Shop, name: str) -> Element:
    steps = [
        shop.pick(shop.word("home"), shop.word("home"), shop.name),
        *(shop.pick(shop.good(), shop.made_up_word()) for _ in range(shop.between(1, 3))),
    ]
    steps = list(dict.fromkeys(steps))
    parts: list[Element | str] = [
        element("a", step, href=f"/c/{place}" if place else "/") for place, step in enumerate(steps)
    ]
    if shop.chance(0.6):
        steps.append(name)
        parts.append(shop.pick(name, element("span", name)))
    if shop.chance(0.4):
        holder = shop.part(
            "breadcrumbs",
            "display:flex;gap:12px;list-style:none",
            shop.pick("ol", "ul"),
            *(element("li", part) for part in parts),
        )
    else:
        separator = shop.pick(" › ", " / ", " > ", " » ")
        holder = shop.part(
            "breadcrumbs",
            "",
            shop.pick("nav", "div", "p"),
            *[piece for part in parts for piece in (separator, part)][1:],
        )
    return holder.holding("breadcrumbs", *steps)


def gallery(shop: Shop, name: str) -> Element:
    width = shop.between(280, 620)
    height = int(width * shop.pick(0.7, 1, 1, 1.3))
    photo = shop.picture("photo", width, height, shop.pick(name, "", "", shop.prose(5))).labelled("image")
    if shop.has_css and shop.chance(0.06):
        return element(
            "div", style=f"width:{width}px;height:{height}px;background-image:url(https://cdn.example/main.jpg)"
        ).labelled("image")
    others = [shop.picture("photo", width, height, shop.pick(name, "")) for _ in range(shop.pick(0, 0, 1, 2, 4, 6))]
    addresses = [picture.attributes["src"] for picture in (photo, *others)]
    if shop.chance(0.1) and not addresses[0].startswith("data:"):  # loaded once it is scrolled to
        photo.attributes |= {
            "src": "/img/placeholder.gif",
            shop.pick("data-src", "data-lazy", "data-original"): addresses[0],
        }
    if not others:
        return shop.pick(photo, shop.part("gallery", "", "div", photo)).holding("images", *addresses)
    small = [address if address.startswith("data:") else f"{address}?width=100" for address in addresses]
    thumbnails = [
        element("img", src=address, **({"width": "70", "height": "70"} if shop.has_css else {}))
        for address in small[shop.between(0, 1) :]
    ]
    if shop.chance(0.3):
        thumbnails = [
            element("a", thumbnail, href=thumbnail.attributes["src"].partition("?")[0]) for thumbnail in thumbnails
        ]
    slides = [element("div", other, **({"hidden": ""} if shop.chance(0.9) else {})) for other in others] * shop.chance(
        0.4
    )
    row = shop.part("thumbnails", "display:flex;gap:6px", "div", *thumbnails)
    parts = [photo, *slides, row] if shop.chance(0.6) else [row, photo, *slides]
    return shop.part("gallery", "", "div", *parts).holding("images", *addresses)


def swatches(shop: Shop) -> Element:
    return shop.part(
        "swatches", "", "div", *(shop.picture("swatch", 28, 28, shop.made_up_word()) for _ in range(shop.between(2, 5)))
    )


def description(shop: Shop, *, is_short: bool) -> Element:
    paragraphs = [_sentences(shop) for _ in range(1 if is_short else shop.between(1, 4))]
    points = [shop.prose(shop.between(2, 8)).capitalize()[:-1] for _ in range(0 if is_short else shop.pick(0, 0, 3, 5))]
    parts = [
        *(element("p", text) for text in paragraphs),
        element("ul", *(element("li", point) for point in points)) if points else None,
    ]
    holder = parts[0] if is_short and shop.chance(0.7) else shop.part("description", "", "div", *parts)
    return holder.holding("description", *paragraphs, *points)


def specifications(shop: Shop, captioned: list[tuple[str, str]]) -> Element:
    values = (f"{shop.between(2, 900)} {shop.pick('g', 'cm', 'ml', 'W')}", shop.made_up_word(), shop.prose(3)[:-1])
    pairs = [(shop.made_up_word(), shop.pick(*values) + " x" * place) for place in range(shop.between(2, 4))]
    pairs = [
        (name, shop.pick(value, f"{shop.between(2, 99)} kg", shop.made_up_word())) for name, value in pairs
    ] + captioned
    shop.random.shuffle(pairs)
    match shop.pick("table", "table", "definitions", "list", "rows", "rows"):
        case "table":
            cell = shop.pick("th", "td")
            holder = element(
                "table",
                element("tbody", *(element("tr", element(cell, name), element("td", value)) for name, value in pairs)),
            )
        case "definitions":
            holder = element(
                "dl", *(part for name, value in pairs for part in (element("dt", name), element("dd", value)))
            )
        case "list":
            holder = element("ul", *(element("li", f"{name}: {value}") for name, value in pairs))
        case _:
            first, second = shop.pick(("b", "span"), ("span", "span"), ("div", "div"))
            holder = element(
                "div", *(element("div", element(first, name), " ", element(second, value)) for name, value in pairs)
            )
    return holder.holding("specifications", *map(list, pairs))


def panels(shop: Shop, contents: dict[str, Element]) -> Element:
    """Under headings, in tabs or in an accordion, with delivery terms and reviews among them."""
    if shop.chance(0.5):
        contents["delivery"] = element("div", *(element("p", _sentences(shop)) for _ in range(shop.between(1, 2))))
    if shop.chance(0.3):
        contents["reviews"] = element(
            "div",
            *(element("div", element("b", shop.made_up_word()), element("p", _sentences(shop))) for _ in range(2)),
        )
    titled = [
        (shop.word(key).capitalize(), content, shop.pick(key, shop.word(key).lower(), f"panel-{place}"))
        for place, (key, content) in enumerate(contents.items())
    ]
    match shop.pick("headings", "tabs", "accordion"):
        case "headings":
            return element("div", *(element("section", element("h2", title), content) for title, content, _ in titled))
        case "accordion":
            return element(
                "div", *(element("details", element("summary", title), content) for title, content, _ in titled)
            )
    tabs = element(
        "div", *(element("button", title, role="tab", aria_controls=name) for title, _, name in titled), role="tablist"
    )
    shut = [{}, *[{"hidden": ""}] * len(titled)]
    return element(
        "div",
        tabs,
        *(
            element("div", content, id=name, role="tabpanel", **state)
            for (_, content, name), state in zip(titled, shut, strict=False)
        ),
    )


def _sentences(shop: Shop) -> str:
    return " ".join(shop.prose(shop.between(5, 14)).capitalize() for _ in range(shop.between(1, 4)))
