"""Times awkward models from arrays, and a tenth of each, as docs/benchmarks.md describes."""

import functools
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import taut

Solve = Callable[..., taut.Result]
random = np.random.default_rng(1000)


def graph(labels: int, first: Any, second: Any) -> Solve:
    unary, tables = random.random((1 + max(second), labels)), random.random((len(first), labels, labels))
    return functools.partial(taut.solve_graph, unary, np.column_stack([first, second]), tables)


def cliques(count: int, size: int, labels: int) -> Solve:
    starts = size * np.arange(count)[:, None]
    first, second = np.triu_indices(size, 1)
    return graph(labels, (starts + first).ravel(), (starts + second).ravel())


def potts_tree(count: int) -> Solve:
    children = np.arange(1, count)
    edges = np.column_stack([random.integers(children), children])
    return functools.partial(taut.solve_graph, random.random((count, 4)), edges, "potts", random.random(count - 1))


def grid(unary: Any, pairwise: Any) -> Solve:
    return functools.partial(taut.solve_grid, unary, pairwise)


def ring_of_large_factors(count: int) -> Solve:
    factors = [((15 * f + np.arange(18)) % (15 * count), random.random((2,) * 18)) for f in range(count)]
    return functools.partial(taut.solve_factors, [2] * 15 * count, factors)


def side(size: int) -> int:
    return math.isqrt(100_000 * size)


CORNERS: dict[str, Callable[[int], Solve]] = {
    "A chain of a million": lambda size: graph(3, np.arange(100_000 * size - 1), np.arange(1, 100_000 * size)),
    "A star of a million": lambda size: graph(3, np.zeros(100_000 * size - 1, int), np.arange(1, 100_000 * size)),
    "A random Potts tree of a million": lambda size: potts_tree(100_000 * size),
    "A complete graph of 1,000": lambda size: cliques(1, side(size), 2),
    "A 3 by 3 grid with 1,000 labels": lambda size: grid(
        random.random((3, 3, side(size))), random.random((side(size), side(size)))
    ),
    "20 factors of arity 18": lambda size: ring_of_large_factors(2 * size),
    "10,000 cliques of 8": lambda size: cliques(1000 * size, 8, 3),
    "All ties on 500 by 500": lambda size: grid(np.zeros((side(size) // 2, side(size) // 2, 4)), np.zeros((4, 4))),
}


def timed(solve: Solve) -> tuple[str, float]:
    """Return the time or the gap, and the part of the time that was not the command's, in the median of three runs."""

    def once() -> tuple[float, taut.Result]:
        started = time.perf_counter()
        result = solve(time_limit=10)
        return time.perf_counter() - started, result

    seconds, result = sorted((once() for _ in range(3)), key=lambda run: run[0])[1]
    return f"{seconds:.3f}" if result.status == "optimal" else f"gap {result.gap:.4g}", seconds - result.seconds


print("| Corner | Python | A tenth of it | Outside the solve |\n|---|---|---|---|")
for name, make in CORNERS.items():
    (whole, outside), (tenth, _) = timed(make(10)), timed(make(1))
    print(f"| {name} | {whole} | {tenth} | {outside:.3f} |")
tiny = [cliques(1, 5, 3) for _ in range(10_000)]
began = time.perf_counter()
for one in tiny:
    one()
print(f"| 10,000 solves of a clique of 5 | {time.perf_counter() - began:.3f} | | |")
