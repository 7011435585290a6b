"""Chooses the calls of an overload to try: samples that differ, and then each in other dtypes, options and sizes."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Iterator
from typing import Any

import torch

from .facts import facts_of, tensors_in
from .samples import Call, Samples, Size, overload
from .tracing import Observation, Tool, observe

DTYPES = "float32 float64 float16 bfloat16 int64 int32 int16 int8 uint8 bool complex64".split()
FIRST_SAMPLES, MORE_SAMPLES, MOST_OPTIONS = 9, 24, 8


def by_novelty(calls: list[Call]) -> tuple[list[Call], int]:
    """Each call brings the most facts that those before it lack. Also how many bring any."""
    left = [(call, set(facts_of(call.given).items())) for call in calls]
    ordered: list[Call] = []
    seen: set[tuple[str, str]] = set()
    while left:
        call, facts = left.pop(max(range(len(left)), key=lambda i: len(left[i][1] - seen)))
        if not facts - seen:
            return [*ordered, call, *(call for call, _ in left)], len(ordered)
        ordered.append(call)
        seen |= facts
    return ordered, len(ordered)


def main_dtype(call: Call) -> Any:
    tensors = tensors_in(call.leaves())
    return tensors[0].dtype if tensors else None


def in_dtype(call: Call, dtype: Any) -> Iterator[Call]:
    """With every tensor of the first one's dtype changed, or else only the first, or else the floats."""
    tensors = tensors_in(call.leaves())
    if not tensors and "dtype" in call.given:
        yield call.with_values(dtype=dtype)
    alike = [tensor for tensor in tensors if tensor.dtype == tensors[0].dtype]
    for chosen in ([t for t in tensors if t.is_floating_point()] or alike, alike, alike[:1]) if tensors else ():
        yield call.changed(lambda v, chosen=chosen: v.to(dtype) if any(v is t for t in chosen) else v)  # type: ignore[misc]


def with_other_options(call: Call) -> Iterator[Call]:
    for param in overload(call.op)._schema.arguments:
        value = call.given[param.name]
        if param.name in ("pin_memory", "non_blocking", "device", "layout", "cudnn_enabled"):
            continue
        if isinstance(value, bool) and "bool" in str(param.type):
            yield call.with_values(**{param.name: not value})
        if value is not None and isinstance(param.type, torch.OptionalType):
            yield call.with_values(**{param.name: None})
        if value is None and param.name == "dtype":
            yield call.with_values(dtype=torch.float64)
        if param.name == "other" and isinstance(value, torch.Tensor):
            yield call.with_values(other=2)


def survives(call: Call) -> bool:
    """Some kernels crash on options that do not fit together."""
    child = os.fork()
    if not child:
        os._exit(not call.is_valid())
    return os.waitpid(child, 0)[1] == 0


def with_dynamic_arguments(call: Call) -> Iterator[Call]:
    for param in overload(call.op)._schema.arguments:
        if any(word in str(param.real_type) for word in ("SymInt", "number")) or param.name == "other":
            given = Call(call.op, {param.name: call.given[param.name]})
            sized = given.changed(lambda n: Size(n) if type(n) is int and 1 < n < 1000 else n)
            if any(isinstance(leaf, Size) for leaf in sized.leaves()):
                yield dataclasses.replace(call.with_values(**sized.given), dynamic="all")


def roominess(call: Call) -> tuple[int, int]:
    """Sizes of 0 and 1 cannot be dynamic, and take paths of their own."""
    sizes = [size for tensor in tensors_in(call.leaves()) for size in tensor.shape]
    return -sum(size < 2 for size in sizes) - (not sizes), min(len(sizes), 8)


def variants(bases: list[Call], allowed: Callable[[Call], bool]) -> Iterator[Call]:
    """Of the first base that has each."""
    for name in DTYPES:
        tried = (call for base in bases[:4] for call in in_dtype(base, getattr(torch, name)))
        yield from itertools.islice(filter(allowed, tried), 1)
    known = {fact for base in bases for fact in facts_of(base.given).items()}
    for vary in (with_other_options, with_dynamic_arguments):
        count = 0
        for call in itertools.chain.from_iterable(map(vary, bases)):
            facts = set(facts_of(call.given).items())
            if count < MOST_OPTIONS and facts - known and survives(call) and allowed(call):
                known |= facts
                count += 1
                yield call
    if tensors_in(bases[0].leaves()):
        yield from (dataclasses.replace(bases[0], dynamic=axes) for axes in ("batch", "all"))


def with_fewer_dynamic_sizes(seen: list[Observation], passes: Callable[[Observation], bool]) -> list[Call]:
    """If some call fails only with dynamic sizes. In a model, weights and the last axis are mostly static."""
    static = {each.call.text(): each.call for each in seen if each.call.dynamic == "none" and passes(each)}
    failing = [dataclasses.replace(each.call, dynamic="none") for each in seen if not passes(each)]
    bases = {call.text(): call for call in failing if call.text() in static}
    if not bases:
        return []
    roomy = [call for call in static.values() if not roominess(call)[0]]
    chosen = [*bases.values(), *by_novelty([call for call in roomy if main_dtype(call) == torch.float32])[0][:4]]
    return [dataclasses.replace(base, dynamic=axes) for base in chosen for axes in ("leading", "first", "first batch")]


def explore(op: str, samples: Samples, tool: Tool, passes: Callable[[Observation], bool]) -> list[Observation]:
    learned, held_out = samples.split(op)
    held = {call.text(dtypes=False) for call in held_out}
    tried: set[str] = set()

    def allowed(call: Call) -> bool:
        return call.text(dtypes=False) not in held and call.is_valid()

    def attempt(calls: list[Call]) -> list[Observation]:
        fresh = {text: call for call in calls if (text := call.text()) not in tried}
        tried.update(fresh)
        return observe(list(fresh.values()), tool)

    usual = [call for call in learned if main_dtype(call) == main_dtype(learned[0])]
    ordered, novel = by_novelty(usual)
    first = [max(usual, key=roominess), *ordered[: max(3, min(novel, FIRST_SAMPLES))]]
    bases = sorted(first, key=roominess, reverse=True)
    seen = attempt([*bases, *variants(bases, allowed), *filter(allowed, samples.from_models.get(op, []))])
    if len({passes(each) for each in seen if each.facts["any.complex"] == "false"}) > 1:
        dynamic = [dataclasses.replace(base, dynamic=axes) for base in bases[1:3] for axes in ("batch", "all")]
        others = [call for call in by_novelty(learned)[0] if call.text() not in tried]
        again = list(variants(bases[1:], allowed)) if bases[1:] else []
        seen += attempt([*others[:MORE_SAMPLES], *dynamic, *again])
    return seen + attempt(with_fewer_dynamic_sizes(seen, passes))


@functools.cache
def parameters(name: str) -> tuple[tuple[str, str], ...]:
    return tuple((p.name, str(p.type)) for p in overload(name)._schema.arguments if not p.is_out)


def functional_twin(name: str, known: set[str]) -> str | None:
    """The overload that one which works in place, or writes to `out`, is turned into."""
    namespace, stem, _ = name.split(".")
    if not overload(name)._schema.is_mutable:
        return None
    stem = f"__{stem[3:]}" if stem.startswith("__i") else stem if stem.endswith("__") else stem.removesuffix("_")
    packet = getattr(getattr(torch.ops, namespace), stem, None)
    twins = [f"{namespace}.{stem}.{each}" for each in packet.overloads()] if packet else []
    fitting = [twin for twin in twins if twin in known and not overload(twin)._schema.is_mutable]
    return next((twin for twin in fitting if parameters(twin) == parameters(name)), None)
