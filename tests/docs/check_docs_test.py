"""check_docs_test.py COMPILER: the checker of the manual accepts good pages and no bad ones."""

from __future__ import annotations

import sys
import tempfile
import unittest
from pathlib import Path

import check_docs

COMMAND = [sys.argv.pop(1), f"-I{Path(__file__).resolve().parents[2] / 'include'}"]
SOURCE = "void f(void) {\n    int a;\n    int b;\n    int c;\n}\n"

GOOD_PAGES = [
    "# A `heading`, here\n[a](#a-heading-here) [b](a.c) [c](https://example.org/x)\n",
    "`table[i](gone)`\n```text\n[a](gone)\n```\n",
    "```c\nferry_copy *copy;\n```\n",
    "<!-- from: a.c -->\n```c\nint a;\nint b;\n```\n",
    "- item\n\n  <!-- from: a.c -->\n\n  ```c\n  int c;\n  }\n  ```\n",
]
BAD_PAGES = {
    "[a](gone.md)\n": "leads to no file",
    "[a]: gone.md\n": "leads to no file",
    "```sh\n# gone\n```\n[a](README.md#gone)\n": "leads to no heading",
    "text\n```c\nferry_nothing *copy;\n```\n": "README.md:3: the block does not compile",
    "```c++\nint a;\n```\n": "tag the block",
    "<!-- from: a.c -->\n```c\nint a;\nint c;\n```\n": "no excerpt",
    "<!-- from: a.c -->\n```c\nnt a;\n```\n": "no excerpt",
    "<!-- from: gone.c -->\n```c\nint a;\n```\n": "there is no file",
    "<!-- from: README.md -->\n```c\nint a;\n```\n": "is not compiled",
}


def problems_of(page: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "a.c").write_text(SOURCE)
        (root / "README.md").write_text(page)
        return "\n".join(
            [*check_docs.text_problems(root), *check_docs.snippet_problems(root, "c", COMMAND)]
        )


class CheckerTest(unittest.TestCase):
    def test_good_pages_pass(self) -> None:
        for page in GOOD_PAGES:
            with self.subTest(page):
                self.assertEqual(problems_of(page), "")

    def test_bad_pages_fail(self) -> None:
        for page, message in BAD_PAGES.items():
            with self.subTest(page):
                self.assertIn(message, problems_of(page))


if __name__ == "__main__":
    unittest.main()
