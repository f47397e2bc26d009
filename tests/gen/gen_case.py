"""What the tests of ferry-gen share. CTest names the programs in the environment."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = f"-I{ROOT / 'include'}"
STRICT = ["-std=c11", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"]


def bodies(text: str) -> dict[str, str]:
    """The body of each description, on one line and without comments."""
    code = " ".join(re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL).split())
    found = re.findall(r"FERRY_DESCRIBE\((\w+), self\) \{(.*?)\}(?= FERRY_DESCRIBE| [#t]|$)", code)
    return {name: body.strip() for name, body in found}


class GenCase(unittest.TestCase):
    """Each test works in an empty folder that has a space in its name."""

    maxDiff = None

    def setUp(self) -> None:
        temporary = tempfile.TemporaryDirectory(prefix="ferry gen ")
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def call(self, *command: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def gen(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        return self.call(os.environ["FERRY_GEN"], *arguments, status=status)

    def compile(self, header: str, *flags: str, status: int = 0) -> str:
        self.write("user.c", f'#include "{header}"\n')
        command = [os.environ["CC"], "-fsyntax-only", *STRICT, INCLUDE, *flags, "user.c"]
        return self.call(*command, status=status).stderr

    def omissions(self, header: str, *flags: str, status: int = 1) -> list[str]:
        """What --check lists, each as "Type self->member"."""
        errors = self.gen("--check", header, "--", INCLUDE, *flags, status=status).stderr
        found = re.findall(r"no statement of (\w+) mentions '(.*?)'", errors)
        return [f"{name} {path}" for name, path in found]
