from simtag import explain


def test_explanations_agree_with_tagging(tagger, model, cli):
    text = "The zebras jumped quickly"
    explained, tokens = (
        explain(tagger, text),
        tagger.tag(text, confidence=True, alternatives=1, mark_unknown=True)[0],
    )
    for word, token in zip(explained, tokens, strict=True):
        assert (word["tag"], f"{word['probability']:.3f}") == (
            token["upos"],
            token["misc"]["Confidence"],
        )
        assert token["misc"]["Alternatives"].startswith(word["runner_up"])
        assert ("Unknown" in token["misc"]) == (not word["annotated"])
        assert word["reasons"] and len(word["similar"]) == 5
    assert "its ending" in [reason["evidence"] for reason in explained[2]["reasons"]]
    assert "[bold]" in cli("explain", model, "a [bold] word", "--tokenized").out


def test_a_rule_is_named(tagger):
    explained = explain(tagger, "The dog saw 31337 cats ¡")
    assert [word["rule"] for word in explained] == [None, None, None, "digits", None, "punctuation"]
