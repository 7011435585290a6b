"""An archive's weights as tensors over its memory, in a tree of modules."""

from __future__ import annotations

from typing import Any

import torch

from ._errors import refusal
from ._program import Memory, address
from ._source import torch_constant

# Of the widest element. PyTorch 2.4 and 2.6 do not align their entries.
ALIGNMENT = 16
_RESERVED = frozenset(dir(torch.nn.Module())) | {"_fxport"}


class Tensors:
    """Weights that are one tensor give one object, and views of one storage share it."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._start = memory, address(memory) or 0
        self._storages: dict[tuple[Any, ...], Any] = {}
        self._made: dict[str, torch.Tensor] = {}

    def _storage(self, position: int, size: int, device: str) -> Any:
        key = (position, size, device)
        if key not in self._storages:
            data = torch.frombuffer(self._memory, dtype=torch.uint8, count=size, offset=position)
            is_aligned = (self._start + position) % ALIGNMENT == 0
            self._storages[key] = data.to(device, copy=not is_aligned).untyped_storage()
        return self._storages[key]

    def _tensor(self, weight: dict[str, Any]) -> torch.Tensor:
        dtype, device = torch_constant(weight["dtype"], torch.dtype), weight["device"]
        if not weight.get("bytes") or device == "meta":
            device = "meta" if all(weight["sizes"]) else device
            return torch.empty_strided(weight["sizes"], weight["strides"], dtype=dtype, device=device)
        storage = self._storage(weight["position"], weight["bytes"], device)
        tensor = torch.empty(0, dtype=dtype, device=device)
        return tensor.set_(storage, weight["offset"], weight["sizes"], weight["strides"])

    def get(self, weight: dict[str, Any]) -> torch.Tensor:
        key = f"{weight['tensor']} {weight['kind'] == 'parameter'} {weight['requires_grad']} {weight['device']}"
        if key not in self._made:
            try:
                tensor = self._tensor(weight)
            except (AssertionError, RuntimeError) as error:
                message = f"'{weight['name']}' cannot be put on {weight['device']}: {error}"
                raise refusal(message, 'pass device="cpu"') from error
            learns = weight["requires_grad"] and (tensor.is_floating_point() or tensor.is_complex())
            is_parameter = weight["kind"] == "parameter"
            self._made[key] = torch.nn.Parameter(tensor, learns) if is_parameter else tensor.requires_grad_(learns)
        return self._made[key]


class ModuleTree:
    """Weights are found anew for each call, so that to(), load_state_dict() and assignment take effect."""

    def __init__(self) -> None:
        self._numbers = {"": 0}
        self._children: list[tuple[int, str]] = []
        self._places: dict[str, tuple[int, str]] = {}

    def _place(self, modules: list[torch.nn.Module], path: str) -> tuple[int, str]:
        above, _, name = path.rpartition(".")
        if above not in self._numbers:
            parent, child = self._place(modules, above)
            modules[parent]._modules[child] = torch.nn.Module()
            self._children.append((parent, child))
            self._numbers[above] = len(modules)
            modules.append(modules[parent]._modules[child])
        if not name or name in _RESERVED or path in self._places or path in self._numbers:
            raise refusal(f"a module cannot have a weight or a part named '{path}'")
        return self._numbers[above], name

    def fill(self, root: torch.nn.Module, weights: list[dict[str, Any]], tensors: Tensors) -> None:
        modules = [root]
        for weight in weights:
            number, name = self._places[weight["name"]] = self._place(modules, weight["name"])
            module, kind = modules[number], weight["kind"]
            holder = (
                module._parameters if kind == "parameter" else vars(module) if kind == "constant" else module._buffers
            )
            holder[name] = tensors.get(weight)
            if kind == "transient_buffer":
                module._non_persistent_buffers_set.add(name)

    def find(self, root: torch.nn.Module, names: list[str]) -> list[Any]:
        modules = [root]
        for parent, child in self._children:
            modules.append(modules[parent]._modules[child])
        return [getattr(modules[number], name) for number, name in map(self._places.__getitem__, names)]
