"""Times ONNX's tools on a program, and prints JSON: onnx_tools.py ARCHIVE MODEL.onnx. An absent model is made."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import onnx
import onnxruntime
import torch
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference


def convert(archive: str, path: Path) -> None:
    """The weights go in a file apart, so that no tool is timed for reading them."""
    program = torch.export.load(archive)
    for name, weight in program.state_dict.items():
        program.state_dict[name] = torch.nn.Parameter(torch.rand(weight.shape, dtype=weight.dtype))
    path.parent.mkdir(exist_ok=True)
    with contextlib.redirect_stdout(sys.stderr):
        torch.onnx.export(program, (), path, external_data=True)


def best(step: Callable[[], object], runs: int) -> tuple[float, float]:
    """Wall time and CPU time."""
    times = []
    for _ in range(runs):
        wall, cpu = time.perf_counter(), time.process_time()
        step()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return min(wall for wall, _ in times), min(cpu for _, cpu in times)


def main(archive: str, path: Path) -> None:
    if not path.exists():
        convert(archive, path)

    def graph() -> onnx.ModelProto:
        return onnx.load(path, load_external_data=False)

    steps = {
        "onnx.checker": best(lambda: onnx.checker.check_model(path), 5),
        "onnx.checker, full_check": best(lambda: onnx.checker.check_model(path, full_check=True), 5),
        "symbolic_shape_infer": best(lambda: SymbolicShapeInference.infer_shapes(graph(), auto_merge=True), 1),
    }
    title = f"ONNX {onnx.__version__}, onnxruntime {onnxruntime.__version__}, {len(graph().graph.node):,} nodes"
    print(json.dumps({"title": title, "steps": steps}))


main(sys.argv[1], Path(sys.argv[2]))
