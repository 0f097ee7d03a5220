"""The ways in which boards lay an advert out. Each also varies in wording, order, sizes and colours."""

from recipes.elements import Element, element

from .advert import Advert

_ROW = "display:flex;gap:32px;align-items:start"


def definitions(advert: Advert) -> Element:
    pairs = (part for caption, value in advert.facts() for part in (element("dt", caption), element("dd", value)))
    facts = advert.box("display:grid;grid-template-columns:200px 1fr", *pairs, tag="dl")
    return element("article", advert.logo(), advert.title(), facts, advert.prose(), advert.actions())


def table(advert: Advert) -> Element:
    rows = (element("tr", element("th", caption), element("td", value)) for caption, value in advert.facts())
    facts = advert.box("text-align:left", element("tbody", *rows), tag="table")
    main = advert.box("flex:1", advert.title(), advert.actions(), facts, advert.prose())
    return advert.box(_ROW, element("div", advert.logo()), main, advert.similar())


def sidebar(advert: Advert) -> Element:
    facts = (
        element("div", advert.box("color:#666;font-size:.85em", caption), value) for caption, value in advert.facts()
    )
    side = advert.box("flex:0 0 280px;padding:20px;background:#f3f3f3", advert.logo(), *facts, advert.actions())
    return element(
        "div", advert.box(_ROW, advert.box("flex:1", advert.title(), advert.prose()), side), advert.similar(_ROW)
    )


def chips(advert: Advert) -> Element:
    css = "padding:4px 12px;border-radius:14px;background:#eee"
    facts = (advert.box(css, f"{caption}: ", value, tag="li") for caption, value in advert.facts())
    row = advert.box("display:flex;flex-wrap:wrap;gap:8px;padding:0;list-style:none", *facts, tag="ul")
    top = advert.box(_ROW, advert.logo(), element("div", advert.title(), element("p", advert.company)))
    return element("div", top, row, advert.actions(), advert.prose(), advert.similar(_ROW))


def banner(advert: Advert) -> Element:
    tiles = (
        advert.box("padding:12px;border:1px solid #ddd", element("h4", caption), value)
        for caption, value in advert.facts()
    )
    grid = advert.box("display:grid;grid-template-columns:repeat(4,1fr);gap:12px", *tiles)
    top = advert.box("text-align:center", advert.picture(900, 160, ""), element("div", advert.logo()), advert.title())
    return element("div", top, advert.prose(), grid, advert.actions())


def notice(advert: Advert) -> Element:
    """Each fact is one text with its caption."""
    lines = [
        Element("p", [f"{caption}: {value.children[0]}"], values=value.values) for caption, value in advert.facts()
    ]
    return advert.box("max-width:640px", advert.title(), *lines, advert.prose(), advert.actions(), advert.logo())


def beside_results(advert: Advert) -> Element:
    facts = (element("li", element("b", caption), " ", value) for caption, value in advert.facts())
    main = advert.box("flex:1", advert.logo(), advert.title(), advert.actions(), element("ul", *facts), advert.prose())
    return advert.box(_ROW, advert.similar("width:300px"), main)


def lines(advert: Advert) -> Element:
    parts = (part for caption, value in advert.facts() for part in (f"{caption} – ", value, element("br")))
    top = advert.box("display:flex;justify-content:space-between;align-items:start", advert.title(), advert.logo())
    return element("div", top, advert.prose(), element("p", *parts), advert.actions(), advert.similar(_ROW))


LAYOUTS = (definitions, table, sidebar, chips, banner, notice, beside_results, lines)
