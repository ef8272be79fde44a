"""What is downloaded is what was labelled, and its guesses pass for nobody's labels."""

import gzip
import re
import shutil

import pympi
import pytest
import requesting
from browsing import labels, village
from conftest import CORPORA, SAMPLES, conllu, needs_shared
from field_files import SENTENCES, WRITERS, flex
from lxml import etree
from nltk.toolbox import StandardFormat

from simtag import Tagger

open_page = requesting.open_page
UPOS, XPOS = 3, 4


def word_rows(text):
    return [line.split("\t") for line in text.splitlines() if re.match(r"\d+\t", line)]


def guesses(path, column):
    return [row[column] for row in word_rows(path.read_text()) if "Guess=" in row[9]]


def own_rows(path):
    return [row for row in word_rows(path.read_text()) if "Guess=" not in row[9]]


@pytest.mark.parametrize("name", WRITERS)
def test_a_copy_of_the_source_has_labels_as_labels_and_guesses_as_guesses(
    open_page, write, tmp_path, name
):
    source = write(name, before := WRITERS[name](SENTENCES))
    page = open_page(source, tags="n,v,adj,Transitive verb,<&>")
    for form, tag in [("sokoni", "adj"), ("aliuza", "Transitive verb"), ("mtoto", "<&>")]:
        page.relabel(form, tag)
    copy = page.download("tagged_source", tmp_path)
    assert copy.name == name.replace(".", ".tagged.") and not page.remark
    assert [(form, tag.replace("_", " ")) for form, tag in labels(copy)] == page.labels
    assert len(page.labels) == 8 and source.read_text() == before
    marks = {
        "a.eaf": ({"tier": "tag=pos-simtag"}, None),
        "a.txt": ({"marker": "tag=pos"}, None),
        "a.flextext": ({}, r"simtag guesses: .*polepole"),
        "a.xml": ({}, r'resp="simtag:[^>]*>polepole'),
    }
    options, mark = marks[name]
    assert re.search(mark, copy.read_text()) if mark else dict(labels(copy, **options))["polepole"]
    page.download("tagged_text", tmp_path)
    assert Tagger.train(tmp_path).info()["tagged words"] == 8


def test_the_page_names_what_a_copy_has_no_place_for(open_page, write, tmp_path):
    stop = '<word><item type="punct" lang="sw">!</item></word></words>'
    page = open_page(write("a.flextext", flex(SENTENCES).replace("</words>", stop, 1)))
    page.relabel("!", "n")
    page.relabel("mama", "_")
    page.download("tagged_source", tmp_path)
    assert "only in a.conllu: !" in page.remark and "removed here: mama" in page.remark


@pytest.mark.parametrize("name", WRITERS)
def test_labels_of_another_tagset_replace_none_of_the_file_s_tags(open_page, write, tmp_path, name):
    page = open_page(source := write(name, WRITERS[name](SENTENCES)), tags="NOUN,VERB,ADP")
    page.relabel("mama", "NOUN")
    page.relabel("mtoto", "NOUN")
    assert labels(page.download("tagged_source", tmp_path)) == [*labels(source), ("mtoto", "NOUN")]
    assert page.remark.endswith("only in a.conllu: mama.")


@needs_shared
@pytest.mark.parametrize("name", ["komi-tagged.eaf", "khasi-text.txt", "apalai.flextext"])
def test_copies_of_real_files_are_valid(open_page, tmp_path, name):
    page = open_page(source := shutil.copy(SAMPLES / name, tmp_path))
    document = page.session.document
    words = [x for x in dict.fromkeys(document.text.words.tolist()) if x.isalpha()]
    for i, form in enumerate(words[:30:3]):
        page.relabel(form, page.tags[1 + i % 3])
    copy = page.download("tagged_source", tmp_path)
    assert labels(copy) == page.labels != labels(source)
    if name.endswith(".eaf"):
        etree.XMLSchema(etree.parse(SAMPLES / "EAFv3.0.xsd")).assertValid(etree.parse(copy))
        old, new = pympi.Eaf(source), pympi.Eaf(copy)
        assert all(new.tiers[tier] == old.tiers[tier] for tier in old.tiers)
        assert len(page.tags) == 15
    elif name.endswith(".txt"):
        old, new = StandardFormat(), StandardFormat()
        old.open_string((tmp_path / name).read_text())
        new.open_string(copy.read_text())
        assert set(old.fields()) < set(new.fields())
    else:
        assert len(etree.parse(copy).findall(".//word")) == len(document.text)


@pytest.mark.parametrize("tags, column", [(None, UPOS), ("N,V,A", XPOS)])
def test_guesses_are_in_the_page_s_tagset_and_other_columns_stay(
    open_page, write, tmp_path, tags, column
):
    upos, xpos = "12/_/NUM dogs/_/NOUN run/_/VERB ./_/PUNCT", "7/_/_/CD cats/_/_/NNS ./_/_/FS"
    both = "dogs/_/NOUN/NNS run/_/VERB/VBP"
    path = write("a.conllu", conllu(upos, upos) if tags else conllu(both, both, xpos, xpos))
    page = open_page(path, tags=tags)
    page.relabel("dogs", page.tags[0])
    page.relabel("run", page.tags[1])
    copy = page.download("tagged_text", tmp_path)
    assert set() < set(guesses(copy, column)) <= set(page.tags)
    before, after = word_rows(path.read_text()), word_rows(copy.read_text())
    other = UPOS + XPOS - column
    assert [row[other] for row in after] == [row[other] for row in before]
    assert own_rows(copy) == [row for row in before if row[column] != "_"]
    assert set(Tagger.load(page.download("model", tmp_path)).tags) <= set(page.tags)


@needs_shared
def test_a_treebank_s_other_tagset_stays_out_of_the_guesses(open_page, write, tmp_path):
    sentences = gzip.decompress((CORPORA / "de" / "dev.conllu.gz").read_bytes()).decode()
    sentences = [f"{x}\n\n" for x in sentences.split("\n\n")[:80]]
    emptied = re.sub(r"(?m)^((?:[^\t\n]*\t){3})\w+", r"\1_", "".join(sentences[60:]))
    page = open_page(path := write("de.conllu", "".join(sentences[:60]) + emptied))
    page.label(page.word()["position"], "NOUN")
    copy = page.download("tagged_text", tmp_path)
    assert len(guesses(copy, UPOS)) > 200 and set(guesses(copy, UPOS)) <= set(page.tags)
    assert own_rows(copy) == [row for row in word_rows(path.read_text()) if row[UPOS] != "_"]
    assert labels(copy, tag_column="xpos") == labels(path, tag_column="xpos")


def test_a_named_tag_is_no_slip_and_has_one_spelling(open_page, write, tmp_path):
    path = write("a.conllu", village(44))
    page = open_page(path, tags="NOUN,VERB,VERBN,Transitive verb")
    last = len(page.session.document.text) - 1
    for back, tag in enumerate(["VERBN", "Transitive verb", "Transitive verb"]):
        page.label(last - back, tag)
    given = page.labels
    page.session.close()
    page = open_page(path)
    assert page.labels == given and given[-1][1] == "VERBN"
    assert own_rows(page.download("tagged_text", tmp_path))[-1][UPOS] == "VERBN"
    for tagger in (Tagger.load(page.download("model", tmp_path)), Tagger.train(path)):
        assert "VERBN" in tagger.tags and sum("Transitive" in x for x in tagger.tags) == 1


def test_a_download_has_what_an_editor_changed_and_keeps_own_notes(open_page, write, tmp_path):
    noted = "1\tdog\t_\tNOUN\t_\t_\t_\t_\t_\tUnknown=Yes|Confidence=0.40\n\n"
    page = open_page(path := write("a.conllu", noted + conllu("runs/_/VERB far")))
    page.download("tagged_text", tmp_path)
    path.write_text(path.read_text().replace("VERB", "AUX"))
    copy = page.download("tagged_text", tmp_path)
    assert copy.read_text().startswith(noted) and labels(copy)[1:] == [("runs", "AUX")]
    path.write_text("1\tbroken\n")
    assert "a.conllu" in page.post("tagged_text")["error"]
