"""An fxp_program, with statuses as exceptions."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import io
import mmap
import os
import re
import stat
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeAlias

from . import _native
from ._errors import Diagnostic, Error, warn
from ._native import library

Path: TypeAlias = "str | os.PathLike[str]"
Source: TypeAlias = "Path | IO[bytes]"
Memory: TypeAlias = "bytes | bytearray | mmap.mmap"
SEVERITIES = {-1: "note", 0: "warning", 1: "error"}


@contextlib.contextmanager
def collection_paused() -> Iterator[None]:
    """A full collection, which a large graph's many objects would set off, takes longer than the work itself."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def is_path(f: object) -> bool:
    return isinstance(f, (str, bytes, os.PathLike))


def encoded(text: Any) -> bytes:
    """A path or a setting. C would take only what precedes a NUL."""
    data = os.fsencode(text)
    if b"\0" in data:
        raise Error(f"{text!r} holds a NUL")
    return data


def decoded(text: bytes | None) -> str | None:
    return None if text is None else text.decode(errors="replace")


def _in_python(help: str) -> str:
    """The library's advice names the command's flags."""
    help = help.replace("`fxport export --keep-unsafe` passes the content on", "fxport.load takes allow_unsafe=True")
    help = help.replace(
        "`fxport export --strip` leaves them out",
        "`fxport export --strip` and fxport.load_module leave them out, and fxport.load takes allow_unsafe=True",
    )
    help = help.replace("choose one with --graph:", "give `graph` one of:").replace("; --graph ", "; `graph` ")
    return re.sub(r"--target (fxport|torch(?:-2\.\d+)?)", r'target="\1"', help)


def address(memory: Memory) -> int | None:
    if isinstance(memory, bytes) or not memory:
        return ctypes.cast(ctypes.c_char_p(memory if isinstance(memory, bytes) else b""), ctypes.c_void_p).value
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def mapped(file: IO[bytes]) -> bytearray | mmap.mmap:
    """A whole file, copy-on-write."""
    status = os.fstat(file.fileno())
    if stat.S_ISREG(status.st_mode) and status.st_size:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    return bytearray(file.read())


def read_source(f: Any) -> tuple[str, bytearray | mmap.mmap]:
    """A name for messages, and the bytes, which may be written to."""
    if not is_path(f):
        data = f.read()
        if not data and f.seekable():  # just written, and not rewound
            f.seek(0)
            data = f.read()
        return "<file>", bytearray(data)
    try:
        with open(f, "rb") as file:
            return os.fsdecode(f), mapped(file)
    except OSError as error:
        raise Error(f"cannot read {os.fsdecode(f)}: {error.strerror}") from error


class Output:
    """A sink over a file object. An exception cannot pass through C, so it waits here."""

    def __init__(self, file: IO[bytes]) -> None:
        self.raised: list[BaseException] = []
        raised = self.raised

        def write(_: int, start: int, size: int) -> bool:
            try:
                data = ctypes.string_at(start, size)
                while data:
                    taken = file.write(data)
                    if taken is None and isinstance(file, io.RawIOBase):
                        raise BlockingIOError("the file would block")
                    data = data[taken:] if isinstance(taken, int) else b""
            except BaseException as error:
                raised.append(error)
            return not raised

        self.sink = _native.Sink(_native.Write(write), None)

    def raise_failure(self) -> None:
        if self.raised and isinstance(self.raised[0], OSError):
            raise Error(f"cannot write the output: {self.raised[0]}") from self.raised[0]
        if self.raised:
            raise self.raised[0]


class Program:
    """Use it in a `with` statement. `borrowed` holds the memory that the library points into."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.borrowed: list[object] = []
        self.handle = library.fxp_program_new(None)
        if not self.handle:
            raise MemoryError

    def __enter__(self) -> Program:
        return self

    def __exit__(self, *_: object) -> None:
        library.fxp_program_free(self.handle)
        self.handle = None
        self.borrowed.clear()

    def file(self, name: str, memory: Memory) -> _native.File:
        self.borrowed.append(memory)
        return _native.File(encoded(name), address(memory), len(memory))

    def diagnostics(self) -> list[Diagnostic]:
        found: list[Diagnostic] = []
        while one := library.fxp_program_diagnostic(self.handle, len(found)):
            parts = ("code", "message", "node", "origin", "help", "path")
            fields: dict[str, Any] = {part: decoded(getattr(library, f"fxp_diagnostic_{part}")(one)) for part in parts}
            fields["help"] = fields["help"] and _in_python(fields["help"])
            fields["line"] = library.fxp_diagnostic_line(one) or None
            fields["column"] = library.fxp_diagnostic_column(one) or None
            found.append(Diagnostic(severity=SEVERITIES[library.fxp_diagnostic_severity(one)], **fields))
        return found

    def error(self, passed_over: str | None = None) -> Error:
        errors = [one for one in self.diagnostics() if one.severity == "error" and one.code != passed_over]
        return Error(f"{self.name}: " + "\n".join(map(str, errors)), errors)

    def attempt(self, function: Callable[..., int], *arguments: object) -> bool:
        """False where the input is at fault. Any other failure is raised."""
        status = function(self.handle, *arguments)
        if status == _native.NO_MEMORY:
            raise MemoryError
        if status > _native.INVALID:
            raise Error(_in_python(decoded(library.fxp_program_failure(self.handle)) or ""))
        return status == _native.OK

    def call(self, function: Callable[..., int], *arguments: object) -> None:
        if not self.attempt(function, *arguments):
            raise self.error()

    def choose(self, graph: str | int | None) -> None:
        if graph is not None:
            self.call(library.fxp_program_choose_graph, encoded(str(graph)))

    def graph_names(self) -> list[str]:
        names: list[str] = []
        while (name := decoded(library.fxp_program_graph_name(self.handle, len(names)))) is not None:
            names.append(name)
        return names

    def write(self, file: IO[bytes], function: Callable[..., int], *arguments: object) -> None:
        """For a function whose last parameter is a sink."""
        output = Output(file)
        try:
            self.call(function, *arguments, output.sink)
        finally:
            output.raise_failure()

    def read(self, function: Callable[..., int], *arguments: object) -> bytes:
        """What such a function writes."""
        self.write(text := io.BytesIO(), function, *arguments)
        return text.getvalue()

    def warn(self, wanted: Callable[[Diagnostic], bool]) -> None:
        for one in self.diagnostics():
            if one.severity == "warning" and wanted(one):
                warn(one)

    def targets(self, graph: int | None = None) -> Iterator[str]:
        """Of every call, in subgraphs too."""
        graph, index = graph or library.fxp_program_graph(self.handle), 0
        while graph and (node := library.fxp_graph_node(graph, index)):
            index += 1
            if library.fxp_node_get_kind(node) == b"call_function":
                yield decoded(library.fxp_node_get_target(node)) or ""
            elif subgraph := library.fxp_node_get_subgraph(node):
                yield from self.targets(subgraph)
