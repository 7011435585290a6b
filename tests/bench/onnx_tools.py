"""Times ONNX's tools on a program, and prints JSON: onnx_tools.py ARCHIVE MODEL.onnx. An absent model is made."""

from __future__ import annotations

import contextlib
import json
import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy
import onnx
import onnxruntime
import torch
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference


def convert(archive: str, path: Path) -> None:
    """The weights go in a file apart, so that no tool is timed for reading them. The optimiser would take minutes."""
    logging.disable(logging.WARNING)  # one for each weight without values
    program = torch.export.load(archive)
    for name, weight in program.state_dict.items():
        program.state_dict[name] = torch.nn.Parameter(torch.rand(weight.shape, dtype=weight.dtype))
    path.parent.mkdir(exist_ok=True)
    with contextlib.redirect_stdout(sys.stderr):
        torch.onnx.export(program, (), path, optimize=False, external_data=True)


def constant(name: str, values: object, dtype: str = "int64") -> onnx.NodeProto:
    return onnx.helper.make_node("Constant", [], [name], value=onnx.numpy_helper.from_array(numpy.array(values, dtype)))


def respelt(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """Symbolic shape inference fails on a Constant that is written as numbers, and ignores the bounds of a Shape."""
    given = {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}
    name = node.output[0]
    if node.op_type == "Constant" and "value" not in given:
        ((kind, values),) = given.items()
        return [constant(name, values, "int64" if "int" in kind else "float32")]
    if node.op_type != "Shape" or not given:
        return [node]
    whole, start, end = (f"{name}_{part}" for part in ("whole", "start", "end"))
    return [
        onnx.helper.make_node("Shape", node.input, [whole]),
        constant(start, [given.get("start", 0)]),
        constant(end, [given.get("end", 2**63 - 1)]),
        onnx.helper.make_node("Slice", [whole, start, end], [name]),
    ]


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
    model = onnx.load(path, load_external_data=False)
    title = f"ONNX {onnx.__version__}, onnxruntime {onnxruntime.__version__}, {len(model.graph.node):,} nodes"
    nodes = [each for node in model.graph.node for each in respelt(node)]
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)
    steps = {
        "onnx.checker": best(lambda: onnx.checker.check_model(path), 5),
        "onnx.checker, full_check": best(lambda: onnx.checker.check_model(path, full_check=True), 5),
        "symbolic_shape_infer": best(lambda: SymbolicShapeInference.infer_shapes(model, auto_merge=True), 1),
    }
    print(json.dumps({"title": title, "steps": steps}))


main(sys.argv[1], Path(sys.argv[2]))
