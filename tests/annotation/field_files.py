"""One small text in each format that the page gives back. The last sentence has no tags."""

from conftest import ROOT

SENTENCES = [
    [("mama", "n"), ("alienda", "v"), ("sokoni", "n")],
    [("mvuvi", "n"), ("aliuza", "v"), ("samaki", "n"), ("mkubwa", "adj")],
    [("mtoto", ""), ("alirudi", ""), ("nyumbani", ""), ("polepole", "")],
]
GLOSSED = ROOT / "examples" / "field" / "texts" / "market.txt"


def toolbox(sentences):
    records = []
    for number, sentence in enumerate(sentences, 1):
        rows = zip(*sentence, strict=True)
        words, tags = ("".join(x.ljust(12) for x in row).rstrip() for row in rows)
        records.append(f"\\ref {number}\n\\tx {words}\n" + f"\\ps {tags}\n" * bool(tags))
    return "\\_sh v3.0  400  Text\n\n" + "\n".join(records)


def flex(sentences):
    def word(form, tag):
        category = f'<item type="pos" lang="en">{tag}</item>' * bool(tag)
        return f'<word><item type="txt" lang="sw">{form}</item>{category}</word>'

    phrases = "\n".join(
        f"<phrase><words>{''.join(word(*pair) for pair in sentence)}</words></phrase>"
        for sentence in sentences
    )
    return (
        f"<document><interlinear-text><paragraphs><paragraph><phrases>{phrases}"
        "</phrases></paragraph></paragraphs></interlinear-text></document>"
    )


def tei(sentences):
    def word(form, tag):
        return f'<w pos="{tag}">{form}</w>' if tag else f"<w>{form}</w>"

    body = "\n".join(f"<s>{' '.join(word(*x) for x in sentence)}</s>" for sentence in sentences)
    return (
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader/>'
        f"<text><body><p>{body}</p></body></text></TEI>"
    )


def elan(sentences):
    """A word has an annotation of its own for each of its tags, which `+` parts."""

    def annotation(kind, id, links, value):
        return (
            f'<ANNOTATION><{kind}_ANNOTATION ANNOTATION_ID="a{id}" {links}>'
            f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{kind}_ANNOTATION></ANNOTATION>\n"
        )

    def part(id, parent, index, value):
        previous = f' PREVIOUS_ANNOTATION="a{id - 1}"' * bool(index)
        return annotation("REF", id, f'ANNOTATION_REF="a{parent}"{previous}', value)

    slots = texts = words = tags = ""
    for i, sentence in enumerate(sentences, 1):
        for slot in (2 * i, 2 * i + 1):
            slots += f'<TIME_SLOT TIME_SLOT_ID="t{slot}" TIME_VALUE="{slot}000"/>'
        times = f'TIME_SLOT_REF1="t{2 * i}" TIME_SLOT_REF2="t{2 * i + 1}"'
        texts += annotation("ALIGNABLE", i, times, " ".join(form for form, _ in sentence))
        for j, (form, choices) in enumerate(sentence):
            words += part(word := 100 * i + j, i, j, form)
            for k, tag in enumerate(filter(None, choices.split("+"))):
                tags += part(100 * word + k, word, k, tag)
    return (
        '<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" VERSION="3.0"><HEADER/>'
        f"<TIME_ORDER>{slots}</TIME_ORDER>\n"
        f'<TIER TIER_ID="text" LINGUISTIC_TYPE_REF="timed">{texts}</TIER>'
        f'<TIER TIER_ID="word" LINGUISTIC_TYPE_REF="part" PARENT_REF="text">{words}</TIER>'
        f'<TIER TIER_ID="pos" LINGUISTIC_TYPE_REF="part" PARENT_REF="word">{tags}</TIER>'
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="timed"/>'
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="part" CONSTRAINTS="Symbolic_Subdivision"/>'
        '<CONSTRAINT STEREOTYPE="Symbolic_Subdivision"/></ANNOTATION_DOCUMENT>'
    )


WRITERS = {"a.eaf": elan, "a.txt": toolbox, "a.flextext": flex, "a.xml": tei}
