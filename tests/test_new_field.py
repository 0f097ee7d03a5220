"""A field is added to a copy of the package, just as docs/architecture.md says."""

import csv
import os
import re
import shutil
import textwrap

import pytest
from support import ROOT, marked, read_lines, run, shop

QUICK = ["--no-browser", "--host-rate=0"]


@pytest.fixture(scope="module")
def with_the_field(tmp_path_factory):
    """The environment in which the command has it."""
    guide = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").partition("## Adding a field")[2]
    role, module = map(textwrap.dedent, re.findall(r"(?s)```python\n(.*?) *```", guide))
    source, package = ROOT / "src" / "pagesight", tmp_path_factory.mktemp("later") / "pagesight"
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("weights"))
    (package / "weights").symlink_to(source / "weights")
    (package / "fields" / "product" / "material.py").write_text(module, encoding="utf-8")
    roles = package / "record" / "product.py"
    roles.write_text(roles.read_text().replace("}\nPRODUCT =", f"{role}}}\nPRODUCT ="))
    return os.environ | {"PYTHONPATH": str(package.parent)}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_new_file_ends_with_the_field_and_an_earlier_one_resumes(with_the_field, tmp_path):
    pages = [tmp_path / "a.html", tmp_path / "b.html"]
    for page in pages:
        page.write_text(shop(head=marked(material="Walnut")))
    run("extract", pages[0], "-o", tmp_path / "begun.csv", *QUICK)
    for name in ("begun.csv", "new.csv"):
        assert run("extract", *pages, "-o", tmp_path / name, "--resume", *QUICK, env=with_the_field).returncode == 0
    begun, new = rows(tmp_path / "begun.csv"), rows(tmp_path / "new.csv")
    assert list(new[0]) == [*begun[0], "material", "material_confidence"]
    assert [row["price"] for row in begun] == ["46.00"] * 2 and [row["material"] for row in new] == ["Walnut"] * 2


def test_an_earlier_crawl_resumes(with_the_field, whole_shop, tmp_path):
    crawl = ["crawl", whole_shop.url, "--resume", *QUICK, "-o"]
    assert run(*crawl, tmp_path / "out.jsonl", "--max-pages=12").returncode == 1
    begun = read_lines(tmp_path / "out.jsonl")
    done = run(*crawl, tmp_path / "out.jsonl", env=with_the_field)
    assert done.returncode == 0, done.stderr
    whole = read_lines(tmp_path / "out.jsonl")
    assert [record["url"] for record in whole[: len(begun)]] == [record["url"] for record in begun]
    assert 0 < len(begun) < len(whole) == len(whole_shop.products) and "material" in whole[-1]["fields"]
