"""Dense vectors from the same left and right contexts as the logDice similarity."""

import numpy as np
from scipy import sparse

from logdice.compiled import Array, kernel
from logdice.counts import Pairs
from logdice.parallel import map_slices
from logdice.simd import SIMD_WIDTH, add_scaled, prefetch, spread, store
from logdice.similarity import following_counts

DIMENSIONS = 64
BASIS_WORDS = 30_000  # The commonest words set the axes; rarer ones are only placed on them.
SMOOTHING = 15  # Added to row and column sums, so that rare words and contexts weigh less.
FAINT = np.float32(0.5)  # The weight of a class or a trait, beside a word as context.
_ROWS_AT_ONCE = 4096
_AHEAD = 8  # Entries whose rows are on their way from memory.


def unit_rows(matrix: Array) -> Array:
    matrix = matrix.astype(np.float32, copy=False)
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None]
    return np.asarray(matrix / np.maximum(norms, 1e-9))


def _times(matrix: sparse.csr_array, dense: Array) -> Array:
    """A sparse product on all cores."""
    width, product = (
        dense.shape[1],
        np.empty((matrix.shape[0], dense.shape[1] + -dense.shape[1] % SIMD_WIDTH), np.float32),
    )
    dense = np.ascontiguousarray(dense, np.float32)
    dense = (
        dense if width == product.shape[1] else np.pad(dense, ((0, 0), (0, -width % SIMD_WIDTH)))
    )
    entries = (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data.astype(np.float32, copy=False),
    )
    step = max(matrix.shape[0] // 64, 512)
    map_slices(
        lambda rows: _multiply(*entries, dense, product, rows.start, rows.stop), len(product), step
    )
    return np.ascontiguousarray(product[:, :width])


@kernel
def _multiply(
    first: Array, columns: Array, values: Array, dense: Array, product: Array, start: int, end: int
) -> None:
    width, target, source = dense.shape[1], product.reshape(-1), dense.reshape(-1)
    for row in range(start, end):
        for at in range(row * width, (row + 1) * width, SIMD_WIDTH):
            store(target, at, SIMD_WIDTH, spread(0))
        for k in range(first[row], first[row + 1]):
            coming = np.int64(columns[min(k + _AHEAD, len(columns) - 1)]) * width
            for at in range(coming, coming + width, SIMD_WIDTH):
                prefetch(source, at)
            add_scaled(target, row * width, source, np.int64(columns[k]) * width, width, values[k])


def _product(matrix: Array, other: Array) -> Array:
    """A dense product on all cores."""
    product = np.empty((len(matrix), other.shape[1]), np.float32)
    map_slices(
        lambda rows: np.matmul(matrix[rows], other, out=product[rows]), len(matrix), _ROWS_AT_ONCE
    )
    return product


def _axes(columns: Array, count: int) -> tuple[Array, Array]:
    """The strongest directions among a matrix's columns, and their singular values."""

    def gram(rows: slice) -> Array:
        precise = columns[rows].astype(np.float64)
        return precise.T @ precise

    values, axes = np.linalg.eigh(sum(map_slices(gram, len(columns), _ROWS_AT_ONCE)))
    values, axes = values[::-1][:count], axes[:, ::-1][:, :count]
    keep = values > 1e-10 * values[:1]
    return axes[:, keep].astype(np.float32), np.sqrt(values[keep]).astype(np.float32)


def principal(matrix: Array, count: int) -> Array:
    """Rows in `count` dimensions, losing as little as possible of the first rows."""
    axes, _ = _axes(matrix[:BASIS_WORDS], count)
    return np.pad(_product(matrix, axes), ((0, 0), (0, count - axes.shape[1])))


def _singular_rows(matrix: sparse.csr_array, count: int) -> Array:
    """Rows projected on the leading singular vectors of the first rows, by subspace iteration."""
    top = matrix[:BASIS_WORDS]
    transposed = top.T.tocsr()
    basis: Array = np.random.default_rng(0).standard_normal((top.shape[0], count + 16), np.float32)
    for _ in range(3):
        basis = _times(top, _times(transposed, basis))
        axes, values = _axes(basis, count + 16)
        basis = basis @ (axes / values)
    contexts = _times(transposed, basis)
    axes, values = _axes(contexts, count)
    rows = _times(matrix, _product(contexts, axes / values))
    return np.pad(rows, ((0, 0), (0, count - rows.shape[1])))


def context_vectors(pairs: Pairs, classes: sparse.csr_array, traits: sparse.csr_array) -> Array:
    """For words in order of falling frequency: their contexts, then their neighbours' vectors.

    A rare neighbour says little, so it also counts towards its `classes`, such as its ending.
    A word's `traits` count as faint contexts of its own. The last values let words meet that
    share no context but stand among similar words.
    """
    size = classes.shape[0]
    following = following_counts(pairs, size)
    counts = [following.T.tocsr(), following]
    roots = [side.sqrt() for side in counts]
    by_class = [(side @ classes).sqrt() for side in counts]
    contexts = sparse.hstack([*roots, *(FAINT * x for x in (*by_class, traits))], format="csr")
    row_scale, column_scale = ((contexts.sum(axis=axis) + SMOOTHING) ** -0.5 for axis in (1, 0))
    contexts.data *= np.repeat(row_scale, np.diff(contexts.indptr)) * column_scale[contexts.indices]
    own = unit_rows(_singular_rows(contexts, DIMENSIONS))
    around = np.hstack([unit_rows(_times(side, own)) for side in roots])
    around -= around[:BASIS_WORDS].mean(axis=0)
    return np.hstack([own, unit_rows(principal(around, DIMENSIONS // 2))])


def indicator(columns: Array, width: int) -> sparse.csr_array:
    """A row of ones for each row of column numbers, leaving out those of -1."""
    present = columns >= 0
    first = np.concatenate([[0], np.cumsum(present.sum(axis=1))]).astype(np.int32)
    ones = np.ones(first[-1], np.float32)
    return sparse.csr_array((ones, columns[present], first), (len(columns), max(width, 1)))


def ridge(features: sparse.csr_array, targets: Array, weights: Array, penalty: float) -> Array:
    """Weighted ridge regression for all target columns at once, by conjugate gradients."""
    weighted = (features.T @ sparse.diags_array(weights.astype(np.float32))).tocsr()
    inverse_diagonal = 1 / (weighted.sum(axis=1)[:, None] + np.float32(penalty))
    residual = _times(weighted, targets)
    solution, direction = np.zeros_like(residual), residual * inverse_diagonal
    fit = np.einsum("ij,ij->j", residual, direction) + 1e-20
    for _ in range(12):
        change = _times(weighted, _times(features, direction)) + penalty * direction
        step = fit / (np.einsum("ij,ij->j", direction, change) + 1e-20)
        solution += step * direction
        residual -= step * change
        scaled = residual * inverse_diagonal
        fit, previous_fit = np.einsum("ij,ij->j", residual, scaled) + 1e-20, fit
        direction = scaled + fit / previous_fit * direction
    return solution
