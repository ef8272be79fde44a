import pytest
from conftest import flat, read

from simtag import SimtagError


def test_flextext_counts_only_approved_analyses(write):
    def word(form, status):
        return f'<word><item type="txt">{form}</item><item type="pos" {status}>n</item></word>'

    statuses = [
        "",
        'analysisStatus="humanApproved"',
        'analysisStatus="guess"',
        'analysisStatus="guessByHumanApproved"',
    ]
    words = "".join(map(word, ["a", "b&amp;", "c", "d"], statuses))
    morphemes = '<word><item type="txt">e</item><morphemes><morph><item type="txt">x</item></morph></morphemes></word>'
    phrase = f'<phrase><words>{words}{morphemes}<word><item type="punct">.</item></word></words></phrase>'
    document = f"<document><interlinear-text><phrases>\n{phrase}\n{phrase}</phrases></interlinear-text></document>"
    assert flat(read(write("a.flextext", document))) == " | ".join(
        ["a/n b&/n c/_ d/_ e/_ ./PUNCT"] * 2
    )
    with pytest.raises(SimtagError, match="line 3: this is not whole XML"):
        read(write("b.flextext", document[:-30]))
