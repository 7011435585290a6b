"""What the tests share that load fxport's archives in the running release of PyTorch."""

import io
import logging
import sys
import warnings
from pathlib import Path

import torch

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from short_form import graph, subgraph  # noqa: E402
from support import TESTDATA, FxportTest  # noqa: E402

__all__ = ["RELEASE", "TARGET", "TESTDATA", "LoadingTest", "graph", "subgraph"]

RELEASE = int(torch.__version__.split(".")[1])
TARGET = f"torch-2.{RELEASE}"


class LoadingTest(FxportTest):
    def setUp(self):
        super().setUp()
        warnings.simplefilter("ignore")
        logging.disable(logging.CRITICAL)

    def load(self, source, *flags):
        """Exports text or a file, and loads the archive, which fxport must itself find sound."""
        path = source if isinstance(source, Path) else self.write("in.fx", source)
        self.fxport("export", path, "--target", TARGET, "-o", "out.pt2", *flags)
        operators = flags[:2] if flags[:1] == ("--ops",) else ()
        verdict = self.report("out.pt2", "--target", TARGET, *operators)
        self.assertTrue(verdict["ok"] and verdict["targets"][0]["loads"], verdict)
        return torch.export.load(self.folder / "out.pt2")

    def assert_refused(self, text):
        self.assertIn("unserializable", self.fxport("check", "-", "--target", TARGET, stdin=text, status=1).err)

    def saved(self, program, **options):
        torch.export.save(program, self.folder / "torch.pt2", **options)
        return self.folder / "torch.pt2"

    @staticmethod
    def decomposed_and_reloaded(program):
        file = io.BytesIO()
        torch.export.save(program.run_decompositions(), file)
        file.seek(0)
        return torch.export.load(file)
