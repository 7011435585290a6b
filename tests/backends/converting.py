"""What the tests against ONNX and AOTInductor share."""

import logging
import sys
import warnings
from pathlib import Path

import torch
import torch.nn.functional as F

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))

from support import FxportTest  # noqa: E402


def module(forward, **parts):
    made = type("Model", (torch.nn.Module,), {"forward": forward})()
    for name, part in parts.items():
        setattr(made, name, part)
    return made.eval()


def half_of_a_size():
    """A model, its example and its dims. The graph holds for a length of 28 or 29 alone."""
    model = module(lambda self, x: F.interpolate(x, size=int(x.shape[2] / 2), mode="linear"))
    return model, (torch.randn(1, 3, 28),), ({2: torch.export.Dim.AUTO},)


class BackendTest(FxportTest):
    def setUp(self):
        super().setUp()
        logging.disable(logging.CRITICAL)
        warnings.simplefilter("ignore")
        torch.manual_seed(0)

    def saved(self, model, example, dims):
        torch.export.save(torch.export.export(model, example, dynamic_shapes=dims), self.folder / "theirs.pt2")
        return self.folder / "theirs.pt2"

    def text_of(self, model, example, dims):
        return self.write("model.txt", str(torch.export.export(model, example, dynamic_shapes=dims)))

    def exported(self, source):
        self.fxport("export", source, "--assume-complete", "-o", "ours.pt2")
        return self.folder / "ours.pt2"

    def verdict(self, path, backend):
        """With the codes of the errors."""
        found = self.report(path, "--backend", backend)
        errors = [each["code"] for each in found["diagnostics"] if each["severity"] == "error"]
        return found["backends"][0]["verdict"], errors
