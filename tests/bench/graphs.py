"""Graphs of any size for the benchmark. Each generator yields the lines of one in node form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator


def call(name: str, target: str, args: str) -> str:
    return f"    %{name} = call_function[target={target}](args = ({args},))"


def program(dims: Iterable[str], inputs: dict[str, str], body: Iterable[str], result: str) -> Iterator[str]:
    yield from ("---", "dims:")
    yield from (f"  {dim}" for dim in dims)
    yield "inputs:"
    yield from (f"  {name}: {written}" for name, written in inputs.items())
    yield from ("---", "graph():")
    yield from (f"    %{name} = placeholder[target={name}]" for name in inputs)
    yield from body
    yield f"    return ({result},)"


def nodes(count: int) -> Iterator[str]:
    """Layers of a residual network over two dims."""
    steps = [
        ("aten.linear", "%{0}, %w"),
        ("aten.transpose.int", "%{0}, 0, 1"),
        ("aten.softmax.int", "%{0}, -1"),
        ("aten.permute", "%{0}, [1, 0, 2]"),
        ("aten.add.Tensor", "%{0}, %v0"),
    ]
    last = count - 3
    body = (call(f"v{i + 1}", steps[i % 5][0], steps[i % 5][1].format(f"v{i}")) for i in range(last))
    inputs = {"w": "f32[64, 64]", "v0": "f32[batch, length, 64]"}
    return program(["batch: {min: 1}", "length: {min: 1}"], inputs, body, f"v{last}")


def inputs(count: int) -> Iterator[str]:
    body = (call(f"y{i}", "aten.relu", f"%x{i}") for i in range(count))
    return program(["n: {min: 1}"], {f"x{i}": "f32[n, 8]" for i in range(count)}, body, "y0")


def dims(count: int) -> Iterator[str]:
    body = (call(f"y{i}", "aten.flatten.using_ints", f"%x{i}") for i in range(count))
    types = {f"x{i}": f"f32[n{i}, 8]" for i in range(count)}
    return program((f"n{i}: {{min: 1}}" for i in range(count)), types, body, "y0")


def guards(count: int) -> Iterator[str]:
    """Each call needs its own dim to be a multiple of 4."""
    body = (call(f"y{i}", "aten.view", f"%x{i}, [-1, 4]") for i in range(count))
    types = {f"x{i}": f"f32[n{i}]" for i in range(count)}
    return program((f"n{i}: {{min: 2, auto: true}}" for i in range(count)), types, body, "y0")


def diagnostics(count: int) -> Iterator[str]:
    body = (call(f"y{i}", "aten.mm", "%x, %x") for i in range(count))
    return program(["n: {min: 9}"], {"x": "f32[n, 8]"}, body, "y0")


SCALED: dict[str, tuple[Callable[[int], Iterator[str]], tuple[int, ...]]] = {
    "nodes": (nodes, (10_000, 100_000, 1_000_000)),
    "inputs": (inputs, (10_000, 100_000)),
    "dims": (dims, (10_000, 100_000)),
    "guards": (guards, (10_000, 100_000)),
    "diagnostics": (diagnostics, (10_000, 100_000)),
}
