"""The words and money formats of each language that pages are generated in."""

from dataclasses import dataclass

from .phrases import KEYS, PHRASES

_KEYS = (
    "cart add buy sold_out wish was save shipping monthly unit member net related reviews checkout total search account"
    " cookies accept news goods now price each multibuy gross notify or"
).split()

_WORDS = {
    "en": "Cart,Basket,Bag,My cart|Add to cart,Add to basket,Add to bag,Add to trolley|Buy it now|Sold out,Out of stock|Add to wishlist|Was,RRP,List price:|Save,You save|Free shipping on orders over {},Delivery {},Spend {} for free returns|or {} a month,4 payments of {},Finance from {}/mo,{}/mo. for 12 months,{} per month,Only {} a week,{} x 3 interest-free instalments|{} / kg,({} per 100 ml)|Members pay {},{} Member price,{} with Clubcard,Club price {},{} for subscribers,Trade price: {}|{} excl. VAT,{} ex VAT,Excl. tax: {},{} + VAT|You may also like,Related products,Customers also bought|reviews|Checkout|Subtotal,Total|Search|Account|This site uses cookies|Accept|Journal,About us,Help|Desk Lamp,Trail Shoes,Rain Jacket,Coffee Grinder,Headphones,Garden Chair,Face Cream,Backpack|Now,Sale,Our price:|Price:,Regular price,Non-members:|each|2 for {},Buy 3 for {},Box of 6: {}|incl. VAT,inc VAT,including tax|Notify me,Email me when available,Request a quote|or,or pay,Pay in full:,Buy outright",
    "de": "Warenkorb,Einkaufswagen|In den Warenkorb,In den Einkaufswagen|Jetzt kaufen|Ausverkauft|Auf den Merkzettel|UVP,statt|Sie sparen|Versandkostenfrei ab {},zzgl. {} Versand|oder {} monatlich,Finanzierung ab {} mtl.|{} / kg,Grundpreis {} / l|Mit Kundenkarte {},{} für Mitglieder,Clubpreis {}|{} netto,{} zzgl. MwSt.,{} exkl. MwSt.|Ähnliche Artikel,Kunden kauften auch|Bewertungen|Zur Kasse|Zwischensumme,Gesamt|Suchen|Mein Konto|Wir verwenden Cookies|Akzeptieren|Ratgeber,Über uns|Tischleuchte,Wanderschuhe,Regenjacke,Kaffeemühle,Kopfhörer,Gartenstuhl|Jetzt,nur|Preis:,Normalpreis|pro Stück|2 für {}|inkl. MwSt.|Benachrichtigen,Angebot anfordern|oder,Einmalig",
    "fr": "Panier,Mon panier|Ajouter au panier|Acheter maintenant|Épuisé,Rupture de stock|Ajouter aux favoris|Prix conseillé,au lieu de|Économisez|Livraison offerte dès {}|ou 3 fois {},{} par mois|{} / kg|Prix adhérent {}|{} HT|Vous aimerez aussi,Produits similaires|avis|Commander|Sous-total,Total|Rechercher|Mon compte|Ce site utilise des cookies|Accepter|Conseils,À propos|Lampe de bureau,Chaussures,Veste de pluie,Moulin à café,Casque audio|Maintenant|Prix :,Prix public|l'unité|2 pour {}|TTC|Me prévenir,Demander un devis|ou,Au comptant",
    "es": "Carrito,Cesta|Añadir al carrito,Agregar al carro,Añadir a la cesta|Comprar ahora|Agotado|Añadir a favoritos|Antes,PVP|Ahorras|Envío gratis desde {}|12 cuotas de {},{} al mes|{} / kg|Precio socio {}|{} sin IVA|Productos relacionados|opiniones|Tramitar pedido|Subtotal,Total|Buscar|Mi cuenta|Usamos cookies|Aceptar|Blog,Quiénes somos|Lámpara,Zapatillas,Chaqueta,Cafetera,Auriculares|Ahora|Precio:,Precio normal|cada uno|2 por {}|IVA incluido|Avísame,Pedir presupuesto|o,Al contado",
    "it": "Carrello|Aggiungi al carrello|Acquista ora|Esaurito|Aggiungi ai preferiti|Prezzo di listino,anziché|Risparmi|Spedizione gratuita da {}|3 rate da {}|{} / kg|Prezzo soci {}|{} IVA esclusa|Prodotti correlati|recensioni|Vai alla cassa|Subtotale,Totale|Cerca|Accedi|Usiamo i cookie|Accetta|Notizie,Chi siamo|Lampada,Scarpe,Giacca,Caffettiera,Cuffie|Ora|Prezzo:|cadauno|2 a {}|IVA inclusa|Avvisami|oppure",
    "pt": "Carrinho,Sacola|Adicionar ao carrinho,Comprar|Comprar agora|Esgotado|Favoritar|De|Economize|Frete grátis acima de {}|ou 10x de {} sem juros|{} / kg|Preço para sócios {}|{} sem IVA|Quem viu também comprou|avaliações|Finalizar compra|Subtotal,Total|Buscar|Minha conta|Usamos cookies|Aceitar|Blog,Quem somos|Luminária,Tênis,Jaqueta,Cafeteira,Fone de ouvido|Por|Preço:|cada|2 por {}|com IVA|Avise-me|ou,À vista",
    "nl": "Winkelwagen,Winkelmand|In winkelwagen,In winkelmandje|Nu kopen|Uitverkocht|Op verlanglijst|Adviesprijs,van|Je bespaart|Gratis verzending vanaf {}|{} per maand|{} / kg|Ledenprijs {}|{} excl. btw|Anderen bekeken ook|beoordelingen|Afrekenen|Subtotaal,Totaal|Zoeken|Inloggen|Wij gebruiken cookies|Akkoord|Nieuws,Over ons|Bureaulamp,Wandelschoenen,Regenjas,Koptelefoon|Nu,voor|Prijs:|per stuk|2 voor {}|incl. btw|Houd mij op de hoogte|of",
    "sv": "Varukorg,Kundvagn|Lägg i varukorgen,Köp|Köp nu|Slutsåld|Spara som favorit|Ord. pris|Du sparar|Fri frakt över {}|Delbetala {}/mån|Jämförpris {}/kg|Medlemspris {}|{} exkl. moms|Liknande produkter|omdömen|Till kassan|Summa|Sök|Logga in|Vi använder kakor|Godkänn|Nyheter,Om oss|Bordslampa,Kängor,Regnjacka,Hörlurar|Nu|Pris:|per styck|2 för {}|inkl. moms|Bevaka|eller",
    "da": "Kurv,Indkøbskurv|Læg i kurv,Tilføj til kurv|Køb nu|Udsolgt|Gem på ønskeliste|Før|Spar|Fri fragt over {}|{} pr. måned|{} pr. kg|Medlemspris {}|{} ekskl. moms|Andre købte også|anmeldelser|Til kassen|I alt|Søg|Log ind|Vi bruger cookies|Accepter|Nyheder,Om os|Bordlampe,Støvler,Regnjakke,Rygsæk|Nu|Pris:|pr. stk.|2 for {}|inkl. moms|Giv mig besked|eller",
    "fi": "Ostoskori|Lisää ostoskoriin|Osta heti|Loppuunmyyty|Lisää suosikkeihin|Norm.|Säästät|Ilmainen toimitus yli {}|{}/kk|{} / kg|Jäsenhinta {}|{} alv 0|Katso myös|arvostelua|Kassalle|Yhteensä|Hae|Kirjaudu|Käytämme evästeitä|Hyväksy|Uutiset|Pöytävalaisin,Kengät,Sadetakki,Reppu|Nyt|Hinta:|kpl|2 kpl {}|sis. alv|Ilmoita minulle|tai",
    "pl": "Koszyk|Dodaj do koszyka,Do koszyka|Kup teraz|Produkt niedostępny|Do ulubionych|Cena regularna|Oszczędzasz|Darmowa dostawa od {}|Rata od {} miesięcznie|{} / kg|Cena klubowa {}|{} netto|Podobne produkty|opinii|Do kasy|Razem|Szukaj|Moje konto|Używamy plików cookie|Akceptuję|Poradnik,O nas|Lampka,Buty,Kurtka,Słuchawki|Teraz|Cena:|za sztukę|2 za {}|brutto|Powiadom mnie|lub",
    "cs": "Košík|Přidat do košíku,Vložit do košíku,Koupit|Koupit ihned|Vyprodáno|Do oblíbených|Původně|Ušetříte|Doprava zdarma od {}|Splátky {} / měsíc|{} / kg|Klubová cena {}|{} bez DPH|Podobné zboží|hodnocení|K pokladně|Celkem|Hledat|Přihlásit|Používáme cookies|Souhlasím|Magazín,O nás|Lampa,Boty,Bunda,Sluchátka|Nyní|Cena:|za kus|2 za {}|s DPH|Hlídat dostupnost|nebo",
    "hu": "Kosár|Kosárba|Megveszem|Elfogyott|Kedvencekhez|Eredeti ár|Megtakarítás|Ingyenes szállítás {} felett|{} / hó|{} / kg|Klubár {}|nettó {}|Hasonló termékek|értékelés|Pénztár|Összesen|Keresés|Belépés|Sütiket használunk|Elfogadom|Hírek|Lámpa,Cipő,Kabát,Hátizsák|Most|Ár:|darabja|2 db {}|bruttó|Értesítést kérek|vagy",
    "tr": "Sepetim,Sepet|Sepete Ekle|Hemen Al|Tükendi|Favorilere ekle|Liste fiyatı|Kazancınız|{} üzeri kargo bedava|6 taksit x {}|{} / kg|Üye fiyatı {}|{} + KDV|Benzer ürünler|yorum|Ödemeye geç|Toplam|Ara|Hesabım|Çerez kullanıyoruz|Kabul et|Blog,Hakkımızda|Masa Lambası,Ayakkabı,Mont,Kulaklık|Şimdi|Fiyat:|adet|2 adet {}|KDV dahil|Gelince haber ver|veya,Peşin",
    "ru": "Корзина|В корзину,Добавить в корзину,Купить|Купить в 1 клик|Нет в наличии|В избранное|Старая цена|Экономия|Бесплатная доставка от {}|В рассрочку {} в месяц|{} / кг|По карте {}|{} без НДС|Похожие товары|отзывов|Оформить заказ|Итого|Поиск|Войти|Мы используем cookie|Принять|Новости,О нас|Лампа,Кроссовки,Куртка,Наушники|Сейчас|Цена:,Без карты|за шт.|2 за {}|с НДС|Сообщить о поступлении|или",
    "ja": "カート,買い物かご|カートに入れる,カートに追加|今すぐ購入|売り切れ,在庫なし|お気に入りに追加|通常価格,参考価格|割引|{}以上で送料無料|分割払い 月々{}|{} / 個|会員価格 {}|税抜 {}|おすすめ商品,関連商品|件のレビュー|レジに進む|小計,合計|検索|ログイン|クッキーを使用します|同意する|お知らせ,会社概要|デスクライト,登山靴,レインコート,土鍋,ヘッドホン|特価|販売価格|1個|2個で{}|税込|入荷お知らせ|一括",
    "zh": "购物车,我的购物车,購物車|加入购物车,加入購物車|立即购买|已售罄,暂时缺货|收藏|原价,市场价|立省|满{}包邮,运费 {}|分期 每月{}|{} / 件|会员价 {}|不含税 {}|猜你喜欢,相关商品|条评价|去结算|小计,合计|搜索|登录|本站使用Cookie|同意|新闻,关于我们|护眼台灯,登山鞋,冲锋衣,电热水壶,蓝牙耳机|现价|价格,售价|每件|2件{}|含税|到货通知|或",
    "ko": "장바구니|장바구니 담기|바로 구매|품절|찜하기|정가|할인|{} 이상 무료배송|할부 월 {}|100g당 {}|회원가 {}|부가세 별도 {}|추천 상품|개 리뷰|주문하기|합계|검색|로그인|쿠키를 사용합니다|동의|소식,회사소개|스탠드 조명,등산화,바람막이,무선 이어폰|할인가|판매가|개당|2개 {}|부가세 포함|재입고 알림|일시불",
    "ar": "السلة,عربة التسوق|أضف إلى السلة,إضافة للسلة|اشتر الآن|نفدت الكمية|أضف للمفضلة|السعر السابق|وفر|شحن مجاني فوق {}|أو 4 دفعات بقيمة {}|{} / كجم|سعر الأعضاء {}|{} بدون الضريبة|منتجات ذات صلة|تقييم|إتمام الطلب|المجموع|بحث|حسابي|نستخدم ملفات الارتباط|موافق|المدونة,من نحن|مصباح مكتب,حذاء رياضي,سترة مطر,سماعات|الآن|السعر:|للقطعة|2 بسعر {}|شامل الضريبة|أعلمني عند التوفر|أو",
}


@dataclass(frozen=True)
class Locale:
    tag: str
    currency: str
    pattern: str
    group: str
    decimal: str  # empty for a currency without cents
    scale: int = 1

    @property
    def words(self) -> dict[str, list[str]]:
        language = self.tag.split("-")[0]
        entries = f"{_WORDS[language]}|{PHRASES.get(language, PHRASES['en'])}".split("|")
        return {key: entry.split(",") for key, entry in zip([*_KEYS, *KEYS], entries, strict=True)}


LOCALES = (
    *[Locale("en", "USD", "${}", ",", ".")] * 4,
    *[Locale("en-GB", "GBP", "£{}", ",", ".")] * 2,
    Locale("en-IN", "INR", "₹ {}", ",", "", 80),
    Locale("de", "EUR", "{} €", ".", ","),
    Locale("de-CH", "CHF", "CHF {}", "’", "."),
    Locale("fr", "EUR", "{} €", "\u202f", ","),
    Locale("es", "EUR", "{} €", ".", ","),
    Locale("es-CL", "CLP", "${}", ".", "", 900),
    Locale("it", "EUR", "€ {}", ".", ","),
    Locale("pt-BR", "BRL", "R$ {}", ".", ",", 5),
    Locale("nl", "EUR", "€ {}", ".", ","),
    Locale("sv", "SEK", "{} kr", " ", "", 10),
    Locale("da", "DKK", "{} kr.", ".", ",", 7),
    Locale("fi", "EUR", "{} €", " ", ","),
    Locale("pl", "PLN", "{} zł", " ", ",", 4),
    Locale("cs", "CZK", "{} Kč", "\xa0", "", 25),
    Locale("hu", "HUF", "{} Ft", " ", "", 400),
    Locale("tr", "TRY", "{} TL", ".", ",", 30),
    Locale("ru", "RUB", "{} ₽", " ", "", 90),
    Locale("ja", "JPY", "¥{}", ",", "", 150),
    Locale("ja", "JPY", "{}円", ",", "", 150),
    Locale("zh", "CNY", "¥{}", "", ".", 7),
    Locale("zh", "CNY", "{}元", "", "", 7),
    Locale("ko", "KRW", "{}원", ",", "", 1300),
    Locale("zh", "CNY", "{}", "", ".", 7),  # bare numbers
    Locale("zh", "CNY", "{}", "", "", 7),
    Locale("nl", "EUR", "{}", ".", ","),
    Locale("en", "", "{}", ",", "."),  # which tells no currency
    Locale("en-AU", "AUD", "${}", ",", "."),
    Locale("en-ZA", "ZAR", "R {}", " ", ".", 15),
    Locale("ar", "SAR", "{} ر.س", ",", ".", 4),
    Locale("ar", "AED", "{} د.إ", ",", ".", 4),
)

# Currencies whose sign the table of signs gives to another. Only markup or a script tells them apart.
DECLARED_ONLY = (
    Locale("es", "NIO", "C$ {}", ",", ".", 30),
    Locale("en", "SCR", "SR {}", ",", ".", 14),
    Locale("en", "SSP", "£{}", ",", "", 130),
    Locale("fr", "DJF", "{} Fr.", " ", "", 170),
    Locale("en", "XCD", "${}", ",", ".", 3),
    *(Locale("en", code, "${}", ",", ".") for code in ("CAD", "NZD", "HKD", "AUD")),
    Locale("es", "VES", "Bs. {}", ".", ",", 30),
    Locale("zh", "MOP", "{}元", ",", "", 8),
    Locale("en", "SBD", "S${}", ",", ".", 8),
)
