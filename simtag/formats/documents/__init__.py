"""Running text in markup."""

from simtag.formats.documents import office, tei, usfm, web, wiki

FORMATS = [
    web.FORMAT,
    office.DOCX,
    office.ODT,
    usfm.FORMAT,
    wiki.DUMP,
    wiki.EXTRACTED,
    tei.XML,
    tei.TEI,
]
