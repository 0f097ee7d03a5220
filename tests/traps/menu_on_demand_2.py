"""The two entries in the menu of a Dutch shop fetch their categories when the pointer rests on them or presses them.
No page links to a category before that."""

from _second_looks import BIKE, WINKEL, Store, as_json, as_script, expected
from _shop import Day, Request, Response

AISLES = {
    "/c/licht-en-geluid/": ("Licht en geluid", BIKE[:3]),
    "/c/stallen/": ("Stallen en dragen", BIKE[3:6]),
    "/c/werkplaats/": ("Werkplaats", BIKE[6:10]),
    "/c/comfort/": ("Comfort", BIKE[10:14]),
}
GROUPS = {"12": list(AISLES)[:2], "19": list(AISLES)[2:]}
MENU = [
    f'<span class="has-children" tabindex="0" data-groep="{key}">{label} ▾</span>'
    for key, label in (("12", "Accessoires"), ("19", "Onderdelen"))
]
HEAD = """<style>.menu-item{position:relative;cursor:pointer}
.sub-menu{position:absolute;top:100%;left:0;width:190px;padding:14px;background:#123;list-style:none;z-index:5}</style>
<script src="/js/navigatie.js" defer></script>"""
STORE = Store(WINKEL, AISLES, "/product/{slug}/", featured=[BIKE[1], BIKE[4], BIKE[10]], menu=MENU, head=HEAD)
DAYS = [Day(expected(STORE.stock))]
SCRIPT = """for (const kop of document.querySelectorAll('.has-children')) {
  let paneel;
  const uitklappen = async () => {
    if (paneel) return;
    const lijst = paneel = Object.assign(document.createElement('ul'), {className: 'sub-menu'});
    kop.after(lijst);
    for (const regel of await (await fetch('/api/navigatie/' + kop.dataset.groep)).json()) {
      const verwijzing = Object.assign(document.createElement('a'), {href: regel.pad, textContent: regel.naam});
      lijst.appendChild(document.createElement('li')).append(verwijzing);
    }
  };
  for (const soort of ['mouseenter', 'click', 'focus']) kop.addEventListener(soort, uitklappen);
  kop.parentNode.addEventListener('mouseleave', () => { paneel?.remove(); paneel = null; });
}"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/js/navigatie.js":
        return as_script(SCRIPT)
    if paths := GROUPS.get(request.path.removeprefix("/api/navigatie/")):
        return as_json([{"pad": path, "naam": AISLES[path][0]} for path in paths])
    return STORE.serve(request)
