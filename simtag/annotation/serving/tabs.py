"""Which word each tab shows, so that no two show the same, not even after a restart."""

import math
import time
from contextlib import suppress

from simtag.annotation.serving.document import Document

# A tab reports every few seconds, but in the background a browser lets it do so once a minute.
SILENT_SECONDS = 150


class Tabs:
    def __init__(self, document: Document, edition: str) -> None:
        self._document, self._edition, self._started = document, edition, time.monotonic()
        self._shown: dict[str, dict[str, int]] = document.recall("tabs").get(edition, {})
        self._heard: dict[str, float] = {}

    def hear(self, tab: str) -> None:
        self._heard[tab] = time.monotonic()

    def leave(self, tab: str) -> None:
        self._heard[tab] = -math.inf

    def _may_be_open(self, tab: str) -> bool:
        return time.monotonic() - self._heard.get(tab, self._started) < SILENT_SECONDS

    def is_open(self, tab: str) -> bool:
        return tab in self._heard and self._may_be_open(tab)

    def taken(self, by_others_than: str) -> list[int]:
        others = (tab for tab in self._shown if tab != by_others_than and self._may_be_open(tab))
        return [position for tab in others for position in self._shown[tab].values()]

    def shown(self, tab: str, view: str) -> int | None:
        return self._shown.get(tab, {}).get(view)

    def show(self, tab: str, view: str, position: int) -> None:
        if self.shown(tab, view) != position:
            self._shown = {x: views for x, views in self._shown.items() if self._may_be_open(x)}
            self._shown.setdefault(tab, {})[view] = position
            with suppress(OSError):
                self._document.remember("tabs", {self._edition: self._shown})
