"""Keeps processes of the command for reuse. internal/cli/worker.go describes their protocol."""

import atexit
import contextlib
import io
import json
import os
import shutil
import subprocess
import tempfile
import time
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

COMMAND = Path(__file__).parent / "bin" / "taut"
# After a longer solve a process may hold much memory, and starting another costs next to nothing.
QUICK_SECONDS = 0.05


@dataclass(frozen=True)
class Answer:
    code: int
    messages: str
    report: dict[str, Any] | None
    interrupted: bool


class Worker:
    """A process that solves one model at a time, with a scratch ``folder``."""

    def __init__(self) -> None:
        # It stops when its stdin ends. In a session of its own, it gets no Ctrl-C but that.
        self._process = subprocess.Popen(
            [COMMAND, "worker", "--", os.path.abspath(tempfile.gettempdir())],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        pipes: Any = self._process
        self.requests, self._answers = pipes.stdin, io.BufferedReader(pipes.stdout)
        _all.add(self)
        line = self._answers.readline()
        try:
            self.folder = Path(os.fsdecode(bytes.fromhex(line.decode() or "none")))
        except ValueError:
            self._fail(line)

    def solve(self, arguments: list[str]) -> Answer:
        try:
            here = os.getcwd()
        except FileNotFoundError:
            here = os.fspath(self.folder)
        if any("\0" in argument for argument in arguments):
            raise ValueError("embedded null byte")
        request, interrupted = os.fsencode("\0".join([here, *arguments])), False
        self.requests.write(b"%d\n%s" % (len(request), request))
        try:
            self._answers.peek()  # takes nothing, so an interrupt loses nothing
        except KeyboardInterrupt:
            interrupted = True
            self.requests.close()
        head = self._answers.readline()
        if not head.startswith(b"["):
            self._fail(head)
        code, messages = json.loads(head)
        return Answer(code, messages, json.loads(self._answers.readline().strip() or "null"), interrupted)

    def _fail(self, said: bytes) -> NoReturn:
        self.requests.close()
        with self._answers:
            message = (said + self._answers.read()).decode(errors="replace").strip()
        raise RuntimeError(f"taut ended with the code {self._process.wait()}: {message}")

    def is_ready(self) -> bool:
        return not self.requests.closed and self._process.poll() is None and self.folder.is_dir()

    def close(self) -> None:
        with self._process, self._answers:
            self._process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


_idle: list[Worker] = []
_inherited: list[Worker] = []  # never collected, which would warn of a running process
_all: weakref.WeakSet[Worker] = weakref.WeakSet()


def _take() -> Worker:
    while True:
        try:
            worker = _idle.pop()
        except IndexError:
            return Worker()
        if worker.is_ready():
            return worker
        worker.close()


@contextlib.contextmanager
def borrow() -> Iterator[Worker]:
    """Lend a worker to one thread."""
    worker, started, keep = _take(), time.monotonic(), False
    try:
        yield worker
        keep = time.monotonic() - started < QUICK_SECONDS and not worker.requests.closed
    finally:
        if keep:
            _idle.append(worker)
        else:
            worker.close()


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def _disown() -> None:
    """A forked child must neither use its parent's workers, nor keep their stdin open."""
    for worker in _all:
        worker.requests.close()
        _inherited.append(worker)
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
