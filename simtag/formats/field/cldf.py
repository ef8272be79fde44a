"""The example table of a CLDF data set: a sentence in each row, with tabs between its words."""

import re
from collections import defaultdict

from simtag.formats.document import Sentence, Text
from simtag.formats.field import analyses, roles
from simtag.formats.field.files import FieldFile, field_format
from simtag.formats.format import CERTAIN, UNLIKE
from simtag.formats.reading import Reading
from simtag.formats.summaries import LEFT_OUT
from simtag.formats.tables import dialect
from simtag.formats.tables.headings import plain
from simtag.formats.tables.quoting import HIDDEN_TAB, show
from simtag.formats.times import from_milliseconds
from simtag.system.errors import SimtagError
from simtag.system.files import Source

_COLUMNS = {
    "text": "Primary_Text",
    "morpheme": "Analyzed_Word",
    "gloss": "Gloss",
    "tag": "Part_of_Speech",
    "translation": "Translated_Text",
}
_BETWEEN_WORDS = re.compile(rf"{HIDDEN_TAB}|\\t")  # Many data sets spell the tab out.
_TITLE_ROWS = 5


def _is_header(cells: list[str]) -> bool:
    names = set(map(plain, cells))
    return "analyzedword" in names or ("primarytext" in names and len(names) > 1)


def _header(source: Source) -> str:
    lines = (x for x in source.lines[:_TITLE_ROWS] if re.search("(?i)primary|analyzed", x[:2000]))
    return next((line for line in lines if _is_header(re.split("[\t,;|]", line[:2000]))), "")


def _by_word(cell: str) -> list[str]:
    words = _BETWEEN_WORDS.split(cell)
    return [word.strip() for word in words] if len(words) > 1 else cell.split()


def _rows(source: Source) -> list[tuple[int, dict[str, str]]]:
    """Those under the header, each after its number, with their cells by plain heading."""
    separator = max(",;\t|", key=_header(source).count)
    content = b"".join(source.decoded()).decode()
    rows = dialect.Dialect(separator, quoted=True).rows(source.name, content)
    first = next((i for i, row in enumerate(rows) if _is_header(row)), None)
    if first is None:
        problem = "this is no CLDF example table: no column is headed Primary_Text"
        raise SimtagError(problem, file=source.name)
    headings, body = list(map(plain, rows[first])), enumerate(rows[first + 1 :], first + 2)
    return [(line, dict(zip(headings, row, strict=False))) for line, row in body if any(row)]


class ExampleTable(FieldFile):
    def __init__(self, source: Source, reading: Reading) -> None:
        super().__init__(source, reading)
        rows = _rows(source)
        used = (x for x in _COLUMNS.items() if any(row.get(plain(x[1])) for _, row in rows))
        self.describe("column", used, [])
        texts: dict[str, list[Sentence]] = defaultdict(list)
        for line, row in rows:
            if not row.get("mainexampleid"):
                texts[row.get("textid", "")].append(self._sentence(row, line))
        by_id = {sentence.id: sentence for own in texts.values() for sentence in own}
        for line, row in rows:  # A row with a main example is a further translation of that.
            main = by_id.get(row.get("mainexampleid") or row.get("id") or f"row {line}")
            if main and (translation := " ".join(show(row.get("translatedtext", "")).split())):
                language = roles.language_of(row.get("metalanguageid", ""))
                main.translations.setdefault(language, translation)
        self.texts = [Text(own, metadata={"id": x} if x else {}) for x, own in texts.items()]

    def _sentence(self, row: dict[str, str], line: int) -> Sentence:
        text = " ".join(show(row.get("primarytext", "")).split())
        forms, glosses, tags = (
            _by_word(row.get(x, "")) for x in ("analyzedword", "gloss", "partofspeech")
        )
        if len(forms) == 1:  # Then a space is inside its gloss.
            glosses, tags = ([" ".join(x)] if x else [] for x in (glosses, tags))
        if any(len(x) not in (0, len(forms)) for x in (glosses, tags)):
            key = f"{LEFT_OUT}: glosses or tags of rows that are not aligned,"
            self.understood[key] = int(self.understood.get(key, 0)) + 1
        return Sentence(
            analyses.words_from_lines(text, forms, glosses, tags),
            text,
            id=row.get("id") or f"row {line}",
            speaker=row.get("speakerid") or row.get("speaker") or None,
            time=from_milliseconds(row.get("audiostart")),
            end_time=from_milliseconds(row.get("audioend")),
            line=line,
        )


def _recognise(source: Source, reading: Reading) -> int:
    return 2 * CERTAIN if not reading.columns and _header(source) else UNLIKE


FORMAT = field_format(
    "cldf", (), "[A CLDF example table](field.md#elans-tables-and-cldf)", ExampleTable, _recognise
)
