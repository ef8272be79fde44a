"""The labels to look at again: those that the source contradicts, and those that `check` doubts."""

from simtag.annotation.checking import doubtful_labels
from simtag.annotation.serving.document import Document
from simtag.annotation.serving.history import History
from simtag.annotation.serving.material import Material
from simtag.text.batch import Batch


class Reviewer:
    def __init__(self, document: Document, material: Material, history: History) -> None:
        self._document, self._material, self._history = document, material, history
        self._doubts: dict[int, tuple[str, str]] = {}  # A word's label then, and the likelier tag.
        self.has_checked = False

    def check(self) -> None:
        """Takes long, and changes no label."""
        text, tags, material = self._document.text, self._document.tags(), self._material
        found = {}
        if not tags.blank().all():
            labelled = Batch(text.words, text.offsets, {"tag": tags})
            found = doubtful_labels(labelled, material.resources, material.options, len(text))
        self._doubts = {position: (x["tag"], x["likelier"]) for position, x in found.items()}
        self.has_checked = True

    def unsettled(self) -> dict[int, str]:
        """Each word with the other tag, worst first. A label that was kept is not among them."""
        document, kept = self._document, self._history.kept
        doubts = {
            position: likelier
            for position, (tag, likelier) in self._doubts.items()
            if document.tag(position) == tag != kept.get(position)
        }
        disputed = self._history.disputed
        return {
            position: other
            for position, other in (disputed | doubts | disputed).items()
            if other in document.offered and other != document.tag(position)
        }
