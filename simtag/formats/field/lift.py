"""LIFT dictionaries, from FLEx, WeSay and others, as word lists."""

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
from simtag.formats.field import dictionaries
from simtag.formats.field.elements import Elements, one_of
from simtag.formats.field.interlinear import Layer
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.reading import Reading
from simtag.system.files import Source
from simtag.text.batch import Batch
from simtag.text.hashing import Index

# Those that are not read are named too, so that their forms and categories are not the entry's.
_ELEMENTS = (
    "entry lexical-unit citation variant form text sense subsense grammatical-info trait relation "
    "pronunciation reversal field note annotation example etymology"
).split()


def entries(source: Source, reading: Reading) -> Batch:
    xml = Elements(source, _ELEMENTS)
    every = xml.named("entry")
    alive = xml.attribute(every, "dateDeleted").lengths == 0

    def owners(elements: Array) -> Array:
        return np.asarray(np.searchsorted(every, elements) - 1)

    def traits(name: str, under: Array) -> Array:
        found = xml.named("trait", under=under)
        return np.asarray(found[one_of(xml.attribute(found, "name"), name)])

    # Affixes are no words, and their category is that of what they attach to.
    wanted, types = alive.copy(), traits("morph-type", every)
    if reading.unit != "morpheme":
        wanted[owners(types[xml.attribute(types, "value").contains("fix")])] = False
    forms = xml.named(
        "form", under=xml.named("lexical-unit", "citation", "variant", under=every[wanted])
    )
    texts = xml.named("text", under=forms[~xml.attribute(forms, "lang").contains("audio")])
    infos = xml.named("grammatical-info", under=xml.named("sense", "subsense"))
    infos = infos[np.append(alive, False)[owners(infos)]]
    relations = xml.parents[traits("variant-type", xml.named("relation", under=every))]
    links = np.append(relations, xml.named("variant", under=every))
    links, index = links[xml.attribute(links, "ref").lengths > 0], Index()
    by_id = np.append(index.add(xml.attribute(every, "id").hashes())[1], -1)
    mains = by_id[index.find(xml.attribute(links, "ref").hashes())]
    return dictionaries.word_list(
        source.name,
        Layer(xml.text(texts), owners(texts)),
        Layer(xml.labels(infos, "value"), owners(infos)),
        (owners(links), mains),
        {"entries": str(np.count_nonzero(alive))},
    )


FORMAT = Format(
    "lift",
    (".lift",),
    "[A dictionary](field.md#dictionaries) from FLEx or WeSay; a word list",
    recognise=lambda source, reading: CERTAIN if markup.root_name(source) == "lift" else UNLIKE,
    entries=entries,
)
