"""A product's page in one state of its options: its controls, and the offer that it shows. It is plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from pagesight.page import Flow
from pagesight.page.address import xpath
from pagesight.page.css import struck_through
from pagesight.products.choices import Step, step_to
from pagesight.products.stock_words import IN_STOCK, NOT_MADE, availability_of
from pagesight.products.subject import Subject
from pagesight.products.variant_offers import with_status
from pagesight.record.keys import Field, Variant
from pagesight.values.amounts import amounts_in
from pagesight.values.controls import is_enabled

_AROUND = 100  # characters after the button


class Option(NamedTuple):
    label: str
    step: Step | None
    is_enabled: bool
    is_chosen: bool
    stock_status: str | None


class Offered(NamedTuple):
    name: str
    options: list[Option]
    reset: Step | None
    tells_its_choice: bool  # as a drop-down does


@dataclass(frozen=True)
class Picker:
    name: str
    url: str | None
    controls: list[Offered]
    values: Mapping[str, Decimal | str]  # its price, regular price and codes
    stock_status: str | None
    is_a_range: bool  # its price
    amounts: Mapping[str, Decimal]  # by XPath: those beside the offer that are not struck through
    has_a_working_button: bool
    is_made: bool  # it does not say that there is no such combination
    is_selected_by_address: bool
    has_links: bool  # in place of controls
    is_open: bool  # its list of variants lacks what only choosing would tell

    @staticmethod
    def of(subject: Subject, fields: Mapping[str, Field | None]) -> "Picker":
        tree, variants = subject.tree, subject.variants
        controls = [
            Offered(
                control.name,
                [
                    Option(one.label, step_to(tree, one.node), one.is_enabled, one.is_chosen, one.stock_status)
                    for one in control.choices
                ],
                None if control.prompt is None else step_to(tree, control.prompt),
                tree.tag[control.choices[0].node] in ("option", "input"),
            )
            for control in variants.controls
        ]
        values = {
            name: field.value for name, field in fields.items() if field and isinstance(field.value, str | Decimal)
        }
        spans = [reading.span for role, reading in subject.readings.items() if role in ("name", "price", "add_to_cart")]
        span = (min(spans)[0], max(spans)[1] + _AROUND) if spans and controls else (0, 0)
        shown = (amount for amount in amounts_in(tree, span) if amount.mark and not struck_through(tree)[amount.node])
        status = values.pop("stock_status", None)
        says_not_made = any(map(NOT_MADE.is_in, Flow.of(tree).text[slice(*span)].split("\n")))
        return Picker(
            subject.name,
            tree.url,
            controls,
            values,
            str(status) if status else None,
            bool((price := fields["price"]) and price.range),
            {xpath(tree, tree.element_of(amount.node)): amount.value for amount in shown},
            bool((button := subject.readings.get("add_to_cart")) and is_enabled(tree, button.node)),
            not says_not_made,
            variants.is_selected_by_address,
            any(control.is_of_links for control in variants.controls),
            variants.is_open,
        )

    @property
    def price(self) -> Decimal | None:
        """Unless it is a range."""
        price = self.values.get("price")
        return price if isinstance(price, Decimal) and not self.is_a_range else None

    def named(self, path: Sequence[Option]) -> Variant:
        """The variant that these of its options make."""
        pairs = zip(self.controls, path, strict=False)
        return Variant(
            name=" / ".join(option.label for option in path),
            options={control.name: option.label for control, option in pairs if control.name},
            steps=tuple(option.step for option in path if option.step),
            origin="page",
        )

    def has_chosen(self, path: Sequence[Option]) -> bool:
        """A shop may answer a combination that it lacks by changing the other choices."""
        for control, wanted in zip(self.controls, path, strict=False):
            chosen = [option.label for option in control.options if option.is_chosen]
            if control.tells_its_choice and chosen and wanted.label not in chosen:
                return False
        return True

    def variant(self, before: "Picker", path: Sequence[Option], first: "Picker") -> Variant:
        """The one that has just been chosen. `first` is the page as it came."""
        found = self.filling(before.named(path))
        labelled = path[-1].stock_status
        found = with_status(found, labelled) if labelled and availability_of(labelled) != IN_STOCK else found
        # Some shops leave a range in place, and show the variant's price below it.
        appeared = (value for place, value in self.amounts.items() if place not in first.amounts)
        price = next(appeared, None) if self.price is None else self.price
        return replace(found, price=price, url=self.url if self.url != first.url else None)

    def filling(self, variant: Variant) -> Variant:
        """The variant, with the offer that this state shows."""
        shown = {name: self.values.get(name) for name in ("price", "regular_price", "sku", "gtin")}
        return with_status(replace(variant, origin="page", **shown), self.stock_status)  # type: ignore[arg-type]
