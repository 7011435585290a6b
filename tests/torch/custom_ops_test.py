"""An archive with torchvision's operators loads and runs in PyTorch. Stand-ins with the same schemas take the
place of torchvision's kernels where it is not installed."""

import importlib.util
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parents[2]
FXPORT = os.environ.get("FXPORT", str(ROOT / "build/fxport"))
EXAMPLE = ROOT / "testdata/custom_ops"

if importlib.util.find_spec("torchvision"):
    importlib.import_module("torchvision")
else:
    LIBRARY = torch.library.Library("torchvision", "DEF")
    LIBRARY.define("nms(Tensor dets, Tensor scores, float iou_threshold) -> Tensor")
    LIBRARY.define(
        "roi_align(Tensor input, Tensor rois, float spatial_scale, SymInt pooled_height, SymInt pooled_width,"
        " int sampling_ratio, bool aligned) -> Tensor"
    )
    LIBRARY.impl("nms", lambda dets, scores, threshold: (scores > threshold).nonzero()[:, 0], "CPU")
    LIBRARY.impl(
        "roi_align",
        lambda x, rois, scale, height, width, ratio, aligned: x[:, :, :height, :width] * rois.sum(1).view(-1, 1, 1, 1),
        "CPU",
    )


def detector_head(features, boxes, scores):
    rois = torch.nn.functional.pad(boxes[torch.ops.torchvision.nms(boxes, scores, 0.5)], [1, 0])
    return torch.ops.torchvision.roi_align(features, rois, 0.25, 7, 7, 2, True)


class CustomOperatorTest(unittest.TestCase):
    def test_the_archive_runs(self):
        with tempfile.TemporaryDirectory() as scratch:
            archive = Path(scratch) / "head.pt2"
            command = [FXPORT, "export", EXAMPLE / "detector_head.fx", "--ops", EXAMPLE / "torchvision.yaml"]
            subprocess.run([*command, "-o", archive], check=True)
            head = torch.export.load(archive).module()
        torch.manual_seed(0)
        for proposals in (1, 6, 50):
            corners = torch.rand(proposals, 2) * 60
            inputs = torch.rand(1, 8, 32, 32), torch.cat([corners, corners + 40], 1), torch.rand(proposals)
            (pooled,) = torch.utils._pytree.tree_leaves(head(*inputs))
            torch.testing.assert_close(pooled, detector_head(*inputs), rtol=0, atol=0)


if __name__ == "__main__":
    unittest.main()
