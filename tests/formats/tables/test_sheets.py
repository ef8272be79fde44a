import csv
from random import Random

import openpyxl
import pytest
from conftest import TAGGED, flat, read

from simtag import SimtagError, Tagger, suggest
from simtag.formats.tables.sheet import write_sheet


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.tsv"])
def test_only_confirmed_rows_of_a_sheet_are_labels(cli, write, tmp_path, name):
    text, sheet, separator = (
        write("a.txt", '=1 "a" -x, then ran.'),
        tmp_path / name,
        ",\t"["tsv" in name],
    )
    cli("suggest", text, "--annotated", TAGGED, "-o", sheet)
    rows = list(csv.DictReader(sheet.open(encoding="utf-8-sig"), delimiter=separator))
    assert all(row["guess"] and not row["tag"] for row in rows)
    assert not any(cell[:1] in tuple("=+-@") for row in rows for cell in row.values())
    assert "no word has a tag" in cli("train", sheet, "-o", tmp_path / "model", fails=True).err
    with sheet.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], delimiter=separator)
        writer.writeheader()
        writer.writerows(
            {**row, "tag": {"'=": "SYM", "ran": "VERB"}.get(row["word"], "")} for row in rows
        )
    tagger = Tagger.train(sheet)
    assert tagger.info()["tagged words"] == 2 and tagger.tag_sentences([["=", "ran"]]) == [
        ["SYM", "VERB"]
    ]
    assert {x["form"] for x in suggest(text, annotated=sheet)}.isdisjoint(["=", "ran"])
    assert "exists already" in cli("suggest", text, "-o", sheet, fails=True).err


SENTENCES = {2: "Agent/N 007/NUM ran/V", 10: "1/2/NUM is/V true/A", 7: "We/N hid/V"}
WHOLE = " | ".join(SENTENCES[number] for number in sorted(SENTENCES))
CHANGED = {"007": "7", "1/2": "02-Jan", "true": "TRUE"}


def sheet_rows(path, sentences):
    """The rows of a sheet whose words all have their tags, after a spreadsheet has saved it."""
    items = []
    for number, text in SENTENCES.items():
        forms, tags = zip(*(token.rsplit("/", 1) for token in text.split()), strict=True)
        for i, (form, tag) in enumerate(zip(forms, tags, strict=True)):
            context = {"before": " ".join(forms[:i]), "after": " ".join(forms[i + 1 :])}
            items.append({"sentence": number, "word": i + 1, "form": form, "tag": tag, **context})
    write_sheet(items, path, sentences)
    with path.open(encoding="utf-8-sig") as stream:
        return [[CHANGED.get(cell, cell) for cell in row] for row in csv.reader(stream)]


def save(path, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows(rows)
    return path


@pytest.mark.parametrize("seed", range(6))
def test_a_sorted_sheet_keeps_its_sentences_and_forms(tmp_path, seed):
    header, *rows = sheet_rows(tmp_path / "a.csv", True)
    Random(seed).shuffle(rows)
    rows.insert(seed % 3 * 4, header)
    assert flat(read(save(tmp_path / "a.csv", rows))) == WHOLE


def test_changed_forms_are_restored_in_context(tmp_path):
    sentences = read(save(tmp_path / "b.csv", sheet_rows(tmp_path / "a.csv", False)))
    assert flat(sentences[1::2][:2]) == "Agent/_ 007/NUM ran/_ | 1/2/NUM is/_ true/_"


def test_pasted_sheets_with_the_same_numbers(tmp_path):
    header, *rows = sheet_rows(tmp_path / "a.csv", True)
    assert len(read(save(tmp_path / "a.csv", [header, *rows, header, *rows]))) == 6
    with pytest.raises(SimtagError, match="have been sorted"):
        read(save(tmp_path / "a.csv", [header, *sorted(rows * 2, key=lambda row: row[2])]))


def test_a_workbook_as_a_sheet(cli, write, tmp_path):
    path = tmp_path / "sheet.xlsx"
    cli("suggest", write("a.txt", "= 007 ran."), "--annotated", TAGGED, "-o", path)
    book = openpyxl.load_workbook(path)
    sheet, tags = book.worksheets
    [rule] = sheet.data_validations.dataValidation
    assert sheet.freeze_panes == "A2" and "G2" in rule.sqref and ("NOUN",) in list(tags.values)
    for row in sheet.iter_rows(min_row=2):
        assert (row[3].data_type, row[3].number_format) == ("s", "@")
        row[6].value = {"=": "SYM", "ran": "VERB"}.get(row[3].value)
    book.save(path)
    labels = {pair for sentence in read(path) for pair in sentence if pair[1] != "_"}
    assert labels == {("=", "SYM"), ("ran", "VERB")}
