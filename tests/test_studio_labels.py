"""The studio never changes or loses a label. These tests use its routes, on pages that are rendered once."""

import io
import json
import shutil
import tempfile
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import invoke

from pagesight.frontends.studio.app import create_app
from pagesight.frontends.studio.project import Project
from pagesight.reading.loader import Loader

pytestmark = pytest.mark.browser

GOODS = ["2 eggs", "100 g flour", "salt", "pepper", "3 lemons"]
TYPES = ["text", "money", "list of text", "list of number"]


def recipe(title):
    return f"<h1>{title}</h1><p>Was £20.00, now £15.00</p><ul>{''.join(f'<li>{good}' for good in GOODS)}</ul>"


@pytest.fixture(scope="module")
def blank(tmp_path_factory):
    """A studio with two pages."""
    folder = tmp_path_factory.mktemp("blank")
    for title in ("Tart", "Pie"):
        (folder / f"{title}.html").write_text(recipe(title), encoding="utf-8")
    invoke("studio", folder / "studio", "--add", folder, "--export", folder / "nothing.jsonl")
    return folder / "studio"


class Studio:
    def __init__(self, folder, like=None):
        self.folder = shutil.copytree(like, folder) if like else folder
        self.start()

    def start(self):
        self.project = Project(self.folder, Loader())
        self.client = TestClient(create_app(self.project), "http://127.0.0.1", headers={"X-Labeller": "Ann"})

    def post(self, path, **body):
        return self.client.post(f"/api/{path}", json=body)

    def pages(self):
        return {
            page["title"] or Path(page["source"]).stem: page
            for page in self.client.get("/api/overview").json()["pages"]
        }

    def nodes(self, tag):
        return list(self.project.tree(self.pages()["Tart"]["id"]).find(tag))

    def label(self, field, title="Tart", **click):
        self.post(f"pages/{self.pages()[title]['id']}/label", field=field, **click).raise_for_status()

    def define(self, name, kind, was=None):
        return self.post("fields", name=name, type=kind, was=was)

    def rows(self):
        return list(map(json.loads, self.client.get("/labels.jsonl").text.splitlines()))

    def values(self):
        labels = ((Path(row["source"]).stem, *pair) for row in self.rows() for pair in row["fields"].items())
        return {(title, name): label and (label.get("members") or label["values"]) for title, name, label in labels}

    def export(self):
        return self.client.get("/labels.zip").content

    def take(self, content):
        return self.client.post("/api/import", files={"file": ("labels", io.BytesIO(content))})


@pytest.fixture
def opened(blank, tmp_path):
    studios = []

    def open_one(*, is_empty=False):
        studios.append(Studio(tmp_path / str(len(studios)), None if is_empty else blank))
        return studios[-1]

    yield open_one
    for studio in studios:
        studio.project.close()


def with_a_list(studio, count=5):
    studio.define("goods", "list of text")
    studio.label("goods", members=studio.nodes("li")[:count])
    return studio


def test_a_value_is_read_where_it_was_pointed_at_whatever_its_type(opened):
    (studio := opened()).define("price", "money")
    studio.label("price", node=studio.nodes("p")[0], reading=1)
    for kind, value in (("text", "£15.00"), ("number", "15.00"), ("money", "15.00")):
        studio.define("price", kind, was="price")
        assert studio.values() == {("Tart", "price"): [value]}


@pytest.mark.parametrize("is_imported", [False, True])
def test_a_list_has_all_its_members_again_with_its_first_type(opened, is_imported):
    studio = with_a_list(opened())
    if is_imported:
        bundle, studio = studio.export(), opened(is_empty=True)
        studio.take(bundle)
    for kind, members in (("list of number", ["2", "100", "3"]), ("text", None), ("list of text", GOODS)):
        studio.define("goods", kind, was="goods")
        assert studio.values().get(("Tart", "goods")) == members
    studio.label("goods", node=studio.nodes("li")[2], toggles=True)
    assert studio.values()["Tart", "goods"] == GOODS[:2] + GOODS[3:]


def test_undoing_takes_back_a_change_of_type_and_then_each_label_before_it(opened):
    studio = with_a_list(opened(), 2)
    studio.label("goods", members=studio.nodes("li"))
    studio.define("title", "text")
    studio.label("title", node=studio.nodes("h1")[0])
    studio.define("goods", "list of number", was="goods")
    for left in ([GOODS, ["Tart"]], [GOODS], [GOODS[:2]], []):
        studio.post("undo")
        assert list(studio.values().values()) == left


def test_a_removed_field_gets_its_name_back_once_that_is_free(opened):
    studio = with_a_list(opened())
    studio.define("title", "text")
    studio.post("fields/remove", name="goods")
    studio.define("goods", "text", was="title")
    studio.define("title", "text", was="goods")
    studio.define("goods", "list of text")
    assert studio.values() == {("Tart", "goods"): GOODS}


@pytest.mark.parametrize("is_zipped", [True, False])
def test_an_older_export_does_not_replace_a_newer_label(opened, is_zipped):
    studio = with_a_list(opened(), 3)
    older = studio.export() if is_zipped else studio.client.get("/labels.jsonl").content
    studio.label("goods", members=studio.nodes("li"))
    assert studio.take(older).json() == 0 and studio.values()["Tart", "goods"] == GOODS


def test_exports_may_arrive_in_any_order_and_an_import_can_be_undone(opened):
    first, second = with_a_list(opened(), 3), opened()
    older = first.export()
    first.label("goods", members=first.nodes("li"))
    assert [second.take(bundle).json() for bundle in (first.export(), older)] == [1, 0]
    assert second.values()["Tart", "goods"] == GOODS
    assert second.post("undo").json()["what"] == "import" and not second.values()


def test_two_rows_for_one_page_keep_the_fields_of_both(opened):
    first, second = with_a_list(opened()), opened()
    first.define("title", "text")
    first.label("title", node=first.nodes("h1")[0])
    (row,) = first.rows()
    second.take("\n".join(json.dumps(row | {"fields": dict([pair])}) for pair in row["fields"].items()).encode())
    assert second.values() == first.values()


def test_a_zip_file_has_the_pages_without_labels_and_the_marks_of_known_ones(opened):
    first, second = opened(), opened(is_empty=True)
    first.define("goods", "list of text")
    second.take(first.export())
    assert second.pages().keys() == {"Tart", "Pie"} and str(second.project.store.fields()["goods"]) == "list of text"
    first.label("goods", members=first.nodes("li"))
    first.post(f"pages/{first.pages()['Tart']['id']}/known")
    second.take(first.export())
    assert {title: page["known"] for title, page in second.pages().items()} == {"Tart": True, "Pie": False}


# What can be pointed at: the type that it is labelled with, and its values with each type.
TARGETS = {
    "title": ("text", {"text": ["Tart"], "list of text": ["Tart"]}),
    "price": ("money", {"money": ["15.00"], "list of number": ["15.00"]} | {kind: ["£15.00"] for kind in TYPES[::2]}),
    "three": ("list of text", {"list of text": GOODS[:3], "list of number": ["2", "100"]}),
    "five": ("list of text", {"list of text": GOODS, "list of number": ["2", "100", "3"]}),
    "nothing": (None, dict.fromkeys(TYPES)),
}


class Model:
    """Two fields, each with a name, a type and what was last pointed at. Undoing goes back to the state before."""

    def __init__(self):
        self.fields, self.earlier, self.later = [("a", "text", None), ("b", "list of text", None)], [], []

    def change(self, place, **changed):
        field = tuple({**dict(zip(("name", "kind", "target"), self.fields[place], strict=True)), **changed}.values())
        if field != self.fields[place] or "target" in changed:
            self.earlier, self.later = [*self.earlier, self.fields], []
            self.fields = [field if number == place else other for number, other in enumerate(self.fields)]

    def retrace(self, source, target):
        if source:
            target.append(self.fields)
            self.fields = source.pop()

    def values(self):
        read = ((name, kind, TARGETS[target][1]) for name, kind, target in self.fields if target)
        return {("Tart", name): by_type[kind] for name, kind, by_type in read if kind in by_type}


_PLACE = st.integers(0, 1)
_STEPS = st.one_of(
    st.tuples(st.just("label"), _PLACE, st.sampled_from(sorted(TARGETS))),
    st.tuples(st.just("retype"), _PLACE, st.sampled_from(TYPES)),
    st.tuples(st.just("rename"), _PLACE, st.sampled_from("abc")),
    st.tuples(st.sampled_from(["undo", "undo", "redo", "restart", "export", "import", "move"]), _PLACE, st.none()),
)


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(steps=st.lists(_STEPS, min_size=12, max_size=24))
def test_any_sequence_of_steps_leaves_the_labels_that_a_plain_model_has(blank, steps):
    with tempfile.TemporaryDirectory() as folder:
        studio, model, exported = Studio(Path(folder, "studio"), blank), Model(), None
        for name, kind, _ in model.fields:
            studio.define(name, kind)
        clicks = {
            "title": {"node": studio.nodes("h1")[0]},
            "price": {"node": studio.nodes("p")[0], "reading": 1},
            "three": {"members": studio.nodes("li")[:3]},
            "five": {"members": studio.nodes("li")},
        }
        for step, place, argument in steps:
            name, kind, _ = model.fields[place]
            if step in ("label", "retype"):
                kind = argument if step == "retype" else TARGETS[argument][0] or kind
                studio.define(name, kind, was=name)
                model.change(place, kind=kind)
            if step == "label":
                studio.label(name, **clicks.get(argument, {}))
                model.change(place, target=argument)
            elif step == "rename" and studio.define(argument, kind, was=name).is_success:
                model.change(place, name=argument)
            elif step in ("undo", "redo"):
                studio.post(step)
                model.retrace(*((model.earlier, model.later) if step == "undo" else (model.later, model.earlier)))
                exported = None  # its labels may now be the newer ones
            elif step == "restart":
                studio.project.close()
                studio.start()
            elif step == "export":
                exported = studio.export(), [field[0] for field in model.fields]
            elif step == "import" and exported and exported[1] == [field[0] for field in model.fields]:
                studio.take(exported[0])
            elif step == "move":
                elsewhere = Studio(Path(tempfile.mkdtemp(dir=folder)))
                elsewhere.take(studio.export()).raise_for_status()
                assert elsewhere.values() == model.values()
                elsewhere.project.close()
            assert studio.values() == model.values()
        studio.project.close()
