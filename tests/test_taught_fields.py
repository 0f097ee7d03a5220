"""Teaching it fields of any name and type, from labels, a table, markup or SWDE. The job adverts are generated."""

import csv
import json
import os
from datetime import date

import pytest
from babel.dates import format_date
from babel.units import format_unit
from hypothesis import given
from hypothesis import strategies as st
from support import by_id, json_ld, read_lines, run, write_labels

from pagesight.models.store import load_model
from pagesight.page.markup import Markup
from pagesight.training.datasets.labelling.column_types import type_of_values
from pagesight.training.datasets.labelling.from_markup import marked_values
from pagesight.training.datasets.labelling.matching import find_value
from pagesight.training.datasets.labels import read_labels
from pagesight.training.datasets.scoring import Counts, mean_accuracy
from pagesight.training.examples import make_examples
from pagesight.values import FieldType, read_value
from pagesight.values.dates import find_dates
from pagesight.values.durations import find_durations
from recipes.generated_jobs import generate

TYPES = {"title": "text", "location": "text", "salary": "money", "hours": "number", "closes": "date"}
TYPES |= {"logo": "image", "apply": "link", "save": "element"}


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    rows = [row | {"split": "test" * (n >= 40)} for n, row in enumerate(generate(folder, 56))]
    return write_labels(folder / "labels.jsonl", rows)


@pytest.mark.browser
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


@pytest.mark.browser
def test_few_pages_get_a_warning_and_a_declared_type_holds(jobs, tmp_path):
    rows = [{"file": row["file"], "fields": row["fields"]} for row in read_lines(jobs)[:4]]
    labels, options = write_labels(tmp_path / "a.jsonl", rows), ["--field=salary", "--type=salary=number"]
    done = run("train", labels, "--pages", jobs.parent, "--out", tmp_path / "model", *options)
    assert b"4 pages from 4 sites are too few" in done.stderr and b"salary (number)" in done.stderr


@pytest.mark.browser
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
        ("<p id=a>Opens on 3 May", "date", "--05-03"),
        ("<p id=a>Opens on 3 May</p><p>Written on 2 January 2027", "date", "2027-05-03"),
        ("<p id=a><b>1</b> hr <b>15</b> min", "duration", "75"),
        ("<html lang=de><p id=a>Dauer: 1 Std. 5 Min.", "duration", "65"),
        ("<p id=a>2 hours hrs and 30 minutes mins", "duration", "150"),
        ("<time id=a datetime=PT45M>Three quarters of an hour</time>", "duration", "45"),
        ("<p id=a>12 metres", "duration", None),
        ("<p id=a>Free", "money", "0"),
        ("<p id=a>Free parking", "money", None),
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


@pytest.mark.browser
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
    assert (list(second.fields), second.fields["closes"]) == (["title", "salary", "closes"], None)
    assert (second.fields["title"].values, second.fields["title"].xpaths) == (("Baker",), ())  # scored, not learnt
    assert first.labelled_by["title"] == [{"kind": "table", "name": "values.csv"}]


@pytest.mark.browser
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
        for name, truth in page.fields.items():  # what only the markup has gets no place
            assert list(truth.values) == right[name]["values"] if right[name] else not truth.xpaths
    assert not any(Markup.of(example.tree()).items for example in make_examples(pages))


@pytest.mark.browser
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
    (tmp_path / "job" / "job-alpha(4)" / "0000.htm").unlink()
    done = run("swde", tmp_path, "--vertical=job", "--seeds=2", "--rounds=1", "--no-browser")
    assert done.returncode == 0 and b"1 pages of the ground truth are missing" in done.stderr
    assert b"job has 3 sites here" in done.stderr
    assert b"Its verticals: job" in run("swde", tmp_path, "--vertical=book").stderr


@given(
    st.integers(1, 23), st.integers(1, 59), st.sampled_from("en de fr es it nl pl ru sv pt ja".split()), st.booleans()
)
def test_a_duration_as_its_language_writes_it(hours, minutes, locale, is_long):
    length = "long" if is_long else "short"
    parts = [format_unit(count, unit, length, locale=locale) for count, unit in ((hours, "hour"), (minutes, "minute"))]
    assert [found for found, _ in find_durations(f"({' '.join(parts)})", locale)] == [60 * hours + minutes]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["4", "6", "１，２００", "8"], "number"),
        (["4", "6", "n/a", "8"], "number"),
        (["4", "6", "2", "8", "12", "4 R"], "number"),
        (["£4", "6", "Free"], "money"),
        (["1 hr 15 min", "PT45M", "20"], "duration"),
        (["A4", "300", "Golf"], "text"),
    ],
)
def test_one_odd_cell_leaves_a_columns_type(cells, kind):
    assert type_of_values(cells) == kind


@pytest.mark.parametrize(
    ("html", "kind", "value"),
    [
        ("<a id=a>View all posts by Ada van Byron</a>", "text", "Ada van Byron"),
        ("<p id=a>By Ada Byron on 3 May 2027", "text", "Ada Byron"),
        ("<img id=a src=//cdn.example/w/jug-300x300.webp?v=2>", "image", "https://shop.example/img/jug.jpg"),
        ("<p>Entry: <b id=a>free</b>", "money", "0"),
        ("<p id=a>3 May", "date", "2027-05-03"),
    ],
)
def test_a_known_value_is_found_in_another_form(render, html, kind, value):
    tree = render(html)
    assert [reading.node for reading in find_value(tree, FieldType(kind), value)] == [by_id(tree, "a")]


def test_markup_gives_all_members_of_a_list(render):
    parts = [{"text": "Cut"}, {"itemListElement": [{"text": "Fold"}, "Glue"]}]
    tree, paths = render(json_ld({"@type": "HowTo", "step": parts})), {"steps": "HowTo.step", "first": "HowTo.step"}
    assert marked_values(tree, paths, ["steps"]) == {"steps": ["Cut", "Fold", "Glue"], "first": ["Cut"]}


def test_the_mean_is_over_all_taught_fields():
    assert mean_accuracy({"image": Counts(2, 2), "colour": Counts(2, 0)}) == 0.5


GUIDES = ["Ada Byron", "Bo Lindqvist", "Cy Young", "Di Okafor", "Ed Marsh", "Flo Renard", "Gus Adler"]
PLACES = ["the mill", "a stone bridge", "the old quarry", "two beech trees", "the chapel", "a ford", "the ridge"]


def walk(n, captions=("Group size", "Duration", "Led by", "Route")):
    """A page about a guided walk, and its values."""
    size, minutes, guide = 4 + n % 5, 65 + 10 * n, GUIDES[n % 7]
    stops = [f"Go on to {PLACES[(n + step) % 7]}, and rest for a while." for step in range(3 + n % 3)]
    facts = [
        f"<p>{captions[0]}: {size}",
        f"<p>Rated {size} stars",
        f"<p>{captions[1]}: {minutes // 60} hr {minutes % 60} min",
        f"<p>Bus ride: {15 + n} min",
        f"<p>{captions[2]} {guide}",
    ]
    html = f"""<ul><li><a href=/>Home</a><li><a href=/s>Subscribe Now</a><li>Page {size}</ul><h1>Walk {n}</h1>
    {"".join(facts[n % 5 :] + facts[: n % 5])}<h2>{captions[3]}</h2><ol>{"".join(f"<li>{stop}" for stop in stops)}</ol>
    <h2>Notes</h2><ul><li>Bring boots<li>No dogs</ul>"""
    return html, {"group": [size], "duration": [minutes], "guides": [guide], "route": stops}


def test_lists_durations_and_phrases_are_taught_from_a_table(tmp_path):
    rows = [["page", "field", "value"]]
    for n in range(20):
        html, values = walk(n)
        (tmp_path / f"{n}.html").write_text(html)
        rows += [[f"{n}.html", name, value] for name in values for value in values[name]]
    rows[2][2] = 999  # a duration that its page does not show
    with (tmp_path / "values.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    command = ["labels", "from-csv", tmp_path / "values.csv", "-o", tmp_path / "labels.jsonl", "--no-browser"]
    assert b"give --many route" in run(*command).stderr
    assert run(*command, "--many=route", "--many=guides", "--type=duration=duration").returncode == 0
    assert all(len(row["fields"]["group"]["xpaths"]) == 1 for row in read_lines(tmp_path / "labels.jsonl"))
    assert run("train", tmp_path / "labels.jsonl", "--out", tmp_path / "model").returncode == 0
    (scores,) = load_model(tmp_path / "model").card.scores.values()
    assert (scores["duration"]["pages"], scores["duration"]["accuracy"]) == (20, 0.95)

    html, values = walk(23, ("Gruppengröße", "Dauer", "Led by", "Strecke"))
    (tmp_path / "new.html").write_text(html.replace("Cy Young", "Cy Young and Hal Brandt"), encoding="utf-8")
    fields = json.loads(run("extract", tmp_path / "new.html", "--model", tmp_path / "model", "--no-browser").stdout)
    assert {name: field["value"] for name, field in fields["fields"].items()} == {
        "group": "7",
        "duration": "295",
        "guides": ["Cy Young", "Hal Brandt"],
        "route": values["route"],
    }
