import datetime
import io
import re
import zipfile
from collections import Counter
from random import Random

import openpyxl
import pytest
from conftest import SAMPLES, flat, needs_shared, read
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from simtag import SimtagError
from simtag.formats.reading import Reading
from simtag.formats.tables import workbook_writing
from simtag.formats.wordlist import read_word_lists
from simtag.system import limits

SHEET = "xl/worksheets/sheet1.xml"


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def test_cells_are_read_as_a_person_sees_them(write):
    rich = CellRichText("ka", TextBlock(InlineFont(b=True), "ta"))
    words = [7, 7, 0.1 + 0.2, datetime.date(2020, 1, 2), True, rich, "=ka"]
    book = book_of(
        About=[["Collected in 2020"]],
        One=[["My text"], [], [None, "Word", "POS"], *([None, word, "X"] for word in words)],
        Two=[["We", "PRON"]],
    )
    book["One"]["B5"].number_format = "000"
    expected = "7/X 007/X 0.3/X 2020-01-02/X TRUE/X kata/X =ka/X | We/PRON"
    assert flat(read(write("a.xlsx", saved(book)))) == expected


def test_a_copy_keeps_all_else(cli, model, write, tmp_path):
    rows = [
        ["word", "count", "pos", "note"],
        *[["the", 5, None, "=B2+1"], ["river", 3, "X"], []] * 400,
    ]
    book = book_of(Words=rows, Notes=[["Ask again"]])
    sheet, chart = book["Words"], BarChart()
    chart.add_data(Reference(sheet, 2, 2, 2, 3))
    sheet.add_chart(chart)
    sheet["C3"].font = Font(italic=True)
    path, out = write("a.xlsx", saved(book)), tmp_path / "out.xlsx"
    cli("tag", model, path, "-o", out, "--mark-unknown")
    before, after = parts(path.read_bytes()), parts(out.read_bytes())
    assert [name for name in before if before[name] != after[name]] == [SHEET]
    sheet = openpyxl.load_workbook(out)["Words"]
    tagged = [("the", 5, "DET", "=B2+1", "_"), ("river", 3, "NOUN", None, "_"), (None,) * 5]
    assert list(sheet.values) == [(*rows[0], "unknown"), *tagged * 400][:-1]
    assert sheet["C3"].font.italic and b"<drawing" in after[SHEET]
    cli("tag", model, out, "-o", tmp_path / "again.xlsx")
    assert openpyxl.load_workbook(tmp_path / "again.xlsx")["Words"]["E2"].value in ("", None)


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: xml.replace(b"<row", b"<!-- <c r='A9'> --><row").replace(
            b"<v>1<", b"<v><![CDATA[1]]><"
        ),
        lambda xml: re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x="),
        lambda xml: re.sub(rb' r="\w+"', b"", xml).replace(b'"', b"'").replace(b"><c", b">\n <c"),
        lambda xml: xml.decode().encode("utf-16"),
    ],
)
def test_worksheets_as_other_programs_write_them(cli, model, write, tmp_path, change):
    files = parts(saved(book_of(A=[["word", "n"], ["the", 1], ["river", 2], ["&", 3]])))
    path = write("a.xlsx", zipped({**files, SHEET: change(files[SHEET])}))
    cli("tag", model, path, "-o", tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[:3] == [("word", "n", "tag"), ("the", 1, "DET"), ("river", 2, "NOUN")]
    assert read(tmp_path / "out.xlsx")[0][2] == ("&", rows[3][2])


def test_shared_strings_as_excel_writes_them(write):
    files = parts(saved(book_of(A=[["a", "N"]])))
    cells = '<c r="A2" t="s"><v>1</v></c><c r="B2" s="0"/><c r="C2" t="s"><v>0</v></c>'
    files[SHEET] = re.sub(
        b"<row.*</row>", f'<row r="2" spans="1:3">{cells}</row>'.encode(), files[SHEET]
    )
    files["xl/strings.xml"] = (
        '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n<sst><si><t>NOUN</t></si>'
        "<si><r><t>k_x00E2_</t></r><r><t>&lt;ta</t></r><rPh><t>guide</t></rPh></si></sst>"
    )
    link = b'<Relationship Id="s" Type="x/sharedStrings" Target="strings.xml"/></Relationships>'
    name = "xl/_rels/workbook.xml.rels"
    files[name] = files[name].replace(b"</Relationships>", link)
    assert flat(read(write("a.xlsx", zipped(files)))) == "kâ<ta/NOUN"


def test_a_formula_is_not_overwritten(cli, model, write, tmp_path):
    path = write("a.xlsx", saved(book_of(A=[["word", "tag"], ["the", "=UPPER(A2)"]])))
    assert "cell B2" in cli("tag", model, path, "-o", tmp_path / "out.xlsx", fails=True).err


def test_text_stays_text_over_several_worksheets(cli, model, write, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_writing, "MAX_ROWS", 8)
    text, out = write("a.txt", "=1+1 007 <&>\n_x0041_ b c\nd e\n"), tmp_path / "out.xlsx"
    cli("tag", model, text, "--tokenized", "-o", out)
    first, second = openpyxl.load_workbook(out).worksheets
    assert [(x.value, x.data_type) for x in first["A"][1:3]] == [("=1+1", "s"), ("007", "s")]
    assert second["A1"].value == "word"
    assert [" ".join(word for word, _ in x) for x in read(out)] == text.read_text().splitlines()


def test_hostile_workbooks_are_refused(write, monkeypatch):
    whole = saved(book_of(A=[["word", "tag"], ["a", "N"]]))
    files, secret = parts(whole), write("secret", "hidden")
    laughs = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))

    def with_entity(entities):
        start = f'<!DOCTYPE worksheet [<!ENTITY e0 "ha">{entities}]>'.encode()
        return zipped({**files, SHEET: start + files[SHEET].replace(b"</c>", b"&e9;</c>")})

    for data in (
        whole[: len(whole) // 2],
        with_entity(laughs),
        with_entity(f'<!ENTITY e9 SYSTEM "{secret.as_uri()}">'),
        zipped({**files, SHEET: files[SHEET].replace(b'row r="2"', b'row r="99999999999"')}),
        zipped({"a.txt": b"text"}),
    ):
        with pytest.raises(SimtagError, match=r"a\.xlsx"):
            read(write("a.xlsx", data))
    monkeypatch.setattr(limits, "ZIP_BYTES", 1000)
    with pytest.raises(SimtagError, match="limit"):
        read(write("a.xlsx", whole))


def test_damaged_workbooks_give_a_result_or_a_message(write):
    files, random = parts(saved(book_of(A=[["word", "tag"], ["a", "N"], [1.5, "N"]]))), Random(0)
    outcomes = Counter()
    for _ in range(150):
        name = random.choice([name for name in files if "theme" not in name] + [SHEET] * 5)
        data = bytearray(files[name])
        data[random.randrange(len(data))] = random.choice(b'09Aa"-')
        try:
            found = flat(read(write("a.xlsx", zipped({**files, name: bytes(data)}))))
        except SimtagError as error:
            assert "a.xlsx" in str(error) and not name.startswith("docProps")
            outcomes["refused"] += 1
        else:
            assert found == "a/N 1.5/N" or name == SHEET
            outcomes[found] += 1
    assert outcomes["a/N 1.5/N"] > 60 and outcomes["refused"] > 20


@needs_shared
def test_a_real_word_list():
    entries = read_word_lists(SAMPLES / "khasi-words.xlsx", Reading())
    assert entries.words.tolist() == ["ana", "kti"] and entries.columns.keys() == {"tag", "gloss"}
    assert entries.columns["tag"].tolist() == ["n", "n"]
