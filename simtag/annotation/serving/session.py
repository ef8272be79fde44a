"""One run of the page. It follows the files when other programs change them."""

import os
import secrets
import threading
import time
from contextlib import ExitStack, suppress

from simtag.annotation.serving.desk import Desk
from simtag.annotation.serving.document import Document, Files
from simtag.annotation.serving.history import DISPUTE, Change, History, Step
from simtag.annotation.serving.material import Material
from simtag.annotation.serving.offering import Wishes
from simtag.annotation.serving.side_folder import SideFolder
from simtag.annotation.serving.tabs import Tabs
from simtag.formats.files.matching import NEW, match
from simtag.system.errors import SimtagError, log

SETTLING_SECONDS = 0.2  # A file that stays the same so long is taken to be saved in full.


def _put_in(document: Document, before: Document, waiting: list[int]) -> None:
    """Labels that were still on their way into the file when another program replaced it."""
    moves = match(before.text, document.text).moves(before.text)
    tags = {int(moves[position]): before.tag(position) for position in waiting}
    if tags := {x: tag for x, tag in tags.items() if x != NEW and tag in document.names}:
        document.set(tags)


def _note_disputes(document: Document, steps: History) -> None:
    """For the review, unless the source's tag is one that was replaced on the page."""
    replaced = {(change.position, change.old) for change in steps.changes_of_tags()}
    changes = [
        Change(position, document.text.words.at(position), document.tag(position), tag)
        for position, tag in document.disputes.items()
        if (position, tag) not in replaced
    ]
    if changes:
        steps.add(Step(secrets.token_hex(16), "", DISPUTE, changes))
        document.notices.append(
            f"The file now has other tags than yours for {len(changes)} of your words. Yours "
            "stay until you choose, in Review."
        )


class Session:
    """Hold `lock` for `follow_files`, and while using the `desk`."""

    def __init__(self, files: Files, wishes: Wishes, material: Material) -> None:
        self._files, self._wishes, self._material = files, wishes, material
        self.lock = threading.Lock()
        self.trouble: str | None = None  # Why the files cannot be read as they are now.
        self._tried: object = None
        with ExitStack() as on_failure:
            self.folder = SideFolder(files.labels)
            on_failure.callback(self.folder.close)
            self.tabs = Tabs(self.folder)
            document = Document(self._files, self.folder, self._wishes)
            on_failure.callback(document.close)
            self.desk = self._desk_for(
                document, History(self.folder, document.text, document.earlier)
            )
            on_failure.pop_all()

    @property
    def document(self) -> Document:
        return self.desk.document

    @property
    def edition(self) -> str:
        return self.desk.edition

    def _desk_for(self, document: Document, steps: History) -> Desk:
        _note_disputes(document, steps)
        for notice in document.notices:
            log.warning("%s", notice)
        material = self._material.within(document.offered, document.column)
        return Desk(document, material, steps, self.tabs, self.lock)

    def _read_again(self) -> None:
        before = self.document
        if not os.path.exists(before.path):
            raise SimtagError("is no longer there; put it back, or start again", file=before.path)
        waiting = before.flush()
        source = None if before.source_is_edited else before.source
        document = Document(self._files, self.folder, self._wishes, source)
        self.desk.close()
        if waiting:
            _put_in(document, before, waiting)
        self.desk = self._desk_for(document, History(self.folder, document.text, before.text))

    def follow_files(self) -> None:
        """Take in what other programs have done to the labels, the source or the hidden folder."""
        self.folder.restore()
        if not self.document.is_outdated():
            self.trouble = None
            return
        if self._tried == self._files.stamps():
            return
        while self._tried != (stamps := self._files.stamps()):
            self._tried = stamps
            time.sleep(SETTLING_SECONDS)
        try:
            self._read_again()
            self.trouble = self._tried = None
        except SimtagError as error:
            self.trouble = str(error)

    def close(self) -> None:
        with self.lock:
            with suppress(SimtagError, OSError):
                self.folder.restore()
            self.desk.close()
            self.folder.close()
