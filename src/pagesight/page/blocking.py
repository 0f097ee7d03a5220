"""Telling a captcha or a refusal from a shop's own page, so that a ban is never taken for a product that has gone."""

import re

from pagesight.page import Flow, RenderTree, has_tag

_LONGEST = 1500  # characters of text. A shop's own page, with its menus, has more
_MOST_LINKS = 6
_SHORT = 400
_AROUND = 8  # characters
_REFUSAL = re.compile(
    r"access (to \w+ \w+ )?(is |has been |was )?(temporarily )?(denied|blocked|restricted)|403.{0,3}forbidden"
    r"|^forbidden$|not a (ro)?bot|enable js and disable|enable javascript and cookies"
    r"|(you|ip|address|request|requests)( ha(ve|s) been| was| were| is| are)? (temporarily )?(blocked|banned|rejected)"
    r"|requested url was rejected|permission to access|request unsuccessful|too many requests|rate.limit"
    r"|(unusual|suspicious|automated) (traffic|activity|access|requests|queries)|pardon our interruption"
    r"|(are you|you are|you.re|i.m|i am) (not )?(an? )?(real )?(robot|human|bot)\b|robot (check|or human)"
    r"|(human|security|bot) (verification|check)|(checking|verifying) (your browser|if the site)|^just a moment"
    r"|press (&|and) hold|(characters|letters|text) you see|(solve|complete) (the|this) (captcha|puzzle|challenge)"
    r"|zugriff (wurde )?(verweigert|gesperrt|blockiert)|kein roboter|ein mensch sind|sicherheits(überprüfung|abfrage)"
    r"|accès (refusé|bloqué|interdit)|pas un robot|êtes (un )?humain|avez été bloqué"
    r"|acceso (denegado|bloqueado)|(no eres|no soy|no es) un robot|eres (un )?humano"
    r"|acesso (negado|bloqueado)|não (é|sou) um robô|accesso (negato|bloccato)|non (sei|sono) un robot"
    r"|toegang (geweigerd|geblokkeerd)|geen robot|åtkomst nekad|adgang nægtet|(inte|ikke)( är| er)? en robot"
    r"|odmowa dostępu|dostęp (zabroniony|zablokowany)|nie jeste[mś] robotem|přístup (byl )?(odepřen|zamítnut)"
    r"|erişim (engellendi|reddedildi)|robot olmadığ|доступ .{0,20}(запрещ|ограничен|заблок|заборон)|не робот"
    r"|访问被拒绝|拒绝访问|存取被拒|访问受限|人机验证|安全验证|滑块|アクセス.{0,12}(拒否|制限|ブロック|遮断)"
    r"|ロボットでは|접근이 (거부|차단|제한)|로봇이 아[닙님니]|تم رفض الوصول|الوصول مرفوض|لست (برنامج )?روبوت"
    r"|pääsy (on )?estetty|et ole robotti|hozzáférés (megtagadva|letiltva)|nem (vagyok )?robot|acces (interzis|blocat)"
    r"|nu (sunt|ești|sunteți) (un )?robot|πρόσβαση (απαγορεύεται|απορρίφθηκε)"
    r"|δεν (είμαι|είστε) ρομπότ|nejs(em|te) robot"
    r"|truy cập bị (từ chối|chặn)|không phải (là )?(người máy|robot)|akses ditolak|bukan robot|การเข้าถึงถูกปฏิเสธ"
    r"|ไม่ใช่(หุ่นยนต์|บอท)|הגישה נדחתה|(לא|אינך) רובוט|不是[机機]器人",
    re.IGNORECASE | re.MULTILINE,
)
# What a challenge asks of a visitor. Unlike a form's checkbox, it counts among a shop's menus if little else is there.
_TASK = re.compile(
    r"(press|click|tap) (&|and) hold|(verify|confirm|prove|know) (that )?you.{1,3}re (an? )?(real )?(human|person"
    r"|not a (ro)?bot)|(characters|letters) you see|(solve|complete) (the|this) (captcha|puzzle|challenge"
    r"|security check)|slide to (verify|complete)|gedrückt halten|halten sie .{0,30}gedrückt|ein mensch sind"
    r"|appuyez .{0,12}maintenez|êtes (un )?humain|mant[ée]n\w* pulsado|mant[ée]n\w* presionado|eres (un )?humano"
    r"|pressione e segure|tieni premuto|ingedrukt houden|нажмите и удерживайте|長押し|按住|人机验证"
    r"|houd .{0,20}ingedrukt|een mens bent|(sei|essere) (un )?(essere )?umano|é (um )?humano|mantenha pressionado"
    r"|(tryck|tryk|trykk) (och|og) h[åo]l[ld]|(är|er) (en |et )?m[äe]nn(isk|esk)|(naciśnij|kliknij) i przytrzymaj"
    r"|jesteś człowiekiem|stiskněte a podržte|jste člověk|basılı tut|insan olduğunuzu|paina ja pidä|olet ihminen"
    r"|tartsa (le)?nyomva|țineți apăsat|вы человек|натисніть і утримуйте|ви людина|πατήστε παρατεταμένα|nhấn và giữ"
    r"|tekan dan tahan|กดค้าง|[长長]按|人間であること"
    r"|show (that )?you.{1,3}re (a )?human|길게 (누르|눌러)|사람(인지|임을)|اضغط (مطول|مع الاستمرار)|أنك إنسان",
    re.IGNORECASE,
)
# Frames and scripts that only a challenge loads. reCAPTCHA and its like also guard ordinary forms, so they count only
# on a page with little else.
_CHALLENGE = re.compile(
    r"captcha-delivery\.|px-captcha|_Incapsula_Resource\?(?!SWJ)|challenge-form|cf-chl|validateCaptcha"
)
_WIDGET = re.compile(r"g-recaptcha(?!-)|h-captcha|cf-turnstile|captcha[-_]?(container|box|form|image)|^captcha$", re.I)


def refusal(tree: RenderTree) -> str | None:
    """What shows that a page is a block page. Ask only of pages without a product."""
    flow = Flow.of(tree)
    is_bare = len(flow.text) <= _LONGEST and sum(tree.displayed[link] for link in tree.find("a")) <= _MOST_LINKS
    # Among a shop's menus, only a heading that says little else counts: an article or a search may quote the words.
    for heading in (re.split(r" [-–|] ", tree.title)[0], *map(flow.text_of, tree.find("h1")[:2])):
        if (found := _REFUSAL.search(heading)) and (is_bare or len(heading) - len(found[0]) <= _AROUND):
            return f"it says {found[0]!r}"
    if not is_bare:
        task = _TASK.search(flow.text) if length_outside_menus(tree) <= _SHORT else None
        return task and f"it says {task[0]!r}"
    if found := _REFUSAL.search(flow.text) or _TASK.search(flow.text):
        return f"it says {found[0]!r}"
    fields = (tree.attributes[node].get("type") in ("password", "email") for node in tree.find("input"))
    is_only_a_captcha = len(flow.text) <= _SHORT and not tree.find("textarea") and not any(fields)
    names = [
        attributes[name]
        for attributes in tree.attributes
        for name in ("src", "id", "class", "action")
        if name in attributes
    ]
    if any(map(_CHALLENGE.search, (*names, *map(tree.raw_text, tree.find("script"))))) or (
        is_only_a_captcha and any(map(_WIDGET.search, names))
    ):
        return "it holds a captcha"
    return None


def length_outside_menus(tree: RenderTree) -> int:
    flow, in_menus = Flow.of(tree), tree.sum_down(has_tag(tree, "a", "header", "nav", "footer"))
    return sum(flow.stop[node] - flow.start[node] for node in flow.pieces if not in_menus[node])
