"""Walks a live program once, and writes it in node form with its spec and notes (docs/text-forms.md)."""

from __future__ import annotations

from typing import Any

import torch
from torch.fx import Node

from ._contents import tie_key
from ._errors import refusal
from ._guards import Guards, stride_readers
from ._notes import NodeNotes, program_notes
from ._operators import name_of
from ._types import SYMBOLIC, TypeWriter, dtype_text, quoted, within_64_bits

_INPUT_KINDS = {"CONSTANT_TENSOR": "constant", "CUSTOM_OBJ": "custom_object"}


def _name(text: str) -> str:
    return text if text.isascii() and text.isidentifier() else quoted(text)


def _is_captured_index(call: Node) -> bool:
    """A score_mod indexes a captured tensor through two objects, which the reader does without."""
    return str(call.target) == "flat_apply" and any(str(arg).endswith(".ModIndex") for arg in call.args)


class NodeForm:
    """`text` is the program, and `operators` names what it calls."""

    def __init__(self, ep: torch.export.ExportedProgram) -> None:
        if not isinstance(ep, torch.export.ExportedProgram):
            raise TypeError(f"expected an ExportedProgram, not {type(ep).__name__}")
        self._types = TypeWriter()
        self._targets: dict[Any, str] = {}
        self._names: dict[Node, str] = {}
        self._graphs: list[str] = []
        self._notes: list[str] = []
        self._classes = {
            spec.arg.name: spec.arg.class_fqn
            for spec in ep.graph_signature.input_specs
            if hasattr(spec.arg, "class_fqn")
        }
        inputs = [node for node in ep.graph.nodes if node.op == "placeholder"]
        for node in inputs:
            self._types.declare(node.meta.get("val"))
        self._strides = stride_readers(ep, inputs, self._types)
        spec = self._inputs(ep, inputs) + self._outputs(ep)
        if self._types.strides_unknown:
            spec.append("strides_unknown: true")
        self._graph(ep.graph_module, "")
        guards = Guards(ep, self._types)
        spec += ["notes:", *(f"  {key}: {quoted(text)}" for key, text in program_notes(ep, guards.code).items())]
        self.text = "\n".join(["---", *guards.lines, *spec, "---", *self._graphs, *self._notes])
        self.operators = list(self._targets.values())

    def _inputs(self, ep: torch.export.ExportedProgram, nodes: list[Node]) -> list[str]:
        lines, first_targets = [], dict[Any, str]()
        weights = {**ep.constants, **ep.state_dict}
        for node, spec in zip(nodes, ep.graph_signature.input_specs, strict=True):
            kind = spec.kind.name
            if type(spec.arg).__name__ == "ConstantArgument":
                fields = [f"literal: {quoted(self._argument(spec.arg.value))}"]
            elif node.name in self._classes:
                fields = ["type: Opaque"]
            else:
                fields = [f"type: {quoted(self._types.text(node.meta.get('val')) or 'None')}"]
            if kind != "USER_INPUT":
                fields.append(f"kind: {_INPUT_KINDS.get(kind, kind.lower())}")
            if spec.target is not None and kind != "USER_INPUT":
                fields.append(f"target: {quoted(spec.target)}")
                first = first_targets.setdefault(tie_key(weights.get(spec.target)) or node, spec.target)
                if first != spec.target:
                    fields.append(f"tied_to: {quoted(first)}")
            if kind == "BUFFER" and not spec.persistent:
                fields.append("persistent: false")
            lines.append(f"  {quoted(node.name)}: {{{', '.join(fields)}}}")
        return ["inputs:", *lines] if lines else []

    def _outputs(self, ep: torch.export.ExportedProgram) -> list[str]:
        specs = ep.graph_signature.output_specs
        if all(spec.kind.name == "USER_OUTPUT" for spec in specs):
            return []
        targets = [f", target: {quoted(spec.target)}" if spec.target else "" for spec in specs]
        return ["outputs:", *(f"  - {{kind: {s.kind.name.lower()}{target}}}" for s, target in zip(specs, targets))]

    def _target(self, target: Any) -> str:
        if target not in self._targets:
            self._targets[target] = name_of(target)
        return self._targets[target]

    def _items(self, items: Any) -> str:
        names = self._names
        return ", ".join([names[item] if type(item) is Node else self._argument(item) for item in items])

    def _argument(self, value: Any) -> str:
        if value is None or type(value) in (int, bool, float):
            return repr(value)
        if isinstance(value, list):
            return f"[{self._items(value)}]"
        if isinstance(value, tuple):
            return f"({self._items(value)}{',' * (len(value) == 1)})"
        if isinstance(value, Node):
            return self._names[value]
        if isinstance(value, str):
            return quoted(value)
        if isinstance(value, torch.dtype):
            dtype_text(value)
            return str(value)
        if isinstance(value, torch.device):
            return f"device({quoted(str(value))})"
        if isinstance(value, (torch.layout, torch.memory_format)):
            return f"{type(value).__name__}({quoted(str(value).removeprefix('torch.'))})"
        if isinstance(value, dict):
            return self._argument(list(value.items()))
        if isinstance(value, complex):
            return f"complex({float(value.real)!r}, {float(value.imag)!r})"
        if isinstance(value, (int, float)):  # an enum, or NumPy's
            return repr(int(value) if isinstance(value, int) else float(value))
        if isinstance(value, SYMBOLIC) and not value.node.expr.free_symbols:
            return repr(value.node.pytype(value.node.expr))
        if isinstance(value, torch._ops.OperatorBase):
            return f"operator({quoted(self._target(value))})"
        raise refusal(f"an archive cannot hold the argument {value!r}, of type {type(value).__name__}")

    def _call(self, node: Node, notes: list[str]) -> str:
        target, args, kwargs = self._target(node.target), node.args, node.kwargs
        if target in ("operator.le", "operator.ge"):
            args = [arg if isinstance(arg, bool) else within_64_bits(arg) for arg in args]
        text = f"args = ({self._items(args)}{',' * (len(args) == 1)})"
        if kwargs:
            text += f", kwargs = {{{', '.join(f'{_name(k)}: {self._argument(v)}' for k, v in kwargs.items())}}}"
        if target.startswith("higher_order."):
            if keys := [str(key) for key, value in (*enumerate(args), *kwargs.items()) if isinstance(value, dict)]:
                notes.append(f'"fxport.dictionaries": {quoted(",".join(keys))}')
        return f"call_function[target={target if target.isascii() else quoted(target)}]({text})"

    def _attribute(self, module: torch.nn.Module, node: Node, subgraphs: dict[str, Any]) -> str:
        found = getattr(module, node.target, None)
        if isinstance(found, torch.fx.GraphModule):
            subgraphs[node.target] = found
        elif not node.users or not all(map(_is_captured_index, node.users)):
            message = f"the graph reads '{node.target}', a {type(found).__name__}, which is neither input nor subgraph"
            raise refusal(message, node=node.name)
        return f"get_attr[target={_name(node.target)}]"

    def _read_strides(self, graph: torch.fx.Graph) -> list[str]:
        lines, taken = [], {node.name for node in graph.nodes}
        for node, axis in self._strides:
            name = f"{node.name}_stride_{axis}"
            while name in taken:
                name += "_"
            claim = self._types.text(node.meta["val"].stride()[axis])
            call = f"call_function[target=aten.sym_stride.int](args = ({self._names[node]}, {axis}))"
            lines.append(f"    %{_name(name)} : {claim} = {call}")
        self._strides = []
        return lines

    def _graph(self, module: torch.fx.GraphModule, path: str) -> None:
        lines, note_lines, subgraphs = [f"graph{path}():"], [f"notes{path}():"], dict[str, Any]()
        node_notes = NodeNotes()
        for node in module.graph.nodes:
            op, meta = node.op, node.meta
            if self._strides and op != "placeholder":
                lines += self._read_strides(module.graph)
            if op == "output":
                lines.append(f"    return {self._argument(node.args[0])}")
                continue
            name = self._names[node] = f"%{_name(node.name)}"
            value, notes = meta.get("val"), node_notes.of(meta, name)
            has_type = "val" in meta
            if op == "call_function":
                operation = self._call(node, notes)
                has_type = has_type or not getattr(getattr(node.target, "_schema", None), "returns", True)
            elif op == "placeholder":
                operation, has_type = "placeholder", bool(path) and value is not None
                if class_name := getattr(value, "class_fqn", None) or (not path and self._classes.get(node.name)):
                    notes.append(f'"fxport.class": {quoted(class_name)}')
            elif op == "get_attr":
                operation, has_type = self._attribute(module, node, subgraphs), False
            else:
                raise refusal(f"an exported graph has no {op}", node=node.name)
            layout = value.layout if isinstance(value, torch.Tensor) else None
            if layout and layout is not torch.strided:
                notes.append(f'"fxport.layout": {quoted(str(layout).removeprefix("torch."))}')
            write_type = self._types.strided_tensor if layout is torch.strided else self._types.text
            claim = write_type(value) if has_type else None
            lines.append(f"    {name} : {claim} = {operation}" if claim else f"    {name} = {operation}")
            if notes:
                note_lines.append(f"    {name} {{{', '.join(notes)}}}")
        self._graphs += [*lines, ""]
        self._notes += [*note_lines, ""] if len(note_lines) > 1 else []
        for target, subgraph in subgraphs.items():
            self._graph(subgraph, f"{path}{'.' if path else ' '}{_name(target)}")
