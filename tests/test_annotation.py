import json

import numpy as np
from conftest import INPUTS, RAW, TAGGED, conllu, pairs

from simtag import check, suggest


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
