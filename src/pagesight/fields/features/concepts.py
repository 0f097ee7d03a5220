"""Words of many languages, grouped by meaning, so that what is learnt in one language carries over to the others."""

from pagesight.fields.features.lexicon import lexicon

_STEMS = {
    "cart": "cart$ minicart basket bag$ trolley warenkorb einkaufswagen panier carrito carro$ cesta carrello carrinho"
    " sacola winkelwagen winkelmand varukorg kundvagn kurv indkøbskurv handlekurv ostoskori koszyk košík košaric"
    " korp[aeu]$ kosár coș sepet корзин кошик количк καλάθι giỏ keranjang krepšel groz[aās] ostukorv السلة للسلة سلة"
    " عربة سبد לסל לעגלה カート かご 购物车 購物車 장바구니 ตะกร้า รถเข็น",
    "add": "add$ addto atc$ ajouter añadir agregar aggiungi adicionar toevoegen hinzufügen lägg læg legg tilføj lisää"
    " dodaj přidat pridať vložit adaugă ekle добавить додати προσθήκη thêm tambah أضف إضافة افزودن הוס 追加 入れる"
    " 加入 담기 เพิ่ม",
    "buy": "buy$ purchase preorder kaufen bestel order$ замовити заказать acheter comprar acquista compra$ kopen köp$"
    " køb$ kjøp osta$ kup$ koupit kupi satın купить купити mua$ beli$ اشتر خرید 購入 购买 購買 구매",
    "now": "now$ jetzt sofort maintenant ahora ora$ agora nu$ teraz ihned hemen клик ngay الآن 今すぐ 立即 바로",
    "sold_out": "sold$ soldout unavailable ausverkauft épuisé rupture agotado esaurito esgotado indispon uitverkocht"
    " slutsåld udsolgt niedostęp vyprodáno tükendi hết$ نفد 売り切れ 售罄 缺货 품절",
    "wish": "wish list$ shortlist favo[ru] merk(en|zettel|liste) verlanglijst ønskeliste ulubion"
    " oblíben избранн deseos desejos preferiti compare vergleich share$ お気に入り 收藏 찜",
    "enquire": "notify email$ alert quote$ enquir inquir contact benachrichtig anfrag prévenir devis avísame avis[ae]$"
    " avvisami presupuesto bevaka powiadom hlídat сообщить уведомить أعلمني お知らせ 通知 알림",
    "each": "each$ ea$ stück stuk$ stk$ unité cada$ cadauno sztuk kus$ шт$",
    "negation": "non$ not$ without nicht ohne sans$ sin$ senza zonder bez$ без$",
    "checkout": "checkout kasse kassa commander tramitar finalizar afrekenen cassa оформ subtotal total[e]?$ gesamt"
    " zwischensumme totaal summa razem celkem toplam итого المجموع 合計 合计 小計 结算 합계",
    "price": "price preis prix precio prezzo preço prijs pris$ cena cijena fiyat цена ціна giá$ harga السعر amount"
    " money 価格 价格 售价",
    "former": "was$ retail standard normal rrp msrp list$ regular original old$ compare strike crossed before uvp$"
    " statt$ avant conseillé antes pvp listino anziché adviesprijs ord$ før$ původn старая eski السابق 通常 参考 原价"
    " 市场价 정가 mrp$ bisher unverb empf recomendad önceki önerilen précédent previous tidigare dawn 定價 定价 原價",
    "current": (
        "angebot ahora maintenant jetzt online$ 優惠 优惠 sale$ special final current our$ offer deal$ promo new$"
        " actual por$ nur$"
    ),
    "saving": "sav(e|ing) off$ discount spar rabatt économ ahorr risparm econom descuento desconto sconto bespaar"
    " korting oszczędz ušetř indirim kazanc скидк эконом وفر 割引 立省 할인",
    "delivery": "shipping delivery postage versand liefer livraison envío spedizione frete verzend bezorg frakt fragt"
    " toimitus dostaw doprava szállítás kargo доставк شحن 送料 包邮 运费 배송",
    "threshold": "over$ above$ orders$ spend$ free$ gratis grátis gratuit offerte kostenlos versandkostenfrei acima"
    " bedava бесплатн",
    "instalment": "month week mo$ instal+ment payments financ klarna afterpay affirm emi$ monat mtl$ raten?$ rata$ mois"
    " fois cuotas mes$ parcel juros maand mån miesięc měsíc splátk taksit месяц рассрочк دفعات 分割 月々 分期 每月"
    " 할부",
    "unit": "per$ kg$ lb$ oz$ ml$ l$ unit grundpreis jämförpris",
    "member": "member mitglied subscri trade$ loyalty student pix$ boleto club klub kundenkarte adhérent soci[o]?$"
    " sócio leden medlem jäsen"
    " üye карте الأعضاء 会員 会员 회원",
    "without_tax": "excl ex$ exkl ekskl netto nettó ht$ bez$ без$ esclusa 税抜 不含税",
    "tax": "vat$ tax incl$ inkl mwst ttc$ tva$ iva$ btw$ moms dph$ kdv$ 税込",
    "or": "or$ oder$ ou$ o$ oppure eller$ lub$ nebo$ veya$ или$ outright full$ cash$ einmalig comptant contado vista$",
    "from": "from$ ab$ dès$ partir desde vanaf от$ od$",
    "related": "related recommend similar upsell crosssell cross$ also$ recent sponsor suggest accessor bundle"
    " ähnlich similaires relacionad correlati podobn benzer похож おすすめ 関連 推荐 相关 추천",
    "listing": "card$ tile$ grid$ listing results?$ collection category catalog",
    "slider": "carousel slider slick swiper owl$ flickity splide slide$",
    "product": "product produ[kit] prodotto pdp$ item$ article artikel goods",
    "main": "main$ primary detail summary hero$ featured single$ active$ selected",
    "title": "title name$ heading headline titel titre nombre",
    "picture": "gallery image img$ photo media$ zoom picture",
    "thumbnail": "thumb swatch icon logo badge blur placeholder loader video clone duplicate",
    "header": "header topbar masthead navbar nav$ menu toolbar",
    "aside": "footer sidebar breadcrumb banner announce newsletter",
    "overlay": "modal popup drawer dialog overlay sticky cookie consent dropdown minicart mobile",
    "hidden": "hidden sr$ offscreen visually clone",
    "review": "review rating stars?$ bewertung avis$ opini recension avalia beoordel отзыв yorum",
    "account": "account log[io]n signin search suche konto compte cuenta",
}
CONCEPTS = tuple(_STEMS)
concepts_of = lexicon(_STEMS)
