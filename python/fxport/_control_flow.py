"""Higher-order operators as plain Python. PyTorch's own would trace their subgraphs with fake tensors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch

Graph = Callable[..., Any]


def _several(results: Any) -> Sequence[Any]:
    return results if isinstance(results, (tuple, list)) else (results,)


def _cond(pred: Any, true_graph: Graph, false_graph: Graph, operands: list[Any]) -> Any:
    return (true_graph if pred else false_graph)(*operands)


def _while_loop(cond_graph: Graph, body: Graph, carried: Sequence[Any], operands: list[Any]) -> Any:
    while _several(cond_graph(*carried, *operands))[0]:
        carried = _several(body(*carried, *operands))
    return tuple(carried)


def _scan(body: Graph, init: Sequence[Any], xs: list[torch.Tensor], operands: list[Any]) -> Any:
    carried, rows = init, []
    for slices in zip(*xs, strict=True):
        results = _several(body(*carried, *slices, *operands))
        carried = results[: len(init)]
        rows.append(results[len(init) :])
    if not rows:
        raise RuntimeError("scan and map need an axis of at least one element")
    return (*carried, *(None if column[0] is None else torch.stack(column) for column in zip(*rows)))


def _map(body: Graph, xs: list[torch.Tensor], operands: list[Any]) -> Any:
    return _scan(body, (), xs, operands)


def _with_grad(enabled: bool, body: Graph, *operands: Any) -> Any:
    with torch.set_grad_enabled(enabled):
        return body(*operands)


def _with_autocast(device_type: str, dtype: Any, enabled: bool, cache_enabled: Any, body: Graph, *operands: Any) -> Any:
    with torch.autocast(device_type, dtype, enabled, cache_enabled):
        return body(*operands)


CONTROL_FLOW: dict[str, Callable[..., Any]] = {
    "higher_order.cond": _cond,
    "higher_order.map_impl": _map,
    "higher_order.scan": _scan,
    "higher_order.while_loop": _while_loop,
    "higher_order.wrap_with_autocast": _with_autocast,
    "higher_order.wrap_with_set_grad_enabled": _with_grad,
}
