"""What the sections of a page are about, by the words of their headings and attributes."""

import re
from functools import lru_cache, reduce
from operator import or_

import numpy as np

from pagesight.fields.features.lexicon import Meanings, lexicon
from pagesight.page import RenderTree
from pagesight.page.naming import Naming
from pagesight.page.tree import per_tree

_STEMS = {
    "description": "desc$ descr overview about$ synopsis story$ rte$ beschreib produktbeschreib artikelbeschreib"
    " présentation omschrijving beschrijving productomschr beskriv produktbeskriv kuvaus opis popis leírás açıklama"
    " описани опис$ περιγραφ mô$ deskripsi الوصف وصف תיאור 説明 描述 介绍 详情 설명 sobre$ acerca",
    "features": "feature highlight bullet benefit detail détail detalle detalhe dettagli informa info$ merkmale"
    " vorteile особенност 特徴 特点",
    "specifications": "spec$ specs$ specifi spezifi spécifi especifi specyfi attribut propert characteristic caract"
    " caratteristic techni técnic tecnic ficha fiche$ scheda dimension paramet daten$ datenblatt eigenschaft kenmerk"
    " eigenschap egenskap additional özellik характеристик параметр χαρακτηρ thông$ المواصفات 仕様 スペック 规格 参数"
    " 사양 datasheet",
    "materials": "material matière composi ingredient ingrédient zutaten care$ pflege fabric fit$ состав usage"
    " directions",
    "reviews": "review rating comment testimonial bewertung rezension avis$ opini recens recenz avalia beoordel omdöme"
    " отзыв yorum レビュー 评价 评论 yotpo jdgm okendo stamped bazaarvoice bv$",
    "questions": "faq question answer fragen pregunta pergunta вопрос",
    "delivery": "shipping deliver dispatch return refund exchange warrant guarante garant payment versand liefer"
    " rückgabe zahlung livraison retour paiement envío envio entrega devolu pago$ spedizion reso$ verzend bezorg"
    " levering frakt dostaw zwrot doprav kargo iade$ доставк оплат возврат гарант giao$ 送料 配送 返品 배송 policy"
    " terms$ pickup",
    "related": "related recommend similar upsell crosssell cross$ also$ recently sponsor suggest accessor bundle compar"
    " ähnlich similaires relacionad correlati podobn benzer похож おすすめ 関連 推荐 card$ tile$",
    "trail": "breadcrumb crumb bread trail$ ariane migas path$ pathway wayfinding krümel крошк",
    "home": "home$ homepage start$ startseite accueil inicio início hem$ forside etusivu úvod domů główna főoldal"
    " anasayfa главная головна trang$ الرئيسية ホーム 首页 トップ 홈",
    "back": "back$ zurück retour volver voltar indietro terug назад previous prev$ next$",
    "menu": "nav$ navbar navigation menu megamenu header topbar footer sidebar widget",
    "overlay": "modal popup dialog drawer cookie consent newsletter subscribe tooltip login",
    "tabs": "tab$ tabs$ tabpanel panel accordion collaps toggle expand",
    "short": "short$ summary excerpt teaser intro kurz",
    "buying": "price cart$ basket buy$ qty quantity stock$ wishlist variant option swatch colou?r$ share$ social",
    "size guide": "size$ sizing chart$ guide$ größentabelle",
    "more": "more$ less$ mehr$ weniger plus$ más$ mais$ meer$ read$ show$ подробнее",
    "meta": "sku$ categor tags?$ meta$ brand vendor seller",
    "gallery": "gallery galer media$ photo image zoom slide carousel swiper slick fotorama lightbox",
    "thumbnail": "thumb",
    "decoration": "logo icon badge banner flag$ avatar sprite trust placeholder video",
}
TOPICS = tuple(_STEMS)

_topics_of_word = lexicon(_STEMS)
_WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\d_A-Z])|[^\W\d_]+")


@lru_cache(maxsize=100_000)
def _topics_of_token(token: str) -> int:
    return reduce(or_, map(_topics_of_word, map(str.lower, _WORD.findall(token))), 0)


def topics_of(text: str) -> int:
    """A bit for each of `TOPICS`."""
    found = 0
    for token in text.split():
        found |= _topics_of_token(token)
    return found


@per_tree
def named_topics(tree: RenderTree) -> Meanings:
    """By node: those in its attributes."""
    masks = [tree.map_attribute(name, lambda value: topics_of(value[:160]), np.uint64) for name in Naming.TOPIC]
    return Meanings(np.bitwise_or.reduce(masks), len(TOPICS))
