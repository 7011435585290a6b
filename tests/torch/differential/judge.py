"""Builds the program of a seed, and holds what fxport says about it against what PyTorch does."""

from __future__ import annotations

import contextlib
import itertools
import json
import math
import random
import re
import subprocess
from collections import Counter
from typing import Any

import torch
from known_differences import FXPORT_REFUSES, OTHER_TYPE, PROGRAMS, PYTORCH_REFUSES, Difference, excuse

from . import math_operators, shape_operators
from .chains import build_chain, is_deep
from .operands import Builder
from .program import DTYPES, Dim, Node, Point, Program, Refused, Run, Unsuitable

GENERATORS = shape_operators.GENERATORS + math_operators.GENERATORS
POINTS = 7
FUNCTIONS = {
    "Min": min,
    "Max": max,
    "Abs": abs,
    "trunc": math.trunc,
    "floor": math.floor,
    "ceil": math.ceil,
    "Piecewise": lambda *cases: next(value for value, condition in cases if condition),
}
# The strides of what these make of inputs are always known.
PLAIN_VIEWS = re.compile(r"|aten\.(view|permute|transpose|t|slice|select|narrow|unsqueeze|unfold|diagonal)\.\w+")


class Disagreement(Exception):
    def __init__(self, kind: str, node: Node | None, detail: str) -> None:
        super().__init__(f"{kind}: {f'{node.name} ({node.target})' if node else 'the program'}: {detail}")


def build(seed: int) -> Program:
    """A chain that runs at the example sizes, though now and then it ends in a call that PyTorch refuses."""
    torch.manual_seed(seed)
    g = Builder(random.Random(seed))
    if is_deep(seed):
        build_chain(g)
        g.outputs = g.pool[-1:]
        return g
    g.start(*math_operators.DTYPES)
    length = g.between(2, 6)
    while len(g.pool) < length:
        kept = len(g.nodes)
        try:
            g.keep(g.rng.choice(GENERATORS)(g))
        except Refused:
            if g.chance(0.1):
                break
            del g.nodes[kept:]
        except Unsuitable:
            del g.nodes[kept:]
    g.outputs = g.pool[-1:]
    return g


def sizes_to_try(rng: random.Random, dims: list[Dim]) -> list[Point]:
    example = {dim.name: dim.example for dim in dims}
    points = [example, *(example | {rng.choice(dims).name: edge} for edge in (0, 1))]
    points.append({name: 2 * size for name, size in example.items()})
    while len(points) < POINTS:
        points.append({name: rng.choice([size, size, 0, 1, 2, rng.randint(2, 13)]) for name, size in example.items()})
    clamped = [{d.name: min(max(p[d.name], d.least), d.most or p[d.name] + d.least) for d in dims} for p in points]
    return [point for i, point in enumerate(clamped) if point not in clamped[:i]]


def size_matches(said: int | str, real: int, names: dict[str, Any]) -> bool:
    """A data-dependent symbol takes its value where it first stands alone. Until then, some value must fit."""
    if isinstance(said, int):
        return said == real
    if said.isidentifier():
        return bool(names.setdefault(said, real) == real)
    unbound = sorted(set(re.findall(r"\bu\d+\b", said)) - names.keys())
    for values in itertools.product(range(max(real, 0) + 20), repeat=len(unbound)):
        with contextlib.suppress(ZeroDivisionError):
            if eval(said, FUNCTIONS, names | dict(zip(unbound, values))) == real:  # sizes print in Python's syntax
                return True
    return False


def type_matches(said: dict[str, Any], real: Any, names: dict[str, Any]) -> bool:
    if isinstance(real, int):
        return size_matches(said["sym"], real, names)
    if not isinstance(real, torch.Tensor):
        return True
    same_kind = said["dtype"] == DTYPES[real.dtype] and len(said["shape"]) == real.dim()
    return same_kind and all(size_matches(a, b, names) for a, b in zip(said["shape"], real.shape, strict=True))


def outline(value: Any) -> Any:
    """What a graph fixes about a value: a rank and dtype, or a number of results."""
    if isinstance(value, torch.Tensor):
        return value.dim(), value.dtype
    return len(value) if isinstance(value, list | tuple) else None


def squeezed_axes(node: Node, values: dict[str, Any]) -> list[int]:
    """A graph fixes these too, and the rank does not show it where one axis goes in place of another."""
    if not node.target.startswith("aten.squeeze."):
        return []
    shape = values[node.args[0].name].shape
    named = torch.tensor(node.args[1]).flatten().tolist() if len(node.args) > 1 else range(len(shape))
    return [axis % len(shape) for axis in named if shape and shape[axis] == 1]


def wraps_past_crop(node: Node, run: Run) -> bool:
    """Whether circular padding has run with more to wrap around on one side than the other side's crop left."""
    if node.target != "aten.pad.default" or node.args[2:] != ("circular",) or node.name not in run.values:
        return False
    amounts = [run.values[each.name] if isinstance(each, Node) else each for each in node.args[1]]
    sizes = reversed(run.values[node.args[0].name].shape)
    return any(max(pair) > size + min(*pair, 0) for size, *pair in zip(sizes, amounts[::2], amounts[1::2]))


def tensors_at(node: Node, run: Run) -> dict[str, torch.Tensor]:
    """The node's operands and result."""
    values = {each.name: run.values.get(each.name) for each in (*node.operands(), node)}
    return {name: value for name, value in values.items() if isinstance(value, torch.Tensor)}


class Trial:
    def __init__(self, fxport: str, seed: int, counts: Counter[str]) -> None:
        self.fxport, self.seed, self.counts = fxport, seed, counts
        self.program = build(seed)
        self.text = self.program.text()
        self.nodes = {node.name: node for node in self.program.nodes}
        self.symbolic: dict[str, Any] = {}
        self.definitions: dict[str, str] = {}  # of the named sizes in `symbolic`
        self.diagnostics: list[dict[str, Any]] = []

    def ask(self, *args: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([self.fxport, *args, "-"], input=self.text, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1):
            raise Disagreement("crash", None, f"{args}: exit {done.returncode}: {done.stderr[:300]}")
        return done

    def first_mismatch(self, said: dict[str, Any], run: Run, point: Point) -> Node | None:
        names = dict(point)
        for name, value in self.definitions.items() if point else ():
            with contextlib.suppress(NameError):  # it depends on data
                names[name] = eval(value, FUNCTIONS, names)
        wrong = (
            name for name, real in run.values.items() if name in said and not type_matches(said[name], real, names)
        )
        return self.nodes.get(next(wrong, ""))

    def differs_from_example(self, run: Run) -> bool:
        example = {name: node.value for name, node in self.nodes.items()}
        return any(
            outline(run.values[name]) != outline(node.value)
            or squeezed_axes(node, run.values) != squeezed_axes(node, example)
            for name, node in self.nodes.items()
        )

    def has_dynamic_one(self, name: str, real: torch.Tensor) -> bool:
        said = self.symbolic.get(name, {}).get("shape", ["?"] * real.dim())
        return any(size == 1 and claim != 1 for size, claim in zip(real.shape, said, strict=False))

    def has_plain_strides(self, node: Node) -> bool:
        plain = PLAIN_VIEWS.fullmatch(node.target) is not None
        return plain and (not node.target or self.has_plain_strides(node.args[0]))

    def up_to(self, node: Node) -> list[Node]:
        return self.program.nodes[: self.program.nodes.index(node) + 1]

    def follows(self, node: Node, code: str) -> bool:
        """A warning bears on the nodes from its own on, and a guard on data from the one that finds the count."""
        earlier = [each.name for each in self.up_to(node)]
        warnings = [d for d in self.diagnostics if d["code"] == code]
        return any(d.get("node") == name or f"'{name}' finds" in d["message"] for d in warnings for name in earlier)

    def is_known(self, kind: str, node: Node, message: str, point: Point, run: Run, *more: str) -> bool:
        tensors = tensors_at(node, run)
        numbers = [value for each in node.operands() if isinstance(value := run.values.get(each.name), int)]
        facts = {
            "a dynamic size of an operand is 1": any(itertools.starmap(self.has_dynamic_one, tensors.items())),
            "an operand or the result is empty": any(tensor.numel() == 0 for tensor in tensors.values()),
            "a computed argument is -1": -1 in numbers,
            "at or after a wrap past a crop": any(wraps_past_crop(each, run) for each in self.up_to(node)),
            "at or after a guard on data": self.follows(node, "data-dependent"),
            "at or after an edge-size warning": self.follows(node, "edge-size"),
            "a dim is 0 or 1": min(point.values()) <= 1,
            "plain strides": node.target == "aten.view.default" and self.has_plain_strides(node),
        }
        true = frozenset([*more, *(fact for fact, holds in facts.items() if holds)])
        return excuse(PROGRAMS, Difference(kind, node.target.removeprefix("aten."), message, facts=true), self.counts)

    def explain(self, kind: str, node: Node | None, message: str, point: Point, run: Run, *more: str) -> None:
        """Counts a known difference, and fails on any other. A refusal may rest on a guard that is one."""
        causes = [(node, message)] if node else []
        if node and "with what earlier nodes need" in message:
            said = [(each, d) for each in self.up_to(node) for d in self.diagnostics if d.get("node") == each.name]
            causes += [(each, d["message"]) for each, d in said]
        if not any(self.is_known(kind, *cause, point, run, *more) for cause in causes):
            raise Disagreement(kind, node, f"at {point}: {message}")

    def check_accepted(self, point: Point, run: Run, said: dict[str, Any]) -> None:
        if wrong := self.first_mismatch(said, run, {}):
            self.explain(OTHER_TYPE, wrong, f"{said[wrong.name]}, not {describe(run.values[wrong.name])}", point, run)
        elif run.failed_at:
            self.explain(PYTORCH_REFUSES, run.failed_at, run.error, point, run)
        elif wrong := self.first_mismatch(self.symbolic, run, point):
            message = f"{self.symbolic[wrong.name]}, not {describe(run.values[wrong.name])}"
            self.explain(OTHER_TYPE, wrong, message, point, run, "symbolic")
        else:
            self.counts["sizes accepted, and every type matches"] += 1

    def check_rejected(self, what: str, point: Point, run: Run, node: Node | None, reason: str) -> None:
        if run.failed_at:
            self.counts[f"{what}, and PyTorch fails"] += 1
        elif self.differs_from_example(run):
            self.counts[f"{what}, and a rank or a number of results differs"] += 1
        else:
            self.explain(FXPORT_REFUSES, node, reason, point, run)

    def check_point(self, point: Point) -> None:
        run = self.program.run(point)
        done = self.ask("shapes", "--json", *(f"--dim={name}={size}" for name, size in point.items()))
        if done.returncode == 0:
            self.check_accepted(point, run, json.loads(done.stdout)["values"])
        else:
            reason = next(line for line in done.stderr.splitlines() if "error" in line)
            blamed = re.search(r"%(v\d+) =", done.stderr[done.stderr.index(reason) :])
            self.check_rejected("sizes rejected", point, run, self.nodes[blamed[1]] if blamed else None, reason)

    def check_counterexample(self, diagnostic: dict[str, Any]) -> None:
        found = re.search(r"fails at ((?:\w+=-?\d+(?:, )?)+)", diagnostic["message"])
        sizes = {name: int(size) for name, size in re.findall(r"(\w+)=(-?\d+)", found[1] if found else "")}
        if not sizes or not sizes.keys() <= self.program.example.keys() or max(sizes.values()) > 100:
            return
        point = self.program.example | sizes
        node = self.nodes.get(diagnostic.get("node", ""))
        self.check_rejected("counterexamples", point, self.program.run(point), node, diagnostic["message"])

    def judge(self) -> None:
        report = json.loads(self.ask("check", "--format=json", "--target=fxport").stdout)
        self.diagnostics = report["diagnostics"]
        self.counts["programs accepted" if report["ok"] else "programs refused"] += 1
        self.counts["calls"] += sum(bool(node.target) for node in self.program.nodes)
        if report["ok"]:
            shapes = json.loads(self.ask("shapes", "--json").stdout)
            self.symbolic, self.definitions = shapes["values"], shapes.get("sizes", {})
            self.counts["programs accepted with named sizes"] += bool(self.definitions)
        for diagnostic in self.diagnostics:
            if diagnostic["code"] in ("syntax", "bad-spec", "unknown-op", "unchecked-op", "limit"):
                raise Disagreement("not judged", self.nodes.get(diagnostic.get("node", "")), diagnostic["message"])
            self.counts["guards undecided"] += diagnostic["message"].startswith("undecided")
            with contextlib.suppress(Unsuitable):
                self.check_counterexample(diagnostic)
        never_valid = [
            d for d in self.diagnostics if d["code"] in ("shape-mismatch", "dtype-mismatch", "bad-arguments")
        ]
        for point in sizes_to_try(random.Random(self.seed), self.program.used_dims()):
            with contextlib.suppress(Unsuitable):
                if report["ok"]:
                    self.check_point(point)
                elif never_valid:
                    node = self.nodes.get(never_valid[0].get("node", ""))
                    self.check_rejected(
                        "sizes rejected", point, self.program.run(point), node, never_valid[0]["message"]
                    )


def describe(value: Any) -> str:
    return f"{DTYPES[value.dtype]}{list(value.shape)}" if isinstance(value, torch.Tensor) else repr(value)
