"""Labels out of a studio and into it, in the label format."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pagesight.common.errors import PageError
from pagesight.datasets.labelling.known_values import relative_to_labels
from pagesight.datasets.labels import LabelError, read_labels
from pagesight.frontends.studio.project import Project
from pagesight.frontends.studio.quality import Item, Verdict
from pagesight.frontends.studio.store import Label
from pagesight.sources.requests import Request
from pagesight.training.examples import Example, check_examples
from pagesight.values import FieldType


def label_rows(project: Project, verdicts: Mapping[Item, Verdict], labels_file: Path) -> Iterator[dict[str, Any]]:
    """The settled labels. Guesses and open disputes are none of them."""
    kinds = project.store.fields()
    for page, about in project.store.pages().items():
        final = {name: own.final for name in kinds if (own := verdicts.get((page, name))) and own.final}
        if final:
            yield {
                "file": relative_to_labels(project.tree_path(page), labels_file).as_posix(),
                "source": about["source"],
                "shop": about["site"],
                **about["more"],
                "fields": {name: _field(kinds[name], own[0]) for name, own in final.items()},
                "labelled_by": {name: list(map(_author, own)) for name, own in final.items()},
            }


def import_labels(project: Project, path: Path, folder: Path) -> int:
    """Adds the pages too. No label is taken unless all are sound. Gives the number of new ones."""
    pages = read_labels(path, folder)
    requests = (Request(str(own.path), own.file) for own in pages)
    ids = [found for _, found in project.add_pages(requests)]
    if problems := [
        f"{own.where}: {found}" for own, found in zip(pages, ids, strict=True) if isinstance(found, PageError)
    ]:
        raise LabelError(problems)
    frozen = dict(zip(map(str, ids), pages, strict=True))
    known = project.store.fields()
    labelled = Counter(name for own in pages for name, truth in own.fields.items() if truth and truth.xpaths)
    examples = [Example(own, project.tree_path(page)) for page, own in frozen.items()]
    kinds = known | check_examples(examples, labelled, {name: known[name] for name in labelled if name in known})
    for name, kind in kinds.items():
        project.store.define_field(name, kind)

    labels, present = [], project.store.labels()
    for page, own in frozen.items():
        more = {"split": own.split, "kind": own.kind, "language": own.language, "hide_markup": own.hide_markup}
        project.describe(page, None if own.shop == own.file else own.shop, {key: v for key, v in more.items() if v})
        for name in own.fields.keys() & kinds.keys():
            truth = own.fields[name]
            place = (list(truth.xpaths), list(truth.values)) if truth else ([], [])
            for by in own.labelled_by.get(name) or [{"kind": "import", "name": path.name}]:
                label = Label(
                    page, name, by["kind"], by["name"], *place, accepted_from=by.get("accepted_from"), imported=True
                )
                labels += [label] * (label not in present)
    project.store.add_labels(labels)
    return len(labels)


def _field(kind: FieldType, label: Label) -> dict[str, Any] | None:
    return {"type": kind, "xpaths": label.xpaths, "values": label.values} if label.xpaths or label.values else None


def _author(label: Label) -> dict[str, str]:
    return {"kind": label.kind, "name": label.author} | (
        {"accepted_from": label.accepted_from} if label.accepted_from else {}
    )
