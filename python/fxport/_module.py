"""A torch.nn.Module from the steps that the library gives (docs/library.md)."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Callable
from typing import Any

import torch
from torch.utils import _pytree as pytree

from ._call import InputCheck, Parameters, read_spec
from ._errors import refusal, warn
from ._guard_code import read_guard
from ._load import LOST_GUARDS_WARNING, concerns_loading, opened
from ._native import EXPORT_KEEP_UNSAFE, library
from ._operators import running_target
from ._program import Memory, collection_paused, encoded, mapped, read_source
from ._source import Compiler, literal
from ._weights import ModuleTree, Tensors


class _Runner:
    """All of a loaded module but its weights. It never changes, so copies of the module share it."""

    def __init__(self, steps: dict[str, Any]) -> None:
        inputs, compiler = steps["inputs"], Compiler()
        users = [one for one in inputs if one["kind"] == "user_input"]
        self.tree = ModuleTree()
        self._parameters = Parameters(steps["in_spec"], steps["argument_names"])
        wanted = [one | {"value": literal(one["value"])} if "value" in one else one for one in users]
        self._checks: list[Callable[[list[Any]], None]] = [
            InputCheck(self._parameters.labels, wanted, steps["ranges"]),
            *(read_guard(code, self._parameters) for code in steps["guard_code"]),
        ]
        self._out_spec = read_spec(steps["out_spec"])
        self._run = compiler.function(steps["graph"])
        self.modes = compiler.modes

        # A call gathers the user's inputs, then the weights, then one token.
        self._weights = [one["target"] for one in inputs if "target" in one]
        places = {("user_input", one["name"]): index for index, one in enumerate(users)}
        places |= {("weight", name): len(users) + index for index, name in enumerate(self._weights)}
        keys = [("weight", one["target"]) if "target" in one else (one["kind"], one["name"]) for one in inputs]
        self._order = [places.get(key, -1) for key in keys]
        self._tokens = [torch.empty(0)] if -1 in self._order else []
        self._returned: list[int] = []
        self._writes: list[tuple[int, int, bool]] = []
        for index, output in enumerate(steps["outputs"]):
            kind = output["kind"]
            if kind in ("user_output", "loss_output"):
                self._returned.append(index)
            elif kind.endswith("_mutation"):
                place = places["user_input" if kind == "user_input_mutation" else "weight", output["target"]]
                self._writes.append((index, place, kind == "parameter_mutation"))
            elif kind != "token":
                raise refusal(f"load_module has no place for the output of kind {kind}", "use fxport.load")

    def __deepcopy__(self, _: object) -> _Runner:
        return self

    def __call__(self, module: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        values = self._parameters.flatten(args, kwargs)
        for check in self._checks:
            check(values)
        values += self.tree.find(module, self._weights) + self._tokens
        results = self._run(*map(values.__getitem__, self._order))
        if self._writes:
            results = self._write_back(values, results)
        leaves = [results[index] for index in self._returned]
        return leaves[0] if self._out_spec.type is None else pytree.tree_unflatten(leaves, self._out_spec)

    def _write_back(self, values: list[Any], results: tuple[Any, ...]) -> list[Any]:
        """Where the program also returns the new value, the model returned the tensor that it wrote to."""
        written = {}
        for index, place, is_parameter in self._writes:
            with torch.set_grad_enabled(torch.is_grad_enabled() and not is_parameter):
                written[id(results[index])] = values[place].copy_(results[index])
        return [written.get(id(result), result) for result in results]


class LoadedModule(torch.nn.Module):
    def __init__(self, steps: dict[str, Any], memory: Memory) -> None:
        super().__init__()
        self._fxport = _Runner(steps)
        self._fxport.tree.fill(self, steps["weights"], Tensors(memory))
        self.training = True in self._fxport.modes

    def forward(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._fxport(self, args, kwargs)

    def train(self, mode: bool = True) -> LoadedModule:
        if mode != self.training and self._fxport.modes:
            raise NotImplementedError(
                f"the graph's dropout or normalisation is fixed in {'training' if self.training else 'eval'} mode"
            )
        self.training = mode
        return self


@collection_paused()
def load_module(f: Any, device: Any, graph: str | int | None) -> torch.nn.Module:
    name, memory = read_source(f)
    with opened(name, memory, graph) as program:
        if device is not None:
            program.call(library.fxp_program_move_to, encoded(str(torch.device(device))))
        steps = json.loads(program.read(library.fxp_program_write_steps, running_target().encode()))
        if any(weight.get("bytes") and "position" not in weight for weight in steps["weights"]):
            # Values that are compressed or conjugated lie plain in fxport's own layout.
            with tempfile.TemporaryFile() as plain:
                program.call(library.fxp_program_strip)
                program.write(plain, library.fxp_program_export, b"fxport", EXPORT_KEEP_UNSAFE)
                plain.flush()
                memory = mapped(plain)
            with opened(name, memory) as copy:
                steps = json.loads(copy.read(library.fxp_program_write_steps, running_target().encode()))
        module = LoadedModule(steps, memory)
        program.warn(concerns_loading)
        if library.fxp_program_lacks_guards(program.handle):
            warn(LOST_GUARDS_WARNING)
    return module
