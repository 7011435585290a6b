"""Puts many calls in one graph, with PyTorch's results as annotations, and asks fxport about each."""

import collections
import json
import os
import subprocess
from pathlib import Path

import torch
import torch.ao.quantization.fx._decomposed  # registers quantized_decomposed
from kernel_calls import DTYPES, Operand, overload
from torch._subclasses.fake_tensor import FakeTensorMode

FXPORT = os.environ.get("FXPORT", str(Path(__file__).resolve().parents[2] / "build/fxport"))
ABBREVIATIONS = {dtype: name for name, dtype in DTYPES.items()} | {torch.uint64: "u64", torch.complex32: "c32"}


def harmless_values(operand, device):
    """Invertible matrices, indices of 0 and pivots of 1, so that a call fails only for its types."""
    dtype = DTYPES[operand.dtype]
    if device != "real":
        return torch.empty(operand.shape, dtype=dtype, device=device)
    if len(operand.shape) < 2 or not (dtype.is_floating_point or dtype.is_complex):
        return torch.full(operand.shape, int(operand.dtype != "i64"), dtype=dtype)
    noise = torch.rand(operand.shape, generator=torch.Generator().manual_seed(0))
    return (torch.eye(*operand.shape[-2:]) / 2 + noise / 100).to(dtype)


def result_types(call, device="real"):
    """Each result as "f32[2, 3]" or None, in a list if there are several. Call it in a fake mode for a device."""
    filled = call.map_operands(lambda operand: harmless_values(operand, device))
    result = overload(call.op)(*filled.args, **filled.kwargs)

    def text(value):
        return f"{ABBREVIATIONS[value.dtype]}{list(value.shape)}" if isinstance(value, torch.Tensor) else None

    return [text(value) for value in result] if isinstance(result, tuple | list) else text(result)


def fake_results(calls, device):
    """None where PyTorch cannot run the call on fake tensors."""
    results = []
    for each in calls:
        with FakeTensorMode():
            try:
                results.append(result_types(each, device))
            except Exception:
                results.append(None)
    return results


def describe(call):
    shown = call.map_operands(lambda operand: f"{operand.dtype}{operand.shape}")
    return f"{call.op} {shown.args} {shown.kwargs or ''}".replace("'", "")


def statements(calls, results, inputs):
    """Python-form lines, where call N is `callN`. Adds each operand's name and type to `inputs`."""

    def spell(value):
        if isinstance(value, Operand):
            inputs.append((f"x{len(inputs)}", value))
            return inputs[-1][0]
        return f"[{', '.join(map(spell, value))}]" if isinstance(value, list) else repr(value)

    for number, (call, result) in enumerate(zip(calls, results)):
        arguments = [*map(spell, call.args), *(f"{key} = {spell(value)}" for key, value in call.kwargs.items())]
        claim = f': "{result}"' if isinstance(result, str) else ""
        yield f"call{number}{claim} = torch.ops.{overload(call.op)}({', '.join(arguments)})"
        for index, item in enumerate(result if isinstance(result, list) else []):
            if item:
                yield f'call{number}_{index}: "{item}" = call{number}[{index}]'


def module_text(calls, results, device, autocast):
    inputs = []
    body = [*statements(calls, results, inputs), "return ()"]

    def declared(name, operand):
        strides = list(torch.empty(operand.shape, device="meta").stride())
        return f'{name}: "{operand.dtype}{operand.shape}{f"{strides}{device}" if device else ""}"'

    header = f"def forward(self, {', '.join(declared(*each) for each in inputs)}):"
    function = [header, *(f"    {line}" for line in body)]
    if autocast:
        block = ", ".join([repr(device.partition(":")[0]), str(autocast), "True", "False", "submod_1"])
        function = [
            header,
            "    submod_1 = self.submod_1",
            f"    block = torch.ops.higher_order.wrap_with_autocast({block}, {', '.join(dict(inputs))})",
            "    return ()",
            "",
            "class submod_1(torch.nn.Module):",
            *(f"    {line}" for line in function),
        ]
    return "\n".join(["class GraphModule(torch.nn.Module):", *(f"    {line}" for line in function), ""])


def diagnostics(calls, results, device="cpu", autocast=None, at_once=500):
    """fxport's diagnostics for each call. A result of None is not annotated; a device of None is not stated."""
    found = collections.defaultdict(list)
    for start in range(0, len(calls), at_once):
        text = module_text(calls[start : start + at_once], results[start : start + at_once], device, autocast)
        command = [FXPORT, "check", "-", "--target", "fxport", "--format", "json"]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        for diagnostic in json.loads(done.stdout)["diagnostics"]:
            assert (diagnostic.get("node") or "").startswith("call"), diagnostic
            found[start + int(diagnostic["node"].removeprefix("call").partition("_")[0])].append(diagnostic)
    return [found[number] for number in range(len(calls))]
