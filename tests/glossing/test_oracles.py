"""The compiled loops of glossing, against brute force."""

from functools import cache
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import sentences

from simtag.glossing import cells, shapes
from simtag.glossing.collecting import collect
from simtag.glossing.grammar import IMPOSSIBLE, Grammar
from simtag.glossing.inventory import NEW
from simtag.glossing.letters import Letters
from simtag.glossing.search import Spellouts, path_scores, search
from simtag.glossing.text import WordTypes
from simtag.glossing.translations import Translations
from simtag.learning import groups
from simtag.text.batch import Batch
from simtag.text.spelling import STANDARD
from simtag.text.strings import offsets_of

SHORT = st.text("abc", min_size=1, max_size=4)


@cache
def distance(a, b, substitution=1):
    if not a or not b:
        return len(a + b)
    paired = distance(a[1:], b[1:], substitution) + substitution * (a[0] != b[0])
    return min(paired, *(1 + distance(*x, substitution) for x in ((a[1:], b), (a, b[1:]))))


@given(st.text("abc", min_size=1, max_size=7), st.lists(SHORT, min_size=2, max_size=3))
def test_a_word_is_cut_with_the_fewest_edits(word, forms):
    def edits(parts):
        return sum(distance(*pair) for pair in zip(parts, forms, strict=True))

    every_way = combinations_with_replacement(range(len(word) + 1), len(forms) - 1)
    fewest = min(edits([word[a:b] for a, b in pairwise([0, *x, len(word)])]) for x in every_way)
    found = shapes.cut(word, forms, [place == 0 for place in range(len(forms))])
    assert "".join(found) == word and edits(found) == fewest


@given(*[st.text("abcd", min_size=1, max_size=8)] * 2)
def test_likeness_is_the_share_of_the_longest_common_subsequence(ours, theirs):
    translations = Translations.of(STANDARD, [theirs], np.array([0, 1]), np.ones(1, bool))
    letters = Letters.of([ours])
    found = translations.likeness(np.array([0]), letters.outlines(letters.starts, letters.ends))[0]
    both = len(ours + theirs)
    assert found == pytest.approx([(both - distance(ours, theirs, 2)) / max(both, 6)])


@pytest.fixture(scope="module")
def grammar():
    text = [words[:-1] for words, _ in sentences(40)]
    flat = [word for words in text for word in words]
    columns = {name: [getattr(x, name) for x in flat] for name in ("morphemes", "gloss")}
    batch = Batch.of([[word.form for word in words] for words in text], **columns)
    inventory = collect(STANDARD, batch, Batch.of([])).inventory
    return Grammar(inventory, inventory.uses, inventory.listed)


def every_path(grammar, word):
    """Lists of an allomorph and its length."""
    if not word:
        yield []
    for size in range(1, len(word) + 1):
        fitting = np.flatnonzero(grammar.inventory.shapes == Letters.of([word[:size]]).hashes()[0])
        for allomorph in [NEW, *fitting.tolist()]:
            yield from ([(allomorph, size), *rest] for rest in every_path(grammar, word[size:]))


@pytest.mark.parametrize("word", ["timikako", "purimste", "wobela", "zabim", "sa", "q"])
def test_a_wide_search_finds_the_best_of_all_paths(grammar, word):
    asked = WordTypes.of(STANDARD, [(word, "", "")])

    def best(paths):
        scores = groups.sums(sum(path_scores(grammar, asked, paths)), paths.offsets)
        return sorted(scores[scores > IMPOSSIBLE / 2], reverse=True)[:5]

    paths = list(every_path(grammar, word))
    allomorphs, lengths = np.array([part for path in paths for part in path], np.int32).T.copy()
    offsets = offsets_of([len(path) for path in paths])
    expected = best(Spellouts(np.zeros(len(paths), np.int64), offsets, allomorphs, lengths))
    assert best(search(grammar, asked, beam=200, margin=1e6)) == pytest.approx(expected)
    assert best(search(grammar, asked))[0] == pytest.approx(expected[0])


@pytest.mark.parametrize(
    ("given_cells", "expected"),
    [
        (("timika", "ti-mika", "PST-see"), ("ti-mika", "PST-see")),
        (("mikako", "mika=ko", "see-NEG"), ("mika=ko", "see=NEG")),
        (("ti-mika", "", "PST-see"), ("ti-mika", "PST-see")),
        (("timika", "ti-mika", ""), ("ti-mika", "???-???")),
        (("timika", "ti-mika", "saw"), ("ti-mika", "???-???")),
        (("timika", "", "PST-see"), ("timika", "PST\u2011see")),
        (("timika", "", "???"), None),
    ],
)
def test_every_analysis_has_one_gloss_for_each_morpheme(given_cells, expected):
    found = cells.parse(*given_cells)
    assert (found and (found.written(found.forms), found.written(found.glosses))) == expected
