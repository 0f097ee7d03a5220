"""Teaching it fields of any name and type, from labels, a table, markup or SWDE. The job adverts are generated."""

import json
import os
from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st
from support import by_id, read_lines, run, write_labels

from pagesight.datasets.labels import read_labels
from pagesight.models import load_model
from pagesight.training.examples import make_examples
from pagesight.tree.markup import Markup
from pagesight.values import FieldType, read_value
from pagesight.values.dates import find_dates
from recipes.generated_jobs import generate

TYPES = {"title": "text", "location": "text", "salary": "money", "hours": "number", "closes": "date"}
TYPES |= {"logo": "image", "apply": "link", "save": "element"}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    rows = [row | {"split": "test" * (n >= 40)} for n, row in enumerate(generate(folder, 56))]
    return write_labels(folder / "labels.jsonl", rows)


def test_a_field_of_each_type_is_learnt_without_pytorch(jobs, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('not installed')")
    search_path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    done = run("train", jobs, "--out", tmp_path / "jobs", env=os.environ | {"PYTHONPATH": search_path})
    assert done.returncode == 0, done.stderr
    assert b"cross-validated by site" in done.stdout and b"Warning" not in done.stderr
    assert load_model(tmp_path / "jobs").card.fields == TYPES
    scores = json.loads(run("eval", jobs, "--split", "test", "--model", tmp_path / "jobs", "--json").stdout)
    assert min(scores[name]["accuracy"] for name in TYPES) >= 0.6 and scores["mean"] >= 0.8, scores
    record = json.loads(run("extract", jobs.parent / "jobs" / "50.html", "--model", tmp_path / "jobs").stdout)
    assert (list(record["fields"]), record["probability"]) == (list(TYPES), None)


def test_few_pages_get_a_warning_and_a_declared_type_holds(jobs, tmp_path):
    rows = [{"file": row["file"], "fields": row["fields"]} for row in read_lines(jobs)[:4]]
    labels, options = write_labels(tmp_path / "a.jsonl", rows), ["--field=salary", "--type=salary=number"]
    done = run("train", labels, "--pages", jobs.parent, "--out", tmp_path / "model", *options)
    assert b"4 pages from 4 sites are too few" in done.stderr and b"salary (number)" in done.stderr


@pytest.mark.parametrize(
    ("fields", "options", "cause"),
    [
        (
            {"pay": {"xpaths": ["/html"], "type": "colour"}},
            [],
            "a.jsonl:1: the field pay has the unknown type 'colour'",
        ),
        ({}, ["--type=title=colour"], "the field title has the unknown type 'colour'"),
        ({}, ["--type=pay=money"], "no field 'pay'"),
        (
            {"on": {"xpaths": ["/html"], "values": ["6/2/27"], "type": "date"}},
            [],
            "a.jsonl:1: on is a date, like 2027-03-04",
        ),
        ({"pay": None}, [], "The field pay has no labelled element"),
    ],
)
def test_a_fault_names_its_line_or_field(jobs, tmp_path, fields, options, cause):
    row = {"file": "jobs/0.html", "fields": {"title": read_lines(jobs)[0]["fields"]["title"], **fields}}
    done = run(
        "train", write_labels(tmp_path / "a.jsonl", [row]), "--pages", jobs.parent, "--out", tmp_path / "m", *options
    )
    assert (done.returncode, cause in done.stderr.decode()) == (2, True)


@given(
    st.dates(date(1970, 1, 1), date(2069, 1, 1)),
    st.sampled_from("en_US en_GB de fr es it nl pl ru sv tr pt_BR ja zh ko".split()),
    st.sampled_from(["long", "medium", "yyyy-MM-dd"]),
)
def test_a_date_as_its_language_writes_it(day, locale, form):
    assert [found for found, _ in find_dates(f"By {format_date(day, form, locale)}, at 9", locale)] == [day]


@pytest.mark.parametrize(
    ("html", "kind", "value"),
    [
        ("<time id=a datetime=2027-05-03T19:00>Monday 3 May</time>", "date", "2027-05-03"),
        ("<p id=a>3–5 Sept 2027", "date", "2027-09-03"),
        ("<p id=a>30 December – 2 January 2028", "date", "2027-12-30"),
        ("<p id=a>June 30 – July 2, 2027", "date", "2027-06-30"),
        ("<html lang=en-US><p id=a>03/04/2027</p><p>25/12/2026", "date", "2027-04-03"),
        ("<p id=a>Room 12.5.3", "date", None),
        ("<p id=a>Low: −4.5 °C", "number", "-4.5"),
        ("<p id=a>£45k – £55k", "money", "45000"),
        ("<a href='../apply?a=1'><b id=a>Apply</b></a>", "link", "https://board.example/apply?a=1"),
        ("<a id=a href='javascript:go()'>Apply</a>", "link", None),
    ],
)
def test_a_type_decides_how_a_value_is_read(render, html, kind, value):
    tree = render(html, "https://board.example/jobs/1")
    reading = read_value(tree, FieldType(kind), by_id(tree, "a"))
    assert (reading and str(reading.value)) == value


def test_labels_from_a_table(tmp_path):
    (tmp_path / "a.html").write_text("<nav>Lock Keeper</nav><h1>Lock Keeper</h1><p>Pay: £31,500</p><p>By 4 March 2027")
    (tmp_path / "b.html").write_text("<h1>Pastry Chef</h1><p>£28,000.00")
    table = (
        "Our adverts;;;\nPage;title;salary;closes\na.html;LOCK KEEPER;£31.500;04.03.2027\nb.html;Baker;28000;<NULL>\n"
    )
    (tmp_path / "values.csv").write_bytes(table.encode("cp1252"))
    done = run("labels", "from-csv", tmp_path / "values.csv", "--out", tmp_path / "out" / "labels.jsonl")
    assert "values.csv:3: title 'LOCK KEEPER': ambiguous, as 2 elements" in done.stderr.decode()
    assert "values.csv:4: title 'Baker': unmatched" in done.stderr.decode()
    first, second = read_labels(tmp_path / "out" / "labels.jsonl", tmp_path / "out")
    assert {name: (truth.type, truth.values, truth.xpaths[-1][-5:]) for name, truth in first.fields.items()} == {
        "title": ("text", ("Lock Keeper",), "h1[1]"),
        "salary": ("money", ("31500",), "/p[1]"),
        "closes": ("date", ("2027-03-04",), "/p[2]"),
    }
    assert (list(second.fields), second.fields["closes"]) == (["salary", "closes"], None)
    assert first.labelled_by["title"] == [{"kind": "table", "name": "values.csv"}]


def test_labels_from_markup_are_learnt_without_it(jobs, tmp_path):
    rows = read_lines(jobs)[:8]
    command = ["labels", "from-markup", *(jobs.parent / row["file"] for row in rows), "--out", tmp_path / "a.jsonl"]
    assert b"jobposting.validthrough" in run(*command, "--no-browser", "--field=a=JobPosting.absent").stderr
    paths = {"title": "title", "closes": "validThrough", "salary": "baseSalary"}
    assert run(*command, *(f"--field={name}=JobPosting.{path}" for name, path in paths.items())).returncode == 0
    pages = read_labels(tmp_path / "a.jsonl", tmp_path)
    assert {name for page in pages for name in page.fields} == paths.keys()
    for page in pages:
        right = rows[int(page.path.name.partition(".")[0])]["fields"]
        assert all(list(truth.values) == right[name]["values"] for name, truth in page.fields.items())
    assert not any(Markup.of(example.tree()).items for example in make_examples(pages))


def test_swdes_layout_and_protocol(tmp_path):
    (truths := tmp_path / "groundtruth" / "job").mkdir(parents=True)
    for site, tag in (("alpha", "h1"), ("beta", "h2"), ("gamma", "h1")):
        (folder := tmp_path / "job" / f"job-{site}(4)").mkdir(parents=True)
        lines = [f"job\t{site}\ttitle", "4\t4\t4\t4"]
        for n, title in enumerate(["R&amp;D Lead", "Café Manager", "Welder", "Night Porter"]):
            html = (
                f"<meta charset=iso-8859-1><title>{title}</title><p>Jobs at {site}<{tag}>{title}</{tag}><p>Apply today"
            )
            (folder / f"000{n}.htm").write_text(html, encoding="utf-8-sig")
            lines.append(f"000{n}\t0\t<NULL>" if (site, n) == ("gamma", 3) else f"000{n}\t1\t{title}")
        (truths / f"job-{site}-title.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    found = json.loads(run("swde", tmp_path, "--vertical=job", "--seeds=2", "--rounds=1").stdout)
    assert found["rounds"][0]["seed_sites"] == ["alpha", "beta"]
    assert found["f1"] == {"title": pytest.approx(2 * 3 / (4 + 3))}  # one answer too many, for the page without a title
    assert (
        run("labels", "from-swde", tmp_path, "--vertical=job", "--no-browser", "-o", tmp_path / "a.jsonl").returncode
        == 0
    )
    assert [row["fields"]["title"]["values"] for row in read_lines(tmp_path / "a.jsonl")[:2]] == [
        ["R&D Lead"],
        ["Café Manager"],
    ]
    assert b"Its verticals: job" in run("swde", tmp_path, "--vertical=book").stderr
