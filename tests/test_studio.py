import json
import sqlite3
from contextlib import closing

import httpx2
import pytest
from playwright.sync_api import expect
from support import read_lines, run, serving

from pagesight.frontends.studio.quality import Rules, agreement_rate, verdicts
from pagesight.frontends.studio.store import PERSON, RULING, Label

ROLES = ["Lock Keeper", "Pastry Chef", "Ward Sister", "Tree Surgeon", "Fleet Planner", "Night Porter", "Data Engineer"]


def advert(n):
    """The title is at (150, 60) and the salary at (150, 160)."""
    place = "position: absolute; margin: 0; left: 100px; width: 400px; height: 40px; top"
    return f"""<title>{ROLES[n]}</title><p style="{place}: 0">Board {n}</p><script>fetch("/ran")</script>
    <h1 style="{place}: 40px">{ROLES[n]}</h1><p style="{place}: 240px">Bonus: £{n + 1},000</p>
    <div style="{place}: 140px"><b style="display: block; height: 40px">Salary: £3{n},500</b></div>
    <div style="position: fixed; inset: 0; background: #000">Ok?</div>"""


@pytest.fixture
def files(tmp_path):
    for n in range(len(ROLES)):
        (tmp_path / f"{n}.html").write_text(advert(n), encoding="utf-8")
    return sorted(tmp_path.glob("*.html"))


def start(page, url, name):
    page.goto(url)
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")
    settle(page)


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false", timeout=30_000)


def click(page, x, y):
    settle(page)
    frame = page.locator("#page-view").bounding_box()
    page.mouse.click(frame["x"] + x * frame["width"] / 1366, frame["y"] + y * frame["width"] / 1366)
    settle(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def test_the_whole_round(page, site, files, tmp_path):
    folder = tmp_path / "studio"
    with serving("studio", folder) as (url, process):
        start(page, url, "Ann")
        page.get_by_role("button", name="Add pages").click()
        page.get_by_label("Addresses").fill(f"{site.add('/', advert(0))}\n{site.url}/absent")
        page.get_by_role("button", name="Add addresses").click()
        expect(page.locator("#adding")).to_contain_text("HTTP 404", timeout=60_000)
        page.set_input_files("#files", files[1:6])
        expect(page.locator("#adding")).to_contain_text("Added 5 of 5", timeout=60_000)
        press(page, "Escape")
        for name, kind in (("role", "text"), ("salary", "money")):
            page.get_by_label("Its type").select_option(kind)
            page.get_by_label("A new field's name").fill(name)
            press(page, "Enter")

        shown = page.locator("#fields .value")
        click(page, 150, 60)
        click(page, 150, 260)
        expect(shown).to_have_text(["Lock Keeper", "1000"])
        press(page, "u", "1")
        click(page, 185, 248)
        expect(shown.first).to_have_text("£1,000")
        press(page, "v")
        expect(shown.first).to_have_text("Bonus: £1,000")
        press(page, "u", "u", "2", "x")
        expect(shown).to_have_text(["Lock Keeper", "not on this page"])
        click(page, 150, 160)
        press(page, "ArrowUp")
        assert list(export(url)[0]["fields"]["salary"].values()) == ["money", ["/html[1]/body[1]/div[1]"], ["30500"]]
        press(page, "ArrowDown", "Enter")
        assert export(url)[0]["fields"]["salary"]["xpaths"] == ["/html[1]/body[1]/div[1]/b[1]"]
        for _ in range(4):
            click(page, 150, 60)
            click(page, 150, 160)
            press(page, "Enter")

        page.locator("#train").click()
        expect(page.locator("#report")).to_contain_text("5 pages from 5 sites are too few", timeout=120_000)
        expect(page.locator("#scores")).to_contain_text("salary5100%")
        press(page, "Escape")
        expect(page.locator("#fields .value.guess")).to_have_count(2)
        assert len(export(url)) == 5  # a guess is no label
        press(page, "Enter")
        expect(page.locator("#count")).to_have_text("6 of 6 pages settled")
        process.kill()
    assert site.requests.count("/ran") == 1

    assert run("studio", folder, "--export", tmp_path / "labels.jsonl").returncode == 0
    rows = read_lines(tmp_path / "labels.jsonl")
    ann = {"kind": "person", "name": "Ann"}
    assert sorted(len(row["labelled_by"]["role"][0]) for row in rows) == [2] * 5 + [3]
    assert [ann | {"accepted_from": "studio@1"}] in [row["labelled_by"]["role"] for row in rows]
    fields = json.loads(run("extract", files[6], "--model", folder / "model").stdout)["fields"]
    assert {name: field["value"] for name, field in fields.items()} == {"role": "Data Engineer", "salary": "36500"}

    rows[0]["labelled_by"]["role"] = [{"kind": "model", "name": "other@1"}]
    (tmp_path / "labels.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    assert (
        run(
            "studio", tmp_path / "copy", "--import", tmp_path / "labels.jsonl", "--export", tmp_path / "again.jsonl"
        ).returncode
        == 0
    )
    keys = ("shop", "fields", "labelled_by")
    assert [[row[key] for key in keys] for row in read_lines(tmp_path / "again.jsonl")] == [
        [row[key] for key in keys] for row in rows
    ]


def export(url):
    return list(map(json.loads, httpx2.get(f"{url}/labels.jsonl").text.splitlines()))


def test_a_team(page, files, tmp_path):
    with serving("studio", tmp_path / "studio", *(f"--add={file}" for file in files[:3])) as (url, _):

        def ask(name, path, body=None):
            return httpx2.request(
                "GET" if body is None else "POST", f"{url}/api/{path}", json=body, headers={"X-Labeller": name}
            )

        def label(name, page_id, tag):
            node = next(node for node, _, found, *_ in ask(name, f"pages/{page_id}").json()["elements"] if found == tag)
            return ask(name, f"pages/{page_id}/label", {"field": "role", "node": node})

        ask("Ann", "fields", {"name": "role", "type": "text"})
        first, second, third = ask("Ann", "overview").json()["queue"]
        ask("Ann", f"pages/{first}")
        assert ask("Ben", "overview").json()["queue"][0] == second
        rules = {"enabled": True, "known_pages": 1, "known_right": 1, "spam_items": 6, "labellers": 2, "agreeing": 2}
        assert "need 1 known pages" in ask("Ann", "team/rules", rules).text
        label("Ann", first, "h1")
        ask("Ann", f"pages/{first}/known", {})
        assert ask("Ann", "team/rules", rules).status_code == 200

        assert ask("Cy", f"pages/{first}").json()["answers"] == {}
        label("Cy", first, "p")
        ask("Cy", f"pages/{first}/done", {})
        assert (ask("Cy", "overview").json()["standing"]["stage"], label("Cy", second, "h1").status_code) == (
            "failed",
            400,
        )

        start(page, url, "Ben")
        click(page, 150, 60)
        press(page, "Enter")
        judged = []
        for _ in range(6):
            judged.append(page.locator("#spam-question").inner_text() == "role: Lock Keeper")
            press(page, "y" if judged[-1] else "x")
        assert set(judged) == {True, False}
        for page_id, tags in ((second, ("h1", "h1")), (third, ("h1", "p"))):
            for name, tag in zip(("Ann", "Ben"), tags, strict=True):
                assert label(name, page_id, tag).status_code == 200
        assert [len(row["labelled_by"]["role"]) for row in export(url)] == [1, 2]

        page.get_by_role("button", name="Quality").click()
        expect(page.locator("#standing")).to_contain_text("Agreement: 75%")
        page.locator("#disputes").get_by_text("Ward Sister (1), Board 2 (1)").click()
        click(page, 150, 60)
        assert (
            export(url)[2]["fields"]["role"]["values"] == ["Ward Sister"] and not ask("Ann", "team").json()["disputes"]
        )

        for headers in (
            {"Origin": "https://other.example"},
            {"Host": "other.example"},
            {"Sec-Fetch-Site": "cross-site"},
        ):
            assert httpx2.get(f"{url}/labels.jsonl", headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("answers", "settled", "disputed", "rate"),
    [("aaaab", True, False, 0.8), ("aaabb", False, True, 0.6), ("aab", False, False, 2 / 3), ("aaaa", True, False, 1)],
)
def test_the_papers_consensus(answers, settled, disputed, rate):
    labels = [Label("p", "f", PERSON, str(n), ["/html"], [answer]) for n, answer in enumerate(answers)]
    unqualified = Label("p", "f", PERSON, "other", ["/html"], ["a"])
    judge = lambda given: verdicts(given, {"f": "text"}, Rules(enabled=True), set("01234"))["p", "f"]  # noqa: E731
    verdict = judge([*labels, unqualified])
    assert (bool(verdict.final), verdict.is_disputed, agreement_rate([verdict])) == (settled, disputed, rate)
    assert judge([*labels, Label("p", "f", PERSON, "0", ["/html"], ["b"], RULING)]).final[0].values == ["b"]


def test_a_later_schema_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "studio.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    assert b"schema version 2. Upgrade" in run("studio", tmp_path, "--export", tmp_path / "a.jsonl").stderr
