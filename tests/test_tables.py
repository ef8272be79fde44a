import csv
import io

import pytest
from conftest import conllu, flat, read


def test_a_table_keeps_its_other_columns(cli, model, write):
    path = write("in.csv", 'My text;;\nGloss;Word;POS\nx;the;\n"a;b";river;VERB\n')
    rows = list(
        csv.reader(
            io.StringIO(cli("tag", model, path, "--mark-unknown").out.lstrip("\ufeff")),
            delimiter=";",
        )
    )
    assert rows == [
        ["My text", "", ""],
        ["Gloss", "Word", "POS", "unknown"],
        ["x", "the", "DET", "_"],
        ["a;b", "river", "NOUN", "_"],
    ]


CLEAN = "We/PRON ran/VERB ./PUNCT | Dogs/NOUN bark/VERB"


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "We PRON\nran   VERB\n. PUNCT\n\n\nDogs NOUN\nbark VERB", {}),
        ("a.tsv", "We\t\tPRON\nran\tVERB\n.\t\t\tPUNCT\n\nDogs\tNOUN\nbark\tVERB\n", {}),
        ("a.tsv", "We\tPRON\rran\tverb\r.\tPUNCT\r\rDogs\tNOUN\rbark\tVERB\r", {}),
        (
            "a.tsv",
            "My corpus\n\nToken\tPOS tag\nWe\tPRON\nran\tVERB\n.\tPUNCT\n\t\nDogs\tNOUN\nbark\tVERB\n",
            {},
        ),
        ("a.tsv", "Neno\tAina\nWe\tPRON\nran\tVERB\n.\tPUNCT\n\nDogs\tNOUN\nbark\tVERB\n", {}),
        (
            "a.tsv",
            '"We"\t"PRON"\n"ran"\t"VERB"\n"."\t"PUNCT"\n\n"Dogs"\t"NOUN"\n"bark"\t"VERB"\n',
            {},
        ),
        ("a.tsv", "1\tWe\tPRON\n2\tran\tVERB\n3\t.\tPUNCT\n\n1\tDogs\tNOUN\n2\tbark\tVERB\n", {}),
        (
            "a.tsv",
            "We\twe\tPRON\nran\trun\tVERB\n.\t.\tPUNCT\n\nDogs\tdog\tNOUN\nbark\tbark\tVERB\n",
            {},
        ),
        (
            "a.csv",
            "sentence,tag,word\n1,PRON,We\n1,VERB,ran\n1,PUNCT,.\n2,NOUN,Dogs\n2,VERB,bark\n",
            {},
        ),
        (
            "a.csv",
            "sep=;\r\nword;tag\r\nWe;PRON\r\nran;VERB\r\n.;PUNCT\r\n;\r\nDogs;NOUN\r\nbark;VERB\r\n",
            {},
        ),
        (
            "a.csv",
            "PRON,x,We\nVERB,x,ran\nPUNCT,x,.\n,,\nNOUN,x,Dogs\nVERB,x,bark\n",
            {"columns": "word=3,tag=1"},
        ),
        ("a.tsv", "PRON\tWe\nVERB\tran\nPUNCT\t.\n\nNOUN\tDogs\nVERB\tbark\n", {}),
        ("a.tsv", "My corpus\n\nWe\tPRON\nran\tVERB.\n.\tPUNCT\n\nDogs\tNOUN\nbark\tVERB\n", {}),
        (
            "a.csv",
            "We,nous,PRON\nran,couru,VERB\n.,.,PUNCT\n,,\nDogs,chiens,NOUN\nbark,aboie,VERB\n",
            {},
        ),
        (
            "a.csv",
            "A,B\nPRON,We\nVERB,ran\nPUNCT,.\n,\nNOUN,Dogs\nVERB,bark\n",
            {"columns": "word=B,tag=A"},
        ),
        (
            "a",
            '{"tokens": ["We", "ran", "."], "tags": ["PRON", "VERB", "PUNCT"]}\n{"tokens": ["Dogs", "bark"], "tags": ["NOUN", "VERB"]}',
            {},
        ),
        (
            "a",
            "<s>\nWe\tPRON\nran\tVERB\n<g/>\n.\tPUNCT\n</s>\n<s>\nDogs\tNOUN\nbark\tVERB\n</s>\n",
            {},
        ),
        (
            "a.txt",
            conllu("We/_/PRON ran/_/VERB ./_/PUNCT", "Dogs/_/NOUN bark/_/VERB").replace(
                "\n\n", "\n"
            ),
            {},
        ),
    ],
)
def test_files_as_people_save_them(write, name, content, options):
    assert flat(read(write(name, content), **options)) == CLEAN


def test_a_word_may_be_spelled_like_a_heading(write):
    assert flat(read(write("a.csv", "id,word,tag\n1,word,N\n2,tag,V\n"))) == "word/N tag/V"
    assert flat(read(write("a.tsv", "word\tPOS\nown\tPOS\n"))) == "word/POS own/POS"
