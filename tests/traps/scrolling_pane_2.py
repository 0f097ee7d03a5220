"""The list page of an outdoor shop is fixed to the window, and only its results column scrolls.
A marker at the foot of that column loads the next batch when it comes into view."""

from _second_looks import GEAR, TARN, Store, as_json, expected
from _shop import Day, Request, Response

STORE = Store(TARN, {"/range": ("The range", GEAR)}, "/gear/{slug}")
DAYS = [Day(expected(GEAR))]
CURSORS = {"c7Qx": (6, "k2Lm"), "k2Lm": (10, "z9Rb"), "z9Rb": (14, None)}
STYLE = """<style>html,body{height:100%;overflow:hidden}#root{height:100%;display:flex;flex-direction:column}
main{flex:1;min-height:0;display:flex;gap:32px}.w-56{width:224px}.h-px{height:1px}
.overflow-auto{overflow:auto;width:640px;max-height:760px}</style>"""
SCRIPT = """<script>{
  const marker = document.querySelector('.h-px');
  let cursor = 'c7Qx';
  const watcher = new IntersectionObserver(async seen => {
    if (!seen.some(entry => entry.isIntersecting)) return;
    watcher.disconnect();
    const batch = await fetch(`/data/range?cursor=${cursor}`).then(reply => reply.json());
    marker.previousElementSibling.append(document.createRange().createContextualFragment(batch.markup));
    if (cursor = batch.cursor) watcher.observe(marker);
  }, {root: marker.parentElement, rootMargin: '40px'});
  watcher.observe(marker);
}</script>"""


def respond(request: Request) -> str | Response | None:
    if request.path == "/range":
        side = '<aside class="w-56"><h1>The range</h1><p>Clothing and kit for the fells.</p></aside>'
        column = f'<div class="overflow-auto">{TARN.grid(STORE.tiles(GEAR[:6]))}<div class="h-px"></div></div>'
        return STORE.page("The range", side + column + SCRIPT, STYLE)
    if request.path == "/data/range" and request.query.get("cursor") in CURSORS:
        start, cursor = CURSORS[request.query["cursor"]]
        return as_json({"markup": "".join(STORE.tiles(GEAR[start : start + 4])), "cursor": cursor})
    return STORE.serve(request)
