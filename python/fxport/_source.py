"""Compiles the steps of a graph. The source holds only names that are made up here, and integers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from ._errors import refusal
from ._operators import find


def torch_constant(name: str, kind: type) -> Any:
    found = vars(torch).get(name)
    if not isinstance(found, kind):
        raise refusal(f"PyTorch {torch.__version__} has no {kind.__name__} {name}")
    return found


_LITERALS: dict[str, Callable[[Any], Any]] = {
    "int": int,
    "float": float,
    "complex": lambda parts: complex(*map(float, parts)),
    "device": torch.device,
    "dtype": lambda name: torch_constant(name, torch.dtype),
    "layout": lambda name: torch_constant(name, torch.layout),
    "memory_format": lambda name: torch_constant(name, torch.memory_format),
    "operator": find,
}


def literal(arg: Any) -> Any:
    if not isinstance(arg, dict):
        return arg
    ((kind, value),) = arg.items()
    return _LITERALS[kind](value)


class Compiler:
    """`modes` collects what the calls pass as `training`."""

    def __init__(self) -> None:
        self.modes: set[bool] = set()
        self._globals: dict[str, Any] = {"__builtins__": {}}
        self._operators: dict[str, tuple[str, tuple[int, str] | None]] = {}
        self._literals: dict[str, str] = {}

    def constant(self, value: Any) -> str:
        name = f"c{len(self._globals)}"
        self._globals[name] = value
        return name

    def literal(self, arg: Any) -> str:
        key = repr(arg)
        if key not in self._literals:
            self._literals[key] = self.constant(literal(arg))
        return self._literals[key]

    def operator(self, target: str, args: list[Any], kwargs: dict[str, Any]) -> str:
        if target not in self._operators:
            found = find(target)
            names = [one.name for one in found._schema.arguments] if isinstance(found, torch._ops.OpOverload) else []
            flag = next((place for place in enumerate(names) if place[1] in ("train", "training")), None)
            self._operators[target] = self.constant(found), flag
        name, flag = self._operators[target]
        if flag and isinstance(mode := args[flag[0]] if flag[0] < len(args) else kwargs.get(flag[1]), bool):
            self.modes.add(mode)
        return name

    def function(self, graph: dict[str, Any]) -> Callable[..., Any]:
        made: dict[str, Any] = {}
        exec(compile(_Body(self, graph).source(), "<fxport>", "exec"), self._globals, made)
        function: Callable[..., Any] = made["run"]
        return function


class _Body:
    """It is written from the end, so that the first use seen is the last, after which a value is freed."""

    def __init__(self, compiler: Compiler, graph: dict[str, Any]) -> None:
        self._compiler, self._graph = compiler, graph
        self._live = {index: f"a{index}" for index in range(graph["inputs"])}
        self._idle: list[str] = []
        self._dying: list[str] = []

    def _last_use(self, number: int) -> str:
        name = self._live[number] = self._idle.pop() if self._idle else f"v{len(self._live)}"
        self._dying.append(name)
        return name

    def _items(self, args: list[Any]) -> list[str]:
        live = self._live
        return [(live.get(arg) or self._last_use(arg)) if type(arg) is int else self._other(arg) for arg in args]

    def _dictionary(self, items: dict[str, Any]) -> str:
        pairs = zip(map(self._compiler.literal, items), self._items(list(items.values())))
        return f"{{{', '.join(f'{key}: {value}' for key, value in pairs)}}}"

    def _other(self, arg: Any) -> str:
        if type(arg) is list:
            return f"[{', '.join(self._items(arg))}]"
        if type(arg) is dict:
            if "int" in arg:
                return f"{arg['int']:d}"
            if "graph" in arg:
                return self._compiler.constant(self._compiler.function(arg["graph"]))
            if "dictionary" in arg:
                return self._dictionary(arg["dictionary"])
        return self._compiler.literal(arg)

    def source(self) -> str:
        count, calls = self._graph["inputs"], self._graph["calls"]
        results = "".join(f"{item}, " for item in self._items(self._graph["outputs"]))
        lines = [f"return {results[:-2]}" if self._graph["single"] else f"return ({results})"]
        for number in range(count + len(calls) - 1, count - 1, -1):
            target, args, kwargs = calls[number - count]
            result = self._live.pop(number, None)
            if result:
                self._idle.append(result)
            elif target == "operator.getitem":
                continue
            self._dying = []
            items = self._items(args)
            if kwargs:
                items.append(f"**{self._dictionary(kwargs)}")
            if dying := [name for name in self._dying if name != result]:
                lines.append(f"del {', '.join(dying)}")
            call = f"{self._compiler.operator(target, args, kwargs)}({', '.join(items)})"
            lines.append(f"{result} = {call}" if result else call)
        lines.append(f"def run({', '.join(f'a{index}' for index in range(count))}):")
        return "\n ".join(reversed(lines))
