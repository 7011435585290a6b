"""The declarations of fxport.h that the package uses. ctypes releases the interpreter's lock in each call."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint, c_uint32, c_void_p
from pathlib import Path
from typing import Any

OK, INVALID, IO_ERROR, NO_MEMORY, MISUSE = range(5)
EXPORT_KEEP_UNSAFE = 1
SHOW_TEXT_TOO = 4
REPORT_TEXT, REPORT_JSON = range(2)
PARAMETER, CONSTANT, REQUIRES_GRAD, CONJUGATED, NEGATED, PICKLED = (1 << bit for bit in range(6))

Write = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t)


class Sink(ctypes.Structure):
    _fields_ = [("write", Write), ("user", c_void_p)]


class File(ctypes.Structure):
    _fields_ = [("path", c_char_p), ("bytes", c_void_p), ("size", c_size_t)]


class DimSize(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("size", c_int64)]


class Tensor(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("flags", c_uint),
        ("dtype", c_char_p),
        ("device", c_char_p),
        ("rank", c_size_t),
        ("sizes", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset", c_int64),
        ("storage", c_void_p),
        ("storage_size", c_size_t),
        ("identity", c_void_p),
    ]


class Contents(ctypes.Structure):
    _fields_ = [
        ("tensors", POINTER(Tensor)),
        ("tensor_count", c_size_t),
        ("extra_files", POINTER(File)),
        ("extra_file_count", c_size_t),
        ("example_inputs", c_void_p),
        ("example_inputs_size", c_size_t),
    ]


# The result, then the parameters.
_FUNCTIONS: dict[str, list[Any]] = {
    "version": [c_char_p],
    "program_new": [c_void_p, c_void_p],
    "program_free": [None, c_void_p],
    "program_failure": [c_char_p, c_void_p],
    "program_add_ops": [c_int, c_void_p, POINTER(File)],
    "program_advise_in_python": [c_int, c_void_p],
    "program_graph_name": [c_char_p, c_void_p, c_size_t],
    "program_choose_graph": [c_int, c_void_p, c_char_p],
    "program_load": [c_int, c_void_p, POINTER(File), POINTER(File)],
    "program_attach_contents": [c_int, c_void_p, POINTER(Contents)],
    "program_audit": [c_int, c_void_p],
    "program_loads_in": [c_int, c_void_p, c_char_p, POINTER(c_char_p)],
    "program_move_to": [c_int, c_void_p, c_char_p],
    "program_strip": [c_int, c_void_p],
    "program_make_outputs_plain": [c_int, c_void_p],
    "program_write_dynamic_shapes": [c_int, c_void_p, POINTER(Sink)],
    "program_cost": [c_int, c_void_p, POINTER(DimSize), c_size_t, c_char_p, c_char_p, c_int, POINTER(Sink)],
    "program_export": [c_int, c_void_p, c_char_p, c_uint, POINTER(Sink)],
    "program_export_file": [c_int, c_void_p, c_char_p, c_uint, c_char_p],
    "program_write_steps": [c_int, c_void_p, c_char_p, POINTER(Sink)],
    "program_torch_version": [c_char_p, c_void_p],
    "program_lacks_guards": [c_bool, c_void_p],
    "program_list_ops": [c_int, c_void_p, c_char_p, c_int, POINTER(Sink)],
    "program_graph": [c_void_p, c_void_p],
    "program_trusted_count": [c_size_t, c_void_p],
    "program_diagnostic": [c_void_p, c_void_p, c_size_t],
    "graph_node": [c_void_p, c_void_p, c_size_t],
    "node_get_kind": [c_char_p, c_void_p],
    "node_get_target": [c_char_p, c_void_p],
    "node_get_subgraph": [c_void_p, c_void_p],
    "diagnostic_severity": [c_int, c_void_p],
    "diagnostic_line": [c_uint32, c_void_p],
    "diagnostic_column": [c_uint32, c_void_p],
    **{f"diagnostic_{part}": [c_char_p, c_void_p] for part in ("code", "message", "node", "origin", "help", "path")},
    "check_new": [c_void_p, c_void_p],
    "check_free": [None, c_void_p],
    "check_set": [c_int, c_void_p, c_char_p, c_char_p],
    "check_read_project": [c_int, c_void_p, c_char_p],
    "check_add": [c_int, c_void_p, c_char_p],
    "check_add_program": [c_int, c_void_p, c_void_p],
    "check_run": [c_int, c_void_p, c_uint, c_size_t, POINTER(Sink), POINTER(Sink)],
    "check_failure": [c_char_p, c_void_p, c_size_t],
}


def _open_library() -> ctypes.CDLL:
    """A wheel has it beside this file, and a checkout where `make` puts it."""
    here = Path(__file__).parent
    found = [path for path in (here / "libfxport.so", here.parent.parent / "build/libfxport.so") if path.exists()]
    if not found:
        raise ImportError(f"there is no libfxport.so for {here}: install the package, or run make in the checkout")
    opened = ctypes.CDLL(str(found[0]))
    for name, (result, *parameters) in _FUNCTIONS.items():
        function = getattr(opened, f"fxp_{name}")
        function.restype, function.argtypes = result, parameters
    return opened


library = _open_library()
