import asyncio
import shlex
import subprocess
import sys
from typing import Annotated

import typer

from pagesight.common.errors import PagesightError
from pagesight.frontends.cli import shared


def setup(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Use sudo without asking.")] = False,
    no_sandbox: shared.NoSandbox = False,
) -> None:
    """Find or install Chromium, and check that it starts.

    Tries the setting PAGESIGHT_CHROMIUM, then PATH, then Playwright's own download, then the system's packages.
    """
    from pagesight.page.browser import chromium

    def is_ready() -> bool:
        try:
            version = asyncio.run(chromium.version(sandbox=not no_sandbox))
        except chromium.NoBrowserError:
            return False
        print(f"Chromium {version} is ready: {chromium.find_chromium() or 'installed by Playwright'}")
        return True

    if is_ready():
        return
    shared.messages.print("No Chromium was found. Downloading Playwright's build...")
    if chromium.download() and is_ready():
        return
    shared.messages.print("That gave no working browser. Trying the system's packages...")
    for commands in chromium.package_commands():
        script = " && ".join(map(shlex.join, commands))
        if commands[0][0] == "sudo" and not (yes or (sys.stdin.isatty() and typer.confirm(f"Run `{script}`?"))):
            raise PagesightError(f"Chromium is not installed. Run `{script}`, or `pagesight setup --yes`.")
        if all(subprocess.run(command, check=False).returncode == 0 for command in commands) and is_ready():
            return
    raise PagesightError(
        f"Chromium could not be installed. Install it or Chrome, and put it on PATH or in {chromium.SETTING}."
    )
