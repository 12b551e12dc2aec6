"""Turns arrays into the layouts of a .npz model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._command import Error, Options, Result, numbers, run

Term = Literal["potts", "linear", "quadratic"]


def _term(pairwise: ArrayLike | Term, cap: float | None) -> dict[str, Any]:
    if isinstance(pairwise, str):
        return {"smooth": pairwise, "smooth_cap": cap}
    if cap is not None:
        raise Error("cap goes with a named term, and not with a table")
    return {"pairwise": pairwise}


def solve_grid(
    unary: ArrayLike,
    pairwise: ArrayLike | Term,
    cost_v: ArrayLike | None = None,
    cost_h: ArrayLike | None = None,
    cost_dr: ArrayLike | None = None,
    cost_dl: ArrayLike | None = None,
    *,
    cost_z: ArrayLike | None = None,
    weights: float | None = None,
    cap: float | None = None,
    connect: int | None = None,
    **options: Unpack[Options],
) -> Result:
    """Solve a grid. The labels have its shape.

    ``unary`` has the grid's axes and then the labels, such as (H, W, L). ``pairwise`` is an (L, L) table, indexed by
    the earlier cell first, or a named term that is capped at ``cap``. It is multiplied by ``weights`` and by each
    edge's own weight: ``cost_v`` (H-1, W) downwards, ``cost_h`` (H, W-1) to the right, and ``cost_z`` (D-1, H, W)
    between slices. ``connect=8`` adds the diagonals of a 2D grid, whose ``cost_dr`` and ``cost_dl`` are (H-1, W-1).
    """
    by_edge = {"cost_v": cost_v, "cost_h": cost_h, "cost_z": cost_z, "cost_dr": cost_dr, "cost_dl": cost_dl}
    arrays = {"unary": unary, "weights": weights, "connect": connect, **by_edge, **_term(pairwise, cap)}
    return run(arrays, options, np.shape(unary)[:-1])


def solve_graph(
    unary: ArrayLike,
    edges: ArrayLike,
    pairwise: ArrayLike | Term,
    weights: ArrayLike | None = None,
    *,
    cap: float | None = None,
    **options: Unpack[Options],
) -> Result:
    """Solve a pairwise model on any graph.

    ``unary`` is (n, L), and ``edges`` is (E, 2), or (E, 3) with a weight last. ``pairwise`` is as for
    :func:`solve_grid`, or (E, L, L). ``weights`` is one number, or one for each edge.
    """
    return run({"unary": unary, "edges": edges, "weights": weights, **_term(pairwise, cap)}, options)


def solve_factors(
    sizes: Sequence[int] | ArrayLike, factors: Iterable[tuple[ArrayLike, ArrayLike]], **options: Unpack[Options]
) -> Result:
    """Solve a model of any arity.

    ``sizes`` has the label count of each variable. A factor is its variables, and a table with an axis for each of
    them. If all tables hold integers, the proof has no tolerance.
    """
    counts = np.asarray(sizes).tolist()
    arities, scopes, tables = [], [], []
    for index, (scope, costs) in enumerate(factors):
        variables, table = np.asarray(scope).reshape(-1).tolist(), numbers(f"the table of factor {index}", costs)
        if not all(isinstance(v, int) and 0 <= v < len(counts) for v in variables):
            raise Error(f"factor {index} has the variables {variables}, but they must be from 0 to {len(counts) - 1}")
        if table.shape != (shape := tuple(counts[v] for v in variables)):
            raise Error(f"factor {index} has a table of the shape {table.shape}, but its variables need {shape}")
        arities.append(len(variables))
        scopes += variables
        tables.append(table.ravel())
    return run({"sizes": sizes, "arities": arities, "scopes": scopes, "costs": _joined(tables)}, options)


def _joined(tables: list[Any]) -> Any:
    """Integers stay exact, and the largest int64 still forbids among floats."""
    forbidden = np.iinfo(np.int64).max
    if all(table.dtype.kind in "bi" or (table.dtype.kind == "u" and table.max() <= forbidden) for table in tables):
        return np.concatenate([np.zeros(0, np.int64), *(table.astype(np.int64) for table in tables)])
    return np.concatenate([np.where(t == forbidden, np.inf, t) if t.dtype.kind in "iu" else t for t in tables])


def solve_qubo(Q: ArrayLike | Mapping[tuple[int, int], float], **options: Unpack[Options]) -> Result:
    """Minimise ``x @ Q @ x`` over vectors of 0 and 1.

    ``Q`` is a square array, a SciPy sparse one, or a mapping from ``(i, j)`` to its entries.
    """
    if isinstance(Q, Mapping) and not hasattr(Q, "tocoo"):
        pairs, values = np.array(list(Q) or np.zeros((0, 2), int)), np.array(list(Q.values()))
        if pairs.dtype.kind not in "iu" or pairs.shape[1:] != (2,):
            raise Error("the keys of Q must be pairs of indices")
        rows, columns, count = pairs[:, 0], pairs[:, 1], int(pairs.max(initial=-1)) + 1
    else:
        matrix: Any = Q.tocoo() if hasattr(Q, "tocoo") else numbers("Q", Q)
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise Error(f"Q has the shape {matrix.shape}, but must be square")
        rows, columns = (matrix.row, matrix.col) if hasattr(Q, "tocoo") else np.nonzero(matrix)
        values, count = matrix.data if hasattr(Q, "tocoo") else matrix[rows, columns], matrix.shape[0]
    # Each entry is a factor that costs it where all its variables are 1.
    is_pair = rows != columns
    ends = np.cumsum(2 + 2 * is_pair)
    costs = np.zeros(ends[-1] if len(ends) else 0, values.dtype)
    costs[ends - 1] = values
    scopes = np.column_stack([rows, columns])[np.column_stack([np.ones_like(is_pair), is_pair])]
    return run({"sizes": np.full(count, 2), "arities": 1 + is_pair, "scopes": scopes, "costs": costs}, options)
