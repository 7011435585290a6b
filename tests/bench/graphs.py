"""Graphs of any size for the benchmark. Each generator yields the lines of one in node form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

NO_END = 2**63 - 1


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


class Chain:
    """Collects calls that name themselves. Keywords are dims and their ranges."""

    def __init__(self, inputs: dict[str, str], **ranges: str) -> None:
        self.inputs, self.ranges = inputs, ranges
        self.body: list[str] = []

    def __call__(self, target: str, *args: object) -> str:
        written = (f"[{', '.join(map(str, arg))}]" if isinstance(arg, list) else str(arg) for arg in args)
        self.body.append(call(f"v{len(self.body)}", target, ", ".join(written)))
        return f"%v{len(self.body) - 1}"

    def size(self, x: str, axis: int) -> str:
        return self("aten.sym_size.int", x, axis)

    def slice(self, x: str, axis: int, *bounds: object) -> str:
        return self("aten.slice.Tensor", x, axis, *bounds)

    def returning(self, x: str) -> Iterator[str]:
        body = [*self.body, call("result", "aten.clone", x)]
        return program((f"{name}: {span}" for name, span in self.ranges.items()), self.inputs, body, "result")


def trimming(layers: int) -> Iterator[str]:
    """x[:, 1 : x.shape[1] - 1]"""
    g, x = Chain({"x": "f32[2, n, 8]"}, n="{min: 1}"), "%x"
    for _ in range(layers):
        x = g.slice(x, 1, 1, g("operator.sub", g.size(x, 1), 1))
    return g.returning(x)


def hopping(layers: int) -> Iterator[str]:
    """x[:, hop:]"""
    g, x = Chain({"x": "f32[2, n, 8]", "window": "f32[hop]"}, n="{min: 1}", hop="{min: 1}"), "%x"
    hop = g.size("%window", 0)
    for _ in range(layers):
        x = g.slice(x, 1, hop, NO_END)
    return g.returning(x)


def sliding_cache(layers: int) -> Iterator[str]:
    types = {"cache": "f32[1, 2, past, 8]", "x": "f32[1, 2, n, 8]"}
    g, cache, x = Chain(types, past="{min: 0, max: 4096}", n="{min: 1, max: 4096}"), "%cache", "%x"
    for _ in range(layers):
        cache = g.slice(g("aten.cat", [cache, x], 2), 2, -256, NO_END)
        x = g("aten.scaled_dot_product_attention", x, cache, cache)
    return g.returning(cache)


def token_merging(layers: int, share: int = 2) -> Iterator[str]:
    g, x = Chain({"x": "f32[2, n, 8]"}, n="{min: 2}"), "%x"
    for _ in range(layers):
        n = g.size(x, 1)
        x = g.slice(x, 1, 0, g("operator.sub", n, g("operator.floordiv", n, share)))
    return g.returning(x)


def growing_mask(layers: int) -> Iterator[str]:
    types = {"kv": "f32[1, 2, past, 8]", "mask": "b8[1, 1, n, past]", "x": "f32[1, 2, n, 8]", "new": "b8[1, 1, n, n]"}
    g, kv, mask, x = Chain(types, past="{min: 1, max: 2048}", n="{min: 1, max: 512}"), "%kv", "%mask", "%x"
    for _ in range(layers):
        kv = g.slice(g("aten.cat", [kv, x], 2), 2, 0, 2048)
        mask = g.slice(g("aten.cat", [mask, "%new"], 3), 3, 0, 2048)
        x = g("aten.scaled_dot_product_attention", x, kv, kv, mask)
    return g.returning(mask)


def long_cat(count: int) -> Iterator[str]:
    g = Chain({f"x{i}": f"f32[n{i}, 8]" for i in range(count)}, **{f"n{i}": "{min: 1}" for i in range(count)})
    return g.returning(g("aten.cat", [f"%{name}" for name in g.inputs]))


def experts(count: int) -> Iterator[str]:
    """Each takes its tokens from where the last one's end."""
    g = Chain({"x": "f32[n, 8]", "weights": f"f32[{count}, 8, 8]", "counts": f"i64[{count}]"}, n="{min: 1}")
    counts, start, results = g("aten.unbind.int", "%counts"), "0", []
    for expert in range(count):
        taken = g("aten.item", g("operator.getitem", counts, expert))
        g("aten._assert_scalar", g("operator.ge", taken, 0), '"a count is not negative"')
        end = g("operator.add", start, taken)
        tokens, weight = g.slice("%x", 0, start, end), g("aten.select.int", "%weights", 0, expert)
        gate, up = g("aten.silu", g("aten.linear", tokens, weight)), g("aten.linear", tokens, weight)
        results.append(g("aten.linear", g("aten.mul.Tensor", gate, up), weight))
        start = end
    return g.returning(g("aten.cat", results))


def tangle(layers: int) -> Iterator[str]:
    """A length without a closed form, and beside it a mask that must keep the same length."""
    g, x, mask = Chain({"x": "f32[2, n]", "mask": "f32[1, n]"}, n="{min: 1}"), "%x", "%mask"

    def layer(x: str) -> str:
        x = g.slice(x, 1, 0, g("operator.sub", g.size(x, 1), 3))  # an end below 0 counts from the back
        x = g("aten.cat", [x, g.slice(x, 1, 0, NO_END, 2)], 1)
        return g("aten.max_pool1d", g("aten.pad", x, [1, 4]), [3], [2])

    for _ in range(layers):
        x, mask = layer(x), layer(mask)
        x = g("aten.mul.Tensor", x, mask)
    return g.returning(x)


DEEP: dict[str, tuple[Callable[[int], Iterator[str]], int]] = {
    "slices to the length less one": (trimming, 1000),
    "slices from a dynamic start": (hopping, 1000),
    "layers of a sliding cache": (sliding_cache, 1000),
    "layers of token merging": (token_merging, 240),
    "layers of a growing mask": (growing_mask, 1280),
    "dynamic lengths in one cat": (long_cat, 10_000),
    "experts at running offsets": (experts, 5120),
    "layers without a closed form": (tangle, 1000),
}
