"""How a page says that what was asked for is not there."""

import re

_NOT_FOUND = re.compile(
    r"(?<![\w.,-])404(?![\w.,])|not (be )?found|(can.?t|cannot|could ?n.?o?t|unable to|didn.?t) (seem to )?(find|locate"
    r"|be found)|(does ?n.?o?t|no longer) exists?|(has|have|been|was) (been )?(re)?moved|(is"
    r"|has) gone|looked everywhere|nothing (to see )?here|(page|link|product|item) (is |has )?(missing|broken"
    r"|unavailable|expired|vanished)|dead end|wrong turn|you.re lost|\bw?h?oops|nicht (ge)?f[iu]nden"
    r"|existiert (leider )?nicht|gibt es (leider )?nicht|introuvable|non trouvée?|n.existe (pas|plus)|pas (pu )?trouv"
    r"|no (se ha |hemos |se )?(pudo |podido |podemos )?enc(o|ue)ntr|no existe|não (foi )?encontr|não existe"
    r"|non (è stata )?trovat|non esiste|niet (ge)?v[io]nden|bestaat niet|(inte|ikke) (hitta|funnet|fundet|finde)"
    r"|hittades inte|finns inte|findes ikke|ei löy(dy|tynyt)|nie (została? )?(od|z)nalezion|nie istnieje|nenalezen"
    r"|nebyla nalezena|neexistuje|nem található|nu a fost găsit|bulunamadı|не найден|не существует|не знайден"
    r"|δεν βρέθηκε|không tìm thấy|tidak ditemukan|見つかりません|存在しません|不存在|找不到|未找到|走丢|찾을 수 없"
    r"|존재하지 않|غير موجود|لم يتم العثور|לא נמצא|ไม่พบ",
    re.IGNORECASE,
)


def says_not_found(text: str) -> bool:
    """
    >>> says_not_found("Seite nicht gefunden"), says_not_found("Peugeot 4040")
    (True, False)
    """
    return bool(_NOT_FOUND.search(text))
