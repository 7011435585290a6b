"""Calls of aten overloads, recorded from PyTorch's operator samples, and split into those to learn from and a rest."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import pickle
import sys
import unittest
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .journal import write_whole
from .model_code import run_model_code

# How many samples of each operator are taken in each dtype. One that lacks float32 gets the most in another.
SAMPLES = {"float32": 120, "int64": 8, "bool": 4, "complex64": 4, "float16": 4}
LARGEST_TENSOR = 50_000
PLAIN = (bool, int, float, complex, str, type(None), torch.dtype, torch.device, torch.layout, torch.memory_format)


@dataclasses.dataclass(frozen=True)
class Size:
    """In place of an integer argument: the same number, as a dynamic size."""

    value: int


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    return [mapped(change, item) for item in value] if isinstance(value, (list, tuple)) else change(value)


def leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, (list, tuple)) else [value]


@functools.cache
def overload(name: str) -> Any:
    return functools.reduce(getattr, name.split("."), torch.ops)


def bind(op: Any, args: Any, kwargs: dict[str, Any]) -> dict[str, Any]:
    """Every parameter's value, by name."""
    params = op._schema.arguments
    return {param.name: param.default_value for param in params} | dict(zip((p.name for p in params), args)) | kwargs


@dataclasses.dataclass
class Call:
    op: str
    given: dict[str, Any]  # by parameter, in the signature's order
    # Which sizes are dynamic: none, batch, leading (all but the last) or all; of the first tensor: first, first batch.
    dynamic: str = "none"

    def changed(self, change: Callable[[Any], Any]) -> Call:
        return dataclasses.replace(self, given={name: mapped(change, value) for name, value in self.given.items()})

    def with_values(self, /, **values: Any) -> Call:
        return dataclasses.replace(self, given=bind(overload(self.op), (), self.given | values))

    def leaves(self) -> list[Any]:
        return leaves(list(self.given.values()))

    def run(self) -> Any:
        """Leaves the operands as they are. Its result is what the operator returns, or else what it writes to."""
        op = overload(self.op)
        args, kwargs, written = [], {}, []
        for param in op._schema.arguments:
            value = self.given.get(param.name, param.default_value)
            if param.alias_info and param.alias_info.is_write:
                value = mapped(torch.clone, value)
                written.append(value)
            if not param.kwarg_only:
                args.append(value)
            elif value is not None or not param.has_default_value():
                kwargs[param.name] = value
        result = op(*args, **kwargs)
        return written if result is None else result

    def is_valid(self) -> bool:
        try:
            self.changed(lambda value: value.value if isinstance(value, Size) else copied(value)).run()
        except Exception:
            return False
        return True

    def text(self, dtypes: bool = True) -> str:
        """Without dtypes it is the same for a sample in any dtype, and with any sizes dynamic."""

        def shown(value: Any) -> Any:
            if isinstance(value, torch.Tensor):
                return f"{str(value.dtype).removeprefix('torch.') if dtypes else ''}{list(value.shape)}"
            return value.value if isinstance(value, Size) and not dtypes else value

        dynamic = f", dynamic {self.dynamic}" if dtypes and self.dynamic != "none" else ""
        given = bind(overload(self.op), (), self.given)
        return f"{self.op}({', '.join(f'{name}={mapped(shown, value)}' for name, value in given.items())}){dynamic}"


def copied(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    with torch.inference_mode(False):
        return value.detach().resolve_conj().resolve_neg().clone(memory_format=torch.contiguous_format)


def is_portable(value: Any) -> bool:
    if not isinstance(value, torch.Tensor):
        return isinstance(value, PLAIN)
    plain = value.layout == torch.strided and not value.is_nested and not value.is_quantized and value.is_cpu
    return bool(plain and value.numel() <= LARGEST_TENSOR)


class Recorder(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.calls: dict[str, dict[str, Call]] = {}

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        call = Call(str(op), bind(op, args, kwargs or {}))
        is_new = op.namespace == "aten" and call.text() not in self.calls.get(call.op, ())
        kept = call.changed(copied) if is_new and all(map(is_portable, call.leaves())) else None
        result = op(*args, **(kwargs or {}))
        if kept:
            self.calls.setdefault(call.op, {})[call.text()] = kept
        return result


def operator_samples() -> Iterator[Callable[[], Any]]:
    sys.modules.setdefault("expecttest", unittest)  # the samples need no more of it than a TestCase
    from torch.testing._internal.common_methods_invocations import op_db

    for info in op_db:
        names = [name for name in SAMPLES if info.supports_dtype(getattr(torch, name), "cpu")]
        for name, count in zip(names, [SAMPLES["float32"], *(SAMPLES[name] for name in names[1:])]):
            torch.manual_seed(0)
            try:
                samples = list(itertools.islice(info.sample_inputs("cpu", getattr(torch, name), set_seed=False), 1500))
            except Exception:
                continue
            for sample in samples[:: 1 + len(samples) // count]:
                yield functools.partial(info.op, sample.input, *sample.args, **sample.kwargs)
            for alias, sample in itertools.product(info.aliases, samples[:: 1 + len(samples) // min(count, 12)]):
                yield functools.partial(alias.op, sample.input, *sample.args, **sample.kwargs)
            for sample in samples[:6] if info.inplace_variant else ():
                yield functools.partial(info.inplace_variant, copied(sample.input), *sample.args, **sample.kwargs)


def record(runs: Iterator[Callable[[], Any]]) -> dict[str, list[Call]]:
    recorder = Recorder()
    for run in runs:
        # Without autograd a composite operator arrives whole, as in an exported graph. With it, its parts do.
        for whole in (True, False):
            with contextlib.suppress(Exception), torch.inference_mode(whole), recorder:
                run()
    return {op: list(calls.values()) for op, calls in sorted(recorder.calls.items())}


class Samples:
    """A quarter of each overload's samples, chosen by a hash of all but their dtypes, is held out for the sweep."""

    def __init__(self, cache: Path) -> None:
        path = cache / f"samples-{torch.__version__}"
        if not path.exists():
            write_whole(path, {op: pickle.dumps(calls) for op, calls in record(operator_samples()).items()})
        self.packed: dict[str, bytes] = pickle.loads(path.read_bytes())
        self.from_models = record(run_model_code())
        self.ops = sorted({*self.packed, *self.from_models})

    def split(self, op: str) -> tuple[list[Call], list[Call]]:
        """The calls to learn from, and those held out."""
        calls: list[Call] = pickle.loads(self.packed[op]) if op in self.packed else []
        shapes = sorted({call.text(dtypes=False) for call in calls}, key=lambda text: zlib.crc32(text.encode()))
        held = set(shapes[1::4])
        learned = [call for call in calls + self.from_models.get(op, []) if call.text(dtypes=False) not in held]
        return learned, [call for call in calls if call.text(dtypes=False) in held]
