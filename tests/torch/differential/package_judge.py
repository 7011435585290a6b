"""Sends the program of a seed through the Python package, in this process, and holds the result against eager."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import torch
from package import fxport

from .export_judge import ExportTrial, difference
from .program import Program, evaluate
from .release import message_of, run_module

RELEASE = ".".join(torch.__version__.split(".")[:2])


def as_module(program: Program) -> tuple[torch.nn.Module, tuple[Any, ...], Any]:
    """With its example inputs, and their dynamic axes."""
    users = [node for node in program.inputs() if node.kind == "user_input"]

    class Model(torch.nn.Module):
        def forward(self, *inputs: torch.Tensor) -> tuple[Any, ...]:
            values = {node.name: getattr(self, node.name) for node in program.inputs() if node not in users}
            values |= {node.name: value for node, value in zip(users, inputs)}
            for node in program.calls():
                values[node.name] = evaluate(node, lambda operand: values[operand.name])
            return tuple(values[node.name] for node in program.outputs)

    model = Model()
    torch.manual_seed(0)
    tensors = {node: program.input_tensor(node, program.example) for node in program.inputs()}
    for node, tensor in tensors.items():
        if node.kind == "parameter":
            model.register_parameter(node.name, torch.nn.Parameter(tensor, requires_grad=False))
        elif node.kind == "buffer":
            model.register_buffer(node.name, tensor)
    auto = None if program.static else getattr(torch.export.Dim, "AUTO", None)
    axes = tuple({axis: auto for axis, size in enumerate(node.args) if isinstance(size, str)} for node in users)
    return model, tuple(tensors[node] for node in users), (axes,) if auto and users else None


class PackageTrial(ExportTrial):
    def through_the_command(self) -> Iterator[str]:
        done = self.export(f"torch-{RELEASE}")
        if done.returncode:
            return
        module = fxport.load_module(io.BytesIO(done.stdout))
        self.counts["archives of the command, in load_module"] += 1
        for point, wanted in zip(self.points, self.wanted):
            got = run_module(module, self.program, point)
            if not (wrong := difference(got, wanted)):
                self.counts["calls that give the numbers of eager"] += 1
            elif isinstance(got, str) and self.rejects(point):
                self.counts["calls that raise at sizes which `shapes --dim` rejects"] += 1
            else:
                yield f"load_module of the command's archive, at {point}: {wrong}"

    def through_save(self) -> Iterator[str]:
        model, examples, axes = as_module(self.program)
        try:
            ep = torch.export.export(model, examples, dynamic_shapes=axes, strict=False)
            own = ep.module()
        except Exception:
            self.counts["programs that torch.export.export refuses"] += 1
            return
        try:
            fxport.save(ep, archive := io.BytesIO())
        except fxport.Error as error:
            if {found.code for found in error.diagnostics} != {"unserializable"}:
                raise
            self.counts["programs that save refuses as unserializable"] += 1
            return
        module = fxport.load_module(archive)
        self.counts["programs saved, and in load_module"] += 1
        for point, wanted in zip(self.points, self.wanted):
            got = run_module(module, self.program, point)
            if not (wrong := difference(got, wanted)):
                self.counts["calls that give the numbers of eager"] += 1
            elif isinstance(got, str) and point != self.program.example and got.startswith("RuntimeError: expected "):
                self.counts["calls that a guard of the export stops"] += 1
            elif difference(run_module(own, self.program, point), wanted):
                self.counts["calls where the live program differs from eager too"] += 1
            else:
                yield f"save and load_module, at {point}: {wrong}"

    def faults(self, _: object) -> Iterator[str]:
        self.counts["programs"] += 1
        for route in (self.through_the_command, self.through_save) if self.points else ():
            try:
                yield from route()
            except fxport.Error as error:
                yield f"{route.__name__}: {message_of(error)}"
