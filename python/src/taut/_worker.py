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
from typing import Any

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

    def __init__(self, shared: bool) -> None:
        temporary = os.path.abspath(tempfile.gettempdir())
        # It stops when its stdin ends. In a session of its own, it gets no Ctrl-C but that.
        self._process = subprocess.Popen(
            [COMMAND, "worker", "--", temporary],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=temporary if shared else None,
            start_new_session=True,
        )
        pipes: Any = self._process
        self.requests, self._answers = pipes.stdin, io.BufferedReader(pipes.stdout)
        _all.add(self)
        self.folder = Path(os.fsdecode(bytes.fromhex(self._read().decode())))

    def scratch(self, name: str) -> Path:
        """Return a path with no file at it. Writing over one makes some file systems wait for the disk."""
        path = self.folder / name
        path.unlink(missing_ok=True)
        return path

    def solve(self, arguments: list[str]) -> Answer:
        if any("\0" in argument for argument in arguments):
            raise ValueError("embedded null byte")
        request, interrupted = os.fsencode("\0".join(arguments)), False
        self.requests.write(b"%d\n%s" % (len(request), request))
        try:
            self._answers.peek()  # takes nothing, so an interrupt loses nothing
        except KeyboardInterrupt:
            interrupted = True
            self.requests.close()
        code, messages = json.loads(self._read())
        return Answer(code, messages, json.loads(self._read() or "null"), interrupted)

    def _read(self) -> bytes:
        line = self._answers.readline()
        if not line.endswith(b"\n"):
            raise RuntimeError(f"taut ended with the code {self._process.wait()}")
        return line.strip()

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
            return Worker(shared=True)
        if worker.is_ready():
            return worker
        worker.close()


@contextlib.contextmanager
def borrow(shared: bool) -> Iterator[Worker]:
    """Lend a worker to one thread. A shared one has an old working folder and umask, so it is not for users' files."""
    worker, started, keep = _take() if shared else Worker(shared=False), time.monotonic(), False
    try:
        yield worker
        keep = shared and time.monotonic() - started < QUICK_SECONDS and not worker.requests.closed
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
