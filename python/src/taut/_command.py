"""Runs the command, and reads its answer."""

import math
import os
import warnings
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._worker import borrow

Labels = NDArray[np.int64]
File = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The flags of ``taut solve``. None leaves one at its default."""

    method: str | None
    time_limit: float | str | None
    gap: float | None
    stop_at_stall: bool | None
    solutions: int | None
    within: float | None
    threads: int | None
    seed: int | None
    memory_limit: int | str | None
    start: ArrayLike | File | None
    output: File | None
    trace: File | None
    plot: File | None
    plot_by: str | None
    quiet: bool | None

    format: str | None
    evidence: File | None
    no_evidence: bool | None
    evidence_sample: int | None
    first_fastest: bool | None
    vartype: str | None

    iterations: int | None
    rounds: int | None
    first_iterations: int | None
    round_iterations: int | None
    per_round: int | None
    step: float | None
    projection: str | None
    full_from: int | None
    least_violation: float | None
    rho: float | None
    rho_growth: float | None
    inner_tolerance: float | None
    objective_tolerance: float | None
    entropy_tolerance: float | None
    forests: File | None


@dataclass(frozen=True, eq=False)
class Solution:
    """A labelling. With none, ``labels`` is None and ``energy`` is inf."""

    labels: Labels | None
    energy: float
    objective: float | None
    """The energy in the file's own direction and units."""
    assignment: dict[str, str | int] | None = field(repr=False)
    """The labels by name, if the file has names."""
    spins: Labels | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Result(Solution):
    """The best labelling found, and a ``bound`` that no labelling's energy is below."""

    status: Literal["optimal", "feasible", "infeasible", "unknown"]
    bound: float
    gap: float
    seconds: float
    iterations: int
    stopped_by: str
    method: str
    evidence: str | None
    solutions: list[Solution] | None = field(repr=False)


class Error(ValueError):
    """The model or an option is at fault."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a solve. ``result`` has the best so far, if there was time to report it."""

    def __init__(self, result: Result | None) -> None:
        super().__init__()
        self.result = result


def solve(path: File, **options: Unpack[Options]) -> Result:
    """Solve the model in a file. With no ``time_limit`` or ``gap``, a hard one may run for ever."""
    return run(path, options)


def run(model: File | dict[str, Any], options: Options, shape: tuple[int, ...] = (-1,)) -> Result:
    """Solve a file, or the arrays of a .npz file, whose labellings have the shape."""
    unknown = options.keys() - Options.__annotations__.keys()
    if unknown:
        raise TypeError(f"unknown options: {', '.join(sorted(unknown))}")
    flags: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    files = [model, *(flags.get(name) for name in ("start", "output", "trace", "plot", "evidence", "forests"))]
    with borrow(shared=all(not isinstance(file, str | bytes | os.PathLike) for file in files)) as worker:
        saved = worker.scratch("model.npz")
        if isinstance(model, dict):
            np.savez(saved, **{name: numbers(name, value) for name, value in model.items() if value is not None})
            model = saved
        if not isinstance(flags.get("start", ""), str | os.PathLike):
            start, flags["start"] = numbers("start", flags["start"]), worker.scratch("start.npy")
            np.save(flags["start"], start)
        arguments = [f"--{name.replace('_', '-')}={_text(value)}" for name, value in flags.items()]
        answer = worker.solve(["--json", *arguments, "--", os.fsdecode(model)])
    message = answer.messages.replace(f"{saved}: ", "").replace("taut: ", "").partition("\nRun '")[0].strip()
    result = _result(answer.report, shape) if answer.report and answer.code in (0, 3, 4) else None
    if answer.interrupted:
        raise Interrupted(result)
    if result is None:
        raise Error(message)
    for line in message.splitlines():
        warnings.warn(line.removeprefix("warning: "), stacklevel=3)
    return result


def numbers(name: str, value: Any) -> Any:
    """Return the value as an array, unless that would lose something."""
    array = np.asarray(value)
    if array.dtype.hasobject or (isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value)):
        raise Error(f"{name} must be a plain array of numbers; inf forbids a label")
    return array


def _text(value: Any) -> str:
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _solution(report: dict[str, Any], shape: tuple[int, ...]) -> dict[str, Any]:
    def array(name: str) -> Labels | None:
        return None if report.get(name) is None else np.array(report[name], dtype=np.int64).reshape(shape)

    return {
        "labels": array("labels"),
        "energy": math.inf if report["energy"] is None else report["energy"],
        "objective": report["objective"],
        "assignment": report.get("assignment"),
        "spins": array("spins"),
    }


def _result(report: dict[str, Any], shape: tuple[int, ...]) -> Result:
    infeasible = report["status"] == "infeasible"
    listed = report.get("solutions")
    return Result(
        **_solution(report, shape),
        **{name: report[name] for name in ("status", "seconds", "iterations", "stopped_by", "method", "evidence")},
        bound=report["bound"] if report["bound"] is not None else math.inf if infeasible else -math.inf,
        gap=report["gap"] if report["gap"] is not None else 0 if infeasible else math.inf,
        solutions=None if listed is None else [Solution(**_solution(solution, shape)) for solution in listed],
    )
