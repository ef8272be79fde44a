"""Documents and paragraphs on their way from a file to a writer."""

import os
from collections.abc import Callable
from functools import partial

from simtag.formats.base import Jobs
from simtag.system.paths import shown
from simtag.text.batch import NO_SECTIONS, Batch


def in_document(jobs: Jobs, name: str, several: bool) -> Jobs:
    """A file is a document with its name as the id, unless its reader gives documents.

    Where several files go into one output, those documents get the name as "file".
    """
    name = "" if name == "-" else shown(name).replace(os.sep, "/")
    for number, job in enumerate(jobs):
        yield partial(_named, job, name, not number, several) if several or not number else job


def _named(job: Callable[[], Batch], name: str, opens: bool, several: bool) -> Batch:
    batch = job()
    sections = batch.sections or NO_SECTIONS
    documents = dict(sections.documents)
    if opens and "id" not in documents.get(0, {}) and (len(documents) < 2 or 0 not in documents):
        documents = {0: {}} | documents
        documents[0] = ({"id": name} if name else {}) | documents[0]
    for first, about in documents.items() if several and name else ():
        if name not in about.values():
            documents[first] = about | {"file": about.get("file", name)}
    batch.sections = sections._replace(documents=documents)
    return batch
