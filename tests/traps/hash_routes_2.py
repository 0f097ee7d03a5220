"""A Spanish stationer is a single page whose sections, further pages and articles lie behind `#!/` addresses.
Each view is fetched when it is opened."""

from _second_looks import ES, PAPER, TIENDA, Store, as_json, expected, link, number
from _shop import Day, Request, Response

AISLES = {"#!/seccion/papel": ("Papel", PAPER[:8]), "#!/seccion/escritura": ("Escritura", PAPER[9:13])}
STORE = Store(TIENDA, AISLES, "#!/articulo/{slug}")
DAYS = [Day(expected(STORE.stock))]
NEVER = "POST "
SCRIPT = """<script>
async function pintar() {
  const ruta = location.hash, zona = document.getElementById('maincontent');
  zona.textContent = 'Cargando…';
  const vista = await (await fetch('/api/vista?' + new URLSearchParams({ruta: ruta.substring(2)}))).json();
  if (ruta !== location.hash) return;
  zona.innerHTML = vista.contenido;
  document.title = vista.titulo + ' – Papelería Almendro';
}
window.onhashchange = window.onload = pintar;
</script>"""


def view(route: str) -> tuple[str, str]:
    if item := STORE.at(route):
        return item.name, TIENDA.detail(item)
    section, _, page = route.partition("/pagina/")
    if section not in AISLES:
        return "Inicio", f"<h1>{ES.welcome}</h1><p>{ES.intro}</p>"
    (title, goods), page = AISLES[section], max(1, number(page, 1))
    pager = link(f"{section}/pagina/{page - 1}", "Anterior") if page > 1 else ""
    pager += link(f"{section}/pagina/{page + 1}", "Siguiente") if page * 4 < len(goods) else ""
    grid = TIENDA.grid(STORE.tiles(goods[page * 4 - 4 : page * 4]))
    return title, f'<h1>{title}</h1>{grid}<div class="pages">{pager}</div>'


def respond(request: Request) -> str | Response | None:
    if request.path == "/":
        return STORE.page("Inicio", "", SCRIPT)
    if request.path == "/api/vista":
        title, content = view("#!" + request.query.get("ruta", ""))
        return as_json({"titulo": title, "contenido": content})
    return STORE.serve(request)
