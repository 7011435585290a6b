"""How a loaded module is called: its arguments made flat and checked, and its results nested."""

from __future__ import annotations

import collections
from typing import Any

import torch
from torch.utils import _pytree as pytree

from ._errors import refusal

_MAPPINGS = (dict, collections.OrderedDict, collections.defaultdict)


def children_of(spec: Any) -> list[Any]:
    return list(spec.children() if hasattr(spec, "children") else spec.children_specs)


def read_spec(text: str) -> Any:
    """The library has refused a spec for which PyTorch would import a module."""
    try:
        return pytree.treespec_loads(text)
    except (KeyError, NotImplementedError, TypeError, ValueError, AssertionError) as error:
        help = "import the module that registers the type with pytree before loading"
        raise refusal(f"the call structure cannot be read in this process: {error}", help) from error


class Tree:
    """A part of the arguments. A leaf has the `index` of its input; `keys` name the parts of a mapping or a record."""

    def __init__(self, spec: Any, label: str, labels: list[str]) -> None:
        self.kind, self.context, self.label, self.index = spec.type, spec.context, label, len(labels)
        children = children_of(spec)
        self.keys = self._keys(len(children))
        if self.kind is None:
            labels.append(label)
        self.parts = [Tree(child, f"{label}[{key!r}]", labels) for key, child in zip(self.keys, children, strict=True)]

    def _keys(self, count: int) -> list[Any]:
        keys = getattr(self.context, "_fields", self.context)
        if self.kind is collections.defaultdict:
            keys = keys[1]
        elif self.kind not in _MAPPINGS and isinstance(keys, list) and keys and isinstance(keys[0], list):
            keys = keys[0]  # of a dataclass
        return list(keys if isinstance(keys, (list, tuple)) and len(keys) == count else range(count))

    def _split(self, value: Any) -> Any:
        """None if it has another structure."""
        if self.kind in _MAPPINGS:
            fits = isinstance(value, dict) and len(value) == len(self.keys) and all(key in value for key in self.keys)
            return [value[key] for key in self.keys] if fits else None
        if self.kind in (tuple, list):
            return value if isinstance(value, (tuple, list)) else None
        if pytree._get_node_type(value) is not self.kind and type(value) is not self.kind:
            return None
        parts, context = pytree.SUPPORTED_NODES[self.kind].flatten_fn(value)
        return parts if context == self.context else None

    def flatten(self, value: Any, leaves: list[Any]) -> None:
        if self.kind is None:
            leaves.append(value)
            return
        values = self._split(value)
        if values is None or len(values) != len(self.parts):
            wanted = f"a {self.kind.__name__} with the parts {self.keys}"
            raise ValueError(f"expected {self.label} to be {wanted}, as it was in the export")
        for part, item in zip(self.parts, values):
            part.flatten(item, leaves)


class Parameters:
    """Any argument may be passed by name. A keyword of the export may be passed only so, as its place is unknown."""

    def __init__(self, in_spec: str, names: list[str] | None) -> None:
        positional, keywords = children_of(read_spec(in_spec))
        self.positional_count = len(specs := children_of(positional))
        names = (names or [])[: len(specs)]
        names += [f"arg_{index}" for index in range(len(names), len(specs))]
        self.labels: list[str] = []
        named = [*zip(names, specs), *zip(keywords.context, children_of(keywords), strict=True)]
        self.trees = [Tree(spec, name, self.labels) for name, spec in named]

    def flatten(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        names = [tree.label for tree in self.trees[len(args) :]]
        if len(args) > self.positional_count or len(kwargs) != len(names) or not all(map(kwargs.__contains__, names)):
            wanted = [tree.label for tree in self.trees]
            wanted[self.positional_count : self.positional_count] = ["*"] * (len(wanted) > self.positional_count)
            raise ValueError(
                f"expected the arguments ({', '.join(wanted)}), and got {len(args)} by position and {list(kwargs)}"
            )
        leaves: list[Any] = []
        for tree, value in zip(self.trees, (*args, *map(kwargs.get, names))):
            tree.flatten(value, leaves)
        return leaves


def _is_same_constant(value: Any, wanted: Any) -> bool:
    """2 is not 2.0, and 0.0 is not -0.0, since results may differ."""
    if isinstance(wanted, float):
        return isinstance(value, float) and value.hex() == wanted.hex()
    return isinstance(value, type(wanted)) and isinstance(value, bool) == isinstance(wanted, bool) and value == wanted


class InputCheck:
    """Ranks, fixed sizes, ranges, equal dims and constants. The steps assert all else."""

    def __init__(self, labels: list[str], inputs: list[dict[str, Any]], ranges: dict[str, list[int]]) -> None:
        self._inputs, self._ranges = list(zip(labels, inputs, strict=True)), ranges

    def _fault(self, size: int, wanted: int | str, seen: dict[str, int]) -> str | None:
        if not isinstance(wanted, str):
            return None if size == wanted else str(wanted)
        if seen.setdefault(wanted, size) != size:
            return f"{seen[wanted]}, as {wanted} is in an earlier place"
        least, most = self._ranges.get(wanted, (size, size))
        return f"at least {least}" if size < least else f"at most {most}" if size > most else None

    def __call__(self, values: list[Any]) -> None:
        seen: dict[str, int] = {}
        for (label, wanted), value in zip(self._inputs, values):
            if (sizes := wanted.get("sizes")) is not None:
                if not isinstance(value, torch.Tensor) or value.ndim != len(sizes):
                    got = f"one of {value.ndim}" if isinstance(value, torch.Tensor) else f"a {type(value).__name__}"
                    raise ValueError(f"expected {label} to be a tensor of {len(sizes)} axes, and got {got}")
                for axis, size in enumerate(value.shape):
                    if fault := self._fault(size, sizes[axis], seen):
                        raise RuntimeError(f"expected {label}.size({axis}) to be {fault}, and got {size}")
            elif "size" in wanted:
                is_integer = isinstance(value, (int, torch.SymInt))
                if fault := self._fault(value, wanted["size"], seen) if is_integer else "an integer":
                    raise RuntimeError(f"expected {label} to be {fault}, and got {value!r}")
            elif "value" in wanted and not _is_same_constant(value, wanted["value"]):
                raise RuntimeError(f"expected {label} to be {wanted['value']!r}, as in the export, and got {value!r}")
