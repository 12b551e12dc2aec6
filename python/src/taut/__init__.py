"""Find the lowest-energy labelling of a Markov random field, and prove how good it is.

Costs are minimised, and ``inf`` forbids. Each function runs the ``taut`` command that comes with this package, and
takes its flags as keywords: ``time_limit=10`` is ``--time-limit 10``.
"""

from ._command import Error, Interrupted, Options, Result, Solution, solve
from ._models import solve_factors, solve_graph, solve_grid, solve_qubo

__all__ = [
    "Error",
    "Interrupted",
    "Options",
    "Result",
    "Solution",
    "solve",
    "solve_factors",
    "solve_graph",
    "solve_grid",
    "solve_qubo",
]
