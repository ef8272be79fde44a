import csv
import io
import re
from dataclasses import replace
from functools import partial
from random import Random

import pytest
from conftest import INPUTS, STORY, TAGGED, conllu, flat, read
from hypothesis import given
from hypothesis import strategies as st

from simtag import SimtagError
from simtag.formats import corpus, inputs, registry
from simtag.formats.columns import OR
from simtag.formats.reading import Purpose, Reading, Writing
from simtag.formats.running_text import Paragraph, batch_of
from simtag.formats.tables import tagmap
from simtag.formats.tables.dialect import COMMAS
from simtag.formats.tables.lists import read_tagset
from simtag.formats.tables.rows import tabbed
from simtag.formats.wordlist import like_annotation, read_word_lists
from simtag.system import files
from simtag.text.batch import Batch
from simtag.text.strings import Strings

FAULTS = INPUTS / "faults"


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
    lemmas = write("a.tsv", "the\tthe\tDET\nwords\tword\tNOUN\nrun\trun\tVERB\n")
    assert flat(read(lemmas)) == "the/DET words/NOUN run/VERB"
    notes = write("a.tsv", "form\tNOUN\tnote\nran\tVERB\t\nfar\tADV\t\n")
    assert flat(read(notes)) == "form/NOUN ran/VERB far/ADV"


def rows_of(text, delimiter=","):
    return list(csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""), delimiter=delimiter))


def listed(path, **options):
    batch = corpus.with_tags(read_word_lists(path, Reading.of(options)))
    return flat([zip(batch.words.tolist(), batch.columns["tag"].tolist(), strict=True)])


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "word,gloss\nthe,DET\nriver,x\n", "word,gloss,tag\nthe,DET,DET\nriver,x,NOUN\n"),
        ("a.csv", "word,mine\nthe,\nriver,ask\n", "word,mine,tag\nthe,,DET\nriver,ask,NOUN\n"),
        ("a.csv", "word,mine\nthe,X\nriver,VERB\n", "word,mine,tag\nthe,X,DET\nriver,VERB,NOUN\n"),
        ("a.csv", "word,pos\nthe,-1\nriver,2\n", "word,pos,tag\nthe,-1,DET\nriver,2,NOUN\n"),
        ("a.csv", "token,label\nthe,O\nriver,B\n", "token,label,tag\nthe,O,DET\nriver,B,NOUN\n"),
        ("a.csv", "text,pos\nthe,\nriver,\n", "text,pos\nthe,DET\nriver,NOUN\n"),
        ("a.csv", "word\nthe\nriver\n", "word,tag\nthe,DET\nriver,NOUN\n"),
        ("a.tsv", "the\t500\nriver\t3\n", "the\t500\tDET\nriver\t3\tNOUN\n"),
        ("a.tsv", "500\tthe\n3\triver\n", "500\tthe\tDET\n3\triver\tNOUN\n"),
        ("a.tsv", "GEN 1:1\tthe\nGEN 1:1\triver\n", "GEN 1:1\tthe\tDET\nGEN 1:1\triver\tNOUN\n"),
        ("a.tsv", "the\tle\nriver\tfleuve\n", "the\tle\tDET\nriver\tfleuve\tNOUN\n"),
        ("a.tsv", "the\tODD\nriver\tVERB\n", "the\tDET\nriver\tNOUN\n"),
        ("a.tsv", "the\tDT\nriver\tNN\n", "the\tDT\tDET\nriver\tNN\tNOUN\n"),
        ("a.tsv", "the\t_\tle\nriver\t_\tfleuve\n", "the\tDET\tle\nriver\tNOUN\tfleuve\n"),
        (
            "a.csv",
            "word,confidence\nthe,high\nriver,0.5\n",
            "word,confidence,tag\nthe,high,DET\nriver,0.5,NOUN\n",
        ),
    ],
)
def test_tagging_overwrites_only_tags(cli, model, write, name, content, expected):
    once = cli("tag", model, write(name, content)).out
    assert once.lstrip("\ufeff").replace("\r", "") == expected
    assert cli("tag", model, write(f"again-{name}", once)).out == once


def test_cells_far_down_are_not_overwritten(cli, model, write):
    wide = write("a.tsv", "the\tDET\n" * 2100 + "river\tNOUN\tcheck\n")
    assert cli("tag", model, wide, "--mark-unknown").out.endswith("river\tNOUN\t_\tcheck\n")
    late = write("b.tsv", "the\t\n" * 2100 + "river\tcheck\n")
    assert "line 2101" in cli("tag", model, late, fails=True).err


@pytest.mark.parametrize("ending", ["tsv", "csv"])
def test_tagging_again_leaves_nothing_stale(cli, model, write, ending):
    text, extras = (
        write("a.txt", "The zorp ran."),
        ["--confidence", "--alternatives=2", "--mark-unknown"],
    )
    first = cli("tag", model, text, "--to", ending, *extras).out
    path = write(f"a.{ending}", first)
    assert cli("tag", model, path, *extras).out == first
    assert cli("tag", model, path).out == cli("tag", model, text, "--to", ending).out


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("label-and-pos.csv", "John/PROPN ran/VERB"),
        ("spanish-header.csv", "Sero/dem kaikuxi/n ahno/n a/post"),
        (
            "two-sheets-pasted.csv",
            "The/_ goats/NOUN ran/_ ./_ | We/_ followed/VERB them/_ ./_ | "
            "They/PRON ran/_ ./_ | She/_ was/_ tired/ADJ ./_",
        ),
    ],
)
def test_headers_are_no_words(name, expected):
    assert flat(read(FAULTS / name)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,gloss\npaka,cat\nmbwa,dog\n", "no tag column"),
        ("the,500\nof,31\nand,7\n", "no tag column"),
        ("id,text\n1,They ran home.\n", "running text"),
        ("ọrọ,isoriọrọ\nSero,dem\nkaikuxi,n\nahno,n\na,post\n", "--columns word=1,tag=2"),
        ("word,tag\na,N\ntag,word\nV,b\n", "line 3: this second header"),
        ('word,tag,note\na,N,"open\nb,V,\nc,N,"x"\n', "line 2: a quotation mark"),
    ],
)
def test_what_is_no_annotation_is_refused(cli, write, tmp_path, content, message):
    assert message in cli("train", write("a.csv", content), "-o", tmp_path / "m", fails=True).err


def test_a_header_in_any_language(write):
    path = write("a.csv", "Ọrọ,Ìsọ̀rí\nSero,dem\nkaikuxi,n\nahno,n\na,post\n")
    with pytest.raises(SimtagError, match="word=Ọrọ,tag=Ìsọ̀rí"):
        read(path)
    assert flat(read(path, columns="word=Ọrọ,tag=Ìsọ̀rí")) == "Sero/dem kaikuxi/n ahno/n a/post"
    assert len(read(path, columns="word=1,tag=2")[0]) == 5


def test_several_tables_in_one_output(cli, model, write):
    twice = cli("tag", model, *[FAULTS / "no-last-blank-line.tsv"] * 2).out
    assert [len(sentence) for sentence in read(write("out.tsv", twice))] == [3, 3]
    one, other = FAULTS / "layout-1.csv", FAULTS / "layout-2.csv"
    message = cli("tag", model, one, other, fails=True).err
    assert one.name in message and other.name in message
    same = write("same.csv", "Title of it\nForm;POS;Note\nriver;;c\n")
    rows = rows_of(
        cli("tag", model, one, same, write("a.txt", "river"), write("a.tsv", "the\t_")).out
    )
    assert rows[3:] == [
        [],
        ["river", "NOUN", "c"],
        [],
        ["river", "NOUN", ""],
        [],
        ["the", "DET", ""],
        [],
    ]


def test_running_text_in_cells(cli, model, write):
    rows = rows_of(cli("tag", model, FAULTS / "posts.csv").out)
    assert rows[0] == ["word", "tag", "document", "paragraph", "metadata"]
    assert [(row[0], row[2]) for row in rows[-4:-1]] == [("They", "3"), ("ran", "3"), (".", "3")]
    path = write(
        "a.csv", 'Key,Msg,tag\nx1,"We ran, and hid.\nThey slept.",fun\nx2,"It was ""big"".",\n'
    )
    batch = inputs.read_whole(write("out.csv", cli("tag", model, path).out), Reading())
    assert batch.words.tolist()[:4] == ["We", "ran", ",", "and"]
    assert batch.outline.paragraphs.tolist() == [0, 1, 2]
    assert batch.outline.documents == {
        0: {"id": "2", "Key": "x1", "tag": "fun"},
        2: {"id": "3", "Key": "x2"},
    }


@pytest.mark.parametrize("name", ["a.tsv", "xx-sentences.txt"])
def test_numbered_sentences(write, name):
    path = write(name, (FAULTS / "numbered-sentences.tsv").read_bytes())
    batch = inputs.read_whole(path, Reading(purpose=Purpose.RAW_TEXT))
    assert [sentence[0] for sentence in batch.split(batch.words.tolist())] == ["The", "In", "The"]


@pytest.mark.parametrize("name", ["tsv", "csv", "xlsx"])
def test_documents_read_back(write, monkeypatch, name):
    monkeypatch.setattr(files, "BLOCK_BYTES", 70)
    paragraphs = [
        Paragraph("We ran. They hid.", {"id": "a", "title": '=A "b", c'}, {"verse": "1"}),
        Paragraph("It rained. It went on. It ended."),
        Paragraph("Dogs bark.", {"id": "b", "late": "x"}, {"speaker": "B"}),
    ]
    batches = [batch_of("a", some, Reading()) for some in (paragraphs[:2], paragraphs[2:])]
    stream = io.BytesIO()
    results = [(batch, {"tag": Strings.repeat("X", len(batch))}) for batch in batches]
    registry.named(name).write(results, stream, Writing())
    found, whole = (
        inputs.read_whole(write(f"a.{name}", stream.getvalue()), Reading()),
        Batch.chain(batches),
    )
    assert found.offsets.tolist() == whole.offsets.tolist()
    assert found.outline.paragraphs.tolist() == whole.outline.paragraphs.tolist()
    assert found.outline.documents == whole.outline.documents
    assert found.outline.about == whole.outline.about


def test_a_long_table_is_cut_between_sentences(write, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 100)
    rows = "".join(f'{i // 3},w{i},N,"x\n\ny"\n' for i in range(90))
    path = write("a.csv", "sentence,word,tag,note\n" + rows)
    assert [len(sentence) for sentence in read(path)] == [3] * 30


@given(
    st.lists(st.lists(st.text("a'=-1 \",;\t\né", max_size=5), min_size=2, max_size=3), min_size=1)
)
def test_quoting_agrees_with_the_csv_module(rows):
    written = COMMAS.from_tabs(tabbed(rows))
    guarded = [
        ["'" * bool(re.match(r"'*\s*[=-]|'*\t", x.replace("\n", " "))) + x for x in row]
        for row in rows
    ]
    assert rows_of(written.decode()) == guarded
    assert b"".join(COMMAS.to_tabs("a", [written])) == tabbed(rows)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("with-spaces.tsv", "can/AUX can/NOUN bank/NOUN bank/VERB"),
        ("with-commas.tsv", "can/N can/V bank/N bank/V river/N run/V the/D"),
        ("two-tag-columns.csv", "can/AUX can/NOUN bank/NOUN bank/VERB"),
        ("tag-with-space.csv", "gikk/Intransitive verb sov/Intransitive verb Han/Pronoun"),
        ("with-glosses.tsv", "paka/NOUN mbwa/NOUN kimbia/VERB"),
    ],
)
def test_word_lists(name, expected):
    assert listed(FAULTS / f"list-{name}") == expected
    assert corpus.filled(read_word_lists(FAULTS / f"list-{name}", Reading()), "lemma") == (
        "space." in name
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "can N,V\nthe D\n"),
        ("a.txt", "can N V\nthe D\n"),
        ("a.tsv", "can\tN V\nthe\tD\n"),
        ("a.tsv", "can\tN\tV\nthe\tD\n"),
        ("a.tsv", "can\tN; V\t17\nthe\tD\t900\n"),
        ("a.csv", 'My words\nGloss;Headword;Class\ntin;can;"N\nV"\n;;\n;wot;\nthat;the;D\n'),
    ],
)
def test_word_lists_as_people_type_them(write, name, content):
    assert listed(write(name, content)) == "can/N can/V the/D"


def test_a_list_of_absent_words(cli, tmp_path):
    cli(
        "train",
        "--lexicon",
        FAULTS / "list-of-absent-words.tsv",
        "--raw",
        STORY,
        "-o",
        tmp_path / "m",
    )
    assert "zzz\tNOUN" in cli("tag", tmp_path / "m", stdin=b"zzz").out


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("map.tsv", "Intransitive verb\tV\npronoun\tPRO\n"),
        ("map.txt", "Intransitive verb V\nPronoun PRO\n"),
        ("map.csv", "\ufeffOld tag;New tag\r\nIntransitive verb;V\r\n;\r\nPronoun;PRO\r\nX;\r\n"),
    ],
)
def test_tag_maps(write, name, content):
    tag_map = write(name, content)
    assert listed(FAULTS / "list-tag-with-space.csv", tag_map=tag_map) == "gikk/V sov/V Han/PRO"
    assert flat(read(write("a.tsv", "Han\tPronoun\nx\tX\n"), tag_map=tag_map)) == "Han/PRO x/X"


def test_choices_that_map_to_one_tag_become_it(write):
    mapped = tagmap.tag_map(Reading(tag_map=write("map.tsv", "vt\tV\nvi\tV\nn\tN\n")))
    batch = mapped.applied(
        Batch.of([["a", "b"]], tag=["_", "_"], choices=[f"vt{OR}vi", f"n{OR}vi"])
    )
    assert batch.columns["tag"].tolist() == ["V", "_"]
    assert batch.columns["choices"].tolist() == ["_", f"N{OR}V"]
    with pytest.raises(SimtagError, match="line 2"):
        tagmap.tag_map(Reading(tag_map=write("twice.tsv", "n\tN\nn\tV\n")))


@pytest.mark.parametrize(("name", "notices"), [("tag-with-space.csv", 1), ("with-glosses.tsv", 0)])
def test_a_list_of_another_tagset_is_reported(caplog, name, notices):
    annotation, entries = (
        corpus.read(TAGGED, Reading()),
        read_word_lists(FAULTS / f"list-{name}", Reading()),
    )
    for _ in range(2):
        like_annotation(annotation, corpus.with_tags(entries))
    assert len(re.findall("tag.map", caplog.text)) == notices


def test_tagsets(write):
    meanings = {"N": "common noun", "V": "verb", "IDEO": "ideophone"}
    assert read_tagset(FAULTS / "tagset.csv", Reading()) == meanings
    lines = write("a.txt", "N a noun, a name\nV verb, action\nX\n")
    assert read_tagset(lines, Reading()) == {"N": "a noun, a name", "V": "verb, action", "X": ""}


@pytest.mark.parametrize("name", sorted(path.name for path in FAULTS.glob("*.?sv")))
def test_damaged_tables_give_a_result_or_a_message(write, name):
    random, whole = Random(name), (FAULTS / name).read_bytes()
    results = 0
    for _ in range(12):
        data = bytearray(whole)
        for _ in range(random.randint(1, 6)):
            at = random.randrange(len(data) + 1)
            data[at : at + random.choice([0, 1, 9])] = random.choice(DAMAGE)
        results += use_in_every_way(write(name, bytes(data)))
    assert results > 24


DAMAGE = [b"", b'"', b"\n", b"\r", b"\t", b",", b";", b" ", b"_", b"7", b"word", b"tag", b"\n\n"]


@pytest.mark.parametrize("separator", "\t,;")
def test_damage_to_one_row_changes_no_other(write, separator):
    random, refusals = Random(separator), 0
    pairs = [(f"{a}{b}", tag) for a in "klm" for b in "aeiou" for tag in ("NOUN", "VERB")]
    rows = [separator.join(pair).encode() + b"\n" for pair in [("word", "tag"), *pairs]]
    for _ in range(100):
        number = random.randrange(1, len(rows))
        row, at = bytearray(rows[number]), random.randrange(len(rows[number]))
        row[at:at] = random.choice(DAMAGE)
        name = "a.tsv" if separator == "\t" else "a.csv"
        try:
            found = read(write(name, b"".join([*rows[:number], row, *rows[number + 1 :]])))
        except SimtagError as error:
            assert error.place in (number + 1, number + 2, number + 3)
            refusals += 1
        else:
            found = [pair for sentence in found for pair in sentence]
            after = pairs[number:]
            assert found[: number - 1] == pairs[: number - 1]
            assert found[len(found) - len(after) :] == after
    assert 0 < refusals < 50


def use_in_every_way(path):
    """Returns how many of six uses gave a result."""

    def copy(reading, name):
        reading = replace(reading, output=Writing(name, several=True))
        batches = [job() for _ in "ab" for job in inputs.open_one(str(path), reading).jobs]
        results = [(x, {"tag": Strings.repeat("NOUN", len(x))}) for x in batches]
        registry.named(name).write(results, io.BytesIO(), reading.output)

    readings = Reading(purpose=Purpose.ANNOTATION), Reading(tagset=frozenset(["NOUN"]))
    uses = [partial(copy, reading, name) for reading in readings for name in ("tsv", "csv")]
    uses += [partial(reader, path, Reading()) for reader in (read_word_lists, read_tagset)]
    results = 0
    for use in uses:
        try:
            use()
            results += 1
        except SimtagError as error:
            assert path.name in str(error) and "\n" not in str(error)
    return results
