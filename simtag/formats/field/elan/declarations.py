"""What ELAN's schema asks to be declared beside new tiers: their types and their vocabulary."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from simtag.formats import xml
from simtag.formats.field.elan import signatures
from simtag.formats.field.elan.tiers import EafTree
from simtag.formats.splicing import Splice
from simtag.formats.xml import escape

_VOCABULARY = "simtag-pos"  # Also the name of the type that has it.
_NO_LANGUAGE = "und"
_ORDER = "TIER LINGUISTIC_TYPE LOCALE LANGUAGE CONSTRAINT CONTROLLED_VOCABULARY".split()


def properties(tree: EafTree, values: Mapping[str, str]) -> Iterator[Splice]:
    """Set these in the header. simtag's other signatures go."""
    [header, *_] = tree.root.iterfind("HEADER")
    new = {k: f'<PROPERTY NAME="{escape(k)}">{escape(x)}</PROPERTY>' for k, x in values.items()}
    for element in header.iterfind("PROPERTY"):
        if (name := element.get("NAME", "")) in new:
            yield tree.replacing(element, new.pop(name))
        elif name.startswith(signatures.property_for("")):
            yield tree.removing(element)
    closing = tree.indented(1, "") if tree.is_empty_tag(header) else ""
    yield tree.appending(header, "".join(tree.indented(2, x) for x in new.values()) + closing)


def types(tree: EafTree, constraints: Mapping[str, str], tags: Sequence[str]) -> Iterator[Splice]:
    """Each type that the file lacks, given with its constraint; and the list of tags."""
    new: dict[str, list[str]] = {name: [] for name in _ORDER}
    for name, constraint in constraints.items():
        vocabulary = f' CONTROLLED_VOCABULARY_REF="{name}"' if name == _VOCABULARY else ""
        if name not in tree.types:
            new["LINGUISTIC_TYPE"].append(
                f'<LINGUISTIC_TYPE CONSTRAINTS="{constraint}"{vocabulary} '
                f'GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="{name}" TIME_ALIGNABLE="false"/>'
            )
    known = {x.get("STEREOTYPE") for x in tree.root.iterfind("CONSTRAINT")}
    for name in sorted({*constraints.values()} - known):
        description = name.replace("_", " ")
        new["CONSTRAINT"].append(f'<CONSTRAINT DESCRIPTION="{description}" STEREOTYPE="{name}"/>')
    if tags:
        yield from _vocabulary(tree, tags, new)
    for number, name in enumerate(_ORDER):
        last = [x for x in tree.root if x.tag in _ORDER[: number + 1]][-1]
        yield tree.after(last, "".join(tree.indented(1, x) for x in new[name]))


def _vocabulary(tree: EafTree, tags: Sequence[str], new: dict[str, list[str]]) -> Iterator[Splice]:
    """The list from which ELAN lets a tag be corrected. Before EAF 2.8 it has no languages."""
    old = tree.root.find(f"CONTROLLED_VOCABULARY[@CV_ID='{_VOCABULARY}']")
    entries = [] if old is None else list(old)
    listed, taken = {xml.text_of(x) for x in entries}, {x.get("CVE_ID") for x in entries}
    values = [escape(tag) for tag in tags if tag not in listed]
    if re.fullmatch(r"[12](\.[0-7])?", tree.root.get("VERSION", "")):
        lines, description = [f"<CV_ENTRY>{x}</CV_ENTRY>" for x in values], []
    else:
        ids = (name for number in count() if (name := f"simtag{number}") not in taken)
        inner = (f'<CVE_VALUE LANG_REF="{_NO_LANGUAGE}">{x}</CVE_VALUE>' for x in values)
        lines = [f'<CV_ENTRY_ML CVE_ID="{next(ids)}">{x}</CV_ENTRY_ML>' for x in inner]
        description = [f'<DESCRIPTION LANG_REF="{_NO_LANGUAGE}"/>']
        if tree.root.find(f"LANGUAGE[@LANG_ID='{_NO_LANGUAGE}']") is None:
            label = f"undetermined ({_NO_LANGUAGE})"
            new["LANGUAGE"].append(f'<LANGUAGE LANG_ID="{_NO_LANGUAGE}" LANG_LABEL="{label}"/>')
    if old is not None:
        yield tree.appending(old, "".join(tree.indented(2, line) for line in lines))
    else:
        content = "".join(tree.indented(2, x) for x in description + lines) + tree.indented(1, "")
        name = "CONTROLLED_VOCABULARY"
        new[name].append(f'<{name} CV_ID="{_VOCABULARY}">{content}</{name}>')
