"""Finding, installing and starting Chromium."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from playwright.async_api import Browser, Error, Playwright, async_playwright

from pagesight.common.errors import PagesightError

SETTING = "PAGESIGHT_CHROMIUM"
# Names under these domains fail inside the browser, without a DNS query or a connection.
OFFLINE_DOMAIN = "pagesight.invalid"
SAVED_DOMAIN = "pagesight.localhost"  # Chromium trusts it as it does a file

_PROGRAMS = (
    *("chromium-headless-shell", "chrome-headless-shell"),  # they start and load pages faster than the full browser
    *("chromium", "chromium-browser", "google-chrome-stable", "google-chrome"),
)
_FLAGS = (
    f"--host-resolver-rules=MAP *.{OFFLINE_DOMAIN} ~NOTFOUND, MAP *.{SAVED_DOMAIN} ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
)
_PACKAGES = {  # by package manager, the commands to try in turn
    "apt-get": (
        [["apt-get", "update"], ["apt-get", "install", "-y", "chromium-headless-shell", "fonts-liberation"]],
        [["apt-get", "install", "-y", "chromium"]],
    ),
    "dnf": ([["dnf", "install", "-y", "chromium"]],),
    "pacman": ([["pacman", "-S", "--noconfirm", "chromium"]],),
    "zypper": ([["zypper", "--non-interactive", "install", "chromium"]],),
}


class NoBrowserError(PagesightError):
    pass


def is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def find_chromium() -> str | None:
    """The setting, then PATH. None leaves the choice to Playwright, which has its own download."""
    if setting := os.environ.get(SETTING):
        if found := shutil.which(str(Path(setting).expanduser())):
            return found
        raise PagesightError(
            f"{SETTING} is {setting!r}, which is not a program. Correct it, or unset it and run `pagesight setup`."
        )
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


async def launch(playwright: Playwright, *, sandbox: bool, environment: Mapping[str, str] = {}) -> Browser:
    program = find_chromium()
    sandbox = sandbox and not is_root()  # Chromium refuses to start as root with it
    try:
        return await playwright.chromium.launch(
            executable_path=program,
            chromium_sandbox=sandbox,
            args=_FLAGS,
            env={**os.environ, **environment},
            handle_sigint=False,
            handle_sigterm=False,
        )
    except Error as error:
        raise explain_failure(error.message, program, sandbox=sandbox) from error


async def version(*, sandbox: bool) -> str:
    """Proves that the browser starts and opens a page."""
    async with async_playwright() as playwright:
        browser = await launch(playwright, sandbox=sandbox)
        await browser.new_page()
        await browser.close()
        return browser.version


def explain_failure(log: str, program: str | None, *, sandbox: bool) -> PagesightError:
    if "Executable doesn't exist" in log:
        return NoBrowserError(f"No Chromium was found. Run `pagesight setup`, or set {SETTING} to a browser's path.")
    if sandbox and any(
        sign in log.lower() for sign in ("no usable sandbox", "sandboxing failed", "suid sandbox", "namespace")
    ):
        return PagesightError(
            "This system refuses Chromium's sandbox. On Debian, install chromium-sandbox. On Ubuntu 23.10 and later,"
            " allow "
            "user namespaces: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In a container, use a"
            " seccomp "
            "profile that allows them. Or, for pages that you trust, pass --no-sandbox (`sandbox=False` in Python)."
        )
    causes = [line.strip(" ║") for line in log.splitlines() if "error while loading" in line or "missing dep" in line]
    cause = (causes or log.splitlines())[0]
    if program is None:
        return NoBrowserError(f"Playwright's Chromium did not start: {cause}\nRun `pagesight setup`.")
    return PagesightError(f"{program} did not start: {cause}\nSet {SETTING} to a working Chromium.")


def download() -> bool:
    """Playwright's own build, into its cache folder."""
    command = [sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def package_commands() -> list[list[list[str]]]:
    """Ways to install the system's own Chromium, each a list of commands."""
    prefix = [] if is_root() else ["sudo"]
    ways = next((ways for manager, ways in _PACKAGES.items() if shutil.which(manager)), ())
    return [[[*prefix, *command] for command in way] for way in ways]
