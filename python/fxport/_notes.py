"""A live program's call structure and metadata, as the notes of lib/graph/note_keys.h."""

from __future__ import annotations

import functools
import json
from typing import Any

import torch
from torch.utils import _pytree as pytree

from ._call import children_of
from ._errors import refusal
from ._types import quoted

_SIZE_ARGUMENTS = {"SymIntArgument": "as_sym_int", "SymFloatArgument": "as_sym_float", "SymBoolArgument": "as_sym_bool"}
_LITERALS = {bool: "as_bool", int: "as_int", float: "as_float", str: "as_string"}


def _json(value: Any, what: str) -> str:
    try:
        return json.dumps(value, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise refusal(f"{what} cannot be written as JSON: {error}") from error


def _dotted(named: Any) -> str:
    if isinstance(named, str):
        return named
    return f"{named.__module__.replace('torch._ops', 'torch.ops')}.{named.__name__}"


def _argument(spec: Any) -> dict[str, Any]:
    kind = type(spec).__name__
    if kind == "TensorArgument":
        return {"as_tensor": {"name": spec.name}}
    if kind in _SIZE_ARGUMENTS:
        return {_SIZE_ARGUMENTS[kind]: {"as_name": spec.name}}
    if kind == "CustomObjArgument":
        return {"as_custom_obj": {"name": spec.name, "class_fqn": spec.class_fqn}}
    if kind == "ConstantArgument" and spec.value is None:
        return {"as_none": True}
    if kind == "ConstantArgument" and type(spec.value) in _LITERALS:
        return {_LITERALS[type(spec.value)]: spec.value}
    raise refusal(f"a module's call signature holds {spec}, which an archive cannot")


class _Trees:
    """Writes pytree specs, and collects the fields of the named tuples in them."""

    def __init__(self) -> None:
        self.fields: dict[str, dict[str, Any]] = {}

    def _visit(self, spec: Any) -> None:
        if spec.type is None:
            return
        is_named = isinstance(spec.context, type) and hasattr(spec.context, "_fields")
        kind = spec.context if is_named else spec.type
        name = getattr(pytree.SUPPORTED_SERIALIZED_TYPES.get(kind), "serialized_type_name", None)
        if name is None or name == pytree.NO_SERIALIZED_TYPE_NAME_FOUND:
            register = "_register_namedtuple" if is_named else "register_pytree_node"
            raise refusal(
                f"the program takes or returns a {_dotted(kind)}, which has no name that a loader could find it by",
                f"use a tuple in its place, or pass serialized_type_name to torch.utils._pytree.{register}",
            )
        if is_named:
            self.fields[name] = {"field_names": kind._fields}
        for child in children_of(spec):
            self._visit(child)

    def text(self, spec: Any) -> str:
        self._visit(spec)
        try:
            return str(pytree.treespec_dumps(spec, 1))
        except (TypeError, NotImplementedError) as error:
            raise refusal(f"the call structure cannot be written: {error}") from error

    def call(self, entry: Any) -> Any:
        if not (signature := entry.signature):
            return entry.fqn
        written = {
            "inputs": [*map(_argument, signature.inputs)],
            "outputs": [*map(_argument, signature.outputs)],
            "in_spec": self.text(signature.in_spec),
            "out_spec": self.text(signature.out_spec),
            "forward_arg_names": getattr(signature, "forward_arg_names", None) or None,
        }
        return {"fqn": entry.fqn, "signature": written}


def program_notes(ep: torch.export.ExportedProgram, guards_code: list[str]) -> dict[str, str]:
    trees, root = _Trees(), ep.module_call_graph[0].signature
    notes = {"in_spec": trees.text(root.in_spec), "out_spec": trees.text(root.out_spec)}
    custom = ep.graph_module.meta.get("custom")
    values = {
        "forward_arg_names": getattr(root, "forward_arg_names", None),
        "module_calls": [trees.call(entry) for entry in ep.module_call_graph[1:]],
        "namedtuple_fields": trees.fields,
        "module_metadata": custom and {"custom": _json(custom, "the graph's custom metadata")},
        "guards_code": guards_code,
    }
    notes |= {key: _json(value, key) for key, value in values.items() if value}
    notes["verifiers"] = ",".join(verifier.dialect for verifier in getattr(ep, "verifiers", None) or [ep.verifier])
    notes["torch_version"] = str(torch.__version__)
    return notes


class NodeNotes:
    """For one graph. A long note that an earlier node has is written as that node's name."""

    def __init__(self) -> None:
        self._traces: dict[str, str] = {}
        self._stacks: dict[str, str] = {}
        self._module = functools.cache(lambda item: f"{item[0]},{item[1][0]},{_dotted(item[1][1])}")

    def of(self, meta: dict[str, Any], name: str) -> list[str]:
        notes = []
        if trace := meta.get("stack_trace"):
            notes.append(f"stack_trace: {self._traces.get(trace) or quoted(trace)}")
            self._traces[trace] = name
        if modules := meta.get("nn_module_stack"):
            stack = ";".join(map(self._module, modules.items()))
            notes.append(f"nn_module_stack: {self._stacks.get(stack) or quoted(stack)}")
            self._stacks[stack] = name
        if sources := meta.get("source_fn_stack"):
            notes.append(f"source_fn_stack: {quoted(';'.join(f'{key},{_dotted(of)}' for key, of in sources))}")
        if function := meta.get("torch_fn"):
            notes.append(f"torch_fn: {quoted(';'.join(function))}")
        if custom := meta.get("custom"):
            notes.append(f"custom: {quoted(_json(custom, f'the custom metadata of {name}'))}")
        if (origins := meta.get("from_node")) and hasattr(origins[0], "to_dict"):
            notes.append(f"from_node: {quoted(_json([one.to_dict() for one in origins], 'from_node'))}")
        return notes
