"""render.py DOT PICTURE SCENE: Graphviz draws the pictures in silence, and text stays text."""

from __future__ import annotations

import os
import subprocess
import sys
from xml.etree import ElementTree

EXPECTED = {
    "every_kind_of_statement": ["Medley", "rows[i]", "1 tail, 11 bytes", "dashed: shared"],
    "a_long_list_is_one_table": ["Node", "next"],
    "an_empty_copy": [],
    "awkward_text": [
        r'Pair<"&\G\x0a>',
        "b[i < '\"' ? i & 3 : 0]",
        '""a" <b>{c|d}</b> ]]>"',
        r'"&amp; &#65; & \N \n \"',
        '""',
        r'"line\x0abreak\x09\x7f"',
        r'"\xff\xc0\x80\xed\xa0\x80\xef\xbf\xbf\xe2\x82"',
        '"Grüße, 日本"',
        '"x' + "ä" * 13 + '..."',
        r'"\xf4\x90\x80\x80\xc2\x85"',
        '"0123456789012345678901234567890"',
    ],
}


def check(dot: str, command: list[str], expected: list[str]) -> bool:
    source = subprocess.check_output(command, env={**os.environ, "FERRY_BACKEND": "sim"})
    drawn = subprocess.run([dot, "-Tsvg"], input=source, capture_output=True, check=False)
    if drawn.returncode != 0 or b"Warning:" in drawn.stderr or b"Error:" in drawn.stderr:
        print(command, drawn.stderr.decode(errors="replace"))
        return False
    elements = ElementTree.fromstring(drawn.stdout).findall(".//{*}text")
    texts = [(element.text or "").strip() for element in elements]
    missing = [text for text in expected if text not in texts]
    if missing:
        print(command, "lacks", missing, "among", texts)
    return not missing


def main() -> int:
    dot, picture, scene = sys.argv[1:]
    results = [check(dot, [picture, case], expected) for case, expected in EXPECTED.items()]
    results.append(check(dot, [scene], ["Scene", '"frosted glass"']))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
