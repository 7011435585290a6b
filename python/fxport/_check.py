"""`fxport check` as a function. Only a live program needs PyTorch."""

from __future__ import annotations

import contextlib
import dataclasses
import io
import json
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, Literal, TypeVar

from . import _native
from ._errors import Diagnostic, Error
from ._native import library
from ._program import Memory, Output, Path, Program, decoded, encoded, is_path, read_source

if TYPE_CHECKING:
    import torch

T = TypeVar("T", "Diagnostic", "TargetVerdict", "BackendVerdict")


@dataclass(frozen=True)
class TargetVerdict:
    target: str
    ok: bool
    loads: bool | None = None
    obstacle: str | None = None
    command: str | None = None
    needs: list[str] = dataclasses.field(default_factory=list)


@dataclass(frozen=True)
class BackendVerdict:
    backend: str
    verdict: Literal["ok", "failed", "unknown"]


@dataclass(frozen=True)
class Report:
    """It is true if `ok` is, and prints as the command does. It joins the reports of several inputs or graphs."""

    ok: bool
    incomplete: bool
    diagnostics: list[Diagnostic]
    targets: list[TargetVerdict]
    backends: list[BackendVerdict]
    text: str = dataclasses.field(repr=False)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text


def _from_json(kind: type[T], fields: dict[str, Any]) -> T:
    return kind(**{field.name: fields[field.name] for field in dataclasses.fields(kind) if field.name in fields})


def as_list(given: Any) -> list[Any]:
    return [given] if is_path(given) else list(given)


def _spec_file(spec: Path | None) -> _native.File | None:
    return _native.File(encoded(spec)) if spec else None


def _load_memory(
    stack: contextlib.ExitStack, name: str, memory: Memory, ops: list[Path], spec: Path | None, graph: str | int | None
) -> Program:
    program = stack.enter_context(Program(name))
    for path in ops:
        program.attempt(library.fxp_program_add_ops, _native.File(encoded(path)))
    program.choose(graph)
    program.attempt(library.fxp_program_load, program.file(name, memory), _spec_file(spec))
    return program


def load_to_judge(
    stack: contextlib.ExitStack, source: Any, ops: list[Path], spec: Path | None, graph: str | int | None = None
) -> Program:
    """A faulty program is for the verdict to judge."""
    if hasattr(source, "read") or is_path(source):
        return _load_memory(stack, *read_source(source), ops, spec, graph)
    from ._save import load_live

    program = stack.enter_context(Program("<program>"))
    files = [_native.File(encoded(path)) for path in ops]
    load_live(program, source, files, _spec_file(spec), with_examples=False, with_values=False)
    return program


def _choices(name: str, memory: Memory) -> list[str | int]:
    with Program(name) as program:
        with contextlib.suppress(Error):  # several graphs, and none chosen
            program.attempt(library.fxp_program_load, program.file(name, memory), None)
        names = program.graph_names()
        if not names:
            raise program.error()
    uses = Counter(names)
    return [title if title and uses[title] == 1 else number for number, title in enumerate(names, 1)]


def _load_each(stack: contextlib.ExitStack, source: Any, ops: list[Path], spec: Path | None) -> list[Program]:
    """Every graph of a file object."""
    name, memory = read_source(source)
    try:
        return [_load_memory(stack, name, memory, ops, spec, None)]
    except Error:
        choices = _choices(name, memory)
        if len(choices) == 1:
            raise
    return [_load_memory(stack, name, memory, ops, spec, choice) for choice in choices]


def _run(handle: int) -> Report:
    lines, text = io.BytesIO(), io.BytesIO()
    out, err = Output(lines), Output(text)
    status = library.fxp_check_run(handle, _native.SHOW_TEXT_TOO, os.cpu_count() or 1, out.sink, err.sink)
    out.raise_failure()
    err.raise_failure()
    if status == _native.NO_MEMORY:
        raise MemoryError
    inputs = [json.loads(line) for line in lines.getvalue().splitlines()]
    several = len(inputs) > 1
    diagnostics = [
        _from_json(Diagnostic, {"path": one["path"] if several else None, "graph": one.get("graph")} | found)
        for one in inputs
        for found in one["diagnostics"]
    ]
    if status > _native.INVALID:
        failures: list[str] = []
        while failure := decoded(library.fxp_check_failure(handle, len(failures))):
            failures.append(failure)
        failures += [one["failure"] for one in inputs if "failure" in one]
        raise Error("\n".join(failures) or "there is nothing to check", diagnostics)
    return Report(
        ok=status == _native.OK,
        incomplete=any(one.get("incomplete", False) for one in inputs),
        diagnostics=diagnostics,
        targets=[_from_json(TargetVerdict, target) for one in inputs for target in one["targets"]],
        backends=[_from_json(BackendVerdict, backend) for one in inputs for backend in one.get("backends", ())],
        text=text.getvalue().decode(errors="replace").rstrip("\n"),
    )


def check(
    ep_or_path: torch.export.ExportedProgram | Path | IO[bytes],
    *,
    targets: str | Iterable[str] = (),
    backends: Path | Iterable[Path] = (),
    dynamic: str | Iterable[str] = (),
    strict: bool | None = None,
    loads: bool | None = None,
    assume_complete: bool | None = None,
    allow: str | Iterable[str] = (),
    deny: str | Iterable[str] = (),
    ops: Path | Iterable[Path] = (),
    spec: Path | None = None,
    config: Path | bool = True,
    graph: str | int | None = None,
) -> Report:
    """Judge a live program, a file, a folder or a file object, with the options of `fxport check`.

    `config` is a project file, True for the nearest fxport.yaml, or False for none. A faulty program gives a report
    that is not ok; Error means that there is no verdict.
    """
    ops = as_list(ops)
    lists = {"targets": targets, "backends": backends, "dynamic": dynamic, "allow": allow, "deny": deny}
    lists |= {"ops": ops, "spec": spec or (), "graph": () if graph is None else str(graph)}
    flags = {"strict": strict, "loads": loads, "assume_complete": assume_complete}
    settings = [("format", "json"), *((key, item) for key, given in lists.items() for item in as_list(given))]
    settings += [(key, "true" if flag else "false") for key, flag in flags.items() if flag is not None]
    with contextlib.ExitStack() as stack:
        handle = library.fxp_check_new(None)
        if not handle:
            raise MemoryError
        stack.callback(library.fxp_check_free, handle)
        # A step that fails makes the run fail.
        for key, value in settings:
            library.fxp_check_set(handle, key.encode(), encoded(value))
        if config:
            library.fxp_check_read_project(handle, None if config is True else encoded(config))
        if is_path(ep_or_path):
            library.fxp_check_add(handle, encoded(ep_or_path))
        elif graph is None and hasattr(ep_or_path, "read"):
            for program in _load_each(stack, ep_or_path, ops, spec):
                library.fxp_check_add_program(handle, program.handle)
        else:
            library.fxp_check_add_program(handle, load_to_judge(stack, ep_or_path, ops, spec, graph).handle)
        report = _run(handle)
    return report


def graphs(f: Path | IO[bytes]) -> list[str | int]:
    """What `graph` takes for each graph of a log or package: its name or, without one of its own, its number."""
    return _choices(*read_source(f))


def dims(
    ep_or_path: torch.export.ExportedProgram | Path | IO[bytes],
    *,
    ops: Path | Iterable[Path] = (),
    graph: str | int | None = None,
) -> str:
    """Python that defines `dynamic_shapes`: the widest explicit declaration that the graph supports."""
    with contextlib.ExitStack() as stack:
        program = load_to_judge(stack, ep_or_path, as_list(ops), None, graph)
        text = program.read(library.fxp_program_write_dynamic_shapes)
    return text.decode()
