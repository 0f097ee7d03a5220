import json
import os
import pty
import subprocess
from contextlib import suppress

import pytest
from PIL import Image
from support import COMMAND, DEMO, run, shop

import pagesight


def records(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.browser
def test_json_lines_in_order_with_failures(tmp_path):
    done = run(
        "extract", tmp_path / "absent.html", "-", "--base-url", "https://oakum.example/bowl", input=shop().encode()
    )
    failed, read = records(done.stdout)
    assert done.returncode == 1
    assert (
        list(read)
        == list(failed)
        == [
            "version",
            "source",
            "url",
            "status",
            "error",
            "fetched_at",
            "http_status",
            "model",
            "page_type",
            "probability",
            "fields",
            "variants",
            "warnings",
            "transferred",
            "input",
            "items",
            "next_page",
            "read_with",
            "layout",
        ]
    )
    assert (failed["status"], failed["error"]["code"], failed["fields"]) == ("error", "not_found", {})
    assert [read[key] for key in ("version", "source", "url", "status", "model")] == [
        1,
        "-",
        "https://oakum.example/bowl",
        "ok",
        "default@6",
    ]
    price = read["fields"]["price"]
    assert 0.5 < price.pop("confidence") <= 1 and len(price.pop("box")) == 4
    assert price == {
        "value": "46.00",
        "text": "$46.00",
        "origin": "page",
        "xpath": "/html[1]/body[1]/main[1]/div[2]/p[1]",
        "selector": "#price",
    }
    assert read["fields"]["regular_price"] is None


@pytest.mark.browser
def test_output_file_and_screenshots(tmp_path):
    (tmp_path / "out.jsonl").write_text("older results\n")
    done = run("extract", DEMO, DEMO, "-o", tmp_path / "out.jsonl", "--screenshot", tmp_path / "pictures")
    assert (done.returncode, done.stdout, done.stderr[:17]) == (0, b"", b"2 of 2 pages read")
    first, _ = records((tmp_path / "out.jsonl").read_bytes())
    assert sorted(path.name for path in (tmp_path / "pictures").iterdir()) == ["shop-2.png", "shop.png"]
    x, y, _, height = first["fields"]["name"]["box"]
    assert Image.open(tmp_path / "pictures" / "shop.png").getpixel((x - 4, y + height // 2)) == (11, 95, 255)


@pytest.mark.browser
def test_a_terminal_gets_a_table_in_which_page_text_is_inert(tmp_path):
    source = tmp_path / "\x1b]0;title\x07.html"
    source.write_text(shop("Walnut [red]Bowl[/red]"))
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [*COMMAND, "extract", source],
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"COLUMNS": "160", "TERM": "xterm"},
    ):
        os.close(terminal)
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    assert b"Walnut [red]Bowl[/red]" in shown and b"confidence" in shown and b"Reading" in shown
    assert b"\x1b]0;" not in shown


@pytest.mark.browser
def test_saved_trees_give_the_same_fields_without_a_browser(tmp_path):
    assert run("render", DEMO.parent, "-o", tmp_path).returncode == 0
    [from_tree] = records(run("extract", tmp_path, env=os.environ | {"PAGESIGHT_CHROMIUM": "absent"}).stdout)
    assert from_tree["source"] == str(tmp_path / "shop.tree.json.gz")
    assert from_tree["fields"] == records(run("extract", DEMO).stdout)[0]["fields"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--model", "absent"], "no model 'absent'"),
        (["--base-url", "oakum.example"], "whole address"),
        (["--timeout", "0"], "above zero"),
        (["-o", "absent/out.jsonl"], "No such file"),
        (["--unknown"], "No such option"),
    ],
)
def test_wrong_usage_loses_no_earlier_output(tmp_path, options, cause):
    (tmp_path / "out.jsonl").write_text("older results\n")
    done = run("extract", DEMO, "-o", "out.jsonl", *options, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr.decode() and b"Traceback" not in done.stderr
    assert (tmp_path / "out.jsonl").read_text() == "older results\n"


def test_the_output_is_never_a_source(tmp_path):
    (tmp_path / "a.html").write_text(shop())
    assert run("extract", tmp_path, "-o", tmp_path / "a.html").returncode == 2
    (tmp_path / "link.html").symlink_to(tmp_path / "a.html")
    assert run("extract", tmp_path / "link.html", "-o", tmp_path / "a.html").returncode == 2
    assert (tmp_path / "a.html").read_text() == shop()


def test_version():
    assert run("--version").stdout.decode() == f"pagesight {pagesight.__version__}\n"
