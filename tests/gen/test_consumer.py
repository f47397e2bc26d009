"""From ferry_generate to a round trip, in a project that uses an installed ferry."""

from __future__ import annotations

import os
import shutil

from gen_case import ROOT, GenCase

CMAKE = os.environ["CMAKE"]


class Consumer(GenCase):
    def build(self) -> str:
        return self.call(CMAKE, "--build", "out").stdout

    def test_round_trip_and_reruns(self) -> None:
        prefix = self.folder / "prefix"
        for part in "library", "gen":
            self.call(CMAKE, "--install", os.environ["BINARY"], "--component", part,
                      "--prefix", str(prefix))  # fmt: skip
        shutil.copytree(ROOT / "tests/gen/consumer", self.folder / "project")
        mesh = self.read("project/mesh.h").replace("    FILE *log", '#include "more.h"\nFILE *log')
        self.write("project/mesh.h", mesh)
        self.write("project/more.h", "")
        self.call(CMAKE, "-S", "project", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertIn("Generating mesh_ferry.h", self.build())
        self.call(CMAKE, "-E", "env", "FERRY_BACKEND=sim", "out/round_trip")
        self.assertNotIn("Generating mesh_ferry.h", self.build())

        self.write("project/more.h", "char *added FERRY_AS_STRING;\n")
        self.assertIn("round_trip.c", self.build())
        self.assertIn("FERRY_STRING(self->added);", self.read("out/mesh_ferry.h"))
