"""The open tabs: which word each shows, so that no two show the same, and whose a step is."""

import math
import time

from simtag.annotation.serving.side_folder import SideFolder

# A tab reports every few seconds, but in the background a browser lets it do so once a minute.
SILENT_SECONDS = 150


class Tabs:
    def __init__(self, folder: SideFolder) -> None:
        self._folder, self._edition, self._started = folder, "", time.monotonic()
        self._shown: dict[str, dict[str, int]] = {}
        self._heard: dict[str, float] = {}
        self._heir: str | None = None

    def turn_to(self, edition: str) -> None:
        """The words that they showed of it before a restart are still theirs."""
        self._edition, self._shown = edition, self._folder.recall("tabs").get(edition, {})

    def welcome(self, new_tab: str) -> None:
        self._heir = self._heir or new_tab

    def may_undo(self, tab: str, maker: str) -> bool:
        """Only its own steps; but the first tab that a run opens goes on from the last run."""
        return tab == maker or (tab == self._heir and maker not in self._heard)

    def hear(self, tab: str) -> None:
        self._heard[tab] = time.monotonic()

    def leave(self, tab: str) -> None:
        self._heard[tab] = -math.inf

    def _may_be_open(self, tab: str) -> bool:
        return time.monotonic() - self._heard.get(tab, self._started) < SILENT_SECONDS

    def taken(self, by_others_than: str) -> list[int]:
        others = (tab for tab in self._shown if tab != by_others_than and self._may_be_open(tab))
        return [position for tab in others for position in self._shown[tab].values()]

    def shown(self, tab: str, view: str) -> int | None:
        return self._shown.get(tab, {}).get(view)

    def show(self, tab: str, view: str, position: int) -> None:
        if self.shown(tab, view) != position:
            self._shown = {x: views for x, views in self._shown.items() if self._may_be_open(x)}
            self._shown.setdefault(tab, {})[view] = position
            self._folder.remember("tabs", {self._edition: self._shown})
