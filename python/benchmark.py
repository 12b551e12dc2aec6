"""Times Tsukuba from Python and from the command: benchmark.py VOLUME LEFT RIGHT, as docs/benchmarks.md describes."""

import statistics
import subprocess
import sys
import tempfile
import timeit

import numpy as np

import taut
from taut._worker import COMMAND

FLAGS = "--labels 16 --data-cap 765 --smooth-cap 2 --lambda 20 --edge-threshold 8 --edge-factor 2 -o out.png"

volume = np.fromfile(sys.argv[1], "<i4")
width, height, labels, _, cap = volume[:5]
unary = volume[5 : 5 + width * height * labels].reshape(height, width, labels)
right, down, _ = volume[5 + unary.size :].reshape(3, height, width)

with tempfile.TemporaryDirectory() as folder:
    arguments = [str(COMMAND), "stereo", *sys.argv[2:], *FLAGS.split()]
    rounds = [
        (
            timeit.timeit(lambda: taut.solve_grid(unary, "linear", down, right, cap=cap, gap=0.001), number=1),
            timeit.timeit(lambda: subprocess.run(arguments, cwd=folder, capture_output=True, check=True), number=1),
        )
        for _ in range(21)
    ]
python, command = map(statistics.median, zip(*rounds, strict=True))
print(f"Python {python:.3f} s, the command {command:.3f} s")
