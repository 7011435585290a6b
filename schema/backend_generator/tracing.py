"""Exports calls, many to a graph, runs a tool's decompositions, and says what became of each call."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import gc
import logging
import warnings
from collections.abc import Callable
from typing import Any

import torch
import torch._export.utils

from .facts import Facts, facts_of, is_symbolic, tensors_in
from .samples import Call, Size, bind, copied, leaves


@dataclasses.dataclass
class Observation:
    call: Call
    facts: Facts
    steps: list[tuple[str, Facts]] = dataclasses.field(default_factory=list)  # the calls that it became
    failure: str | None = None
    fixes_a_size: bool = False
    doubt: str | None = None  # why it may fail at a later step, which was not run


@dataclasses.dataclass
class Tool:
    decompose: Callable[[Any], Any]
    # Why one call's decomposed graph goes no further, or None.
    finish: Callable[[Any], str | None] = lambda graph_module: None


def prepare_torch() -> None:
    """Saves the time of collecting garbage, and of listing PyTorch's composite operators for each decomposition."""
    gc.set_threshold(100_000)
    logging.disable(logging.CRITICAL)
    warnings.simplefilter("ignore")
    torch._export.utils._materialize_cpp_cia_ops = functools.cache(torch._export.utils._materialize_cpp_cia_ops)


def target_name(target: Any) -> str:
    """As fxport spells it."""
    if isinstance(target, torch._ops.OpOverload):
        return str(target)
    if isinstance(target, torch._ops.HigherOrderOperator):
        return f"higher_order.{target.name()}"
    return f"{target.__module__.removeprefix('_')}.{target.__name__}"


def facts_at(node: Any) -> Facts:
    if not isinstance(node.target, torch._ops.OpOverload):
        return {}
    args, kwargs = torch.fx.map_arg((node.args, node.kwargs), lambda operand: operand.meta.get("val"))
    return facts_of(bind(node.target, args, dict(kwargs)), node.meta.get("val"))


def inputs_of(call: Call) -> list[tuple[Any, dict[int, Any]]]:
    """Each input with its dynamic axes. A Size is the length of an input of its own."""
    inputs: list[tuple[Any, dict[int, Any]]] = []
    for value in call.leaves():
        if isinstance(value, Size):
            inputs.append((torch.zeros(value.value), {0: torch.export.Dim.AUTO}))
        elif isinstance(value, torch.Tensor):
            counts = {"none": 0, "batch": 1, "first batch": 1, "leading": value.dim() - 1}
            count = 0 if inputs and call.dynamic.startswith("first") else counts.get(call.dynamic, value.dim())
            axes = [axis for axis, size in enumerate(value.shape[:count]) if size > 1]
            inputs.append((copied(value), dict.fromkeys(axes, torch.export.Dim.AUTO)))
    return inputs


class Calls(torch.nn.Module):
    def __init__(self, calls: list[Call]) -> None:
        super().__init__()
        # Hidden from export, which would take the tensors for attributes.
        self.calls: Callable[[], list[Call]] = lambda: calls

    def forward(self, inputs: list[list[Any]]) -> list[list[Any]]:
        return [self.results(call, list(given)) for call, given in zip(self.calls(), inputs)]

    @staticmethod
    def results(call: Call, given: list[Any]) -> list[Any]:
        def traced(value: Any) -> Any:
            if isinstance(value, Size):
                return given.pop(0).shape[0]
            return given.pop(0) if isinstance(value, torch.Tensor) else value

        return [result for result in leaves(call.changed(traced).run()) if result is not None]


def export(calls: list[Call]) -> Any:
    inputs = [inputs_of(call) for call in calls]
    dynamic = [[axes for _, axes in given] for given in inputs]
    tensors = [[tensor for tensor, _ in given] for given in inputs]
    return torch.export.export(Calls(calls), (tensors,), dynamic_shapes=(dynamic,) if any(leaves(dynamic)) else None)


def nodes_by_call(program: Any, calls: list[Call]) -> list[list[Any]]:
    """The calls share no node: each has those that follow from its inputs, and those that lead to its results."""
    by_name = {node.name: node for node in program.graph.nodes}
    signature = program.graph_signature
    in_owners = [index for index, call in enumerate(calls) for _ in inputs_of(call)]
    out_spec = program.call_spec.out_spec
    owners = out_spec.unflatten(range(out_spec.num_leaves))
    out_owners = [index for index, results in enumerate(owners) for _ in results]
    pairs = zip([*signature.user_inputs, *signature.user_outputs], in_owners + out_owners)
    owner = {by_name[name]: index for name, index in pairs if name in by_name}
    nodes = list(program.graph.nodes)[:-1]
    for node in reversed(nodes):
        for operand in node.all_input_nodes if node in owner else ():
            owner.setdefault(operand, owner[node])
    for node in nodes:
        for operand in node.all_input_nodes:
            if operand in owner:
                owner.setdefault(node, owner[operand])
    return [[node for node in nodes if owner.get(node) == index] for index in range(len(calls))]


def graph_of(program: Any, nodes: list[Any]) -> Any:
    graph = torch.fx.Graph()
    copies: dict[Any, Any] = {}

    def copy(node: Any) -> Any:
        if node not in copies:
            copies[node] = graph.node_copy(node, copy)
        return copies[node]

    for node in nodes:
        copy(node)
    graph.output([copies[node] for node in program.graph.output_node().all_input_nodes if node in copies])
    return torch.fx.GraphModule(program.graph_module, graph)


def dynamic_sizes(nodes: list[Any]) -> int:
    values = [node.meta.get("val") for node in nodes if node.op == "placeholder"]
    return sum(is_symbolic(size) for tensor in tensors_in(values) for size in tensor.shape)


def observe_together(calls: list[Call], tool: Tool) -> list[Observation]:
    program = export(calls)
    found: dict[int, tuple[Observation, int]] = {}
    for index, nodes in enumerate(nodes_by_call(program, calls)):
        for node in nodes:
            if str(node.target) == calls[index].op:
                found[index] = Observation(calls[index], facts_at(node)), dynamic_sizes(nodes)
    try:
        program = tool.decompose(program)
    except Exception as error:
        if len(calls) > 1:
            raise
        failure = f"decomposing it raises {type(error).__name__}"
        return [dataclasses.replace(seen, failure=failure) for seen, _ in found.values()]
    for index, nodes in enumerate(nodes_by_call(program, calls)):
        if index in found:
            seen, dynamic_before = found[index]
            seen.steps = [(target_name(node.target), facts_at(node)) for node in nodes if node.op == "call_function"]
            seen.fixes_a_size = dynamic_sizes(nodes) < dynamic_before
            seen.failure = tool.finish(graph_of(program, nodes))
    return [seen for seen, _ in found.values()]


def observe(calls: list[Call], tool: Tool) -> list[Observation]:
    """Calls that cannot be exported are left out."""
    with contextlib.suppress(Exception):
        return observe_together(calls, tool) if calls else []
    if len(calls) == 1:
        return []
    step = 4 if len(calls) > 8 else 1
    return [seen for start in range(0, len(calls), step) for seen in observe(calls[start : start + step], tool)]
