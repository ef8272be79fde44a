import csv
import json

import numpy as np
import pytest
from conftest import INPUTS, RAW, TAGGED, conllu, pairs

from simtag import Tagger, check, suggest


def test_suggestions_are_different_untagged_words(cli, write):
    sentences = [
        [f"{w}/_/{t if i < 20 else '_'}" for w, t in s] for i, s in enumerate(pairs(TAGGED))
    ]
    path = write("a.conllu", conllu(*map(" ".join, sentences)))
    chosen = json.loads(cli("suggest", path, "-n", 50, "--raw", RAW, "--json").out)
    assert len({(x["sentence"], x["word"]) for x in chosen}) == 50
    assert all(sentences[x["sentence"] - 1][x["word"] - 1] == f"{x['form']}/_/_" for x in chosen)
    whole = suggest(path, 3, sentences=True)
    numbers = {x["sentence"] for x in whole}
    assert len(numbers) == 3 and len(whole) == sum(len(sentences[n - 1]) for n in numbers)
    assert len(suggest(INPUTS / "partial.conllu", 99)) == 2


def test_check_finds_changed_labels_with_their_lines(write, cli, thesaurus):
    rows = [list(pair) for sentence in pairs(TAGGED) for pair in [*sentence, ("", "")]]
    rng = np.random.default_rng(0)
    changed = rng.choice([i for i, row in enumerate(rows) if row[0]], 40, replace=False)
    for i in changed:
        rows[i][1] = rng.choice(
            [tag for tag in ("NOUN", "VERB", "ADP", "DET") if tag != rows[i][1]]
        )
    path = write("a.tsv", "".join("\t".join(row) + "\n" for row in rows))
    found = check(path, 40, thesaurus=thesaurus)
    assert all(
        rows[x["line"] - 1] == [x["form"], x["tag"]] and x["tag"] != x["likelier"] for x in found
    )
    assert len({x["line"] - 1 for x in found} & set(changed)) >= 25
    assert f"{path}:" in cli("check", path, "-n", 1).out


STORY = "The dog, a big one, saw 3 cats! The cats ran; the dog slept. A bird (the 4th) sang."


def tags_of(tagger, text):
    return dict(zip(text.split(), tagger.tag_sentences([text.split()])[0], strict=True))


@pytest.mark.parametrize("method", ["crf", "hmm", "memory", "kernel", "frequent"])
def test_rules_give_universal_tags_unasked(method, tmp_path):
    Tagger.train([[("dogs", "NOUN"), ("bark", "VERB")]], method=method).save(tmp_path / "m")
    tags = tags_of(Tagger.load(tmp_path / "m"), "dogs « bark ١٢ 3,5 ... 。")
    assert list(tags.values()) == "NOUN PUNCT VERB NUM NUM PUNCT PUNCT".split()
    assert Tagger.load(tmp_path / "m").tag_sentences([["``", "<<"]]) == [["PUNCT", "PUNCT"]]


def test_one_label_teaches_a_class_and_outranks_a_rule():
    own = Tagger.train([[("dogs", "n"), ("bark", "v"), (".", "pt"), ("7", "card")]])
    assert list(tags_of(own, "! ( 1990").values()) == ["pt", "pt", "card"]
    odd = Tagger.train([[("dogs", "NOUN"), ("-", "ADP"), ("7", "ADJ")]])
    assert list(tags_of(odd, "- ! 7 8").values()) == ["ADP", "PUNCT", "ADJ", "NUM"]
    assert set(tags_of(Tagger.train([[("a", "n"), ("b", "v")]]), "! 8").values()) <= {"n", "v"}


def test_no_label_is_spent_on_what_is_settled(write):
    story = write("story.txt", STORY)
    assert all(any(map(str.isalpha, x["form"])) for x in suggest(story, 99))
    words = write("words.tsv", "the\tDET\ndog\tNOUN\nsaw\tNOUN\nsaw\tVERB\n")
    chosen = {x["form"]: x["guess"] for x in suggest(story, 99, lexicon=words)}
    assert not {"the", "The", "dog"} & set(chosen) and chosen["saw"] in ("NOUN", "VERB")
    assert all(chosen.values())


def test_another_tagset_is_asked_for_one_mark(write):
    story, done = write("story.txt", STORY), write("a.tsv", "fish\tn\nswim\tv\n")
    assert sum(not x["form"][0].isalnum() for x in suggest(story, 99, annotated=done)) == 1
    done = write("b.tsv", "fish\tn\nswim\tv\n?\tpt\n")
    assert all(x["form"][0].isalnum() for x in suggest(story, 99, annotated=done))


def test_the_first_words_are_of_different_kinds():
    gold = {w.lower(): t for sentence in pairs(TAGGED) for w, t in sentence}
    forms = [x["form"].lower() for x in suggest(RAW, 300, raw=RAW)]
    assert len(set(forms)) > 290 and len({gold[w] for w in forms[:30] if w in gold}) >= 7


def test_a_sheet_of_sentences_holds_their_tagged_words(cli, write, tmp_path):
    path = write("a.conllu", conllu("the/_/DET dog/_/_ ran/_/VERB ./_/_"))
    cli("suggest", path, "--sentences", "-o", tmp_path / "s.csv")
    rows = csv.DictReader((tmp_path / "s.csv").read_text("utf-8-sig").splitlines())
    cells = [(row["word"], row["tag"]) for row in rows]
    assert cells == [("the", "DET"), ("dog", ""), ("ran", "VERB"), (".", "")]


def test_guesses_from_a_large_tagset_are_its_own_tags(write):
    tags = [f"{chr(65 + i % 10)}{i}" for i in range(400)]
    words = [f"w{i}x/_/{tag}" for i, tag in enumerate(tags)] * 2 + ["w5x/_/_", "new/_/_"]
    path = write("a.conllu", conllu(*(" ".join(words[i : i + 8]) for i in range(0, 802, 8))))
    assert {x["guess"] for x in suggest(path, 2)} <= set(tags)


@pytest.mark.parametrize("entries", ["zzz\tn\n", "zzz\tNOUN\n", "zzz\tn\nzzz\tv\n"])
def test_a_list_that_the_raw_text_lacks_gives_a_model(write, entries):
    tagger = Tagger.train(lexicon=write("list.tsv", entries), raw_texts=[STORY])
    assert tags_of(tagger, "zzz")["zzz"] in entries.split()
    assert Tagger.train(lexicon=write("list.tsv", entries)).tags
    chosen = suggest(write("story.txt", STORY), 3, lexicon=write("list.tsv", entries))
    assert len(chosen) == 3
