"""Tests of the installed package. They also test the .npz reader on what NumPy writes."""

import contextlib
import itertools
import math
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import taut
from taut._worker import borrow

ROOT = Path(__file__).parents[2]


def least(sizes, factors):
    return min(energy(factors, labels) for labels in itertools.product(*map(range, sizes)))


def energy(factors, labels):
    return sum(float(table[tuple(labels[v] for v in scope)]) for scope, table in factors)


def grid_factors(unary, table, steps):
    """steps has, for each direction, the offsets of an edge's two ends from its weight's place, and the weights."""
    cells = np.arange(math.prod(unary.shape[:-1])).reshape(unary.shape[:-1])
    factors = [((v,), row) for v, row in enumerate(unary.reshape(cells.size, -1))]
    for first, second, weights in steps:
        for place, weight in np.ndenumerate(weights):
            factors.append(((cells[tuple(np.add(place, first))], cells[tuple(np.add(place, second))]), weight * table))
    return factors


def lowest_of(label):
    return int(taut.solve_graph([-np.eye(40)[label]], [], "potts").labels[0])


class Solving(unittest.TestCase):
    def check(self, result, sizes, factors):
        self.assertEqual(result.status, "optimal")
        self.assertAlmostEqual(result.energy, least(sizes, factors))
        self.assertAlmostEqual(result.energy, energy(factors, result.labels.ravel()))

    def test_every_dtype_and_order(self):
        unary, potts = np.array([[[0, 5], [2, 1]], [[0, 4], [6, 0]]]), [[0, 1], [1, 0]]
        for dtype in ["i1", "u1", "i2", ">u2", "i4", ">i4", "u4", "i8", "u8", "f2", "f4", ">f8"]:
            for order in "CF":
                arrays = [np.array(a, dtype, order=order) for a in (unary, potts, [[1, 3]], [[2], [1]])]
                result = taut.solve_grid(*arrays)
                self.assertEqual((result.labels.tolist(), result.energy), ([[0, 1], [0, 1]], 4), (dtype, order))

    def test_eight_neighbours(self):
        for seed in range(10):
            random = np.random.default_rng(seed)
            unary, table = random.normal(size=(2, 3, 3)), random.normal(size=(3, 3))
            v, h, dr, dl = (random.normal(size=shape) for shape in [(1, 3), (2, 2), (1, 2), (1, 2)])
            steps = [((0, 0), (1, 0), v), ((0, 0), (0, 1), h), ((0, 0), (1, 1), dr), ((0, 1), (1, 0), dl)]
            self.check(taut.solve_grid(unary, table, v, h, dr, dl), [3] * 6, grid_factors(unary, table, steps))

    def test_three_axes_with_forbidden_labels(self):
        random = np.random.default_rng(0)
        unary, z, h = random.random((2, 2, 2, 3)), random.random((1, 2, 2)), random.random((2, 2, 2))
        unary[random.random((2, 2, 2)) < 0.5, 1] = np.inf
        table = 0.3 * np.minimum(np.subtract.outer(range(3), range(3)) ** 2, 2.5)
        origin = (0, 0, 0)
        steps = [(origin, (1, 0, 0), z), (origin, (0, 1, 0), np.ones((2, 1, 2))), (origin, (0, 0, 1), h[..., :1])]
        result = taut.solve_grid(unary, "quadratic", cost_z=z, cost_h=h, weights=0.3, cap=2.5)
        self.assertEqual(result.labels.shape, (2, 2, 2))
        self.check(result, [3] * 8, grid_factors(unary, table, steps))

    def test_graphs(self):
        random = np.random.default_rng(1)
        unary, edges, weights = random.normal(size=(4, 3)), [(0, 1), (2, 1), (3, 0), (2, 3)], random.normal(size=4)
        for tables in [random.normal(size=(3, 3)), random.normal(size=(4, 3, 3))]:
            factors = [((v,), row) for v, row in enumerate(unary)]
            factors += zip(edges, weights[:, None, None] * tables, strict=True)
            self.check(taut.solve_graph(unary, edges, tables, weights), [3] * 4, factors)
            self.check(taut.solve_graph(unary, np.column_stack([edges, weights]), tables), [3] * 4, factors)
        self.assertEqual(taut.solve_graph(unary, [], "potts").labels.tolist(), unary.argmin(1).tolist())

    def test_factors_and_lists(self):
        random, sizes = np.random.default_rng(2), [2, 3, 2, 4]
        factors = [(s, random.integers(-9, 9, [sizes[v] for v in s])) for s in [(3, 0, 1), (1, 2), (2,), ()]]
        result = taut.solve_factors(sizes, factors, solutions=5, start=[0, 0, 0, 0])
        self.check(result, sizes, factors)
        everything = sorted(energy(factors, labels) for labels in itertools.product(*map(range, sizes)))
        self.assertEqual([s.energy for s in result.solutions], everything[:5])

    def test_qubo(self):
        q = np.random.default_rng(3).integers(-9, 9, (8, 8))
        optimum = min(x @ q @ x for x in map(np.array, itertools.product([0, 1], repeat=8)))
        for given in [q, q / 1, dict(np.ndenumerate(q))]:
            result = taut.solve_qubo(given)
            self.assertEqual((result.energy, result.labels @ q @ result.labels), (optimum, optimum))

    def test_files(self):
        self.assertEqual(taut.solve(ROOT / "examples/garden.uai").labels.tolist(), [1, 0, 1, 1])
        with TemporaryDirectory() as folder:
            model, output = Path(folder, "-a b.npz"), Path(folder, "labels.npy")
            np.savez_compressed(model, unary=np.eye(3, dtype=bool)[None], smooth="Potts")
            result = taut.solve(model, output=output)
            self.assertEqual(np.load(output).tolist(), [result.labels.tolist()])

    def test_infeasible(self):
        result = taut.solve_grid(np.full((2, 2, 2), np.inf), "potts")
        self.assertEqual((result.status, result.labels, result.energy), ("infeasible", None, math.inf))

    def test_errors(self):
        unary = np.zeros((2, 3, 2))
        for message, call in {
            "is NaN": lambda: taut.solve_grid(unary * np.nan, "potts"),
            "cost_v has the shape": lambda: taut.solve_grid(unary, "potts", np.ones((2, 2))),
            "pairwise has the shape": lambda: taut.solve_grid(unary, np.ones((3, 3))),
            "entry 1 of edges is 2": lambda: taut.solve_graph(unary[:, 0], [(0, 2)], "potts"),
            "complex": lambda: taut.solve_grid(unary * 1j, "potts"),
            "unknown method": lambda: taut.solve_grid(unary, "potts", method="guess"),
            "factor 0 has a table": lambda: taut.solve_factors([2, 3], [((0, 1), np.ones((3, 2)))]),
            "must be square": lambda: taut.solve_qubo(np.ones((2, 3))),
            "missing.uai": lambda: taut.solve("missing.uai"),
        }.items():
            self.assertRaisesRegex(taut.Error, message, call)
        self.assertRaises(TypeError, taut.solve_qubo, np.eye(2), timelimit=1)

    @unittest.skipIf(os.name == "nt", "it sends a signal")
    def test_ctrl_c_keeps_the_best(self):
        program = """
import signal, sys, numpy as np, taut
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    taut.solve_qubo(np.random.default_rng(0).normal(size=(200, 200)), output=sys.argv[1], time_limit=60)
except KeyboardInterrupt as stop:
    print(stop.result.status, stop.result.stopped_by)
"""
        for send in [os.kill, os.killpg]:  # as a notebook does, and a terminal
            with TemporaryDirectory() as folder:
                best = Path(folder, "best.npy")
                child = subprocess.Popen(
                    [sys.executable, "-c", program, best], stdout=subprocess.PIPE, start_new_session=True
                )
                while not best.exists() and child.poll() is None:
                    time.sleep(0.01)
                send(child.pid, signal.SIGINT)
                self.assertEqual(child.communicate()[0].split(), [b"feasible", b"interrupt"])

    def test_threads_and_forks_get_their_own_answers(self):
        self.assertEqual(lowest_of(0), 0)
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(lowest_of, range(40))), list(range(40)))
        if hasattr(os, "fork"):
            with multiprocessing.get_context("fork").Pool(2) as pool:
                self.assertEqual(pool.map(lowest_of, range(40)), list(range(40)))
        self.assertEqual(lowest_of(7), 7)

    def test_a_call_leaves_nothing_for_the_next(self):
        self.assertEqual(taut.solve_qubo(-np.eye(3), solutions=2, method="auto").energy, -3)
        with contextlib.chdir(ROOT / "examples"):
            result = taut.solve("garden.uai")
        self.assertEqual((result.evidence, result.solutions), ("garden.uai.evid", None))

    @unittest.skipIf(os.name == "nt", "it sends a signal")
    def test_a_killed_program_leaves_no_files(self):
        program = "import sys, taut, numpy; taut.solve_qubo(numpy.random.randn(200, 200), output=sys.argv[1])"
        with TemporaryDirectory() as folder, TemporaryDirectory() as scratch:
            best = Path(folder, "best.npy")
            with subprocess.Popen([sys.executable, "-c", program, best], env=os.environ | {"TMPDIR": scratch}) as child:
                while not best.exists() and child.poll() is None:
                    time.sleep(0.01)
                self.assertTrue(os.listdir(scratch))
                child.kill()
            for _ in range(6000):
                time.sleep(0.01 if os.listdir(scratch) else 0)
            self.assertEqual(os.listdir(scratch), [])

    def test_a_worker_that_dies_is_reported(self):
        with self.assertRaisesRegex(RuntimeError, "taut ended"), borrow(shared=True) as worker:
            worker._process.kill()
            worker._read()
        self.assertFalse(worker.folder.exists())
        self.assertEqual(lowest_of(3), 3)

    def test_the_readme_example(self):
        names = {}
        exec(re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1], names)
        self.assertEqual(names["result"].status, "optimal")
