"""A process of one PyTorch release, which loads archives and runs programs on request."""

from __future__ import annotations

import functools
import gc
import importlib
import io
import logging
import os
import pickle
import subprocess
import sys
import typing
import warnings
from pathlib import Path
from typing import Any, Union

import torch
from torch.utils._pytree import tree_leaves

from .program import Point, Program

# The outputs and then every input after the call, by name; or the message of a failure.
Outcome = Union[dict[str, Any], str]


class Crashed(Exception):
    pass


def snapshot(program: Program, outputs: list[Any], inputs: dict[str, torch.Tensor]) -> Outcome:
    named = {f"output {i} ({node.name})": value for i, (node, value) in enumerate(zip(program.outputs, outputs))}
    named |= {f"{node.kind} {node.name}": inputs[node.name] for node in program.inputs()}
    copies = {name: v.detach().resolve_conj().clone() if torch.is_tensor(v) else v for name, v in named.items()}
    return copies | {"number of outputs": len(outputs)}


def run_eagerly(program: Program, point: Point) -> Outcome:
    torch.manual_seed(0)
    run = program.run(point)
    if run.failed_at:
        return f"{run.failed_at.target}: {run.error}"
    return snapshot(program, [run.values[node.name] for node in program.outputs], run.values)


def message_of(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:300]}"


def run_module(module: torch.nn.Module, program: Program, point: Point) -> Outcome:
    inputs = {node.name: program.input_tensor(node, point) for node in program.inputs()}
    weights = [node.name for node in program.inputs() if node.kind != "user_input"]
    loaded = {name: getattr(module, name) for name in weights if hasattr(module, name)}  # 2.4 drops unused ones
    for name, value in loaded.items():  # each call starts from the values in the archive
        copy = value.detach().clone()
        setattr(
            module,
            name,
            torch.nn.Parameter(copy, value.requires_grad) if isinstance(value, torch.nn.Parameter) else copy,
        )
    torch.manual_seed(0)
    try:
        outputs = tree_leaves(module(*(value for name, value in inputs.items() if name not in weights)))
        return snapshot(program, outputs, inputs | {name: getattr(module, name) for name in loaded})
    except Exception as error:
        return message_of(error)
    finally:
        for name, value in loaded.items():
            setattr(module, name, value)


def loaded_from(archive: bytes) -> torch.export.ExportedProgram:
    try:
        return torch.export.load(io.BytesIO(archive))
    except RuntimeError as error:
        if "check the warnings above" in str(error):  # from 2.10, the cause is only logged
            importlib.import_module("torch.export.pt2_archive._package").load_pt2(io.BytesIO(archive))
        raise


def fixed_dim(loaded: torch.export.ExportedProgram, program: Program, point: Point) -> str | None:
    """The module may still run at other sizes, but a compiler would take the loaded size for a constant."""
    if 0 in point.values():  # the loader takes dims to be positive when it solves an assertion
        return None
    shapes = {node.name: node.meta["val"].shape for node in loaded.graph.nodes if node.op == "placeholder"}
    for node in program.inputs():
        for size, real in zip(shapes.get(node.name, ()), program.input_tensor(node, point).shape):
            if isinstance(size, torch.SymInt) and size.node.expr.is_number and size.node.expr != real:
                return f"the loader fixed a size of {node.name} to {size}"
    return None


def answer(program: Program, points: list[Point], archive: bytes | None) -> list[Outcome] | str:
    if archive is None:
        return [run_eagerly(program, point) for point in points]
    try:
        loaded = loaded_from(archive)
        module = loaded.module()
    except Exception as error:
        return message_of(error)
    return [fixed_dim(loaded, program, point) or run_module(module, program, point) for point in points]


def prepare_torch() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    # Fills the memory that resize_ adds. The public function would import the compiler.
    torch._C._set_deterministic_algorithms(True, warn_only=True)


def serve() -> None:
    prepare_torch()
    # The loader asks for the annotations of a schema class again for each object that it reads.
    typing.get_type_hints = functools.partial(cached_hints, typing.get_type_hints, {})
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    gc.disable()
    for served in range(sys.maxsize):
        try:
            request = pickle.load(sys.stdin.buffer)
        except EOFError:
            os._exit(0)
        pickle.dump(answer(*request), replies)
        replies.flush()
        if served % 50 == 0:
            gc.collect()
            gc.freeze()  # or every collection would walk all of PyTorch


def cached_hints(find: Any, known: dict[Any, Any], owner: Any, *args: Any, **kwargs: Any) -> Any:
    if not getattr(owner, "__module__", "").endswith("serde.schema"):
        return find(owner, *args, **kwargs)
    if owner not in known:
        known[owner] = find(owner, *args, **kwargs)
    return known[owner]


class Release:
    """The other end of `serve`. The process starts when it is first needed, and again after a crash."""

    def __init__(self, python: str) -> None:
        self.python = python
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, program: Program, points: list[Point], archive: bytes | None = None) -> Any:
        """The outcome at each point, of the archive or else of the program itself; or why the archive does not load."""
        self.process = self.process or subprocess.Popen(
            [self.python, "-m", __name__],
            cwd=Path(__file__).parent.parent,
            env=os.environ | {"SYMPY_CACHE_SIZE": "100000", "PYTHONHASHSEED": "0", "TORCH_CPP_LOG_LEVEL": "ERROR"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump((program, points, archive), self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError) as error:
            status, self.process = self.process.wait(), None
            raise Crashed(f"exit {status}") from error


if __name__ == "__main__":
    serve()
