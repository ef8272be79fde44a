"""The case base of the memory-based tagger: a trie, searched by branch and bound."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.system.archive import checked, checked_offsets, require

_SAME_DISTANCE = 1e-10


class CaseBase(NamedTuple):
    """Level l of the trie tests feature order[l]. One more level holds the tags."""

    order: Array
    weights: Array  # Gain ratios, by level.
    divergences: Array  # By level and two values; empty for the overlap metric.
    values: Array  # By node; node 0 is the root.
    children: Array  # Node n has the nodes children[n] to children[n + 1].
    counts: Array  # By node.


def from_state(state: list[Array], depth: int, tags: int) -> CaseBase:
    order, weights, divergences, values, children, counts = case_base = CaseBase(*state)
    checked(order, np.int64, (depth,), 0, depth)
    checked(weights, np.float64, (depth,), 0, np.inf)
    width = divergences.shape[1]
    checked(divergences, np.float32, (depth if width else 0, width, width), 0, np.inf)
    checked(counts, np.int32, checked(values, np.int32, (None,), 0).shape, 0)
    checked_offsets(checked(children, np.int32, (None,)), len(children) - 1, len(values))
    first, end = 0, 1
    for level in range(depth + 1):
        require(end < len(children))
        first, end = children[first], children[end]
        checked(values[first:end], np.int32, (None,), 0, tags if level == depth else width or None)
    return case_base


def _entropy(counts: Array) -> Array:
    shares = counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-9)
    return np.asarray(-(shares * np.log2(np.maximum(shares, 1e-30))).sum(axis=-1))


def _gain_ratio(joint: Array) -> float:
    uses = joint.sum(axis=1)
    gain = _entropy(joint.sum(axis=0)) - _entropy(joint) @ uses / max(uses.sum(), 1)
    return float(max(gain, 0) / max(float(_entropy(uses)), 1e-9))


def _jeffrey(joint: Array) -> Array:
    """How differently two values go with the tags, from 0 to 1. Unseen values differ fully."""
    uses = joint.sum(axis=1)
    shares, seen = joint / np.maximum(uses, 1)[:, None], np.flatnonzero(uses >= 2)
    own = _entropy(shares[seen])
    divergences = 1 - np.eye(len(joint))
    for value, entropy in zip(seen, own, strict=True):
        divergences[value, seen] = _entropy(shares[value] + shares[seen]) - (entropy + own) / 2
    return np.asarray(divergences.clip(0))


def build(cases: Array, labels: Array, size: int, jeffrey: bool) -> CaseBase:
    width = int(cases.max(initial=0)) + 2  # The last value stands for all that no case has.
    joints = [
        np.bincount(column * size + labels, minlength=width * size).reshape(width, size)
        for column in cases.T.astype(np.int64)
    ]
    weights = np.array([_gain_ratio(joint) for joint in joints])
    order = np.argsort(-weights, kind="stable")
    divergences = np.array([_jeffrey(joints[i]) for i in order]) if jeffrey else np.empty((0, 0, 0))
    rows = np.column_stack([cases[:, order], labels])
    rows = rows[np.lexsort(rows.T[::-1])]
    opens = np.arange(len(rows)) == 0
    values, counts = [np.zeros(1)], [np.zeros(1)]
    children: list[Array] = []
    parents, nodes = np.zeros(1, np.int64), 1
    for column in rows.T:
        opens[1:] |= column[1:] != column[:-1]
        firsts = np.flatnonzero(opens)
        children.append(nodes + np.searchsorted(firsts, parents))
        values.append(column[firsts])
        counts.append(np.diff(firsts, append=len(rows)))
        parents, nodes = firsts, nodes + len(firsts)
    trie = (
        np.concatenate(part).astype(np.int32)
        for part in (values, [*children, np.array([nodes])], counts)
    )
    return CaseBase(order, weights[order], divergences.astype(np.float32), *trie)


@kernel
def vote(case_base: CaseBase, case: Array, k: int, votes: Array) -> None:
    """Add up the tags of the cases at the k smallest distances, the nearer weighing more."""
    depth = len(case_base.order)
    distances, tallies = np.full(k, np.inf), np.zeros((k, len(votes)), np.float32)
    # A node's matching child is tried first, to tighten the bound; then the others from `cursor`.
    nodes, cursor = np.zeros(depth + 1, np.int64), np.full(depth + 1, -1)
    reached, level = np.zeros(depth + 1), 0
    while level >= 0:
        first, end = case_base.children[nodes[level]], case_base.children[nodes[level] + 1]
        if level == depth:
            rank = 0
            while distances[rank] < reached[level] - _SAME_DISTANCE:
                rank += 1
            if distances[rank] > reached[level] + _SAME_DISTANCE:
                for r in range(k - 1, rank - 1, -1):
                    distances[r] = distances[r - 1] if r > rank else reached[level]
                    for tag in range(len(votes)):
                        tallies[r, tag] = tallies[r - 1, tag] if r > rank else 0
            for child in range(first, end):
                tallies[rank, case_base.values[child]] += case_base.counts[child]
            level -= 1
            continue
        wanted, chosen, cost = case[case_base.order[level]], -1, 0.0
        room = distances[k - 1] + _SAME_DISTANCE / 2 - reached[level]
        if cursor[level] < 0:
            cursor[level] = first
            for child in range(first, end):
                if case_base.values[child] == wanted:
                    chosen = child
        while chosen < 0 and cursor[level] < end:
            value, cost = case_base.values[cursor[level]], case_base.weights[level]
            if len(case_base.divergences):
                cost *= case_base.divergences[
                    level, min(wanted, case_base.divergences.shape[1] - 1), value
                ]
            elif cost > room:
                break
            if value != wanted and cost <= room:
                chosen = cursor[level]
            cursor[level] += 1
        if chosen < 0:
            level -= 1
        else:
            level += 1
            nodes[level], cursor[level], reached[level] = chosen, -1, reached[level - 1] + cost
    for rank in range(k):
        for tag in range(len(votes)):
            votes[tag] += tallies[rank, tag] / (distances[rank] + 0.01)
