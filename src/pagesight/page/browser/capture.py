"""Taking a tab's snapshot by the fastest way that the browser offers."""

import asyncio
import json
from typing import Any

import orjson
from playwright.async_api import CDPSession, Error

from pagesight.page.browser.snapshot import CAPTURE, REQUEST


class Snapshots:
    """Playwright walks each value of a reply, in its driver and again in Python, which takes longer than the snapshot.

    The reply of a nested session reaches us as one string instead.
    """

    def __init__(self, session: CDPSession, target: str):
        self._session, self._target = session, target
        self._nested: str | None = None
        self._replies: asyncio.Queue[str] = asyncio.Queue()
        session.on("Target.receivedMessageFromTarget", lambda event: self._replies.put_nowait(event["message"]))

    async def capture(self) -> dict[str, Any]:
        try:
            if not self._nested:
                attached = await self._session.send(
                    "Target.attachToTarget", {"targetId": self._target, "flatten": False}
                )
                self._nested = attached["sessionId"]
            message = json.dumps({"id": 1, "method": CAPTURE, "params": REQUEST})
            await self._session.send("Target.sendMessageToTarget", {"sessionId": self._nested, "message": message})
            while "id" not in (reply := _parse(await self._replies.get())):
                pass
            if "result" in reply:
                return reply["result"]
        except Error:
            pass  # nested sessions are deprecated, and a remote browser may refuse them
        return await self._session.send(CAPTURE, REQUEST)


def _parse(message: str) -> dict[str, Any]:
    try:
        return orjson.loads(message)
    except orjson.JSONDecodeError:  # half of a surrogate pair
        return json.loads(message)
