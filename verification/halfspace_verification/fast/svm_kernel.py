"""Wolfe's method in floats, compiled, with a proved radius (spec/svm.md, "Floats").

The search (`_wolfe`, `_scout`, `_choose`) need not be right: the rest judges whatever weights it
hands over. The kernels share one file because numba's cache notices no change in another.
"""

import math

import numpy as np
from numpy.typing import NDArray

from halfspace_verification.arrays import ROUNDOFF, Floats, Integers
from halfspace_verification.fast.compiling import kernel

CANDIDATES = 32
"""A round of the search takes in this many rows, or as many as the support has if that is more."""
SWEEPS = 2
"""A round ends after this many sweeps for each of its rows, and the next one goes on from there."""
LARGE_SUPPORT = 50
"""Rounds grow costly from here, so where there is room to grow, `_scout` guesses the rest."""
SCOUT_EPOCHS = 20
LANES = 16
"""Rows are padded with zeros to a multiple of this, so that vector loops leave no remainder."""
TILE = 64
"""So many long rows stay in the processor's cache while the others pass by."""
ROW_BITS = (1 << 24) - 1
SETTLED_GAP = 1e-12
LEAST_VIOLATION = 1e-14
LEAST_PIVOT = 1e-12
SMALL_PIVOT = 1e-6
"""A row this near the support's affine hull enters only after the row it displaces has left."""
MOST_ROUNDS = 200

Four = tuple[float, float, float, float]

# The error bounds hold for sums in any order, fused or not. NaN and infinity keep their meaning.
compiled = kernel(
    nogil=True, forceinline=True, error_model="numpy", fastmath={"reassoc", "contract"}
)


@compiled
def atoms_present(batches: Integers) -> NDArray[np.uint64]:
    """For each batch of indices below 64, the set of them as a bit mask."""
    masks = np.empty(len(batches), np.uint64)
    for b in range(len(batches)):
        mask = np.uint64(0)
        for i in range(batches.shape[1]):
            mask |= np.uint64(1) << np.uint64(batches[b, i] & 63)
        masks[b] = mask
    return masks


@compiled
def solve(
    atoms: Floats,
    batches: Integers,
    vectors: Floats,
    radii: Floats,
    margins: Floats,
    supports: Integers,
) -> None:
    """Fill in each batch's unit vector, its radius, its margin and its support (ended by -1)."""
    n, d = batches.shape[1], atoms.shape[1]
    most = min(n, d + 1 + max(d + 1, CANDIDATES))
    padded = -(-d // LANES) * LANES
    scales, scores, q = np.empty(n), np.empty(n), np.empty(padded)
    members, support = np.empty(most, np.int64), np.empty(most, np.int64)
    weights, rows = np.empty(most), _aligned(most, padded)
    gram_cells, cells = np.empty(most * most), np.empty(SWEEPS * most * (most + 1))
    state, cleared = np.empty((4, most)), 0
    for b in range(len(batches)):
        batch = batches[b]
        m, radius, margin = 0, math.inf, 0.0
        if _find_scales(atoms, batch, scales):
            size, level, shift, scouted = min(n, CANDIDATES), math.inf, 0.0, False
            for i in range(size):
                members[i] = i
            for rounds_left in range(MOST_ROUNDS, -1, -1):
                if size > cleared:  # Memory that is never touched costs nothing.
                    rows[cleared:size, d:], cleared = 0.0, size
                for i in range(size):
                    atom, scale = batch[members[i]], scales[members[i]]
                    for j in range(d):
                        rows[i, j] = atoms[atom, j] * scale
                gram = gram_cells[: size * size].reshape(size, size)
                _gram(rows, gram)
                shift = 0.5 / _wolfe(gram, m, level == math.inf, d + 1, weights, state, cells)
                m = _combine(rows, size, weights, members, support, q)
                previous, (level, least) = level, _measure(atoms, batch, scales, q, scores)
                if not (rounds_left and level - least > SETTLED_GAP and level < previous):
                    break
                ceiling, room = level + 4 * (level - least), min(most, m + max(m, CANDIDATES))
                if LARGE_SUPPORT < m < d / 2 and not scouted:
                    _scout(atoms, batch, scales, q, scores)
                    m = _choose(scores, -1.0, 1.0, members, 0, most)
                    m = m if m < d - d // 8 else 0  # Near full rank, the order of entry matters.
                    weights[:m] = 0.0
                    least, ceiling, room, level, scouted = -1.0, 1.01, most, math.inf, True
                size = _choose(scores, least, ceiling, members, m, room)
            error = 8 * (d + m + 8) * ROUNDOFF
            eigenvalue = _least_eigenvalue(gram, support, m, shift, cells) - m * error
            radius = _radius(atoms, batch, scores, level, members, weights, m, eigenvalue, error)
            margin = math.sqrt(level) if 0 < radius < math.inf else 0.0
        radii[b], margins[b] = radius, margin
        for j in range(d):
            vectors[b, j] = q[j] * (1 / margin) if margin else 0.0
        for i in range(supports.shape[1]):
            supports[b, i] = members[i] if i < m else -1


@compiled
def _find_scales(atoms: Floats, batch: Integers, scales: Floats) -> bool:
    """1/‖x‖ for each row. False if a square is out of the range where floats are accurate."""
    in_range = True
    for i in range(len(batch)):
        atom, square = batch[i], 0.0
        for j in range(atoms.shape[1]):
            square += atoms[atom, j] * atoms[atom, j]
        in_range &= 1e-200 < square < 1e200
        scales[i] = 1 / math.sqrt(square)
    return in_range


@compiled
def _aligned(count: int, width: int) -> Floats:
    """Rows that begin at cache lines. A load that straddles two costs as much as two loads."""
    cells = np.empty(count * width + LANES)
    start = LANES - np.int64(cells.ctypes.data) // 8 % LANES
    return cells[start : start + count * width].reshape(count, width)


@compiled
def _gram(rows: Floats, gram: Floats) -> None:
    """Inner products. At these sizes that is up to five times BLAS's speed."""
    last = len(gram) - 1
    for tile in range(0, last + 1, TILE):
        for k0 in range(0, min(last + 1, tile + TILE), 4):
            for i0 in range(max(tile, k0), min(last + 1, tile + TILE), 2):
                _products(rows, i0, k0, last, rows.shape[1], gram)


@compiled
def _products(rows: Floats, i: int, k: int, last: int, width: int, out: Floats) -> None:
    """Two rows from i by four from k, none past `last`, over `width` entries; and the mirror.

    More sums than these eight do not fit in the vector registers of AVX2.
    """
    i1, k1, k2, k3 = min(i + 1, last), min(k + 1, last), min(k + 2, last), min(k + 3, last)
    a = b = 0.0, 0.0, 0.0, 0.0
    for j in range(width):
        others = rows[k, j], rows[k1, j], rows[k2, j], rows[k3, j]
        a, b = _plus(a, rows[i, j], others), _plus(b, rows[i1, j], others)
    for row, sums in (i, a), (i1, b):
        out[k, row], out[k1, row], out[k2, row], out[k3, row] = sums
        out[row, k], out[row, k1], out[row, k2], out[row, k3] = sums


@compiled
def _plus(sums: Four, x: float, y: Four) -> Four:
    return sums[0] + x * y[0], sums[1] + x * y[1], sums[2] + x * y[2], sums[3] + x * y[3]


@compiled
def _wolfe(
    gram: Floats, kept: int, guessed: bool, rank: int, weights: Floats, state: Floats, cells: Floats
) -> float:
    """Minimise ½aᵀMa − Σa over a ≥ 0, for M = gram + 1, from the first `kept` weights.

    A row enters or leaves the support S by one sweep of the tableau, which holds −M_S⁻¹ on S and
    the Schur complement off it. The tableau is kept as M less one rank-one term for each sweep.
    `goal` is M_S⁻¹·1 on S, and each row's violation off it. Returns the trace of M_S⁻¹.

    If the kept rows are only `guessed`, one that nearly depends on those before it stays out.
    """
    size, inside, waiting, prepared = len(gram), 0, -1, 0
    goal, diagonal, side, column = state[0], state[1], state[2], state[3]
    keys = column.view(np.int64)
    terms = cells[: SWEEPS * size * (size + 1)].reshape(SWEEPS * size, size + 1)
    for i in range(size):
        goal[i], diagonal[i], side[i] = 1.0, gram[i, i] + 1, 1.0
        weights[i] = weights[i] if i < kept else 0.0
    for sweep in range(len(terms)):
        pivot, blocked = sweep, 0
        for i in range(size):
            blocked += (side[i] < 0) & (goal[i] < 0)
        if waiting >= 0:
            pivot, waiting = waiting, -1
        elif sweep >= kept and blocked:  # Walk toward the goal until a weight reaches 0.
            pivot, step = -1, 1.0
            for i in range(size):
                if (side[i] < 0) & (goal[i] < 0) and weights[i] <= step * (weights[i] - goal[i]):
                    pivot, step = i, weights[i] / (weights[i] - goal[i])
            if pivot < 0:
                break
            for i in range(size):
                weights[i] += step * (goal[i] - weights[i]) if side[i] < 0 else 0.0
            weights[pivot] = 0.0
        elif sweep >= kept:  # Stand on the goal, and take in the row that gains most.
            for i in range(size):
                violation, room = goal[i], diagonal[i]
                weights[i] = violation if side[i] < 0 else 0.0
                least = LEAST_VIOLATION if room > LEAST_PIVOT else SETTLED_GAP / 4
                eligible = (side[i] > 0) & (violation > least)
                column[i] = violation * violation / max(room, SMALL_PIVOT) if eligible else 0.0
            best = 0  # With the row number in a gain's low bits, argmax needs no branch.
            for i in range(size):
                best = max(best, keys[i] & ~ROW_BITS | i)
            pivot = best & ROW_BITS
            if best == pivot or inside == rank:
                break
            if diagonal[pivot] < SMALL_PIVOT:
                _tableau_column(gram, terms, sweep, pivot, column, False)
                leaving = _displace(pivot, state, weights, size)
                if leaving >= 0:
                    pivot, waiting = leaving, pivot
        if LARGE_SUPPORT < sweep < kept // 4 * 4 and sweep % 4 == 0:
            _four_columns(gram, terms, sweep)  # These pivots are known ahead, so they share a pass.
            prepared = sweep + 4
        _tableau_column(gram, terms, sweep, pivot, column, sweep < prepared)
        if guessed and sweep < kept and diagonal[pivot] < SMALL_PIVOT:
            terms[sweep] = 0.0
            continue
        # With this one entry changed, a sweep in either direction is a rank-one update.
        column[pivot] = diagonal[pivot] - side[pivot]
        inverse = 1 / diagonal[pivot]
        multiple = goal[pivot] * inverse
        for i in range(size):
            goal[i] -= multiple * column[i]
            diagonal[i] -= column[i] * column[i] * inverse
            terms[sweep, i] = column[i]
        terms[sweep, size], diagonal[pivot] = inverse, -inverse
        inside, side[pivot] = inside + int(side[pivot]), -side[pivot]
    trace = 0.0
    for i in range(size):
        trace -= diagonal[i] if side[i] < 0 else 0.0
    return trace


@compiled
def _displace(entering: int, state: Floats, weights: Floats, size: int) -> int:
    """Shift weight to a row until one of the support has none, and return that one.

    Returns -1, and shifts nothing, if the best point on that line comes first.
    """
    goal, diagonal, side, column = state[0], state[1], state[2], state[3]
    leaving, step = -1, goal[entering] / max(diagonal[entering], 1e-300)
    for i in range(size):
        if side[i] < 0 < column[i] and weights[i] < step * column[i]:
            leaving, step = i, weights[i] / column[i]
    if leaving >= 0:
        for i in range(size):
            weights[i] -= step * column[i] if side[i] < 0 else 0.0
        weights[leaving], weights[entering] = 0.0, step
    return leaving


@compiled
def _tableau_column(
    gram: Floats, terms: Floats, count: int, pivot: int, column: Floats, prepared: bool
) -> None:
    """A column of M less the first `count` terms, taken four at a time to save on stores.

    If it is `prepared`, `_four_columns` has taken all but the last few.
    """
    size = len(gram)
    for i in range(size):
        column[i] = terms[count, i] if prepared else gram[pivot, i] + 1
    for t in range(0, 0 if prepared else count - 3, 4):
        a, b = terms[t, pivot] * terms[t, size], terms[t + 1, pivot] * terms[t + 1, size]
        c, d = terms[t + 2, pivot] * terms[t + 2, size], terms[t + 3, pivot] * terms[t + 3, size]
        for i in range(size):
            column[i] -= (
                a * terms[t, i] + b * terms[t + 1, i] + c * terms[t + 2, i] + d * terms[t + 3, i]
            )
    for t in range(count // 4 * 4, count):
        a = terms[t, pivot] * terms[t, size]
        for i in range(size):
            column[i] -= a * terms[t, i]


@compiled
def _four_columns(gram: Floats, terms: Floats, count: int) -> None:
    """Four columns from `count` on, of M less the first `count` terms, as the next four terms."""
    size = len(gram)
    w, x, y, z = terms[count], terms[count + 1], terms[count + 2], terms[count + 3]
    for pivot in range(count, count + 4):
        for i in range(size):
            terms[pivot, i] = gram[pivot, i] + 1
    for t in range(0, count, 4):
        a, b = _multiples(terms, t, count), _multiples(terms, t + 1, count)
        c, d = _multiples(terms, t + 2, count), _multiples(terms, t + 3, count)
        for i in range(size):
            sums = _plus(_plus((w[i], x[i], y[i], z[i]), terms[t, i], a), terms[t + 1, i], b)
            w[i], x[i], y[i], z[i] = _plus(_plus(sums, terms[t + 2, i], c), terms[t + 3, i], d)


@compiled
def _multiples(terms: Floats, t: int, k: int) -> Four:
    """What multiples of term t are added to the four columns from k on."""
    x = -terms[t, -1]
    return x * terms[t, k], x * terms[t, k + 1], x * terms[t, k + 2], x * terms[t, k + 3]


@compiled
def _scout(atoms: Floats, batch: Integers, scales: Floats, v: Floats, scores: Floats) -> None:
    """Coordinate descent on the SVM's dual. Rows that it leaves at a score under 1 have weight."""
    multipliers = np.empty(len(batch))
    for i in range(len(batch)):
        multipliers[i] = 0.0
    for j in range(len(v)):
        v[j] = 0.0
    for epoch in range(SCOUT_EPOCHS):
        for i in range(len(batch)):
            if epoch % 6 > 1 and scores[i] > 1.1:
                continue
            atom, score = batch[i], 0.0
            for j in range(atoms.shape[1]):
                score += atoms[atom, j] * v[j]
            score = score * scales[i] - multipliers[i]
            change = max(1 - score, 0.0) - multipliers[i]
            scores[i], multipliers[i], step = score, multipliers[i] + change, change * scales[i]
            for j in range(atoms.shape[1] if change else 0):
                v[j] += step * atoms[atom, j]


@compiled
def _combine(
    rows: Floats, size: int, weights: Floats, members: Integers, support: Integers, q: Floats
) -> int:
    """Move the rows of positive weight to the front, and set q to their convex combination."""
    m, total = 0, 0.0
    for i in range(size):
        weight = weights[i]
        support[m], members[m], weights[m] = i, members[i], weight
        total += weight if weight > 0 else 0.0
        m += weight > 0
    for j in range(len(q)):
        q[j] = 0.0
    for i in range(m):
        row, weight = support[i], weights[i] / total
        weights[i] = weight
        for j in range(len(q)):
            q[j] += weight * rows[row, j]
    return m


@compiled
def _measure(
    atoms: Floats, batch: Integers, scales: Floats, q: Floats, scores: Floats
) -> tuple[float, float]:
    """Each row's score ⟨q, x⟩. Returns ‖q‖² and the least score."""
    level, least = 0.0, math.inf
    for j in range(len(q)):
        level += q[j] * q[j]
    for i in range(len(batch)):
        atom, score = batch[i], 0.0
        for j in range(atoms.shape[1]):
            score += atoms[atom, j] * q[j]
        scores[i] = score * scales[i]
        least = min(least, scores[i])
    return level, least


@compiled
def _choose(scores: Floats, low: float, high: float, members: Integers, m: int, most: int) -> int:
    """Put the rows of lowest score, none over `high`, after the m members. Returns the count."""
    for i in range(m):
        scores[members[i]] = math.inf
    for _ in range(12):
        middle, count = (low + high) / 2, 0
        for i in range(len(scores)):
            count += scores[i] <= middle
        low, high = (middle, high) if m + count <= most else (low, middle)
    size = m
    for i in range(len(scores)):
        if scores[i] <= low and size < most:
            members[size] = i
            size += 1
    return size


@compiled
def _least_eigenvalue(
    gram: Floats, support: Integers, m: int, shift: float, cells: Floats
) -> float:
    """`shift` if Cholesky's method gets through M_S − shift·I, and otherwise 0."""
    factor = cells[: m * m].reshape(m, m)
    for j in range(m):
        inverse, shared = 0.0, j // 4 * 4 if m > LARGE_SUPPORT else 0
        if j == shared > 0:  # Four columns share one pass over those before them.
            for i0 in range(j, m, 2):
                _products(factor, i0, j, m - 1, j, factor)
        for i in range(j, m):
            entry = gram[support[j], support[i]] + 1 - (factor[i, j] if shared else 0.0)
            for t in range(shared, j):
                entry -= factor[i, t] * factor[j, t]
            if i == j:
                if not entry > shift > 0:
                    return 0.0
                inverse = 1 / math.sqrt(entry - shift)
            factor[i, j] = entry * inverse
    return shift


@compiled
def _radius(
    atoms: Floats,
    batch: Integers,
    scores: Floats,
    level: float,
    members: Integers,
    weights: Floats,
    m: int,
    eigenvalue: float,
    error: float,
) -> float:
    """A bound on the distance from q/‖q‖ to the reference's vector; 0 if that vector is 0."""
    if m == 0 or not level < 2:
        return math.inf
    norm, sigma = math.sqrt(level), math.sqrt(max(eigenvalue, 0.0))
    residual, lightest, least = 0.0, 1.0, math.inf
    for i in range(m):
        residual += (abs(scores[members[i]] - level) + error) ** 2
        lightest = min(lightest, weights[i])
    if lightest * sigma > 2 * (norm + error) and m == _columns_used(atoms, batch, members, m) + 1:
        return 0.0  # Lemma F3
    sharp = 1.01 * math.sqrt(residual) / sigma  # Lemma F2
    clearance, tight = level + 1.5 * sharp + 2 * error, -m
    for i in range(len(batch)):
        least = min(least, scores[i])
        tight += scores[i] < clearance
    distance = 1.01 * math.sqrt(max(level - least, 0.0) + error)  # Lemma F1
    for i in range(m):
        tight += not scores[members[i]] < clearance
    if sharp < distance and (
        tight == 0 or _only_copies(atoms, batch, scores, clearance, members, m)
    ):
        distance = sharp
    distance += error
    return 2 * distance / norm + error if 2 * distance < norm else math.inf


@compiled
def _columns_used(atoms: Floats, batch: Integers, members: Integers, m: int) -> int:
    """The coordinates in which some row of the support is not 0."""
    count = 0
    for j in range(atoms.shape[1]):
        for s in range(m):
            if atoms[batch[members[s]], j] != 0:
                count += 1
                break
    return count


@compiled
def _only_copies(
    atoms: Floats, batch: Integers, scores: Floats, clearance: float, members: Integers, m: int
) -> bool:
    """Whether each row that scores below `clearance` equals a row of the support."""
    for i in range(len(batch)):
        found = scores[i] >= clearance
        for s in range(0 if found else m):
            j = 0
            while j < atoms.shape[1] and atoms[batch[i], j] == atoms[batch[members[s]], j]:
                j += 1
            found |= j == atoms.shape[1]
        if not found:
            return False
    return True
