"""ferry-gen on the headers of real libraries, against the descriptions in examples/libraries.

With FERRY_TEST_LONG=1, each pointer's statements are removed in a run of their own.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from gen_case import ROOT, GenCase

STATEMENT = re.compile(r"FERRY_(?!FOR|MEMBER|FAIL)(\w+)\((?:(\w+), *)?(self->[^,)]+)([^;]*)\);")
INCLUDES = re.compile(r"^#include <(.*)>\n", re.MULTILINE)


@dataclass
class Statement:
    pointer: str  # "svm_model self->SV[]"
    meaning: str  # "ARRAY self->l"
    start: int
    end: int


def statements(code: str) -> list[Statement]:
    found = []
    for match in STATEMENT.finditer(code):
        before = code[: match.start()]
        owner = re.findall(r"FERRY_DESCRIBE\((\w+)", before)[-1]
        kind, target, path, rest = match.groups(default="")
        path = re.sub(r"\[\w+\]", "[]", path)
        rest = re.sub(r"\(int64_t\)", "", rest).replace("classes", "self->nr_class").lstrip(", ")
        # A vector's room is what an array's count would be.
        if kind == "VECTOR":
            kind, rest = "ARRAY", rest.split(", ")[-1]
        found.append(Statement(f"{owner} {path}", f"{kind} {target}{rest}", *match.span()))
    return found


class LibraryCase(GenCase):
    name: str
    variable: str
    usage = ""

    def flags(self) -> list[str]:
        return ["-isystem", os.environ[self.variable]]

    def hand_kept(self) -> tuple[list[str], str]:
        """The headers that the example includes, and its code with its own macros expanded."""
        text = (ROOT / f"examples/libraries/{self.name}_ferry.h").read_text(encoding="utf-8")
        self.write("bare.c", INCLUDES.sub("", text) + self.usage)
        return INCLUDES.findall(text), self.call(os.environ["CC"], "-E", "-P", "bare.c").stdout

    def check_removals(self) -> None:
        example = ROOT / f"examples/libraries/{self.name}_ferry.h"
        self.write("whole.h", f'#include "{example}"\n{self.usage}')
        self.omissions("whole.h", *self.flags(), status=0)

        # Descriptions are checked one by one, so a run can remove a pointer from each.
        headers, code = self.hand_kept()
        every = statements(code)
        pointers = list(dict.fromkeys(statement.pointer for statement in every))
        self.assertGreater(len(pointers), 0)
        while pointers:
            batch = list({pointer.split()[0]: pointer for pointer in pointers}.values())
            batch = batch[:1] if os.environ.get("FERRY_TEST_LONG") else batch
            pointers = [pointer for pointer in pointers if pointer not in batch]
            rest = code
            for statement in reversed(every):
                if statement.pointer in batch:
                    rest = f"{rest[: statement.start]};{rest[statement.end :]}"
            self.write("less.h", "".join(f"#include <{name}>\n" for name in headers) + rest)
            found = [path.replace("[].", "->") for path in self.omissions("less.h", *self.flags())]
            self.assertCountEqual(found, batch)

    def score(self, roots: list[str], renamed: dict[str, str] | None = None) -> list[str]:
        """Gives the pointers whose suggestion is none of the example's statements for them."""
        headers, code = self.hand_kept()
        paths = [f"{os.environ[self.variable]}/{name}" for name in headers if "ferry" not in name]
        arguments = [*paths, *(f"--root={root}" for root in roots), "--", *self.flags()]
        output = self.gen(*arguments).stdout
        suggested = statements(output)
        self.assertEqual(output.count("UNCONFIRMED "), len(suggested))
        self.write("confirmed.h", output.replace("UNCONFIRMED ", ""))
        self.omissions("confirmed.h", "-DUNKNOWN_COUNT=0", *self.flags(), status=0)

        right: dict[str, set[str]] = {}
        for statement in statements(code):
            pointer = statement.pointer
            for old, new in (renamed or {}).items():
                pointer = pointer.replace(old, new)
            right.setdefault(pointer, set()).add(statement.meaning)
        wrong = [each.pointer for each in suggested if each.meaning not in right[each.pointer]]
        print(f"{self.name}: {len(suggested) - len(wrong)} of {len(suggested)} suggestions match")
        self.suggested = {each.pointer: each.meaning for each in suggested}
        return [pointer.replace(" self->", ".") for pointer in wrong]


class CJson(LibraryCase):
    name = "cjson"
    variable = "CJSON_INCLUDE_DIR"

    def test_removals(self) -> None:
        self.check_removals()

    def test_suggestions(self) -> None:
        self.assertEqual(self.score(["cJSON"]), [])


class LibSvm(LibraryCase):
    name = "libsvm"
    variable = "SVM_INCLUDE_DIR"

    def test_removals(self) -> None:
        self.check_removals()

    def test_suggestions(self) -> None:
        wrong = self.score(
            ["svm_model", "svm_problem"], {"svm_model self->param.": "svm_parameter self->"}
        )
        ends_at_marker = ["svm_problem.x[]", "svm_model.SV[]"]
        computed = [f"svm_model.{name}" for name in ("sv_coef", "rho", "probA", "probB")]
        left_on_host = ["svm_parameter.weight", "svm_parameter.weight_label"]
        self.assertCountEqual(wrong, ends_at_marker + computed + left_on_host)
        for name in "weight", "weight_label":
            self.assertEqual(self.suggested[f"svm_parameter self->{name}"], "ARRAY self->nr_weight")


class CXSparse(LibraryCase):
    name = "cxsparse"
    variable = "CXSPARSE_INCLUDE_DIR"

    def test_removals(self) -> None:
        self.check_removals()

    def test_suggestions(self) -> None:
        wrong = self.score(
            ["cs_di", "cs_dis", "cs_din"], {"cs_di_factored self->symbolic->": "cs_dis self->"}
        )
        # Another struct holds all of these lengths.
        symbolic = [f"cs_dis.{name}" for name in ("pinv", "q", "parent", "cp", "leftmost")]
        self.assertCountEqual(wrong, [*symbolic, "cs_din.pinv", "cs_din.B"])


class LibXml2(LibraryCase):
    name = "libxml2"
    variable = "XML2_INCLUDE_DIR"

    def test_removals(self) -> None:
        self.check_removals()

    def test_suggestions(self) -> None:
        wrong = self.score(["xmlDoc", "xmlElement", "xmlEntity"])
        # The target of a link has the type that its tag says, whatever the pointer's type.
        nodes = [
            "xmlNode",
            "xmlAttr",
            "xmlDoc",
            "xmlDtd",
            "xmlElement",
            "xmlAttribute",
            "xmlEntity",
        ]
        links = ["children", "last", "parent", "next", "prev"]
        tagged = [f"{node}.{link}" for node in nodes for link in links]
        self.assertCountEqual(wrong, [*tagged, "xmlNode.properties"])


class UtHash(LibraryCase):
    name = "uthash"
    variable = "UTHASH_INCLUDE_DIR"
    usage = """
        typedef struct Word { int key; UT_hash_handle hh; } Word;
        FERRY_DESCRIBE(Word, self) { UTHASH_FERRY_HANDLE(Word, self, hh); }
    """

    def test_removals(self) -> None:
        self.check_removals()
