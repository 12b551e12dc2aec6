"""Builds the static command into the package. GOOS and GOARCH choose another platform."""

import os
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent.parent
# The command needs no C library, so one Linux wheel serves all distributions.
PLATFORMS = {
    "linux/amd64": "manylinux2014_x86_64",
    "linux/arm64": "manylinux2014_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def go(*arguments: str) -> str:
    return subprocess.check_output(["go", *arguments], cwd=ROOT, env={**os.environ, "CGO_ENABLED": "0"}, text=True)


class BuildWithCommand(build_py):
    def run(self) -> None:
        super().run()
        package = Path("src" if self.editable_mode else self.build_lib, "taut").resolve()
        for stale in package.glob("bin/*"):
            stale.unlink()
        go("build", "-trimpath", "-ldflags=-s", "-o", f"{package / 'bin'}{os.sep}", "./cmd/taut")


setup(
    cmdclass={"build_py": BuildWithCommand},
    options={"bdist_wheel": {"plat_name": PLATFORMS["/".join(go("env", "GOOS", "GOARCH").split())]}},
)
