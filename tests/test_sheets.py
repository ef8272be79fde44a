import csv

import pytest
from conftest import TAGGED

from simtag import Tagger, suggest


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
