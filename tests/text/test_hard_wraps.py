import json
import textwrap

import pytest
from conftest import RAW

from simtag import Tagger
from simtag.text.hard_wraps import looks_wrapped

SENTENCES = RAW.read_text("utf-8").replace(". ", ".\n").split("\n")[:60]
PROSE = " ".join(SENTENCES)
VERSE = """the river keeps its counsel in the dark,
and carries off the lanterns one by one;
we stand upon the bridge and watch them go
until the morning comes to take their place.
"""


@pytest.mark.parametrize("width", [40, 72, 110])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wrapped_prose_is_read_so_unless_an_option_decides(
    width, newline, cli, model, write, caplog
):
    caplog.set_level("INFO", "simtag")
    lines = textwrap.wrap(PROSE, width, break_on_hyphens=False)
    path = write("wrapped.txt", newline.join(lines))
    outcome = cli("tag", model, path)
    assert outcome.out == cli("tag", model, write("line.txt", PROSE)).out
    assert caplog.text.count("hard-wrapped") == 1
    by_line = cli("tag", model, path, "--sentence-per-line")
    assert by_line.out.count("\n\n") == len(lines) and caplog.text.count("hard-wrapped") == 1


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(SENTENCES),
        "\n".join(SENTENCES).lower().replace(".", ""),
        "\n".join(f"- {x[:40]}. and so" for x in SENTENCES),
        "\n".join(PROSE.split()),
        VERSE * 10,
        VERSE.replace(",", "").replace(";", "").replace(".", "") * 10,
    ],
    ids=["sentences", "transcript", "list", "words", "verse", "bare verse"],
)
def test_other_layouts_are_not_taken_for_wrapped(text):
    assert not looks_wrapped(text)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("vil-\nlage", "village"),
        ("vil\u00ad\r\n  lage", "village"),
        ("VIL\u2010\nLAGE", "VILLAGE"),
        ("well-\nknown", "well-known"),
        ("anak-\nanak", "anak-anak"),
        ("t-\nuisce", "t-uisce"),
        ("anti-\nRoman", "anti-Roman"),
        ("1990-\n91", "1990-91"),
        ("mother-in-\nlaw", "mother-in-law"),
    ],
)
def test_broken_words_are_rejoined_and_keep_their_offsets(text, word, cli, write, tmp_path):
    tagger = Tagger.train([[("a", "DET"), ("well-known", "ADJ")]], method="frequent")
    tagger.save(tmp_path / "model")
    whole = f"é\nà {text} - \nb"
    out = cli("tag", tmp_path / "model", write("a.txt", whole), "--wrapped", "--to", "jsonl").out
    tokens = json.loads(out)["tokens"]
    assert [x["form"] for x in tokens] == ["é", "à", word, "-", "b"]
    assert [whole[x["start"] : x["end"]] for x in tokens] == ["é", "à", text, "-", "b"]
