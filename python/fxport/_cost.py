"""`fxport cost` as a function. Only a live program needs PyTorch."""

from __future__ import annotations

import contextlib
import io
import json
import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._check import as_list, load_to_judge
from ._errors import Error
from ._native import library
from ._program import Output, Path, Program, encoded

if TYPE_CHECKING:
    import torch

Amount: TypeAlias = "int | str"


@dataclass(frozen=True)
class Cost:
    """The fields of `fxport cost --json`. An amount is a number, or else a Python expression over `dims`."""

    flops: Amount
    weight_bytes: Amount
    input_bytes: Amount
    peak_bytes: Amount
    uncounted: dict[str, int]
    fits: bool | None
    largest: int | None
    peak: dict[str, Any] | None = field(repr=False)
    dims: dict[str, dict[str, Any]] = field(repr=False)
    data_sizes: dict[str, Amount | None] = field(repr=False)
    sizes: dict[str, str] = field(repr=False)
    by_module: dict[str, dict[str, Amount]] = field(repr=False)
    by_operator: dict[str, dict[str, Amount]] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def _size(name: str, size: int) -> _native.DimSize:
    if abs(operator.index(size)) >> 63:
        raise Error(f"the size of {name} does not fit in 64 bits")
    return _native.DimSize(encoded(name), operator.index(size))


def _report(program: Program, *arguments: object) -> str:
    """That nothing fits is an error for the command, and here an answer."""
    output = Output(text := io.BytesIO())
    program.attempt(library.fxp_program_cost, *arguments, output.sink)
    output.raise_failure()
    if not text.getvalue():
        raise program.error()
    return text.getvalue().decode(errors="replace").rstrip("\n")


def cost(
    ep_or_path: torch.export.ExportedProgram | Path | IO[bytes],
    dims: Mapping[str, int] | None = None,
    *,
    fit: int | str | None = None,
    solve: str | None = None,
    ops: Path | Iterable[Path] = (),
    spec: Path | None = None,
    graph: str | int | None = None,
) -> Cost:
    """Count operations and memory at sizes such as {"ids:1": 128}. Other dims stay in the answers as formulas.

    With `fit`, in bytes or as in "24GiB", `largest` is the largest size that fits of the dim named by `solve`.
    """
    sizes = [_size(name, size) for name, size in (dims or {}).items()]
    given = (
        (_native.DimSize * len(sizes))(*sizes),
        len(sizes),
        None if fit is None else encoded(str(fit)),
        None if solve is None else encoded(solve),
    )
    with contextlib.ExitStack() as stack:
        program = load_to_judge(stack, ep_or_path, as_list(ops), spec, graph)
        found: dict[str, Any] = {"sizes": {}, **json.loads(_report(program, *given, _native.REPORT_JSON))}
        found["text"] = _report(program, *given, _native.REPORT_TEXT)
    return Cost(**{name: found.get(name) for name in Cost.__dataclass_fields__})  # type: ignore[arg-type]
