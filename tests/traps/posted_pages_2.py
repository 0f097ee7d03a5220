"""A Spanish Web Forms shop pages its list with `__doPostBack` and a view state that must be sent back.
The same form also holds the links that buy and subscribe."""

from base64 import b64encode

from _second_looks import PAPER, TIENDA, Store, expected, link
from _shop import Day, Request, Response, redirect

STORE = Store(TIENDA, {"/Catalogo.aspx": ("Catálogo", PAPER[:14])}, "/Fichas/{slug}.aspx")
DAYS = [Day(expected(STORE.stock))]
NEVER = r"/Pedido\.aspx|/Boletin\.aspx|POST /checkout"
STATES = {b64encode(f"catalogo|hoja={n}|orden=0".encode()).decode(): n for n in (1, 2, 3)}
SCRIPT = """<script>function __doPostBack(target, argument) {
  var theForm = document.forms.aspnetForm;
  theForm.__EVENTTARGET.value = target;
  theForm.__EVENTARGUMENT.value = argument;
  theForm.submit();
}</script>"""


def postback(control: str, label: str, argument: str = "") -> str:
    return link(f"javascript:__doPostBack('ctl00$cuerpo${control}','{argument}')", label)


def respond(request: Request) -> str | Response | None:
    if request.path == "/Pedido.aspx":
        return STORE.prose("Tu pedido", "Hemos añadido el artículo.")
    if request.path == "/Boletin.aspx":
        return STORE.prose("Boletín", "Gracias por suscribirte.")
    if request.path != "/Catalogo.aspx":
        return STORE.serve(request)
    page, control = 1, request.form.get("__EVENTTARGET", "").rpartition("$")[2]
    if request.method == "POST":
        if request.form.get("__VIEWSTATE") not in STATES:
            return Response("<h1>El estado de vista no es válido.</h1>", 500)
        if control in ("lnkComprar", "lnkAlta"):
            return redirect("/Pedido.aspx" if control == "lnkComprar" else "/Boletin.aspx")
        page = min(3, max(1, STATES[request.form["__VIEWSTATE"]] + {"lnkSig": 1, "lnkAnt": -1}.get(control, 0)))
    cards = [
        TIENDA.tile(item, STORE.href(item), extra=postback("lnkComprar", "Comprar", str(item.id)) * item.stocked)
        for item in STORE.stock[page * 5 - 5 : page * 5]
    ]
    state = {"__EVENTTARGET": "", "__EVENTARGUMENT": "", "__VIEWSTATE": list(STATES)[page - 1]}
    hidden = "".join(f'<input type="hidden" name="{key}" id="{key}" value="{value}">' for key, value in state.items())
    back, forward = postback("lnkAnt", "‹ Anterior") * (page > 1), postback("lnkSig", "Siguiente ›") * (page < 3)
    main = f"""<form name="aspnetForm" id="aspnetForm" method="post" action="./Catalogo.aspx">{hidden}{SCRIPT}
<h1>Catálogo</h1>{TIENDA.grid(cards)}
<table id="ctl00_cuerpo_tblPie"><tr><td>{back}</td><td><b>{page}</b></td><td>{forward}</td></tr></table>
<p>Recibe las novedades: <input name="ctl00$cuerpo$txtCorreo"> {postback("lnkAlta", "Suscribirme")}</p></form>"""
    return STORE.page("Catálogo", main)
