"""Opens an archive with this process's operators, and gives it to PyTorch's loader once it is audited."""

from __future__ import annotations

import contextlib
import ctypes
import io
import tempfile
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils import _pytree as pytree

from . import _native
from ._errors import Diagnostic, Error, warn
from ._native import library
from ._operators import describe, running_target
from ._program import Memory, Program, decoded, read_source

# An attribute of a loaded program's shape environment, which stays with the program through PyTorch's passes.
LOST_GUARDS = "_fxport_lost_guards"

LOST_GUARDS_WARNING = Diagnostic(
    "incomplete-input",
    "warning",
    "the archive lacks the guards that PyTorch assumed while tracing, so they cannot be checked",
    help="export the model again, and save it with fxport.save",
)


def concerns_loading(found: Diagnostic) -> bool:
    """What the verifier says of the graph is for `check`."""
    return found.code in ("missing-weights", "unserializable", "unsupported-version", "unsafe-content")


@contextlib.contextmanager
def opened(name: str, memory: Memory, graph: str | int | None = None) -> Iterator[Program]:
    with Program(name) as program:
        program.choose(graph)
        is_sound = program.attempt(library.fxp_program_load, program.file(name, memory), None)
        has_strangers = not is_sound or library.fxp_program_trusted_count(program.handle)
        schemas = describe(program.targets()) if has_strangers else None
        if not schemas:
            if not is_sound:
                raise program.error()
            yield program
            return
    with Program(name) as program:
        program.choose(graph)
        program.call(library.fxp_program_add_ops, program.file("<schemas>", schemas))
        program.call(library.fxp_program_load, program.file(name, memory), None)
        yield program


class _MemoryFile(io.RawIOBase):
    """PyTorch reads the very bytes that were audited, and BytesIO would copy them."""

    def __init__(self, memory: Memory) -> None:
        self._view, self._position = memoryview(memory), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, len(self._view))[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        piece = self._view[self._position : self._position + len(buffer)]
        memoryview(buffer).cast("B")[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)


def _mark(ep: torch.export.ExportedProgram, lost_guards: bool) -> None:
    for value in pytree.tree_leaves([node.meta.get("val") for node in ep.graph.nodes if node.op == "placeholder"]):
        if env := getattr(getattr(value, "fake_mode", None), "shape_env", None):
            setattr(env, LOST_GUARDS, lost_guards)


def _needs_conversion(program: Program) -> bool:
    """Another release's archive may load as it stands, and still mean a kernel that has changed."""
    obstacle = ctypes.c_char_p()
    program.call(library.fxp_program_loads_in, running_target().encode(), ctypes.byref(obstacle))
    origin = decoded(library.fxp_program_torch_version(program.handle)) or ""
    return bool(obstacle) or origin.split(".")[:2] != torch.__version__.split(".")[:2]


def load(
    f: Any, extra_files: dict[str, Any] | None, allow_unsafe: bool, graph: str | int | None
) -> torch.export.ExportedProgram:
    name, memory = read_source(f)
    with contextlib.ExitStack() as stack:
        with opened(name, memory, graph) as program:
            if not program.attempt(library.fxp_program_audit):
                error = program.error("unsafe-content" if allow_unsafe else None)
                if error.diagnostics:
                    raise error
            lost_guards = library.fxp_program_lacks_guards(program.handle)
            archive: Any = _MemoryFile(memory)
            if graph is not None or _needs_conversion(program):
                archive = stack.enter_context(tempfile.TemporaryFile())
                flags = _native.EXPORT_KEEP_UNSAFE * allow_unsafe
                program.write(archive, library.fxp_program_export, running_target().encode(), flags)
                archive.seek(0)
            program.warn(concerns_loading)
        try:
            ep = torch.export.load(archive, extra_files=extra_files)
        except Exception as error:
            raise Error(f"{name}: PyTorch {torch.__version__} cannot load it: {error}") from error
    _mark(ep, lost_guards)
    if lost_guards:
        warn(LOST_GUARDS_WARNING)
    return ep
