"""Checked by mypy, not run. It reports any `ignore` here whose mistake it no longer finds."""

from typing import assert_type

import simtag


def mistakes(tagger: simtag.Tagger, thesaurus: simtag.Thesaurus) -> None:
    simtag.Tagger.train("a", methd="hmm")  # type: ignore[call-arg]
    simtag.Tagger.train("a", method="hm")  # type: ignore[arg-type]
    simtag.learning_curve("a", fold=3)  # type: ignore[call-arg]
    simtag.evaluat(tagger, "a")  # type: ignore[attr-defined]
    simtag.evaluate(tagger, "a")["acuracy"]  # type: ignore[typeddict-item]
    tagger.tag("a", confidence="yes")  # type: ignore[arg-type]
    thesaurus.similar("a", rar=True)  # type: ignore[call-arg]


def results(tagger: simtag.Tagger, thesaurus: simtag.Thesaurus) -> None:
    assert_type(tagger.predict("a")[0].probability, float)
    assert_type(thesaurus.similar("a", model=tagger, pos="NOUN")[0].frequency, int)
    assert_type(simtag.learning_curve("a", thesaurus=thesaurus)[0]["interval"], list[float])
