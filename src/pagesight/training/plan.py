"""What a training is to learn, and the schema that its model gets."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pagesight.common.errors import PagesightError
from pagesight.fields.product.declaration import product_field
from pagesight.page import Flow
from pagesight.page.address import find_xpath
from pagesight.record.keys import PageType
from pagesight.record.product import DETAILS, PRODUCT, could_be_a_product, product_schema
from pagesight.record.schema import FieldSpec, FieldType, Schema
from pagesight.training.datasets.labels import LabelError, LabelledPage, Truth
from pagesight.training.examples import Example, check_examples
from pagesight.training.field_types import misspelt_values
from pagesight.values import plain


@dataclass(frozen=True)
class Plan:
    fields: Mapping[str, FieldType]  # to point at
    schema: Schema
    details: Sequence[str] = ()  # the other fields to learn

    @staticmethod
    def pointing_at(fields: Mapping[str, FieldType], *, product: bool = False) -> "Plan":
        return Plan(fields, product_schema(Schema.of(fields)) if product else Schema.of(fields))


def make_plan(
    examples: Sequence[Example], only: Collection[str], types: Mapping[str, FieldType], *, product: bool | None
) -> Plan:
    """Unless `product` says, it is a product's if its labels call a page one.

    A product's details are learnt only if they are named. Otherwise the default model's serve, which saw more shops.
    """
    fields = check_examples(examples, only, types)
    if product is None:
        product = could_be_a_product(fields) and any(example.page.page_type == PageType.PRODUCT for example in examples)
    labels = {name: truth for example in examples for name, truth in example.page.fields.items() if truth}
    unnamed = [name for name in labels if not (product and name in DETAILS)]
    chosen = [name for name in only or unnamed if name in labels and name not in fields]
    gathered = {}
    for name in (name for name in chosen if labels[name].members):
        declared = types.get(name) or _declared_type(examples, name)
        gathered[name] = PRODUCT[name] if product and name in PRODUCT else _spec_of(labels[name], declared)
    facts = [
        name
        for name in chosen
        if product and name in DETAILS and product_field(name).candidates and name not in gathered
    ]
    if lacking := [name for name in only if name not in (*fields, *gathered, *facts)]:
        raise PagesightError(
            f'The field {lacking[0]} has no labelled element. Give it "xpaths", or for a product, --product.'
        )
    kinds = {name: spec.type for name, spec in gathered.items()}
    checks = (misspelt_values, _misshapen_members)
    if problems := [problem for example in examples for check in checks for problem in check(example.page, kinds)]:
        raise LabelError(problems)
    taught = Schema(Schema.of(fields) | {name: FieldSpec(spec.type, spec.many) for name, spec in gathered.items()})
    short = {name: kind for name, kind in kinds.items() if kind == FieldType.TEXT and _is_short(examples, name)}
    details = [*facts, *(name for name in gathered if name not in short)]
    return Plan({**fields, **short}, product_schema(taught) if product else taught, details)


def with_lists(examples: Sequence[Example], names: Collection[str]) -> list[Example]:
    """The values of these fields, which would be alternatives, become the members of a list."""
    known = dict.fromkeys(name for example in examples for name in example.page.fields)
    if unknown := set(names) - known.keys():
        raise PagesightError(f"The labels have no field {min(unknown)!r}. They have: {', '.join(known)}.")

    def as_list(example: Example, truth: Truth) -> Truth:
        tree = example.tree()
        nodes = filter(None, (find_xpath(tree, path) for path in truth.xpaths))
        members = truth.values or tuple(map(Flow.of(tree).text_of, nodes))
        return Truth(type=truth.type, members=members) if members else truth

    def changed(example: Example) -> Example:
        fields = example.page.fields
        lists = {name: as_list(example, truth) for name in names if (truth := fields.get(name)) and not truth.members}
        return replace(example, page=replace(example.page, fields={**fields, **lists}))

    return list(map(changed, examples))


def _is_short(examples: Sequence[Example], name: str) -> bool:
    """A list that mostly has one member is better pointed at, as a single value is. That needs it to be displayed."""
    lists = [(example, truth.members) for example in examples if (truth := example.page.fields.get(name))]
    singles = [(example, members[0]) for example, members in lists if len(members) == 1]
    is_displayed = (plain(member) in plain(Flow.of(example.tree()).text) for example, member in singles)
    return 2 * len(singles) > len(lists) and any(is_displayed)


def _misshapen_members(page: LabelledPage, kinds: Mapping[str, FieldType]) -> Iterator[str]:
    for name, kind in kinds.items():
        if truth := page.fields.get(name):
            are_pairs = {isinstance(member, tuple) for member in truth.members}
            if not are_pairs or (kind != FieldType.NAMED_LINK and are_pairs != {kind == FieldType.PAIR}):
                shape = "a list of a name and its value" if kind == FieldType.PAIR else "a text"
                yield f'{page.where}: {name} has the type {kind}, so it needs "members", each of them {shape}'


def _declared_type(examples: Sequence[Example], name: str) -> FieldType | None:
    return next((truth.type for example in examples if (truth := example.page.fields.get(name)) and truth.type), None)


def _spec_of(label: Truth, declared: FieldType | None) -> FieldSpec:
    kind = declared or (FieldType.PAIR if isinstance(label.members[0], tuple) else FieldType.TEXT)
    return FieldSpec(kind, many=kind != FieldType.LONG_TEXT)
