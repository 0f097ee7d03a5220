"""Adding a field, renaming it and giving it another type."""

from pagesight.common.errors import PagesightError
from pagesight.frontends.studio.store import Store
from pagesight.record.schema import FieldSpec, FieldType
from pagesight.training.datasets.labels import field_type

_LONGEST_NAME = 60


def define_field(store: Store, name: str, spec: FieldSpec, was: str | None = None, actor: str | None = None) -> None:
    """`was` is the field's name so far."""
    if not 0 < len(name) <= _LONGEST_NAME:
        raise PagesightError(f"A field's name has from 1 to {_LONGEST_NAME} characters.")
    if spec.type in (FieldType.PAIR, FieldType.NAMED_LINK) or (spec.many and spec.type == FieldType.LONG_TEXT):
        raise PagesightError(f"The studio cannot label a {spec}.")
    if was is not None and was not in store.fields():
        raise PagesightError(f"There is no field {was}.")
    store.define_field(name, spec, was, actor)


def read_spec(written: str) -> FieldSpec:
    """As `str` writes it."""
    kind = written.removeprefix("list of ")
    try:
        return FieldSpec(field_type("given", kind), many=kind != written)
    except ValueError as error:
        raise PagesightError(str(error)) from error
