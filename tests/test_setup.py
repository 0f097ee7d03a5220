import asyncio
import os

import pytest
from support import DEMO, run
from typer.testing import CliRunner

from pagesight import PagesightError
from pagesight.frontends.cli import app
from pagesight.page.browser import chromium


def program(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return str(folder / name)


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.delenv(chromium.SETTING, raising=False)
    return tmp_path


@pytest.mark.browser
def test_setup_finds_a_working_browser():
    done = run("setup")
    assert done.returncode == 0 and b"is ready" in done.stdout


def test_the_setting_comes_before_path(bare_machine, monkeypatch):
    on_path = program(bare_machine, "chromium", "")
    assert chromium.find_chromium() == on_path
    monkeypatch.setenv(chromium.SETTING, chosen := program(bare_machine, "mine", ""))
    assert chromium.find_chromium() == chosen
    monkeypatch.setenv(chromium.SETTING, "absent")
    with pytest.raises(PagesightError, match=chromium.SETTING):
        chromium.find_chromium()


def test_without_a_browser_a_command_says_what_to_run(bare_machine):
    done = run("extract", DEMO, env=os.environ)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"pagesight setup" in done.stderr and b"Traceback" not in done.stderr


@pytest.mark.parametrize(("options", "uses_sudo"), [([], False), (["--yes"], True)])
def test_sudo_needs_consent(bare_machine, monkeypatch, options, uses_sudo):
    program(bare_machine, "apt-get", "")
    program(bare_machine, "sudo", f'echo "$@" >> {bare_machine}/log')
    monkeypatch.setattr(chromium, "is_root", lambda: False)
    monkeypatch.setattr(chromium, "download", lambda: False)
    assert isinstance(CliRunner().invoke(app, ["setup", *options]).exception, PagesightError)
    assert (bare_machine / "log").exists() == uses_sudo


@pytest.mark.parametrize(
    ("is_root", "sandbox", "is_on"), [(False, True, True), (False, False, False), (True, True, False)]
)
def test_the_sandbox_is_on_except_for_root(bare_machine, monkeypatch, is_root, sandbox, is_on):
    program(bare_machine, "chromium", f'echo "$@" > {bare_machine}/flags; echo "No usable sandbox!" >&2; exit 1')
    monkeypatch.setattr(chromium, "is_root", lambda: is_root)
    with pytest.raises(PagesightError) as raised:
        asyncio.run(chromium.version(sandbox=sandbox))
    assert ("--no-sandbox" not in (bare_machine / "flags").read_text()) == is_on
    assert ("pass --no-sandbox" in str(raised.value)) == is_on
