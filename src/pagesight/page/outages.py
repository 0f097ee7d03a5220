"""Telling a page of maintenance or of a passing error, which many shops send with HTTP 200."""

import re

from pagesight.page import Flow, RenderTree, has_tag
from pagesight.page.blocking import length_outside_menus

_SHORT, _NOTICE = (
    800,
    250,
)  # characters outside menus: of a page with such a heading, and of one that only has the words
_OUTAGE = re.compile(
    r"(under(going)?|down for|closed for|scheduled|some|performing|due to) (\w+ )?maintenance|maintenance (mode|work)"
    r"|be (right )?back (soon|shortly|in a)|be right back|something (has )?(went|gone) wrong"
    r"|(site|store|shop|service|server|page) (is )?(temporarily|currently) (unavailable|closed|down|offline)"
    r"|service unavailable|(internal )?server error|(fatal|database|application|unexpected|technical) (error|difficult"
    r"|problem)|error (has )?occurred|error establishing|bad gateway|gateway time.?out|try again (later|in a|shortly)"
    r"|wartungs(arbeit|modus)|(gleich|bald|in kürze) (wieder (da|für sie)|zurück)|fehler (ist )?aufgetreten"
    r"|schief ?ge(laufen|gangen)|technische[ns]? (störung|problem|fehler)|später (noch einmal|erneut)"
    r"|(en|de) maintenance|erreur (est survenue|s.est produite|interne|technique)|réessay\w+ (plus tard|dans|ultér)"
    r"|(en|de|por) mantenimiento|volve(re)?mos (pronto|en)|algo (ha )?(salió|salido|ido|fue) mal|producido un error"
    r"|ocurri(do|ó) un error|(de nuevo|int[eé]nt\w+) más tarde|em manutenção|ocorreu um erro|algo deu errado"
    r"|in manutenzione|verificato un errore|andato storto|riprova(re)? più tardi|(in|wegens|gepland) onderhoud"
    r"|onderhoudswerk|iets (mis|fout) ?gegaan|ging iets (mis|fout)|fout opgetreden|later (opnieuw|nog eens)"
    r"|underhållsarbete|något gick fel|noget gik galt|noe gikk galt|przerwa techniczna|prace (serwisowe|konserwac)"
    r"|wystąpił błąd|coś poszło nie tak|probíhá údržba|došlo k chybě|bakım (çalışması|modu)|bir hata oluştu"
    r"|технические работы|произошла ошибка|пошло не так|đang bảo trì|メンテナンス中|エラーが発生|维护中|維護中|系统错误"
    r"|점검 ?중|오류가 발생|تحت الصيانة|حدث خطأ",
    re.IGNORECASE | re.MULTILINE,
)


def outage(tree: RenderTree) -> str | None:
    """The words that tell of one. Ask only of pages without a product or a list."""
    flow, length = Flow.of(tree), length_outside_menus(tree)
    if length > _SHORT:
        return None
    in_menus = tree.sum_down(has_tag(tree, "a", "header", "nav", "footer", "form"))
    said = [
        flow.text_of(node) for node in (flow.pieces if length <= _NOTICE else tree.find("h1")) if not in_menus[node]
    ]
    found = _OUTAGE.search("\n".join(said))
    return found and found[0]
