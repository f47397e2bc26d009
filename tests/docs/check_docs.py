"""Checks the manual against the repository.

check_docs.py ROOT
    Every relative link leads to a file, and to a heading if it names one. Every fenced block after
    a line `<!-- from: path -->` is a contiguous excerpt of that file, indentation aside.
check_docs.py ROOT LANGUAGE COMPILER [FLAG ...]
    Every other block tagged LANGUAGE (c, cpp or cuda) compiles alone after <ferry/ferry.h>.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

SKIPPED = 77
SUFFIXES = {"c": ".c", "cpp": ".cpp", "cuda": ".cu"}
# A block with one of these tags would escape the compiler.
UNCHECKED_TAGS = {"C", "h", "c++", "cxx", "cc", "cu", "CUDA"}

FENCE = re.compile(
    r"(?:<!-- from: (?P<origin>\S+) -->\s*\n)?"
    r"^ *(?P<fence>```+|~~~+) *(?P<language>\S*)[^\n]*\n(?P<code>.*?)^ *(?P=fence) *$",
    re.MULTILINE | re.DOTALL,
)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)", re.MULTILINE)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    origin: str | None
    code: str


def pages(root: Path) -> list[Path]:
    return sorted([*root.glob("*.md"), *root.glob("docs/*.md")])


def blocks(page: Path) -> Iterator[Block]:
    text = page.read_text(encoding="utf-8")
    for match in FENCE.finditer(text):
        line = text.count("\n", 0, match.start("code")) + 1
        yield Block(page, line, match["language"], match["origin"], match["code"])


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ +(.*?) *$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def link_problems(page: Path) -> Iterator[str]:
    for match in LINK.finditer(re.sub(r"`[^`]*`", "", prose(page))):
        link = match[1] or match[2]
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"{page}: the link {link} leads to no file"
        elif anchor and target.suffix == ".md" and anchor not in anchors(target):
            yield f"{page}: the link {link} leads to no heading"


def unindented(text: str) -> str:
    return "\n" + "".join(line.strip() + "\n" for line in text.splitlines())


def block_problem(root: Path, block: Block) -> str | None:
    if block.language in UNCHECKED_TAGS:
        return f"tag the block c, cpp or cuda, not {block.language}"
    if block.origin is None:
        return None
    source = root / block.origin
    if not source.is_file():
        return f"there is no file {block.origin}"
    if block.language in SUFFIXES and source.suffix not in {".h", *SUFFIXES.values()}:
        return f"{block.origin} is not compiled"
    if unindented(block.code) not in unindented(source.read_text(encoding="utf-8")):
        return f"the block is no excerpt of {block.origin}"
    return None


def text_problems(root: Path) -> Iterator[str]:
    for page in pages(root):
        yield from link_problems(page)
        for block in blocks(page):
            if problem := block_problem(root, block):
                yield f"{page}:{block.line}: {problem}"


def compiler_problem(block: Block, command: list[str]) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "snippet" + SUFFIXES[block.language])
        head = f'#include <ferry/ferry.h>\n#line {block.line} "{block.page.name}"\n'
        source.write_text(head + block.code, encoding="utf-8")
        result = subprocess.run(
            [*command, "-c", source.name], cwd=folder, capture_output=True, text=True, check=False
        )
    if result.returncode == 0:
        return None
    return f"{block.page}:{block.line}: the block does not compile\n{result.stderr}"


def snippet_problems(root: Path, language: str, command: list[str]) -> Iterator[str]:
    for page in pages(root):
        for block in blocks(page):
            stands_alone = block.language == language and block.origin is None
            if stands_alone and (problem := compiler_problem(block, command)):
                yield problem


def lacks_mpi(problem: str) -> bool:
    return re.search(r"(?<!/)mpi\.h(: No such file|' file not found)", problem) is not None


def main(root: Path, arguments: list[str]) -> int:
    if not pages(root):
        print(f"no pages under {root}")
        return 1
    if arguments:
        problems = list(snippet_problems(root, arguments[0], arguments[1:]))
    else:
        problems = list(text_problems(root))
    print("\n".join(problems))
    if not problems:
        return 0
    return SKIPPED if all(map(lacks_mpi, problems)) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
