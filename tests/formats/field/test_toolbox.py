import re
from itertools import chain

import pytest
from conftest import SAMPLES, flat, needs_shared, read
from nltk.toolbox import StandardFormat

from simtag.formats import corpus
from simtag.formats.columns import CHOICES, OR, PLACE
from simtag.formats.field.analyses import margins
from simtag.formats.reading import Reading

ADDED = re.compile(rb"\r?\n\\pos\d? [^\r\n]*|\\simtag .*\n")
HEAD = "\\_sh v3.0  400  Text\n\n\\id Dogs\n\\ref d.1\n\\ELANBegin 1.5\n\\ELANParticipant Ana\n"


def aligned(width, *rows):
    """From rows of a marker and cells, with `|` between them."""
    cells = [row.split("|") for row in rows]
    sizes = [max(map(width, column)) + 1 for column in zip(*(x[1:] for x in cells), strict=True)]
    lines = (
        "".join(x + " " * (n - width(x)) for x, n in zip(row[1:], sizes, strict=True))
        for row in cells
    )
    return "".join(f"\\{row[0]} {x.rstrip()}\n" for row, x in zip(cells, lines, strict=True))


def in_bytes(text):
    return len(text.encode())


# The numbers of words, morphemes and tags all differ, so only the columns tell.
ROWS = "tx|«Éééé|zzz|àdogs,|||ran.»", "mb|éééé||à-|dog|-s|run", "ps|def art||pfx-|n||v"


@pytest.mark.parametrize(
    ("width", "encoding"), [(in_bytes, "utf-8"), (len, "utf-8"), (len, "cp1252"), (len, "utf-16")]
)
def test_columns_count_bytes_or_characters(tagger, write, tmp_path, width, encoding):
    text = (HEAD + aligned(width, *ROWS) + "\\ft The dogs\nran.\n").replace("\n", "\r\n")
    path, options = write("a.txt", text.encode(encoding)), {"encoding": encoding}
    expected = "«/PUNCT Éééé/def art zzz/_ àdogs/n ,/PUNCT ran/v .»/PUNCT"
    assert flat(read(path, **options)) == expected
    assert (
        corpus.read(path, Reading.of(options)).columns[PLACE].at(0)
        == "Dogs, d.1, Ana, 00:00:01.500"
    )
    tagger.tag_files(path, tmp_path / "b.txt", keep=True, **options)
    written = (tmp_path / "b.txt").read_bytes().decode(encoding)
    assert ADDED.sub(b"", written.encode()).decode() == text
    line = re.search(r"\\ps .*\n\\pos (.*)\r\n\\ft", written)[1]
    assert line.startswith("def_art") and line.rindex("v") == width(
        text.split("\\tx ")[1].split("ran.")[0]
    )
    assert flat(read(tmp_path / "b.txt", **options)) == expected


@pytest.mark.parametrize(
    "lines",
    [
        "\\t dogs ran\n\\m dog -s run\n\\p n -sfx v\n",
        "\\tx dogs\tran\n\\mb dog-s\trun\n\\ps n-sfx\tv\n",
        "\\tx dogs   ran\n\\ps n -sfx v\n",
        "\\tx  dogs ran\n\\pos n    v\n",
        "\\t dogs ran\n\\w dogs ran\n\\mb dog - s run\n\\ps n - -sfx v\n",
        "\\tx dogs\n\\mb dog -s\n\\ps n   -sfx\n\n\\tx ran\n\\mb run\n\\ps v\n",
        "\\tx dogs\nran\n\\ps n v\n",
        "\\tx dogs   ran\n\\mb dog -s run\n\\ps v   -x n\n\\pos n      v\n",
    ],
)
def test_layouts_of_other_projects(write, lines):
    assert (
        flat(read(write("a.txt", f"\\ref 1\n{lines}\\ft x\n\\ref 2\n{lines}")))
        == "dogs/n ran/v | dogs/n ran/v"
    )


def test_stems_morphemes_and_marks(write):
    rows = (
        "tx|ka-tnga||'ba:|blackbird|||-|Mos|",
        "mb|ka=|tnga|'ba:|black|-|bird||*Mo|-s",
        "ps|cl=|n|v|a|-|n||***|-sfx",
    )
    path = write("a.txt", HEAD + aligned(len, *rows))
    assert flat(read(path)) == "ka-tnga/n 'ba:/v blackbird/_ -/PUNCT Mos/_"
    assert corpus.read(path, Reading()).columns[CHOICES].at(2) == f"a{OR}n"
    assert (
        flat(read(path, unit="morpheme"))
        == "ka=/cl= tnga/n 'ba:/v black/a bird/n -/PUNCT *Mo/_ -s/-sfx"
    )


def test_lines_that_do_not_fit_teach_nothing(write, caplog):
    path = write("a.txt", HEAD + "\\tx the dogs ran far\n\\ps det n v\n\\ref 2\n\\tx go\n\\ps v\n")
    assert flat(read(path)) == "the/_ dogs/_ ran/_ far/_ | go/v"
    assert "line 7, d.1, Ana, 00:00:01.500: the lines are not aligned" in caplog.text


def test_unusual_markers_are_listed(cli, write):
    path = write("a.txt", HEAD + "\\satz the dog\n\\wa d   n\n")
    message = cli("info", path, fails=True).err
    assert "--marker text=NAME" in message and "satz ('the dog'); wa ('d n')" in message
    assert "--marker tag=NAME" in cli("info", path, "--marker", "text=satz").out
    assert flat(read(path, marker=["text=\\satz", "tag=wa"])) == "the/d dog/n"


def test_a_persons_pos_line_is_never_replaced(tagger, write, tmp_path):
    def tagged(text):
        tagger.tag_files(write("in.txt", text), tmp_path / "out.txt", force=True)
        return (tmp_path / "out.txt").read_text()

    once = tagged(
        "\\id A\n\\ref 1\n\\tx I saw a dog.\n\n\\id B\n\\ref 1\n\\tx The dog\n\\pos d   n"
    )
    assert "\\tx I saw a dog.\n\\pos PRON VERB DET NOUN\n" in once
    assert once.endswith("\\tx The dog\n\\pos d   n") and tagged(once) == once
    assert flat(read(write("a.txt", once))) == "I/_ saw/_ a/_ dog/_ ./PUNCT | The/d dog/n"
    again = tagged(once.replace("PRON", "mine"))
    assert "\\pos mine VERB DET NOUN\n\n" in again and tagged(again) == again
    assert flat(read(write("a.txt", again))).startswith("I/mine saw/_ a/_ dog/_")
    approved = re.sub(r"\\simtag pos:.*\n", "", again)
    assert flat(read(write("a.txt", approved))).startswith("I/mine saw/VERB a/DET dog/NOUN")
    half = tagged("\\ref 1\n\\tx The dog\n\\pos ??? n\n")
    assert half.endswith("\\pos ??? n\n\\pos2 DET n\n") and tagged(half) == half


def test_lines_without_records_stay_sentences(tagger, write, tmp_path):
    tagger.tag_files(write("a.txt", "\\tx the dog\n\\tx a cat\n"), tmp_path / "b.txt")
    assert flat(read(tmp_path / "b.txt")) == "the/_ dog/_ | a/_ cat/_"


def bundles(path):
    """NLTK's fields of each bundle, with a character for each byte."""
    file, found = StandardFormat(), []
    file.open_string(path.read_bytes().decode("latin-1").replace("\r", ""))
    for marker, value in file.fields(strip=False, unwrap=False):
        if marker in ("t", "tx"):
            found.append({})
        if found:
            found[-1].setdefault({"tx": "t", "mb": "m", "ps": "p"}.get(marker, marker), value)
    return found


@needs_shared
def test_nltk_agrees_on_real_texts(tagger, tmp_path):
    for path in [SAMPLES / "khasi-text.txt", *(SAMPLES / "rotokas").iterdir()]:
        theirs = []
        for bundle in bundles(path):
            starts = [piece.start() for piece in re.finditer("[^ ]+", bundle["m"])]
            cells = [slice(*span) for span in zip(starts, [*starts[1:], None], strict=True)]
            theirs += [(bundle["m"][x].strip(), bundle["p"][x].strip()) for x in cells]
        theirs = [(margins(form)[1], tag) for form, tag in theirs if re.search(r"\w", tag)]
        ours = [x for x in chain(*read(path, unit="morpheme")) if x[1] not in ("_", "PUNCT")]
        assert [(margins(form)[1], tag) for form, tag in ours] == theirs
        once, twice = tmp_path / "1.txt", tmp_path / "2.txt"
        tagger.tag_files(path, once, force=True)
        tagger.tag_files(once, twice, force=True)
        assert ADDED.sub(b"", once.read_bytes()) == path.read_bytes()
        assert twice.read_bytes() == once.read_bytes() and read(once) == read(path)
        assert all(len(x["pos"].split()) == len(x["t"].split()) for x in bundles(once))
