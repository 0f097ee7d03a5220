"""Adding a field, renaming it and giving it another type."""

from dataclasses import replace
from functools import partial

from pagesight.common.errors import PagesightError
from pagesight.frontends.studio.page_view import values_at
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.store import Label
from pagesight.page.address import find_xpath
from pagesight.record.schema import FieldSpec, FieldType
from pagesight.values import plain

_LONGEST_NAME = 60


def define_field(project: Project, name: str, spec: FieldSpec, *, was: str | None = None) -> int:
    """`was` is the field's name so far. Gives the number of labels that do not fit its new type."""
    if not 0 < len(name) <= _LONGEST_NAME:
        raise PagesightError(f"A field's name has from 1 to {_LONGEST_NAME} characters.")
    if spec.type in (FieldType.PAIR, FieldType.NAMED_LINK) or (spec.many and spec.type == FieldType.LONG_TEXT):
        raise PagesightError(f"The studio cannot label a {spec}.")
    if was is not None and was not in project.store.fields():
        raise PagesightError(f"There is no field {was}.")
    if was not in (None, name):
        project.store.rename_field(str(was), name)
    return project.store.define_field(name, spec, partial(_refitted, project, spec))


def _refitted(project: Project, spec: FieldSpec, label: Label) -> Label | None:
    """The same elements, read as the new type. "Not on this page" fits any type."""
    if not (label.xpaths or label.values):
        return label
    tree, fitting = project.tree(label.page), {}
    said = plain("".join(label.values))
    for path in label.xpaths if label.is_list else label.xpaths[:1]:
        node = find_xpath(tree, path)
        if values := [] if node is None else values_at(tree, spec.type, node, None):
            fitting[path] = next((value for value in values if said and plain(value) in said), values[0])
    if not fitting or (len(fitting) > 1 and not spec.has_members):
        return None
    is_control = spec == FieldSpec(FieldType.ELEMENT)
    return replace(label, xpaths=list(fitting), values=[] if is_control else list(fitting.values()))
