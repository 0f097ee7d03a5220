import json
import re
import sqlite3
from contextlib import closing

import httpx2
import pytest
from playwright.sync_api import expect
from support import read_lines, run, serving

from pagesight.frontends.studio.label import PERSON, RULING, Label
from pagesight.frontends.studio.quality import Rules, agreement_rate, verdicts

ROLES = ["Lock Keeper", "Pastry Chef", "Ward Sister", "Tree Surgeon", "Fleet Planner", "Night Porter", "Data Engineer"]


def advert(n):
    """The title is at (150, 60), the salary at (150, 160), and the duties at y = 320, 360 and 400."""
    place = "position: absolute; margin: 0; left: 100px; width: 400px; height: 40px; top"
    return f"""<title>{ROLES[n]}</title><p style="{place}: 0">Board {n}</p><script>fetch("/ran")</script>
    <h1 style="{place}: 40px">{ROLES[n]}</h1><p style="{place}: 240px">Bonus: £{n + 1},000</p>
    <div style="{place}: 140px"><b style="display: block; height: 40px">Salary: £3{n},500</b></div>
    <ul style="{place}: 300px; line-height: 40px"><li><b>Open</b> gate {n}<li>Sweep the yard<li>Lock up at {n + 5}</ul>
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


def at(page, x, y):
    frame = page.locator("#page-view").bounding_box()
    return frame["x"] + x * frame["width"] / 1366, frame["y"] + y * frame["width"] / 1366


def click(page, x, y):
    settle(page)
    page.mouse.click(*at(page, x, y))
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
        page.get_by_role("button", name="Scores").click()
        expect(page.locator("#scores")).to_contain_text("salary5100%")
        expect(page.locator("#scores")).to_be_visible()
        press(page, "Escape")
        expect(page.locator("#show-scores")).not_to_be_focused()  # or Enter would press it again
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


class Studio:
    """As colleagues use it, from other windows."""

    def __init__(self, url):
        self.url = url

    def ask(self, name, path, body=None):
        method = "GET" if body is None else "POST"
        return httpx2.request(method, f"{self.url}/api/{path}", json=body, headers={"X-Labeller": name}, timeout=60)

    def label(self, name, page_id, tag, field="role"):
        elements = self.ask(name, f"pages/{page_id}").json()["elements"]
        node = next(node for node, _, found, *_ in elements if found == tag)
        return self.ask(name, f"pages/{page_id}/label", {"field": field, "node": node})

    def stage(self, name):
        return self.ask(name, "overview").json()["standing"]["stage"]

    def counted(self, field="role"):
        return [row["fields"][field]["values"][0] for row in export(self.url)]


@pytest.fixture
def studio(files, tmp_path):
    with serving("studio", tmp_path / "studio", *(f"--add={file}" for file in files[:4])) as (url, _):
        studio = Studio(url)
        studio.ask("Ann", "fields", {"name": "role", "type": "text"})
        studio.pages = studio.ask("Ann", "overview").json()["queue"]
        yield studio


def change_field(page, name, new_name, kind):
    page.get_by_label(f"Change {name}").click()
    page.get_by_label("The field's name").fill(new_name)
    page.get_by_label("The field's type").select_option(kind)
    page.get_by_role("button", name="Save").click()
    settle(page)


def test_an_export_brings_its_pages_lists_and_absent_fields_to_another_studio(page, studio, files, tmp_path):
    for name, kind in (("duties", "list of text"), ("closes", "date")):
        studio.ask("Ann", "fields", {"name": name, "type": kind})
    start(page, studio.url, "Ann")
    for y in (60, 320, 400):
        click(page, 150, y)
    press(page, "x")
    shown = ["Lock Keeper", "3: Open gate 0 · Sweep the yard · Lock up at 5", "not on this page"]
    expect(page.locator("#fields .value")).to_have_text(shown)
    page.get_by_role("button", name="Pages", exact=True).click()
    page.set_input_files("#files", files[:1])
    expect(page.locator("#adding")).to_contain_text("Added 0 of 1. Already there: 1.", timeout=60_000)
    with page.expect_download() as download:
        page.get_by_text("Export labels").click()
    download.value.save_as(tmp_path / "labels.zip")
    rows = export(studio.url)

    with serving("studio", tmp_path / "elsewhere" / "other") as (url, _):
        start(page, url, "Ben")
        page.get_by_role("button", name="Add pages").click()
        for count in (3, 0):
            page.set_input_files("#import", tmp_path / "labels.zip")
            expect(page.locator("#adding")).to_have_text(f"Imported {count} labels.", timeout=60_000)
        assert export(url) == rows and rows[0]["types"] == {"closes": "date"}
        page.locator("#page-list").get_by_text("0.html").click()
        expect(page.locator("#fields .value")).to_have_text(shown)
        expect(page.locator("#picture")).to_be_visible()
        press(page, "1")
        click(page, 150, 20)
        assert Studio(url).ask("Ben", "overview").json()["fields"][1] == ["duties", "list of text"]
        httpx2.post(
            f"{url}/api/import", files={"file": (tmp_path / "labels.zip").read_bytes()}, headers={"X-Labeller": "Ben"}
        ).raise_for_status()
        assert Studio(url).counted() == ["Board 0"]


def test_a_type_that_is_changed_back_brings_the_latest_label_back(page, studio):
    start(page, studio.url, "Ann")
    click(page, 130, 150)
    studio.label("Ann", studio.pages[0], "h1")
    change_field(page, "role", "role", "money")
    expect(page.locator("#toast")).to_contain_text("1 of its labels did not fit")
    assert studio.counted() == []
    expect(page.locator("#fields")).to_contain_text("Set aside, as it does not fit this type: Lock Keeper")
    press(page, "x")
    expect(page.locator("#toast")).to_contain_text("once more")
    change_field(page, "role", "role", "text")
    press(page, "n", "b", "ArrowUp")
    assert studio.counted() == ["Lock Keeper"]


def held_back(page):
    """The next label's request, until the test lets it go."""
    routes = []
    page.route("**/label", lambda route: routes.append(route), times=1)
    return routes


def test_a_click_goes_where_it_was_aimed(page, studio):
    studio.ask("Ann", "fields", {"name": "pay", "type": "text"})
    page.set_viewport_size({"width": 1366, "height": 420})
    start(page, studio.url, "Ann")
    shown = page.locator("#fields .value")
    page.mouse.dblclick(*at(page, 150, 20))
    settle(page)
    expect(shown).to_have_text(["Board 0", "click it on the page"])

    press(page, "1")
    routes = held_back(page)
    for y in (260, 60):
        page.mouse.click(*at(page, 105, y))
    page.locator("#scroller").evaluate("scroller => scroller.scrollTop = 90")
    routes[0].continue_()
    settle(page)
    expect(shown).to_have_text(["Lock Keeper", "click it on the page"])
    expect(page.locator("#toast")).to_contain_text("went to role")

    page.route(f"**/api/pages/{studio.pages[1]}", lambda route: routes.append(route), times=1)
    page.keyboard.press("n")
    page.mouse.click(*at(page, 150, 260))
    while len(routes) < 2:
        page.wait_for_timeout(20)
    routes[1].continue_()
    expect(page.locator("#toast")).to_contain_text("that was not saved")
    assert [list(row["fields"]) for row in export(studio.url)] == [["role"]]


def test_a_finished_list_is_changed_member_by_member(page, studio):
    studio.ask("Ann", "fields", {"name": "role", "type": "list of text", "was": "role"})
    start(page, studio.url, "Ann")
    shown, whole = page.locator("#fields .value"), "3: Open gate 0 · Sweep the yard · Lock up at 5"
    for y in (320, 400):
        click(page, 150, y)
    for key in ("ArrowUp", "v"):
        press(page, key)
        expect(page.locator("#toast")).to_contain_text("to take it out")
        expect(shown).to_have_text(whole)
    click(page, 150, 320)
    expect(shown).to_have_text("2: Sweep the yard · Lock up at 5")
    click(page, 150, 320)
    expect(shown).to_have_text(whole)


def test_two_people_are_offered_a_rule_that_fits_and_told_what_each_page_waits_for(page, studio):
    studio.ask("Ann", "team/rules", {"enabled": True, "known_pages": 0, "known_right": 0, "spam_items": 0})
    for page_id in studio.pages:
        studio.label("Ann", page_id, "h1")
        studio.label("Ben", page_id, "p" if page_id == studio.pages[0] else "h1")
    start(page, studio.url, "Ann")
    expect(page.locator("#empty")).to_contain_text("only 2 are qualified")
    page.get_by_role("button", name="Pages", exact=True).click()
    expect(page.locator("#page-list tr")).to_contain_text(["waits for", "3 more labellers", "2 more labellers"])
    press(page, "Escape")
    page.get_by_role("button", name="Choose a rule that fits").click()
    page.get_by_role("button", name="Use 2 of 2").click()
    expect(page.locator("#standing")).to_contain_text("Disputes (1)")
    assert len(studio.counted()) == 3
    assert studio.ask("Ann", "overview").json()["pages"][0]["awaits"] == "a ruling on role"


def test_an_idle_screen_notices_what_colleagues_do(page, studio, files):
    def notices(selector, words):
        page.clock.fast_forward(3000)
        expect(page.locator(selector)).to_contain_text(words, timeout=20_000)
        settle(page)

    page.clock.install()
    for page_id in studio.pages:
        studio.label("Ann", page_id, "h1")
    start(page, studio.url, "Ben")
    httpx2.post(f"{studio.url}/api/files", files={"file": advert(5)}, headers={"X-Labeller": "Ann"}, timeout=60)
    notices("#title", "Night Porter")
    studio.ask("Ann", "fields", {"name": "pay", "type": "money"})
    notices("#fields", "pay")
    studio.ask("Ann", f"pages/{studio.ask('Ann', 'overview').json()['pages'][-1]['id']}/remove", {})
    notices("#toast", "has been removed")

    studio.label("Ann", studio.pages[3], "b", "pay")
    studio.ask("Ann", f"pages/{studio.pages[3]}/known", {})
    studio.ask("Ann", "team/rules", {"enabled": True, "known_pages": 1, "known_right": 1, "spam_items": 0})
    notices("#banner", "Test page 1 of 1")
    press(page, "x", "x", "Enter")
    expect(page.locator("#empty")).to_contain_text("Not passed")
    studio.ask("Ann", "team/retest", {"name": "Ben"})
    notices("#title", "Tree Surgeon")


def test_the_screen_follows_a_colleague(page, studio):
    start(page, studio.url, "Ann")
    click(page, 130, 150)
    studio.label("Bob", studio.pages[0], "h1")
    expect(page.locator("#fields .value")).to_have_text("Lock Keeper", timeout=20_000)
    expect(page.locator("#fields")).to_contain_text("by Bob")


def test_a_field_is_renamed_and_retyped_and_a_step_redone(page, studio):
    studio.label("Ann", studio.pages[0], "h1")
    start(page, studio.url, "Ann")
    click(page, 130, 150)
    press(page, "u")
    assert studio.counted() == ["Lock Keeper"]
    press(page, "r")
    change_field(page, "role", "pay", "money")
    expect(page.locator("#toast")).to_contain_text("1 of its labels did not fit")
    expect(page.locator("#fields .value")).to_have_text("31500")
    assert studio.counted("pay") == ["31500"]

    page.get_by_label("Remove pay").click()
    press(page, "u")
    assert studio.counted("pay") == ["31500"]
    press(page, "r")
    assert studio.ask("Ann", "fields", {"name": "pay", "type": "number"}).json() == 1
    assert export(studio.url)[0]["fields"]["pay"]["type"] == "number"


def test_the_screen_shows_the_label_that_counts(page, studio):
    first, card = studio.pages[0], page.locator("#fields li")
    start(page, studio.url, "Ann")
    click(page, 150, 60)
    studio.label("Ben", first, "p")
    press(page, "n", "b")
    expect(card).to_contain_text("✓ by Ben")
    expect(card).to_contain_text("Board 0Yours does not count: Lock Keeper")

    press(page, "k")
    click(page, 150, 60)
    expect(card).to_contain_text("✓ known, by you")
    assert studio.counted() == ["Lock Keeper"]
    press(page, "u")
    expect(card.locator(".value")).to_have_text("Board 0")
    assert studio.counted() == ["Board 0"]
    press(page, "k")
    assert not any(listed["known"] for listed in studio.ask("Ann", "overview").json()["pages"])


def test_no_label_lands_on_a_page_that_is_not_shown(page, studio):
    start(page, studio.url, "Ann")
    page.route(f"**/api/pages/{studio.pages[1]}", lambda route: route.abort(), times=1)
    press(page, "n")
    click(page, 150, 60)
    assert studio.counted() == ["Lock Keeper"]

    for page_id in studio.pages[:2]:
        studio.ask("Ann", f"pages/{page_id}/site", {"site": "one"})
    studio.label("Ann", studio.pages[1], "h1")
    page.locator("#train").click()
    press(page, "Escape")
    expect(page.locator("#toast")).to_contain_text("The model is trained", timeout=120_000)
    expect(page.locator("#training")).to_be_hidden()
    page.get_by_role("button", name="Scores").click()
    expect(page.locator("#report")).to_contain_text("All pages are from one site")
    expect(page.locator("#report")).not_to_contain_text(re.compile("Misses|never saw"))

    press(page, "Escape", "n")
    page.wait_for_timeout(500)
    page.locator("#done").dblclick(delay=150)
    settle(page)
    assert len(studio.counted()) == 3
    for row in export(studio.url)[1:]:
        studio.ask("Ann", f"pages/{row['file'][6:18]}/remove", {})
    press(page, "b")
    expect(page.locator("#title")).to_contain_text("Lock Keeper")


def test_quality_control_locks_nobody_out(page, studio):
    known, rules = studio.pages[:2], {"enabled": True, "known_pages": 1, "known_right": 1, "spam_items": 0}
    rules |= {"labellers": 2, "agreeing": 2}
    for page_id in known:
        studio.label("Ann", page_id, "h1")
        studio.ask("Ann", f"pages/{page_id}/known", {})
    studio.ask("Ann", "team/rules", rules)
    (tested,) = studio.ask("Ben", "overview").json()["queue"]
    studio.label("Ben", tested, "h1")
    studio.ask("Ben", f"pages/{tested}/done", {})
    for page_id, tags in zip(studio.pages[2:], (("h1", "h1"), ("h1", "p")), strict=True):
        for name, tag in zip(("Ann", "Ben"), tags, strict=True):
            studio.label(name, page_id, tag)
    assert studio.ask("Ann", "team/rules", rules | {"known_pages": 2, "spam_items": 4}).json() == 0
    assert (studio.stage("Ben"), studio.stage("Cy"), len(studio.counted())) == ("qualified", "qualification", 3)
    for page_id in known:
        studio.ask("Ann", f"pages/{page_id}/remove", {})
    assert [studio.stage(name) for name in ("Ann", "Cy")] == ["qualified"] * 2

    page.set_viewport_size({"width": 1280, "height": 720})
    start(page, studio.url, "Ben")
    page.get_by_role("button", name="Show disputes").click()
    expect(page.locator("#disputes")).to_contain_text("Tree Surgeon (1), Board 3 (1)")
    assert page.locator("#team").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    page.locator("#disputes").get_by_text("role").click()
    settle(page)
    press(page, "Enter")
    assert studio.counted() == ["Ward Sister", "Board 3"]
    studio.label("Ann", studio.pages[3], "h1")
    assert studio.counted() == ["Ward Sister", "Tree Surgeon"]
    page.get_by_role("button", name="Quality").click()
    page.get_by_role("button", name="Reopen").click()
    expect(page.locator("#standing")).to_contain_text("Disputes (1)")
    assert studio.counted() == ["Ward Sister"]


def test_a_team(page, files, tmp_path):
    with serving("studio", tmp_path / "studio", *(f"--add={file}" for file in files[:3])) as (url, _):
        ask, label = Studio(url).ask, Studio(url).label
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
        database.execute("PRAGMA user_version = 4")
    assert b"schema version 4. Upgrade" in run("studio", tmp_path, "--export", tmp_path / "a.jsonl").stderr
