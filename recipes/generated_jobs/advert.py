"""One made-up job board: its language, its look, and the parts of its advert among others like them."""

import json
import random
from datetime import date, timedelta
from urllib.parse import quote

from babel.dates import format_date
from babel.numbers import format_currency

from recipes.elements import Element, element

_KEYS = "roles towns location salary hours closes posted starts bonus leave apply save others similar about".split()
_LANGUAGES = {
    (
        "en-GB",
        "GBP",
    ): "Lock Keeper,Data Engineer,Ward Sister,Pastry Chef,Fleet Planner,Tree Surgeon|Leeds,Truro,Dundee,Milton Keynes|Location,Based in,Where|Salary,Pay,Annual salary|Hours,Hours a week,Weekly hours|Closing date,Apply by,Closes,Deadline|Posted,Published|Start date|Joining bonus,Training budget|Days of leave,Team size|Apply now,Apply for this job,Start your application|Save job,Save,Add to shortlist|Share,Print,Report this advert,Create an alert|Similar jobs,More vacancies|About the role,What you will do",
    (
        "en-US",
        "USD",
    ): "Field Technician,Payroll Analyst,Line Cook,Product Designer,School Nurse|Tulsa,Boise,San Mateo,Grand Rapids|Location,Office|Compensation,Base pay,Salary|Hours per week,Weekly hours|Apply by,Applications close,Deadline|Posted,Listed on|Start date|Signing bonus,Relocation|Vacation days,Openings|Apply,Apply on company site|Save,Bookmark|Share,Email a friend,Report|Related jobs,People also viewed|Responsibilities,The job",
    (
        "de",
        "EUR",
    ): "Bauzeichnerin,Lagerleiter,Softwareentwickler,Hebamme,Buchhalter|Kassel,Lübeck,Bad Tölz,Jena|Ort,Arbeitsort,Standort|Gehalt,Jahresgehalt|Wochenstunden,Stunden pro Woche|Bewerbungsfrist,Bewerben bis|Veröffentlicht,Online seit|Eintritt|Prämie,Weiterbildungsbudget|Urlaubstage|Jetzt bewerben,Zur Bewerbung|Merken,Job speichern|Teilen,Drucken,Melden|Ähnliche Stellen|Ihre Aufgaben",
    (
        "fr",
        "EUR",
    ): "Cariste,Chargée de paie,Développeur,Sage-femme,Chef de chantier|Nantes,Dijon,Le Mans,Annecy|Lieu,Localisation|Salaire,Rémunération|Heures par semaine|Date limite,Candidater avant le|Publiée le|Prise de poste|Prime d'arrivée|Jours de congé|Postuler,Je postule|Enregistrer,Sauvegarder|Partager,Imprimer,Signaler|Offres similaires|Vos missions",
}
_SYLLABLES = "ka lo mi ren tor sa vi nu del bo fen ar ix um qua zel".split()

Fact = tuple[str, Element]  # a caption and a value


class Advert:
    def __init__(self, seed: int):
        self.random = random.Random(seed)
        self.pick, self.between = lambda *options: self.random.choice(options), self.random.randint
        (self.language, self.currency), words = self.pick(*_LANGUAGES.items())
        self._options = dict(zip(_KEYS, (choices.split(",") for choices in words.split("|")), strict=True))
        self.board, self.company, self.role = (
            self.name(),
            self.name(),
            f"{self.word('roles')} {self.pick('', '', 'II')}".strip(),
        )
        self.accent = f"hsl({self.between(0, 359)} {self.between(20, 70)}% {self.between(20, 42)}%)"
        self.pay, self.town = self.between(42, 190) * 500, self.word("towns")
        self.posted = date(2027, 1, 1) + timedelta(self.between(0, 300))
        self.closes = self.posted + timedelta(self.between(7, 45))
        self._date_form = self.pick("long", "medium", "yyyy-MM-dd")

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def word(self, key: str) -> str:
        return self.pick(*self._options[key])

    def name(self) -> str:
        return "".join(self.random.sample(_SYLLABLES, self.between(2, 3))).title()

    def box(self, css: str, *children: Element | str | None, tag: str = "div") -> Element:
        return element(tag, *children, style=css, **{"class": "".join(self.random.sample("bcdfghjklmnpqrstvwxz", 5))})

    def money(self, amount: int) -> str:
        locale = self.language.replace("-", "_")
        pattern = "¤#,##0" if locale.startswith("en") else "#,##0 ¤"
        return format_currency(amount, self.currency, pattern, locale, currency_digits=False)

    def day(self, day: date) -> str:
        return format_date(day, self._date_form, self.language.replace("-", "_"))

    def title(self) -> Element:
        css = f"font-size:{self.between(22, 40)}px;font-weight:700;margin:8px 0"
        return self.box(css, self.role, tag=self.pick("h1", "h1", "h1", "h2", "div")).labelled("title", self.role)

    def facts(self) -> list[Fact]:
        """The fields, each beside others of its type. Some adverts leave some out."""
        hours, tag = self.pick(20, 30, 35, 38, 40), self.pick("span", "span", "strong")
        ceiling = f" – {self.money(self.pay + self.between(4, 20) * 500)}" if self.chance(0.3) else ""
        values = [
            ("location", 1, self.town, self.town),
            ("salary", 0.85, self.money(self.pay) + ceiling, self.pay),
            ("hours", 0.85, str(hours), hours),
            ("closes", 0.85, self.day(self.closes), self.closes),
            ("posted", 0.7, self.day(self.posted), None),
            ("starts", 0.4, self.day(self.closes + timedelta(self.between(10, 60))), None),
            ("bonus", 0.4, self.money(self.between(2, 30) * 500), None),
            ("leave", 0.5, str(self.between(12, 33)), None),
        ]
        self.random.shuffle(values)
        return [
            (self.word(key), element(tag, text) if value is None else element(tag, text).labelled(key, value))
            for key, share, text, value in values
            if self.chance(share)
        ]

    def picture(self, width: int, height: int, alt: str) -> Element:
        content = f'<desc>{self.between(0, 9999)}</desc><rect width="100%" height="100%" fill="{self.accent}"/>'
        drawing = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{content}</svg>'
        return element("img", src="data:image/svg+xml," + quote(drawing), alt=alt)

    def logo(self) -> Element | None:
        side, alt = self.between(56, 120), self.pick(self.company, f"{self.company} logo", "")
        return self.picture(side, side, alt).labelled("logo") if self.chance(0.9) else None

    def actions(self) -> Element:
        address = f"https://{self.pick(self.company, self.board).lower()}.example/{self.pick('apply', 'a', 'go')}/{self.between(100, 9999)}"
        css = f"display:inline-block;padding:10px 22px;color:#fff;background:{self.accent}"
        apply = element("a", self.word("apply"), href=address, style=self.pick(css, css, "font-weight:700"))
        others = [
            self.pick(element("button", text), element("a", text, href="/share"))
            for text in self.random.sample(self._options["others"], 2)
        ]
        save = element("button", self.word("save")).labelled("save") if self.chance(0.85) else None
        controls = self.random.sample([apply.labelled("apply", address), save, *others], 4)
        return self.box("display:flex;flex-wrap:wrap;gap:12px;align-items:center;margin:16px 0", *controls)

    def prose(self) -> Element:
        sentence = lambda: " ".join(self.name().lower() for _ in range(self.between(15, 60))).capitalize() + "."  # noqa: E731
        return element(
            "section", element("h3", self.word("about")), *(element("p", sentence()) for _ in range(self.between(1, 4)))
        )

    def similar(self, css: str = "") -> Element:
        cards = (
            self.box(
                "padding:12px;margin:8px 0;border:1px solid #ccc",
                self.picture(40, 40, self.name()),
                element("h4", element("a", self.word("roles"), href=f"/jobs/{self.between(1, 999)}")),
                element("div", self.word("towns")),
                element("div", self.money(self.between(42, 190) * 500)),
                element("small", self.day(self.posted + timedelta(self.between(-20, 40)))),
            )
            for _ in range(self.between(2, 5))
        )
        return element("aside", element("h3", self.word("similar")), self.box(css, *cards))

    def page(self, content: Element) -> Element:
        menu = (element("a", self.word(key), href=f"/{key}") for key in ("roles", "towns", "similar"))
        brand = self.pick(element("b", self.board), self.picture(140, 36, self.board))
        header = self.box(
            "display:flex;gap:24px;align-items:center;padding:16px 40px;border-bottom:1px solid #ddd",
            brand,
            *menu,
            tag="header",
        )
        posting = {
            "@type": "JobPosting",
            "title": self.role,
            "validThrough": f"{self.closes}T23:59",
            "baseSalary": {"@type": "MonetaryAmount", "value": {"@type": "QuantitativeValue", "minValue": self.pay}},
            "jobLocation": {"@type": "Place", "address": {"addressLocality": self.town}},
        }
        head = (
            element("meta", charset="utf-8"),
            element("title", self.pick(f"{self.role} | {self.board}", f"{self.company}: {self.role}", self.board)),
            element("script", json.dumps(posting), type="application/ld+json") if self.chance(0.5) else None,
        )
        font = f"margin:0;font:{self.between(14, 17)}px/1.5 {self.pick('sans-serif', 'sans-serif', 'serif')}"
        main = self.box(f"padding:24px {self.pick(40, 80, 160)}px", content, tag=self.pick("main", "div"))
        footer = element("footer", f"© 2027 {self.board}")
        return element(
            "html", element("head", *head), self.box(font, header, main, footer, tag="body"), lang=self.language
        )
