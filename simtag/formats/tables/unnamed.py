"""The roles of columns that no heading names, from their values.

`free` are the numbers of those columns of the `table` that have no role yet.
"""

from simtag.formats.columns import EXTRAS
from simtag.formats.tables.headings import role_of
from simtag.formats.tables.values import Column
from simtag.formats.tagset import UPOS, is_usual


def words_or_text(table: list[Column], free: list[int], headings: list[str]) -> dict[str, int]:
    used = [i for i in free if table[i].values] or free[:1]
    prose = [i for i in used if table[i].is_text()]
    prose.sort(key=lambda i: any(role_of(x) == "other" for x in headings[i : i + 1]))
    if prose and not any(table[i].is_usual_tags() for i in used if i not in prose):
        # After a column of words, it would be their definitions.
        named = (table[i].share(str.isalpha) > 0.5 for i in used if i < prose[0])
        if table[prose[0]].ends_sentences() or not any(named):
            return {"text": prose[0]}
    while len(used) > 1 and table[used[0]].is_numbers():
        if len(used) == 2 and table[used[1]].is_usual_tags():
            break
        used.pop(0)  # Row numbers, counts or verses.
    shares = [table[i].share(lambda x: is_usual(x) and len(x) < 6) for i in used[:2]]
    tags_first = len(used) > 1 and shares[0] > 0.8 and shares[1] < 0.3
    return {"word": used[tags_first and not table[used[1]].is_capitals()]}


def tags_of_any_kind(table: list[Column], free: list[int], word: int) -> list[int]:
    """The columns that may hold tags, the likeliest first."""
    words, after = table[word], table[word + 1]
    found = [i for i in free if table[i].values and table[i].may_be_tags(words)]
    found = [i for i in found if not table[i].is_numbers()] or [i for i in found if i > word]
    plain = [i for i in found if table[i].is_usual_tags() or table[i].is_capitals()]
    if "_" in after.cells and not after.values:  # The place for tags is marked, and still empty.
        return plain
    if len(found) < 2 or found[0] in plain or table[found[1]].is_lemmas(words):
        return found
    first = table[found[0]]  # Perhaps glosses or lemmas.
    fewer = [i for i in found if 0.7 < first.variety > 2 * table[i].variety]
    return plain or fewer or found[first.is_lemmas(words) :]


def further(
    table: list[Column], free: list[int], roles: dict[str, int], chosen: bool
) -> dict[str, int]:
    """Without a header: lemma, feats, a second tag and the extras, where they look the part.

    Where the word and tag were `chosen`, no other column has the usual order.
    """
    found: dict[str, int] = {}
    after = [i for i in free if i > roles["tag"] and any(table[i].cells)]
    for name in EXTRAS[:3]:
        if earlier := [i for i in after if table[i].values and table[i].is_extra(name)]:
            found[name] = earlier[-1]
    if chosen:
        return found
    words, after = table[roles["word"]], [i for i in after if i not in found.values()]
    lemmas = [i for i in free if i < roles["tag"] and table[i].is_lemmas(words)]
    if after and (table[after[0]].is_lemmas(words) or not table[after[0]].values):
        found["lemma"] = after.pop(0)
        if after and all("=" in cell for cell in table[after[0]].values):
            found["feats"] = after.pop(0)
            last = table[after[0]] if after else None
            if last and (not last.values or last.is_capitals() or last.variety < 0.5):
                found["upos" if last.is_of(UPOS) else "xpos"] = after[0]
    elif lemmas:
        found["lemma"] = lemmas[0]
    return found
